"""Each finding code on code that has the fault, and on near-identical code that does not."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from conftest import edit
from opgen.cpu import request
from opgen.cpu.findings import rules

ADD = "Add(b, a, a, n);"
STORE = "DataCopyPad(target[at], b, bytes);"
LOAD_SPARE = "PipeBarrier<PIPE_ALL>(); DataCopyPad(t, source[at], bytes, {});"
SELECT = "auto m = t.ReinterpretCast<uint8_t>(); CompareScalar(m, a, 0.0f, CMPMODE::LT, 256); Select(b, m, b, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, n);"
SCALAR_STORE = "for (uint32_t i = 0; i < n; i++) target.SetValue(at + i, b.GetValue(i));"
HERE = " /*!*/"  # marks the line that the finding must name
TOGETHER = ("// host hook", "context->SetScheduleMode(1);")
KEYED = ("// host hook", "context->SetTilingKey(7);")
needs_clang = pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang++")

# rule: replacements that cause it, and replacements much like them that are right.
CASES = {
    "compile-error": ((ADD, "Muls(b, a, 2.0, n);" + HERE), (ADD, "Muls(b, a, 2.0f, n);")),
    "unsigned-float": ((ADD, "using U = uint64_t; U k = n / n; Muls(b, a, 2.0f * float(k), n);" + HERE), (ADD, "Muls(b, a, 2.0f * float(int32_t(n / n)), n);")),
    "double": ((ADD, "float k = 4; Muls(b, a, float(k * 0.5 + 0.0001), n);" + HERE), (ADD, "Muls(b, a, float(4 * 0.5), n);")),
    "half-arithmetic": ((ADD, "half k = 1; Muls(b, a, float(k + k), n);" + HERE), (ADD, "half k = 2.0h; Muls(b, a, float(k), n);")),
    "host-function": (("// file hook", "#include <cmath>", ADD, "float k = 0; Muls(b, a, 1 + std::exp(k), n);" + HERE), (ADD, "float k = 4; Muls(b, a, sqrt(k), n);")),
    "recursion": (
        ("// file hook", "__aicore__ int Two(int k) { return k ? Two(k - 1) : 2; }" + HERE, ADD, "Muls(b, a, float(Two(1)), n);"),
        ("// file hook", "__aicore__ int Two() { return 2; } __aicore__ int Two(int) { return Two(); }", ADD, "Muls(b, a, float(Two(1)), n);"),
    ),
    "no-such-call": (("ascend910b", "ascend310b", ADD, "Tanh(t, a, n);" + HERE + ADD), (ADD, "Tanh(t, a, n);" + ADD)),
    "no-such-round-mode": ((ADD, "Cast(t.ReinterpretCast<int32_t>(), a, RoundMode::CAST_NONE, n);" + HERE + ADD), (ADD, "Cast(t.ReinterpretCast<int32_t>(), a, RoundMode::CAST_RINT, n);" + ADD)),
    "no-such-dtype": ((ADD, "Abs(t.ReinterpretCast<int32_t>(), a.ReinterpretCast<int32_t>(), n);" + HERE + ADD), (ADD, "Abs(t, a, n);" + ADD)),
    "host-refuses": (("// host hook", "return ge::GRAPH_FAILED;"), ("// host hook", 'std::cout << "size " << size << std::endl;')),
    "unequal-columns": (("{ge::FORMAT_ND}", "{ge::FORMAT_ND, ge::FORMAT_ND}"), ("Format({ge::FORMAT_ND})", "FormatList({ge::FORMAT_ND, ge::FORMAT_NCHW})")),
    "unknown-key": (
        (*KEYED, "// file hook", "constexpr int KEY = 7;", ADD, "if (TILING_KEY_IS(KEY)) " + ADD),
        (*KEYED, "// file hook", "#define KEY 7", ADD, "if (TILING_KEY_IS(KEY)) " + ADD),
    ),
    "wrong-shape": (("= *context->GetInputShape(0)", "= {3}"), ()),
    "ub-overflow": (("spare, 1024);", "spare, 196608 - 4096 + 32);" + HERE), ("spare, 1024", "spare, 196608 - 4096")),
    "hidden-scratch": (("spare, 1024", "spare, 188416 - 4096 + 32", ADD, ADD + SELECT + HERE), ("spare, 1024", "spare, 188416 - 4096", ADD, ADD + SELECT)),
    "past-buffer": ((ADD, "Duplicate(t, 0.0f, 257);" + HERE + ADD), (ADD, "Duplicate(t, 0.0f, 256);" + ADD)),
    "past-tensor": ((STORE, "DataCopy(target[at], b, n + (at + n == data.size ? 21 : 0));" + HERE), ("DataCopyPad(a, source[at], bytes, {});", "DataCopy(a, source[at], AlignUp(n, 8));")),
    "misaligned": ((ADD, ADD + "Abs(t[4], a, 8);" + HERE), (ADD, ADD + "Abs(t[8], a, 8);")),
    "overlap": ((ADD, ADD + "Duplicate(t, 1.0f, 256); Abs(t[8], t, 200);" + HERE), (ADD, ADD + "Duplicate(t, 1.0f, 256); Abs(t, t[8], 200);")),
    "compare-rounds-down": ((ADD, ADD + SELECT.replace("256", "n") + HERE), (ADD, ADD + SELECT)),
    "queue-exhausted": (("in.FreeTensor(a);", "", "in.AllocTensor<float>();", "in.AllocTensor<float>();" + HERE), ("in, 2,", "in, 1,")),
    "wrong-queue": (("in.FreeTensor(a);", "out.FreeTensor(a);" + HERE), ()),
    "queue-position-full": (("in, 2, 1024);", "in, 9, 1024);" + HERE), ("in, 2,", "in, 8,")),
    "garbage-in-output": ((ADD, "Add(b, a, t, n);" + HERE), (ADD, "Add(b, a, a, 256);")),
    "race-between-units": (
        (ADD, LOAD_SPARE + "\nAdd(b, a, t, n);" + HERE),
        (ADD, LOAD_SPARE + "SetFlag<HardEvent::MTE2_V>(0); WaitFlag<HardEvent::MTE2_V>(0); Add(b, a, t, n);"),
    ),
    "flag-never-set": ((ADD, "WaitFlag<HardEvent::V_S>(1);" + HERE + ADD), (ADD, "TQueSync<PIPE_V, PIPE_S> s; s.SetFlag(1); s.WaitFlag(1);" + ADD)),
    "cores-overlap": ((STORE, "DataCopyPad(target[at - begin], b, bytes);" + HERE), ()),
    "shared-cache-line": (("/ 64 * 16", "/ 64 * 16 + 8", STORE, SCALAR_STORE + HERE), (STORE, SCALAR_STORE)),
    "sync-all-missed": (("// end hook", "if (GetBlockIdx() > 0) SyncAll();" + HERE, *TOGETHER), ("// end hook", "SyncAll();", *TOGETHER)),
    "unwritten-output": (("at < end;", "at + 256 <= end;"), (STORE, "for (uint32_t i = 0; i < n; i++) ((__gm__ float*)y)[at + i] = b.GetValue(i);")),
    "wrong-result": ((ADD, "Muls(b, a, 2.01f, n);"), (ADD, "Muls(b, a, 2.0001f, n);")),
    "signal": (("// host hook", "volatile uint32_t none = 0; data.set_share(size / none);"), ()),
    "out-of-memory": (("// host hook", "for (;;) new char[1 << 28];"), ()),
    "timeout": (("at += 256", "at += 0"), ()),
    "missing-aicore": (
        ("// file hook", "inline float Two() { return 2; }", ADD, "Muls(b, a, Two(), n);" + HERE),
        ("// file hook", "__aicore__ inline float Two() { return 2; }", ADD, "Muls(b, a, Two(), n);"),
    ),
    "address-space": (("(__gm__ DTYPE_X*)x);", "(DTYPE_X*)x);" + HERE), ()),
}  # fmt: skip
ARGUMENTS = ("--formula", "y = 2 * x", "--shape", "4003")


def cases():
    return [
        pytest.param(rule, marks=needs_clang) if rule in ("missing-aicore", "address-space") else rule for rule in CASES
    ]


@pytest.mark.parametrize("rule", cases())
def test_a_fault_is_named_on_its_line(cli, double, rule, monkeypatch):
    monkeypatch.setattr(request, "BASE_SECONDS", 1)
    folder = double(*CASES[rule][0])
    code, _, wording = rules()[rule]
    found = cli.report(folder, *ARGUMENTS, status=1)["findings"][0]
    assert (
        found["code"] == code and max(wording.replace("}", "{").split("{"), key=len).strip("0") in found["message"]
    ), found
    lines = (folder / "op_kernel/double_it.cpp").read_text().splitlines()
    for number in (number for number, line in enumerate(lines, 1) if HERE in line):
        assert (found["file"], found["line"]) == ("op_kernel/double_it.cpp", number)


@pytest.mark.parametrize("rule", [rule for rule in CASES if CASES[rule][1]])
def test_its_correct_twin_raises_no_alarm(cli, double, rule):
    assert cli.report(double(*CASES[rule][1]), *ARGUMENTS, status=0)["findings"] == []


def test_the_unchanged_operator_passes_at_every_shape(cli, double):
    cli.passes(double(), "--formula", "out = 2 * input")


def test_without_a_formula_it_says_that_values_were_not_checked(cli, double):
    output = cli("test", double(ADD, "Muls(b, a, 3.0f, n);")).stdout
    assert "not checked" in output and "PASS" in output


def test_barriers_matter_only_without_auto_sync(cli, double):
    folder = double(ADD, "Muls(b, a, 4.0f, n); Muls(b, b, 0.5f, n);")
    cli.report(folder, *ARGUMENTS, status=0)
    assert [f["code"] for f in cli.report(folder, *ARGUMENTS, "--no-auto-sync", status=1)["findings"]] == [
        "missing-sync"
    ]


def test_a_write_inside_the_allocators_rounding_is_a_warning(cli, double):
    (found,) = cli.report(double(STORE, "DataCopy(target[at], b, AlignUp(n, 8));"), *ARGUMENTS, status=0)["findings"]
    assert (found["code"], found["severity"]) == ("out-of-bounds", "warning")


def test_a_real_api_that_the_model_lacks_is_not_the_users_fault(cli, double):
    (found,) = cli.report(double(ADD, "RpSort16(b, a, 1);"), status=3)["findings"]
    assert found["code"] == "not-modelled" and "RpSort16" in found["message"]


def test_build_files_must_name_the_same_soc(cli, double):
    presets = double() / "CMakePresets.json"
    presets.write_text(
        json.dumps({"cacheVariables": {"ASCEND_COMPUTE_UNIT": {"type": "STRING", "value": "ascend310b"}}})
    )
    assert [f["code"] for f in cli.report("double", *ARGUMENTS, status=1)["findings"]] == ["soc-mismatch"]
    edit(presets, "310b", "910b")
    cli.report("double", *ARGUMENTS, status=0)


@pytest.mark.parametrize(
    "replacements",
    [
        ("// file hook", '#include "../op_host/double_it_tiling.h"'),
        ("// host hook", "auto twice = [](auto v) { return v; };"),
    ],
    ids=["the kernel sees only op_kernel", "the host is C++11"],
)
def test_it_builds_as_the_toolkit_does(cli, double, replacements):
    assert [f["code"] for f in cli.report(double(*replacements), status=1)["findings"]] == ["compile-error"]


def test_the_terminal_shows_the_source_line(cli, double):
    output = cli("test", double(*CASES["misaligned"][0]), *ARGUMENTS, status=1).stdout
    assert "op_kernel/double_it.cpp:29: error [misaligned]" in output and "Abs(t[4], a, 8);" in output


def test_files_as_people_save_them_in_an_exam_package(cli, double):
    folder = double(
        "// file hook", "// 注释\n#ifndef __CCE_KT_TEST__\nvoid go() { double_it<<<1, nullptr, 0>>>(); }\n#endif"
    )
    for path in folder.glob("*/*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    Path("考试 包/AclNNInvocation").mkdir(parents=True)
    folder.rename("考试 包/DoubleIt")
    cli.report("考试 包", *ARGUMENTS, status=0)


def test_an_entry_may_be_named_like_a_c_function(cli):
    cli.passes(cli.new("Div", "--dtype", "fp32"), "--shape", "100")


def test_template_keys_and_split_host_files(cli, double):
    folder = double(
        "// file hook", '#include "keys.h"', 'extern "C"', "template <uint32_t factor, bool negate>",
        ADD, "Muls(b, a, negate ? -1.0f : float(factor), n);",
        '#include "register/op_def_registry.h"', '#include "log/log.h"\n#include "util/math_util.h"\n#include "../op_kernel/keys.h"',
        "// host hook", "OP_CHECK_NULL_WITH_CONTEXT(context, context); ASCENDC_TPL_SEL_PARAM(context, Ops::Base::CeilDiv(3, 2), false);",
    )  # fmt: skip
    (folder / "op_host/double_it.cpp").rename(folder / "op_host/double_it_def.cpp")
    keys = folder / "op_kernel/keys.h"
    keys.write_text("""#include "ascendc/host_api/tiling/template_argument.h"
