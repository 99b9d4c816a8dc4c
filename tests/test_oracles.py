"""The judge with an oracle and cases of the caller's own."""

import numpy as np
import pytest

from conftest import edit
from opgen.verify.cases import Case
from opgen.verify.cases.data import Data
from opgen.verify.cases.listed import ListedCases
from opgen.verify.judge import judge
from opgen.verify.oracles import Expected
from opgen.verify.settings import Settings

CASES = [Case({"a": shape, "b": shape}, {"k": k}) for shape, k in (((3, 50), 2.0), ((1001,), -0.5))]


class FunctionOracle:
    def __init__(self, function):
        self.function = function

    def expected(self, inputs, attrs):
        return [Expected("y", self.function(*(array.astype(float) for array in inputs.values()), **attrs), inputs)]


def listed(runner):
    return ListedCases(CASES, Data(runner.spec, runner.column, [], False, (1, 2)))


def judged(folder, function=lambda a, b, k: np.add(a, b) * k, cases=listed):
    return judge(folder, Settings(oracle=lambda runner: FunctionOracle(function), cases=cases))


@pytest.fixture
def folder(cli):
    """Nothing in it says what it computes."""
    made = cli.new("mystery", "--formula", "y = (a + b) * k", "--attr", "k:float=1", "--dtype", "fp32")
    (made / "opgen.yaml").unlink()
    return made


def test_a_right_kernel_passes_on_exactly_the_cases_given(folder):
    report = judged(folder)
    assert report.ok and not report.findings and not [note for note in report.notes if "formula" in note]
    assert [(case.shapes, case.attrs, case.values_checked) for case in report.cases] == [
        (case.shapes, case.attrs, True) for case in CASES
    ]


def test_a_wrong_kernel_fails_though_it_passes_with_no_oracle(folder):
    edit(folder / "op_kernel/mystery_custom.cpp", " Add(", " Sub(")
    assert judge(folder, Settings(cases=listed)).ok
    report = judged(folder)
    (found,) = report.findings
    assert report.exit_code == 1 and found.code == "wrong-result"
    assert "150 of the 150 elements of y" in found.message and "for a = 1." in found.message


def test_the_oracle_says_what_shape_an_output_has(folder):
    report = judged(folder, lambda a, b, k: ((a + b) * k).ravel())
    assert [found.rule for found in report.findings] == ["wrong-shape"]


def test_a_given_case_must_be_accepted(folder):
    def unequal(runner):
        return ListedCases([Case({"a": (4, 8), "b": (8,)}, {"k": 1.0})], listed(runner).data)

    report = judged(folder, cases=unequal)
    assert report.exit_code == 1 and [found.rule for found in report.findings] == ["host-refuses"]


def test_an_oracle_serves_the_generated_cases_too(folder):
    report = judged(folder, cases=None)
    assert report.ok and sum(case.values_checked for case in report.cases) > 20
