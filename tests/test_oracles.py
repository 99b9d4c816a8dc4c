"""The judge with the user's own reference and cases."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import opgen
from conftest import edit

KERNEL = "op_kernel/mystery_custom.cpp"
RIGHT = "def mystery(a, b, k):\n    return (a + b) * k\n"
CASES = [
    {"shapes": {"a": [3, 50], "b": [3, 50]}, "attrs": {"k": 2}, "ranges": {"a": [1, 2], "b": [1, 2]}},
    {"shapes": {"a": [7, 143], "b": [143]}, "attrs": {"k": -0.5}},
]


@pytest.fixture
def folder(cli):
    """Nothing in it says what it computes."""
    made = cli.new("mystery", "--formula", "y = (a + b) * k", "--attr", "k:float=1", "--dtype", "fp32", "--broadcast")
    (made / "opgen.yaml").unlink()
    for example in made.glob("examples/*.cpp"):
        example.unlink()
    Path("ref.py").write_text(RIGHT)
    Path("cases.yaml").write_text(json.dumps(CASES))
    return made


def judged(folder, function=lambda a, b, k: (a + b) * k, cases=CASES):
    return opgen.test(folder, reference=function, cases=cases)


def test_a_right_kernel_passes_on_exactly_the_cases_given(cli, folder):
    report = cli.passes(folder, "--reference", "ref.py", "--cases", "cases.yaml")
    assert not [note for note in report["notes"] if "formula" in note]
    assert [(case["shapes"], case["attrs"], case["source"]) for case in report["cases"]] == [
        (case["shapes"], case["attrs"], "given") for case in CASES
    ]


def test_a_wrong_kernel_fails_though_it_passes_with_no_reference(cli, folder):
    edit(folder / KERNEL, " Add(", " Sub(")
    assert opgen.test(folder, cases=CASES).ok
    (found,) = cli.report(folder, "--reference", "ref.py", "--cases", "cases.yaml", status=1)["findings"]
    assert "150 of the 150 elements of y" in found["message"] and "for a = 1." in found["message"]
    again = json.loads(cli(*shlex.split(found["repeat"])[1:], "--json", status=1).stdout)
    assert len(again["cases"]) == 1 and again["findings"][0]["message"] == found["message"]


def test_a_generated_case_can_be_repeated(cli, folder):
    edit(folder / KERNEL, " Add(", " Max(")
    first = cli.report(folder, "--formula", "y = (a + b) * k", "--broadcast", "--seed", "3", status=1)
    failed = [case for case in first["cases"] if not case["ok"]]
    kinds = {(case["values"], case["attrs"]["k"], case["shapes"]["a"] == case["shapes"]["b"]): case for case in failed}
    assert len(kinds) > 4
    for case in kinds.values():
        assert json.loads(cli(*shlex.split(case["repeat"])[1:], "--json", status=1).stdout)["cases"] == [
            case | {"source": "given", "origin": "--shape"}
        ]


def test_the_reference_says_what_shape_an_output_has(folder):
    report = judged(folder, lambda a, b, k: ((a + b) * k).ravel())
    assert report.findings[0].rule == "wrong-shape"


def test_a_given_case_must_be_accepted(folder):
    report = judged(folder, lambda a, b, k: a, [{"shapes": {"a": [4, 8], "b": [5]}}])
    assert report.exit_code == 1 and [found.rule for found in report.findings] == ["host-refuses"]


def test_a_reference_serves_the_generated_cases_too(folder):
    report = judged(folder, cases=None)
    assert report.ok and sum(case.values_checked for case in report.cases) > 20


def test_flags_for_each_tensor(cli, folder):
    Path("spy.py").write_text(
        "def f(a, b, k):\n    assert 5 <= a.min() and a.max() <= 6 and b.max() <= -1 and a.dtype == 'float64'\n"
        "    print('noise')\n    return (a + b) * k\n"
    )
    flags = ["--shape", "9,33", "--shape", "b=", "--range", "a=5,6", "--range", "-2,-1", "--reference", "spy.py:f"]
    assert cli.passes(folder, *flags)["cases"][0]["shapes"] == {"a": [9, 33], "b": []}
    assert json.loads(cli("explain", folder, *flags, "--json").stdout)["shapes"] == {"a": [9, 33], "b": []}
    assert opgen.test(folder, shape={"a": (9, 33), "b": ()}, ranges={"a": (5, 6), "b": (-2, -1)}, reference="spy.py").ok


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("c = a + b\n    return c[9, 9, 9]", 3, "IndexError"),
        ("return a, b", 1, "2 value(s)"),
        ("return 'text'", 1, "'text'"),
        ("raise SystemExit(0)", 2, "SystemExit"),
    ],
)
def test_a_fault_of_the_reference_is_its_own(cli, folder, body, line, words):
    Path("ref.py").write_text(f"def f(a, b, k):\n    {body}\n")
    report = opgen.test(folder, reference="ref.py", cases=CASES[:1])
    (found,) = report.findings
    assert (report.exit_code, found.rule, Path(found.file).name, found.line) == (3, "reference-fails", "ref.py", line)
    assert words in found.message


def test_a_run_that_compares_nothing_is_no_pass(folder):
    report = judged(folder, cases=[{"shapes": {"a": [0], "b": [0]}}])
    assert report.exit_code == 3 and [found.rule for found in report.findings] == ["nothing-compared"]


def test_cases_that_cannot_run_are_counted_as_skipped(folder):
    huge, other = {"shapes": {"a": [2**20, 2**20], "b": [1]}}, CASES[0] | {"dtype": "int8"}
    report = judged(folder, cases=[huge, other, CASES[0]])
    assert report.ok and [found.rule for found in report.findings] == ["no-column"]
    assert sorted(case["skipped"] for case in report.as_json()["cases"]) == [False, True, True]
    assert judged(folder, cases=[huge]).exit_code == 3


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--shape c=4", "no tensor 'c'"),
        ("--range y=0,1", "is an output"),
        ("--shape a=4,b=4", "Repeat --shape"),
        ("--reference ref.py:mistery", "Did you mean 'mystery'"),
        ("--reference none.py", "No such file"),
        ("--cases cases.yaml --case 3", "no case '3'"),
        ("--cases ref.py", "ref.py"),
        ("-D 1x", "not a macro"),
        ("-I nowhere", "no folder"),
        ("--debug", "one case"),
    ],
)
def test_bad_flags(cli, folder, flags, words):
    assert words in cli("test", folder, *flags.split(), status=2).stderr


def test_a_spec_brings_its_reference_and_cases(cli):
    Path("答案.py").write_text("import numpy as np\n\ndef twice(x):\n    return x + x\n", "utf-8-sig", newline="\r\n")
    tensors = "inputs: [{name: x, dtypes: fp32}]\noutputs: [{name: y, dtypes: fp32}]"
    spec = f"op: Own\n{tensors}\nformula: y = 2 * x\nreference: 答案.py:twice\ncases: [{{shapes: {{x: [3, 1001]}}}}]"
    folder = cli.from_spec(spec)
    Path("答案.py").unlink()
    cases = cli.passes(folder)["cases"]
    assert (cases[0]["shapes"], cases[0]["source"], cases[1]["source"]) == ({"x": [3, 1001]}, "given", "derived")
    edit(folder / "答案.py", "x + x", "x * x")
    cli.report(folder, "--shape", "64", status=1)
    cli.passes(folder, "--shape", "64", "--formula", "y = x + x")


def test_an_msopst_file_with_its_expect_function(cli, folder):
    Path("expect.py").write_text(
        "def calc(a, b, y, k):\n    return [(a['value'] + b['value']).reshape(y['shape']) * k]\n"
    )
    tensor = {"format": ["ND"], "type": ["float"], "shape": [[4, 9], [130]]}
    case = {
        "case_name": "one",
        "op": "MysteryCustom",
        "input_desc": [
            tensor | {"name": name, "value_range": [[0.1, 1.0]], "data_distribute": ["normal"]} for name in "ab"
        ],
        "output_desc": [tensor | {"name": "y"}],
        "attr": [{"name": "k", "type": "float", "value": 3.0}],
        "calc_expect_func_file": "expect.py:calc",
    }
    Path("st.json").write_text(json.dumps([case]))
    assert [case["shapes"]["b"] for case in cli.passes(folder, "--cases", "st.json")["cases"]] == [[4, 9], [130]]
    edit("expect.py", " + ", " - ")
    cli.report(folder, "--cases", "st.json", status=1)


def test_a_task_of_cann_bench(cli):
    tensors = {
        name: [{"name": one, "dtype": ["float16", "float32"]} for one in names]
        for name, names in (("inputs", "ab"), ("outputs", "y"))
    }
    attrs = [{"name": "scale", "type": "double", "default": 1.0}, {"name": "shift", "type": "int"}]
    Path("proto.yaml").write_text(json.dumps({"operator": {"name": "Gap", "attrs": attrs, **tensors}}))
    row = {
        "case_id": 7,
        "input_shape": [[5, 99], [5, 99]],
        "dtype": ["float16"],
        "attrs": {"scale": 2},
        "value_range": [-3, 3],
    }
    Path("cases.yaml").write_text(json.dumps({"cases": [row]}))
    Path("golden.py").write_text(
        "def gap(a, b, scale=1.0, shift=7):\n    assert (a >= 0).all()\n    return (a - b) * scale + shift\n\n"
        "def get_input(a, b, **more):\n    return abs(a), b\n"
    )
    folder = cli.new("--spec", "proto.yaml", "--formula", "y = (a - b) * scale + shift")
    report = cli.passes(folder, "--reference", "golden.py", "--cases", "cases.yaml")
    assert [(case["dtypes"]["y"], case["cann_bench_ok"]) for case in report["cases"]] == [("float16", True)]
    edit("golden.py", "* scale", "* scale * 1.05")
    report = cli.report(folder, "--reference", "golden.py", "--cases", "cases.yaml", "--case", "7", status=1)
    assert report["cases"][0]["cann_bench_ok"] is False


def test_raw_files_and_an_expected_one(cli, folder):
    a, b = np.arange(60, dtype=np.float32).reshape(6, 10), np.ones(10, np.float32)
    for name, array in {"a": a, "b": b, "golden": a + b, "wrong": a - b, "short": b}.items():
        array.tofile(f"{name}.bin")
    flags = ["run", folder, "--in", "a=a.bin", "--in", "b=b.bin", "--shape", "a=6,10"]
    assert "PASS" in cli(*flags, "--out", "y=y.bin", "--expect", "y=golden.bin").stdout
    assert Path("y.bin").read_bytes() == Path("golden.bin").read_bytes()
    assert "y[0, 0] is 1, expected -1" in cli(*flags, "--expect", "y=wrong.bin", status=1).stdout
    assert "has 10 elements" in cli(*flags, "--expect", "y=short.bin", status=3).stdout
    assert "has 240 bytes" in cli(*flags[:-1], "a=6,11", status=2).stderr
    assert "PASS" in cli(*flags, "--reference", "ref.py").stdout
