"""What is said of one operator's cases as a whole, once they have run."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from opgen.cpu.findings import finding
from opgen.i18n import _, joined
from opgen.report.verdict import CaseResult, Report
from opgen.verify.task import Task


def _shapes(cases: Sequence[CaseResult]) -> str:
    texts = list(dict.fromkeys(case.shapes_text for case in cases))
    return joined("; ", [*texts[:8], "..." * (len(texts) > 8)])


def _left_out(report: Report, cases: Sequence[CaseResult]) -> None:
    def those(why: str) -> list[CaseResult]:
        return [case for case in cases if case.left_out == why]

    accepted = [case for case in cases if not (case.left_out or case.skipped)]
    if refused := those("refused"):
        report.add(refused[0].findings, refused[0])
        if accepted:
            counts = len(refused), len(cases)
            report.note(
                _("The host refused {0} of the {1} cases. It accepts the shapes {2}.", *counts, _shapes(accepted))
            )
        else:
            names = list(refused[0].shapes) or ["x"]
            report.add([finding("all-refused", _shapes(refused), names[-1])])
    if unanswered := those("no-answer"):
        if any(case.compared for case in cases):
            report.note(
                _("The reference has no answer for {0} case(s) of opgen's: {1}.", len(unanswered), _shapes(unanswered))
            )
        else:
            telling = max(unanswered, key=lambda case: len(case.shapes_text))
            report.add(telling.findings, telling)
    if large := those("too-large"):
        report.note(_("{0} case(s) were skipped, as too large for this machine: {1}.", len(large), _shapes(large)))
    if late := those("after-timeout"):
        report.note(
            _("The remaining {0} case(s) were not run after the timeout. Mend that, and test again.", len(late))
        )


def sum_up(report: Report, task: Task, notes: Sequence[str] = ()) -> None:
    """`notes` say where the formula came from."""
    cases = [case for case in report.cases if case.dtypes]
    _left_out(report, cases)
    has_function = task.reference is not None or any(case.reference for case in task.given)
    is_checked = any(case.values_checked for case in cases)
    if is_checked == (task.spec.formula is not None) and not has_function and any(case.ran for case in cases):
        for text in notes:
            report.note(text)
    if is_checked and {found.is_of_inference for found in report.findings if found.is_error} == {True}:
        report.note(_("The kernel's own values are right. It is a graph that relies on InferShape and InferDataType."))
    if learned := [case for case in task.given if case.is_learned]:
        files = ", ".join(dict.fromkeys(case.where.rpartition(":")[0] or case.where for case in learned))
        report.note(_("{0} case(s) were learned from {1}.", len(learned), files))
    if cases and all(case.skipped for case in cases):
        report.note(_("The outputs are all empty, so as on a device, neither tiling nor the kernel ran."))
    if has_function and report.exit_code == 0 and not any(case.compared for case in cases):
        report.add([finding("nothing-compared")])
    if unjudged := sum(case.unjudged for case in cases if case.values == "ordinary"):
        report.note(_("{0} element(s) were not judged, since fp32 cannot follow float64 there.", unjudged))
    for file, lines in groupby(report.unreached or (), lambda one: one.file) if not task.only else ():
        report.note(_("No case ran these lines of {0}: {1}.", file, ", ".join(map(str, lines))))
    if opinions := [case.bench_rule for case in cases if case.bench_rule is not None]:
        counts = sum(opinions), len(opinions), sum(case.ok for case in cases if case.bench_rule is not None)
        report.note(_("By cann-bench's accuracy rule {0} of the {1} compared cases pass, and by opgen's {2}.", *counts))
    if len(task.given) == 1 and task.only:
        for case in (case for case in cases if case.printed and not case.left_out):
            report.note(_("With {0}, the operator printed:\n{1}", case.text, case.printed))
