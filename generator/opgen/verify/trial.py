"""One kernel held to an oracle: a case's inputs, what should come out, and the verdict on what does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from opgen.base.errors import InputError
from opgen.cpu.findings import Finding, finding
from opgen.cpu.request import Options, Reply
from opgen.i18n import _
from opgen.report.verdict import CaseResult
from opgen.verify.cases import Case, CaseSource, Guess
from opgen.verify.defaults import default_cases, default_oracle
from opgen.verify.oracles import Expected, Oracle
from opgen.verify.oracles.compare import Comparison
from opgen.verify.runners import Runner
from opgen.verify.settings import Settings

# What a right kernel does when it takes one input's size from another input's shape.
_FROM_WRONG_SHAPES = ("past-tensor", "unwritten-output", "garbage-in-output", "negative-count")


@dataclass(frozen=True)
class Run:
    """A case that has run, before it is judged."""

    case: Case
    options: Options
    inputs: dict[str, Any]
    expected: Sequence[Expected]
    reply: Reply


def _allowing_for(guess: Guess, findings: list[Finding]) -> list[Finding]:
    """What a wrong guess would explain is no fault of the operator."""

    def allowed(found: Finding) -> Iterator[Finding]:
        if guess is not Guess.NONE and found.rule == "host-refuses":
            yield found.under("host-refuses-guess")
        elif guess is Guess.EQUAL_SHAPES and found.is_error and found.rule in _FROM_WRONG_SHAPES:
            yield from (replace(found, severity="warning"), finding("equal-shapes-guessed"))
        else:
            yield found

    return [one for found in findings for one in allowed(found)]


@dataclass(frozen=True)
class Trial:
    runner: Runner
    oracle: Oracle
    source: CaseSource
    seed: int = 0

    @classmethod
    def of(cls, runner: Runner, settings: Settings) -> Trial:
        oracle = settings.oracle(runner) if settings.oracle else default_oracle(runner)
        source = settings.cases(runner) if settings.cases else default_cases(runner, settings)
        return cls(runner, oracle, source, settings.seed)

    def run(self, case: Case, options: Options) -> Run:
        try:
            inputs = self.source.inputs(case, self.seed)
            expected = self.oracle.expected(inputs, case.attrs)
        except (ValueError, IndexError) as error:
            raise InputError.at(
                "--shape", _("the formula has no value for the shapes {0}: {1}.", dict(case.shapes), error)
            ) from None
        reply = self.runner.call(inputs, case.attrs, options, [item.result.shape for item in expected])
        return Run(case, options, inputs, expected, reply)

    def judged(self, run: Run, measure: bool = False) -> CaseResult:
        runner, case, expected, reply = self.runner, run.case, run.expected, run.reply
        found = [*reply.findings, *runner.inferred_wrongly(reply, {item.name: item.result.shape for item in expected})]
        checked = bool(expected) and reply.outputs is not None and not any(f.is_error for f in found)
        found, measured = _allowing_for(case.guess, found), []
        for (port, actual), item in zip(runner.arrays(reply), expected if checked else (), strict=False):
            dtype, ordinary = runner.column.dtypes[port], case.values == "ordinary"
            comparison = Comparison(item, dtype, runner.chip.soc.saturates, run.options.saturate_float)
            found += comparison.judge(actual, ordinary)
            measured += [comparison.measure(actual, ordinary)] if measure else []
        shapes = {
            name: None if value is None else [a.shape for a in value] if isinstance(value, list) else value.shape
            for name, value in run.inputs.items()
        }
        return CaseResult(
            runner.spec.op, runner.chip.soc.name, runner.column.dtypes, shapes, case.attrs, case.values, tuple(found),
            reply.outputs is not None, checked, reply.get("key"), reply.get("blocks", 0), reply.get("counts", {}),
            tuple(measured), reply.get("skipped", False),
        )  # fmt: skip
