"""Numbers, lists and names as test programs in C++ spell them. What is not a plain literal is unknown."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from opgen.cxx import outline
from opgen.targets.dtypes import DTYPES

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_NAME = re.compile(r"&?(?!(?:true|false|nullptr|(?:DT|ACL)_\w+)$)([A-Za-z_]\w*)(?:\.data\(\))?")
# A cast, a container, or a test's own function that makes a shape of a list.
_WRAPPED = re.compile(r"(?:[\w:]+<[\w:<>,* ]*>|[\w:]*Shape|std::string)\s*(?:\((.*)\)|(\{.*\}))", re.DOTALL)
_MOST_CALLERS = 20


class Unknown(Exception):
    """The text is no literal that is known here."""


def parts(text: str) -> list[str]:
    """A list's items: the text between its own commas."""
    found, depth, start = [], 0, 0
    for mark in re.finditer(r'"(?:\\.|[^"\\])*"|[(){}\[\],]', text):
        depth += (mark[0] in "({[") - (mark[0] in ")}]")
        if mark[0] == "," and depth == 0:
            found.append(text[start : mark.start()])
            start = mark.end()
    return [part.strip() for part in (*found, text[start:]) if part.strip()]


def calls(code: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """The offset and the arguments of each call whose name matches."""
    for call in re.finditer(rf"\b(?:{name})\s*\(", code):
        yield call.start(), parts(code[call.end() : outline.closing(code, call.end() - 1)])


def spelled(text: str, before: str) -> tuple[str, str]:
    """What a name was last declared as in the code `before` it, with the code before that. Other text stays."""
    for _depth in range(6):
        if not (name := _NAME.fullmatch(text.strip())):
            return text.strip(), before
        declaration = rf"[\w>*&]\s*\b{name[1]}\s*(?:\[\w*\]\s*)?(?:=\s*([^;]*)|(\{{[^;]*\}})\s*);"
        given = [found for found in re.finditer(declaration, before) if re.match(r"[\w>*&]\s*\w", found[0])]
        change = rf"\b{name[1]}\s*(\[[^]]*\]\s*)?[-+*]?=[^=]|\b{name[1]}\.(push_|emplace|insert|resize|Append|Set)"
        if not given or re.search(change, before[given[-1].end() :]):
            break
        text, before = given[-1][1] or given[-1][2] or "", before[: given[-1].start()]
    raise Unknown


def items(text: str, before: str) -> list[str]:
    text = spelled(text, before)[0]
    if text[:1] != "{":
        raise Unknown
    return parts(text[1:-1])


def value(text: str, before: str = "", depth: int = 0) -> Any:
    """A name is looked up in the code `before` it."""
    text, before = spelled(text, before)
    if depth > 6:
        raise Unknown
    if number := _NUMBER.fullmatch(text.rstrip("fFuUlL")):
        return float(number[0]) if re.search("[.eE]", number[0]) else int(number[0])
    if text in ("true", "false") or re.fullmatch(r'"[^"\\]*"', text):
        return text[1:-1] if text[0] == '"' else text == "true"
    if text[:1] == "{" and text[-1] == "}":
        return [value(part, before, depth + 1) for part in parts(text[1:-1])]
    if dtype := re.fullmatch(r"(?:\w+::)*(?:DT|ACL)_(\w+)", text):
        return _dtype_code(dtype[1])
    if wrapped := _WRAPPED.fullmatch(text):
        return value(wrapped[1] or wrapped[2] or "{}", before, depth + 1)
    raise Unknown


def _dtype_code(suffix: str) -> int:
    for dtype in DTYPES.values():
        if dtype.suffix == suffix:
            return dtype.code
    raise Unknown


@dataclass(frozen=True)
class Site:
    """A call. One inside a helper function stands once for each call of that helper, with its parameters declared."""

    at: int
    args: list[str]
    before: str
    after: str  # to the end of the function, and of the helper's callers


def _declared(parameters: list[str], call: Site) -> Iterator[str]:
    for parameter, argument in itertools.zip_longest(parameters, call.args[: len(parameters)]):
        declaration, _equals, default = parameter.partition("=")
        try:
            text = spelled(argument or default, call.before)[0]
        except Unknown:
            text = "?"
        yield f"auto {''.join(re.findall(r'[A-Za-z_][A-Za-z0-9_]*', declaration)[-1:])} = {text or '?'};"


def sites(code: str, name: str, depth: int = 0) -> Iterator[Site]:
    typed = re.sub(r"\bTEST(?=(_[FP])?\s*\()", "v TE", code)  # with a return type, a test reads as a function
    functions = [found for found in outline.definitions(typed) if found.is_function]
    for at, args in calls(code, name):
        for home in (found for found in functions if found.open < at < found.close):
            rest = code[at : home.close]
            if re.fullmatch(r"TE(_[FP])?|main", home.name):
                yield Site(at, args, code[:at], rest)
            elif depth < 3 and (head := next(calls(code[home.start : home.open], re.escape(home.name)), None)):
                callers = list(itertools.islice(sites(code, re.escape(home.name), depth + 1), _MOST_CALLERS))
                for call in callers or [Site(at, [], code[: home.start], "")]:
                    before = call.before + "".join(_declared(head[1], call)) + code[home.open : at]
                    yield Site(call.at, args, before, rest + call.after)


def shape(text: str, before: str = "") -> tuple[int, ...]:
    """Also of a pair of an origin and a storage shape."""
    sizes = value(text, before)
    sizes = sizes[-1] if isinstance(sizes, list) and sizes and isinstance(sizes[-1], list) else sizes
    if not isinstance(sizes, list) or len(sizes) > 8 or not all(type(size) is int and size >= 0 for size in sizes):
        raise Unknown
    return tuple(sizes)
