"""Every reduction of the language, from the four that the kernel has: sum, max, min and prod of floats."""

from __future__ import annotations

from opgen.formula.graph import Node, Reduction, node
from opgen.formula.promotion import cast, const
from opgen.formula.typed import apply
from opgen.i18n import _
from opgen.lowering.program import Unsupported
from opgen.targets.dtypes import DTYPES

# Added to a position, so that its bits are a normal float. Such floats order as their bits do, and Min can fold them.
POSITION_BIAS = 2**23
_COUNT = node("reduced_count", (), "int")


def as_folds(how: Reduction, value: Node) -> Node:
    def fold(kind: str, x: Node) -> Node:
        return node("reduce", [x], "float", Reduction(kind, (), True))

    if value.dtype != "float":
        if how.kind in ("sum", "prod") or DTYPES[value.dtype].size > 2:
            raise Unsupported(_("reduction that is exact for {0}", value.dtype))
        exact = as_folds(how, cast(value, "float"))
        return exact if how.kind.startswith("arg") else cast(exact, value.dtype)
    if how.kind == "mean":
        return apply("div", fold("sum", value), _COUNT)
    if how.kind == "logsumexp":
        top = apply("where", apply("isfinite", fold("max", value)), fold("max", value), const(0.0))
        return apply("add", node("log", [fold("sum", apply("exp", apply("sub", value, top)))], "float"), top)
    if how.kind.startswith("arg"):
        hit = apply("or", apply("eq", value, fold(how.kind[3:], value)), apply("isnan", value))
        first = fold("min", apply("where", hit, node("bits", [node("position", (), "int32")], "float"), const(3e38)))
        index = apply("sub", node("bits", [first], "int32"), const(POSITION_BIAS))
        last = apply("max", apply("sub", _COUNT, const(1)), const(0))  # 0 if there is nothing
        return apply("min", index, cast(last, "int32"))
    return fold(how.kind, value)
