"""The type rules of the functions that move elements. They end in few kinds of node:

`viewed` (a rule of rules.py on a tensor), `join`, `join_list`, `pad`, `roll`, `iota`, and `parts` for a split.
"""

from __future__ import annotations

from collections.abc import Callable

from opgen.formula.graph import Level, Node, node
from opgen.formula.promotion import TypeProblem, cast, common_type, const, make
from opgen.formula.views.indexing import NONE, as_int, as_list, as_tensor, chained, item_at, sequence, viewed
from opgen.formula.views.rules import END
from opgen.formula.views.shaping import EACH, all_axes, call, is_call, listed, shape_of, view_of
from opgen.i18n import _

PAD_MODES = ("constant", "edge", "reflect")


def flattened(value: Node) -> Node:
    return viewed("reshape", value, listed(size_of(value)))


def size_of(value: Node) -> Node:
    return call("product", shape_of(as_tensor(value)))


def _axes(value: Node, axes: Node) -> Node:
    return all_axes(value) if axes is NONE else as_list(axes)


def _tiled(copies: Node) -> Node:
    return viewed("reshape", copies, call("tiled_sizes", view_of(copies)))


def _repeat(value: Node, times: Node, axis: Node) -> Node:
    value, axis = (flattened(value), const(0)) if axis is NONE else (value, axis)
    return _tiled(viewed("repeats", value, as_int(times), as_int(axis)))


def _roll(value: Node, shifts: Node, axes: Node) -> Node:
    if axes is NONE:
        return viewed("reshape", _roll(flattened(value), shifts, const(0)), shape_of(value))
    return node("roll", [as_tensor(value), as_list(shifts), as_list(axes)], value.dtype)


def _join(tensors: Node, axis: Node, stacks: bool) -> Node:
    if tensors.op == "item_of":
        return node("join_list", [as_int(axis)], tensors.dtype, (tensors.value, stacks))
    if tensors.dtype != "tuple" or any(item.op == "star" for item in tensors.args):
        raise TypeProblem(_("give the tensors in brackets, as in concatenate([a, b], axis=0), or a dynamic input."))
    dtype = common_type([*map(as_tensor, tensors.args)])
    items = [cast(item, dtype) for item in tensors.args]
    items = [viewed("expand_dims", item, listed(as_int(axis))) for item in items] if stacks else items
    return node("join", [as_int(axis), *items], dtype)


def _pad(value: Node, widths: Node, mode: Node, filling: Node) -> Node:
    if mode.op == "attr" and mode.dtype == "string":
        result = _pad(value, widths, const(PAD_MODES[0]), filling)
        for name in PAD_MODES[1:]:
            is_meant = make("eq", [mode, const(name)], "bool")
            result = make("choose", [is_meant, _pad(value, widths, const(name), filling), result], value.dtype)
        return result
    if mode.op != "const" or mode.value not in PAD_MODES:
        raise TypeProblem(_("pad's mode is one of {0}.", ", ".join(PAD_MODES)))
    if widths.op == "list" and len(widths.args) > 2:
        raise TypeProblem(_("pad takes a pair for each axis, first axis first, as in ((0, 0), (1, 2))."))
    if widths.dtype == "tuple" and any(pair.op != "list" or len(pair.args) != 2 for pair in widths.args):
        raise TypeProblem(_("pad takes a pair for each axis, first axis first, as in ((0, 0), (1, 2))."))
    filling = call("sole", filling) if filling.op == "named" else filling
    if filling.level == Level.TENSOR:
        raise TypeProblem(_("constant_values is one number: a literal, an attribute or an input of one element."))
    pairs = call("pad_widths", view_of(value), as_list(widths))
    return node("pad", [as_tensor(value), pairs, cast(filling, value.dtype)], value.dtype, mode.value)


def _parts(value: Node, cuts: Node, axis: Node, drops_axis: bool = False) -> Node:
    """They become tensors when they are assigned: to several names, or to a dynamic output."""
    return node("parts", [as_tensor(value), cuts, as_int(axis)], "parts", drops_axis)


def _split(value: Node, sections: Node, axis: Node) -> Node:
    if sections.dtype == "list":
        return _parts(value, chained([listed(0), sections, listed(END)]), axis)
    return _parts(value, call("even_cuts", view_of(value), as_int(sections), as_int(axis)), axis)


def _unstack(value: Node, axis: Node) -> Node:
    cuts = call("even_cuts", view_of(value), call("item", shape_of(value), as_int(axis)), as_int(axis))
    return _parts(value, cuts, axis, drops_axis=True)


def _nth_part(parts: Node, cuts: Node, index: Node) -> Node:
    value, _cuts, axis = parts.args
    return (
        viewed("pick", viewed("part", value, cuts, axis, index), axis, 0)
        if parts.value
        else viewed("part", value, cuts, axis, index)
    )


