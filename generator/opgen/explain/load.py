"""From what a launch asks of the chip to its modelled time. docs/performance.md gives the method and its limits."""

from __future__ import annotations

from dataclasses import dataclass, replace

from opgen.explain.trace import Shared
from opgen.targets.socs import Chip
from opgen.targets.timings import Timing, timing_of


@dataclass(frozen=True)
class Load:
    """`busy` and `waiting` are the slowest core's cycles, if it had the memory to itself."""

    chip: Chip
    blocks: int
    busy: tuple[float, ...]  # by unit
    waiting: float  # while its busiest unit is idle
    shared: Shared

    @property
    def timing(self) -> Timing:
        return timing_of(self.chip)

    @property
    def overflow(self) -> float:
        """The share of the lines brought in that L2 cannot keep."""
        return max(1 - (self.chip.l2_mib << 20) / max(self.shared.missed + self.shared.dirtied, 1), 0)

    def warmed(self) -> Load:
        """With the inputs in L2 at the start, as in a repeated run. They stay there only if everything fits."""
        return self if self.overflow else replace(self, shared=self.shared._replace(missed=0))

    def memory_us(self, size: float) -> float:
        return size / self.timing.memory_gb_per_s / 1e3

    def l2_us(self, size: float) -> float:
        return size / self.timing.l2_gb_per_s / 1e3

    @property
    def reads_us(self) -> float:
        far = self.shared.missed + self.shared.read_past
        return self.memory_us(far) + self.l2_us(max(self.shared.loaded - far, 0))

    @property
    def traffic_us(self) -> float:
        leaving = self.shared.dirtied * self.overflow + self.shared.written_past
        staying = self.shared.stored - self.shared.written_past
        return self.reads_us + self.l2_us(staying) + self.memory_us(leaving * self.timing.write_back)

    @property
    def core_us(self) -> float:
        return (max(self.busy) + self.waiting) / self.chip.mhz

    @property
    def modelled_us(self) -> float:
        """Reads that share the memory take longer, and a core that cannot overlap them still waits as much."""
        return max(self.core_us, self.traffic_us, self.reads_us + self.waiting / self.chip.mhz)

    @property
    def launch_us(self) -> float:
        return self.timing.launch_us + self.timing.block_us * self.blocks

    @property
    def total_us(self) -> float:
        return self.modelled_us + self.launch_us
