"""A stack along the last axis has no two elements of one tensor side by side, so no copy could write them together."""

from __future__ import annotations

from opgen.formula.graph import Node, Notes, rewrite
from opgen.formula.promotion import const, is_const
from opgen.formula.views.indexing import viewed
from opgen.formula.views.shaping import listed


def _interleaves(n: Node) -> bool:
    if n.op != "join" or len(n.args) < 3 or not is_const(n.args[0], -1):
        return False
    return all((item.op, item.value) == ("viewed", "expand_dims") and item.args[1] is listed(-1) for item in n.args[1:])


def without_interleaving(roots: list[Node], notes: Notes) -> list[Node]:
    """The tensors are stacked along the first axis instead, and that axis is moved."""

    def rule(old: Node, args: list[Node]) -> Node:
        if not _interleaves(new := old.with_args(args)):
            return new
        items = (viewed("expand_dims", item.args[0], listed(0)) for item in args[1:])
        return viewed("moveaxis", old.with_args([const(0), *items]), listed(0), listed(-1))

    return rewrite(roots, rule, notes)
