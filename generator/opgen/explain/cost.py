"""The figures of a run."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from opgen.base.files import read_source
from opgen.cpu.request import Reply
from opgen.explain.load import Load
from opgen.explain.trace import CUBE, SCALAR, UNITS, VECTOR, Buffer, Core, Line, Tensor, Trace, Traffic
from opgen.i18n import _
from opgen.targets.socs import Chip
from opgen.targets.timings import WORST_ERROR


@dataclass(frozen=True)
class Cost:
    chip: Chip
    trace: Trace
    root: Path
    warm: bool = False  # the inputs start in L2
    cube_tiling: Mapping[str, int] | None = None  # the first that the host made

    @classmethod
    def of(cls, chip: Chip, reply: Reply, root: Path, warm: bool = False) -> Cost:
        return cls(chip, Trace.read(reply.get("trace")), root, warm, reply.get("cube_tiling"))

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

    @cached_property
    def slowest(self) -> Core:
        """Cores that meet at the end take equally long, and then it is the busiest."""
        return max(self.trace.cores, key=lambda core: (round(core.cycles, -3), max(core.busy)))

    @cached_property
    def load(self) -> Load:
        busy, cycles = tuple(self.slowest.busy), max(core.cycles for core in self.trace.cores)
        cold = Load(self.chip, self.trace.blocks, busy, cycles - max(busy), self.trace.shared)
        return cold.warmed() if self.warm else cold

    @property
    def memory_bound_us(self) -> float:
        return self.load.memory_us(self.minimum_bytes)

    @property
    def uses_cube(self) -> bool:
        return self.trace.counts["mac_cycles"] > 0

    @property
    def mac_bound_us(self) -> float:
        cubes = self.chip.cores // 2 if self.chip.soc.split_cores else self.chip.cores
        return self.trace.counts["mac_cycles"] / cubes / self.chip.mhz

    @property
    def busy_us(self) -> dict[str, float]:
        return {unit: cycles / self.chip.mhz for unit, cycles in zip(UNITS, self.load.busy, strict=True)}

    @property
    def modelled_us(self) -> float:
        return self.load.modelled_us

    @property
    def band_us(self) -> tuple[float, float] | None:
        """Where a device's time should lie, launch included. None for a SoC with no published timings."""
        total = self.load.total_us
        return (total / WORST_ERROR, total * WORST_ERROR) if self.load.timing.is_calibrated else None

    @property
    def bound_by(self) -> str:
        unit, busy = max(self.busy_us.items(), key=lambda item: item[1])
        if self.load.traffic_us >= max(self.load.core_us, 0.7 * self.modelled_us):
            return _("GM bandwidth")
        return unit if busy > 0.7 * self.modelled_us else _("waiting between the stages")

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
            (line for line in self.trace.lines if line.unit in (SCALAR, VECTOR, CUBE)), key=lambda line: -line.cycles
        )[:5]

    def _cube_figures(self) -> dict[str, Any]:
        sizes = {key: self.trace.counts[key] for key in ("l1_bytes", "l0a_bytes", "l0b_bytes", "l0c_bytes")}
        return {**sizes, "mac_bound_us": self.mac_bound_us, "tiling": self.cube_tiling}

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
            "launch_us": self.load.launch_us,
            "total_us": self.load.total_us,
            "band_us": self.band_us,
            "warm": self.warm,
            **({"cube": self._cube_figures()} if self.uses_cube else {}),
            "bound_by": self.bound_by,
            "note": _("Counted on the CPU model. All times are modelled; none was measured on a device."),
        }
