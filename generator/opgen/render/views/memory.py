"""The order in which Init gives out the UB: one side of the banks, a gap, the other side, and then the small things."""

from __future__ import annotations

import itertools
import textwrap
from dataclasses import dataclass

from opgen.lowering.banks import BANK_GAP, side_of_input
from opgen.lowering.scratch import Buffer
from opgen.patterns.plan import KernelPlan
from opgen.render.views.code import cpp_type, operand
from opgen.render.views.streams import Queue, Stream
from opgen.render.views.types import Types, any_of
from opgen.spec.model import Input


@dataclass(frozen=True)
class Allocation:
    member: str
    bytes: str  # for each element; the gap has none
    queue: Queue | None = None
    short: bool = False
    condition: str = ""  # on the dtypes
    fill: str = ""
    type: str = ""  # of the fill


@dataclass(frozen=True)
class Group:
    condition: str
    allocations: tuple[Allocation, ...]
    is_else: bool  # of the group before, when the kernel has just these two cases


class Memory:
    def __init__(self, plan: KernelPlan, queues: list[Queue], sums: list[Stream], types: Types) -> None:
        self.plan, self.types = plan, types
        sides: list[list[Allocation]] = [[], [], [], []]  # then what would shift the sides, and what is short
        for queue in queues:
            short = queue.streams[0].tensor in plan.short_stores
            side = 3 if short else 0 if queue.packed else self._side(queue.streams[0])
            sides[side].append(Allocation(f"{queue.name}Queue_", queue.bytes_before(), queue, short))
        for stream in sums:
            sides[1 - self._side(stream)].append(Allocation(f"{stream.name}SumBuf_", f"sizeof({stream.sum_type})"))
        for buffer in (buffer for buffer in plan.scratch.buffers if buffer.offset is None):
            sides[3 if buffer.short else 2 if buffer.width == 1 else buffer.side].append(self._allocation(buffer))
        if more := sum(buffer.width for buffer in plan.scratch.buffers if buffer.offset is not None):
            sides[2].append(Allocation("moreBuf_", str(more)))
        gap = [Allocation("bankGapBuf_", "")] * bool(sides[1])
        near, far, odd, small = (sorted(side, key=lambda allocation: allocation.condition) for side in sides)
        self.allocations = [*near, *gap, *far, *odd, *small]
        self.gap_bytes = BANK_GAP * len(gap)

    def _side(self, stream: Stream) -> int:
        names = [tensor.name for tensor in self.plan.spec.inputs]
        is_read = isinstance(stream.tensor, Input) and self.plan.spec.formula
        return side_of_input(stream.tensor.name, names) if is_read else 0

    def _allocation(self, buffer: Buffer) -> Allocation:
        tests = list(dict.fromkeys(map(self.types.kernel_test, buffer.columns)))
        others = [test for test in dict.fromkeys(map(self.types.kernel_test, self.types.columns)) if test not in tests]
        condition = "" if not others else any_of(tests)
        if len(others) == 1 < len(tests) and "&&" not in others[0]:
            condition = f"!{others[0]}"
        fill, element = operand(buffer.fill) if buffer.fill else "", cpp_type(buffer.dtype)
        return Allocation(f"{buffer.name}Buf_", f"sizeof({element})", None, buffer.short, condition, fill, element)

    @property
    def groups(self) -> list[Group]:
        """Runs with the same condition."""
        cases, found = set(map(self.types.kernel_test, self.types.columns)), list[Group]()
        for test, run in itertools.groupby(self.allocations, lambda one: one.condition):
            is_else = bool(found) and not found[-1].is_else and {found[-1].condition, test} == cases
            found.append(Group(test, tuple(run), is_else))
        return found

    def buffer_lines(self, own: str) -> list[str]:
        """The TBufs' names, with the pattern's own, as many to a declaration as fit."""
        names = [one.member for one in self.allocations if not one.queue]
        names += [f"{name}Buf_" for name in self.plan.results] + own.split()
        return [line.rstrip(",") for line in textwrap.wrap(", ".join(dict.fromkeys(names)), 88, break_long_words=False)]
