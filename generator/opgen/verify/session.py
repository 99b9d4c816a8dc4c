"""What `test`, `run` and `check` all start with: the folder's host code built, and its operators known."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from opgen.base.errors import CannotJudge, InputError, suggest
from opgen.cpu.definition import Definition
from opgen.cpu.findings import Faulty
from opgen.cpu.folder import Folder
from opgen.cpu.host import Host, build_host
from opgen.targets.socs import Chip
from opgen.verify.bench import Bench
from opgen.verify.data import Range
from opgen.verify.subject import Subject, choose_chips, choose_combinations, definition_findings, prevents_a_run


class Session:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.host = build_host(folder)

    @classmethod
    def open(cls, path: Path) -> Session:
        return cls(Folder.find(path))

    def operators(self, name: str | None) -> list[Definition]:
        known = [op.op for op in self.host.operators]
        if name is not None and name not in known:
            raise InputError.at("--op", f"the folder has no operator '{name}'. {suggest(name, known)}")
        return [op for op in self.host.operators if name in (None, op.op)]

    def only_operator(self, name: str | None) -> Definition:
        if not self.host.operators:
            raise CannotJudge("a graph-only operator has no kernel to run.")
        first, *others = self.operators(name)
        if others:
            raise InputError.at(
                "--op", f"the folder has several operators. Name one: {', '.join(op.op for op in (first, *others))}."
            )
        return first

    def runnable_operator(self, name: str | None) -> Definition:
        op = self.only_operator(name)
        if faults := [f for f in definition_findings(op, self.folder, self.host.operators) if prevents_a_run(f)]:
            raise Faulty(*faults)
        return op

    def host_for(self, chip: Chip) -> Host:
        """An operator in a repository may have a tiling for each architecture."""
        same = self.folder.host_sources(chip.soc.npu_arch) == self.folder.host_sources()
        return self.host if same else build_host(self.folder, chip.soc.npu_arch)

    def benches(
        self, subject: Subject, socs: Sequence[str], dtypes: Sequence[str], span: Range | None = None
    ) -> list[Bench]:
        chips = choose_chips(subject.op, socs)
        found = [
            Bench(self.folder, self.host_for(chip), subject, chip, combination, span)
            for chip in chips
            for combination in choose_combinations(subject.op, chip, dtypes)
        ]
        if chips and dtypes and not found:
            raise InputError.at(
                "--dtype",
                f"{subject.op.op} has no column with {', '.join(dtypes)}. Leave --dtype out to take all that it has.",
            )
        return found
