"""Their type rules, and the shape rules that templates/op_host/sort/rules.j2 has in C++."""

from __future__ import annotations

from collections.abc import Callable

from opgen.formula.along.index.typing import take_along_axis
from opgen.formula.along.operands import refuse_complex, with_axis
from opgen.formula.graph import Node, node
from opgen.formula.promotion import cast
from opgen.formula.views.indexing import as_int
from opgen.formula.views.rules import (
    View,
    length_of,
    require,
    rule,
    spliced,
    whole,
)
from opgen.formula.views.shaping import call, view_of
from opgen.i18n import _


@rule
def ranked(view: View, axis: int, count: int) -> View:
    size = length_of(view, axis)
    require(0 <= count <= size, _("an axis of {0} has no {1} elements to choose", size, count), size, count)
    return whole(spliced(view, axis, (count,)))


def _rank(value: Node, axis: Node, count: Node | None, largest_first: Node) -> Node:
    refuse_complex(value.dtype, "sort")
    count = call("length_of", view_of(value), axis) if count is None else as_int(count)
    return node("rank", [value, axis, count, cast(as_int(largest_first), "bool")], "int32")


def _argsort(value: Node, axis: Node, descending: Node) -> Node:
    return _rank(*with_axis(value, axis), None, descending)


def _sort(value: Node, axis: Node, descending: Node) -> Node:
    return take_along_axis(value, _argsort(value, axis, descending), axis)


def _topk(value: Node, count: Node, axis: Node, largest: Node, _sorted: Node) -> Node:
    indices = _rank(*with_axis(value, axis), count, largest)
    return node("tuple", [take_along_axis(value, indices, axis), indices], "tuple")


RULES: dict[str, Callable[..., Node]] = {"sort": _sort, "argsort": _argsort, "topk": _topk}
