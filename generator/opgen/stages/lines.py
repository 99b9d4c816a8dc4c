"""Operations along an axis, in the dtypes and the order of axes that their patterns take."""

from __future__ import annotations

from opgen.formula.along.table import ALONG
from opgen.formula.graph import Node, Notes, node, rewrite
from opgen.formula.promotion import cast, const, is_const
from opgen.formula.views.indexing import viewed
from opgen.formula.views.shaping import listed
from opgen.stages.reductions import wide_type


def _along_the_last_axis(n: Node, tensors: int) -> Node:
    axis, *numbers = n.args[tensors:]
    if is_const(axis, -1):
        return n
    moved = [viewed("moveaxis", arg, listed(axis), listed(-1)) for arg in n.args[:tensors]]
    return viewed("moveaxis", n.with_args([*moved, const(-1), *numbers]), listed(-1), listed(axis))


def as_lines(roots: list[Node], notes: Notes) -> list[Node]:
    def rule(old: Node, args: list[Node]) -> Node:
        if not (row := ALONG.get(old.op)):
            return old.with_args(args)
        dtype = wide_type(old.dtype) if row.combines else old.dtype
        for at in range(row.arguments.index("data"), row.tensors) if row.combines else ():
            args[at] = cast(args[at], dtype)
        new = node(old.op, args, dtype, old.value)
        return cast(_along_the_last_axis(new, row.tensors) if row.whole_rows else new, old.dtype)

    return rewrite(roots, rule, notes)
