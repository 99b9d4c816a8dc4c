"""The one node type of every expression graph. Equal expressions are one object, so sharing comes free."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any
from weakref import WeakValueDictionary

from opgen.formula.operations import MOVES, OPERATIONS
from opgen.formula.shapes import Shape, broadcast, named


class Level(IntEnum):
    """When a value becomes known."""

    CONSTANT = 0
    HOST = 1  # in tiling: attributes, sizes, whether an optional input is there
    UNIFORM = 2  # in the kernel, the same for every element: one-element inputs
    TENSOR = 3


# The least level of these operations; any other has that of its arguments.
_LEVELS = {
    "attr": Level.HOST,
    "absent": Level.HOST,
    "size": Level.HOST,
    "reduced_count": Level.HOST,
    "host": Level.HOST,
    "given": Level.HOST,
    "named": Level.HOST,
    "each": Level.HOST,
    "rule": Level.HOST,
    "measure": Level.HOST,
    "kept": Level.HOST,
    **dict.fromkeys((*MOVES, "item_of", "tile", "complex"), Level.TENSOR),
    "single": Level.UNIFORM,
    "input": Level.TENSOR,
    "add_n": Level.TENSOR,
    "reduce": Level.TENSOR,
    "position": Level.TENSOR,
    "buffer": Level.TENSOR,
    "fold": Level.TENSOR,
    "fill": Level.TENSOR,
    "bits": Level.TENSOR,
}


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    op: str
    args: tuple[Node, ...]
    dtype: str  # empty until typed
    value: Any  # a constant's value, a leaf's name, or a parameter of the operation
    level: Level
    shape: Shape  # a scalar's until typed

    def with_args(self, args: Iterable[Node]) -> Node:
        return node(self.op, args, self.dtype, self.value)


@dataclass(frozen=True)
class Reduction:
    """The parameter of a `reduce` node. Axis and keepdims are literals, or the names of attributes or inputs."""

    kind: str
    axis: tuple[int, ...] | str  # the empty tuple means every axis, and the empty name a second argument
    keepdims: bool | str


@dataclass(frozen=True)
class Note:
    """The statement that a node came from. Kernels show it as a comment, and name a tensor after it."""

    text: str = ""
    name: str = ""  # only for the statement's own value
    within: str = ""  # for a line of a library function, the statement that calls it


Notes = dict[Node, Note]

_interned: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()


def _shape(op: str, args: tuple[Node, ...], dtype: str, value: Any) -> Shape:
    """What lowering adds to the table's operations works element by element."""
    if op == "position":  # every element of the whole shape has one
        return named("")
    rule = OPERATIONS[op].shape if dtype and op in OPERATIONS else broadcast
    return rule(value, *(arg.shape for arg in args))


def node(op: str, args: Iterable[Node] = (), dtype: str = "", value: Any = None) -> Node:
    args = tuple(args)
    key = (op, args, dtype, repr(value))  # repr keeps 0.0, -0.0, 0 and False apart, and NaN equal to itself
    found = _interned.get(key)
    if found is None:
        level = max([_LEVELS.get(op, Level.CONSTANT), *(arg.level for arg in args)])
        found = _interned[key] = Node(op, args, dtype, value, level, _shape(op, args, dtype, value))
    return found


def walk(roots: Iterable[Node], skip: Container[Node] = ()) -> list[Node]:
    """Every node once, arguments first. It does not recurse, since a formula may be 2,000 operations deep."""
    done: dict[Node, None] = {}
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        current, expanded = stack.pop()
        if expanded:
            done[current] = None
        elif current not in done and current not in skip:
            stack.append((current, True))
            stack.extend((arg, False) for arg in reversed(current.args))
    return list(done)


def frontier(roots: Iterable[Node], is_end: Callable[[Node], bool]) -> list[Node]:
    """The first nodes below the roots that are ends, from left to right."""
    seen: dict[Node, None] = {}
    stack = list(roots)[::-1]
    while stack:
        if (current := stack.pop()) not in seen:
            seen[current] = None
            stack += () if is_end(current) else current.args[::-1]
    return [n for n in seen if is_end(n)]


def annotate(notes: Notes, root: Node, note: Note) -> None:
    notes.update(dict.fromkeys(walk([root], skip=notes), replace(note, name="")))
    if note.name and not notes[root].name:
        notes[root] = replace(notes[root], name=note.name)


def rewrite(roots: Iterable[Node], rule: Callable[[Node, list[Node]], Node], notes: Notes | None = None) -> list[Node]:
    """Rebuild a graph from the leaves up. The rule gets each old node and its rebuilt arguments."""
    roots = list(roots)
    new: dict[Node, Node] = {}
    for old in walk(roots):
        new[old] = rule(old, [new[arg] for arg in old.args])
        if notes is not None and old in notes:
            annotate(notes, new[old], notes[old])
    return [new[root] for root in roots]


def leaves(roots: Iterable[Node], *ops: str) -> list[str]:
    """The names that the graph reads through these kinds of leaf."""
    return list(dict.fromkeys(n.value for n in walk(roots) if n.op in ops))
