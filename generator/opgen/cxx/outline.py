"""The functions and types of a C++ file, found by matching braces. It serves text that may not compile."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

_NOT_CODE = re.compile(r"""//(?:[^\n\\]|\\.)*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)*'""", re.DOTALL)
_DIRECTIVE = re.compile(r"(?m)^[ \t]*#(?:.*\\\n)*.*")
_TYPE = re.compile(r"\b(class|struct|enum|union)\s+(?:class\s+)?(\w+)[^()=]*$")
_TEMPLATE = re.compile(r"\btemplate\s*<[^{};()]*>")
_CALLED = re.compile(r"\b(?!__|[A-Z_]{4,}\b)(\w+)\s*\(")


@dataclass(frozen=True)
class Definition:
    name: str
    is_function: bool
    head: str
    start: int  # offsets: of the head, of the opening brace and of the closing one
    open: int
    close: int

    @property
    def on_device(self) -> bool:
        return self.is_function and bool(re.search(r"__(aicore|global|vector)__", self.head))


def without_comments(source: str, or_strings: bool = False) -> str:
    """With spaces in their place, so that everything else keeps its offset and line."""

    def blank(match: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", match[0]) if or_strings or match[0][0] == "/" else match[0]

    return _NOT_CODE.sub(blank, source)


def code_of(source: str) -> str:
    """With spaces for comments, strings and directives."""
    return _DIRECTIVE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), without_comments(source, or_strings=True))


def closing(code: str, at: int) -> int:
    """Where the bracket at this offset closes, or the end of the text."""
    pair, depth = {"{": "{}", "(": "()"}[code[at]], 0
    for match in re.compile(f"[{pair}]").finditer(code, at):
        depth += 1 if match[0] == pair[0] else -1
        if depth == 0:
            return match.start()
    return len(code)


def definitions(source: str) -> Iterator[Definition]:
    """A type comes before its members."""
    code, start, at = code_of(source), 0, 0
    marks = re.compile(r"[{};(]|\b(?:public|private|protected)\s*:")
    while mark := marks.search(code, at):
        at = mark.end()
        if mark[0] == "(":
            at = closing(code, mark.start())
            continue
        head = code[start : mark.start()]
        plain, first = _TEMPLATE.sub("", head), mark.start() - len(head.lstrip())
        if mark[0] == "{" and (kind := _TYPE.search(plain)):
            yield Definition(kind[2], False, head.strip(), first, mark.start(), closing(code, mark.start()))
        elif mark[0] == "{" and not re.search(r"\b(namespace|extern)\b[\w\s:]*$", plain):
            at = closing(code, mark.start()) + 1
            if called := _CALLED.search(plain):
                yield Definition(called[1], True, head.strip(), first, mark.start(), at - 1)
        start = at


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
