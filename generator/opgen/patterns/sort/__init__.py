"""The order of each line, by Sort32 and MrgSort.

Those take fp32 keys, and what they make of NaN is not documented. So a value becomes up to three keys, none of them
NaN: itself as a float, and then what that leaves out. A stable sort by each, from the last, gives the true order. The
later keys are nearly always zero, and are then skipped.
"""

from __future__ import annotations

import math

from opgen.formula.graph import Node, node
from opgen.formula.promotion import cast, const, make
from opgen.formula.typed import apply
from opgen.lowering.program import Program
from opgen.patterns.along import Buffer, LinePattern, Lowering
from opgen.stages.cutting import FOLDED
from opgen.stages.model import Along, Stage
from opgen.targets.dtypes import DTYPES


def _keys(value: Node) -> list[Node]:
    if value.dtype == "float":
        is_nan = apply("isnan", value)
        return [apply("where", is_nan, const(math.inf), value), cast(is_nan, "float"), const(0.0)]
    if DTYPES[value.dtype].size < 4:
        return [cast(value, "float"), const(0.0), const(0.0)]
    rest = value if value.dtype == "int32" else cast(value, "int64")
    if value.dtype == "uint64":  # which keeps its order as an int64 once the sign bit is flipped
        rest = make("add", [rest, const(DTYPES["int64"].limits[0], "int64")], "int64")
    keys = []
    for _key in range(3):
        keys.append(cast(rest, "float", "float32"))
        rest = make("sub", [rest, node("cast", [keys[-1]], rest.dtype)], rest.dtype)
    return keys if DTYPES[value.dtype].size == 8 else [*keys[:2], const(0.0)]


class Sort(LinePattern):
    op = "rank"
    templates = "sort/sort"
    buffers = (Buffer("records", 16), Buffer("keys", 4), Buffer("order", 4))
    calls = (("Sort32", "float32"),)
    row_align = 32
    needs_workspace = True

    def programs(self, stage: Stage, along: Along, lowering: Lowering) -> dict[str, Program]:
        lowering.dtypes |= {"keys": "float32", FOLDED: "int32"}
        first, second, third = (lowering.of(key, "keys") for key in _keys(along.operands[0]))
        finish = lowering.of(stage.value, stage.target.name)
        return {"Compute": first, "SecondKey": second, "ThirdKey": third, "Finish": finish}

    def job(self, along: Along) -> list[Node]:
        return [along.views[0], along.numbers[2]]
