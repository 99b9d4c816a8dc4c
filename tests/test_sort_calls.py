"""The model's sorting, CumSum and block gather, in a hand-written kernel whose input's size selects the call."""

import numpy as np
import pytest

from rules_support import copy_of_double

# On core 0, after the operator's own work. `a` holds the first 128 inputs, and the first 128 of `b` are stored.
CALLS = {
    "sort": (
        "LocalTensor<float> keys, more = c[256]; Concat(keys, a, more, 8); Sort<float, true>(c, keys, order, more, 4); Extract(b, order, c, 4);",
        lambda x: -np.sort(-x),
    ),
    "stable": (
        "LocalTensor<float> more = c[256]; Sort<float, true>(c, a, order, more, 4); Extract(a, order, c, 4); Cast(b, ints, RoundMode::CAST_RINT, 128);",
        lambda x: np.argsort(-x, kind="stable"),
    ),
    "early stop": (
        "Sort32(c, a, order, 2); const uint16_t n[4] = {32, 32}; uint32_t taken[4]; MrgSort<float, true>(c[256], {c, c[64], c, c}, n, taken, 3, 1); b.SetValue(0, int(taken[0])); b.SetValue(1, int(taken[1]));",
        lambda x: np.pad([np.sum(x[:32] >= x[32:64].min()), np.sum(x[32:64] > x[:32].min())], (0, 126)),
    ),
    "top k": (
        "TopK<float, true>(b, c.ReinterpretCast<int32_t>(), a, ints, {}, c[256].ReinterpretCast<uint8_t>(), 8, {}, {2, 64, 64}, false);",
        lambda x: np.pad(np.sort(x.reshape(2, 64))[:, :8].ravel(), (0, 112)),
    ),
    "cumsum": ("auto last = b[96]; CumSum(b, last, a, {3, 32});", lambda x: x.reshape(4, 32)[[0, 1, 2, 2]].cumsum(1).ravel()),
    "blocks": (
        "Muls(ints, ints, -32, 16); Adds(ints, ints, 480, 16); Gatherb(b.ReinterpretCast<uint32_t>(), a.ReinterpretCast<uint32_t>(), order, 2, {1, 8});",
        lambda x: x.reshape(16, 8)[::-1].ravel(),
    ),
}  # fmt: skip
SIZES = {name: size for size, name in enumerate(CALLS, 1000)}
KERNEL = """
    TBuf<> room;
    pipe.InitBuffer(room, 8192);
    LocalTensor<float> a = room.Get<float>(), b = a[128], c = a[512];
    const auto ints = a[256].ReinterpretCast<int32_t>();
    const auto order = ints.ReinterpretCast<uint32_t>();
    if (GetBlockIdx() != 0) return;
    PipeBarrier<PIPE_ALL>();
    DataCopy(a, source, 128);
    Duplicate(b, 0.0f, 128);
    CreateVecIndex(ints, 0, 128);
    PipeBarrier<PIPE_ALL>();
    {}
    PipeBarrier<PIPE_ALL>();
    DataCopy(target, b, 128);"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    calls = "\n".join(f"if (data.size == {SIZES[name]}) {{ {code} }}" for name, (code, _expected) in CALLS.items())
    return copy_of_double(tmp_path_factory.mktemp("calls"), "// end hook", KERNEL.format(calls))


@pytest.mark.parametrize("name", CALLS)
def test_a_call_gives_what_numpy_does(cli, folder, name):
    x = np.random.default_rng(0).integers(-40, 40, SIZES[name]).astype(np.float32)
    np.testing.assert_array_equal(cli.run(folder, x=x)[:128], CALLS[name][1](x[:128]))
