"""Reading and writing at indices. No index reaches memory before it has been held against its axis."""

from __future__ import annotations

from opgen.formula.along.index import PUT_KINDS
from opgen.formula.graph import Node, leaves, node, rewrite
from opgen.formula.promotion import cast, const, make
from opgen.formula.typed import apply
from opgen.lowering.program import Program
from opgen.patterns.along import Buffer, LinePattern, Lowering
from opgen.stages.cutting import FOLDED
from opgen.stages.model import Along, Stage
from opgen.targets.dtypes import DTYPES

_BUFFERS = (Buffer("slab", slots=1), Buffer("positions", 4))


def _positions(indices: Node, lowering: Lowering) -> Program:
    """As int32. One that does not fit stays outside every axis."""
    lowering.dtypes["positions"] = "int32"
    if indices.dtype == "uint64":
        indices = make("min", [indices, const(DTYPES["int32"].limits[1], "uint64")], "uint64")
    elif indices.dtype in ("int64", "uint32"):
        indices = node("saturate", [cast(indices, "int64")], "int32")
    return lowering.of(cast(indices, "int32"), "positions")


class Take(LinePattern):
    op = "take"
    templates = "index/take"
    buffers = _BUFFERS

    def programs(self, stage: Stage, along: Along, lowering: Lowering) -> dict[str, Program]:
        indices, data = along.operands
        (value,) = rewrite(
            [stage.value],
            lambda old, args: data if (old.op, old.value) == ("input", FOLDED) else old.with_args(args),
            lowering.context.notes,
        )
        return {"Positions": _positions(indices, lowering), "Compute": lowering.of(value, stage.target.name)}

    def job(self, along: Along) -> list[Node]:
        return [along.numbers[0], along.views[1]]


class Put(LinePattern):
    op = "put"
    templates = "index/put"
    buffers = (*_BUFFERS, Buffer("hits", 4), Buffer("updates", slots=1))
    calls = (("GatherMask", "int32"),)
    tile_share = 1 / 3  # 768 elements, since 64-bit products leave no room for more

    def programs(self, stage: Stage, along: Along, lowering: Lowering) -> dict[str, Program]:
        indices, data, updates = along.operands
        total, terms = lowering.totals(data.dtype)

        def combined(kind: Node) -> Node:
            if kind.op == "choose":
                return make("choose", [kind.args[0], *map(combined, kind.args[1:])], data.dtype)
            return apply(PUT_KINDS[kind.value], total, terms) if kind.value else terms

        return {
            "Start": lowering.of(data, "total"),
            "Positions": _positions(indices, lowering),
            "Compute": lowering.of(updates, "terms"),
            "Combine": lowering.into_total(combined(along.numbers[1])),
            "Finish": lowering.of(stage.value, stage.target.name),
        }

    def job(self, along: Along) -> list[Node]:
        return [along.numbers[0], along.views[0], const(len(leaves(along.operands[:1], "input"))), along.numbers[1]]

    @staticmethod
    def kinds(along: Along) -> dict[int, str]:
        """Those that it may combine by."""
        kind = along.numbers[1]
        return {kind.value: PUT_KINDS[kind.value]} if kind.op == "const" else dict(enumerate(PUT_KINDS))
