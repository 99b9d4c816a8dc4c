"""What to change. Each change is tried on the run's load, and those that the model says would pay are given."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from opgen.explain.cost import Cost
from opgen.explain.load import Load
from opgen.explain.trace import COPY_IN, COPY_OUT, SCALAR, VECTOR, Shared
from opgen.i18n import _

Change = tuple[str, Load]
_WORTH_IT, _MOST = 1.08, 3
_LANES = 64  # that a vector call takes in a cycle


def _size(count: float) -> str:
    return f"{count / 1024:.3g} KiB" if count >= 1024 else f"{count:.0f} B"


def _scaled(load: Load, factor: float, *units: int) -> Load:
    return replace(load, busy=tuple(own * factor if unit in units else own for unit, own in enumerate(load.busy)))


def _longer_tiles(cost: Cost) -> Iterator[Change]:
    load, tile, tiles = cost.load, cost.tile_bytes, cost.share(cost.slowest).copies
    timing, used = load.timing.core, cost.trace.counts["ub_bytes"]
    queued = min((b.end - b.start for b in cost.trace.buffers if b.role != "scratch"), default=0)
    room = max(cost.chip.soc.ub_safe / max(used, 1), queued / max(tile, 1))
    latency = min(load.waiting, tiles * (timing.read_latency + timing.write_latency))

    def by(factor: int) -> Load:
        saved = 1 - 1 / factor
        busy = tuple(own - starting * saved for own, starting in zip(load.busy, cost.slowest.starting, strict=True))
        return replace(load, busy=busy, waiting=load.waiting - latency * saved)

    if factors := [2**power for power in range(1, 12) if 2**power <= min(room, tiles)]:
        factor = next(own for own in factors if by(own).total_us < 1.03 * by(factors[-1]).total_us)
        yield _("tiles of {0} in place of {1}", _size(tile * factor), _size(tile)), by(factor)


def _other_cores(cost: Cost) -> Iterator[Change]:
    load, used = cost.load, sum(1 for core in cost.trace.cores if any(core.busy))
    fixed = min(load.waiting, load.timing.core.read_latency + load.timing.core.write_latency)

    def on(cores: int) -> Load:
        share = used / cores
        busy = tuple(own * share for own in load.busy)
        return replace(load, blocks=cores, busy=busy, waiting=fixed + (load.waiting - fixed) * share)

    best = min(range(1, cost.chip.cores + 1), key=lambda cores: on(cores).total_us)
    if best != used:
        yield _("{0} cores in place of {1}", best, used), on(best)


def _changes(cost: Cost) -> Iterator[Change]:
    load, counts, shared = cost.load, cost.trace.counts, cost.load.shared
    if not cost.uses_cube:
        yield from _other_cores(cost)
        yield from _longer_tiles(cost)
    queues = Counter(cost.buffer_name(buffer) for buffer in cost.trace.buffers if buffer.role == "in")
    if 1 in queues.values() and (tiles := cost.share(cost.slowest).copies) > 1:
        yield _("two buffers for each queue"), replace(load, waiting=load.waiting / tiles)
    if counts["unaligned_bytes"]:
        factor = 1 - counts["unaligned_bytes"] * (load.timing.core.unaligned - 1) / (shared.loaded + shared.stored)
        lighter = replace(_scaled(load, factor, COPY_IN, COPY_OUT), shared=Shared(*(own * factor for own in shared)))
        yield _("copies that start on 512-byte offsets"), lighter
    if cost.chip.soc.has("SetL2CacheHint") and shared.loaded < 1.1 * shared.missed:
        past = shared._replace(missed=0, read_past=shared.read_past + shared.missed)
        yield _("SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE) on the inputs"), replace(load, shared=past)
    if counts["conflict_cycles"]:
        factor = counts["vector_cycles"] / (counts["vector_cycles"] + counts["conflict_cycles"])
        yield _("the sources of each call 256 bytes apart, modulo 512"), _scaled(load, factor, VECTOR)
    if counts["scalar_accesses"]:
        yield _("vector calls in place of GetValue and SetValue"), _scaled(load, 1 / _LANES, SCALAR)


def advice(cost: Cost) -> list[tuple[str, float]]:
    """Each change, and how many times as fast the kernel would be with that one alone. The best comes first."""
    gains = ((change, cost.load.total_us / load.total_us) for change, load in _changes(cost))
    return sorted((pair for pair in gains if pair[1] >= _WORTH_IT), key=lambda pair: -pair[1])[:_MOST]
