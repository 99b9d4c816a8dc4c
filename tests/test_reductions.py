"""Reductions and row-wise operators."""

from pathlib import Path

import numpy as np
import pytest
from scipy import special

from conftest import edit
from opgen.cpu import request
from opgen.cpu.folder import Folder
from opgen.cpu.host import build_host
from opgen.targets.socs import SOCS
from opgen.verify.run import run_on_arrays

SPREAD = [
    ("softmax", "910b", "fp16"), ("layer_norm", "950", "bf16"), ("arg_max", "310b", "fp32"), ("reduce_prod", "910_93", "fp32"),
    ("log_sum_exp", "310b", "fp16"), ("mse_loss", "910b", "fp32"),
]  # fmt: skip
SPECS = {
    "axes from an input": """
inputs: [{name: x, dtypes: [fp32, fp16]}, {name: axes, dtypes: [int64, int32], value_depend: true}]
outputs: [{name: y, dtypes: [fp32, fp16]}]
formula: y = mean(abs(x), axis=axes)
""",
    "a value and its int64 index": """
socs: [ascend310b]
inputs: [{name: x, dtypes: [int8]}]
outputs: [{name: at, dtypes: [int64]}, {name: value, dtypes: [int8]}]
formula: "at = argmin(x, axis=0); value = min(x, axis=0)"
""",
    "an int64 scalar, which no copy reads": """
socs: [ascend310b]
inputs: [{name: x, dtypes: [fp32]}, {name: k, dtypes: [int64], scalar: true}]
outputs: [{name: y, dtypes: [fp32]}]
formula: y = max(x * k, axis=-1)
""",
    "broadcast inputs, and one in place": """
broadcast: true
inputs: [{name: x, dtypes: [fp16]}, {name: w, dtypes: [fp32]}, {name: k, dtypes: [fp32], scalar: true}]
outputs: [{name: x, dtypes: [fp16]}, {name: large, dtypes: [bool]}]
formula: "top = max(x * w, axis=-1, keepdims=True); large = top > k; x = where(large, x - top, x)"
""",
}


@pytest.mark.parametrize(("name", "soc", "dtype"), SPREAD)
def test_a_spread_of_entries_reaches_every_key(cli, name, soc, dtype):
    report = cli.passes(cli.new(name, "--soc", soc, "--dtype", dtype), "--examples")
    assert any(note.startswith("Every tiling key") for note in report["notes"]), report["notes"]


@pytest.mark.parametrize("name", SPECS)
def test_specs(cli, name):
    cli.passes(cli.from_spec("op: Thing\n" + SPECS[name]), "--examples")


@pytest.mark.parametrize("soc", ["310b", "910b"])
def test_the_mean_of_16m_halves(cli, soc):
    x = np.resize(np.random.default_rng(0).uniform(0.9, 1.2, 100_003).astype(np.float16), 2**24)
    folder = cli.from_spec(
        f"op: M\nsocs: {soc}\ninputs: [{{name: x, dtypes: fp16}}]\noutputs: [{{name: y, dtypes: fp32}}]\nformula: mean(x, axis=None)"
    )
    assert cli.run(folder, x=x) == pytest.approx(x.mean(dtype=np.float64), rel=3e-7)


def test_softmax_near_60000_is_finite(cli):
    x = np.random.default_rng(0).uniform(59900, 60100, (5, 300)).astype(np.float16)
    y = cli.run(cli.new("softmax", "--dtype", "fp16", "--soc", "310b"), x=x)
    np.testing.assert_allclose(y, special.softmax(x.astype(float), -1), 1e-3, 1e-7)


def test_ties_nan_and_empty_sums(cli):
    folder = cli.new("F", "--formula", "i = argmax(x, axis=-1); s = sum(x, axis=-1)", "--dtype", "fp32")
    x = np.zeros((3, 70_000), np.float32)
    x[0, [40_000, 69_999]], x[1, [5, 50_000, 60_000]] = 2, [9, np.nan, np.nan]
    index, total = cli.run(folder, outputs="is", x=x)
    assert index.tolist() == [40_000, 50_000, 0]
    np.testing.assert_array_equal(total, [4, np.nan, 0])
    assert cli.run(folder, outputs="s", x=np.zeros((2, 0), np.float32)).tolist() == [0, 0]


def test_a_row_that_fits_is_read_once(cli):
    folder = cli.new("softmax", "--dtype", "fp32")
    for shape, reads in (((500, 83), 1), ((4, 4096), 1), ((2, 40_000), 1), ((2, 60_000), 3)):
        x = np.ones(shape, np.float32)
        report, _ = run_on_arrays(folder, {"x": [x]})
        assert round(report.cases[0].counts["gm_bytes_read"] / x.nbytes, 1) == reads, shape


def test_infer_shape_passes_unknown_sizes_through(cli):
    host = build_host(Folder.find(cli.new("reduce_sum", "--dtype", "fp32")))
    op = host.operators[0]

    def infer(shape, axes, keep):
        call = request.Call(
            op.configs["ascend910b"].combinations[0], [[shape]], [[()]], {"axes": axes, "keep_dims": keep}, [False]
        )
        reply = request.run(
            host.library, op, SOCS["ascend910b"].chip(), None, call, request.Options(), request.Stage.INFER
        )
        return reply.get("inferred_shapes", [reply.log])[0]

    assert infer((-1, 4, -1), [1], False) == [-1, -1]
    assert infer((-1, 4, -1), [0, -1], True) == [1, 4, 1]
    assert infer((-2,), [3], False) == infer((-2,), [], True) == [-2]
    assert infer((-2,), [], False) == []
    assert "out of range" in infer((2, 3), [2], False) and "twice" in infer((2, 3), [1, -1], False)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["f", "--formula", "sum(x)"], "axis="),
        (["f", "--formula", "x - max(x, axis=-1)"], "keepdims=True"),
    ],
)
def test_refusals(cli, arguments, words):
    assert words in cli("new", *arguments, status=2).stderr
    assert not list(Path().iterdir())


def test_its_names_do_not_clash_with_the_toolkits(cli):
    """The CPU-debug headers have these three in namespace AscendC."""
    folder = cli.new("softmax", "--dtype", "fp32")
    header = '#include "kernel_operator.h"\n'
    edit(folder / "op_kernel/softmax_custom.cpp", header, header + "namespace AscendC { enum { SUM, MAX, MIN }; }\n")
    cli.passes(folder, "--shape", "3,70")


def test_new_writes_that_a_reduction_broadcasts_and_update_leaves_the_key(cli):
    spec = cli.new("mse_loss") / "opgen.yaml"
    edit(spec, "broadcast: true", "broadcast: false")
    cli("update", "op")
    assert (
        "broadcast: false" in spec.read_text()
        and "Broadcast(" in (spec.parent / "op_host/mse_loss_custom.cpp").read_text()
    )


@pytest.mark.parametrize("formula", ["y = any(x, axis=-1)", "y = mean(x * 0.5, axis=-1)", "y = sum(x, axis=-1)"])
def test_a_tile_of_64_bits_is_refused_where_no_copy_of_it_is_exact(cli, formula):
    result = cli("new", "wide", "--formula", formula, "--dtype", "int64", "--soc", "310b", status=2)
    assert "DataCopyPad for int64" in result.stderr
