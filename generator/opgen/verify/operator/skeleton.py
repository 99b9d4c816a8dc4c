"""A skeleton: an operator whose Compute is still only opgen's TODO."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from opgen.base.files import read_source
from opgen.cpu.definition import Definition
from opgen.cpu.findings import Finding, finding
from opgen.cpu.folder import Folder
from opgen.cxx import outline
from opgen.cxx.naming import snake_case
from opgen.exercise.blanks import SUFFIXES
from opgen.report.verdict import Report

_MARK = "Compute is still to be written"  # in Chinese comments too
_TODO = re.compile(r"//[ \t]*TODO[:：]")
_COMMENT = re.compile(r".*(?:\n[ \t]*//(?![ \t]*TODO).*)*")  # the rest of a line, and the comment lines that go on
_SYMPTOMS = (
    "garbage-in-output",
    "garbage-scalar",
    "unwritten-output",
    "example-fails",
    "unit-test-fails",
)


def _words_from(text: str, at: int) -> str:
    found = _COMMENT.match(text, at)
    return " ".join(re.sub(r"\n[ \t]*//", " ", found[0]).split()) if found else ""


def _untouched_mark(text: str) -> int | None:
    """Its offset. With the TODO left in, Compute counts as written once it calls anything but its queues."""
    at = text.find(_MARK)
    around = (found for found in outline.definitions(text) if found.is_function and found.open < at < found.close)
    if at < 0 or (function := next(around, None)) is None:
        return None
    return None if re.search(r"(?<![.\w])\w+(<.*>)?\(", outline.code_of(text)[at : function.close]) else at


def _todos(file: str, text: str) -> Iterator[Finding]:
    for todo in _TODO.finditer(text):
        if outline.without_comments(text)[todo.start()] == " ":  # and not in a string
            words, line = _words_from(text, todo.end()), outline.line_at(text, todo.start())
            yield finding("left-to-write", words, file=file, line=line)


def _name_the_skeleton(report: Report, kernels: Sequence[Path], sources: Sequence[Path]) -> None:
    """What follows from the empty Compute gives way to the places that are left to write."""
    folder = Folder(report.root)
    for kernel in (path for path in kernels if report.cases and path.is_file()):
        text = read_source(kernel)
        if (at := _untouched_mark(text)) is None:
            continue
        advice = _words_from(text, at + len(_MARK)).lstrip(".。 ")
        first = finding("not-written-yet", advice, file=folder.relative(kernel), line=outline.line_at(text, at))
        todos = [found for path in sources for found in _todos(folder.relative(path), read_source(path))]
        report.findings = [
            found for found in report.findings if found.rule not in _SYMPTOMS and found.code != "guessed"
        ]
        report.add([first, *(found for found in todos if (found.file, found.line) != (first.file, first.line))])


def name_skeleton_file(report: Report, source: Path) -> None:
    _name_the_skeleton(report, [source.absolute()], [source.absolute()])


def name_skeleton_operator(report: Report, op: Definition, operators: Sequence[Definition]) -> None:
    """`report` has this operator's findings alone. A file belongs to the longest name that it starts with."""
    stem, stems = snake_case(op.op), [snake_case(other.op) for other in operators]

    def is_own(path: Path) -> bool:
        name = path.stem.removeprefix("tiling_key_") + "_"
        return max((s for s in stems if name.startswith(f"{s}_")), key=len, default=None) == stem or len(stems) == 1

    files = (path for side in ("op_kernel", "op_host") for path in sorted((report.root / side).rglob("[!.]*")))
    sources = [path for path in files if path.suffix in SUFFIXES and path.is_file() and is_own(path)]
    _name_the_skeleton(report, [report.root / "op_kernel" / f"{stem}{suffix}" for suffix in (".cpp", ".h")], sources)
