"""Indices, scans and sorts: the spellings, each pattern's paths against NumPy, and how a user's kernel is judged."""

import random
import shutil

import numpy as np
import pytest

import opgen
from conftest import edit
from opgen.base.errors import InputError
from opgen.patterns import make_plan
from opgen.spec.flags import Request, spec_from_flags
from opgen.spec.search import Search, Wish
from opgen.verify.oracles.formula import StagedOracle
from rules_support import rules_of

RNG = np.random.default_rng(0)
X = RNG.integers(-3, 4, (4, 5)).astype(float)
PICKS = np.array([[3, -1, 0, 3, 1]] * 4, np.int32)


def spec_of(formula, *dtypes):
    return spec_from_flags(Request("Op", dtypes or ["fp32"], formula=formula))


@pytest.mark.parametrize(
    ("formula", "expected"),
    {
        "x[i]": X[PICKS],
        "x[..., i[0]]": X[..., PICKS[0]],
        "np.take(x, i)": X.take(PICKS),
        "x.take(2, axis=1)": X[:, 2],
        "F.embedding(i, x)": X[PICKS],
        "torch.take_along_dim(x, i, dim=1)": np.take_along_axis(X, PICKS, 1),
        "take(x[0], i[0] + 4)": [0, X[0, 3], X[0, 4], 0, 0],
        "put_along_axis(x, i[:1, :1], 9, axis=1)": np.where(np.arange(5) == 3, 9, X),
        "index_add(x[0], i[0], 1)": X[0] + [1, 1, 0, 2, 1],
        "cumsum(x)": X.cumsum(),
        "x.cumprod(dim=0)": X.cumprod(0),
        "np.sort(x, axis=None)": np.sort(X, None),
        "x.argsort(0)": X.argsort(0, kind="stable"),
        "_, y = torch.topk(x, 3)": (-X).argsort(kind="stable")[:, :3],
        "y, _ = x.topk(2, dim=0, largest=False)": np.sort(X, 0)[:2],
    }.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_spelling_means_what_numpy_does(formula, expected):
    spec = spec_of(formula)
    (found,) = StagedOracle(spec, spec.columns()[0]).expected({"x": X, "i": PICKS}, {}, {})
    np.testing.assert_array_equal(found.result.astype(float), np.array(expected, float), strict=True)
    make_plan(spec)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        *(
            (call, "differ")
            for call in ("torch.sort(x)", "x.sort()", "torch.take(x, i)", "x.gather(1, i)", "x.cummax(0)")
        ),
        ("take(x, sin(x))", "tensor of integers"),
        ("index_add(x, 0, i, v)", "is an integer"),
        ("put_along_axis(x, i, v, 0, reduction='mean')", "one of none, add"),
        ("sort(complex(x, x))", "does not take complex"),
        ("topk(x, 2)", "not a tensor"),
    ],
)
def test_what_would_be_misread_is_refused(formula, words):
    with pytest.raises(InputError) as refusal:
        spec_of(formula)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("formula", "dtypes", "expected"),
    [
        ("y = take(x, i)", ["int8"], ["int8", "int32", "int8"]),
        ("y = take(x, i)", ["fp16", "i=int64"], ["float16", "int64", "float16"]),
        ("y = take(x, x)", ["int8"], ["int8", "int8"]),
        ("v, i = topk(x, 2)", ["bf16"], ["bfloat16", "bfloat16", "int32"]),
        ("y = argsort(x)", ["fp16", "y=int64"], ["float16", "int64"]),
    ],
)
def test_indices_are_int32_unless_a_flag_says_otherwise(formula, dtypes, expected):
    assert [tensor.dtypes[0] for tensor in spec_of(formula, *dtypes).tensors] == expected


def test_a_soc_that_lacks_the_calls_is_refused():
    with pytest.raises(InputError, match="SoCs that can: ascend310b, ascend910b, ascend910_93, ascend950"):
        make_plan(spec_from_flags(Request("sort", socs=["ascend310p"])))


def test_they_compose_with_views_maps_and_reductions(cli):
    formula = "y = log(sum(exp(x), axis=-1)) - take_along_axis(x, t[:, None], axis=-1)[:, 0]"
    folder = cli.new("Loss", "--formula", formula, "--dtype", "fp32")
    x, t = RNG.normal(size=(300, 77)).astype(np.float32), RNG.integers(-77, 77, 300, np.int32)
    np.testing.assert_allclose(cli.run(folder, x=x, t=t), np.log(np.exp(x).sum(-1)) - x[np.arange(300), t], 1e-5)


