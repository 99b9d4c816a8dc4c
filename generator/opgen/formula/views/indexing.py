"""The type rules of sizes, lists of them, and subscripts."""

from __future__ import annotations

from opgen.formula.graph import Level, Node, node
from opgen.formula.promotion import TypeProblem, cast, const, make
from opgen.formula.views.rules import END
from opgen.formula.views.shaping import call, listed
from opgen.i18n import _
from opgen.targets.dtypes import DTYPES

NONE = node("none", (), "none")


def as_int(value: Node) -> Node:
    if value.op == "named":
        return call("sole", value)
    is_whole = value.dtype in ("int", "bool") or (value.dtype in DTYPES and DTYPES[value.dtype].is_int)
    if value.level > Level.HOST or not is_whole:
        raise TypeProblem(
            _(
                "a size, an index or an axis is an integer: a literal, an attribute, a value_depend input, "
                "or computed from shapes. Divide with //."
            )
        )
    return cast(value, "int")


def as_list(value: Node) -> Node:
    if value.dtype == "tuple":
        return _flat(value)
    return value if value.dtype == "list" else listed(as_int(value))


def _flat(nested: Node) -> Node:
    return chained([as_list(part) for part in nested.args])


def chained(lists: list[Node]) -> Node:
    result = listed()
    for part in lists:
        if result.op == part.op == "list":
            result = listed(*result.args, *part.args)
        else:
            result = call("chain", result, part) if result is not listed() else part
    return result


def as_tensor(value: Node) -> Node:
    if value.dtype in ("list", "tuple", "none", "string", "parts"):
        raise TypeProblem(_("this needs a tensor. Assign the parts of a split to names first."))
    return value


def viewed(name: str, value: Node, *parameters: Node | int) -> Node:
    given = [p if isinstance(p, Node) else const(p) for p in parameters]
    value = as_tensor(value)
    value = cast(value, "int32") if value.dtype == "int" else value
    return node("viewed", [value, *given], value.dtype, name)


def sequence(*items: Node) -> Node:
    if any(item.op != "star" and (item.level > Level.HOST or item.dtype == "tuple") for item in items):
        return node("tuple", items, "tuple")
    if any(item.dtype == "list" and item.op != "named" for item in items):
        return node("tuple", items, "tuple")
    return chained([as_list(item.args[0]) if item.op == "star" else listed(as_int(item)) for item in items])


def on_lists(op: str, a: Node, b: Node) -> Node:
    """+ and *, as on tuples."""
    if op == "add" and a.dtype == b.dtype == "list" and "named" not in (a.op, b.op):
        return chained([a, b])
    items, times = (a, b) if a.dtype == "list" else (b, a)
    if op == "mul" and times.dtype != "list" and items.op != "named":
        return call("copies", items, as_int(times))
    raise TypeProblem(_("lists of sizes only join with + and repeat with *. Write tuple(name) for an input's."))


def item_at(items: Node, index: Node) -> Node:
    if items.op == "list" and index.op == "const" and -len(items.args) <= index.value < len(items.args):
        return items.args[index.value]
    return call("item", items, index)


def _bounds(item: Node) -> tuple[Node, Node, Node]:
    start, stop, step = item.args
    step = const(1) if step is NONE else as_int(step)
    if step.op == "const" and step.value == 0:
        raise TypeProblem(_("a slice's step cannot be 0."))
    forward = make("gt", [step, const(0)], "bool")
    start = make("choose", [forward, const(0), const(END)], "int") if start is NONE else as_int(start)
    return start, make("choose", [forward, const(END), const(-END)], "int") if stop is NONE else as_int(stop), step


def subscript(value: Node, *items: Node) -> Node:
    if value.dtype == "list" and len(items) == 1:
        (item,) = items
        return call("sublist", value, *_bounds(item)) if item.op == "bounds" else item_at(value, as_int(item))
    dots = [i for i, item in enumerate(items) if item.op == "ellipsis"]
    if len(dots) > 1:
        raise TypeProblem(_("an index has at most one `...`."))
    at = dots[0] if dots else len(items)
    everything = node("bounds", [NONE] * 3, "bounds")
    needed = sum(item is not NONE for item in items) - len(dots)
    ends = [side[-1] for side in (items[:at], items[:at:-1]) if side]
    if len(ends) > 1 or everything in ends:  # otherwise the steps below find a missing axis
        value = viewed("with_rank", value, needed)
    for side, axis, step in ((items[:at], 0, 1), (items[:at:-1], -1, -1)):
        for item in side:
            if item is NONE:
                value = viewed("expand_dims", value, listed(axis))
            elif item.op != "bounds":
                value, axis = viewed("pick", value, axis, as_int(item)), axis - step
            elif item is not everything:
                value = viewed("slice", value, axis, *_bounds(item))
            axis += step
    return as_tensor(value)
