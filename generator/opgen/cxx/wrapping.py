"""Breaks the long lines of generated C++, where names and lists from the spec have made them so."""

from __future__ import annotations

import re

WIDTH = 120
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'|//|/\*|[(\[{]|[)\]}]|, | \|\| | && | \? | : | = """)
_HEAD = re.compile(r"(extern|static|inline|const char\*|__\w+__) [^=]*\)$")  # of a function's definition


def wrapped(text: str) -> str:
    return "\n".join(part for line in text.split("\n") for part in (_broken(line) if len(line) > WIDTH else [line]))


def _broken(line: str) -> list[str]:
    code = line.lstrip()
    pad = line.removesuffix(code)
    if code.startswith(("#", "//", "/*", "*")) or line.endswith("\\"):
        return [line]
    breaks, depth = [], 0  # each with the depth of its brackets
    for token in _TOKEN.finditer(line):
        if token[0] == "//":
            return [pad + line[token.start() :], *wrapped(line[: token.start()].rstrip()).split("\n")]
        if token[0] == "/*":
            break
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0].endswith(" "):
            breaks.append((token.end(), depth))
    lines, start, indent = [], 0, ""
    if _HEAD.match(code):
        start, indent = line.index("(") + 1, pad + "    "
        lines.append(line[:start])
    while len(indent) + len(line) - start > WIDTH:
        end = start + WIDTH - len(indent) + 1  # the space before a break is dropped
        fitting = [(at, depth) for at, depth in breaks if start < at <= end]
        late = [(at, depth) for at, depth in fitting if at - start > WIDTH // 3] or fitting
        if not late:
            break
        at = min(reversed(late), key=lambda found: found[1])[0]
        lines.append((indent + line[start:at]).rstrip())
        start, indent = at, pad + "    "
    return [*lines, indent + line[start:]]
