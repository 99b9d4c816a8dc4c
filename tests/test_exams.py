"""Exam packages, the exam's verdict, and testing a class."""

import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conftest import edit, snapshot

HOST = """
#include "HEADER"
#include "register/op_def_registry.h"
// 考生自行填充
namespace ops {
class OPCustom : public OpDef {
public:
    explicit OPCustom(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->Output("z").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        this->AICore().SetTiling(optiling::TilingFunc);
        this->AICore().AddConfig("SOC");
    }
};
OP_ADD(OPCustom);
}
"""


def package(name, soc, side):
    """Shaped like an exam's: the project, whose blanks do not compile, beside the folder that calls it."""
    root = Path(f"考试/{name.title()}Custom")
    header = f"{'../op_kernel/' * (side == 'op_kernel')}{name}_custom_tiling.h"
    files = {
        f"op_host/{name}_custom.cpp": HOST.replace("HEADER", header)
        .replace("OPC", f"{name.title()}C")
        .replace("SOC", soc),
        f"{side}/{name}_custom_tiling.h": "// 考生自行定义",
        f"op_kernel/{name}_custom.cpp": "// 考生补充",
        "op_host/CMakeLists.txt": "",
        "CMakePresets.json": json.dumps({"ASCEND_COMPUTE_UNIT": {"type": "STRING", "value": soc}}),
        "../AclNNInvocation/scripts/gen_data.py": "x = np.random.uniform(-2.5, 3, [8, 2048]).astype(np.float16)",
    }
    for path, text in files.items():
        (root / "op_host").mkdir(parents=True, exist_ok=True)
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.replace("\n", "\r\n").encode("gbk"))
    return root


def sit(cli, folder, status, *more):
    report = cli.report(folder, "--exam", *more, status=status)
    assert report["ok"] == report["exam"]["passes_local_check"] == (status == 0)
    return report


def codes(findings):
    return {found["code"] for found in findings if found["severity"] == "error"}


def with_compute(cli, name, steps):
    """An operator whose Compute is these calls on x, y and t, all in fp16."""
    folder = cli.new(name, "--dtype", "fp16", "--blank", "compute")
    buffer = re.search(r"InitBuffer\((\w+Buf_), tileLength_", (folder / f"op_kernel/{name}_custom.cpp").read_text())[1]
    body = f"""auto x = xQueue_.DeQue<half>(); auto y = yQueue_.AllocTensor<half>(); auto t = {buffer}.Get<half>();
        {steps} yQueue_.EnQue(y); xQueue_.FreeTensor(x); //"""
    edit(folder / f"op_kernel/{name}_custom.cpp", "// TODO(compute)", body)
    return folder


@pytest.mark.parametrize(
    ("name", "soc", "side"),
    [("sinh", "ascend310b", "op_host"), ("sigmoid", "ascend910b", "op_host"), ("tanh", "ascend910_93", "op_kernel")],
)
def test_into_writes_the_three_files_and_keeps_the_old_ones(cli, name, soc, side):
    root = package(name, soc, side)
    before = snapshot(root.parent)
    cli("new", name, "--into", root.parent)
    after = {path: data for path, data in snapshot(root.parent).items() if ".opgen" not in path.parts}
    changed = [path for path in before if before[path] != after[path]]
    assert after.keys() == before.keys() and len(changed) == 3
    assert all((root / ".opgen/backup/1" / path.relative_to(root)).read_bytes() == before[path] for path in changed)
    report = sit(cli, root.parent, 0)
    assert report["exam"]["correct_at_every_shape"] and not report["findings"] and "-2.5 to 3" in report["notes"][0]
    assert {(case["soc"], *case["dtypes"]) for case in report["cases"]} == {(soc, "x", "z")}
    assert "Already up to date" in cli("update", root).stdout


