"""Bad input exits 2, names the place and the fix, and writes nothing."""

from pathlib import Path

import numpy as np
import pytest

SPEC = (
    "op: Twice\ninputs:\n  - {name: x, dtypes: [fp16]}\noutputs:\n  - {name: y, dtypes: [fp16]}\nformula: y = 2 * x\n"
)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sinh", "--soc", "ascend911b"], ["--soc", "ascend911b", "Did you mean 'ascend910b'"]),
        (["sinh", "--dtype", "fp61"], ["--dtype", "fp61", "'fp16'"]),
        (["sinh", "--dtype", "bf16", "--soc", "310p"], ["ascend310p has no bf16", "ascend910b"]),
        (["range", "--dtype", "fp16", "--soc", "310p"], ["has no ShiftRight for int32", "ascend910b"]),
        (["sinh", "--tiling", "strcut"], ["--tiling", "'struct'"]),
        (["../up"], ["NAME", "cannot be a C++ name"]),
        (["Int"], ["keyword"]),
        (["f", "--formula", "y = workspace + 1"], ["workspace", "reserved"]),
        (["f", "--formula", "y = new + 1"], ["'new' is a C++ keyword"]),
        (["f", "--formula", "y = out + 1"], ["'out' collides"]),
        (["f", "--formula", "y = a_b + aB"], ["collides"]),
        (["f", "--formula", "y = x", "--attr", "lambda:float=1"], ["--attr", "lambda"]),
        (["f", "--formula", "y = x", "--attr", "k:int=1.5"], ["--attr", "1.5"]),
        (["f", "--formula", "y = sinhh(x) + Exp(x)"], ["'sinh'", "'exp'"]),
        (["f", "--formula", "y = e^x"], ["exp(x)"]),
        (["f", "--formula", r"y = \frac{1}{x}"], ["LaTeX"]),
        (["f", "--formula", "y = exp（x）"], ["full-width"]),
        (["f", "--formula", "y = 2x"], ["2 * x"]),
        (["f", "--formula", "y = __import__('os').system('id')"], ["unknown function 'system'"]),
        (["f", "--formula", "y = a + b", "--inputs", "a"], ["--inputs", "b"]),
        (
            ["f", "--soc", "x", "--dtype", "y", "--formula", "y = z(x)"],
            ["unknown SoC", "unknown dtype", "unknown function"],
        ),
        ([], ["name or --spec"]),
        (["--spec", "missing.yaml"], ["missing.yaml"]),
    ],
)
def test_flags(cli, arguments, words):
    result = cli("new", *arguments, status=2)
    assert all(word in result.stderr for word in words), result.stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("name: y, dtypes: [fp16]", "name: y, dtype: [fp16]", ["spec.yaml:5", "Did you mean 'dtypes'"]),
        (
            "x, dtypes: [fp16]",
            "x, dtypes: [fp16, fp32], formats: [ND, ND, ND]",
            ["spec.yaml:3", "2 dtypes", "3 columns"],
        ),
        ("  - {name: y", "\t- {name: y", ["spec.yaml:5", "tab"]),
        ("[fp16]}\nout", "[fp16}\nout", ["spec.yaml:3", "broken YAML"]),
        ("op: Twice", "op: Twice\nop: Again", ["spec.yaml:2", "twice"]),
        ("op: Twice", "op: Twice\nopgen: 9", ["newer opgen"]),
        ("op: Twice", "description: x", ["'op' is missing"]),
        ("y = 2 * x", "z = 2 * w", ["spec.yaml:6", "'w' is not an input"]),
        ("op: Twice", "op: class\nbroadcats: 1\nsocs: [q]", ["keyword", "'broadcast'", "unknown SoC"]),
        ("op: Twice", "op: Twice\ntiling: {fields: [{name: tileLength}]}", ["tileLength"]),
    ],
)
def test_spec_files(cli, old, new, words):
    Path("spec.yaml").write_text(SPEC.replace(old, new))
    result = cli("new", "--spec", "spec.yaml", status=2)
    assert all(word in result.stderr for word in words), result.stderr
    assert [path.name for path in Path().iterdir()] == ["spec.yaml"]


def test_a_folder_that_is_not_empty_needs_force(cli):
    Path("SinhCustom").mkdir()
    Path("SinhCustom/README.md").write_text("mine")
    assert "--force" in cli("new", "sinh", status=2).stderr
    assert [path.name for path in Path("SinhCustom").iterdir()] == ["README.md"]
    assert "README.md  (replaced)" in cli("new", "sinh", "--force").stdout
    assert Path("SinhCustom/.opgen/backup/1/README.md").read_text() == "mine"


def test_dry_run_writes_nothing(cli):
    assert "op_kernel/sinh_custom.cpp" in cli("new", "sinh", "--dry-run").stdout
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        (["run", "--in", "x=text.npy"], "numpy.save"),
        (["run", "--in", "x=wide.npy"], "float64"),
        (["run", "--in", "z=good.npy"], "no input 'z'"),
        (["run", "--in", "x=good.npy", "--out", "z=z.npy"], "no output 'z'"),
        (["test", "--shape", "8,-1"], "--shape"),
        (["test", "--shape", "99999,99999"], "limit"),
        (["test", "--range", "3,1"], "--range"),
        (["test", "--dtype", "int8"], "no column"),
        (["test", "--attr", "k=1"], "--attr"),
        (["test", "--formula", "y = a + b"], "inputs of DoubleIt"),
    ],
)
def test_run_and_test(cli, double, arguments, word):
    Path("text.npy").write_text("1, 2")
    np.save("wide.npy", np.ones(3))
    np.save("good.npy", np.ones(3, np.float32))
    assert word in cli(arguments[0], double(), *arguments[1:], status=2).stderr


def test_a_blank_description_is_no_error(cli):
    folder = cli.from_spec("op: A\ndescription:\ninputs:\n- name: x\n  description:\noutputs: [{name: y}]\n")
    assert "None" not in (folder / "README.md").read_text()
