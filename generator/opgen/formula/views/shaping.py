"""What the host knows of a tensor value: a graph of the rules in rules.py that gives its view.

Such nodes have the types `view`, `views` (a list of those), `list` (of integers) and `int`.
"""

from __future__ import annotations

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from opgen.formula.along.table import ALONG
from opgen.formula.graph import Level, Node, node, walk

# The rules that give a new tensor.
DENSE = (
    "whole",
    "together",
    "joined",
    "padded",
    "rolled",
    "reduced",
    "multiplied",
    *(row.shape[0] for row in ALONG.values()),
)
EACH = node("each", (), "int")  # the number of an item of a dynamic tensor

_LISTS = "sizes_of counted sublist chain copies count_up tiled_sizes even_cuts sized_cuts pad_widths axes_or_all"
_TYPES = {
    **dict.fromkeys([*_LISTS.split(), "sizes_along", "spliced"], "list"),
    **dict.fromkeys(("rank_of", "length", "item", "sole", "steps", "product", "length_of"), "int"),
    "stacked": "views",
}
_views: WeakKeyDictionary[Node, Node] = WeakKeyDictionary()


def call(name: str, *args: Node | int) -> Node:
    return node("rule", map(as_node, args), _TYPES.get(name, "view"), name)


def as_node(value: Node | int) -> Node:
    return value if isinstance(value, Node) else node("const", (), type(value).__name__, value)


def listed(*items: Node | int, dtype: str = "list") -> Node:
    return node("list", map(as_node, items), dtype)


def is_call(n: Node, *names: str) -> bool:
    return n.op == "rule" and n.value in names


SCALAR_VIEW = call("whole", listed())


def shape_of(value: Node) -> Node:
    return call("sizes_of", view_of(value))


def all_axes(value: Node) -> Node:
    return call("count_up", 0, call("rank_of", view_of(value)), 1)


def reduced_axes(reduction: Node) -> Node:
    value, *computed = reduction.args
    axis = reduction.value.axis
    if computed or not axis:
        return computed[0] if computed else all_axes(value)
    return (
        call("axes_or_all", view_of(value), node("named", (), "list", axis)) if isinstance(axis, str) else listed(*axis)
    )


def keeps_axes(reduction: Node) -> Node:
    keep = reduction.value.keepdims
    return node("attr", (), "bool", keep) if isinstance(keep, str) else as_node(keep)


def item_views(join: Node) -> Node:
    """Those of the tensors that a `join` or `join_list` puts together."""
    if join.op == "join":
        return listed(*map(view_of, join.args[1:]), dtype="views")
    name, stacks = join.value
    views = node("given", (), "views", name)
    return call("stacked", views, join.args[0]) if stacks else views


def together(views: Iterable[Node]) -> Node:
    parts = (part for view in views for part in (view.args[0].args if is_call(view, "together") else [view]))
    found = [view for view in dict.fromkeys(parts) if view is not SCALAR_VIEW]
    return call("together", listed(*found, dtype="views")) if len(found) > 1 else found[0] if found else SCALAR_VIEW


def _view(n: Node) -> Node:
    args = [_views[arg] for arg in n.args]
    match n.op:
        case "input":
            return node("given", (), "view", n.value)
        case "item_of":
            return call("nth", node("given", (), "views", n.value), EACH)
        case "iota":
            return call("whole", listed(*n.args))
        case "viewed":
            return call(n.value, args[0], *n.args[1:])
        case "expand_dims":
            return call("expand_dims", args[0], listed(n.value))
        case "join" | "join_list":
            return call("joined", item_views(n), n.args[0])
        case "pad":
            return call("padded", args[0], n.args[1], n.value != "constant")
        case "roll":
            return call("rolled", args[0], *n.args[1:])
        case "reduce":
            return call("reduced", args[0], reduced_axes(n), keeps_axes(n))
        case "matmul":
            return call("multiplied", *(call("matrices", *pair) for pair in zip(args, n.value, strict=False)))
        case op if row := ALONG.get(op):
            named, (rule, *reads) = row.named([*args[: row.tensors], *n.args[row.tensors :]]), row.shape
            return call(rule, *(named[name] for name in reads))
        case "choose" if args[1] is not args[2]:
            return node("choose", [n.args[0], *args[1:]], "view")
    return together(args)


def view_of(value: Node) -> Node:
    """Its sizes are the value's. Its strides mean something only for views of an input."""
    for n in walk([value], skip=_views):
        _views[n] = _view(n) if n.level == Level.TENSOR else SCALAR_VIEW
    return _views[value]


def without_gaps(value: Node) -> Node:
    """The view of a tensor that holds just this value."""
    view = view_of(value)
    return view if is_call(view, *DENSE) else call("whole", shape_of(value))
