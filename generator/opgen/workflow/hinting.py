"""`opgen hint`: the next step of an exercise, and its answer, which is generated anew and never stored."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from opgen.base.errors import InputError
from opgen.base.files import read_source
from opgen.cpu.folder import Folder
from opgen.cpu.single_file import locate
from opgen.cxx import outline
from opgen.exercise.blanks import SUFFIXES, Blank, blanks, open_blanks, places, sources_in
from opgen.exercise.cutting import helpers_in, reached_from
from opgen.i18n import _, translate
from opgen.render.layouts import generated_files
from opgen.render.style import Style
from opgen.spec.flags import Request
from opgen.spec.load import stored_specs
from opgen.workflow.generations import is_older
from opgen.workflow.package import read_package

_OLDER = _("An earlier opgen wrote this folder, so this answer may not fit its other code. See `opgen update`.")


@dataclass(frozen=True)
class Solution:
    blank: Blank
    file: str
    yours: str
    answer: str


def _excerpt(text: str, start: int, end: int) -> str:
    return textwrap.dedent(text[text.rfind("\n", 0, start) + 1 : end].expandtabs(4))


class Work:
    """A learner's folder."""

    def __init__(self, path: Path, lang: str = "en") -> None:
        (self.root, self.single), self.lang = locate(path), lang
        self.open = open_blanks(self.root, self.single)
        sources = self.single or sources_in(self.root)
        self.texts = {path.absolute().relative_to(self.root).as_posix(): read_source(path) for path in sources}

    def blank_at(self, file: str, line: int) -> Blank | None:
        text = self.texts.get(file, "")
        spans = ((p.blank, outline.line_at(text, p.start), outline.line_at(text, p.end)) for p in places(text))
        return next((blank for blank, first, last in spans if first <= line <= last), None)

    def answers(self) -> list[str]:
        specs = stored_specs(self.root)
        if not specs and self.single:
            raise InputError.at(self.root, _("there is no opgen.yaml here to generate an answer from."))
        spec = next(iter(specs.values())) if specs else read_package(Folder(self.root), Request(""), None)[0]
        if spec.formula is None:
            raise InputError.at(self.root, _("its spec has no formula, so there is no answer to show."))
        files = generated_files({"opgen.yaml": spec}, Style(layout="asc" if self.single else "project", lang=self.lang))
        own = (path for path in files if path.endswith(SUFFIXES) and not path.startswith(("examples", "op_graph")))
        return [files[path].data.decode() for path in own]

    def solutions(self) -> Iterator[Solution]:
        """For each blank where the learner's code is not the answer's. An answer brings the helpers that they lack."""
        answers, present = self.answers(), {name for text in self.texts.values() for name in helpers_in(text)}
        warning = f"// {translate(_OLDER, self.lang)}\n" if is_older(self.root) else ""
        for blank in blanks().values():
            yours = [(file, t, p) for file, t in self.texts.items() for p in places(t) if p.blank == blank]
            parts = []
            for text, place in ((t, p) for t in answers for p in places(t) if p.blank == blank):
                lacking = (s for name, own in reached_from(text, place).items() if name not in present for s in own)
                parts += [_excerpt(text, *span) for span in ((place.start, place.end), *sorted(lacking))]
            written, answer = "\n\n".join(_excerpt(t, p.start, p.end) for _, t, p in yours), "\n\n".join(parts)
            if answer and outline.code_of(written).split() != outline.code_of(answer).split():
                yield Solution(blank, yours[0][0] if yours else "", written, warning + answer)

    def calls_in_answer(self) -> list[str]:
        """The vector calls of Compute, as a hint that gives away less than the answer."""
        try:
            code = "".join(outline.code_of(s.answer) for s in self.solutions() if s.blank.name == "compute")
        except InputError:
            return []
        own = {found.name for found in outline.definitions(code)} | {"PipeBarrier"}
        return sorted(set(re.findall(r"(?m)^\s+([A-Z]\w+)\(", code)) - own)
