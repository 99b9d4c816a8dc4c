"""A skeleton that assumes nothing about shapes."""

import pytest

from conftest import edit

OUTER = """
op: Outer
inputs: [{name: a, dtypes: [fp32]}, {name: b, dtypes: [fp32]}]
outputs: [{name: y, dtypes: [fp32], shape: SHAPE}]
attrs: [{name: k, type: int, default: 3}]
"""
ENDS = """op: Ends
inputs: [{name: x, dtypes: [fp32]}]
outputs: [{name: y, dtypes: [fp32], shape: [1]}]
"""


@pytest.mark.parametrize("layout", ["project", "ops-nn", "asc"])
def test_a_stated_shape_leaves_no_todo_in_infer(cli, layout):
    folder = cli.from_spec(OUTER.replace("SHAPE", '["a.shape[0]", "b.shape[-1]", k]'), "--layout", layout)
    flags = {"project": ["--examples"], "ops-nn": ["--ut"]}.get(layout, [])
    findings = cli.report(folder, *flags, status=1)["findings"]
    assert [found["code"] for found in findings] == ["skeleton"] * 3
    assert "`Infer`" not in (folder / "README.md").read_text("utf-8")


def test_a_finished_skeleton_passes_with_an_output_of_its_own_size(cli):
    kernel = cli.from_spec(ENDS) / "op_kernel/ends.cpp"
    edit(
        kernel,
        "// TODO: Go over",
        "if (tiling_->xLength > 0) { CopyInX(0, 1); Compute(1); CopyOutY(0, tiling_->yLength); } //",
    )
    edit(kernel, "// TODO: Compute is still to be written.", "Adds(yResult, xLocal, 0.0f, count); //")
    assert not cli.report("op", "--shape", "7,33", status=0)["findings"]


@pytest.mark.parametrize("shape", ["c.shape", "[a]", "[-1]", '["a.shape[x]"]', "[1, 1, 1, 1, 1, 1, 1, 1, 1]"])
def test_a_wrong_output_shape_is_refused_with_its_place(cli, tmp_path, shape):
    (tmp_path / "spec.yaml").write_text(OUTER.replace("SHAPE", shape))
    assert "spec.yaml:4" in cli("new", "--spec", tmp_path / "spec.yaml", status=2).stderr
