"""Integers that their tensor's dtype cannot hold: in attributes, and in the middle of a catalogue formula."""

import json
import operator
from pathlib import Path

import numpy as np
import pytest

from conftest import edit
from opgen import catalogue
from opgen.formula.reference import evaluate, settle
from opgen.spec import samples
from opgen.spec.attach import attach_catalogue
from opgen.spec.binding import bind
from opgen.spec.flags import Request, spec_from_flags

COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def ends(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return np.array([low, low + 1, 0, 1, 44, high - 1, high], dtype)


@pytest.mark.parametrize(("dtype", "soc"), [("uint8", "910b"), ("int16", "310b"), ("int32", "910b"), ("int64", "950")])
def test_clip_keeps_the_true_value_of_its_bounds(cli, dtype, soc):
    formula = "t = clip(x, lo, hi); y = t; z = t > 299; w = max(x, lo) + x"
    folder = cli.new("a", "--formula", formula, "--attr", "lo=-1", "--attr", "hi=300", "--dtype", dtype, "--soc", soc)
    x = ends(dtype)
    for lo, hi in ((-1, 300), (-(2**40), 2**40), (300, 400), (2**32 + 5, 2**33), (2**40, 7), (-(2**41), -(2**40) - 3)):
        y, z, w = cli.run(folder, "--attr", f"lo={lo}", "--attr", f"hi={hi}", outputs="yzw", x=x)
        true = np.minimum(np.maximum(x.astype(np.int64), lo), hi)
        assert (y == true.astype(dtype)).all() and (z == (true > 299)).all(), (lo, hi)
        assert (w == np.maximum(x.astype(np.int64), lo).astype(dtype) + x).all()
    cli.passes(folder, "--examples")


@pytest.mark.parametrize("dtype", ["int8", "int32", "fp32"])
def test_comparisons_keep_the_true_value(cli, dtype):
    formula = "; ".join(f"y{i} = x {symbol} t" for i, symbol in enumerate(COMPARISONS)) + "; y6 = -3000000001 < x"
    folder = cli.new("a", "--formula", formula, "--attr", "t=1", "--dtype", dtype)
    x = np.array([2**24, 2**24 + 2, -(2**24), 3e9, -3e9, 0], np.float32) if dtype == "fp32" else ends(dtype)
    for t in (3000000000, -3000000000, 2**31 - 1, -(2**31), 2**32 + 44, 300, 44, 2**24 + 1, -(2**24) - 1):
        *results, literal = cli.run(folder, "--attr", f"t={t}", outputs=[f"y{i}" for i in range(7)], x=x)
        for result, compare in zip(results, COMPARISONS.values(), strict=True):
            assert result.tolist() == [compare(value, t) for value in x.tolist()], (t, compare)
        assert literal.all()


def test_a_wider_output_gets_the_true_value(cli):
    folder = cli.new(
        "a",
        "--formula",
        'y = cast(max(x, t), "int64"); z = cast(min(x, -t), "fp32")',
        "--attr",
        "t=1",
        "--dtype",
        "int32",
    )
    x = ends("int32")
    for t in (5, 2**55 + 2**30 + 3):
        y, z = cli.run(folder, "--attr", f"t={t}", outputs="yz", x=x)
        assert (
            y.tolist() == [max(v, t) for v in x.tolist()] and (z == np.float32([min(v, -t) for v in x.tolist()])).all()
        )


def test_a_quotient_of_uint64_loses_no_bits(cli):
    a = np.array([2**64 - 1, 2**63 + 5, 2**40 + 1, 7, 7, 0], np.uint64)
    b = np.array([3, 1, 1, 2**63, 0, 0], np.uint64)
    y = cli.run(cli.new("div", "--dtype", "uint64"), x1=a, x2=b)
    assert y.tolist() == [(2**64 - 1) // 3, 2**63 + 5, 2**40 + 1, 0, 2**64 - 1, 0]


def test_the_judge_catches_an_attribute_that_wraps(cli):
    folder = cli.new("a", "--formula", "y = min(x, t)", "--attr", "t=5", "--dtype", "uint8")
    edit(folder / "op_host/a_custom.cpp", "*attrs->GetInt(0)", "static_cast<uint8_t>(*attrs->GetInt(0))")
    assert [found["code"] for found in cli.report(folder, status=1)["findings"]] == ["wrong-result"]


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32"])
def test_is_close_on_integers(cli, dtype):
    attrs = [
        {"name": name, "type": kind} for name, kind in (("rtol", "float"), ("atol", "float"), ("equal_nan", "bool"))
    ]
    inputs = [{"name": name, "type": ["fp32", dtype]} for name in "ab"]
    Path("op.json").write_text(
        json.dumps(
            {"op": "IsClose", "input_desc": inputs, "output_desc": [{"name": "y", "type": "bool"}], "attr": attrs}
        )
    )
    cli("gen", "-i", "op.json", "-c", "ai_core-Ascend910B1", "-out", "op")
    a, b = (grid.ravel() for grid in np.meshgrid(ends(dtype), ends(dtype)))
    for rtol, atol in ((0, 0), (0, 1), (0.25, 2)):
        y = cli.run("op", "--attr", f"rtol={rtol}", "--attr", f"atol={atol}", "--attr", "equal_nan=0", a=a, b=b)
        assert (y == np.isclose(a.astype(float), b.astype(float), rtol, atol)).all()


@pytest.mark.parametrize(
    "name",
    [
        n
        for n, e in catalogue.entries().items()
        if "float32" in e.dtypes and e.guessed and n != "add_n" and "@" not in e.formula
    ],
)
def test_no_catalogue_formula_wraps_in_the_middle(name):
    """On someone's integer tensors, an entry gives what it gives on floats, wherever the output can hold that."""
    on_floats, rng = spec_from_flags(Request(name, dtypes=["fp32"])), np.random.default_rng(0)
    for dtype, stored in (
        ("int8", "int8"),
        ("uint8", "uint8"),
        ("int16", "int16"),
        ("int8", "int32"),
        ("int16", "float32"),
    ):

        def retyped(tensors, new):
            return tuple(t.model_copy(update={"dtypes": (new,)}) if t.dtypes == ("float32",) else t for t in tensors)

        sides = {"inputs": retyped(on_floats.inputs, dtype), "outputs": retyped(on_floats.outputs, stored)}
        spec = attach_catalogue(on_floats.model_copy(update={**sides, "formula": None}))
        values = {attr.name: samples.attr_samples(spec, attr)[0] for attr in spec.attrs}
        for tensor in spec.inputs:
            values[tensor.name] = rng.choice(
                ends(dtype), () if tensor.single else 2 if tensor.shape else (300, 2)
            ).astype(tensor.dtypes[0])
        got, true = (
            evaluate(settle([*bind(s, s.columns()[0]).outputs.values()], values), values)[0] for s in (spec, on_floats)
        )
        got, true = (np.stack([own.real, own.imag]).astype(float) for own in (got, true))
        low, high = (-3e38, 3e38) if stored == "float32" else (np.iinfo(stored).min, min(np.iinfo(stored).max, 2**24))
        held = (true >= low) & (true <= high)
        assert np.allclose(got[held], true[held], 1e-6, 1e-6 if stored == "float32" else 1), (dtype, stored)
