"""The trace of one launch, as cpu/runtime/trace.cpp writes it. Times are modelled, in cycles."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from opgen.i18n import _

# In the order of the model's Unit.
UNITS = (_("scalar"), _("compute"), _("copy in"), _("copy out"), _("L1 to L0"), _("cube"), _("cube's copy out"))
SCALAR, VECTOR, COPY_IN, COPY_OUT, LOAD, CUBE, CUBE_OUT = range(len(UNITS))


class Run(NamedTuple):
    """Tiles of one length that follow each other."""

    offset: int
    bytes: int
    tiles: int


class Traffic(NamedTuple):
    tensor: str
    written: bool
    bytes: int
    copies: int
    runs: list[Run]  # only the first few dozen


class Core(NamedTuple):
    cycles: float
    busy: list[float]  # by unit
    starting: list[float]  # the part of that which went on starting calls
    traffic: list[Traffic]


class Event(NamedTuple):
    unit: int
    slot: int  # which of its queue's buffers
    start: float
    end: float


class Buffer(NamedTuple):
    role: str  # in, out or scratch
    start: int
    end: int
    file: str
    line: int


class Line(NamedTuple):
    file: str
    line: int
    unit: int
    cycles: float


class Tensor(NamedTuple):
    name: str
    bytes: int
    element_size: int
    is_operand: bool  # an input or output, as opposed to workspace or tiling data


class Shared(NamedTuple):
    """Bytes of all cores. Those of unaligned copies weigh more."""

    loaded: float
    stored: float
    missed: float  # brought into L2 by reads
    dirtied: float
    read_past: float  # with L2 bypassed
    written_past: float


@dataclass(frozen=True)
class Trace:
    blocks: int
    counts: Mapping[str, float]
    cores: list[Core]
    tensors: list[Tensor]
    lines: list[Line]
    events: list[Event]  # these two are the first block's
    buffers: list[Buffer]
    shared: Shared

    @classmethod
    def read(cls, row: Mapping[str, Any]) -> Trace:
        def traffic(tensor: str, written: int, count: int, copies: int, runs: list[list[int]]) -> Traffic:
            return Traffic(tensor, bool(written), count, copies, [Run(*run) for run in runs])

        return cls(
            row["blocks"],
            row["counts"],
            [
                Core(cycles, busy, starts, [traffic(*one) for one in moved])
                for cycles, busy, starts, moved in row["cores"]
            ]
            or [Core(0, [0] * len(UNITS), [0] * len(UNITS), [])],  # a cube core that did nothing is not listed
            [Tensor(*one) for one in row["tensors"]],
            [Line(*one) for one in row["lines"]],
            [Event(*one) for one in row["events"]],
            [Buffer(*one) for one in row["buffers"]],
            Shared(*row["l2"]),
        )
