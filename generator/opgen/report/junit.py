"""Verdicts as JUnit XML: a suite for each folder, and a test for each verdict."""

from __future__ import annotations

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from opgen.base.errors import OpgenError
from opgen.i18n import _
from opgen.report.verdict import ExamReport, Report

Outcome = Report | OpgenError


def verdicts(outcome: Outcome) -> dict[str, Outcome]:
    if isinstance(outcome, ExamReport) and outcome.every_shape:
        return {_("passes the exam's local check"): outcome, _("is correct at every shape"): outcome.every_shape}
    return {_("is correct"): outcome}


def reasons(outcome: Outcome) -> list[str]:
    if isinstance(outcome, OpgenError):
        return [outcome.text]
    errors = [found for found in outcome.findings if found.is_error] or outcome.findings
    return [f"{f'{f.file}:{f.line}: ' if f.line else ''}[{f.code}] {f.message}" for f in errors] or [_("No case ran.")]


def junit(outcomes: Mapping[str, Outcome]) -> bytes:
    def text(given: str) -> str:
        return re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "?", given)  # which XML cannot hold

    root = Element("testsuites", name="opgen, on the CPU model")
    for folder, outcome in outcomes.items():
        suite = SubElement(root, "testsuite", name=text(folder))
        for name, verdict in verdicts(outcome).items():
            test = SubElement(suite, "testcase", classname=text(folder), name=name)
            if verdict.exit_code:
                lines = [text(line) for line in reasons(verdict)]
                kind = "failure" if verdict.exit_code == 1 else "error"
                SubElement(test, kind, message=lines[0]).text = "\n".join(lines)
    for element in (root, *root):
        for key, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(key, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"
