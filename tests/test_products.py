"""Generated products: their spellings, their values against NumPy, and what each SoC refuses."""

import json

import numpy as np
import pytest

from opgen.base.errors import InputError
from opgen.patterns import make_plan
from opgen.spec.flags import Request, spec_from_flags

RNG = np.random.default_rng(0)


def plan_of(formula, *dtypes, soc="ascend910b"):
    return make_plan(spec_from_flags(Request("Op", dtypes or ["fp16"], [soc], formula=formula)))


@pytest.mark.parametrize(
    ("formula", "folder", "stages"),
    [
        ("a @ b", "matmul", 1),
        ("np.matmul(a.T, b.mT)", "matmul", 1),
        ("relu(a @ b + c) * d", "matmul", 2),
        ("exp(a) @ b", "staged", 2),
        ("a @ b @ c", "staged", 2),
    ],
)
def test_transposes_and_epilogues_need_no_stage_of_their_own(formula, folder, stages):
    plan = plan_of(formula)
    assert (plan.folder, len(plan.stages)) == (folder, stages)


@pytest.mark.parametrize(
    ("formula", "dtype", "soc", "words"),
    [
        ("a @ 2", "fp16", "ascend910b", "Use * for a number"),
        ("a @ b", "int32", "ascend910b", "floats or int8"),
        ("dot(a, b)", "fp16", "ascend910b", "a @ b"),
        ("a @ b", "fp16", "ascend910", "SoCs that can: ascend310b, ascend310p, ascend910b"),
        ("a @ b", "fp32", "ascend310p", "SoCs that can"),
        ("a @ a @ a @ a @ a @ b", "fp16", "ascend910b", "the limit is 4"),
    ],
)
def test_what_the_cube_cannot_do_is_refused(formula, dtype, soc, words):
    with pytest.raises(InputError) as refusal:
        plan_of(formula, dtype, soc=soc)
    assert words in str(refusal.value)


def test_float_columns_may_share_an_epilogue():
    assert len(make_plan(spec_from_flags(Request("gemm", ["fp16", "bf16", "fp32"]))).variants) == 3


def test_the_plain_product_is_short_and_right_at_every_shape(cli):
    folder = cli.new("matmul", "--dtype", "fp16")
    assert len((folder / "op_kernel/matmul_custom.cpp").read_text().splitlines()) < 110
    cli.passes(folder, "--examples")
    for left, right in (((2, 1, 130, 33), (3, 33, 257)), ((5, 0), (0, 7))):
        a, b = (RNG.integers(-4, 5, shape).astype(np.float16) for shape in (left, right))
        np.testing.assert_array_equal(cli.run(folder, a=a, b=b, outputs=("c",)), a.astype(float) @ b, strict=False)
    long_rows = cli("test", folder, "--shape", "a=1,65535", "--shape", "b=65535,1", status=3)
    assert "rows of fewer than 65535" in " ".join(long_rows.stdout.split())
    found = json.loads(cli("explain", folder, "--shape", "a=256,512", "--shape", "b=512,768", "--json").stdout)
    assert found["cube"]["mac_bound_us"] == pytest.approx(256 * 512 * 768 / 4096 / 24 / 1850)
    assert found["cube"]["l0c_bytes"] == 128 * 256 * 4 and found["modelled_us"] > found["cube"]["mac_bound_us"]


def test_bytes_give_exact_sums_on_a_coupled_soc(cli):
    folder = cli.new("matmul_bias", "--dtype", "int8", "--soc", "ascend310b")
    a, b = (RNG.integers(-128, 128, shape, np.int8) for shape in ((200, 3000), (3000, 19)))
    bias = RNG.integers(-(2**30), 2**30, 19, np.int32)
    np.testing.assert_array_equal(cli.run(folder, a=a, b=b, bias=bias, outputs=("c",)), a.astype(np.int64) @ b + bias)


@pytest.mark.parametrize(
    ("formula", "dtype", "expected"),
    [
        ("y = a @ b @ c", "fp32", lambda a, b, c: a @ b @ c),
        ("y = relu(a @ b) @ c", "fp16", lambda a, b, c: np.maximum(a @ b, 0) @ c),
        ("piece = a @ b + c; loaded = piece * piece; y = loaded - piece", "fp16", lambda a, b, c: (a @ b + c) * (a @ b + c - 1)),
    ],
)  # fmt: skip
def test_chains_of_products_and_names_that_the_kernel_uses(cli, formula, dtype, expected):
    a, b, c = RNG.integers(-1, 2, (3, 20, 20)).astype(np.float16 if dtype == "fp16" else np.float32)
    folder = cli.new("chain", "--formula", formula, "--dtype", dtype)
    np.testing.assert_array_equal(cli.run(folder, a=a, b=b, c=c), expected(a, b, c))


def test_attention_is_one_operator(cli):
    folder = cli.new("attention", "--dtype", "fp32")
    query, key, value = (
        RNG.normal(size=shape).astype(np.float32) for shape in ((2, 150, 24), (2, 300, 24), (2, 300, 9))
    )
    weights = np.exp(np.einsum("nid,njd->nij", query, key, dtype=float) / 4)
    y = cli.run(folder, "--attr", "scale=0.25", query=query, key=key, value=value)
    np.testing.assert_allclose(y, weights @ value / weights.sum(-1, keepdims=True), atol=1e-5)


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["matmul", "gemm", "attention"])
@pytest.mark.parametrize("layout", ["asc", "ops-nn", "ops-math"])
def test_products_in_other_layouts(cli, name, layout):
    flags = [] if layout == "asc" else ["--examples", "--ut"]
    cli.passes(cli.new(name, "--dtype", "fp16", "--layout", layout), *flags)
