#!/usr/bin/env python3
"""Fails if two source files of a folder have local functions of one name.

A folder is compiled as one, where they would be overloads: a call might reach the other file's
without any error.

Usage: check_names.py FILE...
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

FUNCTION = re.compile(r"(?![A-Z_]+\()[\w\[][^=({]*[ &*](\w+)\(")


def local_functions(source):
    """The qualified names of the functions in a formatted file's unnamed namespaces."""
    scopes = []
    for line in source.read_text().splitlines():
        if opened := re.fullmatch(r"namespace ?([\w:]*) \{", line):
            scopes.append(opened[1])
        elif line.startswith("}  // namespace"):
            scopes.pop()
        elif "" in scopes and (function := FUNCTION.match(line)):
            yield "::".join([*filter(None, scopes), function[1]])


def main(files):
    owners = defaultdict(set)
    for folder in {file.parent for file in files}:
        for source in folder.glob("*.cpp"):
            for name in local_functions(source):
                owners[folder, name].add(source.name)
    clashes = sorted((place, sorted(sources)) for place, sources in owners.items() if len(sources) > 1)
    for (folder, name), sources in clashes:
        print(f"{folder}: {name} is in {' and '.join(sources)}; rename one")
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main([Path(file) for file in sys.argv[1:]]))
