"""What each judging command starts with: the folder's host code built, and its operators known."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from opgen.base.errors import CannotJudge, InputError, suggest
from opgen.cpu.definition import Combination, Definition
from opgen.cpu.findings import Faulty
from opgen.cpu.folder import Folder
from opgen.cpu.host import Host, build_host
from opgen.cpu.kernel import build_kernel
from opgen.cpu.request import Kernel
from opgen.i18n import _
from opgen.storage.edits import same_code
from opgen.storage.record import RECORD, Record
from opgen.targets.socs import Chip
from opgen.verify.operator.faults import definition_findings, prevents_a_run
from opgen.verify.operator.flags import choose_chips, choose_combinations
from opgen.verify.operator.meaning import Operator
from opgen.verify.runners.opdef import OpDefRunner


class BuiltFolder:
    def __init__(self, folder: Folder, host: Host | None = None) -> None:
        self.folder = folder
        self.host = host or build_host(folder)
        self._hosts: dict[int, Host] = {}
        self._kernels: dict[tuple[str, str, Combination, frozenset[str], bool], Kernel] = {}

    @classmethod
    def open(cls, path: Path) -> BuiltFolder:
        return cls(Folder.find(path))

    @cached_property
    def _is_untouched(self) -> bool:
        try:
            files = Record.read(self.folder.root / RECORD).files
            kernels = {self.folder.root / path: text for path, text in files.items() if "op_kernel/" in path}
            return all(same_code(path.read_bytes(), text.encode()) for path, text in kernels.items())
        except (InputError, OSError):
            return False

    def operators(self, name: str | None) -> list[Definition]:
        known = [op.op for op in self.host.operators]
        if name is not None and name not in known:
            raise InputError.at("--op", _("the folder has no operator '{0}'. {1}", name, suggest(name, known)))
        return [op for op in self.host.operators if name in (None, op.op)]

    def only_operator(self, name: str | None) -> Definition:
        if not self.host.operators:
            raise CannotJudge(_("a graph-only operator has no kernel to run."))
        first, *others = self.operators(name)
        if others:
            raise InputError.at(
                "--op",
                _("the folder has several operators. Name one: {0}.", ", ".join(op.op for op in (first, *others))),
            )
        return first

    def runnable_operator(self, name: str | None) -> Definition:
        op = self.only_operator(name)
        if faults := [f for f in definition_findings(op, self.folder, self.host.operators) if prevents_a_run(f)]:
            raise Faulty(*faults)
        return op

    def host_for(self, chip: Chip) -> Host:
        """An operator in a repository may have a tiling for each architecture."""
        arch = chip.soc.npu_arch
        if arch not in self._hosts:
            same = self.folder.host_sources(arch) == self.folder.host_sources()
            self._hosts[arch] = self.host if same else build_host(self.folder, arch)
        return self._hosts[arch]

    def _kernel(
        self, op: Definition, chip: Chip, combination: Combination, absent: frozenset[str], wide: bool
    ) -> Kernel:
        key = op.op, chip.soc.name, combination, absent, wide
        if key not in self._kernels:
            self._kernels[key] = build_kernel(self.folder, self.host_for(chip), op, chip.soc, combination, absent, wide)
        return self._kernels[key]

    def runners(self, operator: Operator, socs: Sequence[str], dtypes: Sequence[str]) -> list[OpDefRunner]:
        op = operator.definition
        chips = choose_chips(op, socs)
        found = [
            OpDefRunner(self.host_for(chip), operator, chip, combination, partial(self._kernel, op, chip, combination))
            for chip in chips
            for combination in choose_combinations(op, chip, dtypes)
        ]
        for runner in found:
            runner.is_untouched = operator.described and self._is_untouched
        if chips and dtypes and not found:
            raise InputError.at(
                "--dtype",
                _("{0} has no column with {1}. Leave --dtype out to take all that it has.", op.op, ", ".join(dtypes)),
            )
        return found

    def some_runners(self, operator: Operator, socs: Sequence[str], dtypes: Sequence[str]) -> list[OpDefRunner]:
        """For a command that makes one call, and has nothing to say without it."""
        if found := self.runners(operator, socs, dtypes):
            return found
        raise CannotJudge(_("the CPU model has none of the SoCs or dtypes of {0}.", operator.name))
