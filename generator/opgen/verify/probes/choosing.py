"""Which probes an operator gets, and which of its cases they start from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from opgen.cpu.findings import Finding
from opgen.verify.blame import Seen
from opgen.verify.probes import Probe
from opgen.verify.probes.large import too_many_blocks, wrapped_sizes
from opgen.verify.probes.refusals import refusals
from opgen.verify.probes.unknown_shapes import unknown_shapes
from opgen.verify.runners.opdef import OpDefRunner
from opgen.verify.trial import Trial

Question = Callable[[], Iterable[Finding]]
_MOST_PATHS = 4


def questions(
    trial: Trial, runs: Sequence[Seen], is_first: bool, harsh: bool, note: Callable[[str], None]
) -> Iterator[Question]:
    """The host code is much the same for every column, so most are asked of the first alone."""
    if not isinstance(runner := trial.runner, OpDefRunner):
        return
    passed = (seen for seen in runs if seen.result.ran and seen.result.ok and not seen.case.lists)
    probes = [(probe, seen) for seen in passed if (probe := Probe(trial, runner, seen.case)).whole[:1] > (1,)]
    probes = [(probe, seen) for probe, seen in probes if min(probe.whole) > 0]
    if syncing := [(probe, seen.most_blocks) for probe, seen in probes if seen.most_blocks]:
        yield partial(too_many_blocks, *syncing[-1])
    if not (is_first and probes):
        return
    plain, seen = min(
        probes, key=lambda p: (len(p[0].whole) != 2, min(p[0].whole) < 4, len({*p[0].free.values()}), p[1].case.size)
    )
    if not any(tensor.kind == "dynamic" for tensor in runner.spec.tensors):
        yield partial(unknown_shapes, plain, seen.inferred)
    if runner.described and min(plain.whole) >= 4:
        yield partial(refusals, plain, seen.inferred)
    by_path = sorted(probes, key=lambda pair: pair[0].whole[-1]) if harsh else ()
    longest = {(seen.result.tiling_key, len({*probe.free.values()})): probe for probe, seen in by_path}
    yield from (partial(wrapped_sizes, probe, note) for probe in [*longest.values()][:_MOST_PATHS])
