"""`opgen test --exam`: the local check of the intermediate exam, beside the usual verdict."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from opgen import catalogue
from opgen.base.errors import InputError
from opgen.base.files import read_source
from opgen.cpu.findings import Faulty, Finding, finding
from opgen.cpu.folder import Folder
from opgen.cpu.request import Options
from opgen.cpu.single_file import single_files
from opgen.cxx import outline
from opgen.cxx.naming import snake_case
from opgen.cxx.outline import without_comments
from opgen.exercise.blanks import sources_in
from opgen.i18n import _
from opgen.report.verdict import CaseResult, ExamReport
from opgen.targets.course import COURSE_PRODUCT, COURSE_SHAPE
from opgen.verify.cases.data import Range
from opgen.verify.cases.draw import Draw
from opgen.verify.cases.named import GivenCase
from opgen.verify.cube.shapes import Matrices, as_tiled, matrices_in
from opgen.verify.judge import judge
from opgen.verify.operator.faults import definition_findings, prevents_a_run
from opgen.verify.operator.flags import named_chips
from opgen.verify.operator.meaning import Operator, specs_by_op
from opgen.verify.oracles import Unanswered
from opgen.verify.runners.built import BuiltFolder
from opgen.verify.runners.opdef import OpDefRunner
from opgen.verify.settings import Settings
from opgen.verify.sweep import Progress
from opgen.verify.task import Task, operator_for

LIMIT = 1e-3  # on an absolute error, on a relative one, and on the share of elements that may pass each
RANGES: dict[str, Range] = {"sinh": (1, 10), "sigmoid": (-3, 3)}
_READY_MADE = """Acos Acosh Asin Asinh Atan Atanh Cos Cosh Erf Erfc FasterGelu Gelu LayerNorm LogSoftMax RmsNorm Sigmoid
    Silu Sin Sinh SoftMax Swish Tan Tanh"""
# The exam sees these only through the values. Any other error may show on a device where it does not here.
_SEEN_IN_VALUES = ("unwritten-output", "garbage-in-output")


def _scripted(folder: Folder) -> tuple[Range, tuple[int, ...]] | None:
    """The range and shape in the package's own gen_data.py."""
    for script in (place / "AclNNInvocation/scripts/gen_data.py" for place in (folder.root, folder.root.parent)):
        text = re.sub(r"#.*", "", read_source(script)) if script.is_file() else ""
        number = r"\s*(-?\d{1,9}(?:\.\d*)?)\s*,"
        if drawn := re.search(
            rf"uniform\({number}{number}\s*(?:size\s*=\s*)?[\[(](\d{{1,4}})\s*,\s*(\d{{1,4}})[\])]", text
        ):
            low, high = sorted(map(float, drawn.groups()[:2]))
            return (low, high), (int(drawn[3]), int(drawn[4]))
    return None


def _broken_rules(folder: Folder, ops: list[str]) -> Iterator[Finding]:
    stems = "|".join(re.escape(snake_case(op)) for op in ops)
    for path in (p for side in ("op_host", "op_kernel") for p in sorted((folder.root / side).glob("[!.]*"))):
        if not re.fullmatch(rf"CMakeLists\.txt|({stems})(\.cpp|_tiling\.h)|tiling_key_({stems})\.h", path.name):
            yield finding("added-file", file=folder.relative(path))
    entries = [catalogue.find(op) for op in ops]
    banned = [api for api in _READY_MADE.split() if catalogue.find(api) and catalogue.find(api) in entries]
    texts = {path: read_source(path) for path in sources_in(folder.root) if path.parent.name == "op_kernel"}
    own = {found.name for text in texts.values() for found in outline.definitions(text)}
    for api, (path, text) in ((api, item) for api in banned for item in texts.items()):
        qualifier = r"\bAscendC\s*::\s*" if api in own else r"(?<![\w.>])"
        if call := re.search(rf"{qualifier}{api}\s*[(<]", without_comments(text, or_strings=True)):
            yield finding("banned-api", api, file=folder.relative(path), line=outline.line_at(text, call.start()))


def _course_product(operator: Operator, matrices: Matrices | None) -> list[GivenCase]:
    """At the host's own shape, or else at the course's."""
    if matrices is None:
        return []
    (case,) = (matrices if matrices.is_fixed else replace(matrices, sizes=COURSE_PRODUCT, is_fixed=True)).cases()
    numbers = (1, 2, 10) if operator.spec.inputs[0].dtypes[0] == "int8" else (0.125, 0.0625, 0.5)
    draws = {place: Draw(values=np.array(number)) for place, number in enumerate(numbers)}
    return [replace(case, tensors={key: replace(own, draw=draws.get(key)) for key, own in case.tensors.items()})]


