"""The kernel's TBufs. Stages and dtype columns never run at once, so their slots share them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from opgen.cxx.naming import camel_case
from opgen.lowering.bodies import Variant
from opgen.lowering.program import Field, Number, Program, Slot
from opgen.lowering.tensor_names import TensorNames, temporary
from opgen.spec.model import Column

# How many bytes an element a column may be given and not use, from those that it does use.
Spare = Callable[[Column, int], float]
MAX_BUFFERS = 32  # a TPipe has 64 in all, the queues' included. The rest lie one after another in a last one
_MOST_EXTRA = 6  # buffers that names are worth; each is a line of Init


@dataclass(eq=False)
class Buffer:
    name: str
    width: int
    side: int
    short: bool
    fill: Number | Field | None
    dtype: str  # of the fill
    columns: list[Column] = field(default_factory=list)  # those that give it memory
    firsts: list[Slot] = field(default_factory=list)  # what each program keeps there first
    offset: int | None = None  # in bytes for each element, within the last buffer
    is_temporary: bool = False

    @property
    def named_for(self) -> str:
        """The first value that it holds, unless programs differ in that."""
        names = {slot.name for slot in self.firsts if not slot.temporary}
        return self.firsts[0].name if self.fill else names.pop() if len(names) == 1 else ""

    def serves(self, slot: Slot) -> bool:
        same_fill = repr(self.fill) == repr(slot.fill) and (slot.fill is None or slot.dtype == self.dtype)
        return (self.width, self.side, self.short) == (slot.width, slot.side, slot.short) and same_fill


class Scratch:
    def __init__(self, variants: Sequence[Variant], spare: Spare, reserved: Sequence[str], mixing: bool) -> None:
        """With `mixing`, values of different names share a buffer."""
        self.mixing = mixing
        self.buffers: list[Buffer] = []
        self._of: dict[Program, dict[Slot, Buffer]] = {}
        for variant in variants:  # functions first, since their callers must keep clear of them
            for program in variant.functions.values():
                self._assign(program, [])
        callees: dict[Program, list[Buffer]] = {}
        for variant in variants:
            for stage in variant.stages.values():
                callees.setdefault(stage, []).extend(
                    b for p in variant.functions.values() for b in self._of[p].values()
                )
        for stage, busy in callees.items():
            self._assign(stage, busy)
        for variant in variants:
            for program in (*variant.functions.values(), *variant.stages.values()):
                self._use(program, variant.column)
        columns = [variant.column for variant in variants]
        tiled = [buffer for buffer in self.buffers if not buffer.short]
        everything = sum(buffer.width for buffer in tiled)
        if all(everything - self.bytes(column) <= spare(column, self.bytes(column)) for column in columns):
            for buffer in tiled:
                buffer.columns = columns
        self._pack(columns)
        self._name(TensorNames(["bankGap", "more", "blocks", *reserved]))

    def of(self, program: Program) -> dict[Slot, Buffer]:
        return self._of.get(program, {})

    def bytes(self, column: Column, short: bool = False) -> int:
        """For each element of a tile, or for each result of a group."""
        return sum(buffer.width for buffer in self.buffers if buffer.short == short and column in buffer.columns)

    def _assign(self, program: Program, busy: Iterable[Buffer]) -> None:
        if program in self._of:
            return
        found: dict[Slot, Buffer] = {}
        taken = {buffer for buffer in busy if buffer.fill is None}
        for is_apt in (_same_name, _both_temporary, None):
            for slot in (slot for slot in program.slots if slot not in found):
                fitting = (b for b in self.buffers if b not in taken and b.serves(slot))
                buffer = next((b for b in fitting if (is_apt(b.firsts[0], slot) if is_apt else self.mixing)), None)
                if buffer is None and is_apt is None:
                    buffer = Buffer("", slot.width, slot.side, slot.short, slot.fill, slot.dtype)
                    self.buffers.append(buffer)
                if buffer is not None:
                    housemates = [other for other in program.slots if other.home == slot.home]
                    found |= dict.fromkeys(housemates, buffer)
                    buffer.firsts.append(next((s for s in housemates if not s.temporary), slot))
                    taken.add(buffer)
        self._of[program] = found

    def _use(self, program: Program, column: Column) -> None:
        fp32 = [camel_case(name) for name, dtype in column.dtypes.items() if dtype == "float32"]
        for slot, buffer in self._of[program].items():
            tile = slot.stands_for.name.removesuffix("Local").removesuffix("Result") if slot.stands_for else ""
            if tile not in fp32 and column not in buffer.columns:
                buffer.columns.append(column)

    def _pack(self, columns: list[Column]) -> None:
        stand_ins = {b for slots in self._of.values() for slot, b in slots.items() if slot.stands_for}
        loose = [b for b in self.buffers if not (b.short or b.fill or b in stand_ins)]
        at = 0
        for buffer in sorted(loose[max(MAX_BUFFERS - len(self.buffers) + len(loose), 0) :], key=lambda b: -b.width):
            buffer.offset, buffer.columns, at = at, columns, at + buffer.width

    def _name(self, names: TensorNames) -> None:
        """Buffers of different columns can have one name. Otherwise a name that would fit several goes to none."""
        wanted = {buffer: buffer.named_for for buffer in self.buffers}
        for buffer, name in wanted.items():
            others = (b for b in self.buffers if b is not buffer and any(s.name == name for s in b.firsts))
            apart = all(wanted[b] == name and not any(c in buffer.columns for c in b.columns) for b in others)
            buffer.is_temporary = not (buffer.fill or (name and apart))
        given: dict[str, str] = {}
        for buffer in sorted(self.buffers, key=lambda buffer: buffer.is_temporary):
            if buffer.is_temporary or buffer.fill:
                buffer.name = names.new(wanted[buffer] if buffer.fill else temporary(buffer.dtype))
            else:
                buffer.name = given[wanted[buffer]] = given.get(wanted[buffer]) or names.new(wanted[buffer])


def plan_scratch(variants: Sequence[Variant], spare: Spare, reserved: Sequence[str]) -> Scratch:
    """Each name has its own buffer where that takes no more of the UB."""
    mixed, own = (Scratch(variants, spare, reserved, mixing) for mixing in (True, False))
    same_bytes = all(
        own.bytes(v.column, short) <= mixed.bytes(v.column, short) for v in variants for short in (False, True)
    )
    return own if same_bytes and len(own.buffers) <= len(mixed.buffers) + _MOST_EXTRA <= MAX_BUFFERS else mixed


def _same_name(a: Slot, b: Slot) -> bool:
    return a.name == b.name and not a.temporary


def _both_temporary(a: Slot, b: Slot) -> bool:
    return a.temporary and b.temporary
