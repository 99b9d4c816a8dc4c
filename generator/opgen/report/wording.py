"""A report in another language. Codes, and what a compiler or the user's program said, stay as they are."""

from __future__ import annotations

from dataclasses import replace

from opgen.i18n import translate
from opgen.report.verdict import ExamReport, Report


def worded(report: Report, lang: str) -> Report:
    if isinstance(report, ExamReport) and report.every_shape:
        report = replace(report, every_shape=worded(report.every_shape, lang))
    findings = [replace(found, message=translate(found.message, lang)) for found in report.findings]
    return replace(report, findings=findings, notes=[translate(note, lang) for note in report.notes])
