"""Every reduction of the language from four folds, each of which has its axes as a second argument."""

from __future__ import annotations

import math

from opgen.formula.graph import Node, Notes, Reduction, node, rewrite
from opgen.formula.promotion import cast, const
from opgen.formula.typed import apply
from opgen.formula.views.indexing import viewed
from opgen.formula.views.shaping import call, reduced_axes, view_of
from opgen.targets.dtypes import DTYPES

_OPERATIONS = {"sum": "add", "prod": "mul", "max": "max", "min": "min"}


def wide_type(dtype: str) -> str:
    """The type that values of this one are combined in."""
    return "int32" if dtype in DTYPES and DTYPES[dtype].size < 4 else dtype


def neutral(kind: str, dtype: str) -> Node:
    """The value that changes nothing, and so what an empty reduction gives."""
    low, high = (-math.inf, math.inf) if dtype == "float" else DTYPES[dtype].limits
    value = {"add": 0, "mul": 1, "max": low, "min": high}[kind]
    return const(float(value) if dtype == "float" else value, dtype)


def _folded(n: Node) -> Node:
    value, axes, kind = n.args[0], reduced_axes(n), n.value.kind
    value = cast(value, "float") if value.dtype == "bool" else value
    sizes = call("sizes_along", view_of(value), axes)
    count = call("product", sizes)

    def fold(kind: str, term: Node, keepdims: bool | str = n.value.keepdims) -> Node:
        wide = wide_type(term.dtype)
        args = [cast(term, wide), axes, cast(neutral(_OPERATIONS[kind], term.dtype), wide)]
        return cast(node("reduce", args, wide, Reduction(_OPERATIONS[kind], "", keepdims)), term.dtype)

    if kind == "mean":
        return apply("div", fold("sum", value), count)
    if kind == "logsumexp":
        top = apply("where", apply("isfinite", fold("max", value, True)), fold("max", value, True), const(0.0))
        total = node("log", [fold("sum", apply("exp", apply("sub", value, top)))], "float")
        return apply("add", total, viewed("reshape", top, call("sizes_of", view_of(n))))
    if kind.startswith("arg"):
        hit = apply("eq", value, fold(kind[3:], value, True))
        hit = apply("or", hit, apply("isnan", value)) if value.dtype == "float" else hit
        positions = viewed("reshape", node("iota", [count], "int32"), sizes)
        first = fold("min", apply("where", hit, positions, neutral("min", "int32")))
        return apply("min", first, cast(apply("max", apply("sub", count, const(1)), const(0)), "int32"))
    return cast(fold(kind, value), n.dtype)


def as_folds(roots: list[Node], notes: Notes) -> list[Node]:
    def rule(old: Node, args: list[Node]) -> Node:
        return _folded(old.with_args(args)) if old.op == "reduce" else old.with_args(args)

    return rewrite(roots, rule, notes)
