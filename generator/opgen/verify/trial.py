"""One kernel held to an oracle: a case's inputs, what should come out, and the verdict on what does."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opgen.base.errors import InputError
from opgen.cpu.findings import Finding, finding
from opgen.cpu.request import Array, Options, Reply, Shape
from opgen.i18n import _
from opgen.report.verdict import CaseResult, Measured
from opgen.verify.arrays import as_list
from opgen.verify.cases import Case, CaseSource, Guess
from opgen.verify.cases.data import RANGES, Data
from opgen.verify.cube.sums import CubeSum
from opgen.verify.in_place import unless_in_place
from opgen.verify.oracles import Expected, InParts, Oracle, Unanswered, parts_of
from opgen.verify.oracles.compare import Comparison
from opgen.verify.runners import Runner
from opgen.verify.settings import MAX_ELEMENTS

_BYTES_AN_ELEMENT = 48  # of the inputs: their float64 copies, the reference's own arrays, and the comparison's


@dataclass(frozen=True)
class Run:
    """A case that has run, before it is judged."""

    case: Case
    options: Options
    oracle: Oracle
    inputs: dict[str, Any]
    expected: Sequence[Expected]
    reply: Reply


def _strays(expected: Sequence[Expected]) -> int:
    return sum(int(np.sum(~np.isfinite(item.result))) for item in expected)


def _with_cause(found: Finding, reply: Reply) -> Finding:
    """A call that is only an approximation is the first suspect."""
    row = next((row for row in reply.rows if "approximate" in row), None)
    if row is None or found.code != "wrong-result":
        return found
    cause = _("{0} on this line is an approximation, good to about 3 digits. Use Div and Sqrt.", row["approximate"])
    return replace(found.with_more(cause), file=row["file"], line=row["line"])


@dataclass(frozen=True)
class Trial:
    runner: Runner
    oracle_for: Callable[[Case], Oracle]
    source: CaseSource
    data: Data
    seed: int = 0

    def is_too_large(self, case: Case) -> bool:
        """For this machine's memory. An output is taken to be as large as the largest input."""
        spec = self.runner.spec
        shapes = [shape for tensor in spec.inputs for shape in case.shapes_of(tensor)]
        sizes = [math.prod(shape) for shape in (*shapes, *(s for own in case.outputs.values() for s in own))]
        largest, memory = max(sizes, default=0), os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        return largest > MAX_ELEMENTS or (sum(sizes) + largest * (len(spec.outputs) - 1)) * _BYTES_AN_ELEMENT > memory

    def run(self, case: Case, options: Options, inputs: dict[str, Any] | None = None) -> Run:
        """It raises Unanswered if the oracle has no answer."""
        oracle = self.oracle_for(case)
        if inputs is None:
            case = replace(case, absent=case.absent | oracle.unread - case.demanded_tensors)
        try:
            if inputs is None:
                inputs, expected = self._drawn(case, oracle)
            else:
                expected = oracle.expected(inputs, case.attrs, case.outputs)
        except (ValueError, IndexError) as error:
            where = case.origin.where if case.origin else "--shape"
            why = _("the formula has no value for the shapes {0}: {1}.", dict(case.shapes), error)
            raise InputError.at(where, why) from None
        if strays := self.data.index_values.strays({**case.attrs, **inputs}):
            case = replace(case, guesses={**case.guesses, Guess.STRAYS: strays})
        known: dict[str, tuple[Shape, ...]] = {}
        for item in expected if oracle.states_shapes else ():
            known[item.port] = (*known.get(item.port, ()), item.result.shape)
        stated = case.outputs if case.is_demanded or not known else {}
        reply = self.runner.call(inputs, case.attrs, options, {**known, **stated})
        refusal = next((found for found in reply.findings if found.rule == "host-refuses"), None)
        if refusal and refusal.details[0] == "InferShape" and case.outputs and not case.is_demanded:
            # The folder's own case says what the outputs are, and an aclnn call needs no more.
            reply = self.runner.call(inputs, case.attrs, replace(options, skips_infer=True), {**case.outputs, **known})
            reply.findings[:0] = [refusal.under("infer-shape-refuses")] * (reply.get("key") is not None)
        return Run(case, options, oracle, inputs, expected, reply)

    def _drawn(self, case: Case, oracle: Oracle) -> tuple[dict[str, Any], Sequence[Expected]]:
        """A function's domain is not known, so this takes the first range that keeps its results finite."""
        is_free = oracle.chooses_range and not self.data.given and any(name not in case.draws for name in case.shapes)
        best: tuple[int, dict[str, Any], Sequence[Expected]] | None = None
        for span in (None, *RANGES[1:]) if is_free else (None,):
            inputs = oracle.prepared(self.data.inputs(case, self.seed, span), case.attrs)
            expected = oracle.expected(inputs, case.attrs, case.outputs if case.is_demanded else {})
            if not is_free or (strays := _strays(expected)) == 0:
                return inputs, expected
            if best is None or strays < best[0]:
                best = strays, inputs, expected
        assert best
        return best[1:]

    def pairs(self, run: Run) -> list[tuple[Expected, Array]]:
        """Each expected output, with what the kernel wrote for it."""
        arrays: dict[str, list[Array]] = {}
        for port, array in self.runner.arrays(run.reply):
            arrays.setdefault(port, []).append(array)
        wanted, got = [], []
        for item in run.expected:
            actual = arrays[item.port].pop(0)
            if actual.size != item.result.size:
                raise Unanswered(finding("other-size", item.name, item.result.size, actual.shape))
            if not run.oracle.states_shapes:
                item = replace(item, result=item.result.reshape(actual.shape))
            wanted.append(item)
            got.append(actual.reshape(item.result.shape))
        return run.oracle.pairs(wanted, got)

    def _comparisons(self, run: Run, pairs: Sequence[tuple[Expected, Array]]) -> Iterator[tuple[Comparison, Array]]:
        column, saturates = self.runner.column, self.runner.chip.soc.saturates
        shapes = (array.shape for value in run.inputs.values() for array in as_list(value))
        cube_sum = None if run.oracle.sees_products else CubeSum.longest(run.reply, shapes)
        for item, actual in pairs:
            dtype = column.dtypes[item.port]
            if dtype == "complex64":
                item, actual, dtype = InParts.of(item), parts_of(actual), "float32"
            yield Comparison(item, dtype, saturates, run.options.saturate_float, cube_sum), actual

    def judged(self, run: Run, measure: bool = False) -> CaseResult:
        """As if every guess were right."""
        case, reply, ordinary = run.case, run.reply, run.case.values == "ordinary"
        right = {item.name: item.result.shape for item in run.expected if run.oracle.states_shapes}
        own = reply.findings if self.runner.described else unless_in_place(self.runner.spec, reply, bool(run.expected))
        found = [*own, *self.runner.inferred_wrongly(reply, right)]
        pairs: list[tuple[Expected, Array]] = []
        try:
            if run.expected and reply.outputs is not None and not any(one.is_error for one in own):
                pairs = self.pairs(run)
        except Unanswered as unanswered:
            found.append(unanswered.finding)
        measured: list[Measured] = []
        unjudged = 0
        for comparison, actual in self._comparisons(run, pairs):
            own, excused = comparison.judged(actual, ordinary)
            found += (_with_cause(one, reply) for one in own)
            unjudged += excused
            measured += [comparison.measure(actual, ordinary)] if measure else []
        shapes = {
            name: [a.shape for a in value] if isinstance(value, list) else next((a.shape for a in as_list(value)), None)
            for name, value in run.inputs.items()
        }
        return replace(
            self.unrun(case, *found), shapes=shapes, ran=reply.outputs is not None, values_checked=bool(pairs),
            compared=sum(actual.size for _item, actual in pairs), tiling_key=reply.get("key"),
            blocks=reply.get("blocks", 0), counts=reply.get("counts", {}), measured=tuple(measured),
            skipped=reply.get("skipped", False), printed=reply.log, unjudged=unjudged,
            bench_rule=run.oracle.second_opinion(pairs) if pairs else None,
        )  # fmt: skip

    def unrun(self, case: Case, *found: Finding, why: str = "") -> CaseResult:
        runner = self.runner
        shapes = {name: None if name in case.absent else case.lists.get(name, s) for name, s in case.shapes.items()}
        is_guessed = any(kind not in (Guess.OUTPUTS, Guess.RANK, Guess.STRAYS) for kind in case.guesses)
        return CaseResult(
            runner.spec.op, runner.chip.soc.name, runner.column.dtypes, shapes, case.attrs, case.values, found,
            source="guessed" if is_guessed else "given" if case.origin else "derived",
            origin=case.origin.where if case.origin else "", left_out=why,
        )  # fmt: skip
