"""Exercises, hints and the graded path."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from conftest import edit, snapshot
from opgen.exercise.blanks import blanks
from opgen.exercise.path import exercises

SINH = ("sinh", "--dtype", "fp16", "--soc", "ascend310b")
THREE = ("op_host/sinh_custom_tiling.h", "op_host/sinh_custom.cpp", "op_kernel/sinh_custom.cpp")


def only_finding(cli, folder):
    """Blanks are built too, so a second finding would be a compile error."""
    (found,) = cli.report(folder, status=1)["findings"]
    return found


def test_a_fresh_exercise_names_its_first_blank_and_passes_with_the_answer(cli):
    folder = cli.new(*SINH, "--exercise")
    found = only_finding(cli, folder)
    assert (found["code"], found["file"]) == ("blank", THREE[0]) and "8 to fill" in found["message"]
    everything = b"".join(snapshot(folder).values())
    assert not [word for word in (b"Exp(", b"DataCopy", b"SetBlockDim", b"InitBuffer(") if word in everything]
    assert all(
        blank.marker in (folder / "TASK.md").read_text()
        for name, blank in blanks().items()
        if name not in ("cube", "multiply")
    )
    cli("new", *SINH, "-o", "answer")
    for name in THREE:
        shutil.copy(f"answer/{name}", folder / name)
    cli.passes(folder)
    assert "Nothing is left" in cli("hint", folder).stdout
    assert "same as the answer" in cli("hint", folder, "--solution").stdout


@pytest.mark.parametrize(
    "arguments",
    [
        "sinh --blank fields --tiling struct",
        "sinh --blank CopyIn,entry",
        "add_n --exercise",
        "div --broadcast --blank fields",
        "softmax --blank compute",
        "mse_loss --exercise",
        "matmul_abs --exercise",
        "leaky_relu --exercise --layout asc --lang zh",
    ],
)
def test_any_choice_of_blanks_compiles(cli, arguments):
    assert only_finding(cli, cli.new(*arguments.split(), "--dtype", "fp16"))["code"] == "blank"


def test_hints_lead_from_the_blank_to_the_first_finding(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "240")
    folder = cli.new("add", "--dtype", "fp32", "--blank", "compute")
    kernel = folder / "op_kernel/add_custom.cpp"
    assert "One answer uses Add." in cli("hint", folder).stdout
    shown = cli("hint", folder, "--solution").stdout
    assert "TODO(compute)" in shown and "Add(yResult, x1Local, x2Local, count);" in shown
    attempt = """auto a = x1Queue_.DeQue<float>(); auto b = x2Queue_.DeQue<float>(); auto y = yQueue_.AllocTensor<float>();
        Sub(y, a, b, count); yQueue_.EnQue(y); x1Queue_.FreeTensor(a); x2Queue_.FreeTensor(b);"""
    edit(kernel, "// TODO(compute)", f"{attempt}\n// TODO(compute)")
    hint = cli("hint", folder).stdout
    assert "[wrong-result]" in hint and "Look at Compute." in hint
    edit(kernel, "Sub(", "Add(")
    cli.passes(folder)


def test_update_keeps_the_blanks(cli):
    folder = cli.new(*SINH, "--exercise", "--lang", "zh")
    assert "Already up to date" in cli("update", folder, "--lang", "en").stdout


@pytest.mark.parametrize("arguments", ["sinh --blank comput", "unknown --exercise", "sinh --exercise --layout ops-nn"])
def test_refusals_write_nothing(cli, arguments):
    cli("new", *arguments.split(), status=2)
    assert not list(Path().iterdir())


def test_every_step_of_the_path_can_be_started(cli):
    listed = json.loads(cli("list", "--exercises", "--json").stdout)["exercises"]
    assert [row["name"] for row in listed if row["level"] == 2] == ["sinh", "sigmoid", "tanh"]
    for one in exercises():
        cli(*shlex.split(one.new)[1:])
        assert Path(shlex.split(one.test)[2], "TASK.md").is_file()


def test_a_hint_claims_nothing_of_what_was_not_judged(cli, double):
    folder = double()
    assert "values not checked" in (output := cli("hint", folder).stdout) and "Nothing is left" not in output
    edit(folder / "op_host/double_it.cpp", "return ge::GRAPH_SUCCESS;", "return ge::GRAPH_FAILED;")
    assert "NOT JUDGED" in (output := cli("hint", folder).stdout) and "Nothing is left" not in output
