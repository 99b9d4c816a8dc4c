"""Whether failures that begin at some size come from a parameter of 8 or 16 bits."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from opgen.cpu.findings import Faulty
from opgen.cpu.request import Options
from opgen.verify.blame import Seen
from opgen.verify.oracles import Unanswered
from opgen.verify.trial import Trial

_SYMPTOMS = ("wrong-result", "unwritten-output", "uninitialised-read", "out-of-bounds", "cross-core-race")
_LEAST = 2048  # elements; nothing wraps in a smaller tensor


def with_wraps_named(trial: Trial, runs: Sequence[Seen], options: Options) -> list[Seen]:
    failed = [seen for seen in runs if any(f.is_error and f.code in _SYMPTOMS for f in seen.result.findings)]
    least = min(failed, key=lambda seen: seen.case.size, default=None)
    wraps = []
    if least and least.case.size >= _LEAST and (wide := trial.runner.widened()):
        with suppress(Faulty, Unanswered):
            reply = replace(trial, runner=wide).run(least.case, options).reply
            wraps = [found for found in reply.findings if found.rule == "parameter-wraps"]

    def named(seen: Seen) -> Seen:
        own = [f.under("unwritten-by-wrap") if f.rule == "unwritten-output" else f for f in seen.result.findings]
        return replace(seen, result=replace(seen.result, findings=(*(wraps if seen is least else ()), *own)))

    return [named(seen) if wraps else seen for seen in runs]