def test_long_lines_sort_exactly_and_stably(cli):
    folder = cli.new("top_k", "--dtype", "fp32,int64")
    floats = RNG.choice([np.nan, np.inf, -np.inf, 0.0, -0.0, 1, 3.4028235e38, -1], (2, 20_001)).astype(np.float32)
    integers = RNG.choice([2**62, 2**40, 0, -(2**63)], (2, 20_001)) + RNG.integers(0, 2**17, (2, 20_001))
    for x in (floats, integers):
        flags = ["--attr", "k=20001", "--attr", "largest=false"]
        values, indices = cli.run(folder, *flags, x=x, outputs=("values", "indices"))
        np.testing.assert_array_equal(indices, x.argsort(kind="stable"))
        np.testing.assert_array_equal(values, np.sort(x))


def test_a_long_sum_at_one_index_stays_accurate(cli):
    folder = cli.new("unsorted_segment_sum", "--dtype", "fp32")
    for width in (1, 16):
        x = np.full((20_000, width), 0.1, np.float32)
        y = cli.run(folder, "--attr", "num_segments=2", x=x, segment_ids=np.ones(20_000, np.int32))
        np.testing.assert_allclose(y, [[0] * width, x.sum(0, float)], 2e-7)


def test_a_scan_on_the_smallest_soc(cli):
    cli.passes(cli.new("cumsum", "--dtype", "fp16", "--soc", "ascend310b"), "--examples")


def test_only_opgens_own_kernel_must_take_an_index_outside_the_axis(cli):
    folder = cli.new("Op", "--formula", "y = take(x, i, 0)", "--dtype", "fp32")
    shapes = ["--shape", "x=50,300", "--shape", "i=200"]
    cli.passes(folder, *shapes, "--range", "i=-99,99")
    edit(folder / "op_kernel/op.cpp", "position < size ?", "true ?")
    cli.passes(folder, *shapes)
    cli.passes(folder, *shapes, "--values", "edges")
    report = opgen.test(folder, cases=[{"shapes": {"x": [50, 300], "i": [200]}, "ranges": {"i": [0, 99]}}])
    assert report.exit_code == 3 and "stray-indices" in rules_of(report.findings)


def test_a_users_kernel_may_settle_ties_in_its_own_way(cli):
    folder = cli.new("Op", "--dtype", "int8", "--inputs", "x,i,v", "--formula", "y = x.shape[-1] - 1 - argsort(flip(x, -1)); z = put_along_axis(x, flip(i, -1), flip(v, -1), -1)")  # fmt: skip
    shutil.rmtree(folder / ".opgen")
    shapes = [word for name in "xiv" for word in ("--shape", f"{name}=6,300")]
    cli.passes(folder, *shapes, "--formula", "y = argsort(x); z = put_along_axis(x, i, v, -1)")
    for wrong in (
        "y = argsort(x // 2 * -1); z = put_along_axis(x, i, v, -1)",
        "y = argsort(x); z = put_along_axis(x, i, v + 1, -1)",
    ):
        assert cli.report(folder, *shapes, "--formula", wrong, status=1)["findings"][0]["code"] == "wrong-result"


def test_a_scatter_down_a_long_axis_is_tried_with_few_enough_indices_to_finish():
    search = Search(spec_from_flags(Request("index_add")), random.Random(0))
    calls = [search.find(Wish((70001, 2), 2_000_000, values={"dim": 0})).shapes for _ in range(12)]
    counts = [call["indices"][0] for call in calls if call["x"] == (70001, 2)]
    assert 500 < max(counts) < 1000


@pytest.mark.parametrize("name", ["gather_elements", "scatter_elements", "embedding", "cross_entropy"])
def test_the_cases_of_an_index_operator_are_as_large_as_wished(name):
    search = Search(spec_from_flags(Request(name)), random.Random(0))
    for like in [(130, 40), (2, 70001), (700, 33), (300, 260)]:
        assert like in search.find(Wish(like, 2_000_000)).shapes.values()
