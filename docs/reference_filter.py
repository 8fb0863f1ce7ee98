#!/usr/bin/env python3
"""Prints a public header as Doxygen should read it, with every line in its place."""

import re
import sys
from pathlib import Path


def split_mixins(text):
    """Doxygen cannot follow a base that is a template argument: `Mixin<..., Base>` becomes two."""
    while found := re.search(r"public detail::(Viewable|DoubleEnded)<", text):
        depth, last, end = 1, found.end(), found.end()
        while depth > 0:
            depth += {"<": 1, ">": -1}.get(text[end], 0)
            end += 1
            if depth == 1 and text[end - 1] == ",":
                last = end
        base = " ".join(text[last:end - 1].split())
        lines = "\n" * text.count("\n", found.start(), end)
        text = f"{text[:found.start()]}public {base}, public detail::{found[1]}{lines}{text[end:]}"
    return text


def hide_details(text):
    """A class without a comment gets no page, but still lends its methods to those built on it."""
    detail = r"^(///.*\n)*namespace ((redgrid::)?detail\S*) \{\n(.*\n)*?\}  // namespace \2$"
    text = re.sub(detail, lambda found: re.sub(r"(?m)^///.*", "", found[0]), text, flags=re.M)
    return text.replace("\n protected:", "\n private:")


def list_lent_methods(text):
    """A protected base lends only the methods that `using` names."""
    if base := re.search(r": protected (\w+)<\w+>", text):
        text = re.sub(r"using Base::([a-z]\w*);", rf"/** As {base[1]}::\1. */ auto \1(...);",
                      text.replace(base[0], ""))
    return text


def drop_misread(text):
    """Friends, and specialisations for the standard library."""
    misread = r"^ *friend [\w:]+;|^template <.*>\n(inline constexpr bool|struct)\s+std::[^;]*;"
    return re.sub(misread, lambda found: "\n" * found[0].count("\n"), text, flags=re.M)


header = Path(sys.argv[1]).read_text()
print(drop_misread(list_lent_methods(hide_details(split_mixins(header)))), end="")
