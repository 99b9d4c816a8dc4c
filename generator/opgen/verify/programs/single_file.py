"""`opgen test` on one .asc file. Its main runs as it is, and then again with opgen's values in the launch."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from opgen.base.errors import InputError
from opgen.base.files import read_source
from opgen.cpu.coverage import Coverage
from opgen.cpu.examples import failure_of
from opgen.cpu.findings import Faulty, Finding, finding
from opgen.cpu.request import Options, Reply
from opgen.cpu.single_file import Program, build_program, run_program, socs_built
from opgen.cxx import outline
from opgen.cxx.naming import pascal_case
from opgen.i18n import _
from opgen.report.verdict import CaseResult, Report
from opgen.spec.binding import is_staged, nodes_of
from opgen.spec.model import Spec
from opgen.spec.signature import column_label
from opgen.storage.record import RECORD, Record
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import SOCS, Chip
from opgen.verify.cube.shapes import belies_guess
from opgen.verify.cube.sums import CubeSum
from opgen.verify.cube.tilings import Tiled, with_tiling
from opgen.verify.operator.flags import named_chips, named_dtypes
from opgen.verify.operator.meaning import specs_by_op, unchecked_note, with_meaning
from opgen.verify.oracles import Expected
from opgen.verify.oracles.arrays import as_stored
from opgen.verify.oracles.compare import Comparison
from opgen.verify.programs.data_files import DataFiles, data_files
from opgen.verify.programs.launched import Launched
from opgen.verify.runners import Runner
from opgen.verify.runners.launch import LaunchRunner
from opgen.verify.settings import Settings
from opgen.verify.summing_up import sum_up
from opgen.verify.sweep import Sweep
from opgen.verify.task import Task, has_reference
from opgen.verify.trial import Trial
from opgen.verify.unreached import cover


def _argument_reads(text: str) -> set[str]:
    """The statements of main that read its arguments, without their spacing."""
    code = outline.without_comments(text)
    bodies = (code[found.open : found.close] for found in outline.definitions(text) if found.name == "main")
    statements = (statement for body in bodies for statement in re.split(r"[;{}]", body))
    return {"".join(statement.split()) for statement in statements if re.search(r"\bargv\b(?!\[0])", statement)}


def _takes_shapes(source: Path) -> bool:
    """Whether main still reads a dtype and shapes from its command line, as the one that opgen wrote here did."""
    try:
        generated = Record.read(source.parent / RECORD).files
    except InputError:
        return False
    now = _argument_reads(read_source(source))
    written = (_argument_reads(text) for name, text in generated.items() if name.endswith(".asc"))
    return any(reads and reads <= now for reads in written)


class SingleFile:
    def __init__(self, source: Path, settings: Settings, report: Report) -> None:
        if settings.attrs:
            raise InputError.at("--attr", _("an .asc file's main sets its own attributes. Change them there."))
        self.source, self.settings, self.report = source, settings, report
        stored = specs_by_op(source.parent).values()
        self.stored = next((spec for spec in stored if spec.op == pascal_case(source.stem) or len(stored) == 1), None)
        socs = [entry.soc for entry in self.stored.socs] if self.stored else socs_built(source.parent)
        self.chips = named_chips(settings.socs) or [soc.chip() for soc in socs or [SOCS["ascend910b"]]]
        self.takes_shapes = self.stored is not None and _takes_shapes(source)
        self.files = DataFiles() if self.takes_shapes else data_files(source)
        self.notes: Sequence[str] = ()

    def build(self, chip: Chip) -> Program | None:
        try:
            program = build_program(self.source, chip.soc, self.settings.build, self.settings.debug)
        except Faulty as fault:
            self.report.add(fault.findings)
            return None
        self.report.add(program.findings)
        return replace(program, files=self.files.contents)

    def _against_golden(self, reply: Reply, chip: Chip) -> list[Finding] | None:
        """What verify_result.py would do with the one file that main writes."""
        results = [data for name, data in reply.files.items() if name.startswith("work/")]
        if [len(data) for data in results] != [array.nbytes for array in self.files.golden[:2]] or len(results) != 1:
            return None
        (golden,), dtype = self.files.golden, self.files.golden[0].dtype.name
        expected = Expected("output", as_stored(golden, dtype))
        comparison = Comparison(expected, dtype, chip.soc.saturates, False, CubeSum.longest(reply))
        self.report.note(_("main's result was compared with the golden file of gen_data.py."))
        return comparison.judge(np.frombuffer(results[0], golden.dtype).reshape(golden.shape), True)

    def run_main(self, program: Program, chip: Chip, options: Options) -> Reply:
        reply, status = run_program(program, chip, options)
        reply.findings += failure_of(reply, status, self.source.name)
        if reply.get("launch") is None and not reply.findings:
            reply.findings.append(finding("no-launch", file=self.source.name))
        if gap := next((found for found in reply.findings if found.code == "not-modelled"), None):
            del reply.findings[reply.findings.index(gap) + 1 :]  # the launch stopped there, and main went on
        is_sound = not any(found.is_error for found in reply.findings)
        compared = self._against_golden(reply, chip) if is_sound else None
        if self.files.missing and not is_sound:
            reply.findings = [replace(found, severity="warning") for found in reply.findings]
            reply.findings.append(finding("missing-data", self.files.missing[0], file=self.source.name))
        name, found = self.source.name, (*reply.findings, *(compared or ()))
        result = CaseResult(self.source.stem, chip.soc.name, {}, {}, {}, name, found, True, compared is not None)
        self.report.cases.append(with_tiling(result, tiled) if (tiled := Tiled.of(reply)) else result)
        self.report.add(self.report.cases[-1].findings, _("{0} on {1}", name, chip.soc.name))
        if reply.get("prints"):
            self.report.note(_("With {0}, the operator printed:\n{1}", name, reply.log))
        return reply

    def _at_any_shape(self, stored: Spec, program: Program, chip: Chip) -> tuple[Task, list[Runner]]:
        settings = self.settings
        spec = with_meaning(stored, settings.formula, has_reference(settings, stored))[0]
        bare, named = named_dtypes(settings.dtypes, [tensor.name for tensor in spec.tensors])
        columns = [c for c in spec.all_columns() if not bare or DTYPES[c.dtypes[spec.inputs[0].name]] in bare]
        chosen = {column_label(c): c for c in columns if all(c.dtypes[n] == d.name for n, d in named.items())}
        if not chosen:
            raise InputError.at("--dtype", _("{0} has no such column. Leave --dtype out to take all.", spec.op))
        places = list(range(len(spec.tensors)))
        runners: list[Runner] = [LaunchRunner(program, spec, column, chip, places) for column in chosen.values()]
        return Task(spec, settings, self.source.parent), runners

    def task_and_runners(self, program: Program, chip: Chip, main: Reply) -> tuple[Task | None, list[Runner]]:
        """At any shape where main takes shapes, as opgen's does. Otherwise at main's own."""
        settings, note = self.settings, self.report.note
        if self.stored and self.takes_shapes:
            return self._at_any_shape(self.stored, program, chip)
        if settings.cases:
            raise InputError.at("--cases", _("this file's main sets its own shapes. Change them there."))
        launched, by_function = Launched.of(self.source, main), settings.reference is not None
        if launched is None or not (launched.has_one_length or by_function or launched.matrices or settings.tensors):
            note(_("Only main's own check judged the values: it is not one launch on tensors of one length."))
            return None, []
        spec, self.notes = with_meaning(launched.spec, settings.formula, by_function)
        matrices = launched.matrices
        if belies_guess(matrices, settings):
            spec, self.notes = launched.spec, () if by_function else (unchecked_note(spec),)
        if (nodes_of(spec, "reduce") or is_staged(spec)) and not (settings.names_a_shape or matrices):
            note(_("The values were not checked: this formula needs main's shape, from --shape."))
            return None, []
        note(_("The kernel was tried only at the size that main launches it with."))
        is_arithmetic = spec.formula is not None and all(DTYPES[t.dtypes[0]].is_int for t in spec.inputs)
        cases = launched.cases(settings, self.source.name, keeps_integers=not (is_arithmetic or matrices))
        cases = cases if spec.formula is not None or by_function or matrices else cases[:1]
        places = [argument.place for argument in launched.arguments.values()]
        sizes = [launched.arguments[tensor.name].length for tensor in spec.outputs]
        runner = LaunchRunner(program, spec, spec.columns()[0], chip, places, sizes)
        return Task(spec, settings, given=cases), [runner]

    def judge(self, sweep: Sweep, only_build: bool) -> None:
        task, trials = None, list[Trial]()
        with closing(Coverage()) as coverage:
            for chip in self.chips:
                sweep.progress(_("building {0}", self.source.name))
                if not (program := self.build(chip)) or only_build:
                    continue
                options = Options(self.settings.auto_sync, counts=coverage.folder_for(program.notes))
                if (main := self.run_main(program, chip, options)).get("finished") and not self.report.has_doubts:
                    task, runners = self.task_and_runners(program, chip, main)
                    for trial in map(task.trial, runners) if task else ():
                        trial.runner.coverage = coverage
                        trials.append(trial)
                        sweep.test(trial)
            cover(coverage, trials, sweep)
        if task:
            sum_up(self.report, task, self.notes)
