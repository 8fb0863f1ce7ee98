#!/usr/bin/env python3
"""Checks what Doxygen gets wrong without a warning. Usage: check_reference.py HTML_DIR"""

import sys
from pathlib import Path

# One method from each base of an object, for each way in which objects are put together.
INHERITED = {
    "RMap": ["name", "async", "expire"],
    "RBlockingDeque": ["add_first", "take", "peek", "expire"],
    "RLocalCachedMap": ["fast_put", "with_timeout"],
    "RTopic": ["publish", "subscribe"],
    "BasicMultiLock": ["try_lock_for"],
    "TransactionalMap": ["put"],
}

html = Path(sys.argv[1])
faults = [f"{page.name} is about an internal" for page in html.glob("*_1_1detail*.html")]
for name, methods in INHERITED.items():
    page = (html / f"classredgrid_1_1{name}.html").read_text()
    faults += [f"{name} lacks {method}" for method in methods if f">{method}</" not in page]
if faults:
    sys.exit("\n".join(faults))
print(f"The reference is at {html}/index.html")
