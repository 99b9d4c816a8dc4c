"""Findings. The model reports a rule and its numbers; rules.yaml gives each rule its code, severity and message."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from opgen.base.files import shipped_yaml
from opgen.i18n import Text, _, joined


@dataclass(frozen=True)
class Finding:
    code: str
    severity: str
    file: str  # relative to the operator's folder; empty if the finding has no place
    line: int
    message: str
    rule: str = field(default="", compare=False)
    details: Sequence[str] = field(default=(), compare=False, repr=False)
    seen_with: str = field(default="", compare=False, repr=False)
    callers: Sequence[str] = field(default=(), compare=False, repr=False)  # each a file:line, the nearest first
    repeat: str = field(default="", compare=False, repr=False)  # the command that runs its case alone

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    @property
    def is_of_inference(self) -> bool:
        return "inference" in _rows().get(self.rule, ())

    @classmethod
    def cached(cls, row: dict[str, Any]) -> Finding:
        """From `asdict`. The message is made again, so that it can be translated."""
        return finding(row["rule"], *row["details"], file=row["file"], line=row["line"])

    def under(self, rule: str) -> Finding:
        """The same details, by another rule."""
        return finding(rule, *self.details, file=self.file, line=self.line)

    def with_more(self, sentence: str) -> Finding:
        return replace(self, message=joined(" ", (self.message, sentence)))

    def called_from(self, lines: Sequence[tuple[str, int]]) -> Finding:
        callers = [f"{file}:{line}" for file, line in lines[:6]]
        message = _("{0} Called from {1}.", self.message, " < ".join(callers)) if callers else self.message
        return replace(self, message=message, callers=callers)

    def as_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "severity": self.severity,
            "file": self.file or None,
            "line": self.line or None,
            "message": self.message,
            "callers": list(self.callers),
            "repeat": self.repeat or None,
        }


@cache
def _rows() -> dict[str, list[str]]:
    return dict(shipped_yaml(Path(__file__).with_name("rules.yaml")))


@cache
def rules() -> dict[str, list[str]]:
    """Each rule's code, severity and message."""
    return {rule: row[:3] for rule, row in _rows().items()}


def same_fault(a: Finding, b: Finding) -> bool:
    return (a.rule, a.file) == (b.rule, b.file) and (a.line == b.line or "once-a-file" in _rows().get(a.rule, ()))


def finding(rule: str, *details: object, file: str = "", line: int = 0) -> Finding:
    code, severity, message = rules()[rule]
    parts = tuple(detail if isinstance(detail, str) else str(detail) for detail in details)
    return Finding(code, severity, file, line, Text(message, *parts).strip(), rule, parts)


class Faulty(Exception):
    """Findings that leave nothing to run."""

    def __init__(self, *findings: Finding) -> None:
        self.findings = findings
