"""Faults that no plain case shows: in shapes that must be refused, unknown or huge, and in lines that never run."""

import numpy as np
import pytest

import opgen
from conftest import ROOT, edit
from opgen.cpu.coverage import counting_flags
from opgen.verify.oracles import Expected
from opgen.verify.oracles.compare import Comparison
from rules_support import HOST, KERNEL, TWICE, copy_of_double, line_of, rules_of

SUM, STORE = "Add(b, a, a, n);", "DataCopyPad(target[at], b, bytes);"
INFER = "*context->GetOutputShape(0) = *context->GetInputShape(0);"
EACH_AXIS = (
    INFER + " auto& y = *context->GetOutputShape(0); for (size_t i = 0; i < y.GetDimNum(); i++) if (y[i] < 0) y[i] = $;"
)
SECOND = ('Output("y")', 'Input("w").Follow("x"); Output("y")', "GM_ADDR y,", "GM_ADDR w, GM_ADDR y,")
READS_W = (SUM, "GlobalTensor<float> g; g.SetGlobalBuffer((__gm__ float*)w); g.GetValue(at + n - 1); " + SUM)
SPEC = (
    "{op: DoubleIt, inputs: [{name: x, dtypes: [fp32]}%s], outputs: [{name: y, dtypes: [fp32]}], formula: y = 2 * x%s}"
)
needs_gcov = pytest.mark.skipif(not counting_flags(), reason="needs g++ and gcov")

# rule: the replacements that cause it
FAULTS = [
    ("unknown-shape", (INFER, EACH_AXIS.replace("$", "0"))),
    ("unknown-shape", (INFER, EACH_AXIS.replace("$", "-1"))),
    ("no-infer-shape", ("SetInferShape(Infer).", "")),
    ("uneven-formats", ("Format({ge::FORMAT_ND})", "Format({ge::FORMAT_ND}).UnknownShapeFormat({ge::FORMAT_ND, ge::FORMAT_ND})")),
    ("sync-all-too-many", ("// end hook", "SyncAll();", "// host hook", "context->SetScheduleMode(1); context->SetBlockDim(4 + size / 1000000);")),
]  # fmt: skip


@pytest.mark.parametrize(("rule", "replacements"), FAULTS)
def test_a_fault_that_every_case_passes(tmp_path, rule, replacements):
    report = opgen.test(copy_of_double(tmp_path, *replacements), formula=TWICE)
    assert rules_of(report.findings) == [rule] and all(case.ok for case in report.cases)


def described(folder, inputs="", more=""):
    (folder / "opgen.yaml").write_text(SPEC % (inputs, more))
    return opgen.test(folder)


def test_tiling_must_refuse_shapes_that_do_not_fit(tmp_path):
    w, more = ", {name: w, dtypes: [fp32]}", " + 0 * isnan(w)"
    folder = copy_of_double(tmp_path, *SECOND, *READS_W)
    assert "accepts-and-overruns" in rules_of(described(folder, w, more).findings)
    same = "context->GetInputShape(0)->GetStorageShape() == context->GetInputShape(1)->GetStorageShape()"
    edit(folder / HOST, "// host hook", f"if (!({same})) return ge::GRAPH_FAILED;")
    assert not {"accepts-and-overruns", "accepts-too-much"} & {*rules_of(described(folder, w, more).findings)}


def test_an_opdef_is_held_to_its_spec(tmp_path):
    folder = copy_of_double(tmp_path, 'Output("y")', 'Attr("k").AttrType(OPTIONAL).Int(2); Output("y")')
    more = ", socs: [ascend910b, ascend950], attrs: [{name: k, type: int, default: 1, choices: [1, 2]}]"
    report = described(folder, more=more)
    assert report.ok and rules_of(report.findings) == ["lacks-of-spec", "other-default", "accepts-too-much"]
    assert "ascend950" in report.findings[0].message


