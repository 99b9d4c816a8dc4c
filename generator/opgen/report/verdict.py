"""What a test found."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any

from opgen.cpu.findings import Finding, same_fault
from opgen.i18n import _
from opgen.targets.dtypes import shorts

_NOT_JUDGED = ("not-modelled", "ill-conditioned", "guessed", "reference")


def is_fault(found: Finding) -> bool:
    return found.is_error and found.code not in _NOT_JUDGED


@dataclass(frozen=True)
class Measured:
    """How far one output of one case is from the reference."""

    output: str
    dtype: str
    elements: int
    misses: int
    absolute: float
    relative: float


@dataclass(frozen=True)
class Unreached:
    """Lines that no case ran."""

    file: str
    first: int
    last: int
    in_kernel: bool  # otherwise in tiling

    def __str__(self) -> str:
        return f"{self.first}-{self.last}" if self.last > self.first else str(self.first)


@dataclass(frozen=True)
class CaseResult:
    op: str
    soc: str
    dtypes: Mapping[str, str]
    shapes: Mapping[str, Any]
    attrs: Mapping[str, Any]
    values: str
    findings: tuple[Finding, ...]
    ran: bool = False
    values_checked: bool = False
    tiling_key: int | None = None
    blocks: int = 0
    counts: Mapping[str, float] = field(default_factory=dict)
    measured: tuple[Measured, ...] = ()
    skipped: bool = False  # its outputs are all empty, so CANN would not launch it
    source: str = "given"  # or derived or guessed
    origin: str = ""  # the flag or the file that named it
    left_out: str = ""  # why it has no verdict: refused, no-answer, no-column, too-large or after-timeout
    compared: int = 0  # elements
    unjudged: int = 0  # of those, the ones that are off by no more than fp32 can explain
    bench_rule: bool | None = None  # whether it passes cann-bench's accuracy rule
    printed: str = ""
    repeat: str = ""  # the command that runs it alone

    @property
    def ok(self) -> bool:
        return not any(found.is_error for found in self.findings) or bool(self.left_out)

    def __str__(self) -> str:
        return str(self.text)

    @property
    def shapes_text(self) -> str:
        each = dict.fromkeys(_("absent") if shape is None else str(shape) for shape in self.shapes.values())
        return reduce(lambda a, b: _("{0} and {1}", a, b), each) if each else ""

    @property
    def text(self) -> str:
        dtypes = shorts(self.dtypes.values())
        attrs = "".join(
            f", {name}={value:g}" if isinstance(value, float) else f", {name}={value}"
            for name, value in self.attrs.items()
        )
        return _("{0}, {1}, shape {2}{3}", self.soc, dtypes, self.shapes_text, attrs)

    def as_json(self) -> dict[str, Any]:
        keys = "op soc dtypes shapes ok attrs values ran values_checked tiling_key blocks skipped source unjudged"
        row = {key: getattr(self, key) for key in keys.split()}
        row |= {key: getattr(self, key) or None for key in ("origin", "left_out", "repeat")}
        attrs = {k: str(v) if isinstance(v, float) and not math.isfinite(v) else v for k, v in self.attrs.items()}
        bench = {} if self.bench_rule is None else {"cann_bench_ok": self.bench_rule}
        return row | bench | {"attrs": attrs, "skipped": self.is_skipped}

    @property
    def is_skipped(self) -> bool:
        return self.skipped or self.left_out in ("too-large", "no-column")


@dataclass
class Report:
    """The verdict on an operator folder, from the CPU model."""

    root: Path
    cases: list[CaseResult] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unreached: list[Unreached] | None = None  # None if it was not measured

    def add(self, findings: Iterable[Finding], seen_with: object = "") -> None:
        """One fault is kept once, with the first case that showed it, or the first in which it is an error."""
        repeat = seen_with.repeat if isinstance(seen_with, CaseResult) else ""
        seen_with = seen_with.text if isinstance(seen_with, CaseResult) else seen_with
        for found in findings:
            same = [known for known in self.findings if same_fault(found, known)]
            if not same or (found.is_error and not same[0].is_error):
                message = _("{0} Seen with {1}.", found.message, seen_with) if seen_with else found.message
                self.findings = [known for known in self.findings if known not in same]
                self.findings.append(replace(found, message=message, seen_with=str(seen_with), repeat=repeat))
        if any(found.rule == "wrong-result" and found.is_error for found in self.findings):
            self.findings = [found for found in self.findings if found.rule != "imprecise"]

    def take(self, other: Report) -> None:
        """Another operator's part of the verdict."""
        if other.unreached is not None:
            earlier = self.unreached or []
            self.unreached = earlier + [lines for lines in other.unreached if lines not in earlier]
        self.cases += other.cases
        self.findings += [found for found in other.findings if found not in self.findings]
        for text in other.notes:
            self.note(text)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    @property
    def has_faults(self) -> bool:
        return any(map(is_fault, self.findings))

    @property
    def has_doubts(self) -> bool:
        return any(found.code in _NOT_JUDGED for found in self.findings)

    @property
    def exit_code(self) -> int:
        """0 passed, 1 the operator is wrong, 3 it could not be judged."""
        if self.has_faults:
            return 1
        telling = [case for case in self.cases if not case.skipped] or self.cases
        return 3 if self.has_doubts or not any(case.ran for case in telling) else 0

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "values_checked": any(case.values_checked for case in self.cases),
            "cases": [case.as_json() for case in self.cases],
            "findings": [found.as_json() for found in self.findings],
            "notes": self.notes,
            "unreached": self.unreached and [asdict(lines) for lines in self.unreached],
        }


@dataclass
class ExamReport(Report):
    """Its own cases and findings are those of the exam's check, and its exit status follows them."""

    every_shape: Report | None = None

    def as_json(self) -> dict[str, Any]:
        assert self.every_shape
        own, usual = super().as_json(), self.every_shape.as_json()
        exam = {
            "passes_local_check": self.ok,
            "correct_at_every_shape": self.every_shape.ok,
            "findings": own["findings"],
        }
        merged = {
            key: own[key] + [row for row in usual[key] if row not in own[key]] for key in ("cases", "findings", "notes")
        }
        return own | merged | {"exam": exam}
