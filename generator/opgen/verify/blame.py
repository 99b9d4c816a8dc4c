"""Whether a failure is the operator's, or may come from a guess of opgen's.

A guess about shapes is settled by how far the kernel reaches into each tensor in a plain case. One that reads as much
of every input, and fills its outputs, takes them to be as long as opgen made them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from opgen.cpu.findings import Finding, finding
from opgen.cpu.request import Shape
from opgen.report.verdict import CaseResult
from opgen.verify.cases import Case, Guess
from opgen.verify.cube.tilings import Tiled
from opgen.verify.runners import Runner
from opgen.verify.trial import Run

# No shape or value makes a right operator commit these.
_NEVER_GUESSED = ("compile-error", "device-compiler", "unsupported-on-soc", "queue-misuse", "missing-sync")
_NEVER_GUESSED_RULES = (
    "wrong-dtype",
    "not-the-tiling",
    "tiling-too-long",
    "tiling-too-short",
    "too-many-buffers",
    "sync-all-vector-only",
    "sync-all-with-cube",
    "matmul-kernel-type",
    "matmul-transpose",
    "matmul-host-differs",
    "matmul-workspace",
)
_LIBRARY_LIMIT = "the Matmul library takes"  # as generated tiling says it
_NO_FAULT = ("not-modelled", "reference", "guessed")
_LEAST_TELLING = 1024  # elements; in a smaller tensor, one rounded-up copy is a large share
_ALIKE = 0.75


@dataclass(frozen=True)
class Seen:
    """What is kept of a run."""

    case: Case
    result: CaseResult
    reach: Mapping[str, float]  # by tensor: the furthest byte that the kernel touched, as a share of the length
    odd_rank: bool  # the host code reads an axis that the shape lacks, or only some of those that it has
    inferred: Mapping[str, Shape | None]  # by output
    most_blocks: int = 0  # that may run, if the kernel called SyncAll
    tiled: Tiled | None = None  # if the host tiled for Matmul

    @classmethod
    def of(cls, runner: Runner, run: Run, result: CaseResult) -> Seen:
        reach = {one.port: one.end / one.size for one in run.reply.reach if one.size}
        odd_rank, most_blocks = run.reply.get("odd_rank", False), run.reply.get("most_blocks", 0)
        return cls(run.case, result, reach, odd_rank, runner.inferred(run.reply), most_blocks, Tiled.of(run.reply))

    @property
    def is_refused(self) -> bool:
        return any(found.rule == "host-refuses" for found in self.result.findings)

    @property
    def timed_out(self) -> bool:
        return any(found.rule in ("timeout", "polls") for found in self.result.findings)

    @property
    def is_telling(self) -> bool:
        return self.case.size >= _LEAST_TELLING and bool(self.reach)

    def reads_alike(self, inputs: Sequence[str]) -> bool:
        if self.result.ok and self.result.values_checked:
            return True
        shares = [self.reach.get(name, 0) for name in inputs if name not in self.case.absent]
        return self.is_telling and min(shares, default=1) > _ALIKE * max(shares, default=0)

    def fills(self, output: str) -> bool:
        """Writing nothing, or as little as it reads, is no matter of the output's shape either."""
        share, read = self.reach.get(output, 0), max((self.reach.get(name, 0) for name in self.case.shapes), default=0)
        alike = any(_ALIKE * other <= share <= other / _ALIKE for other in (1, read))
        return self.is_telling and (alike or share == 0)


def _could_be_guessed(found: Finding) -> bool:
    return found.is_error and found.code not in (*_NEVER_GUESSED, *_NO_FAULT) and found.rule not in _NEVER_GUESSED_RULES


def _doubts(seen: Seen, witnesses: Callable[[], Sequence[Seen]]) -> Iterator[Finding]:
    case = seen.case
    has_own_shapes = case.origin is not None and any(tensor.shapes for tensor in case.origin.tensors.values())

    def is_settled(test: Callable[[Seen], bool]) -> bool:
        return test(seen) if has_own_shapes else any(map(test, witnesses()))

    if (inputs := case.guesses.get(Guess.SHAPES, ())) and not is_settled(lambda one: one.reads_alike(inputs)):
        yield finding("guessed-shapes", ", ".join(inputs), inputs[0], inputs[-1])
    for name in case.guesses.get(Guess.OUTPUTS, ()):
        inferred = seen.inferred.get(name)
        if inferred is not None and not seen.reach:  # it died or hung, and nothing speaks against InferShape
            continue
        if case.outputs.get(name) != (inferred,) and not is_settled(partial(Seen.fills, output=name)):
            yield finding(
                "guessed-output" if inferred is None and name not in case.outputs else "inferred-output", name
            )
    if Guess.RANK in case.guesses and seen.odd_rank:
        yield finding("guessed-rank")
    if names := case.guesses.get(Guess.ATTRS):
        yield finding("guessed-attrs", ", ".join(names), names[0])
    if names := case.guesses.get(Guess.INDICES):
        yield finding("guessed-indices", ", ".join(names), names[0])
    if names := case.guesses.get(Guess.STRAYS):
        yield finding("stray-indices", ", ".join(names), names[0])


def verdict(seen: Seen, must_accept: bool, witnesses: Callable[[], Sequence[Seen]]) -> CaseResult:
    """`must_accept`: an opgen.yaml says that the operator takes whatever its formula allows."""
    result, case = seen.result, seen.case
    if seen.is_refused:
        is_past_the_library = any(_LIBRARY_LIMIT in str(found.message) for found in result.findings)
        if not is_past_the_library and (
            must_accept or (case.is_demanded and not case.guesses.keys() - {Guess.OUTPUTS})
        ):
            return result
        told = () if is_past_the_library and not case.is_demanded else result.findings[-1:]
        return replace(result, findings=tuple(f.under("host-refuses-guess") for f in told), left_out="refused")
    doubted = [found for found in result.findings if _could_be_guessed(found)]
    doubts = list(_doubts(seen, witnesses)) if doubted else []
    if doubts and Guess.ATTRS not in case.guesses:  # buffers that fit at no shape are too large whatever the shapes
        rules = [{found.rule for found in one.result.findings} for one in witnesses() if not one.is_refused]
        doubted = [f for f in doubted if f.rule != "ub-overflow" or not rules or any(f.rule not in r for r in rules)]
    if not (doubts and doubted):
        return result
    findings = (replace(found, severity="warning") if found in doubted else found for found in result.findings)
    return replace(result, findings=(*findings, *doubts), source="guessed")