def test_an_input_that_is_written_with_no_meaning_known(tmp_path):
    also = copy_of_double(tmp_path / "also", STORE, STORE + STORE.replace("target", "source"))
    assert rules_of(opgen.test(also, shape=[64]).findings) == ["may-work-in-place"]
    report = opgen.test(copy_of_double(tmp_path / "only", STORE, STORE.replace("target", "source")), shape=[64])
    assert report.exit_code == 3 and rules_of(report.findings) == ["guessed-apart"]


def test_a_core_that_polls_is_not_said_to_hang(tmp_path, monkeypatch):
    monkeypatch.setattr("opgen.cpu.request.BASE_SECONDS", 1)
    folder = copy_of_double(tmp_path, "// end hook", "while (target.GetValue(63) < -1e30f) {}")
    assert rules_of(opgen.test(folder, shape=[64]).findings) == ["polls"]


def test_the_folders_own_case_outranks_infershape(tmp_path):
    folder = copy_of_double(tmp_path, INFER, "return ge::GRAPH_FAILED;")
    (folder / "examples").mkdir()
    made = "".join(f"CreateAclTensor(data, {{40}}, &memory, ACL_FLOAT, &{name});" for name in "xy")
    (folder / "examples/test_aclnn_a.cpp").write_text(
        f"int main() {{ {made} aclnnDoubleItGetWorkspaceSize(x, y, a, b); }}"
    )
    report = opgen.test(folder, formula=TWICE)
    assert report.ok and "infer-shape-refuses" in rules_of(report.findings)


def test_a_count_of_32_bits_is_found_by_a_harsh_test(tmp_path):
    folder = copy_of_double(tmp_path)
    assert rules_of(opgen.test(folder, formula=TWICE, harsh=True).findings) == ["wraps-at-32-bits"]
    edit(
        folder / HOST, "// host hook", "if (context->GetInputTensor(0)->GetShapeSize() >> 31) return ge::GRAPH_FAILED;"
    )
    assert opgen.test(folder, formula=TWICE, harsh=True).findings == []


def test_a_length_that_wraps_at_16_bits_is_named(tmp_path):
    narrow = "DataCopyParams p; p.blockLen = static_cast<uint16_t>(4 * n); DataCopyPad(target[at], b, p);"
    folder = copy_of_double(
        tmp_path, STORE, narrow, "in, 2, 1024", "in, 1, 80000", "out, 2, 1024", "out, 1, 80000",
        "at += 256", "at += 20000", "256u", "20000u",
    )  # fmt: skip
    report = opgen.test(folder, formula=TWICE, shape=[80000])
    assert rules_of(report.findings) == ["parameter-wraps", "unwritten-by-wrap"]
    assert "80000" in report.findings[0].message and report.findings[0].line == line_of(folder / KERNEL, "blockLen")


def test_an_index_past_a_c_array(tmp_path):
    folder = copy_of_double(tmp_path, SUM, "const float k[2] = {2, 2}; Muls(b, a, k[n / 32] * 1, n);")
    (found,) = opgen.test(folder, shape=[256]).findings
    assert "C array" in found.message and opgen.test(folder, shape=[128]).ok


def test_a_count_form_resets_the_mask(tmp_path):
    mask, clear = (
        "SetVectorMask<float>(1);",
        "Duplicate<float, false>(b, 0.0f, MASK_PLACEHOLDER, 1, 1, 8); Add(b, a, a, 1);",
    )
    for order, status in ((mask + SUM, 1), (SUM + mask, 0)):
        assert (
            opgen.test(copy_of_double(tmp_path / str(status), SUM, order + clear), formula=TWICE, shape=[256]).exit_code
            == status
        )


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("add_ops_compile_options(ALL OPTIONS -g --cce-auto-sync=off)", 1),
        ("add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC false)", 1),
        ("add_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC false)", 0),
        ("# add_ops_compile_options(ALL OPTIONS --cce-auto-sync=off)", 0),
    ],
)
def test_the_folder_may_switch_auto_sync_off(tmp_path, line, status):
    folder = copy_of_double(tmp_path, SUM, "Muls(b, a, 4.0f, n); Muls(b, b, 0.5f, n);")
    (folder / "op_kernel/CMakeLists.txt").write_text(line)
    assert opgen.test(folder, formula=TWICE, shape=[64]).exit_code == status


