"""Running sums, products and extremes. A core goes along its lines a tile at a time, and carries the last results."""

from __future__ import annotations

from opgen.formula.graph import Node
from opgen.formula.typed import apply
from opgen.lowering.program import Program
from opgen.patterns.along import Buffer, LinePattern, Lowering
from opgen.stages.model import Along, Stage
from opgen.stages.reductions import neutral


class Scan(LinePattern):
    op = "scan"
    templates = "scan/scan"
    buffers = (Buffer("carry", slots=1), Buffer("running", 1, slots=1))
    turns = True

    def programs(self, stage: Stage, along: Along, lowering: Lowering) -> dict[str, Program]:
        (data,), kind = along.operands, str(along.kind)
        return {
            "Combine": lowering.into_total(apply(kind, *lowering.totals(data.dtype))),
            "Start": lowering.of(neutral(kind, data.dtype), "total"),
            "Compute": lowering.of(data, "terms"),
            "Finish": lowering.of(stage.value, stage.target.name),
        }

    def job(self, along: Along) -> list[Node]:
        return [along.numbers[0]]
