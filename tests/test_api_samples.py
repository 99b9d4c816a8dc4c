"""The model against the inputs and outputs printed on the pages of CANN 9.1's kernel API reference."""

import numpy as np
import pytest

# The pages of Ln and LeakyRelu are left out: they print rounded decimals of the exact result, not fp16 values.
# page: element type, call, source a, source b, destination before, and the printed result.
SAMPLES = {
    "Abs": ("half", "Abs(d, a, n)", [0, -1, 2, -3], [], [], [0, 1, 2, 3]),
    "Add": ("half", "Add(d, a, b, n)", [1, 2, 3, 512], [513, 514, 515, 1024], [], [514, 516, 518, 1536]),
    "Adds": ("int16_t", "Adds(d, a, T(2), n)", [1, 2, 3, 512], [], [], [3, 4, 5, 514]),
    "Div": ("half", "Div(d, a, b, n)", [1, 2, 3, 512], [2, 2, 2, 2], [], [0.5, 1, 1.5, 256]),
    "Exp": ("half", "Exp(d, a, n)", [0, 1, 2, 3], [], [], [1, 2.719, 7.391, 20.08]),
    "Max": ("half", "Max(d, a, b, n)", [1, 2, 3, 512], [513, 512, 511, 2], [], [513, 512, 511, 512]),
    "Maxs": ("int16_t", "Maxs(d, a, T(2), n)", [1, 2, 3, 512], [], [], [2, 2, 3, 512]),
    "Min": ("half", "Min(d, a, b, n)", [1, 2, 3, 512], [513, 512, 511, 2], [], [1, 2, 3, 2]),
    "Mins": ("int16_t", "Mins(d, a, T(2), n)", [1, 2, 3, 512], [], [], [1, 2, 2, 2]),
    "Mul": ("half", "Mul(d, a, b, n)", [1, 2, 3, 512], [2, 2, 2, 2], [], [2, 4, 6, 1024]),
    "Muls": ("int16_t", "Muls(d, a, T(2), n)", [1, 2, 3, 512], [], [], [2, 4, 6, 1024]),
    "Reciprocal": ("half", "Reciprocal(d, a, n)", [-7.152, -7.24, 1.771, -1.339, 4.473], [], [], [-0.1396, -0.1382, 0.5645, -0.748, 0.2231]),
    "Relu": ("half", "Relu(d, a, n)", [6.938, -8.86, -0.2263, 1.971], [], [], [6.938, 0, 0, 1.971]),
    "Rsqrt": ("half", "Rsqrt(d, a, n)", [0.8335, 2.2, 2.672, 2.312, 5.36], [], [], [1.094, 0.676, 0.6113, 0.6562, 0.4316]),
    "Sqrt": ("half", "Sqrt(d, a, n)", [1, 2, 3, 4], [], [], [1, 1.414, 1.732, 2]),
    "Sub": ("half", "Sub(d, a, b, n)", [1, 2, 512], [513, 514, 1024], [], [-512, -512, -512]),
    "AddRelu": ("half", "AddRelu(d, a, b, n)", [1, -2, 3, -6], [1, 3, -4, 5], [], [2, 1, 0, 0]),
    "SubRelu": ("half", "SubRelu(d, a, b, n)", [1, 2, 3, 512], [0, 1, 4, 513], [], [1, 1, 0, 0]),
    "FusedMulAdd": ("half", "FusedMulAdd(d, a, b, n)", [51.4, 25.92, 28.3, 26.62], [-43.1, -90, -0.7295, 49.28], [-18.36, 44.94, 32.34, -50], [-987, 1075, 914.5, -1282]),
    "MulAddDst": ("float", "Cast(h, a, RoundMode::CAST_NONE, n); Cast(h[64], b, RoundMode::CAST_NONE, n); MulAddDst(d, h, h[64], n)", [-83, 58.2], [-57.97, 43.5], [-97.94773, -61.303955], [4713.4585, 2469.85229]),
    "CreateVecIndex": ("int16_t", "CreateVecIndex(d, T(0), 128)", [], [], [], list(range(128))),
    "Transpose": ("half", "CreateVecIndex(a, T(0), 256); Transpose(d, a)", [], [], [], list(range(0, 256, 16))),
    "GatherMask": ("uint16_t", "uint64_t kept; GatherMask(d, a, uint8_t(2), false, 0, {1, 1, 8, 0}, kept)", list(range(1, 129)), [], [], list(range(2, 130, 2))),
    "Select": ("float", "h.ReinterpretCast<uint8_t>().SetValue(0, 60); Select(d, h.ReinterpretCast<uint8_t>(), a, b, SELMODE::VSEL_CMPMASK_SPR, n)", [-80.4933, 52.2499, -50.6124, -72.3737], [35.8789, 44.0334, 54.9997, 44.8567], [], [35.8789, 44.0334, -50.6124, -72.3737]),
    "Cast": ("float", "auto i = b.ReinterpretCast<int32_t>(); Cast(h, a, RoundMode::CAST_NONE, n); Cast(i, h, RoundMode::CAST_CEIL, 6, 1, {1, 1, 8, 4}); Cast(d, i, RoundMode::CAST_NONE, n)", [1.4, 1.5, 1.6, 2.4, 2.5, 2.6], [], [], [2, 2, 2, 3, 3, 3]),
    "And": ("int16_t", "And(d, a, b, n)", [1, 2, 3, 512], [513, 512, 511, 2], [], [1, 0, 3, 0]),
    "Or": ("int16_t", "Or(d, a, b, n)", [1, 2, 3, 512], [513, 512, 511, 2], [], [513, 514, 511, 514]),
    "Not": ("int16_t", "Not(d, a, n)", [9, -2, 8, 0], [], [], [-10, 1, -9, -1]),
    "ShiftLeft": ("int16_t", "ShiftLeft(d, a, T(2), n)", [1, 2, 3, 512], [], [], [4, 8, 12, 2048]),
    "ShiftRight": ("int16_t", "ShiftRight(d, a, T(2), n)", [1, 2, 3, 4, 5, 512], [], [], [0, 0, 0, 1, 1, 128]),
}  # fmt: skip
# What the documented rules give, where no page prints a sample.
RULES = {
    "half rounds after each step": ("half", "Adds(d, a, T(1), n); Adds(d, d, T(1), n)", [2048], [], [], [2048]),
    "ties": ("float", "Cast(d, a, RoundMode::CAST_RINT, 2); Cast(d[8], a, RoundMode::CAST_ROUND, 2)", [2.5, -0.5], [], [0] * 10, [2, 0, 0, 0, 0, 0, 0, 0, 3, -1]),
    "round to odd": ("float", "Cast(h, a, RoundMode::CAST_ODD, n); Cast(d, h, RoundMode::CAST_NONE, n)", [2048.5, 1], [], [], [2050, 1]),
    "a stride of 0 broadcasts": ("float", "Add(d, a, b, 10, 1, {1, 0, 1, 8, 8, 8})", list(range(8)), [0] * 10, [9] * 11, [0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 9]),
    "mask bits": ("float", "uint64_t m[2] = {5, 0}; Duplicate(d, 1.0f, m, 1, 1, 8)", [], [], [0] * 4, [1, 0, 1, 0]),
    "256 repeats wrap to 0": ("float", "int r = 256; Duplicate(d, 1.0f, 64, r, 1, 8)", [], [], [7], [7]),
    "whole reduce": ("float", "WholeReduceSum(d, a, 3, 2, 1, 1, 1)", list(range(16)), [], [], [3, 27]),
    "block reduce": ("float", "BlockReduceMax(d, a, 1, 16, 1, 1, 8)", list(range(16)), [], [], [7, 15]),
    "the first maximum": ("int32_t", "auto f = b.ReinterpretCast<float>(); Cast(f, a, RoundMode::CAST_NONE, 4); ReduceMax(f[64], f, f[128], 4, true); d.SetValue(0, b.GetValue(65))", [1, 5, 5, 2], [], [], [1]),
    "brcb": ("float", "Brcb(d, a, 1, {1, 8})", list(range(8)), [], [], [0] * 8 + [1] * 8),
    "gather": ("int32_t", "Gather(d, a, b.ReinterpretCast<uint32_t>(), 4, n)", [5, 6, 7], [4, 0], [], [7, 6]),
    "the filler repeats the first element": ("float", "PipeBarrier<PIPE_ALL>(); DataCopyPad(d, source, {1, 8, 0, 0, 0}, {true, 0, 0, 9})", [], [], [], [3, 4, 3, 3]),
}  # fmt: skip


