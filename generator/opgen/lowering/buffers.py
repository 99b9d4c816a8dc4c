"""Gives each value a place: a tensor that the stage is given, or a slot.

A value with a name in the formula has a slot of that name, and the steps that lead to it work there. Other values
share temporaries.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, replace

from opgen.formula.graph import Node, node
from opgen.lowering import tensor_names
from opgen.lowering.banks import ONE_CYCLE, Sides
from opgen.lowering.order import Event
from opgen.lowering.program import Field, Named, Number, Place, Slot, width_of
from opgen.lowering.vector import is_scalar

_NOT_IN_PLACE = ("spread", "polynomial", "call", "narrow", "words")
_MAX_BYTES_FOR_SIDES = 48  # of scratch; past that, a shorter tile costs more than a bank conflict


def base(value: Node) -> Node:
    return value.args[0] if value.op == "view" else value


def reads(event: Event) -> list[Node]:
    args = [event.source] if event.source else event.node.args if event.kind == "compute" else []
    return [base(arg) for arg in args if not is_scalar(arg)] if event.node.op != "view" else []


def _fitting(pools: Iterable[list[Slot]], width: int, short: bool, side: int | None) -> list[tuple[Slot, list[Slot]]]:
    """Each with its pool. With no side, either will do."""
    found = ((slot, pool) for pool in pools for slot in pool)
    return [(s, pool) for s, pool in found if (s.width, s.short) == (width, short) and side in (None, s.side)]


@dataclass(frozen=True)
class Wishes:
    """What is settled about the values before they get their places."""

    given: Mapping[Node, Named]
    writable: Container[Node]  # of those, the ones whose tensor may hold the steps towards them
    names: Mapping[Node, str]
    stand_ins: Mapping[Node, Named]  # the fp32 forms of tiles that may be fp32 already
    constants: Mapping[Node, Number | Field]
    held_as: Mapping[Node, str]  # for the results of bitwise calls, the dtype that they are read as
    is_short: Callable[[Node], bool]
    tidy: bool  # whether values keep their names
    frugal: bool  # whether a value may move into the home of a dead one with another name


class Buffers:
    def __init__(self, events: list[Event], wishes: Wishes, names: tensor_names.TensorNames) -> None:
        self.wishes, self.names = wishes, names
        self.places: dict[Node, Place] = dict(wishes.given)
        self.uses = Counter(value for event in events for value in reads(event))
        self.slots: dict[Slot, str] = {}  # each with the name that it was made for, if any
        self.spares: dict[Node, Slot] = {}  # where each fold may work
        self.sides = Sides()
        self.wanted = dict(wishes.names)
        for value, tile in wishes.stand_ins.items():
            self.places[value] = self._new(self.wanted.get(value) or "tmp", value, tile.side or 0, stands_for=tile)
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
            elif event.source in computed[-1] and self.uses[event.source] == 1 and self.is_scratch(event.source):
                self.owner[event.source] = event.node

    def holder(self, value: Node) -> Node:
        value = base(value)
        while value in self.owner:
            value = self.owner[value]
        return value

    def place(self, value: Node) -> Place:
        return self.places[self.holder(value)]

    def is_scratch(self, value: Node) -> bool:
        """Whether the value has a slot of its own, which its last reader may overwrite."""
        settled = value in self.places or value in self.owner or value in self.wishes.constants
        return value.op != "view" and not settled

    def assign(self, events: list[Event], alive: list[Node]) -> None:
        """`alive` is read after the last event."""
        last = {self.holder(value): i for i, event in enumerate(events) for value in reads(event)}
        last |= dict.fromkeys(map(self.holder, alive), len(events))
        self._relate_sides(events)
        if self.wishes.tidy:
            self._follow_chains(events, last)
        for value, fill in self.wishes.constants.items():
            self.places[value] = self._new(tensor_names.constant(fill), value, self.sides.of(value) or 0, fill=fill)
            self.sides.relate(value, None, self.sides.of(value) or 0)
        free: list[Slot] = []
        lodgers = list(self.wishes.stand_ins) if self.wishes.frugal else []  # they share homes too
        waiting = {self.places[value] for value in lodgers}
        unplaced: dict[Node, set[int]] = {}  # the folds that need a spare, each with the homes in use then
        for i, event in enumerate(events):
            n, result = event.node, self.holder(event.node)
            ending = [(v, self.places[v]) for v in dict.fromkeys(map(self.holder, reads(event))) if last[v] == i]
            dead = [p for v, p in ending if isinstance(p, Slot) and not p.fill and (not p.stands_for or v in lodgers)]
            if n.op == "fold" and self.wishes.frugal and not dead:
                unplaced[n] = {slot.home for slot in self.slots} - {slot.home for slot in free}
            elif n.op == "fold":
                if not dead or dead[0].stands_for:  # which may be an input's tile
                    dead = [self._take(node("spare", n.args, "float32"), n.args[0], dead, free), *dead]
                self.spares[n] = dead[0]
            writes, pools = event.kind in ("compute", "move"), ([] if n.op in _NOT_IN_PLACE else dead, free)
            if writes and isinstance(place := self.places.get(result), Slot) and place in waiting:
                waiting.remove(place)
                self._lodge(place, *pools)
            elif writes and not is_scalar(result) and result not in self.places:
                if n.op == "axpy":
                    self.places[result] = self.place(n.args[0])
                    dead = [slot for slot in dead if slot != self.places[result]]
                else:
                    self.places[result] = self._take(result, result, *pools)
            free += dead
        for n, busy in unplaced.items():  # last, since the home of a later value will do
            idle = [slot for slot in self.slots if slot.home not in busy]
            self.spares[n] = self._take(node("spare", n.args, "float32"), n.args[0], idle)

    def _relate_sides(self, events: list[Event]) -> None:
        for value, place in self.places.items():
            if place.side is not None and value not in self.wishes.writable:
                self.sides.relate(value, None, place.side)
        calls = [event.node for event in events if event.kind == "compute"]
        for call in calls:
            if call.op in ("axpy", "polynomial"):  # Horner's rule multiplies the result by the argument
                self.sides.relate(self.holder(call), self.holder(call.args[0]), int(call.op != "axpy"))
        for call in (call for call in calls if call.op in ONE_CYCLE):
            sources = {self.holder(arg): None for arg in call.args if not is_scalar(arg) and arg.dtype != "mask"}
            if len(sources) == 2:
                first, second = sources
                self.sides.relate(first, second, 1)
        for call in (call for call in calls if call.op == "call"):  # as the function expects them
            for i, value in enumerate(call.args):
                self.sides.relate(self.holder(value), None, i % 2)
            self.sides.relate(self.holder(call), None, call.value[1])
        for value, place in self.places.items():
            if place.side is not None:
                self.sides.relate(value, None, place.side)

    def _follow_chains(self, events: list[Event], last: Mapping[Node, int]) -> None:
        """Lets a step that only leads to a named value work in that value's tensor."""
        made: dict[Node, int] = {}  # only since the last if, else or end
        steps: dict[int, list[Node]] = {}
        for i, event in enumerate(events):
            if event.kind != "compute":
                made.clear()
            elif event.node.op not in (*_NOT_IN_PLACE, "fold", "view"):
                args = event.node.args[:1] if event.node.op == "axpy" else event.node.args
                steps[i] = sorted(
                    (a for a in args if a in made and last.get(self.holder(a)) == i), key=made.__getitem__
                )
            made[event.node.value if event.node.op == "axpy" else event.node] = i
        sums = {event.node.value for event in events if event.node.op == "axpy"}
        in_given = {value for value in self.places if value in self.wishes.writable}
        for i, candidates in reversed(steps.items()):
            result = self.holder(events[i].node)
            for step in (
                candidates if result in in_given or (result in self.wanted and result not in self.places) else ()
            ):
                alike = self._dtype(step) == self._dtype(result) and self.wishes.is_short(step) == self.wishes.is_short(
                    result
                )
                unplaced = (
                    self.is_scratch(step) and step not in self.wanted and not (result in in_given and step in sums)
                )
                if alike and unplaced and not is_scalar(step) and self.sides.relate(step, result, 0):
                    if result in in_given:
                        self.places[step] = self.places[result]
                        in_given.add(step)
                    else:
                        self.wanted[step] = self.wanted[result]
                    break

    def _dtype(self, value: Node) -> str:
        return self.wishes.held_as.get(value, value.dtype)

    def _lodge(self, stand_in: Slot, *pools: list[Slot]) -> None:
        """Moves a stand-in, as it is first written, into the home of a dead value."""
        if fitting := _fitting(pools, stand_in.width, False, stand_in.side):
            before, pool = fitting[0]
            pool.remove(before)
            moved = replace(stand_in, home=before.home)
            self.slots[moved] = self.slots.pop(stand_in)
            self.places |= {value: moved for value, place in self.places.items() if place == stand_in}

    def _take(self, value: Node, like: Node, *pools: list[Slot]) -> Slot:
        wanted, side, dtype = self.wanted.get(value, ""), self.sides.of(value), self._dtype(value)
        short, width = self.wishes.is_short(like), width_of(dtype)
        held = sum({slot.home: slot.width for slot in self.slots}.values())
        any_side = side is None or short or width == 1 or held >= _MAX_BYTES_FOR_SIDES
        fitting = _fitting(pools, width, short, None if any_side else side)
        alike = [(slot, pool) for slot, pool in fitting if (slot.dtype, self.slots[slot]) == (dtype, wanted)]
        if alike or (fitting and self.wishes.frugal):
            before, pool = (alike or fitting)[0]
            pool.remove(before)
            mates = (s for s in self.slots if s.home == before.home and not s.stands_for)
            same = (s for s in mates if (s.dtype, self.slots[s]) == (dtype, wanted))
            slot = next(same, None) or self._new(wanted, value, before.side, short, home=before.home)
        else:
            slot = self._new(wanted, value, 0 if any_side else side or 0, short)
        self.sides.relate(value, None, slot.side)
        return slot

    def _new(
        self,
        wanted: str,
        value: Node,
        side: int,
        short: bool = False,
        fill: Number | Field | None = None,
        stands_for: Named | None = None,
        home: int | None = None,
    ) -> Slot:
        dtype, home = self._dtype(value), len(self.slots) if home is None else home
        name = self.names.new(wanted or tensor_names.temporary(dtype))
        slot = Slot(name, dtype, side, home, short, fill, stands_for, temporary=not wanted)
        self.slots[slot] = wanted
        return slot
