"""How long things take on a chip. timings.yaml has each value, with the record behind it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opgen.base.files import shipped_yaml
from opgen.targets.socs import Chip

USUAL_ERROR, WORST_ERROR = 1.25, 1.6  # the band that benchmarks/calibration.py holds the model to


@dataclass(frozen=True)
class CoreTiming:
    """In cycles, unless said otherwise. The model reads these in this order."""

    copy_rate: float  # bytes a cycle, between one core and GM
    copy_issue: float  # the least that a copy keeps its unit
    row_cycles: float  # the least for each piece of it that lies by itself in GM
    read_latency: float  # until its data is there, while the unit goes on
    write_latency: float
    unaligned: float  # a factor, for a piece that starts off a multiple of 256 bytes
    same_lines: float  # a factor, where all cores read the same bytes at once
    vector_start: float
    two_sources: float  # the least for a repeat that reads two tensors
    bank_conflict: float  # a repeat whose sources share a bank group
    write_conflict: float  # a repeat whose result is out of step with a source in its bank
    reduction_start: float  # on top of vector_start
    ub_access: float  # by the scalar unit
    gm_access: float
    sync_all: float
    load_rate: float  # bytes a cycle, from L1 to L0
    half_macs: float  # a cycle; int8 has twice as many
    float_macs: float
    cube_share: float  # of those, that a product reaches


@dataclass(frozen=True)
class Timing:
    core: CoreTiming
    vector_table: dict[str, list[float]]  # cycles a repeat, for 16 bits and for others. Any other call takes 1
    is_calibrated: bool
    launch_us: float
    block_us: float  # for each block that is launched
    memory_gb_per_s: float  # for reads that miss L2
    l2_gb_per_s: float
    write_back: float  # how much dearer than a read it is when a written line must leave L2


@cache
def timing_of(chip: Chip) -> Timing:
    table = shipped_yaml(Path(__file__).with_name("timings.yaml"))
    rows = {**table["ascend910b"], **table[chip.soc.name], **table.get(chip.name, {})}
    values = {name: value for name, (value, _basis) in rows.items()}
    for name in ("memory_gb_per_s", "l2_gb_per_s"):
        values[name] = values[name] or chip.cores * values["copy_rate"] * chip.mhz / 1e3
    return Timing(CoreTiming(**{name: values.pop(name) for name in CoreTiming.__dataclass_fields__}), **values)
