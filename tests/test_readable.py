"""Generated kernels read as a teacher would write them."""

import random
import re

import pytest

from opgen.cxx import outline
from opgen.cxx.wrapping import wrapped


def kernel_of(cli, *arguments):
    return next(cli.new(*arguments, "--force").glob("op_kernel/*.cpp")).read_text()


@pytest.mark.parametrize(
    ("arguments", "most"),
    [("sinh --dtype fp16 --soc ascend310b", 110), ("gelu", 280), ("softmax", 455), ("layer_norm", 590)],
)
def test_no_offsets_and_no_more_lines_than_needed(cli, arguments, most):
    text = kernel_of(cli, *arguments.split())
    assert text.count("\n") <= most and "GetWithOffset" not in text and not re.search(r"\b[thi]\d\b", text)
    assert not re.search(r"(Queue|Buf)_\.template", text)
    comments = re.findall(r"(?m)^ +// (\w+ = .*)", text.partition("void Compute(")[2].partition("\n    }")[0])
    assert comments and (len(set(comments)) == len(comments) or "if constexpr" in text)


def test_barriers_stand_only_where_a_soc_needs_them(cli):
    assert "PipeBarrier<PIPE_V>" in kernel_of(cli, "softmax", "--soc", "310b,910b")
    assert "PipeBarrier<PIPE_V>" not in kernel_of(cli, "softmax", "--soc", "310b,950")
    cli.passes("op", "--no-auto-sync", "--shape", "5,3000", "--dtype", "fp32")


def test_tensors_have_the_formulas_names(cli):
    formula = (
        "gate_value = exp(a); half = gate_value * b + 1; count = half * half; 和 = count - half; y = 和 * gate_value"
    )
    text = kernel_of(cli, "F", "--formula", formula, "--dtype", "fp32")
    assert "auto gateValue = gateValueBuf_.Get<float>();" in text and "Exp(gateValue, aLocal, count);" in text
    assert "auto halfValue = " in text and "auto count2 = " in text
    cli.passes("op", "--shape", "300", "--range", "-1,1")


def test_a_library_function_is_one_function_however_often_it_is_called(cli):
    text = kernel_of(cli, "F", "--formula", "y = erf(a) + erf(b)", "--dtype", "fp32")
    assert text.count("void ComputeErf(") == 1 and text.count("ComputeErf(") == 3 and text.count("Exp(") == 1
    cli.passes("op", "--shape", "300", "--range", "0.1,3", "--no-auto-sync")


def test_one_body_serves_the_float_dtypes_unless_another_is_clearly_faster(cli):
    assert kernel_of(cli, "F", "--formula", "y = exp(a * b) / (b + 3)", "--dtype", "fp16,bf16,fp32").count("Exp(") == 1
    cli.passes("op", "--shape", "300", "--range", "-1,1", "--no-auto-sync")
    assert "ComputeGeluFp16(" in kernel_of(cli, "gelu")


def test_more_values_than_a_pipe_has_buffers(cli):
    values = [f"v{i} = exp(x + {i / 64})" for i in range(48)]
    forth, back = " + ".join(f"v{i}" for i in range(48)), " + ".join(f"v{i} * total" for i in range(48))
    text = kernel_of(cli, "F", "--formula", "; ".join([*values, f"total = {forth}", f"y = {back}"]), "--dtype", "fp32")
    assert "moreBuf_.GetWithOffset" in text
    cli.passes("op", "--shape", "2000", "--range", "-1,1")


SUM = "op: Total\ninputs: [{name: x, dtypes: [fp32]}]\noutputs: [{name: y, dtypes: [fp32]}]\n"
BY_ATTRIBUTE = SUM + "attrs: [{name: dim, type: int, default: 0}]\nformula: y = sum(x, axis=dim)\n"


@pytest.mark.parametrize(
    ("spec", "strategies"),
    [
        (SUM + "formula: y = sum(x, axis=-1)", "ROWS SHARED_ROW"),
        (SUM + "formula: y = sum(x, axis=0)", "ROWS COLUMNS SHARED_COLUMNS"),
        (BY_ATTRIBUTE, "ROWS COLUMNS SHARED_ROW"),
        (BY_ATTRIBUTE + "tiling: {strategies: [Shared_Columns]}", "ROWS COLUMNS SHARED_ROW SHARED_COLUMNS"),
    ],
)
def test_a_kernel_has_the_strategies_that_it_can_reach(cli, spec, strategies):
    folder = cli.from_spec(spec)
    assert re.findall(r"Run<(\w+)>\(x", (folder / "op_kernel/total.cpp").read_text()) == strategies.split()
    assert any("Every tiling key" in note for note in cli.passes(folder)["notes"])


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (BY_ATTRIBUTE + "tiling: {strategies: colums}", "columns"),
        (SUM + "formula: y = x\ntiling: {strategies: all}", "reduction"),
    ],
)
def test_a_wrong_strategy_is_refused(cli, tmp_path, spec, words):
    (tmp_path / "spec.yaml").write_text(spec)
    assert words in cli("new", "--spec", tmp_path / "spec.yaml", status=2).stderr


def test_buffers_have_the_names_of_their_values_in_each_dtype(cli):
    pairs = re.findall(r"auto (\w+) = (\w+)Buf_", kernel_of(cli, "erfc"))
    assert len(pairs) > 12 and all(value == buffer for value, buffer in pairs if not value.startswith("tmp"))


@pytest.mark.parametrize("arguments", ["layer_norm --dtype fp16,bf16,fp32", "addcmul --layout asc", "is_close"])
def test_no_line_is_too_long(cli, arguments):
    files = [path for path in cli.new(*arguments.split()).rglob("*") if path.suffix in (".h", ".cpp", ".asc")]
    assert not [line for path in files for line in path.read_text().split("\n") if len(line) > 120]


def test_breaking_lines_changes_no_token():
    pieces = ['"a, b // c"', "f(", ")", ", ", " && ", "some_long_name", "','", " ? ", " : ", "{", "}", " = ", '"\\", "']
    rng = random.Random(0)
    for _ in range(500):
        line = "    " + "".join(rng.choices(pieces, k=rng.randrange(60))) + "x;" + rng.choice(["", " // why, and how"])
        broken = wrapped(line)
        assert "".join(outline.code_of(broken).split()) == "".join(outline.code_of(line).split())
        assert all(broken.count(text) == line.count(text) for text in ('"a, b // c"', "// why, and how"))
