"""Seeded random formulas. The reference must agree with NumPy run on the same text, and kernels with the reference."""

import random
from pathlib import Path

import numpy as np
import pytest
from scipy import special

from catalogue_support import write
from opgen.base.errors import InputError
from opgen.cpu.request import Options
from opgen.formula import language
from opgen.formula.graph import node
from opgen.formula.parser import parse
from opgen.formula.promotion import kind_of
from opgen.formula.reference import evaluate
from opgen.formula.small import Small, evaluate_small
from opgen.formula.typed import type_statements
from opgen.spec.document import Document
from opgen.spec.load import validate
from opgen.spec.samples import input_shapes
from opgen.targets.socs import SOCS
from opgen.verify.cases import Case
from opgen.verify.operator.meaning import make_operator
from opgen.verify.runners.built import BuiltFolder
from opgen.verify.settings import Settings
from opgen.verify.task import Task

FLOATS, INTS = ["float16", "bfloat16", "float32"], ["int8", "uint8", "int16", "int32"]
UNARY = [name for name in language.FLOAT_FUNCTIONS if language.FUNCTIONS[name] == 1] + [
    "abs",
    "sign",
    "square",
    *language.ROUNDINGS,
]
NUMPY = {
    **{name: getattr(np, name) for name in [*language.FUNCTIONS, "clip"] if hasattr(np, name)},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")},
    **{name: getattr(special, name) for name in ("erf", "erfc", "erfinv")},
    "min": np.minimum, "max": np.maximum, "rsqrt": lambda x: 1 / np.sqrt(x), "sigmoid": special.expit, "softplus": lambda x: np.logaddexp(0, x),
}  # fmt: skip
PER_OPERATOR = 5


def expression(rng, kind, depth):
    """The float inputs are a and b, the integer ones i and j, and k is a float attribute."""

    def sub(wanted=kind):
        return expression(rng, wanted, depth - rng.choice([1, 1, 2]))

    if kind == "bool":
        if depth > 1 and rng.random() < 0.4:
            return rng.choice([f"({sub()} & {sub()})", f"({sub()} | {sub()})", f"(~{sub()})"])
        side = rng.choice(["float", "int"])
        return f"({sub(side)} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {sub(side)})"
    if depth <= 0:
        return rng.choice("ab" if kind == "float" else "ij")
    constant = rng.choice(["0.5", "3", "-2.25", "k", "(k * k + 1)"] if kind == "float" else ["1", "3", "7", "100"])
    sides = rng.choice([(sub(), sub()), (sub(), constant), (constant, sub())])
    forms = [lambda: "({1} {0} {2})".format(rng.choice("+-*"), *sides)] * 3
    forms += [lambda: "{}({}, {})".format(rng.choice(["min", "max", "fmod"]), *sides), lambda: f"(-{sub()})"]
    forms += [lambda: "where({}, {}, {})".format(sub("bool"), *((sub(), sub()) if kind == "int" else sides))]
    if kind == "float":
        forms += [lambda: f"{rng.choice(UNARY)}({sub()})"] * 5 + [lambda: f"({sub('int')} * {sub()})"]
        forms += [
            lambda: "({1} {0} {2})".format(rng.choice(["/", "/", "%", "//"]), *sides),
            lambda: f"({sub()} ** {rng.choice([2, 3, -1])})",
        ]
        forms += [
            lambda: "{}({}, {})".format(rng.choice(["atan2", "hypot"]), *sides),
            lambda: f"({sub()} if k > 1 else {sub()})",
        ]
    else:
        forms += [lambda: "({1} {0} {2})".format(rng.choice(["//", "%", "&", "|"]), *sides)] * 2
        forms += [
            lambda: f"{rng.choice(['abs', 'sign', '~'])}({sub()})",
            lambda: f"({sub()} {rng.choice(['<<', '>>'])} {rng.choice([1, 5])})",
        ]
    return rng.choice(forms)()


@pytest.mark.parametrize("seed", range(8))
def test_the_reference_and_the_examples_evaluator_agree_with_numpy(seed):
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    for _ in range(60):
        text = expression(rng, rng.choice(["float", "float", "int", "bool"]), 3)
        values = {name: numbers.uniform(-3, 3, 24) for name in "ab"} | {
            name: numbers.integers(-128, 128, 24).astype(rng.choice(INTS)) for name in "ij"
        }
        names = {name: node("input", (), kind_of(array.dtype.name), name) for name, array in values.items()}
        root = type_statements(parse(text), names | {"k": node("attr", (), "float", "k")})[0]["y"]
        with np.errstate(all="ignore"):
            expected = np.asarray(eval(text, NUMPY | values | {"k": np.float64(1.5)}), float)
        small = evaluate_small(
            root, {name: Small((24,), array.tolist()) for name, array in values.items()} | {"k": 1.5}
        )
        for actual in (evaluate([root], values | {"k": 1.5})[0], small.values):
            np.testing.assert_allclose(np.asarray(actual, float), expected, 1e-6, 1e-9, err_msg=text)


