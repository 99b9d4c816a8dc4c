"""Views and stages: the spellings, what is refused, and kernels of each kind on each SoC and in each layout."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from scipy import special

from conftest import make_checkout
from opgen.base.errors import InputError
from opgen.cpu.request import Options, Stage
from opgen.patterns import make_plan
from opgen.spec.flags import Request, spec_from_flags
from opgen.spec.search import Search, Wish
from opgen.verify.operator.meaning import make_operator
from opgen.verify.oracles.formula import StagedOracle
from opgen.verify.runners.built import BuiltFolder
from opgen.verify.runners.opdef import Sized

X = np.random.default_rng(0).uniform(-2, 2, (3, 4, 6)).astype(np.float32).astype(float)
GATE = "a, b = split(x, 2, axis=-1); y = a * sigmoid(a) * b"
WEIGHTED = "y = sum(x * w, axis=-1) / sum(w, axis=-1)"


def spec_of(formula, *attrs, dtype="fp32"):
    return spec_from_flags(Request("Op", [dtype], formula=formula, attrs=attrs))


@pytest.mark.parametrize(
    ("formula", "expected"),
    {
        "silu(x) + torch.relu(x)": X * special.expit(X) + np.maximum(X, 0),
        "F.gelu(x, approximate='tanh')": X / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (X + 0.044715 * X**3))),
        "e = x + 1; y = gelu(e) * np.e": (X + 1) * special.ndtr(X + 1) * np.e,
        "softmax(x, dim=1)": special.softmax(X, 1),
        "sum(x, -1)": X.sum(-1),
        "torch.mean(x, dim=(0, 2), keepdim=True)": X.mean((0, 2), keepdims=True),
        "max(x, -1)": np.maximum(X, -1),
        "np.max(x, -1) - x.min(-1)": np.ptp(X, -1),
        "x.sum()": X.sum(),
        "var(x, axis=1) + x.std(1, ddof=1)": X.var(1) + X.std(1, ddof=1),
        "any(x > 1, axis=0) & ~all(x > -1, 0)": (X > 1).any(0) & ~(X > -1).all(0),
        "signbit(x)": np.signbit(X),
        "torch.clamp(x, min=0.5)": X.clip(0.5),
        "x.permute(2, 0, 1).reshape(6, -1).mT": X.reshape(12, 6),
        "torch.cat([x, x[:, :1]], dim=1)": np.hstack([X, X[:, :1]]),
        "a, _, c = split(x, [1, 4], axis=2); y = a * c": X[..., :1] * X[..., 4:],
        "n, c, w = x.shape; y = x.reshape(n * c, w) / sqrt(w)": X.reshape(12, 6) / np.sqrt(6),
        "mean(x, axis=tuple(range(1, x.ndim)))": X.mean((1, 2)),
        "sum(x, axis=tuple(range(3, x.ndim)))": X,
        "x[3] if x.ndim > 3 and x.shape[3] > 1 else x[-1, ::-1]": X[-1, ::-1],
        "abs(complex(x, 1) / (x + 2j))": np.abs((X + 1j) / (X + 2j)),
    }.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_spelling_means_what_numpy_does(formula, expected):
    spec = spec_of(formula)
    (found,) = StagedOracle(spec, spec.columns()[0]).expected({"x": X}, {}, {})
    assert found.result.shape == expected.shape
    np.testing.assert_allclose(found.result, expected, 1e-6, 1e-7)
    make_plan(spec)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        *((f"torch.{call}", "differ") for call in ("split(x, 2)", "transpose(x, 0, 1)", "var(x, 1)", "max(x, 1)")),
        *((call, "differ") for call in ("x.transpose(0, 1)", "x.repeat(2, 3)", "std(x, dim=1)", "F.pad(x, (1, 1))")),
        ("pad(x, (1, 1, 2, 2))", "a pair for each axis"),
        ("reduce_sum(x)", "write reduce_sum(x, axes"),
        ("x[: x.shape[0] / 2]", "Divide with //"),
        ("x[x > 0]", "is an integer"),
        ("x[::0]", "step cannot be 0"),
        ("a, b = split(x, 3); y = a + b", "gives 3 parts"),
        ("y = split(x, 2)", "several names"),
        ("sin(complex(x, x))", "does not take complex"),
        ("exp2(x)", "Write 2 ** x"),
        ("sigmiod(x)", "Did you mean 'sigmoid'"),
    ],
)
def test_what_would_be_misread_is_refused(formula, words):
    with pytest.raises(InputError) as refusal:
        spec_of(formula)
    assert words in str(refusal.value)


@pytest.mark.parametrize("name", ["cumulate", "erfcx", "nansum", "sinc", "log_1"])
def test_no_other_maths_is_suggested(name):
    with pytest.raises(InputError) as refusal:
        spec_of(f"{name}(x)")
    assert "unknown function" in str(refusal.value) and "Did you mean" not in str(refusal.value)


@pytest.mark.parametrize(
    ("formula", "stages", "kept"),
    [
        (GATE, 1, 0),
        ("y = exp(a + b).T[::2]", 1, 0),
        ("y = tile(x, (2, 3))", 1, 0),
        ("y = mean(sliding_window_view(x, 3, -1), axis=-1)", 1, 0),
        ("y = concatenate([-x, x[::-1]])", 2, 0),
        ("y = x.T.reshape(-1) + 1", 2, 1),
        (WEIGHTED, 3, 2),
        ("y = stack([x, -x], axis=-1)", 3, 1),
    ],
)
def test_only_what_must_goes_through_the_workspace(formula, stages, kept):
    plan = make_plan(spec_of(formula))
    assert (len(plan.stages), len(plan.staging.kept)) == (stages, kept)


def test_a_gate_reads_once_and_needs_no_flags(cli):
    folder = cli.new("Gate", "--formula", GATE, "--dtype", "fp16", "--soc", "ascend310b")
    cli.passes(folder, "--examples")
    found = json.loads(cli("explain", folder, "--shape", "64,512", "--json").stdout)
    assert (found["gm_bytes_read"], found["gm_bytes_written"]) == (64 * 512 * 2, 64 * 256 * 2)
    assert "does not split into equal parts" in Path("op/op_host/gate.cpp").read_text()


def test_reductions_that_differ_in_their_operands(cli):
    folder = cli.new("Mean", "--formula", WEIGHTED.replace("w", "std"), "--dtype", "fp32")
    x, w = (np.random.default_rng(0).uniform(1, 2, shape).astype(np.float32) for shape in ((70, 1001), (1001,)))
    np.testing.assert_allclose(cli.run(folder, x=x, std=w), np.average(x, -1, w), 1e-5)
    assert "round 2: from" in cli("explain", folder, "--shape", "x=70,1001", "--shape", "std=1001").stdout


@pytest.mark.parametrize("broadcast", [False, True])
def test_shapes_differ_in_cases_only_where_the_spec_promises_it(broadcast):
    search = Search(spec_of(WEIGHTED).model_copy(update={"broadcast": broadcast}), random.Random(0))
    calls = [search.find(Wish(like, 10_000, plain=False)) for like in [(), (4, 6), (3, 5, 8), (300, 260)] * 5]
    assert any(call.shapes["x"] != call.shapes["w"] for call in calls) == broadcast


def test_infer_shape_passes_on_what_is_unknown_and_tiling_names_the_rule(cli):
    formula = "y = reshape(concatenate([x, x[:, ::2]], axis=1).T, (*x.shape[:1], 2, -1))[:n]"
    built = BuiltFolder.open(cli.new("Op", "--formula", formula, "--attr", "n:int=3", "--dtype", "fp16"))
    (runner,) = built.runners(make_operator(built.host.operators[0], None, None), (), ())

    def ask(shape, stage=Stage.INFER):
        return runner.call({"x": Sized(shape)}, {"n": 3}, Options(), {}, stage)

    for shape, expected in {(5, 4): [3, 2, 3], (-1, 4): [-1, 2, -1], (5, -1): [3, 2, -1], (-2,): [-2]}.items():
        assert ask(shape).get("inferred_shapes") == [expected]
    assert "keep the number of elements" in ask((5, 2), Stage.TILE).findings[0].message


def test_a_tensor_in_place_is_read_before_it_is_written(cli):
    folder = cli.new("Op", "--formula", "x = flip(x, 0) + x", "--dtype", "int32")
    x = np.arange(90_000, dtype=np.int32).reshape(300, 300) ** 2
    np.testing.assert_array_equal(cli.run(folder, x=x, outputs=("x",)), x[::-1] + x)


def test_short_rows_are_stored_together(cli):
    folder = cli.new("Op", "--formula", "y = stack([x, ~x, x[::-1]], axis=-1)", "--dtype", "int8")
    x = np.random.default_rng(0).integers(-128, 128, 30_001, np.int8)
    np.testing.assert_array_equal(cli.run(folder, x=x), np.stack([x, ~x, x[::-1]], -1))
    found = json.loads(cli("explain", folder, "--shape", "1000000", "--json").stdout)
    assert found["modelled_us"] < 20 * found["memory_bound_us"]


def test_run_writes_each_part_of_a_split(cli):
    x = np.arange(24, dtype=np.float32).reshape(4, 6)
    parts = cli.run(cli.new("split", "--dtype", "fp32"), "--attr", "num_split=3", "--attr", "dim=1", x=x, outputs="yyy")
    np.testing.assert_array_equal(parts, np.split(x, 3, 1))


def test_an_integer_sum_is_exact(cli):
    folder = cli.new("Op", "--formula", "y = sum(x * x, axis=0)", "--dtype", "int64")
    x = np.random.default_rng(0).integers(-(2**62), 2**62, (700, 37))
    np.testing.assert_array_equal(cli.run(folder, x=x), (x * x).sum(0))


@pytest.mark.parametrize("layout", ["asc", "ops-math"])
def test_stages_in_other_layouts(cli, layout):
    place = ("-o", "op") if layout == "asc" else ("--into", make_checkout(layout), "--category", "misc")
    cli("new", "Op", "--formula", WEIGHTED + " + x[..., 0]", "--dtype", "fp16", "--layout", layout, *place)
    folder = "op" if layout == "asc" else "repo/experimental/misc/op"
    cli.passes(folder, "--shape", "x=90,700", "--shape", "w=700", *["--ut"] * (layout != "asc"))


@pytest.mark.sweep
@pytest.mark.parametrize("soc", ["ascend310p", "ascend910"])
@pytest.mark.parametrize("name", ["softmax", "reduce_sum", "arg_max", "layer_norm"])
def test_reductions_on_the_older_socs(cli, name, soc):
    cli.passes(cli.new(name, "--soc", soc))


def test_complex_elements_move_by_exact_copies_on_many_cores(cli):
    folder = cli.new("Op", "--formula", "y = x[:, 1:]", "--dtype", "complex64", "--soc", "910b,950")
    cli.passes(folder, "--shape", "300,261")
