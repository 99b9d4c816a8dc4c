"""Turns generated C++ into an exercise: empties the blanks, and drops the helpers that only their answers used."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from opgen.cxx import outline
from opgen.exercise.blanks import PLACEHOLDERS, SUFFIXES, Place, blanks, places

_CONSTANT = re.compile(r"(?m)^constexpr \w+ (?!BUFFER_NUM)(\w+) =.*")
Helpers = dict[str, list[tuple[int, int]]]


def helpers_in(text: str) -> Helpers:
    """By name, the spans of the definitions that neither are a blank nor hold one."""
    taken = [place.first for place in places(text)]
    spans = [(found.name, found.start, found.close + 1) for found in outline.definitions(text)]
    spans += [(match[1], *match.span()) for match in _CONSTANT.finditer(text)]
    helpers: Helpers = {}
    for name, start, end in spans:
        if not any(start < at <= end for at in taken):
            helpers.setdefault(name, []).append((start, end))
    return helpers


def reached_from(text: str, place: Place) -> Helpers:
    """The helpers that a blank's answer uses, directly or through others."""
    code, helpers = outline.code_of(text), helpers_in(text)
    todo, reached = [(place.first, place.last)], Helpers()
    while todo:
        for word in re.findall(r"\w+", code[slice(*todo.pop())]):
            if word in helpers and word not in reached:
                reached[word] = helpers[word]
                todo += helpers[word]
    return reached


def with_dependants(files: Mapping[str, str], wanted: Collection[str]) -> tuple[str, ...]:
    """Without the tiling fields, whatever uses one cannot compile, and so is a blank too."""
    names = set()
    for text in (text for path, text in files.items() if path.endswith(SUFFIXES)):
        for place in places(text):
            spans = [(place.first, place.last), *(s for own in reached_from(text, place).values() for s in own)]
            uses_fields = any(re.search(r"\btiling_?(\.|->)\w", text[start:end]) for start, end in spans)
            if place.blank.name in wanted or ("fields" in wanted and uses_fields):
                names.add(place.blank.name)
    return tuple(name for name in blanks() if name in names)


def _emptied(text: str, place: Place, prompt: str) -> str:
    line = text[text.rfind("\n", 0, place.last) + 1 : place.last]
    inner = line + "    " * (text[place.last] == "}")
    head = text[place.start : place.first]
    ending = [end for kind, end in PLACEHOLDERS.items() if re.search(rf"\b{kind} TilingFunc", head)]
    comment = f"// {place.blank.marker}: {prompt}"
    lines = "".join(f"{inner}{own}\n" for own in (comment, *ending))
    return f"{text[: place.first]}\n{lines}{line}{text[place.last :]}"


def _without(text: str, start: int, end: int) -> str:
    before = re.sub(r"(?m)(^[ \t]*//.*\n)*[ \t]*\Z", "", text[:start])
    after = text[end:].partition("\n")[2]
    return before + (after.lstrip("\n") if before.endswith(("\n\n", "{\n", ":\n")) else after)


def cut(text: str, prompts: Mapping[str, str]) -> str:
    """`prompts` has the comment for each blank that is wanted."""
    chosen = [place for place in places(text) if place.blank.name in prompts]
    candidates = {name for place in chosen for name in reached_from(text, place)}
    for place in sorted(chosen, key=lambda place: -place.first):
        text = _emptied(text, place, prompts[place.blank.name])
    while True:
        code = outline.code_of(text)
        unused = (
            spans[-1]
            for name, spans in helpers_in(text).items()
            if name in candidates
            and all(any(a <= use.start() < b for a, b in spans) for use in re.finditer(rf"\b{name}\b", code))
        )
        if (span := next(unused, None)) is None:
            return text
        text = _without(text, *span)