def _local_check(runner: OpDefRunner, task: Task) -> CaseResult:
    trial = task.trial(runner)
    (case,) = trial.source.cases()
    try:
        run = trial.run(case, Options(task.settings.auto_sync))
    except Unanswered as unanswered:
        return trial.unrun(case, unanswered.finding)
    reply, expected = run.reply, run.expected
    found = [f for f in (*runner.kernel().findings, *reply.findings) if f.rule not in _SEEN_IN_VALUES]
    for (_name, actual), item in zip(runner.arrays(reply), expected, strict=False):
        with np.errstate(all="ignore"):
            got, golden = actual.astype(float).ravel(), item.result.astype(float).ravel()
            error = np.where(got == golden, 0, np.abs(got - golden))
            relative = np.where(error == 0, 0, error / np.maximum(np.abs(got), np.abs(golden)))
        counts, allowed = [int(np.sum(~(errors <= LIMIT))) for errors in (error, relative)], int(got.size * LIMIT)
        if min(counts) > allowed:
            at = int(np.argmax(np.nan_to_num(relative, nan=np.inf)))
            worst = _("{0}[{1}] is {2:.6g}, expected {3:.6g}", item.name, at, got[at], golden[at])
            found.append(finding("exam-values", got.size, item.name, *counts, allowed, worst))
    return CaseResult(
        runner.spec.op, runner.chip.soc.name, runner.column.dtypes, case.shapes, case.attrs, "exam", tuple(found),
        reply.outputs is not None, bool(expected),
    )  # fmt: skip


def _sit(built: BuiltFolder, settings: Settings, report: ExamReport) -> None:
    folder, op = built.folder, built.only_operator(settings.op)
    report.add(faults := list(definition_findings(op, folder, built.host.operators)))
    lacking = [chip.soc.name for chip in named_chips(settings.socs) if chip.soc.name not in op.configs]
    report.add(finding("soc-not-named", soc, file=op.file, line=op.line) for soc in lacking)
    report.add(_broken_rules(folder, [other.op for other in built.host.operators]))
    if any(map(prevents_a_run, faults)):
        return
    operator = operator_for(op, specs_by_op(folder.root).get(op.op), settings)
    matrices = matrices_in(built, operator, settings)
    operator = as_tiled(operator, matrices, settings)
    if operator.spec.formula is None and operator.spec.reference is None and settings.reference is None:
        raise InputError.at("--exam", _("the check needs the maths of {0}. Give it with --formula.", op.op))
    entry = catalogue.find(op.op)
    span, shape = _scripted(folder) or (RANGES.get(entry.name if entry else ""), COURSE_SHAPE)
    span, shape = settings.span or span, shape if settings.shape is None else settings.shape
    given = [] if settings.names_a_shape else _course_product(operator, matrices)
    if given:
        report.note(_("As in the course's Matmul tests, each input held one number, which hides a misplaced block."))
    else:
        values = _("{0:g} to {1:g}", *span) if span else _("a range of opgen's choice, since the exam's is not known")
        report.note(_("The exam's check ran on shape {0}, with values from {1}.", shape, values))
    runners = built.runners(operator, settings.socs, settings.dtypes)
    halves = [runner for runner in runners if settings.dtypes or "float16" in runner.column.dtypes.values()]
    settings = replace(settings, shape=shape, span=span, cases=None, only_case=None)
    as_in_exam = Task(operator.spec, settings, folder.root, given=given)
    for result in (_local_check(runner, as_in_exam) for runner in halves or runners):
        report.cases.append(result)
        report.add(result.findings, result)


def judge_exam(path: Path, settings: Settings, progress: Progress = lambda _: None) -> ExamReport:
    if single_files(path):
        raise InputError.at("--exam", _("the exam is sat on a project with op_host and op_kernel. Leave --exam out."))
    usual = judge(path, replace(settings, shape=None, span=None, debug=False), progress)
    report = ExamReport(usual.root, every_shape=usual)
    if any(found.rule == "open-blank" for found in usual.findings):
        report.add(usual.findings)
        return report
    try:
        _sit(BuiltFolder(Folder(usual.root, settings.build)), settings, report)
    except Faulty as fault:
        report.add(fault.findings)
    return report
