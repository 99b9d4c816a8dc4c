"""The asc layout, and a learner's own .asc file."""

import random
from pathlib import Path

import pytest

from conftest import ROOT, edit
from opgen.cpu.single_file import with_plain_launches
from opgen.cxx import outline

NEGATE = (ROOT / "tests/data/negate.asc").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        "sinh --dtype fp16",
        "greater --dtype int32 --broadcast --soc ascend310p",
        "softmax --dtype bf16",
        *(
            pytest.param(f"{name} --soc 910b,950", marks=pytest.mark.sweep)
            for name in ("layer_norm", "mse_loss", "argmax", "where", "addcmul", "leaky_relu", "reduce_sum", "unknown")
        ),
        *(pytest.param(name, marks=pytest.mark.sweep) for name in ("gather", "scatter_add", "cummax", "top_k")),
    ],
)
def test_ours_is_right_at_every_shape(cli, arguments):
    folder = cli.new(*arguments.split(), "--layout", "asc")
    assert len(list(folder.glob("*.asc"))) == 1 and "--npu-arch=" in (folder / "CMakeLists.txt").read_text()
    if arguments.startswith("unknown"):
        assert not cli.report(folder, status=1)["ok"]
    else:
        assert len(cli.passes(folder)["cases"]) > 20


def test_our_main_fails_on_a_wrong_value(cli):
    folder = cli.new("relu", "--dtype", "fp32", "--layout", "asc")
    edit(folder / "relu_custom.asc", "Maxs(", "Mins(")
    assert "exits with status 1" in cli.report(folder, "--shape", "9", status=1)["findings"][0]["message"]


def test_our_main_is_known_by_how_it_reads_its_arguments_and_not_by_a_name(cli):
    source = cli.new("neg", "--dtype", "fp32", "--layout", "asc") / "neg_custom.asc"
    edit(source, "    aclFinalize();", '    aclFinalize(); std::puts("mine");')
    assert cli.passes(source, "--shape", "3,7")["cases"][-1]["shapes"] == {"x": [3, 7]}
    source.write_text("// Without ShapesOf(), at one size.\n" + NEGATE)
    assert any("only at the size that main launches" in note for note in cli.passes(source)["notes"])


def test_a_learners_file_passes_however_it_is_saved(cli):
    Path("练习.ASC").write_bytes(b"\xef\xbb\xbf// \xd6\xd0\xce\xc4\r\n" + NEGATE.replace("\n", "\r\n").encode())
    assert "catalogue's `y = -x`" in " ".join(cli.passes(".")["notes"])


@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        ("x + count * GetBlockIdx()", "x", "wrong-result", None),  # which main's constant data cannot show
        ("<<<4,", "<<<3,", "unwritten-output", None),
        ("    aclrtSynchronizeStream(stream);", "", "missing-sync", 43),
        ("(float*)xDevice", "data.data()", "host-error", 43),
        ("    in.EnQue(a);", "", "queue-misuse", 21),
        ("-1.0f, count", "-float(total) / 1024, count", "device-compiler", 22),
        ("(__gm__ T*)y", "(T*)y", "device-compiler", 15),
        ("return data", "return dta", "compile-error", 47),
    ],
)
def test_findings_in_a_learners_file(cli, old, new, code, line):
    Path("neg.asc").write_text(NEGATE.replace(old, new))
    found = cli.report("neg.asc", status=1)["findings"][0]
    assert (found["code"], found["line"]) == (code, line)


def test_what_needs_the_framework_is_refused(cli):
    assert "'x' is not one" in cli("new", "add_n", "--layout", "asc", status=2).stderr
    assert "ascend310b" in cli("new", "sinh", "--layout", "asc", "--soc", "310b", status=2).stderr


def test_damaged_text_keeps_its_lines_and_gives_a_sound_outline():
    rng = random.Random(0)
    for _ in range(300):
        text = NEGATE
        for at in (rng.randrange(len(text)) for _ in range(4)):
            text = (
                text[:at]
                + rng.choice(["", "{", "}", "(", ")", '"', "/*", "<<<", ">>>", "#"])
                + text[at + rng.randrange(9) :]
            )
        assert with_plain_launches(text).count("\n") == text.count("\n")
        assert all(d.start <= d.open < d.close <= len(text) and text[d.open] == "{" for d in outline.definitions(text))


def test_our_launch_reserves_0_bytes_as_the_documented_form_does(cli):
    assert "<<<schedule.blocks, 0, stream>>>" in (cli.new("add", "--layout", "asc") / "add_custom.asc").read_text()
