"""The blanks, and where each is in a C++ file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from opgen.base.errors import InputError, suggest
from opgen.base.files import read_source, shipped_yaml
from opgen.cxx import outline
from opgen.i18n import _

SUFFIXES = (".h", ".cpp", ".asc")
PLACEHOLDERS = {"ge::graphStatus": "return ge::GRAPH_SUCCESS;", "bool": "return true;"}  # by TilingFunc's type


@dataclass(frozen=True)
class Blank:
    name: str
    title: str
    prompt: str
    steps: Sequence[str]
    function: str = ""
    on_cube: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def worded_for(self, texts: Iterable[str]) -> Blank:
        """In the words that fit an operator with these sources."""
        return replace(self, **self.on_cube) if any("matmul_intf.h" in text for text in texts) else self

    @property
    def marker(self) -> str:
        return f"TODO({self.name})"


@dataclass(frozen=True)
class Place:
    """Offsets in a file: of the whole definition, and of the part that the learner writes."""

    blank: Blank
    start: int
    first: int
    last: int
    end: int


@cache
def blanks() -> dict[str, Blank]:
    rows = shipped_yaml(Path(__file__).with_name("blanks.yaml"))
    return {name: Blank(name, **row) for name, row in rows.items()}


def blanks_named(words: Sequence[str]) -> tuple[str, ...]:
    """All of them for no words."""
    keys = [re.sub(r"[_-]", "", word.lower()).replace("tilingfunc", "tiling") for word in words]
    for word, key in zip(words, keys, strict=True):
        if key not in blanks():
            raise InputError.at("--blank", _("there is no blank '{0}'. {1}", word, suggest(key, blanks())))
    return tuple(name for name in blanks() if name in keys or not keys)


def _blank_of(found: outline.Definition) -> Blank | None:
    if not found.is_function:
        return blanks()["fields"] if "TilingData" in found.name else None
    if "__global__" in found.head:
        return blanks()["entry"]
    return next((blank for blank in blanks().values() if re.fullmatch(blank.function, found.name)), None)


def places(text: str) -> Iterator[Place]:
    for macro in re.finditer(r"(?s)\bBEGIN_TILING_DATA_DEF\s*\(\w+\)(.*?)END_TILING_DATA_DEF", outline.code_of(text)):
        yield Place(blanks()["fields"], macro.start(), *macro.span(1), macro.end())
    for found in outline.definitions(text):
        if blank := _blank_of(found):
            yield Place(blank, found.start, found.open + 1, found.close, found.close + 1)


def sources_in(root: Path) -> list[Path]:
    found = (path for side in ("op_host", "op_kernel") for path in sorted((root / side).glob("*")))
    return [path for path in found if path.suffix in SUFFIXES and path.is_file()]


def open_blanks(root: Path, sources: Sequence[Path] = ()) -> list[tuple[Blank, str, int]]:
    """Each blank that has its marker and no code yet, with its file and line."""
    found = []
    texts = {path: read_source(path) for path in sources or sources_in(root)}
    for path, text in texts.items():
        for place in places(text) if "TODO(" in text else ():
            body = text[place.first : place.last]
            if place.blank.marker in body and outline.code_of(body).strip() in ("", *PLACEHOLDERS.values()):
                line = outline.line_at(text, place.first + body.index(place.blank.marker))
                blank = place.blank.worded_for(texts.values())
                found.append((blank, path.absolute().relative_to(root.absolute()).as_posix(), line))
    return sorted(found, key=lambda one: list(blanks()).index(one[0].name))
