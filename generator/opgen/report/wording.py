"""A report in another language. Codes, and what a compiler or the user's program said, stay as they are."""

from __future__ import annotations

from dataclasses import replace

from opgen.cpu.findings import Finding
from opgen.i18n.language import phrase_file, translate
from opgen.report.verdict import ExamReport, Report


def _in_chinese(found: Finding) -> Finding:
    text = phrase_file("rules").get(found.rule, "{0}").format(*map(translate, found.details)).strip()
    return replace(found, message=text + (translate(f"Seen with {found.seen_with}.") if found.seen_with else ""))


def worded(report: Report, lang: str) -> Report:
    if lang == "en":
        return report
    if isinstance(report, ExamReport) and report.every_shape:
        report = replace(report, every_shape=worded(report.every_shape, lang))
    return replace(report, findings=[*map(_in_chinese, report.findings)], notes=[*map(translate, report.notes)])