def block(cpp_type, call, a, b, before, expected, at):
    fills = "".join(
        f"{name}.SetValue({i}, T({v}));"
        for name, values in (("a", a), ("b", b), ("d", before))
        for i, v in enumerate(values)
    )
    return f"""{{ using T = {cpp_type}; const int n = {len(expected)}; auto a = spare.Get<T>(), b = a[256], d = a[512];
        auto h = a[768].ReinterpretCast<half>(); PipeBarrier<PIPE_ALL>(); {fills} {call};
        for (int i = 0; i < n; i++) target.SetValue({at} + i, float({"d.GetValue(i)" if cpp_type in ("half", "float") else "int(d.GetValue(i))"})); }}
"""


@pytest.mark.parametrize("samples", [SAMPLES, RULES], ids=["pages", "rules"])
def test_the_model_gives_these_results(cli, double, samples):
    starts = np.cumsum([0, *(len(sample[-1]) for sample in samples.values())])
    body = "".join(block(*sample, at) for sample, at in zip(samples.values(), starts, strict=False))
    folder = double(
        "SetBlockDim(4)", "SetBlockDim(1)", "spare, 1024", "spare, 8192", "at < end;", "false;", "// end hook", body
    )
    y = cli.run(folder, x=np.arange(3, 3 + starts[-1], dtype=np.float32))
    for (page, sample), at in zip(samples.items(), starts, strict=False):
        printed = np.array(sample[-1], np.float16 if sample[0] == "half" else np.float32)
        assert y[at : at + len(printed)].tolist() == printed.tolist(), page


def test_half_saturates_on_310b_and_not_on_910b(cli):
    folder, x = cli.new("f", "--formula", "y = x * x", "--dtype", "fp16", "--soc", "310b,910b"), np.float16([300])
    assert cli.run(folder, "--soc", "310b", x=x)[0] == 65504
    assert cli.run(folder, "--soc", "910b", x=x)[0] == np.inf
