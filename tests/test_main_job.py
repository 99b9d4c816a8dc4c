"""`opgen new sinh` writes an operator, and it computes sinh."""

import json
import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from conftest import EVERY_HALF, ROOT, edit, ulps
from opgen.cpu import request
from opgen.cpu.folder import Folder
from opgen.cpu.host import build_host
from opgen.targets.socs import SOCS

MAIN_JOB = ("sinh", "--dtype", "fp16", "--soc", "ascend310b")


def test_it_writes_the_project_and_says_what_comes_next(cli):
    output = cli("new", *MAIN_JOB).stdout
    written = {path.relative_to("SinhCustom").as_posix() for path in Path("SinhCustom").rglob("*") if path.is_file()}
    exam_files = {"op_host/sinh_custom_tiling.h", "op_host/sinh_custom.cpp", "op_kernel/sinh_custom.cpp"}
    assert {path for path in written if path.startswith(("op_host", "op_kernel"))} == exam_files
    assert ".opgen/generated.json" in written
    assert all(path in output for path in written if not path.startswith(".opgen"))
    assert (
        "y = sinh(x)" in output and "aclnnSinhCustomGetWorkspaceSize(const aclTensor* x, const aclTensor* out" in output
    )
    assert output.endswith("Next: opgen test SinhCustom\n")
    assert sum(Path("SinhCustom", path).read_text().count("\n") for path in exam_files) < 240


@pytest.mark.parametrize("size", [0, 1, 17, 16384, 16400, 3000001])
def test_run_matches_numpy(cli, size):
    x = np.random.default_rng(size).uniform(-11, 11, size).astype(np.float16)
    y = cli.run(cli.new(*MAIN_JOB), x=x)
    assert y.shape == x.shape and y.dtype == np.float16
    assert (ulps(y, np.sinh(x.astype(float)), 11, 2**-24) <= 1).all()


def test_every_half_is_within_one_ulp(cli):
    x = EVERY_HALF[np.abs(EVERY_HALF) < 11.783]  # where the result is finite
    assert ulps(cli.run(cli.new(*MAIN_JOB), x=x), np.sinh(x.astype(float)), 11, 2**-24).max() <= 1


def test_a_changed_constant_fails(cli):
    folder = cli.new(*MAIN_JOB)
    edit(folder / "op_kernel/sinh_custom.cpp", "0.25f", "0.26f")
    assert [f["code"] for f in cli.report(folder, status=1)["findings"]] == ["wrong-result"]


@pytest.mark.parametrize("style", ["macro", "struct"])
def test_both_tiling_styles_pass_with_their_examples(cli, style):
    report = cli.passes(cli.new("sinh", "--soc", "310b,910b", "--tiling", style), "--examples")
    sizes = {case["shapes"]["x"][0] for case in report["cases"] if len(case["shapes"].get("x", ())) == 1}
    assert {0, 1, 15, 16, 17} <= sizes
    assert sum("examples/" in case["values"] for case in report["cases"]) == 4


def test_tiling_counts_past_32_bits(cli):
    host = build_host(Folder.find(cli.new("sinh", "--dtype", "fp16")))
    op, shape = host.operators[0], (2**20 + 1, 2**13 + 3)
    call = request.Call(op.configs["ascend910b"].combinations[0], [[shape]], [[shape]], {}, [True])
    reply = request.run(host.library, op, SOCS["ascend910b"].chip(), None, call, request.Options(), request.Stage.TILE)
    total, tile = struct.unpack_from("<QI", bytes(reply.get("tiling")))
    assert total == shape[0] * shape[1] > 2**33
    assert reply.get("blocks") == 48
    assert 0 < tile < 20_000


def test_a_name_without_a_formula_gives_a_skeleton(cli):
    assert "skeleton" in cli("new", "mystery", "--attr", "k:int=3", "--inputs", "a,b", "--elementwise").stdout
    (found,) = cli.report("MysteryCustom", "--dtype", "fp32", status=1)["findings"]
    assert "Compute is still to be written" in found["message"]
    edit(
        "MysteryCustom/op_kernel/mystery_custom.cpp",
        "// TODO: Compute is still to be written.",
        "Add(yResult, aLocal, bLocal, count); //",
    )
    cli.passes("MysteryCustom", "--formula", "y = a + b")


def test_every_part_of_a_spec_reaches_the_files(cli):
    folder = cli.from_spec("""
op: Scaled
socs: [ascend310b, {name: ascend910b, config: {precision_reduce: false, dtypes: [fp32]}}]
inputs: [{name: x, dtypes: [fp16, fp32], formats: [ND, NCHW]}]
outputs: [{name: y, dtypes: [fp16, fp32], formats: [ND, NCHW]}]
attrs: [{name: beta, type: float, default: 2}, {name: dims, type: list_int, default: [1, 2]}]
formula: y = beta * x
tiling: {buffers: 1, max_cores: 8, fields: [{name: mode, type: uint32, value: 3}, {name: at, type: int64, length: 8}]}
""")
    host = (folder / "op_host/scaled.cpp").read_text()
    for text in ("FORMAT_NCHW", "Float(2.0f)", "ListInt({1, 2})", "PrecisionReduceFlag(false)", "set_mode(3)"):
        assert text in host
    assert "TILING_DATA_FIELD_DEF_ARR(int64_t, 8, at)" in (folder / "op_host/scaled_tiling.h").read_text()
    cases = cli.passes(folder, "--examples")["cases"]
    assert max(case["blocks"] for case in cases) == 8
    assert {case["dtypes"].get("x") for case in cases if case["soc"] == "ascend910b"} == {"float32", None}


def test_list_schema_doctor_and_version(cli):
    listed = json.loads(cli("list", "--json").stdout)
    assert len(listed["socs"]) == 6 and "sinh" in [row["name"] for row in listed["operators"]]
    assert set(json.loads(cli("schema").stdout)["required"]) == {"op", "inputs", "outputs"}
    assert "C++ compiler" in cli("doctor").stdout
    assert cli("--version").stdout.startswith("opgen 0.")


def test_the_shell_completes_soc_names():
    words = {"_OPGEN_COMPLETE": "complete_bash", "COMP_WORDS": "opgen new --soc ascend31", "COMP_CWORD": "3"}
    result = subprocess.run([sys.executable, "-m", "opgen"], env=os.environ | words, capture_output=True, text=True)
    assert result.stdout.split() == ["ascend310b", "ascend310p"]


def test_new_needs_neither_numpy_nor_a_compiler(tmp_path):
    script = "import sys; sys.modules['numpy'] = None; from opgen.cli.app import main; main()"
    environment = {"PATH": "", "PYTHONPATH": str(ROOT / "generator")}
    subprocess.run([sys.executable, "-c", script, "new", "sinh"], cwd=tmp_path, env=environment, check=True)
    result = subprocess.run(
        [sys.executable, "-m", "opgen", "test", "SinhCustom"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 3 and "no C++ compiler" in result.stderr
