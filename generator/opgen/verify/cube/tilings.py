"""A user's kernel under several legal Matmul tilings, since the library's own choice cannot be known."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from opgen.cpu.findings import Finding, finding
from opgen.cpu.request import Array, Reply
from opgen.i18n import _
from opgen.report.verdict import CaseResult

TILINGS = 4  # that cpu/runtime/cube/tiling.cpp has
_SHOWN = ("usedCoreNum", "singleCoreM", "singleCoreN", "baseM", "baseN", "stepM", "stepN", "iterateOrder")
_DEPEND_ON_IT = ("wrong-result", "out-of-bounds", "unwritten-output", "cross-core-race", "uninitialised-read")
_CELL = 16
_LEGAL = _("The tiling is a legal one of opgen's, not the library's own, which cannot be known")


def _checksums(output: Array, rows: int, cols: int) -> Array:
    """One for each 16 x 16 cell of C, or a single one for an output of another size."""
    raw = output.view(np.uint8)
    is_c = raw.size in (rows * cols * width for width in (1, 2, 4))
    grid = raw.view(f"u{raw.size // (rows * cols)}").reshape(rows, cols) if is_c else raw.reshape(1, -1)
    weighted = grid * np.random.default_rng(0).integers(2**32, size=grid.shape, dtype=np.uint32)
    if not is_c:
        return np.array([[weighted.sum()]])
    return np.add.reduceat(np.add.reduceat(weighted, range(0, rows, _CELL)), range(0, cols, _CELL), axis=1)


@dataclass(frozen=True)
class Tiled:
    """The first tiling that a run's host made, and what the run gave."""

    fields: Mapping[str, int]
    checksums: Array | None  # None where the order of additions may change the result

    @classmethod
    def of(cls, reply: Reply) -> Tiled | None:
        if (fields := reply.get("cube_tiling")) is None:
            return None
        is_fixed = reply.outputs and not fields["splitsK"]
        return cls(
            fields, _checksums(reply.outputs[0], fields["M"], fields["N"]) if reply.outputs and is_fixed else None
        )

    @property
    def text(self) -> str:
        return ", ".join(f"{name} {self.fields[name]}" for name in _SHOWN)

    def differences(self, other: Tiled) -> list[Finding]:
        if self.checksums is None or other.checksums is None or np.array_equal(self.checksums, other.checksums):
            return []
        found = finding("tiling-changes-result")
        if self.checksums.size == 1 or self.checksums.shape != other.checksums.shape:
            return [found]
        blocks = self.checksums != other.checksums
        for axis, base in enumerate(("baseM", "baseN")):
            blocks = np.logical_or.reduceat(blocks, range(0, blocks.shape[axis], self.fields[base] // _CELL), axis)
        return [found.with_more(_("{0} of the {1} blocks of C differ.", int(blocks.sum()), blocks.size))]


def _faults(result: CaseResult) -> list[Finding]:
    return [found for found in result.findings if found.is_error and not found.is_of_inference]


def _explained(result: CaseResult, sentence: str) -> CaseResult:
    found = (f.with_more(sentence) if f.is_error and f.code in _DEPEND_ON_IT else f for f in result.findings)
    return replace(result, findings=tuple(found))


def with_tiling(result: CaseResult, tiled: Tiled) -> CaseResult:
    return _explained(result, _("{0}: {1}.", _LEGAL, tiled.text))


def under_each_tiling(
    first: CaseResult, tiled: Tiled, attempt: Callable[[int], tuple[CaseResult, Tiled | None]]
) -> CaseResult:
    """The first result that is wrong, or else the one that was given."""
    if _faults(first):
        return with_tiling(first, tiled)
    for result, own in map(attempt, range(1, TILINGS)):
        if own is None:
            continue
        if all(found.code == "wrong-result" for found in _faults(result)) and (differences := own.differences(tiled)):
            kept = (found for found in result.findings if found not in _faults(result))
            result = replace(result, findings=(*kept, *differences))
        if _faults(result):
            return _explained(result, _("{0}: {1}. The kernel passes with {2}.", _LEGAL, own.text, tiled.text))
    return first
