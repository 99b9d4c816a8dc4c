"""What CANN has and the model lacks is never the user's fault, and a folder is built as its own files say."""

import random
import shutil
from pathlib import Path

import numpy as np
import pytest

import opgen
from conftest import ROOT, edit
from opgen.cpu import cmake
from opgen.verify.given import literals
from opgen.verify.run import run_on_arrays
from rules_support import HOST, KERNEL, TWICE, copy_of_double, rules_of

SUM = "Add(b, a, a, n);"


def judged(folder, **more):
    return opgen.test(folder, **{"formula": TWICE, "shape": [256], **more})


# Something real, and a slip that looks like it.
REAL = [
    ("// end hook", "LayerNormGrad(t, t);", "LayerNormGrads(t, t);"),
    ("// end hook", "AscendC::Nz2NdParamsFull p;", "AscendC::Nz2NdParamFull p;"),
    ("// end hook", "t.SetUserTag(1);", "t.SetUsersTag(1);"),
    ("// end hook", "Gather(t, t, t.ReinterpretCast<uint32_t>(), 0, 64, 1, 8);", "Add(t, t, 8);"),
    ("// end hook", "vadd(0, 0, 0);", "CopyIn(0);"),
    ("// host hook", "return ge::GRAPH_MUL_OVERFLOW;", "return GRAPH_FAILED;"),
    ("// host hook", "context->SetAicpuBlockDim(1);", "context->SetBlockDims(1);"),
    ("// host hook", "data.SetDataPtr(nullptr);", "data.set_sizes(1);"),
    (
        "// end hook",
        "void (*f)(const LocalTensor<float>&, const LocalTensor<float>&, const int&) = Exp;",
        "void (*f)() = Exps;",
    ),
    ("// file hook", '#include "atvoss/util/dag.h"', '#include "kernel_operators.h"'),
]


@pytest.mark.parametrize(("hook", "real", "slip"), REAL)
def test_a_real_name_is_a_gap_and_a_slip_is_an_error(tmp_path, hook, real, slip):
    for name, code, rule in (("real", real, "not-modelled"), ("slip", slip, "compile-error")):
        assert rules_of(judged(copy_of_double(tmp_path / name, hook, code)).findings) == [rule]


def test_what_the_device_compiles_passes(tmp_path):
    folder = copy_of_double(
        tmp_path,
        "// file hook", '#include "lib/matmul_intf.h"',
        '#include "double_it_tiling.h"', '#include "double_it_tiling.h"\n#include "graph/ascend_string.h"',
        "GetBlockIdx();", "block_idx ASSERT(undeclared != 0);",
        "(__gm__ DTYPE_X*)y", "(__gm__ DTYPE_X*)y + 0 * block_num",
        "// end hook", "Barrier(); AscendCUtils::SetMask<float>(64); t(2) = Cast(Cast(1.0f)); static_assert(sizeof(__bf16) == 2); auto h = t.ReinterpretCast<half>(); h(0) = 1; t(1) = (float)h(0);",
        "GET_TILING_DATA(data, tiling);", "GET_TILING_DATA_PTR_WITH_STRUCT(DoubleItTiling, at, tiling); COPY_TILING_WITH_STRUCT(DoubleItTiling, at, own); auto& data = *own;",
        SUM, "b.SetSize(n); b = a + a; Muls(b, b, 256.0f / data.size, n);",
    )  # fmt: skip
    assert judged(folder).findings == []


@pytest.mark.parametrize(
    "code",
    [
        "\n#if TILING_KEY_VAR == 0\n#endif",
        "if constexpr (TILING_KEY_IS(0)) {}",
        "constexpr MatmulConfig LONG{true, false, false" + ", 0" * 17 + "};",
    ],
)
def test_a_build_for_each_key_and_a_long_matmul_config_are_gaps(tmp_path, code):
    folder = copy_of_double(tmp_path, "// end hook", code, "kernel_operator.h", "lib/matmul_intf.h")
    assert rules_of(judged(folder).findings) == ["not-modelled"]


