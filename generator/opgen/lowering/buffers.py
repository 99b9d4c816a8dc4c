"""Gives each value a place: an input's or output's tensor, or a scratch slot that is reused once the value is dead."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from opgen.formula.graph import Node
from opgen.lowering.order import Event
from opgen.lowering.program import View
from opgen.lowering.vector import is_scalar
from opgen.targets.dtypes import DTYPES

_PREFIXES = {"float32": "t", "float16": "h", "bfloat16": "b", "int32": "i", "int64": "w", "int16": "s", "mask": "mask"}
_MAX_KEPT_CONSTANTS = 3  # each takes a slot for good, and so shortens the tile


@dataclass(frozen=True)
class Slot:
    width: int  # bytes per element
    index: int


@dataclass(frozen=True)
class Named:
    """A tensor that the kernel template declares."""

    name: str
    dtype: str


Place = Slot | Named


def width_of(dtype: str) -> int:
    return 1 if dtype == "mask" else DTYPES[dtype].size


def base(value: Node) -> Node:
    return value.args[0] if value.op == "view" else value


def reads(event: Event) -> list[Node]:
    args = [event.source] if event.source else event.node.args if event.kind == "compute" else []
    return [base(arg) for arg in args if not is_scalar(arg)] if event.node.op != "view" else []


class Buffers:
    def __init__(self, events: list[Event], named: Mapping[Node, Named], keep_constants: bool) -> None:
        """`named` holds the values whose place is given."""
        self.places: dict[Node, Place] = dict(named)
        self.uses = Counter(value for event in events for value in reads(event))
        self.counts: Counter[int] = Counter()
        self.views: dict[tuple[Slot, str], None] = {}
        fills = [
            e.node
            for e in events
            if e.node.op == "fill" and not self._only_moved(e.node, events) and e.node not in named
        ]
        self.kept = fills[:_MAX_KEPT_CONSTANTS] if keep_constants else []
        # An arm that nothing else reads is computed straight into its choice's place.
        self.owner: dict[Node, Node] = {}
        computed: list[set[Node]] = [set()]
        for event in events:
            if event.kind in ("if", "else"):
                computed[-1:] = [computed[-1], set()] if event.kind == "if" else [set()]
            elif event.kind == "end":
                computed.pop()
            if event.kind in ("compute", "end"):
                computed[-1].add(event.node)
            elif event.source and event.source in computed[-1] and self._may_share(event.source):
                self.owner[event.source] = event.node

    def _only_moved(self, value: Node, events: list[Event]) -> bool:
        return self.uses[value] == 1 and any(event.source is value for event in events)

    def _may_share(self, value: Node) -> bool:
        return self.uses[value] == 1 and value.op != "view" and value not in self.places and value not in self.kept

    def holder(self, value: Node) -> Node:
        value = base(value)
        while value in self.owner:
            value = self.owner[value]
        return value

    def is_scratch(self, value: Node) -> bool:
        """Whether the value has a slot of its own, which its last reader may overwrite."""
        return value.op != "view" and value not in self.places and value not in self.owner and value not in self.kept

    def assign(self, events: list[Event], alive: list[Node]) -> None:
        """`alive` is read after the last event."""
        last = {self.holder(value): i for i, event in enumerate(events) for value in reads(event)}
        last |= dict.fromkeys([*map(self.holder, alive), *self.kept], len(events))
        free: list[Slot] = []
        for value in self.kept:
            self.places[value] = self._take(width_of(value.dtype), [])
        for i, event in enumerate(events):
            result = self.holder(event.node)
            dead = [
                p
                for v in dict.fromkeys(map(self.holder, reads(event)))
                if last[v] == i and isinstance(p := self.places[v], Slot)
            ]
            in_place = event.node.op not in ("fold", "spread")
            if event.kind in ("compute", "move") and not is_scalar(result) and result not in self.places:
                if event.node.op == "axpy":
                    self.places[result] = self.places[event.node.args[0]]
                    dead = [slot for slot in dead if slot != self.places[result]]
                else:
                    self.places[result] = self._take(width_of(result.dtype), dead if in_place else [], free)
            free += dead

    def _take(self, width: int, *pools: list[Slot]) -> Slot:
        for pool in pools:
            if slot := next((slot for slot in pool if slot.width == width), None):
                pool.remove(slot)
                return slot
        self.counts[width] += 1
        return Slot(width, self.counts[width] - 1)

    def place(self, value: Node) -> Place:
        return self.places[self.holder(value)]

    def operand(self, place: Place, dtype: str) -> str:
        """How the C++ names this place as a tensor of this type."""
        if isinstance(place, Slot) and dtype != "uint16":
            self.views[place, dtype] = None
            return f"{_PREFIXES.get(dtype, dtype[0] + 'b')}{place.index}"
        if isinstance(place, Slot):
            own = next(
                (d for slot, d in self.views if slot == place),
                {1: "mask", 2: "int16", 4: "int32", 8: "int64"}[place.width],
            )
            return f"Bits({self.operand(place, own)})"
        if place.dtype == dtype:
            return place.name
        return (
            f"Bits({place.name})"
            if dtype == "uint16"
            else f"{place.name}.template ReinterpretCast<{DTYPES[dtype].cpp}>()"
        )

    def declared(self) -> tuple[View, ...]:
        def offset(slot: Slot) -> int:
            return (
                sum(width * count for width, count in self.counts.items() if width > slot.width)
                + slot.width * slot.index
            )

        views = (
            View(self.operand(s, d), "uint8_t" if d == "mask" else DTYPES[d].cpp, offset(s))
            for s, d in list(self.views)
        )
        return tuple(sorted(views, key=lambda view: (view.offset, view.name)))

    @property
    def scratch_bytes(self) -> int:
        return sum(width * count for width, count in self.counts.items())
