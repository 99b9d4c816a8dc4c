"""Which inputs a formula reads as indices, and into axes of what length."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping

from opgen.formula.along.table import ALONG, INDEXED
from opgen.formula.graph import Node, frontier, leaves, walk
from opgen.formula.operations import MOVES
from opgen.formula.views.known import Known
from opgen.formula.views.shaping import call, view_of


def _passed_on(n: Node) -> tuple[Node, ...]:
    """The arguments that are indices if this is one."""
    if n.op in ("where", "choose", *INDEXED):
        return n.args[1:]
    if n.op in ("add", "sub", "mul", "floordiv", "mod"):  # as in i + 1, and in row * width + column
        return n.args
    return n.args if n.op in ("cast", "expand_dims", "min", "max") or (n.op in MOVES and n.op not in ALONG) else ()


def inputs_in(value: Node) -> list[str]:
    found, todo = {value: None}, [value]
    while todo:
        fresh = [arg for arg in _passed_on(todo.pop()) if arg not in found]
        found |= dict.fromkeys(fresh)
        todo += fresh
    return [n.value for n in found if n.op in ("input", "single")]


def uses(n: Node, labels: bool) -> Iterator[tuple[Node, Node]]:
    """The node's indices, with the length of their axis."""
    if n.op in INDEXED:
        named = ALONG[n.op].named(n.args)
        yield named["indices"], call("length_of", view_of(named["data"]), named["axis"])
    elif labels and n.op == "eq":
        for own, other in (n.args, n.args[::-1]):
            ends = frontier([other], lambda part: part.op not in ("cast", "viewed"))
            yield from ((own, end.args[0]) for end in ends if end.op == "iota")


def index_inputs(roots: Iterable[Node], labels: bool = True) -> dict[str, list[Node]]:
    """By input, host nodes for those lengths. With `labels`, to compare with an arange is such a use too."""
    found: dict[str, list[Node]] = {}
    for indices, length in (use for n in walk(roots) for use in uses(n, labels)):
        for name in inputs_in(indices):
            found.setdefault(name, []).append(length)
    return found


def shortest_axes(lengths: Mapping[str, list[Node]], known: Known) -> dict[str, int]:
    """By input, the shortest axis that it points into in one call."""
    sizes: dict[str, int] = {}
    for name, length in ((name, length) for name, own in lengths.items() for length in own):
        with contextlib.suppress(ValueError):  # a branch that this call does not take
            sizes[name] = min(sizes.get(name, known.of(length)), known.of(length))
    return sizes


def data_inputs(roots: Iterable[Node]) -> list[str]:
    """Those whose values reach a result, and not only as indices or in a test."""
    seen, todo = set[Node](), list(roots)
    while todo:
        if (n := todo.pop()) not in seen:
            seen.add(n)
            todo += n.args[1:] if n.op in INDEXED else () if n.dtype == "bool" else n.args
    return leaves([n for n in seen if not n.args], "input")