@pytest.mark.parametrize(
    ("other", "rules"),
    [("", ["host-pass-lacks"]), ("#define SHARED 2", ["host-pass-differs"]), ("#define SHARED 1", [])],
)
def test_the_host_pass_of_an_asc_file(tmp_path, other, rules):
    text = (
        (ROOT / "tests/data/negate.asc").read_text().replace("aclInit(nullptr);", "aclInit(nullptr); int n = SHARED;")
    )
    (tmp_path / "neg.asc").write_text(f"#ifdef __NPU_ARCH__\n#define SHARED 1\n#else\n{other}\n#endif\n{text}")
    assert rules_of(opgen.test(tmp_path / "neg.asc").findings) == rules


@needs_gcov
def test_a_line_behind_a_number_is_searched_for(tmp_path):
    rare = f"{SUM}\nif (data.size == RARE) {{\nMuls(b, a, 3.0f, n);\n}}"
    report = opgen.test(
        copy_of_double(tmp_path, SUM, rare, "// file hook", "constexpr int RARE = 70 * 111;"), formula=TWICE
    )
    assert report.exit_code == 1 and "(7770,)" in report.findings[0].message


@needs_gcov
def test_lines_that_never_run_are_in_the_verdict(cli, tmp_path):
    never = f"{SUM}\nif (n > 256) {{\nAbs(b, b, n);\nExp(b, b, n);\n}}"
    folder = copy_of_double(
        tmp_path, SUM, never, "// host hook", "if (size == size + 1u || !context)\nreturn ge::GRAPH_FAILED;"
    )
    first = line_of(folder / KERNEL, "Abs(")
    assert f"kernel lines {first}-{first + 1} were never run" in cli("test", folder, "--formula", TWICE).stdout
    assert cli.report(folder)["unreached"] == [{"file": KERNEL, "first": first, "last": first + 1, "in_kernel": True}]
    assert not list(folder.rglob("*.gc*"))


@pytest.mark.parametrize(
    ("formula", "status"), [("y = where(x < 1.375, 0, 2 * x)", 0), ("y = where(x <= 1.375, 0, 2 * x)", 1)]
)
def test_an_input_meets_the_formulas_threshold(tmp_path, formula, status):
    cut = "for (uint32_t i = 0; i < n; i++) b.SetValue(i, a.GetValue(i) < 1.375f ? 0 : 2 * a.GetValue(i));"
    assert opgen.test(copy_of_double(tmp_path, SUM, cut), formula=formula).exit_code == status


def test_a_small_output_that_cannot_be_judged_is_no_pass(tmp_path):
    folder = copy_of_double(tmp_path, SUM, "Duplicate(b, 0.0f, n);")
    report = opgen.test(folder, formula="y = (x + 1e9) - 1e9", shape=[16])
    assert report.exit_code == 3 and report.cases[0].unjudged == 16


def test_only_rounding_earns_the_allowance():
    expected = np.random.default_rng(0).uniform(1e-4, 2e-4, 5000)

    def rules(first):
        actual = np.concatenate([first, expected[5:]]).astype(np.float16)
        return rules_of(Comparison(Expected("y", expected), "float16", False, False).judge(actual, True))

    assert rules(expected[:5] * 1.01) == ["imprecise"] and rules(np.zeros(5)) == ["wrong-result"]


def test_the_mutation_benchmark_plants_each_kind_of_fault(cli, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import mutants

    folder = cli.new("add", "--dtype", "fp32").absolute()
    planted = [*mutants.mutants_of(folder / "op_kernel/add_custom.cpp")]
    assert {mutant.kind for mutant in planted} == set(mutants.FAULTS)
    assert mutants.outcome(folder, next(mutant for mutant in planted if mutant.line.startswith("Sub("))) == "caught"
