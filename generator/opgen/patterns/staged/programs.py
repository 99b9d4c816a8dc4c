"""The arithmetic of each stage. One that only copies has none."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from opgen.formula.graph import Node, node
from opgen.formula.typed import apply
from opgen.i18n import _
from opgen.lowering.bodies import Context, Stages
from opgen.lowering.machine import Machine
from opgen.lowering.program import Named, Program, Unsupported, width_of
from opgen.lowering.rewrites import simplify
from opgen.lowering.schedule import Stage as Steps
from opgen.lowering.schedule import schedule
from opgen.stages.cutting import FOLDED
from opgen.stages.model import Access, Stage, Staging
from opgen.stages.staging import staging


def stored_as(kind: str) -> str:
    return "float32" if kind == "float" else kind


def dtype_of(access: Access, found: Staging, dtypes: Mapping[str, str]) -> str:
    if access.memory.kind == "workspace":
        return next(stored_as(kept.dtype) for kept in found.kept if kept.name == access.memory.name)
    return "int32" if access.memory.kind == "iota" else dtypes[access.memory.name]


def only_copies(stage: Stage, found: Staging, dtypes: Mapping[str, str]) -> bool:
    if stage.fold or len(stage.sources) != 1 or stage.sources[0].memory.kind == "iota":
        return False
    value, dtype = stage.value, dtype_of(stage.sources[0], found, dtypes)
    value = value.args[0] if value.op == "cast" and value.dtype == "float" and value.value == dtype else value
    return value.op == "input" and dtype == dtype_of(stage.target, found, dtypes)


def programs(context: Context, inputs: Collection[str], copies: Collection[str]) -> Stages:
    """`copies` names the stages that only copy, in every column."""
    found, soc = staging(context.typed, inputs, context.notes), context.soc
    made: dict[str, Program] = {}
    for stage in found.stages:
        accesses = (*stage.sources, stage.target)
        dtypes = {**context.dtypes, **{access.name: dtype_of(access, found, context.dtypes) for access in accesses}}
        is_wide = any(dtypes[access.name] != "any" and width_of(dtypes[access.name]) == 8 for access in accesses)
        if is_wide and not soc.has("DataCopyPad.ub_to_gm", "int64"):
            raise Unsupported(_("DataCopyPad for int64"))
        if stage.copies_margins and stage.target.memory.kind == "output" and not soc.has("DataCacheCleanAndInvalid"):
            raise Unsupported("DataCacheCleanAndInvalid")
        if stage.name in copies:
            continue
        of_ports = (access for access in accesses if access.memory.kind in ("input", "output"))
        maybe_fp32 = {access.name for access in of_ports if access.memory.name in context.maybe_fp32}
        lowering = _Lowering(context, dtypes, maybe_fp32)
        made |= (
            lowering.folding(stage)
            if stage.fold
            else {f"{stage.name}Compute": lowering.of(stage.value, stage.target.name)}
        )
    return made


class _Lowering:
    def __init__(self, context: Context, dtypes: dict[str, str], maybe_fp32: set[str]) -> None:
        self.context, self.dtypes, self.maybe_fp32 = context, dtypes, maybe_fp32

    def of(self, value: Node, result: str, given: Mapping[Node, Named] | None = None) -> Program:
        context = self.context
        (root,) = context.expand(simplify([value], context.notes))
        machine = Machine(context.soc, self.dtypes, context.notes, self.maybe_fp32)
        steps = Steps([(f"{result}Result", machine.stored(root, result))], given=given or {})
        return schedule(steps, machine, context.terms)

    def folding(self, stage: Stage) -> dict[str, Program]:
        assert stage.fold
        kind = stage.fold.term.dtype
        self.dtypes |= dict.fromkeys((FOLDED, "total", "terms"), stored_as(kind))
        total, terms = (node("input", (), kind, name) for name in ("total", "terms"))
        in_place = {node("input", (), self.dtypes["total"], "total"): Named("totalResult", self.dtypes["total"])}
        return {
            f"{stage.name}Start": self.of(stage.fold.start, "total"),
            f"{stage.name}Compute": self.of(stage.fold.term, "terms"),
            f"{stage.name}Combine": self.of(apply(stage.fold.kind, total, terms), "total", in_place),
            f"{stage.name}Finish": self.of(stage.value, stage.target.name),
        }
