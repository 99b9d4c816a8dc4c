"""Operations along an axis, in the dtypes and the order of axes that their patterns take."""

from __future__ import annotations

from opgen.formula.graph import Node, Notes, node, rewrite
from opgen.formula.promotion import cast, const, is_const
from opgen.formula.views.indexing import viewed
from opgen.formula.views.shaping import listed
from opgen.stages.reductions import wide_type


def _along_the_last_axis(n: Node) -> Node:
    keys, axis, *numbers = n.args
    if is_const(axis, -1):
        return n
    moved = viewed("moveaxis", keys, listed(axis), listed(-1))
    return viewed("moveaxis", n.with_args([moved, const(-1), *numbers]), listed(-1), listed(axis))


def _widened(n: Node, combined: range) -> Node:
    wide = wide_type(n.dtype)
    args = [cast(arg, wide) if i in combined else arg for i, arg in enumerate(n.args)]
    return cast(node(n.op, args, wide, n.value), n.dtype)


def as_lines(roots: list[Node], notes: Notes) -> list[Node]:
    def rule(old: Node, args: list[Node]) -> Node:
        new = old.with_args(args)
        if new.op in ("scan", "put"):
            return _widened(new, range(1) if new.op == "scan" else range(1, 3))
        return _along_the_last_axis(new) if new.op == "rank" else new

    return rewrite(roots, rule, notes)
