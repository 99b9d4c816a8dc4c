"""The rules that the model reports while an operator runs, each on a fault and on its correct twin.

All of them share one build of the hand-written operator, in which the input's size selects a snippet.
"""

import ast
from typing import NamedTuple

import pytest

import opgen
from conftest import ROOT
from opgen.cpu.findings import rules
from rules_support import KERNEL, TWICE, copy_of_double, line_of, rules_of
from test_findings import CASES


class Snippet(NamedTuple):
    """`$` in the code stands for `wrong`, and in the twin for `right`."""

    kernel: str
    wrong: str
    right: str
    tiling: str = ""
    soc: str = "ascend910b"


TAKE = "auto a = in.AllocTensor<float>(); "
STORE = "DataCopy(shared, t, 8); PipeBarrier<PIPE_ALL>(); "
AGAIN = "Duplicate(t, 2.0f, 8); PipeBarrier<PIPE_ALL>(); " + STORE
MERGE = "const uint16_t lengths[4] = {4, 4, 4, 4}; "
FLUSH = "DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(shared);"
# Each core runs these after its share of the work. t holds 256 ones, u is unwritten, and `shared` is the workspace.
SNIPPETS = {
    "block-count": Snippet("", "0", "5", tiling="context->SetBlockDim($);"),
    "tiling-too-long": Snippet("", "8", "0", tiling="data.SaveToBuffer(raw->GetData(), data.GetDataSize() - $);"),
    "tiling-too-short": Snippet("", "0", "8", tiling="data.SaveToBuffer(raw->GetData(), 8); raw->SetDataSize($); return ge::GRAPH_SUCCESS;"),
    "exception": Snippet("", "1", "0", tiling="std::vector<int>(1).at($);"),
    "not-the-tiling": Snippet("GET_TILING_DATA(again, $);", "workspace", "tiling"),
    "no-such-cast": Snippet("Cast(u.ReinterpretCast<$>(), t, RoundMode::CAST_RINT, 64);", "int8_t", "int16_t"),
    "int-compare": Snippet("Compare(u.ReinterpretCast<uint8_t>(), ints, ints, CMPMODE::$, 64);", "LT", "EQ"),
    "wide-bitwise": Snippet("auto bits = t.ReinterpretCast<$>(); And(bits, bits, bits, 64);", "int32_t", "uint16_t"),
    "empty-copy": Snippet("Abs(u, t, $);", "0", "1", soc="ascend310b"),
    "scalar-barrier": Snippet("PipeBarrier<$>();", "PIPE_S", "PIPE_V"),
    "no-room-for-library": Snippet("pipe.InitBuffer(more, 196608 - 6144 - $); Tanh(u, t, 64);", "224", "256"),
    "empty-buffer": Snippet("pipe.InitBuffer(more, $);", "0", "32"),
    "past-local-tensor": Snippet("Duplicate(spare.Get<float>(8), 0.0f, $);", "9", "8"),
    "write-in-rounding": Snippet("if (!GetBlockIdx()) DataCopyPad(shared[1024], t, DataCopyExtParams(1, $, 0, 0, 0));", "8", "4"),
    "null-global": Snippet("GlobalTensor<float> unset; DataCopy(u, $, 8);", "unset", "source"),
    "negative-count": Snippet("Abs(u, t, $);", "-1", "1"),
    "mask-too-long": Snippet("Abs(u, t, uint64_t($), 1, {1, 1, 8, 8});", "65", "64"),
    "parameter-range": Snippet("DataCopyPad(u, source, DataCopyExtParams(1, 32, 0, 0, 0), {true, $, 0, 0.0f});", "9", "8"),
    "merge-runs": Snippet(MERGE + "MrgSort(u, {t, t[8], t, t}, {lengths, false, $, 1});", "1", "3"),
    "merge-repeats": Snippet(MERGE + "MrgSort(u, {t, t[8], t[16], t[$]}, {lengths, false, 15, 2});", "32", "24"),
    "must-be-apart": Snippet(MERGE + "MrgSort(t[$], {t, t[8], t, t}, {lengths, false, 3, 1});", "8", "16"),
    "top-k-sizes": Snippet("TopK<float>(u, u[64].ReinterpretCast<int32_t>(), t, ints, {}, $, {}, {1, 32, 20});", "21", "20"),
    "extract-half": Snippet("auto h = t.ReinterpretCast<half>(); Extract(h[256], unwritten.Get<uint32_t>($), h, 1);", "32", "64"),
    "garbage-address": Snippet("Duplicate(ints, 0, 8); Scatter(u[64], t[64], $.ReinterpretCast<uint32_t>(), 0, 1);", "u", "t", soc="ascend950"),
    "empty-reduction": Snippet("ReduceSum(u, t, u[64], $);", "0", "1"),
    "library-in-place": Snippet("Tanh($, t, 64);", "t", "u"),
    "copy-rounds-down": Snippet("DataCopy(u, source, $);", "12", "16"),
    "garbage-scalar": Snippet("$.GetValue(0);", "u", "t"),
    "atomic-on-garbage": Snippet("if (!GetBlockIdx()) { $ SetAtomicAdd<float>(); " + STORE + "SetAtomicNone(); }", "", STORE),
    "no-buffer": Snippet("decltype(in) unset; auto a = $.AllocTensor<float>(); in.FreeTensor(a);", "unset", "in"),
    "queue-empty": Snippet(TAKE + "$ a = in.DeQue<float>(); in.FreeTensor(a);", "", "in.EnQue(a);"),
    "queue-too-deep": Snippet(TAKE + "auto b = in.AllocTensor<float>(); in.EnQue(a); $ in.DeQue<float>(); in.FreeTensor(a); in.FreeTensor(b);", "in.EnQue(b);", ""),
    "wrong-state": Snippet(TAKE + "in.FreeTensor(a); $", "in.FreeTensor(a);", ""),
    "used-after-free": Snippet(TAKE + "in.FreeTensor(a); Abs($, t, 8);", "a", "u"),
    "never-dequeued": Snippet(TAKE + "in.EnQue(a); $", "", "a = in.DeQue<float>(); in.FreeTensor(a);"),
    "never-freed": Snippet(TAKE + "$", "", "in.FreeTensor(a);"),
    "too-many-buffers": Snippet("TBuf<> many[64]; for (int i = 6; i < $; i++) pipe.InitBuffer(many[i - 6], 32);", "65", "64"),
    "second-pipe": Snippet("$ other = $();", "TPipe", "int"),
    "race-on-unit": Snippet("Abs(u, t, 8); $ Abs(t, u, 8);", "", "PipeBarrier<PIPE_V>();"),
    "flag-set-twice": Snippet("SetFlag<HardEvent::V_S>(0); $ SetFlag<HardEvent::V_S>(0); WaitFlag<HardEvent::V_S>(0);", "", "WaitFlag<HardEvent::V_S>(0);"),
    "flag-left-set": Snippet("SetFlag<HardEvent::V_S>(0); $", "", "WaitFlag<HardEvent::V_S>(0);"),
    "event-id": Snippet("SetFlag<HardEvent::V_S>($); WaitFlag<HardEvent::V_S>($);", "8", "7"),
    "cores-write-alike": Snippet("DataCopy(shared[$], t, 8);", "0", "8 * GetBlockIdx()"),
    "read-of-other-core": Snippet("if (!GetBlockIdx()) { " + STORE + "} $ shared.GetValue(0);", "", "SyncAll();"),
    "sync-all-too-many": Snippet("SyncAll();", "1", "0", tiling="context->SetBlockDim(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv() + $);"),
    "clear-without-sync": Snippet("if (!GetBlockIdx()) InitGlobalMemory(shared, 8, 0.0f); PipeBarrier<PIPE_ALL>(); $ SetAtomicAdd<float>(); " + STORE + "SetAtomicNone();", "", "SyncAll();"),
    "unflushed-store": Snippet("if (!GetBlockIdx()) { shared.SetValue(0, 1); $ } SyncAll(); shared.GetValue(0);", "", FLUSH),
    "stale-load": Snippet("if (!GetBlockIdx()) { " + STORE + "shared.GetValue(0); " + AGAIN + "$ shared.GetValue(0); }", "", FLUSH),
    "store-to-stale-line": Snippet("if (!GetBlockIdx()) { " + STORE + "shared.GetValue(0); " + AGAIN + "$ shared.SetValue(9, 1); }", "", FLUSH),
    "copy-into-dirty-line": Snippet("if (!GetBlockIdx()) { shared.SetValue(9, 1); $ " + STORE + "}", "", FLUSH),
    "fills-share-a-buffer": Snippet("auto a = shared[16 * GetBlockIdx()], b = a[8]; InitGlobalMemory(a, 8, 0.0f); $ InitGlobalMemory(b, 8, 1.0f);", "", "SetFlag<HardEvent::MTE3_V>(0); WaitFlag<HardEvent::MTE3_V>(0);"),
    "atomic-left-on": Snippet("SetAtomicAdd<float>(); $", "", "SetAtomicNone();"),
    "counter-mode-left-on": Snippet("SetMaskCount(); $", "", "Abs(u, t, 8);"),
    "sync-all-marks": Snippet("GlobalTensor<int32_t> marks = shared.ReinterpretCast<int32_t>(); if (!GetBlockIdx()) InitGlobalMemory(marks, $, 0); SyncAll(); SyncAll(marks, ints);", "24", "32"),
    "sync-all-unscheduled": Snippet("SyncAll();", "0", "1", tiling="context->SetScheduleMode($);"),
    "sync-all-vector-only": Snippet("KERNEL_TASK_TYPE_DEFAULT($); SyncAll();", "KERNEL_TYPE_AIV_ONLY", "KERNEL_TYPE_MIX_AIV_1_0"),
    "sync-all-vector-only-950": Snippet("KERNEL_TASK_TYPE($, KERNEL_TYPE_AIV_ONLY); SyncAll();", "0", "1", soc="ascend950"),
    "sync-all-with-cube": Snippet("SyncAll<$>();", "false", "true"),
    "sync-all-too-many-mixed": Snippet("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); SyncAll();", "25", "24", tiling="context->SetBlockDim($);"),
    "no-kernel-types": Snippet("$", "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AICORE);", "", soc="ascend310b"),
    "raw-vector-barrier": Snippet("$;", "pipe_barrier(PIPE_V)", "PipeBarrier<PIPE_V>()", soc="ascend950"),
    "writes-input": Snippet("if (GetBlockIdx() == 3) DataCopy($[800], t, 8);", "source", "shared"),
    "assertion": Snippet("ASSERT(GetBlockNum() == $);", "3", "4"),
    "not-modelled": Snippet("", "HBM", "UB", tiling="uint64_t bytes; platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreMemSize(platform_ascendc::CoreMemType::$, bytes);"),
    "imprecise": Snippet("if (!GetBlockIdx()) target.SetValue(0, 2 * source.GetValue(0) * $);", "1.0011f", "1.0009f"),
}  # fmt: skip
SIZES = {key: size for size, key in enumerate(((rule, side) for rule in SNIPPETS for side in ("wrong", "right")), 1000)}
WITHOUT_A_LINE = {"block-count", "tiling-too-long", "tiling-too-short", "exception", "not-modelled", "imprecise"}
BEFORE_TILING = "context->SetScheduleMode(1); context->GetWorkspaceSizes(1)[0] = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize() + 4100; auto raw = context->GetRawTilingData();"
BEFORE_KERNEL = """
    TBuf<> unwritten, more;
    pipe.InitBuffer(unwritten, 1024);
    LocalTensor<float> u = unwritten.Get<float>();
    LocalTensor<int32_t> ints = t.ReinterpretCast<int32_t>();
    GlobalTensor<float> shared;
    shared.SetGlobalBuffer((__gm__ float*)GetUserWorkspace(workspace));
    Duplicate(t, 1.0f, 256);
    PipeBarrier<PIPE_ALL>();"""


