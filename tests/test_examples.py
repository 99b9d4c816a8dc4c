"""`opgen test --examples` and `opgen check`."""

import shutil
from pathlib import Path

import pytest

from conftest import edit
from opgen.cpu.runtime import include_folder

QUICK = ("--examples", "--shape", "1")


@pytest.mark.parametrize("soc", ["910b", "310b"])
def test_both_examples_fail_on_a_wrong_kernel(cli, soc):
    folder = cli.new("sinh", "--dtype", "fp16", "--soc", soc)
    edit(folder / "op_kernel/sinh_custom.cpp", "0.25f", "0.5f")
    files = {f["file"] for f in cli.report(folder, *QUICK, status=1)["findings"]}
    assert {"examples/test_aclnn_sinh_custom.cpp", "examples/test_geir_sinh_custom.cpp"} <= files


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("xShape, ACL_FLOAT16", "xShape, ACL_INT16", "failed with 161002"),
        ("Size(xArg", "Size(nullptr", "failed with 161001"),
        ("CHECK(aclrtSynchronizeStream(stream));", "", "wrong"),
    ],
)
def test_misusing_aclnn_fails_as_on_a_device(cli, old, new, words):
    folder = cli.new("sinh", "--dtype", "fp16")
    edit(folder / "examples/test_aclnn_sinh_custom.cpp", old, new)
    (found,) = cli.report(folder, *QUICK, status=1)["findings"]
    assert words in found["message"]


def test_a_soc_without_sessions_gets_an_offline_model(cli):
    folder = cli.new("layer_norm", "--dtype", "fp16", "--soc", "910b,310b")
    example = folder / "examples/test_geir_layer_norm_custom.cpp"
    assert (
        "Session" not in example.read_text()
        and "ge_compiler ascendcl" in (folder / "examples/CMakeLists.txt").read_text()
    )
    cli.passes(folder, *QUICK)
    edit(example, "aclCreateDataBuffer(memory, bytes)", "aclCreateDataBuffer(memory, bytes - 1)")
    assert "aclmdlExecute" in cli.report(folder, *QUICK, status=1)["findings"][0]["message"]


def test_a_session_is_refused_on_a_soc_that_has_none(cli):
    folder = cli.new("sinh", "--dtype", "fp16")
    findings = cli.report(folder, *QUICK, "--soc", "310b", status=1)["findings"]
    assert [(f["code"], f["file"]) for f in findings] == [("unsupported-on-soc", "examples/test_geir_sinh_custom.cpp")]


def test_a_graph_only_operator_says_where_its_example_cannot_run(cli):
    assert "does not run on ascend310b" in (cli.new("While") / "README_en.md").read_text()


def test_strided_inputs_work_through_auto_contiguous(cli):
    folder = cli.new("sinh", "--dtype", "fp16")
    example = folder / "examples/test_aclnn_sinh_custom.cpp"
    edit(
        example,
        "void* xMemory = ToDevice(xData);",
        "std::vector<Half> wide; for (Half v : xData) wide.insert(wide.end(), {v, 0}); void* xMemory = ToDevice(wide);",
    )
    edit(
        example,
        "CreateTensor(xShape, ACL_FLOAT16, ACL_FORMAT_ND, xMemory)",
        "aclCreateTensor(xShape.data(), 2, ACL_FLOAT16, std::vector<int64_t>{18, 2}.data(), 0, ACL_FORMAT_ND, nullptr, 0, xMemory)",
    )
    cli.passes(folder, *QUICK)
    edit(folder / "op_host/sinh_custom.cpp", ".AutoContiguous()", "")
    cli.report(folder, *QUICK, status=1)


@pytest.fixture
def toolkit(cli):
    """A made-up toolkit: the model's headers in the places of the real ones, and a kernel header with a defect."""
    include, kernel = Path("cann/x86_64-linux/include"), Path("cann/x86_64-linux/ascendc/include/basic_api")
    for side, target in (("host", include), ("example", include), ("kernel", kernel)):
        shutil.copytree(include_folder(side), target, dirs_exist_ok=True)
    for arch in ("dav_c220", "dav_m300"):
        (kernel / "impl" / arch).mkdir(parents=True)
    with (kernel / "kernel_operator.h").open("a") as header:
        header.write("#if __CCE_AICORE__ == 300 && ORIG_DTYPE_X == DT_FLOAT\n#define Exp NoExpHere\n#endif\n")
    return "cann"


def test_check_compiles_each_soc_and_column(cli, toolkit):
    folder = cli.new("sinh", "--soc", "910b,310b,950")
    output = cli("check", folder, "--cann", toolkit, status=1).stdout
    assert output.count("failed ") == 1 and "failed op_kernel/sinh_custom.cpp for ascend310b, fp32" in output
    assert "NoExpHere" in output and "no headers for ascend950" in output
    assert "PASS: 5 syntax" in cli("check", folder, "--cann", toolkit, "--soc", "910b").stdout


def test_check_does_not_blame_the_operator_for_a_broken_toolkit(cli, toolkit):
    Path(toolkit, "x86_64-linux/ascendc/include/basic_api/kernel_operator.h").write_text("#include <absent.h>\n")
    assert "toolkit's own headers" in cli("check", cli.new("sinh"), "--cann", toolkit, status=3).stdout


def test_check_finds_the_folders_of_cann_9(cli):
    platform = Path("cann/x86_64-linux")
    for side, target in (("host", "include"), ("example", "include"), ("kernel", "asc/include")):
        shutil.copytree(include_folder(side), platform / target, dirs_exist_ok=True)
    shutil.move(platform / "include/tiling/platform", platform / "asc/include/tiling/platform")
    (platform / "asc/impl/basic_api/dav_3510").mkdir(parents=True)
    output = cli("check", cli.new("sinh", "--soc", "950,310b"), "--cann", "cann").stdout
    assert "PASS: 5 syntax" in output and "no headers for ascend310b" in output


def test_check_says_what_it_needs(cli, monkeypatch):
    monkeypatch.delenv("ASCEND_HOME_PATH", raising=False)
    folder = cli.new("sinh")
    assert "ASCEND_HOME_PATH" in cli("check", folder, status=3).stderr
    cli("new", "While")  # in the project layout it is no pull request, so no gate applies
    assert "ASCEND_HOME_PATH" in cli("check", "While", status=3).stderr
    monkeypatch.setenv("ASCEND_HOME_PATH", ".")
    assert "not a CANN toolkit" in cli("check", folder, status=2).stderr