def test_into_refuses_another_operator_and_flags_that_the_package_decides(cli):
    root = package("sinh", "ascend310b", "op_host")
    before = snapshot(root)
    assert "is SinhCustom" in cli("new", "tanh", "--into", root, status=2).stderr
    cli("new", "sinh", "--into", root, "--dtype", "fp32", status=2)
    cli("new", "sinh", "--into", root, "--dry-run")
    assert snapshot(root) == before


DENOMINATOR = "Muls(t, x, half(-1), count); Exp(t, t, count); Adds(t, t, half(1), count);"


@pytest.mark.parametrize(
    ("name", "steps", "status"),
    [
        ("sigmoid", f"{DENOMINATOR} Reciprocal(y, t, count);", 1),
        ("sigmoid", f"{DENOMINATOR} Duplicate(y, half(1), count); Div(y, y, t, count);", 0),
        ("sinh", "Exp(y, x, count); Reciprocal(t, y, count); Sub(y, y, t, count); Muls(y, y, half(0.5), count);", 0),
    ],
)
def test_reciprocal_is_good_enough_only_for_sinh(cli, name, steps, status):
    report = sit(cli, with_compute(cli, name, steps), status)
    assert not report["exam"]["correct_at_every_shape"] or name == "sigmoid"
    assert codes(report["exam"]["findings"]) == ({"wrong-result"} if status else set())


@pytest.mark.parametrize(("lost", "status"), [(16, 0), (17, 1)])
def test_the_exams_rule_misses_a_lost_block(cli, lost, status):
    folder = cli.new("sinh", "--dtype", "fp16")
    edit(folder / "op_kernel/sinh_custom.cpp", "tiling.totalLength", f"Least(tiling.totalLength, 16384 - {lost})")
    report = sit(cli, folder, status)
    assert not report["exam"]["correct_at_every_shape"] and "unwritten-output" in codes(report["findings"])


def test_the_exams_three_rules(cli):
    folder = with_compute(cli, "sinh", "/* not Tanh(y) */ AscendC::Sinh(y, x, count);")
    (folder / "op_kernel/helper.h").touch()
    found = sit(cli, folder, 1, "--soc", "ascend910_93")["exam"]["findings"]
    assert codes(found) == {"banned-api", "added-file", "soc-mismatch"}
    assert codes(cli.report(folder, "--shape", "64", "--range", "1,2")["findings"]) == set()


def test_a_class_gets_one_table_and_junit(cli):
    good = cli.new("relu", "--dtype", "fp16")
    edit(Path(shutil.copytree(good, "a<b")) / "op_kernel/relu_custom.cpp", "Maxs(", "Mins(")
    Path("empty").mkdir()
    lines = cli("test", good, "a<b", "empty", "--exam", "--junit", "all.xml", status=1).stdout.splitlines()
    assert [re.split(r"  +", line)[:3] for line in lines[1:4]] == [
        ["op", "yes", "yes"], ["a<b", "no", "no"], ["empty", "bad input", "bad input"],
    ]  # fmt: skip
    suites = ElementTree.parse("all.xml").getroot()
    assert [suites.get(key) for key in ("tests", "failures", "errors")] == ["5", "2", "1"]
    assert [row["ok"] for row in cli.report(good, "a<b", "--shape", "9", status=1)["folders"]] == [True, False]


def test_watch_tests_again_after_a_save(cli):
    folder = cli.new("relu", "--dtype", "fp16")
    command = [sys.executable, "-m", "opgen", "test", folder, "--watch", "--shape", "9"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:  # fmt: skip

        def until_it_waits():
            return "".join(
                iter(
                    lambda: process.stdout.readline() or "Watching for a save. Ctrl-C ends.\n",
                    "Watching for a save. Ctrl-C ends.\n",
                )
            )

        try:
            assert "PASS" in until_it_waits()
            edit(folder / "op_kernel/relu_custom.cpp", "Maxs(", "Mins(")
            assert "FAIL" in until_it_waits()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 1