STEPS = """struct Steps : Ops::Base::TilingBaseClass {
    using TilingBaseClass::TilingBaseClass;
    bool IsCapable() override { return context_->GetInputTensor(0)->GetShapeSize() != 64 && workspaceSize_ == 2201; }
    ge::graphStatus GetPlatformInfo() override {
        workspaceSize_ = uint32_t(platform_ascendc::PlatformAscendC(context_->GetPlatformInfo()).GetCurNpuArch());
        return 0;
    }
    ge::graphStatus GetShapeAttrsInfo() override { return 0; }
    ge::graphStatus DoOpTiling() override { return Tile(context_); }
    ge::graphStatus DoLibApiTiling() override { return 0; }
    ge::graphStatus GetWorkspaceSize() override { return 0; }
    ge::graphStatus PostTiling() override { tilingKey_ = 7; return 0; }
    uint64_t GetTilingKey() const override { return tilingKey_; }
};
static ge::graphStatus InSteps(gert::TilingContext* context) { return Steps(context).DoTiling(); }
}

namespace ops"""


def test_tiling_in_steps(tmp_path):
    folder = copy_of_double(
        tmp_path, "}\n\nnamespace ops", STEPS, "optiling::Tile)", "optiling::InSteps)",
        "namespace optiling {\nstatic", '#include "op_host/tiling_base_class.h"\nnamespace optiling {\nstatic',
        "TPipe pipe;", "if (!TILING_KEY_IS(7)) return; TPipe pipe;",
    )  # fmt: skip
    report = judged(folder)
    assert report.findings == [] and report.cases[0].tiling_key == 7
    assert rules_of(judged(folder, shape=[64]).findings) == ["host-refuses"]


def test_scratch_sizes_and_constant_inputs_reach_tiling(tmp_path):
    asks = """uint32_t most, least; int64_t count = 0;
        AscendC::GetSinMaxMinTmpSize(ge::Shape({1024}), 2, false, most, least);
        Ops::Base::GetConstInt(context, 1, count);
        uint64_t l0c, ub; context->GetPlatformInfo()->GetLocalMemSize(fe::LocalMemType::UB, ub);
        platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreMemSize(platform_ascendc::CoreMemType::L0_C, l0c);
        std::printf("%u %u %d %d %d", most, least, int(count), int(l0c), int(ub));"""
    second = 'Input("n").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND}).ValueDepend(REQUIRED); Output("y")'
    folder = copy_of_double(
        tmp_path, "// host hook", asks, 'Output("y")', second, "GM_ADDR y,", "GM_ADDR n, GM_ADDR y,",
        "namespace optiling {\nstatic", '#include "log/log.h"\nnamespace optiling {\nstatic',
    )  # fmt: skip
    report, _ = run_on_arrays(folder, {"x": [np.ones(8, np.float32)], "n": [np.array([5], np.int32)]})
    assert report.ok and "16384 2048 5 131072 196608" in "".join(report.notes)


def test_garbage_bits_move_with_a_shift(tmp_path):
    code = """auto bits = t.ReinterpretCast<uint32_t>(); Duplicate(bits, 0u, 8);
        CompareScalar(bits.ReinterpretCast<uint8_t>(), a, 0.0f, CMPMODE::GT, 64); Shift$(bits, bits, 1u, 2);
        Select(b, bits, a, a, SELMODE::VSEL_TENSOR_TENSOR_MODE, n); Add(b, b, b, n);"""
    for way, rules in (("Left", []), ("Right", ["garbage-in-output"])):
        assert (
            rules_of(judged(copy_of_double(tmp_path / way, SUM, code.replace("$", way)), shape=[8]).findings) == rules
        )


def test_a_short_compare_on_310b_is_a_warning(tmp_path):
    folder = copy_of_double(tmp_path, SUM, f"{SUM} Compare(t.ReinterpretCast<uint8_t>(), a, a, CMPMODE::GT, 8);")
    assert rules_of(judged(folder, socs="ascend310b").findings) == ["compare-not-whole"]


def test_an_approximation_is_named(tmp_path):
    (found,) = judged(copy_of_double(tmp_path, SUM, "Reciprocal(b, a, n);"), formula="y = 1 / x").findings
    assert "Reciprocal on this line" in found.message and found.file == KERNEL


