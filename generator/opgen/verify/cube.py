"""A user's kernel under several legal Matmul tilings, since the library's own choice cannot be known."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from opgen.cpu.findings import finding
from opgen.cpu.request import Reply
from opgen.i18n import _
from opgen.report.verdict import CaseResult

TILINGS = 4  # that cpu/runtime/cube/tiling.cpp has
_SHOWN = ("usedCoreNum", "singleCoreM", "singleCoreN", "baseM", "baseN", "stepM", "stepN", "iterateOrder")
_DEPEND_ON_IT = ("wrong-result", "out-of-bounds", "unwritten-output", "cross-core-race", "uninitialised-read")


@dataclass(frozen=True)
class Tiled:
    """The first tiling that a run's host made, and what the run gave."""

    fields: Mapping[str, int]
    digest: bytes | None  # None where the order of additions may change it

    @classmethod
    def of(cls, reply: Reply) -> Tiled | None:
        if (fields := reply.get("cube_tiling")) is None:
            return None
        is_fixed = reply.outputs is not None and not fields["splitsK"]
        return cls(fields, hashlib.sha1(b"".join(map(bytes, reply.outputs or ()))).digest() if is_fixed else None)

    @property
    def text(self) -> str:
        return ", ".join(f"{name} {self.fields[name]}" for name in _SHOWN)


def _explained(result: CaseResult, sentence: str) -> CaseResult:
    found = (f.with_more(sentence) if f.is_error and f.code in _DEPEND_ON_IT else f for f in result.findings)
    return replace(result, findings=tuple(found))


def under_each_tiling(
    first: CaseResult, tiled: Tiled, attempt: Callable[[int], tuple[CaseResult, Tiled | None]]
) -> CaseResult:
    """The first result that is wrong, or else the one that was given."""
    if not first.ok:
        return _explained(
            first,
            _("The tiling is a legal one of opgen's, not the library's own, which cannot be known: {0}.", tiled.text),
        )
    for number in range(1, TILINGS):
        result, own = attempt(number)
        if own is None:
            continue
        differs = None not in (own.digest, tiled.digest) and own.digest != tiled.digest
        if differs and not any(f.is_error and f.code != "wrong-result" for f in result.findings):
            result = replace(result, findings=(*result.findings, finding("tiling-changes-result")))
        if not result.ok:
            return _explained(
                result,
                _(
                    "That is under a legal tiling of opgen's, not the library's own, which cannot be known: {0}. "
                    "Under {1} it passes.",
                    own.text,
                    tiled.text,
                ),
            )
    return first
