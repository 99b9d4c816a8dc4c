"""Their type rules, and the shape rules that templates/op_host/index/rules.j2 has in C++."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from opgen.formula.along.index import PUT_KINDS
from opgen.formula.along.operands import refuse_complex, with_a_shape, with_axis
from opgen.formula.graph import Level, Node, node
from opgen.formula.promotion import COMPLEX, TypeProblem, cast, common_type, const, is_const, make, of_parts, parts_of
from opgen.formula.views.indexing import NONE, as_int, as_tensor, subscript, viewed
from opgen.formula.views.rules import (
    View,
    broadcast_to,
    counted,
    require,
    rule,
    spliced,
    together,
    whole,
)
from opgen.formula.views.shaping import call, listed, shape_of, view_of
from opgen.formula.views.typing import size_of
from opgen.i18n import _
from opgen.targets.dtypes import INTEGERS


@rule
def taken(view: View, axis: int, indices: View) -> View:
    counted(indices.sizes, len(view.sizes))
    return together([whole(spliced(view, axis, (1,))), indices])


@rule
def scattered(view: View, axis: int, indices: View, updates: View) -> View:
    counted(indices.sizes, len(view.sizes))
    for own, most in zip(spliced(indices, axis, ()), spliced(view, axis, ()), strict=True):
        require(own <= most, _("the indices are larger than their tensor in another axis"), own, most)
    broadcast_to(updates, indices.sizes)
    return whole(view.sizes)


def _indices(value: Node) -> Node:
    if value.dtype not in (*INTEGERS, "int"):
        raise TypeProblem(_("indices are a tensor of integers. They come after the tensor, and before the axis."))
    return with_a_shape(value)


def _lined_up(indices: Node, value: Node, axis: Node) -> Node:
    """All of them along the axis, with the rank of the value."""
    ones = call("whole", call("copies", listed(1), call("rank_of", view_of(value))))
    return viewed("reshape", _indices(indices), call("spliced", ones, axis, listed(size_of(indices))))


def take_along_axis(value: Node, indices: Node, axis: Node) -> Node:
    value, axis = with_axis(value, axis)
    return node("take", [_indices(indices), value, axis], value.dtype)


def _take(value: Node, indices: Node, axis: Node) -> Node:
    value, axis = with_axis(value, axis)
    taken = take_along_axis(value, _lined_up(indices, value, axis), axis)
    return viewed("reshape", taken, call("spliced", view_of(value), axis, shape_of(indices)))


def _subscript(value: Node, *items: Node) -> Node:
    """One tensor of integers among whole axes is a `take`."""
    everything = node("bounds", [NONE] * 3, "bounds")
    others = [item for item in items if item is not everything and item.op != "ellipsis"]
    if len(others) != 1 or others[0].level != Level.TENSOR or others[0].dtype not in INTEGERS:
        return subscript(value, *items)
    at, rest = items.index(others[0]), subscript(value, *(everything if item is others[0] else item for item in items))
    return _take(rest, others[0], const(at - len(items) if any(item.op == "ellipsis" for item in items[:at]) else at))


def _put_kind(name: Node) -> Node:
    """Its place in PUT_KINDS."""
    if name.op == "attr" and name.dtype == "string":
        result = const(0)
        for number, kind in enumerate(PUT_KINDS[1:], 1):
            result = make("choose", [make("eq", [name, const(kind)], "bool"), const(number), result], "int")
        return result
    if name.op != "const" or name.value not in PUT_KINDS:
        raise TypeProblem(_("the reduction is one of {0}.", ", ".join(PUT_KINDS)))
    return const(PUT_KINDS.index(name.value))


def _scatter_elements(value: Node, indices: Node, updates: Node, axis: Node, reduction: Node) -> Node:
    kind, dtype = _put_kind(reduction), common_type([with_a_shape(value), as_tensor(updates)])
    if dtype == COMPLEX and not is_const(kind, 0):
        if not is_const(kind, PUT_KINDS.index("add")):
            refuse_complex(dtype, "reduction")
        parts = zip(parts_of(cast(value, dtype)), parts_of(cast(updates, dtype)), strict=True)
        return of_parts(*(_scatter_elements(a, indices, b, axis, reduction) for a, b in parts))
    tensors = [_indices(indices), with_a_shape(cast(value, dtype)), cast(updates, dtype)]
    return node("put", [*tensors, as_int(axis), kind], dtype)


def _put_along_axis(value: Node, indices: Node, updates: Node, axis: Node, reduction: Node) -> Node:
    along, at = with_axis(value, axis)
    count = call("item", call("counted", shape_of(_indices(indices)), call("rank_of", view_of(along))), at)
    everywhere = viewed("broadcast_to", indices, call("spliced", view_of(along), at, listed(count)))
    result = _scatter_elements(along, everywhere, updates, at, reduction)
    return viewed("reshape", result, shape_of(value)) if axis is NONE else result


def _index_put(reduction: str, value: Node, indices: Node, updates: Node, axis: Node) -> Node:
    length = call("sole", shape_of(_indices(indices)))
    sizes = call("spliced", view_of(with_a_shape(value)), as_int(axis), listed(length))
    everywhere = viewed("broadcast_to", _lined_up(indices, value, as_int(axis)), sizes)
    return _scatter_elements(value, everywhere, updates, axis, const(reduction))


RULES: dict[str, Callable[..., Node]] = {
    "subscript": _subscript,
    "take": _take,
    "take_along_axis": take_along_axis,
    "put_along_axis": _put_along_axis,
    "scatter_elements": _scatter_elements,
    "index_add": partial(_index_put, "add"),
    "index_copy": partial(_index_put, "none"),
}
