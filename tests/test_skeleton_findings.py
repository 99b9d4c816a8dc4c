"""What `opgen test` says of an operator that has no formula."""

import json
import re
from pathlib import Path

import pytest

import opgen
from conftest import edit


def todos(folder, pattern="*"):
    files = [*folder.glob(f"op_*/{pattern}"), *folder.glob("*.asc")]
    return {
        (path.relative_to(folder).as_posix(), number)
        for path in files
        if path.parent.name != "op_graph"
        for number, line in enumerate(path.read_text("utf-8").split("\n"), 1)
        if re.match(r'[^"]*// TODO[:：]', line)
    }


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


@pytest.mark.parametrize(
    ("flags", "file"),
    [
        ("--lang en", "op_host/mystery_custom.cpp"),
        ("--lang zh", "op_host/mystery_custom.cpp"),
        ("--layout asc", "mystery_custom.asc"),
        ("--layout ops-math", "op_host/mystery_infershape.cpp"),
    ],
)
def test_a_skeleton_points_to_every_todo(cli, flags, file):
    folder = cli.new("mystery", "--dtype", "fp32", *flags.split())
    append(folder / file, '// TODO: give y\n// its shape.\n// TODO：写出形状\nconst char* hint = "// TODO: no";\n')
    found = cli.report(folder, "--shape", "64", status=1)["findings"]
    assert {one["code"] for one in found} == {"skeleton"} and len(found) == len(todos(folder)) >= 3
    assert {(one["file"], one["line"]) for one in found} == todos(folder)
    assert found[0]["message"].startswith("Compute")
    assert all(any(one["message"].endswith(text) for one in found) for text in ("give y its shape.", "写出形状"))


def test_a_todo_in_a_finished_kernel_is_no_finding(cli):
    folder = cli.new("relu", "--dtype", "fp32")
    edit(folder / "op_kernel/relu_custom.cpp", " Maxs(", " // TODO: make this faster\n Maxs(")
    append(folder / "op_host/relu_custom.cpp", "// TODO: tidy up\n")
    cli.passes(folder, "--shape", "64")


@pytest.mark.parametrize("skeleton", ["Thing", "DoubleItMore"])
def test_a_skeleton_hides_nothing_of_another_operator(cli, double, skeleton):
    folder = double("at < end;", "at + 16 < end;", "// host hook", "// TODO: the other operator's own")
    tensors = {f"{side}_desc": [{"name": name, "type": "fp32"}] for side, name in (("input", "x"), ("output", "y"))}
    Path("op.json").write_text(json.dumps({"op": skeleton, **tensors}))
    cli("gen", "-i", "op.json", "-c", "ai_core-Ascend910B1", "-out", folder, "-m", "1")
    found = opgen.test(folder, shape=[64]).findings
    assert [one.rule for one in found if one.code != "skeleton"] == ["unwritten-output"]
    assert {one.rule for one in found if one.code == "skeleton"} <= {"not-written-yet", "left-to-write"}
    own = {place for place in todos(folder) if Path(place[0]).stem != "double_it"}
    assert own and {(one.file, one.line) for one in found if one.code == "skeleton"} == own


@pytest.fixture
def pair(double):
    """The hand-written operator with a second input w, and an opgen.yaml that has no formula."""

    def make(*replacements, spec="", record=None):
        folder = double(
            'Output("y")', 'Input("w").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND}); Output("y")',
            "GM_ADDR y,", "GM_ADDR w, GM_ADDR y,", *replacements,
        )  # fmt: skip
        tensors = "inputs: [{name: x, dtypes: fp32}, {name: w, dtypes: fp32}]\noutputs: [{name: y, dtypes: fp32}]"
        (folder / "opgen.yaml").write_text(f"op: DoubleIt\n{tensors}\n{spec}")
        (folder / ".opgen").mkdir()
        record = {"format": 1, "options": {}, "files": {}} | ({"generation": 2} if record is None else record)
        (folder / ".opgen/generated.json").write_text(json.dumps(record))
        return folder

    return make


# Right for a w that is twice as long as x.
READS_FURTHER = ("(__gm__ DTYPE_X*)x", "(__gm__ DTYPE_X*)w + data.size")
REFUSES = ("// host hook", "if (context->GetInputTensor(1)->GetShapeSize() != 2 * size) return ge::GRAPH_FAILED;")


@pytest.mark.parametrize(("fault", "rule"), [(READS_FURTHER, "guessed-shapes"), (REFUSES, "host-refuses-guess")])
@pytest.mark.parametrize(
    ("how", "status"), [({}, 3), ({"spec": "elementwise: true"}, 1), ({"record": {}}, 1)], ids=["open", "said", "old"]
)
def test_a_failure_on_equal_shapes_counts_only_if_they_are_stated(pair, fault, rule, how, status):
    report = opgen.test(pair(*fault, **how), shape=[4096])
    assert report.exit_code == status
    assert (rule in [found.rule for found in report.findings]) == (status == 3)


def test_a_failure_that_no_shape_explains_still_counts(pair):
    report = opgen.test(pair("in.EnQue(a);", ""), shape=[4096])
    assert report.exit_code == 1 and report.findings[0].code == "queue-misuse"
