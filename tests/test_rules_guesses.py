"""A failure that a guess of opgen's could explain is not judged, and the flag that it names settles it."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import opgen
from conftest import edit
from opgen.cpu.findings import rules
from opgen.verify.cases.guessing import lines_up
from opgen.verify.run import run_on_arrays
from rules_support import HOST, KERNEL, copy_of_double, line_of, rules_of


def with_w(dtype="DT_FLOAT"):
    second = f'Input("w").DataType({{ge::{dtype}}}).Format({{ge::FORMAT_ND}}); Output("y")'
    setup = "GlobalTensor<DTYPE_W> other; other.SetGlobalBuffer((__gm__ DTYPE_W*)w); const uint32_t begin"
    return 'Output("y")', second, "GM_ADDR y,", "GM_ADDR w, GM_ADDR y,", "const uint32_t begin", setup


SUM = "Add(b, a, a, n);"
INFER = "*context->GetOutputShape(0) = *context->GetInputShape(0);"
HALVES = ("data.set_size(size);", "data.set_size(size / 2);")
ROWS = ("GetShapeSize();", "GetStorageShape().GetDim(0) * context->GetInputTensor(0)->GetStorageShape().GetDim(1);")
SKIP = (
    'Output("y")',
    'Attr("skip").Int(); Output("y")',
    "set_size(size)",
    "set_size(size - *context->GetAttrs()->GetInt(0))",
)
# rule: an operator that is right for what the settings after it state
GUESSES = {
    "guessed-shapes": ((*with_w(), SUM, "Muls(b, a, other.GetValue(2 * data.size - 1), n);"), {"shape": {"x": [4096], "w": [8192]}}),
    "guessed-output": ((INFER, "", *HALVES, "source[at]", "source[at + data.size]"), {"shape": {"x": [4096], "y": [2048]}}),
    "inferred-output": ((*HALVES, "source[at]", "source[at + data.size]"), {"shape": {"x": [4096], "y": [2048]}}),
    "guessed-rank": (ROWS, {"shape": [64, 64]}),
    "guessed-attrs": (SKIP, {"attrs": {"skip": 0}}),
    "guessed-indices": (
        (*with_w("DT_INT32"), SUM, "other.GetValue(end - 1); Muls(b, a, source.GetValue(other.GetValue(at) - 100), n);"),
        {"shape": [4096], "ranges": {"w": [100, 4195]}},
    ),
    "all-refused": (("// host hook", "if (size != 777) return ge::GRAPH_FAILED;"), {"shape": [777]}),
}  # fmt: skip


@pytest.mark.parametrize("rule", GUESSES)
def test_a_guess_is_no_proof(tmp_path, rule):
    replacements, settling = GUESSES[rule]
    folder = copy_of_double(tmp_path, *replacements)
    report = opgen.test(folder)
    assert report.exit_code == 3 and rules_of(found for found in report.findings if found.is_error)[-1:] == [rule]
    assert opgen.test(folder, **settling).exit_code == 0


@pytest.mark.parametrize("formula", ["y = x + x", "y = reshape(x + x, x.shape)"])
def test_an_optional_input_that_the_formula_does_not_mention_is_left_out(tmp_path, formula):
    optional = ('Input("w")', 'Input("w").ParamType(OPTIONAL)', "DTYPE_W", "float")
    scaled = (SUM, "Muls(b, a, w == nullptr ? 2.0f : other.GetValue(0), n);")
    folder = copy_of_double(tmp_path, *with_w(), *scaled, *optional[:2])
    (folder / KERNEL).write_text((folder / KERNEL).read_text().replace(*optional[2:]))
    assert opgen.test(folder, formula=formula).exit_code == 0
    assert opgen.test(folder, formula=formula, shape={"x": [64], "w": [64]}).exit_code == 1


READS_BOTH = (*with_w(), SUM, "Adds(b, a, other.GetValue(at + n - 1), n);")


@pytest.mark.parametrize(
    ("fault", "rule"),
    [(("(size + 63) / 64 * 16", "size / 64 * 16"), "unwritten-output"), (("in.EnQue(a);", ""), "queue-empty")],
)
def test_a_guess_that_the_kernel_bears_out_excuses_nothing(tmp_path, fault, rule):
    folder = copy_of_double(tmp_path, *READS_BOTH, *fault)
    for report in (opgen.test(folder), opgen.test(folder, shape=[1000])):
        assert report.exit_code == 1 and report.findings[0].rule == rule


def test_what_tiling_accepts_is_reported(tmp_path):
    refuses = (
        "if (context->GetInputShape(1)->GetStorageShape().GetShapeSize() != 1 || size < 2) return ge::GRAPH_FAILED;"
    )
    report = opgen.test(copy_of_double(tmp_path, *with_w(), "// host hook", refuses))
    assert report.ok and any("accepts the shapes (8, 2048) and (1,)" in note for note in report.notes)


def test_a_stub_for_infershape_is_a_warning(tmp_path):
    report = opgen.test(copy_of_double(tmp_path, INFER, ""), formula="y = 2 * x", shape=[300])
    assert report.ok and rules_of(report.findings) == ["unset-shape"]


def test_an_expected_array_of_another_size(tmp_path):
    x = np.ones(9, np.float32)
    report, _ = run_on_arrays(copy_of_double(tmp_path), {"x": [x]}, expect={"y": [x[:4]]})
    assert report.exit_code == 3 and rules_of(report.findings) == ["other-size"]


EXAMPLE = """int main() {
std::vector<int64_t> xShape = {6, 50}, unused;
std::vector<int64_t> wShape{600};
CreateAclTensor(xData, {6, 50}, &xMemory, aclDataType::ACL_FLOAT, &x);
CreateAclTensor(wData, wShape, &wMemory, aclDataType::ACL_FLOAT, &w);
CreateAclTensor(yData, {6, 50}, &yMemory, aclDataType::ACL_FLOAT, &y);
aclnnDoubleItGetWorkspaceSize(x, w, y, &size, &executor);
}"""
TENSOR = "{{{%s}, {%s}}, ge::DT_FLOAT, ge::FORMAT_ND}"
UNIT_TEST = "".join(
    f"""TEST_F(A, b) {{ gert::TilingContextPara para("DoubleIt", {{{TENSOR % (x, x)}, {TENSOR % (w, w)}}},
        {{{TENSOR % (x, x)}}}, &info); ExecuteTestCase(para, ge::{status}); }}\n"""
    for x, w, status in (("9", "1", "GRAPH_FAILED"), ("6, 50", "600", "GRAPH_SUCCESS"))
)
FAKED = """static void Try(gert::StorageShape x, ge::graphStatus status) {
    gert::StorageShape w = {{600}, {600}};
    auto holder = gert::TilingContextFaker().IrInstanceNum({1, 1}).InputShapes({&x, &w}).OutputShapes({&x}).Build();
}
TEST(A, bad) { Try({{9}, {9}}, ge::GRAPH_FAILED); }
TEST(A, good) { Try({{6, 50}, {6, 50}}, ge::GRAPH_SUCCESS); }
"""
SCRIPT = """import numpy as np
x, w = np.random.rand(6, 50).astype(np.float32), np.random.rand(600).astype(np.float32)
w.tofile("./input/input_w.bin")
x.tofile("./input/input_x.bin")
(x * w[-1]).tofile("./output/golden.bin")
"""
OWN_CASES = {
    "examples/test_aclnn_double_it.cpp": EXAMPLE,
    "tests/ut/op_host/test_double_it_tiling.cpp": UNIT_TEST,
    "tests/ut/op_host/arch22/test_double_it_tiling.cpp": FAKED,
    "scripts/gen_data.py": SCRIPT,
}


@pytest.mark.parametrize("file", OWN_CASES)
def test_cases_are_learned_from_the_folder(tmp_path, file):
    folder = copy_of_double(tmp_path, *GUESSES["guessed-shapes"][0])
    (folder / file).parent.mkdir(parents=True)
    (folder / file).write_text(OWN_CASES[file])
    before = set(folder.rglob("*"))
    report = opgen.test(folder)
    assert report.ok and any(file in note for note in report.notes) and set(folder.rglob("*")) == before
    assert [(case.shapes, case.source) for case in report.cases] == [({"x": (6, 50), "w": (600,)}, "given")]
    edit(folder / KERNEL, "2 * data.size - 1", "0")
    assert opgen.test(folder).exit_code == int(file.endswith(".py"))


def with_example(folder, text):
    (folder / "examples").mkdir()
    (folder / "examples/test_aclnn_double_it.cpp").write_text(text)
    return folder


def test_other_cases_follow_when_the_folders_own_are_refused(tmp_path):
    folder = copy_of_double(tmp_path, *READS_BOTH, "// host hook", "if (size == 300) return ge::GRAPH_FAILED;")
    report = opgen.test(with_example(folder, EXAMPLE))
    assert any(case.ran and case.ok for case in report.cases) and report.exit_code != 1


def test_a_tiling_that_assumes_a_square_is_not_blamed(tmp_path):
    square = "const auto& s = context->GetInputShape(0)->GetStorageShape(); if (s.GetDimNum() != 2) return 1;"
    side = "s.GetDim(s.GetDimNum() - 1)"
    folder = copy_of_double(
        tmp_path, "const uint32_t size = context->GetInputTensor(0)->GetShapeSize();", f"{square} int size = {side} * {side};"
    )  # fmt: skip
    assert opgen.test(folder).exit_code == 3
    assert opgen.test(folder, shape=[9, 9]).exit_code == 0


@pytest.mark.parametrize(
    ("shapes", "plain"), [([(2, 3, 3), (3,)], False), ([(4, 5), (4,)], False), ([(2, 3, 4), (4,)], True), ([(5, 1), (7,)], True)]
)  # fmt: skip
def test_which_shapes_line_up_in_one_way(shapes, plain):
    assert lines_up(shapes) == plain


def test_a_finding_in_a_helper_names_its_caller(cli, tmp_path):
    helper = "__aicore__ inline void Clear(LocalTensor<float> t, int n)\n{ Duplicate(t, 0.0f, n); }"
    folder = copy_of_double(tmp_path, "// file hook", helper, "// end hook", "Clear(t, 8);\nClear(t, 999);")
    (found,) = cli.report(folder, "--shape", "64", status=1)["findings"]
    caller = f"{KERNEL}:{line_of(folder / KERNEL, 'Clear(t, 999)')}"
    if shutil.which("addr2line"):
        assert found["callers"] == [caller] and caller in found["message"]
    assert found["line"] == line_of(folder / KERNEL, "Duplicate(t")


@pytest.mark.skipif(not shutil.which("addr2line"), reason="needs binutils")
def test_a_crash_has_its_own_line(tmp_path):
    folder = copy_of_double(tmp_path, "// host hook", "data.set_share(4096 / (size - 64));")
    (found,) = opgen.test(folder, shape=[64]).findings or [None]
    assert found is None or (found.file, found.line) == (HOST, line_of(folder / HOST, "4096 /"))  # Arm gives 0


def test_printing_shows_for_one_case_and_hides_no_garbage(tmp_path):
    prints = 'printf("core %d\\n", int(GetBlockIdx())); DumpTensor(a, 5, 2); DumpTensor(b, 6, 1); Add(b, a, b, n);'
    folder = copy_of_double(tmp_path, SUM, prints)
    report = opgen.test(folder, shape=[8], ranges=(3, 3))
    assert any("core 0\nDumpTensor 5, block 0: 3 3\n" in note for note in report.notes)
    assert rules_of(report.findings) == ["garbage-in-output"]
    assert not any("printed" in note for note in opgen.test(folder).notes)


def test_a_case_opens_in_the_debugger(cli, tmp_path, monkeypatch):
    Path("bin").mkdir()
    Path("bin/gdb").write_text(f'#!/bin/sh\nwhile [ "$1" != --args ]; do shift; done; shift; "$@" > {tmp_path}/said\n')
    Path("bin/gdb").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    folder = copy_of_double(tmp_path, SUM, f'printf("size %d", int(data.size)); {SUM}')
    cli("test", folder, "--shape", "12", "--debug")
    assert Path("said").read_text() == "size 12"


def test_the_cases_after_a_hang_are_said_to_be_left(tmp_path, monkeypatch):
    monkeypatch.setattr("opgen.cpu.request.BASE_SECONDS", 1)
    report = opgen.test(copy_of_double(tmp_path, "// end hook", "for (volatile int i = 0; data.size == 581;) i = 1;"))
    assert rules_of(report.findings) == ["timeout"] and any("were not run" in note for note in report.notes)


TILE_LOOP = "for (uint32_t at = begin;"


def test_a_kernel_that_passes_over_its_data_for_ever_is_hung(tmp_path, monkeypatch):
    monkeypatch.setattr("opgen.cpu.request.BASE_SECONDS", 1)
    report = opgen.test(copy_of_double(tmp_path, TILE_LOOP, f"while (data.size == 581) {TILE_LOOP}"))
    assert "timeout" in rules_of(report.findings)


@pytest.mark.parametrize(("passes", "store"), [(1, "true"), (1, "at + n == end"), (3, "at + n == end")])
def test_a_kernel_that_is_slow_but_gets_on_is_not_judged(tmp_path, monkeypatch, cli, store, passes):
    monkeypatch.setattr("opgen.cpu.request.BASE_SECONDS", 1)
    folder = copy_of_double(
        tmp_path,
        *(TILE_LOOP, f"for (int left = {passes}; left-- > 0;) {TILE_LOOP}"),
        *(SUM, f"for (volatile int i = 0; left == 0 && i < 100000000;) i = i + 1; {SUM}"),
        *("DataCopyPad(target", f"if (left == 0 && {store}) DataCopyPad(target"),
    )
    result = cli("test", folder, "--shape", "150000", "--json", status=3)
    assert "still reading or writing new data" in result.stdout and rules()["too-slow"][0] in result.stdout
