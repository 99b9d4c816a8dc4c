"""What a user's edits do to generated C++: whether they change its code, and which of its names they rely on."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from opgen.cxx.outline import without_comments

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|\w+|\S')
_NAME = re.compile(r"\b[A-Za-z_]\w*")
_NOT_A_TYPE = "return|else|case|new|delete|throw|namespace|if|ifdef|ifndef|const|constexpr|typename|public"
_DECLARED = re.compile(
    rf"\b(?!(?:{_NOT_A_TYPE})\b)\w+(?:[>*&]*[ \t]+[*&]*|[>*&]+[ \t]*\n\s*)([A-Za-z_]\w*)(?=\s*(?:[=;,(){{\[]|:(?!:)))"
)
_LISTED = re.compile(r"(?m)^[ \t]*\w[\w:]*(?:<.*>)? +(\w+(?:, *\w+)+);")
_DEFINED = re.compile(r"#[ \t]*define[ \t]+(\w+)")
_FIELD = re.compile(r"\bTILING_DATA_FIELD_DEF\w*\s*\([^()]*,\s*(\w+)\s*\)")


@dataclass(frozen=True)
class LostName:
    """A line of the user's uses a name that the generated code no longer has."""

    path: str
    line: int
    name: str


def text_of(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def same_code(one: bytes | None, other: bytes | None) -> bool:
    """Comments and white space aside. None is a file that is not there."""
    if one is None or other is None or one == other:
        return one == other
    return _TOKEN.findall(without_comments(text_of(one))) == _TOKEN.findall(without_comments(text_of(other)))


def _code(text: str) -> str:
    return without_comments(text, or_strings=True)


def _accessors(code: str) -> set[str]:
    return {prefix + name for name in _FIELD.findall(code) for prefix in ("", "set_", "get_")}


def _declared(code: str) -> set[str]:
    listed = {name for names in _LISTED.findall(code) for name in _NAME.findall(names)}
    return {*_DECLARED.findall(code), *_DEFINED.findall(code), *listed, *_accessors(code)}


def _added_lines(generated: str, text: str) -> Iterator[tuple[int, str]]:
    theirs, yours = ([line.strip() for line in _code(own).split("\n")] for own in (generated, text))
    for kind, _, _, start, end in difflib.SequenceMatcher(None, theirs, yours, autojunk=False).get_opcodes():
        if kind != "equal":
            yield from enumerate(yours[start:end], start + 1)


def lost_names(old: Iterable[str], new: Mapping[str, str], merged: Mapping[str, str]) -> list[LostName]:
    """For the files of one operator. Only names that the old code declared can be lost: `Exp` or `half` stay valid."""
    before, after = (_code("\n".join(texts)) for texts in (old, new.values()))
    gone = _declared(before) - set(_NAME.findall(after)) - _accessors(after)
    edited = (path for path, text in merged.items() if gone and text != new[path])
    added = [(path, number, line) for path in edited for number, line in _added_lines(new[path], merged[path])]
    gone -= _declared("\n".join(line for _, _, line in added))
    return [
        LostName(path, number, name)
        for path, number, line in added
        for name in dict.fromkeys(_NAME.findall(line))
        if name in gone
    ]
