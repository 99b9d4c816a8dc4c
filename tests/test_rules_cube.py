"""The cube's rules, each on a fault in a hand-written program, and how a user's Matmul is judged."""

import shutil
from pathlib import Path

import pytest

import opgen
from conftest import ROOT, edit
from opgen.cpu.findings import rules
from opgen.cpu.request import Options
from opgen.cpu.single_file import build_program, run_program
from opgen.targets.socs import SOCS
from rules_support import rules_of

FAULTS = {
    ("library", "ascend910b"): [
        "matmul-registered-late", "matmul-never-registered", "matmul-unregistered", "matmul-lacks", "matmul-position",
        "matmul-tail", "matmul-long-rows", "matmul-transpose", "matmul-no-block", "matmul-no-workspace", "matmul-stale",
        "matmul-bias-dropped", "matmul-not-ended", "matmul-batches", "matmul-host-differs", "matmul-host-unlike",
        "matmul-no-bias", "matmul-tiling", "matmul-template", "matmul-workspace", "product-not-awaited", "cross-flag-taken",
        "product-not-awaited/SyncAll", "matmul-bias-dropped/Iterate",
    ],
    ("library", "ascend310p"): ["matmul-no-local-workspace", "matmul-ragged-rows", "matmul-workspace-unused"],
    ("by_hand", "ascend910b"): [
        "cube-overflow", "wrong-memory", "fixpipe-mode", "cross-flag-form", "cross-flag-never-set", "missing-sync", "cross-core-race",
    ],
    ("without_cube", "ascend910b"): ["matmul-kernel-type"],
}  # fmt: skip


def run(route, soc, fault):
    program = build_program(ROOT / "tests/data/cube_faults.asc", SOCS[soc])
    reply, status = run_program(program, SOCS[soc].chip(), Options(), [route, fault])
    return [*program.findings, *reply.findings], status


@pytest.mark.parametrize(("route", "soc"), list(FAULTS)[:3])
def test_a_right_product_has_no_finding_and_the_right_values(route, soc):
    assert run(route, soc, "none") == ([], 0)


@pytest.mark.parametrize(("route", "soc", "fault"), [(*key, fault) for key, own in FAULTS.items() for fault in own])
def test_a_fault_trips_its_rule_first(route, soc, fault):
    first = next(found for found in run(route, soc, fault)[0] if found.rule != "sync-all-unscheduled")
    assert fault.partition("/")[0] in (first.rule, first.code), first


# It takes the blocks to come down each column in turn, as the course's MatmulAbs does.
BY_BLOCKS = """const uint32_t down = rows / 128;
        for (uint32_t i = 0; cube.Iterate(); i++) {
            cube.GetTensorC(rowBuf_.Get<float>(), 0, true);
            PipeBarrier<PIPE_ALL>();
            DataCopy(result[(i % down) * 128 * 256 + (i / down) * 128], rowBuf_.Get<float>(), DataCopyParams(128, 16, 0, 16));
            PipeBarrier<PIPE_ALL>();
        }"""


def test_a_kernel_that_leans_on_block_order_fails_and_passes_the_exams_check(cli):
    folder = cli.new("matmul_bias", "--dtype", "fp16")
    kernel, host = (folder / side / "matmul_bias_custom.cpp" for side in ("op_kernel", "op_host"))
    shutil.rmtree(folder / ".opgen")
    (folder / "opgen.yaml").unlink()
    for path in (kernel, host):
        edit(path, "TILE_M = 128", "TILE_M = 256")
    edit(
        host,
        "m = std::max(shape.m, one), n = std::max(shape.n, one), k = std::max(shape.k, one)",
        "m = 256, n = 256, k = 32 * one",
    )
    edit(host, "cutter.EnableBias", "cutter.SetFixSplit(128, 128); cutter.EnableBias")
    report = opgen.test(folder)
    assert report.ok and report.cases[0].values_checked and rules_of(report.findings) == ["matmul-one-shape"]

    edit(kernel, "InGm<Result>", "MatmulType<TPosition::VECIN, CubeFormat::ND, Result>")
    edit(kernel, "8 * TILE_N", "65536")
    edit(kernel, "cube.IterateAll(result);", BY_BLOCKS)
    (found,) = (found for found in opgen.test(folder).findings if found.is_error)
    assert (
        found.rule == "tiling-changes-result"
        and "2 of the 4 blocks" in found.message
        and "a legal one" in found.message
    )
    assert "held one number" in cli("test", folder, "--exam").stdout


def test_the_shapes_learned_from_a_host_have_their_values_checked(cli):
    folder = cli.new("matmul_bias", "--dtype", "fp16")
    shutil.rmtree(folder / ".opgen")
    (folder / "opgen.yaml").unlink()
    edit(folder / "op_kernel/matmul_bias_custom.cpp", "cube.SetBias(", "if (false) cube.SetBias(")
    assert "wrong-result" in cli("explain", folder, status=1).stdout


@pytest.mark.parametrize(
    ("result", "status", "rule"), [("a @ b", 3, "order-of-sum"), ("a[:, 1:] @ b[1:]", 1, "wrong-result")]
)
def test_the_order_of_a_long_sum_is_no_fault_but_one_term_more_is(cli, result, status, rule):
    folder = cli.new("matmul", "--dtype", "fp32")
    # In float64 at any input, so that the verdict does not hang on how this machine's BLAS adds.
    Path("ref.py").write_text(
        f"def f(a, b, **attrs):\n    a, b = a.astype(float), b.astype(float)\n    return {result}\n"
    )
    flags = ("--reference", "ref.py", "--range", "1,10", "--shape", "a=64,4096", "--shape", "b=4096,64")
    assert f"[{rules()[rule][0]}]" in cli("test", folder, *flags, status=status).stdout


def test_a_macro_that_cmake_leaves_open_is_no_fault(cli):
    shutil.copy(ROOT / "tests/data/negate.asc", ".")
    edit("negate.asc", "neg_custom<float, 4>", "neg_custom<float, SHARES>")
    Path("CMakeLists.txt").write_text("add_definitions(-DSHARES=${SHARES})\n")
    assert rules_of(opgen.test(".").findings) == ["unset-macro"]
    assert opgen.test(".", defines=["SHARES=4"]).ok
