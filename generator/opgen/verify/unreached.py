"""The lines of a kernel and its tiling that no case ran, and the numbers that may lead to them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from opgen.base.files import read_source
from opgen.cpu.coverage import Coverage
from opgen.cpu.folder import Folder
from opgen.cpu.host_pass import device_lines
from opgen.cxx import outline
from opgen.report.verdict import Unreached
from opgen.verify.sweep import Sweep
from opgen.verify.trial import Trial

_REFUSAL = re.compile(r"FAILED|INVALID|LOG|CHECK|Refuse|printf|cerr|\breturn\s+(false|nullptr|\")")
_NO_CODE = re.compile(r"(else|[{}\s;])*")
_CONSTANT = re.compile(r"(?:#define\s+(\w+)[ \t]|\b(\w+)\s*=)[\s(]*(\d[\dUuLl *]*)\)?\s*[;\n]")
_GUARD_LINES = 3


def _of_file(file: str, text: str, ran: dict[int, bool]) -> Iterator[Unreached]:
    """Tiling's refusals are left out: no valid case reaches them."""
    code, is_program = (
        ["", *outline.without_comments(text).split("\n")],
        not file.startswith(("op_host/", "op_kernel/")),
    )
    own = device_lines(text) if is_program else range(len(code))
    numbers = sorted(number for number in ran if number in own and not _NO_CODE.fullmatch(code[number]))
    for has_run, group in groupby(numbers, ran.__getitem__):
        first, last = (lines := list(group))[0], lines[-1]
        on_host = file.startswith("op_host/")
        if not (has_run or (on_host and _REFUSAL.search(" ".join(code[first : last + 1])))):
            yield Unreached(file, first, last, not on_host)


def unreached(coverage: Coverage, root: Path) -> list[Unreached] | None:
    """None if nothing was measured."""
    by_file: dict[str, dict[int, bool]] = {}
    for line in coverage.lines():
        file = Folder(root).relative(line.file)
        if not file.startswith(("..", "op_graph")) and not re.search("Infer", line.function):
            own = by_file.setdefault(file, {})
            own[line.number] = own.get(line.number, False) or line.ran
    files = sorted(file for file in by_file if (root / file).is_file())
    return [one for file in files for one in _of_file(file, read_source(root / file), by_file[file])] if files else None


def _numbers(lines: Sequence[Unreached], root: Path) -> list[int]:
    """Those in the conditions before the lines, written out or by a constant's name."""
    sources = [root / one.file for one in lines] + [*root.glob("op_*/*.h")]
    texts = {path: outline.without_comments(read_source(path)) for path in sources}
    constants = {
        macro or name: math.prod(map(int, re.findall(r"\d+", value)))
        for text in texts.values()
        for macro, name, value in _CONSTANT.findall(text)
        if (macro or name).isupper() or re.match("k[A-Z]", name)
    }
    found: list[int] = []
    for one in lines:
        before = texts[root / one.file].split("\n")[max(one.first - 1 - _GUARD_LINES, 0) : one.first]
        words = re.findall(r"(?<![\w.])\w+", " ".join(s for s in before if re.search(r"\b(if|case|while|for)\b|\?", s)))
        found += [
            int(number[1]) if (number := re.fullmatch(r"(\d+)[uUlL]*", w)) else constants.get(w, 0) for w in words
        ]
    return [number for number in dict.fromkeys(found) if number > 1]


def cover(coverage: Coverage, trials: Sequence[Trial], sweep: Sweep) -> None:
    """After an operator's cases: look for cases that reach the other lines, and report those that remain."""
    report, harsh = sweep.report, sweep.settings.harsh
    left = unreached(coverage, report.root) if report.ok else None
    if left and sum(sweep.search(trial, _numbers(left, report.root)) for trial in trials[: 4 if harsh else 1]):
        left = unreached(coverage, report.root) if report.ok else None
    report.unreached = left