def in_one_column(rng):
    kinds = [rng.choice(["float", "float", "float", "int", "bool"]) for _ in range(PER_OPERATOR)]
    integers = rng.choice([INTS, [*INTS, "uint16", "uint32", "int64"], ["uint8", "uint16", "uint32", "uint64"]])
    stored = {"float": FLOATS, "int": integers, "bool": ["bool"]}
    return {
        "inputs": [
            {"name": name, "dtypes": [rng.choice(FLOATS if name in "ab" else stored["int"])]} for name in "abij"
        ],
        "outputs": [{"name": f"y{n}", "dtypes": [rng.choice(stored[kind])]} for n, kind in enumerate(kinds)],
        "broadcast": rng.random() < 0.4,
        "formula": "\n".join(f"y{n} = {expression(rng, kind, rng.randint(1, 4))}" for n, kind in enumerate(kinds)),
    }


def in_several_columns(rng):
    """These may share one body, in which an fp32 tile stands for its own fp32 form. Half have reductions."""
    floats, lines = rng.sample(FLOATS, rng.choice([2, 2, 3])), []
    for name in rng.sample("ab", rng.choice([0, 0, 1, 2])):
        folded = (
            f"{rng.choice(['sum', 'max', 'mean'])}({name} {rng.choice(['', '* b', '- a'])}, axis=-1, keepdims=True)"
        )
        lines.append(f"{name}2 = {name} {rng.choice('-*')} {folded}")
    outputs = [f"y{n}" for n in range(rng.choice([1, 1, 2]))]
    tails = [f"{line[:2]} {rng.choice('+*')} " for line in lines]
    lines += [f"{name} = {''.join(tails)}{expression(rng, 'float', rng.randint(1, 3))}" for name in outputs]
    return {
        "inputs": [{"name": name, "dtypes": floats if name in "ab" else ["int16"]} for name in "abij"],
        "outputs": [{"name": name, "dtypes": floats} for name in outputs],
        "formula": "\n".join(lines),
    }


def random_spec(rng, draw):
    data = draw(rng) | {
        "op": "Random",
        "socs": [rng.choice(list(SOCS))],
        "attrs": [{"name": "k", "type": "float", "default": 1.5}],
        "tiling": {"style": rng.choice(["macro", "struct"]), "buffers": rng.choice([1, 2])},
    }
    try:
        return write(spec := validate(Document(data)), Path("op")), spec
    except InputError as refusal:
        assert "has no" in str(refusal), data  # only a dtype that the SoC lacks
        return random_spec(rng, draw)


def check_kernels(seed, draw=in_one_column):
    rng = random.Random(seed)
    folder, spec = random_spec(rng, draw)
    built = BuiltFolder.open(folder)
    runners = list(built.runners(make_operator(built.host.operators[0], spec, None), (), ()))
    assert len(runners) == len(spec.all_columns())
    for runner in runners:
        check_column(runner, spec, seed, rng)


def check_column(runner, spec, seed, rng):
    assert runner.kernel().findings == ()
    trial = Task(runner.spec, Settings(seed=seed)).trial(runner)
    for values in ("ordinary", "edges", "ordinary"):
        rank = rng.randint("axis" in spec.formula, 4)
        whole = (8191,) if values == "edges" else tuple(rng.choice([1, 2, 3, 17, 40]) for _ in range(rank))
        narrowed = {
            name: tuple(rng.choice([size, 1]) for size in whole)
            for name in "bj"
            if spec.broadcast and values != "edges"
        }
        case = Case(input_shapes(spec, whole, narrowed), {"k": rng.choice([0.25, 1.5])}, values)
        result = trial.judged(trial.run(case, Options(auto_sync=False)))
        assert result.values_checked and not [f.message for f in result.findings if f.code != "ill-conditioned"], (
            spec.formula,
            str(result),
        )


@pytest.mark.parametrize("seed", range(6))
def test_random_kernels(cli, seed):
    check_kernels(seed)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(100, 100 + 1000 // PER_OPERATOR))
def test_a_thousand_random_formulas(cli, seed):
    check_kernels(seed)


@pytest.mark.parametrize("formula", ["y = sqrt(atan(a) % a)", "y = tan(atan(a))"])
def test_a_jump_within_the_rounding_error_is_not_blamed(cli, formula):
    findings = cli.report(cli.new("F", "--formula", formula, "--dtype", "fp32"), status=None)["findings"]
    assert {found["code"] for found in findings} <= {"ill-conditioned"}


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.sweep) for seed in range(2, 150))])
def test_random_formulas_in_several_dtypes(cli, seed):
    check_kernels(seed, in_several_columns)