#define TWO 2
ASCENDC_TPL_ARGS_DECL(DoubleIt, ASCENDC_TPL_UINT_DECL(factor, 2, ASCENDC_TPL_UI_LIST, 5, TWO), ASCENDC_TPL_BOOL_DECL(negate, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(factor, ASCENDC_TPL_UI_LIST, TWO, 5), ASCENDC_TPL_BOOL_SEL(negate, 0, 1)));
""")
    assert cli.report(folder, *ARGUMENTS, status=0)["cases"][0]["tiling_key"] == 1
    edit(keys, "TWO, 5)", "5)")
    assert "only the keys [0,4]" in cli.report(folder, *ARGUMENTS, status=1)["findings"][0]["message"]


def test_the_cache_builds_once_under_concurrent_runs(tmp_path, monkeypatch):
    from opgen.cpu.cache import cached

    monkeypatch.setenv("OPGEN_CACHE", str(tmp_path))
    builds = []

    def killed(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("thing", ["key"], killed)
    with ThreadPoolExecutor(8) as pool:
        folders = set(pool.map(lambda _: cached("thing", ["key"], builds.append), range(8)))
    assert folders == set(builds) and len(builds) == 1 and not (builds[0] / "half").exists()


def test_a_call_with_only_empty_outputs_is_launched_only_if_the_opdef_asks(cli):
    folder = cli.new("relu", "--dtype", "fp32")
    edit(
        folder / "op_kernel/relu_custom.cpp", "tileLength_ * sizeof(float)", "Least(tileLength_, end_) * sizeof(float)"
    )
    assert [case["skipped"] for case in cli.passes(folder, "--shape", "0")["cases"]] == [True]
    edit(
        folder / "op_host/relu_custom.cpp",
        "AICore().SetTiling",
        "AICore().LaunchWithZeroEleOutputTensors(true).SetTiling",
    )
    assert "length of 0" in cli.report(folder, "--shape", "0", status=1)["findings"][0]["message"]


@pytest.mark.parametrize(
    "arguments", ["relu --dtype fp32,bf16", "add --dtype fp16 --broadcast --soc 310b", "softmax --dtype fp16"]
)
def test_generated_kernels_make_no_empty_buffer(cli, arguments):
    (host,) = cli.new(*arguments.split()).glob("op_host/*.cpp")
    edit(host, "AICore().SetTiling", "AICore().LaunchWithZeroEleOutputTensors(true).SetTiling")
    for shape in ("0", "3,0", "0,3"):
        assert not any(case["skipped"] for case in cli.passes("op", "--shape", shape)["cases"])
