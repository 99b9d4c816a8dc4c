"""The arithmetic of each stage. One that only copies has none."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from opgen.formula.typed import apply
from opgen.lowering.bodies import Context, Stages
from opgen.lowering.program import Program, Unsupported
from opgen.patterns.along import Lowering, stored_as
from opgen.patterns.staged.lines import LINE_PATTERNS
from opgen.stages.model import Access, Stage, Staging
from opgen.stages.products import Inputs
from opgen.stages.staging import staging


def dtype_of(access: Access, found: Staging, dtypes: Mapping[str, str]) -> str:
    if access.memory.kind == "workspace":
        return next(stored_as(kept.dtype) for kept in found.kept if kept.name == access.memory.name)
    return "int32" if access.memory.kind == "iota" else dtypes[access.memory.name]


def only_copies(stage: Stage, found: Staging, dtypes: Mapping[str, str]) -> bool:
    if stage.fold or stage.along or len(stage.sources) != 1 or stage.sources[0].memory.kind == "iota":
        return False
    value, dtype = stage.value, dtype_of(stage.sources[0], found, dtypes)
    value = value.args[0] if value.op == "cast" and value.dtype == "float" and value.value == dtype else value
    return value.op == "input" and dtype == dtype_of(stage.target, found, dtypes)


def programs(context: Context, inputs: Inputs, copies: Collection[str]) -> Stages:
    """`copies` names the stages that only copy, in every column."""
    found, soc = staging(context.typed, inputs, context.notes), context.soc
    made: dict[str, Program] = {}
    for stage in found.stages:
        accesses = (*stage.sources, stage.target)
        dtypes = {**context.dtypes, **{access.name: dtype_of(access, found, context.dtypes) for access in accesses}}
        context.require_exact_copies(dtypes[access.name] for access in accesses)
        if stage.copies_margins and stage.target.memory.kind == "output" and not soc.has("DataCacheCleanAndInvalid"):
            raise Unsupported("DataCacheCleanAndInvalid")
        if stage.name in copies:
            continue
        of_ports = (access for access in accesses if access.memory.kind in ("input", "output"))
        maybe_fp32 = {access.name for access in of_ports if access.memory.name in context.maybe_fp32}
        own = _programs(stage, Lowering(context, dtypes, maybe_fp32))
        is_cube_alone = len(found.stages) == 1 and not own
        if stage.along and not is_cube_alone and not soc.has("DataCopyPad.ub_to_gm", "float32"):
            raise Unsupported("DataCopyPad")
        made |= {stage.name + name: program for name, program in own.items()}
    return made


def _programs(stage: Stage, lowering: Lowering) -> dict[str, Program]:
    if stage.along:
        pattern = LINE_PATTERNS[stage.along.op]
        for call, dtype in pattern.calls:
            if not lowering.context.soc.has(call, dtype):
                raise Unsupported(call.partition(".")[0])
        return pattern.programs(stage, stage.along, lowering)
    if stage.fold is None:
        return {"Compute": lowering.of(stage.value, stage.target.name)}
    total, terms = lowering.totals(stage.fold.term.dtype)
    return {
        "Start": lowering.of(stage.fold.start, "total"),
        "Compute": lowering.of(stage.fold.term, "terms"),
        "Combine": lowering.into_total(apply(stage.fold.kind, total, terms)),
        "Finish": lowering.of(stage.value, stage.target.name),
    }
