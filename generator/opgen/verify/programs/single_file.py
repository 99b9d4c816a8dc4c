"""`opgen test` on one .asc file. Its main runs as it is, and then again with opgen's values in the launch."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from opgen.base.errors import InputError
from opgen.base.files import read_source
from opgen.cpu.examples import failure_of
from opgen.cpu.findings import Faulty, finding
from opgen.cpu.request import Options, Reply
from opgen.cpu.single_file import Program, build_program, kernel_names, run_program, socs_built
from opgen.cxx import outline
from opgen.cxx.naming import pascal_case
from opgen.i18n import _
from opgen.report.verdict import CaseResult, Report
from opgen.spec.binding import nodes_of
from opgen.spec.model import Input, Output, SocEntry, Spec
from opgen.spec.signature import column_label
from opgen.storage.record import RECORD, Record
from opgen.targets.dtypes import BY_CODE, FORMULA_DTYPES, find_dtype
from opgen.targets.socs import SOCS, Chip
from opgen.verify.operator.flags import named_chips
from opgen.verify.operator.meaning import specs_by_op, with_meaning
from opgen.verify.runners import Runner
from opgen.verify.runners.launch import LaunchRunner
from opgen.verify.settings import Settings


@dataclass(frozen=True)
class _Argument:
    place: int
    name: str
    bytes: int
    code: int
    is_input: bool
    is_output: bool


def _as_launched(source: Path, reply: Reply) -> tuple[Spec, list[_Argument]] | None:
    """A spec of the tensors of a program's one launch, if their dtypes and lengths are plain."""
    launches = [row["launch"] for row in reply.rows if "launch" in row]
    given = [_Argument(place, *row) for place, row in enumerate(launches[0] if len(launches) == 1 else ()) if row]
    tensors = [a for a in given if a.code in BY_CODE and BY_CODE[a.code].name in FORMULA_DTYPES]
    inputs, outputs = [a for a in tensors if a.is_input], [a for a in tensors if a.is_output]
    if not (inputs and outputs) or len({a.bytes // BY_CODE[a.code].size for a in inputs + outputs}) > 1:
        return None
    used = [f"x{i + 1}" if len(inputs) > 1 else "x" for i in range(len(inputs))]
    made = [f"y{i + 1}" if len(outputs) > 1 else "y" for i in range(len(outputs))]
    spec = Spec.model_construct(
        op=pascal_case(next(iter(kernel_names(source)), source.stem)),
        socs=(SocEntry(name="ascend910b"),),
        inputs=tuple(Input(name=n, dtypes=(BY_CODE[a.code].name,)) for n, a in zip(used, inputs, strict=True)),
        outputs=tuple(Output(name=n, dtypes=(BY_CODE[a.code].name,)) for n, a in zip(made, outputs, strict=True)),
    )
    return spec, inputs + outputs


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

    def build(self, chip: Chip) -> Program | None:
        try:
            program = build_program(self.source, chip.soc)
        except Faulty as fault:
            self.report.add(fault.findings)
            return None
        self.report.add(program.findings)
        return program

    def run_main(self, program: Program, chip: Chip, options: Options) -> Reply:
        reply, status = run_program(program, chip, options)
        reply.findings += failure_of(reply, status, self.source.name)
        if reply.get("launch") is None and not reply.findings:
            reply.findings.append(finding("no-launch", file=self.source.name))
        name, found = self.source.name, tuple(reply.findings)
        self.report.cases.append(CaseResult(self.source.stem, chip.soc.name, {}, {}, {}, name, found, ran=True))
        self.report.add(found, _("{0} on {1}", name, chip.soc.name))
        return reply

    def runners(self, program: Program, chip: Chip, main: Reply) -> Iterator[LaunchRunner]:
        """At any shape where main takes shapes, as opgen's does. Otherwise at main's own."""
        settings = self.settings
        if self.stored and _takes_shapes(self.source):
            spec = with_meaning(self.stored, settings.formula)[0]
            wanted = {dtype.name for word in settings.dtypes if (dtype := find_dtype(word))}
            columns = {column_label(column): column for column in spec.all_columns()}.values()
            chosen = [c for c in columns if not settings.dtypes or c.dtypes[spec.inputs[0].name] in wanted]
            if not chosen:
                raise InputError.at("--dtype", _("{0} has no such column. Leave --dtype out to take all.", spec.op))
            yield from (LaunchRunner(program, spec, c, chip, list(range(len(spec.tensors)))) for c in chosen)
        elif launched := _as_launched(self.source, main):
            spec, notes = with_meaning(launched[0], settings.formula)
            length = launched[1][0].bytes // BY_CODE[launched[1][0].code].size
            shape = settings.shape or (length,)
            if math.prod(shape) != length:
                raise InputError.at("--shape", _("main launches on {0} elements. Give a shape of that many.", length))
            if nodes_of(spec, "reduce") and settings.shape is None:
                return self.report.note(
                    _("The values were not checked: this formula needs main's shape, from --shape.")
                )
            for text in (
                *(notes if settings.oracle is None else ()),
                _("The kernel was tried only at the size that main launches it with."),
            ):
                self.report.note(text)
            yield LaunchRunner(program, spec, spec.columns()[0], chip, [a.place for a in launched[1]], shape)
        else:
            self.report.note(
                _("Only main's own check judged the values: it is not one launch on tensors of one length.")
            )

    def judge(self, test: Callable[[Runner], None], progress: Callable[[str], None], only_build: bool) -> None:
        for chip in self.chips:
            progress(_("building {0}", self.source.name))
            if (program := self.build(chip)) and not only_build:
                main = self.run_main(program, chip, Options(self.settings.auto_sync))
                for runner in self.runners(program, chip, main) if main.get("finished") else ():
                    test(runner)