def unpacked(parts: Node, index: int, count: int) -> Node:
    """For `a, b = ...`."""
    if parts.dtype == "list":
        return item_at(
            parts if parts.op == "list" and len(parts.args) == count else call("counted", parts, count), const(index)
        )
    if parts.dtype == "tuple" and len(parts.args) == count:
        return parts.args[index]
    if parts.dtype != "parts":
        raise TypeProblem(_("only a split or a shape can be assigned to {0} names.", count))
    cuts = parts.args[1]
    given = cuts.args[1] if is_call(cuts, "even_cuts") else const(len(cuts.args) - 1) if cuts.op == "list" else cuts
    if given.op == "const" and given.value != count:
        raise TypeProblem(_("this gives {0} parts, and there are {1} names.", given.value, count))
    return _nth_part(parts, cuts if given.op == "const" else call("counted", cuts, count + 1), const(index))


def each_part(parts: Node) -> tuple[Node, Node]:
    """Item EACH of a dynamic output, and the number of items."""
    return _nth_part(parts, parts.args[1], EACH), make("sub", [call("length", parts.args[1]), const(1)], "int")


def _range(*bounds: Node) -> list[Node]:
    start, stop, step = (call("sole", bound) if bound.op == "named" else bound for bound in bounds)
    return [const(0), start, step] if stop is NONE else [start, stop, step]


def _arange(*bounds: Node) -> Node:
    start, stop, step = _range(*bounds)
    if "float" in (start.dtype, stop.dtype, step.dtype) and max(start.level, stop.level, step.level) <= Level.HOST:
        start, stop, step = (cast(bound, "float") for bound in (start, stop, step))
        steps = make("ceil", [make("div", [make("sub", [stop, start], "float"), step], "float")], "float")
        count, dtype = make("max", [cast(steps, "int"), const(0)], "int"), "float"
    else:
        start, stop, step = map(as_int, (start, stop, step))
        count, dtype = call("steps", start, stop, step), "int32"
    result = cast(node("iota", [count], "int32"), dtype)
    for op, term, neutral in (("mul", step, 1), ("add", start, 0)):
        result = result if (term.op, term.value) == ("const", neutral) else make(op, [result, cast(term, dtype)], dtype)
    return result


def _strided_slice(value: Node, *given: Node) -> Node:
    return viewed("strided_slice", value, *map(as_list, given[:3]), listed(*map(as_int, given[3:])))


def _length(value: Node) -> Node:
    if value.op == "item_of":
        return call("length", node("given", (), "views", value.value))
    return call("length", value) if value.dtype == "list" else call("item", shape_of(as_tensor(value)), 0)


def _view(name: str, *kinds: Callable[[Node], Node]) -> Callable[..., Node]:
    return lambda value, *given: viewed(name, value, *(kind(one) for kind, one in zip(kinds, given, strict=True)))


def _list_or_empty(value: Node) -> Node:
    return listed() if value is NONE else as_list(value)


# By the operation that the parser gives. functions.formula has the signatures of those that are called by name.
RULES: dict[str, Callable[..., Node]] = {
    "none": lambda: NONE,
    "ellipsis": lambda: node("ellipsis", (), "none"),
    "bounds": lambda *bounds: node("bounds", bounds, "bounds"),
    "star": lambda items: node("star", [items], "star"),
    "sequence": sequence,
    "shape": lambda value: shape_of(as_tensor(value)),
    "ndim": lambda value: call("rank_of", view_of(as_tensor(value))),
    "numel": size_of,
    "len": _length,
    "tuple": lambda items: call("chain", listed(), items) if items.op == "named" else as_list(items),
    "range": lambda *bounds: call("count_up", *map(as_int, _range(*bounds))),
    "count_along": lambda x, axes: call("product", call("sizes_along", view_of(x), _reduced(x, axes))),
    "reshape": _view("reshape", as_list),
    "broadcast_to": _view("broadcast_to", as_list),
    "transpose": _view("transpose", _list_or_empty),
    "squeeze": _view("squeeze", _list_or_empty),
    "swapaxes": _view("swapaxes", as_int, as_int),
    "moveaxis": _view("moveaxis", as_list, as_list),
    "diagonal": _view("diagonal", as_int, as_int, as_int),
    "slice": _view("box", as_list, as_list),
    "strided_slice": _strided_slice,
    "flip": lambda x, axes: viewed("flip", x, _axes(x, axes)),
    "sliding_window_view": lambda x, lengths, axes: viewed("windows", x, as_list(lengths), _axes(x, axes)),
    "tile": lambda x, times: _tiled(viewed("tiles", x, as_list(times))),
    "repeat": _repeat,
    "roll": _roll,
    "pad": _pad,
    "concatenate": lambda tensors, axis: _join(tensors, axis, stacks=False),
    "stack": lambda tensors, axis: _join(tensors, axis, stacks=True),
    "split": _split,
    "split_with_sizes": lambda x, sizes, axis: _parts(
        x, call("sized_cuts", view_of(x), as_list(sizes), as_int(axis)), axis
    ),
    "unstack": _unstack,
    "arange": _arange,
}


def _reduced(value: Node, axes: Node) -> Node:
    return (
        call("axes_or_all", view_of(value), axes)
        if axes.op in ("attr", "named") and axes.dtype == "list"
        else _axes(value, axes)
    )
