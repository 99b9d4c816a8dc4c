"""Gives each value a place: an input's or output's tensor, or a scratch slot that is reused once the value is dead."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from opgen.formula.graph import Node, node
from opgen.lowering.banks import ONE_CYCLE, Sides
from opgen.lowering.order import Event
from opgen.lowering.program import View
from opgen.lowering.vector import is_scalar
from opgen.targets.dtypes import DTYPES

_PREFIXES = {"float32": "t", "float16": "h", "bfloat16": "b", "int32": "i", "int64": "w", "int16": "s", "mask": "mask"}
_MAX_KEPT_CONSTANTS = 3  # each takes a slot for good, and so shortens the tile
_MAX_BYTES_FOR_SIDES = 48  # of scratch; past that, a shorter tile costs more than a bank conflict


@dataclass(frozen=True)
class Slot:
    width: int  # bytes per element
    index: int
    side: int


@dataclass(frozen=True)
class Named:
    """A tensor that the kernel template declares."""

    name: str
    dtype: str
    side: int | None = field(default=None, compare=False)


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
        self.slots: list[Slot] = []
        self.spares: dict[Node, Slot] = {}  # where each fold may work
        self.sides = Sides()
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
        self._relate_sides(events)
        for value in self.kept:
            self.places[value] = self._take(value)
        for i, event in enumerate(events):
            result = self.holder(event.node)
            dead = [
                p
                for v in dict.fromkeys(map(self.holder, reads(event)))
                if last[v] == i and isinstance(p := self.places[v], Slot)
            ]
            in_place = event.node.op != "spread"
            if event.node.op == "fold":
                self.spares[event.node] = self._take(node("spare", [event.node], "float32"), dead, free)
                dead.append(self.spares[event.node])
            if event.kind in ("compute", "move") and not is_scalar(result) and result not in self.places:
                if event.node.op == "axpy":
                    self.places[result] = self.places[event.node.args[0]]
                    dead = [slot for slot in dead if slot != self.places[result]]
                else:
                    self.places[result] = self._take(result, dead if in_place else [], free)
            free += dead

    def _relate_sides(self, events: list[Event]) -> None:
        for value, place in self.places.items():
            if isinstance(place, Named) and place.side is not None:
                self.sides.relate(value, None, place.side)
        calls = [event.node for event in events if event.kind == "compute" and event.node.op in ONE_CYCLE]
        for call in (call for call in calls if call.op == "axpy"):
            self.sides.relate(self.holder(call), self.holder(call.args[0]), 0)
        for call in calls:
            sources = {self.holder(arg): None for arg in call.args if not is_scalar(arg) and arg.dtype != "mask"}
            if len(sources) == 2:
                first, second = sources
                self.sides.relate(first, second, 1)

    def _take(self, value: Node, *pools: list[Slot]) -> Slot:
        width, side = width_of(value.dtype), self.sides.of(value)
        any_side = side is None or width == 1 or self.scratch_bytes >= _MAX_BYTES_FOR_SIDES
        fitting = ((s, pool) for pool in pools for s in pool if s.width == width and (any_side or s.side == side))
        slot, pool = next(fitting, (None, []))
        if slot is None:
            slot = Slot(width, sum(other.width == width for other in self.slots), 0 if any_side else side or 0)
            self.slots.append(slot)
        else:
            pool.remove(slot)
        self.sides.relate(value, None, slot.side)
        return slot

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
        """Side 0 comes first, then the gap and side 1. One-byte slots come last, since they would shift the sides."""
        offsets, at, past_gap = {}, 0, False
        for slot in sorted(self.slots, key=lambda slot: (slot.width == 1, slot.side, -slot.width)):
            past_gap |= slot.side == 1
            offsets[slot] = at, past_gap
            at += slot.width
        views = (
            View(self.operand(s, d), "uint8_t" if d == "mask" else DTYPES[d].cpp, *offsets[s])
            for s, d in list(self.views)
        )
        return tuple(sorted(views, key=lambda view: (view.offset, view.name)))

    @property
    def scratch_bytes(self) -> int:
        return sum(slot.width for slot in self.slots)
