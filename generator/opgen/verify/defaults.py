"""The oracle and the cases of an operator for which the caller gives none."""

from __future__ import annotations

from opgen.spec.binding import bind, nodes_of
from opgen.verify.cases import CaseSource, Guess
from opgen.verify.cases.data import Data
from opgen.verify.cases.elementwise import ElementwiseCases
from opgen.verify.cases.listed import ListedCases
from opgen.verify.cases.reduction import ReductionCases
from opgen.verify.operator.flags import given_attrs
from opgen.verify.operator.meaning import has_formula
from opgen.verify.oracles import NoValues, Oracle
from opgen.verify.oracles.formula import FormulaOracle
from opgen.verify.runners import Runner
from opgen.verify.settings import Settings


def default_oracle(runner: Runner) -> Oracle:
    return FormulaOracle(runner.spec, runner.column) if has_formula(runner.spec, runner.column) else NoValues()


def default_cases(runner: Runner, settings: Settings) -> CaseSource:
    known = has_formula(runner.spec, runner.column)
    spec = runner.spec if known else runner.spec.model_copy(update={"formula": None})
    roots = list(bind(spec, runner.column).outputs.values()) if known else []
    data = Data(spec, runner.column, roots, runner.chip.soc.saturates, settings.span)
    fixed = {**runner.fixed_attrs, **given_attrs(spec, settings.attrs)}
    stated = known or runner.described or settings.shape is not None
    guess = Guess.EQUAL_SHAPES if runner.open_shapes else Guess.NONE if stated else Guess.ACCEPTED
    kind = ReductionCases if nodes_of(spec, "reduce") else ElementwiseCases
    source = kind(data, fixed, settings.seed, guess, runner.described)
    shape = settings.shape if runner.only_shape is None else runner.only_shape
    return source if shape is None else ListedCases([source.at(shape)], data)