def branches(part, size):
    return "".join(
        f"\nif ({size} == {number}) {{ {code.replace('$', getattr(SNIPPETS[rule], side))} }}"
        for (rule, side), number in SIZES.items()
        if (code := getattr(SNIPPETS[rule], part))
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return copy_of_double(
        tmp_path_factory.mktemp("rules"),
        '#include "register/op_def_registry.h"', '#include "register/op_def_registry.h"\n#include "tiling/platform/platform_ascendc.h"',
        "// host hook", BEFORE_TILING + branches("tiling", "size"),
        "// end hook", BEFORE_KERNEL + branches("kernel", "data.size"),
    )  # fmt: skip


def findings(folder, rule, side):
    shape = [SIZES[rule, side]]
    return opgen.test(folder, formula=TWICE, shape=shape, socs=SNIPPETS[rule].soc, auto_sync=False).findings


@pytest.mark.parametrize("rule", SNIPPETS)
def test_a_fault_trips_its_rule_and_its_twin_does_not(folder, rule):
    found = findings(folder, rule, "wrong")
    assert rules_of(found) == [rule], found
    if rule not in WITHOUT_A_LINE:
        line = line_of(folder / KERNEL, f"data.size == {SIZES[rule, 'wrong']}")
        assert (found[0].file, found[0].line) == (KERNEL, line)
    assert findings(folder, rule, "right") == []


def test_every_rule_is_named_by_a_test():
    """A name that is also a code or a plain word may be there by chance, so it counts only in the tests of rules."""
    vague = {code for code, _, _ in rules().values()} | {rule for rule in rules() if "-" not in rule}
    named = set(CASES)
    for path in (ROOT / "tests").glob("test_*.py"):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        constants = {node.value for node in nodes if isinstance(node, ast.Constant)}
        named |= constants if path.name.startswith("test_rules") else constants - vague
    assert sorted(set(rules()) - named) == []