def test_template_keys_need_a_template(tmp_path):
    keys = """#include "ascendc/host_api/tiling/template_argument.h"
        ASCENDC_TPL_ARGS_DECL(DoubleIt, ASCENDC_TPL_BOOL_DECL(fast, 0, 1));
        ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(fast, 0, 1)));"""
    assert rules_of(judged(copy_of_double(tmp_path, "// file hook", keys)).findings) == ["entry-not-template"]


def rows(x):
    return x.reshape(4, 16)[:, :13]


def softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


SHAPE = "const uint32_t shape[] = {4, 13};"
BLOCKS = "LocalTensor<float> to[16], from[16]; for (int i = 0; i < 16; i++) { to[i] = b[8 * i]; from[i] = a[8 * i]; }"
LIBRARY = [
    ("SoftMax(t, a, data.rows, {4, 16, 4, 13}); for (int i = 0; i < 4; i++) Adds(b[16 * i], t[16 * i], 0.0f, 13);", lambda y, x: (rows(y[:64]), softmax(rows(x[:64])))),
    ("Sum(b, a, SumParams{4, 16, 13});", lambda y, x: (y[:4], rows(x[:64]).sum(1))),
    (f"{SHAPE} ReduceSum<float, Pattern::Reduce::RA>(b, a, shape, true);", lambda y, x: (y[:13], rows(x[:64]).sum(0))),
    (f"{SHAPE} ReduceMax<float, Pattern::Reduce::AR>(b, a, shape, true);", lambda y, x: (y[:4], rows(x[:64]).max(1))),
    (f"{BLOCKS} TransDataTo5HD(to, from, {{false, false, 1, 0, 0}});", lambda y, x: (y[:128], x[:128].reshape(16, 8).T.ravel())),
]  # fmt: skip


def test_the_librarys_calls_on_matrices(tmp_path):
    calls = "".join(f"if (data.size == {128 + i}) {{ {code} }}\n" for i, (code, _) in enumerate(LIBRARY))
    tiles = "const ge::Shape tile({4, 16}); AscendC::SoftMaxTilingFunc(tile, 4, AscendC::GetSoftMaxMinTmpSize(tile, 4, false), data.rows);"
    folder = copy_of_double(
        tmp_path,
        SUM, f"Duplicate(b, 0.0f, 256); {calls}",
        "// host hook", f"{tiles} data.set_share(256);",
        "END_TILING", "TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, rows);\nEND_TILING",
    )  # fmt: skip
    for i, (_, pair) in enumerate(LIBRARY):
        x = np.random.default_rng(i).uniform(-3, 3, 128 + i).astype(np.float32)
        report, outputs = run_on_arrays(folder, {"x": [x]})
        assert report.findings == []
        np.testing.assert_allclose(*pair(outputs["y"][0], x.astype(float)), rtol=1e-5, atol=1e-5)


def test_macros_and_headers_from_flags_and_cmake(cli, tmp_path):
    folder = copy_of_double(tmp_path, "// file hook", '#include "factor.h"', SUM, "Muls(b, a, FACTOR * ONE, n);")
    Path("头 文件").mkdir()
    Path("头 文件/factor.h").write_text("constexpr float FACTOR = TWO;")
    flags = ["--formula", TWICE, "--shape", "64", "-I", "头 文件"]
    cli.report(folder, *flags, "-DTWO=2", "-D", "ONE", status=0)
    (folder / "op_kernel/CMakeLists.txt").write_text(
        'set(N "2" CACHE STRING "")\noption(BIG "" OFF)\nif(BIG)\nset(N 9)\nendif()\n'
        "add_ops_compile_options(ALL OPTIONS -DTWO=${N} -DONE) # -DTWO=5\n"
    )
    cli.report(folder, *flags, status=0)
    cli.report(folder, *flags, "-DTWO=3", status=1)


