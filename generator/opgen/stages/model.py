"""What a formula is cut into. Views, conditions and counts are host nodes, which tiling works out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from opgen.formula.graph import Node


@dataclass(frozen=True)
class Memory:
    """`iota` is no memory at all: its element at each address is that address."""

    kind: Literal["input", "output", "workspace", "iota"]
    name: str


@dataclass(frozen=True)
class Access:
    """A view that a stage reads or writes."""

    name: str  # of its tile
    memory: Memory
    view: Node
    needed: Node


@dataclass(frozen=True)
class Fold:
    kind: str  # add, mul, max or min
    axes: Node
    term: Node
    start: Node


@dataclass(frozen=True)
class Along:
    """An operation along an axis, or a product, which has a pattern of its own."""

    op: str
    kind: str | None
    operands: tuple[Node, ...]  # they read the stage's sources
    views: tuple[Node, ...]  # with the operands' sizes
    numbers: tuple[Node, ...]  # the axis and the operation's other integers, or how a product's operands lie


@dataclass(frozen=True)
class Stage:
    """One value, element by element, from views of some tensors into a view of another."""

    name: str
    text: str
    runs: Node  # whether it does, in a call
    over: Node  # a view with the sizes that it goes over
    sources: tuple[Access, ...]
    target: Access
    value: Node  # it reads the sources as inputs, or else the result of `fold` or `along` alone
    fold: Fold | None = None
    rolls: tuple[Node, ...] = ()  # shifts, and their axes
    margins: tuple[str, Node] | None = None  # a pad's mode and widths
    along: Along | None = None
    items: Node | None = None  # it runs for each of so many items of a list
    round: int = 0  # the cores wait for each other between rounds

    @property
    def is_product(self) -> bool:
        return self.along is not None and self.along.op == "matmul"

    @property
    def copies_margins(self) -> bool:
        return self.margins is not None and self.margins[0] != "constant"


@dataclass(frozen=True)
class Kept:
    """A value in the workspace."""

    name: str
    dtype: str
    like: Node  # a view with its sizes
    needed: Node


@dataclass(frozen=True)
class Measure:
    """An integer from shapes that the arithmetic reads."""

    name: str
    value: Node
    needed: Node


@dataclass(frozen=True)
class Staging:
    stages: tuple[Stage, ...]
    kept: tuple[Kept, ...]
    measures: tuple[Measure, ...]
