"""What one operator is held to: which reference and which cases, from flags, opgen.yaml, the folder or opgen."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from opgen.base.errors import InputError, suggest
from opgen.cpu.definition import Definition
from opgen.i18n import _
from opgen.spec.binding import bind, is_staged, nodes_of
from opgen.spec.document import Document
from opgen.spec.model import Spec
from opgen.verify.cases import Case, Guess
from opgen.verify.cases.data import Data
from opgen.verify.cases.elementwise import ElementwiseCases
from opgen.verify.cases.generated import GeneratedCases, Ground
from opgen.verify.cases.guessing import divisor_inputs, dtype_attrs, guesses_for, lines_up, related_inputs
from opgen.verify.cases.listed import ListedCases
from opgen.verify.cases.named import GivenCase
from opgen.verify.cases.reduction import ReductionCases
from opgen.verify.cube.shapes import FROM_TILING
from opgen.verify.given.binding import by_name, fits_column, with_flags
from opgen.verify.given.files import cases_in, read_cases
from opgen.verify.given.placing import case_of
from opgen.verify.operator.flags import given_attrs
from opgen.verify.operator.meaning import Operator, has_formula, make_operator
from opgen.verify.oracles import Oracle
from opgen.verify.oracles.arrays import ArrayOracle
from opgen.verify.oracles.bench import BenchOracle, task_beside
from opgen.verify.oracles.formula import FormulaOracle, StagedOracle
from opgen.verify.oracles.function import FunctionOracle, MsopstOracle
from opgen.verify.oracles.reference import Reference
from opgen.verify.runners import Runner
from opgen.verify.settings import Settings
from opgen.verify.trial import Trial


def given_cases(settings: Settings) -> list[GivenCase]:
    """Those of --cases."""
    if isinstance(settings.cases, Path):
        return read_cases(settings.cases)
    return cases_in(Document([*map(dict, settings.cases)], "cases", {})) if settings.cases else []


def has_reference(settings: Settings, stored: Spec | None) -> bool:
    """Whether a function gives the expected values, so that no formula is looked for."""
    if settings.reference is not None or any(case.reference for case in given_cases(settings)):
        return settings.reference is not None or settings.formula is None
    return settings.formula is None and stored is not None and stored.reference is not None


def operator_for(op: Definition, stored: Spec | None, settings: Settings) -> Operator:
    return make_operator(op, stored, settings.formula, settings.broadcast, has_reference(settings, stored))


class Task:
    def __init__(
        self,
        spec: Spec,
        settings: Settings,
        root: Path = Path(),
        learn: Callable[[], list[GivenCase]] = list,
        given: Sequence[GivenCase] = (),
    ) -> None:
        """`learn` finds the folder's own cases. `given` are the only ones that a program can run."""
        self.spec, self.settings = spec, settings
        self._load = cache(lambda text: Reference.load(text, spec.op))
        self.reference = self._reference(root)
        self.only = True  # whether opgen adds no cases of its own
        self.given = [with_flags(spec, self._filled(case), settings.tensors) for case in given or self._named(learn)]
        if settings.only_case is not None:
            self.given, self.only = self._chosen(settings.only_case), True
        is_bench = any(case.is_bench for case in self.given)
        beside = settings.cases if is_bench and isinstance(settings.cases, Path) else None
        self.bench = task_beside(self.reference.path if self.reference else None) or task_beside(beside)
        self.is_bench = is_bench or bool(self.bench)

    def _reference(self, root: Path) -> Reference | None:
        given = self.settings.reference
        if given is not None:
            return self._load(given) if isinstance(given, str) else Reference.of(given)
        stored = self.spec.reference if self.settings.formula is None else None
        return self._load(str(root / stored)) if stored else None

    def _named(self, learn: Callable[[], list[GivenCase]]) -> list[GivenCase]:
        spec, settings = self.spec, self.settings
        if found := given_cases(settings):
            own = [case for case in found if case.op in (None, spec.op)]
            return [replace(case, whole=settings.shape) for case in own or found]
        if settings.names_a_shape:
            return [GivenCase("--shape", whole=settings.shape)]
        if spec.cases:
            self.only = spec.formula is None
            return cases_in(Document({"cases": [case.model_dump() for case in spec.cases]}, "opgen.yaml", {}))
        found = learn()
        self.only = bool(found) and spec.formula is None and self._pattern(found) is None
        return found

    def _filled(self, case: GivenCase) -> GivenCase:
        """A case of cann-bench may leave out an attribute that only the task's function has a default for."""
        defaults = self.reference.defaults if self.reference and case.is_bench else {}
        required = (attr.name for attr in self.spec.attrs if attr.default is None)
        return replace(case, attrs={**{name: defaults[name] for name in required if name in defaults}, **case.attrs})

    def _chosen(self, name: str) -> list[GivenCase]:
        if chosen := [case for case in self.given if name in (case.name, case.name.rpartition(".")[0])]:
            return chosen
        fix = suggest(name, [case.name for case in self.given if case.name]) or _("Give the file with --cases.")
        raise InputError.at("--case", _("there is no case '{0}'. {1}", name, fix))

    def _pattern(self, cases: Sequence[GivenCase]) -> dict[str, Any] | None:
        """The inputs that are one element, or absent, if all other tensors have one shape in each of the cases."""
        found: list[dict[str, Any]] = []
        for case in cases:
            shapes = {name: t.shapes for name, t in by_name(self.spec, case).items() if t.shapes is not None}
            small = {name: own for name, own in shapes.items() if sum(map(math.prod, own)) <= 1}
            if len({own for name, own in shapes.items() if name not in small}) > 1:
                return None
            found += [small] if len(small) < len(shapes) else []
        inputs = {tensor.name for tensor in self.spec.inputs}
        return next(iter(found), {}) if all(s == found[0] and s.keys() <= inputs for s in found) else None

    def _ground(self, runner: Runner, spec: Spec, fixed: Mapping[str, Any]) -> Ground:
        flags = by_name(spec, GivenCase("--range", tensors=self.settings.tensors))
        draws = {name: tensor.draw for name, tensor in flags.items() if tensor.draw}
        learned = [case for case in self.given if case.is_learned] if spec.formula is None else []
        small = (self._pattern(learned) or {}) if learned else {}
        attrs = {**{str(key): value for case in learned[:1] for key, value in case.attrs.items()}, **fixed}
        stated = runner.shapes_match or self.settings.formula is not None or spec.is_elementwise
        ranged = [tensor.name for tensor in spec.inputs] if self.settings.span else draws
        guesses = guesses_for(spec, runner.column, stated, self.reference is not None, [*attrs, *ranged])
        if runner.sizes:
            guesses = {}
        elif small:
            rest = spec.model_copy(update={"inputs": tuple(t for t in spec.inputs if t.name not in small)})
            guesses[Guess.SHAPES] = related_inputs(rest)
        ranks = {len(s) for c in learned for n, t in c.tensors.items() if n not in small for s in t.shapes or ()}
        attrs |= {
            k: code for k, code in dtype_attrs(spec, runner.column).items() if k not in fixed and not spec.formula
        }
        return Ground(
            attrs, draws, {kind: names for kind, names in guesses.items() if names}, runner.described,
            self.reference is not None, ranks.pop() if len(ranks) == 1 else None,
            {name: own[0] for name, own in small.items() if own}, frozenset(n for n, own in small.items() if not own),
        )  # fmt: skip

    def _is_ours(self, runner: Runner) -> bool:
        """Whether opgen wrote the kernel, for the very formula that it is held to."""
        return runner.is_untouched and self.reference is None and self.settings.formula is None

    def _generated(self, runner: Runner, fixed: Mapping[str, Any]) -> GeneratedCases:
        known = has_formula(runner.spec, runner.column)
        spec = runner.spec if known else runner.spec.model_copy(update={"formula": None})
        roots = list(bind(spec, runner.column).outputs.values()) if known else []
        ground = self._ground(runner, spec, fixed)
        data = Data(
            spec, runner.column, roots, runner.chip.soc.saturates, self.settings.span,
            ground.guesses.get(Guess.INDICES, ()), () if runner.described else divisor_inputs(spec, roots),
            self._is_ours(runner),
        )  # fmt: skip
        if is_staged(spec):
            from opgen.verify.cases.staged import StagedCases

            return StagedCases(data, ground, self.settings.seed)
        return (ReductionCases if nodes_of(spec, "reduce") else ElementwiseCases)(data, ground, self.settings.seed)

    def _oracles(self, runner: Runner) -> Callable[[Case], Oracle]:
        spec, column = runner.spec, runner.column
        usual: Oracle | None = None
        if has_formula(spec, column):
            usual = (
                StagedOracle(spec, column, not self._is_ours(runner))
                if is_staged(spec)
                else FormulaOracle(spec, column)
            )
        by_flag = self.settings.reference is not None or self.settings.formula is not None

        def oracle(case: Case) -> Oracle:
            origin = case.origin or GivenCase("")
            reference = self._load(origin.reference) if origin.reference and not by_flag else self.reference
            if reference is None:
                golden = {t.name: [array] for t, array in zip(spec.outputs, origin.golden, strict=False)}
                is_guessed = origin.is_learned and origin.where != FROM_TILING and self.settings.formula is None
                is_unclear = is_guessed and not lines_up(case.shapes.values())
                return (None if is_unclear else usual) or (ArrayOracle(golden, column) if golden else Oracle())
            if origin.op is not None and (reference is not self.reference or reference.takes(spec.tensors)):
                return MsopstOracle(reference, spec, column)
            if self.is_bench:
                stated = [*origin.attrs, *given_attrs(spec, self.settings.attrs)] if origin.is_bench else None
                return BenchOracle(reference, spec, column, self.bench, stated)
            return FunctionOracle(reference, spec, column)

        return oracle

    def fitting(self, runner: Runner) -> list[GivenCase]:
        own = (case for case in self.given if case.arch in (None, runner.chip.soc.npu_arch))
        return [case for case in own if fits_column(by_name(self.spec, case), runner.column)]

    def trial(self, runner: Runner) -> Trial:
        fixed = {**runner.fixed_attrs, **given_attrs(runner.spec, self.settings.attrs)}
        source = self._generated(runner, fixed)
        listed = [case_of(case, source, fixed, self.settings.values) for case in self.fitting(runner)]
        only = self.only and bool(listed or not all(case.is_learned for case in self.given) or self.settings.only_case)
        return Trial(runner, self._oracles(runner), ListedCases(listed, source, only), source.data, self.settings.seed)