def test_an_operator_that_leans_on_its_checkout(tmp_path):
    top = tmp_path / "repo"
    folder = copy_of_double(
        top / "family", "// file hook", '#include "../shared/sum.h"', SUM, "Twice(b, a, n);",
        ".SetTiling(optiling::Tile)", "",
    ).rename(top / "family/double_it")  # fmt: skip
    tiling, _, definition = (folder / HOST).read_text().partition("namespace ops")
    (folder / HOST).unlink()
    files = {
        "family/double_it/op_host/double_it_def.cpp": f'#include "register/op_def_registry.h"\nnamespace ops{definition}',
        "family/double_it/op_host/CMakeLists.txt": "add_modules_sources(COMPUTE_UNIT ascend910b TILING_DIR own DEPENDENCIES shared)",
        "family/shared/op_host/own/any_tiling.cpp": f'#include "cores.h"\n{tiling.replace("Dim(4)", "Dim(Cores())")}IMPL_OP_OPTILING(DoubleIt).Tiling(optiling::Tile);',
        "family/shared/op_kernel/sum.h": '#include "../inc/one.h"\n__aicore__ inline void Twice(LocalTensor<float> b, LocalTensor<float> a, int n)\n{ Add(b, a, a, n * ONE); }',
        "common/inc/op_kernel/one.h": "constexpr int ONE = 1;",
        "common/inc/cores.h": "int Cores();",
        "common/inc/cores.cpp": "int Cores() { return 4; }",
    }  # fmt: skip
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
    assert judged(folder).findings == []
    edit(top / "common/inc/op_kernel/one.h", "1", "9")
    found = judged(folder).findings[0]
    assert (found.code, found.file, found.line) == ("out-of-bounds", "../shared/op_kernel/sum.h", 3)


def test_an_operator_with_no_tensors_is_declined(tmp_path):
    folder = copy_of_double(
        tmp_path, 'Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});', "", 'Output("y").Follow("x");', ""
    )
    assert rules_of(opgen.test(folder).findings) == ["not-modelled"]


@pytest.fixture
def pick(tmp_path):
    folder = Path(shutil.copytree(ROOT / "tests/data/pick", tmp_path / "pick"))
    (folder / "input").mkdir()
    np.arange(64, dtype=np.int32)[::-1].tofile(folder / "input/index.bin")
    return folder


def test_mains_own_indices_are_kept(pick):
    report = opgen.test(pick, reference=lambda x, index: x[index])
    assert report.ok and sum(case.values_checked for case in report.cases) == 2
    assert opgen.test(pick, reference=lambda x, index: x).exit_code == 1
    assert not (pick / "output").exists()


def test_a_program_without_its_data_is_not_judged(pick):
    shutil.rmtree(pick / "input")
    report = opgen.test(pick)
    assert report.exit_code == 3 and report.findings[-1].rule == "missing-data"


def test_a_programs_data_comes_from_its_script(pick):
    shutil.rmtree(pick / "input")
    script = "import numpy as np\ni = np.random.permutation(64).astype(np.int32)\ni.tofile('input/index.bin')\n"
    for golden, status in (("i", 0), ("i + 1", 1)):
        (pick / "gen_data.py").write_text(f"{script}({golden}).astype(np.float32).tofile('output/golden.bin')\n")
        assert opgen.test(pick).exit_code == status


def test_readers_take_any_text(tmp_path):
    words = [
        *[
            "if",
            "(",
            ")",
            "else",
            "endif",
            "set",
            "option",
            "list",
            "APPEND",
            "CACHE",
            "NOT",
            "AND",
            "STREQUAL",
            "A",
            "${A}",
            "-DA=${A}",
            "2.5f",
        ]
    ]
    words += '"\\#\n;{},1x=中'
    words += ["add_definitions(", "target_include_directories(", "set(", "if(", "std::vector<int>("]
    for seed in range(300):
        text = " ".join(random.Random(seed).choices(words, k=seed % 40))
        (tmp_path / "CMakeLists.txt").write_text(text, "utf-8")
        assert all(define[0].isalpha() for define in cmake.flags_of(cmake.commands(tmp_path)).defines)
        try:
            assert isinstance(literals.value(text, f"int x = {text};"), int | float | list | str)
        except literals.Unknown:
            continue


def test_a_list_in_cpp_is_read_back():
    def nested(rng, depth):
        return [nested(rng, depth - 1) for _ in range(rng.randrange(4))] if depth else rng.choice([7, -2, 0.5, "a,}"])

    for seed in range(100):
        value = nested(random.Random(seed), seed % 4)
        text = repr(value).replace("[", "{").replace("]", "}").replace("'", '"')
        assert literals.value("v", f"auto v = 1; std::vector<T> v = {text};") == value
