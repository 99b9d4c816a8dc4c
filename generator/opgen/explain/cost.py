"""The figures of a run. docs/performance.md gives the method and its limits."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from opgen.base.files import read_source
from opgen.explain.trace import UNITS, Buffer, Core, Line, Tensor, Trace, Traffic
from opgen.i18n import _
from opgen.targets.socs import Chip

LAUNCH_US, LAUNCH_US_FOR_ALL_CORES = 2.0, 18.0


@dataclass(frozen=True)
class Cost:
    chip: Chip
    trace: Trace
    root: Path

    @cached_property
    def touched(self) -> list[tuple[Tensor, bool]]:
        """Each input that is read and each output that is written. The second value is true for the latter."""
        moved = {(one.tensor, one.written) for core in self.trace.cores for one in core.traffic}
        return [
            (t, written)
            for written in (True, False)
            for t in self.trace.tensors
            if t.is_operand and (t.name, written) in moved
        ]

    @property
    def minimum_bytes(self) -> int:
        return sum(tensor.bytes for tensor, _ in self.touched)

    @cached_property
    def main(self) -> tuple[Tensor, bool]:
        """The tensor that shows best how the work is cut: the longest, and of several an output."""
        nothing = Tensor("", 0, 1, True), True
        return max(self.touched, key=lambda pair: pair[0].bytes // pair[0].element_size, default=nothing)

    @property
    def elements(self) -> int:
        return self.main[0].bytes // self.main[0].element_size

    def share(self, core: Core) -> Traffic:
        tensor, written = self.main
        nothing = Traffic(tensor.name, written, 0, 0, [])
        return next((one for one in core.traffic if (one.tensor, one.written) == (tensor.name, written)), nothing)

    @cached_property
    def tile_bytes(self) -> int:
        return max((run.bytes for core in self.trace.cores for run in self.share(core).runs), default=0)

    @property
    def slowest(self) -> Core:
        return max(self.trace.cores, key=lambda core: core.cycles)

    @property
    def memory_bound_us(self) -> float:
        return self.minimum_bytes / self.chip.bytes_per_us

    @property
    def traffic_us(self) -> float:
        return self.trace.counts["charged_bytes"] / self.chip.bytes_per_us

    @property
    def core_us(self) -> float:
        return self.slowest.cycles / self.chip.mhz

    @property
    def busy_us(self) -> dict[str, float]:
        return {unit: cycles / self.chip.mhz for unit, cycles in zip(UNITS, self.slowest.busy, strict=True)}

    @property
    def modelled_us(self) -> float:
        return max(self.traffic_us, self.core_us)

    @property
    def launch_us(self) -> float:
        return LAUNCH_US + LAUNCH_US_FOR_ALL_CORES * len(self.trace.cores) / 48

    @property
    def bound_by(self) -> str:
        unit, busy = max(self.busy_us.items(), key=lambda item: item[1])
        if self.traffic_us >= self.core_us:
            return _("GM bandwidth")
        return unit if busy > 0.7 * self.core_us else _("waiting between the stages")

    @cached_property
    def _sources(self) -> dict[str, list[str]]:
        places: list[Buffer | Line] = [*self.trace.buffers, *self.trace.lines]
        paths = {place.file: self.root / place.file for place in places}
        return {file: read_source(path).split("\n") if path.is_file() else [] for file, path in paths.items()}

    def source_of(self, place: Buffer | Line) -> str:
        return "".join(self._sources[place.file][place.line - 1 : place.line]).strip()

    def buffer_name(self, buffer: Buffer) -> str:
        named = re.search(r"InitBuffer\s*\(\s*(?:this->)?([\w\[\].]+)", self.source_of(buffer))
        return named[1] if named else buffer.role

    @property
    def costliest_lines(self) -> list[Line]:
        return sorted(
            (line for line in self.trace.lines if UNITS[line.unit] in UNITS[:2]), key=lambda line: -line.cycles
        )[:5]

    def as_json(self) -> dict[str, Any]:
        counts, size = self.trace.counts, self.main[0].element_size
        counted = (
            "ub_bytes",
            "gm_bytes_read",
            "gm_bytes_written",
            "vector_cycles",
            "conflict_cycles",
            "scalar_accesses",
        )
        return {
            "chip": self.chip.name,
            "cores_used": len(self.trace.cores),
            "blocks": self.trace.blocks,
            "elements": self.elements,
            "tile_elements": self.tile_bytes // size,
            "elements_by_core": [self.share(core).bytes // size for core in self.trace.cores],
            **{key: counts[key] for key in counted},
            "gm_bytes_minimum": self.minimum_bytes,
            "buffers": [
                {"name": self.buffer_name(b), "role": b.role, "offset": b.start, "bytes": b.end - b.start}
                for b in self.trace.buffers
            ],
            "modelled_us": self.modelled_us,
            "memory_bound_us": self.memory_bound_us,
            "launch_us": self.launch_us,
            "bound_by": self.bound_by,
            "note": _("Counted on the CPU model. All times are modelled; none was measured on a device."),
        }
