"""The ops-math and ops-nn layouts, `--into` a checkout, their unit tests, and graph-only operators."""

import re
import shutil
from pathlib import Path

import pytest

from conftest import ROOT, edit, make_checkout, snapshot

PATTERNS = {
    "elementwise": ("shrink", "--formula", "x - alpha * tanh(x)", "--attr", "alpha:float=0.5", "--dtype", "bf16"),
    "broadcast": ("add", "--broadcast", "--dtype", "fp16"),
    "reduction": ("softmax", "--dtype", "fp32"),
}
QUICK = ("--shape", "7,83")


@pytest.mark.parametrize(
    ("pattern", "layout"),
    [
        ("elementwise", "ops-math"),
        ("broadcast", "ops-nn"),
        ("reduction", "ops-math"),
        ("reduction", "ops-nn"),
        pytest.param("elementwise", "ops-nn", marks=pytest.mark.sweep),
        pytest.param("broadcast", "ops-math", marks=pytest.mark.sweep),
    ],
)
def test_each_pattern_passes_its_tests_and_the_gates(cli, layout, pattern):
    name = PATTERNS[pattern][0]
    cli("new", *PATTERNS[pattern], "--into", make_checkout(layout), "--category", "Misc")
    folder = Path("repo/experimental/misc", name)
    report = cli.passes(folder, "--examples", "--ut", *QUICK)
    assert sum(case["values"].startswith("tests/ut/") for case in report["cases"]) == 3
    assert "warning" not in cli("check", folder).stdout


@pytest.mark.sweep
@pytest.mark.parametrize("layout", ["ops-math", "ops-nn"])
@pytest.mark.parametrize(
    "name",
    [
        *("add_n", "addcmul", "where", "less", "reduce_sum", "argmax", "mse_loss", "layer_norm", "l2_loss", "pad"),
        *("gather", "index_add", "cumsum", "top_k"),
    ],
)
def test_more_operators_at_every_shape(cli, layout, name):
    folder = cli.new(name, "--layout", layout, "--soc", "910b,950" if name != "add_n" else "910b")
    cli.passes(folder, "--examples", "--ut")
    cli("check", folder)


@pytest.mark.parametrize(
    ("file", "old", "new", "test"),
    [
        ("op_kernel/sinh.h", "0.25f", "0.26f", "op_kernel/test_sinh.cpp"),
        (
            "op_host/sinh_tiling.cpp",
            "SetBlockDim(blocks)",
            "SetBlockDim(blocks > 1 ? blocks - 1 : 1)",
            "op_host/test_sinh_tiling.cpp",
        ),
        ("op_host/sinh_infershape.cpp", "AppendDim(size)", "AppendDim(18)", "op_host/test_sinh_infershape.cpp"),
    ],
)
def test_a_wrong_value_fails_its_unit_test(cli, file, old, new, test):
    folder = cli.new("sinh", "--layout", "ops-nn", "--dtype", "fp16")
    edit(folder / file, old, new)
    findings = cli.report(folder, "--ut", *QUICK, status=1)["findings"]
    assert {found["file"] for found in findings if found["code"] == "unit-test"} == {f"tests/ut/{test}"}


def test_a_skeleton_builds_and_its_readme_lists_its_only_faults(cli):
    folder = cli.new("mystery", "--layout", "ops-math", "--dtype", "fp16")
    findings = cli.report(folder, "--ut", *QUICK, status=1)["findings"]
    assert [found["code"] for found in findings] == ["skeleton"] * 4
    for name in ("README.md", "README_en.md"):
        assert all(
            f"- `{place}`" in (folder / name).read_text("utf-8") for place in ("Infer", "Plan", "Process", "Compute")
        )
    cli("check", folder)


def test_into_writes_only_the_new_folder_with_the_checkouts_notice_and_style(cli):
    repo = make_checkout("ops-nn")
    (repo / ".clang-format").write_text("BasedOnStyle: LLVM\nIndentWidth: 3\nColumnLimit: 150\nSortIncludes: false\n")
    before = snapshot(repo)
    output = cli("new", "relu", "--into", repo, "--category", "misc", "--copyright", "某大学 */ Lab").stdout
    folder = repo / "experimental/misc/relu"
    assert {path: data for path, data in snapshot(repo).items() if folder not in path.parents} == before
    assert "--pkg --experimental --soc=ascend910b --ops=relu" in output and "--opkernel" in output
    entry = (folder / "op_kernel/relu.cpp").read_text("utf-8")
    assert re.match(r'/\*\*\n \* Copyright \(c\) \d{4} 某大学 \* / Lab\n \* A made-up "notice"\.\n', entry)
    assert "\n   op.Process();" in entry
    cli("check", folder)
    assert "Already up to date" in cli("update", folder).stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--into", "repo", "--category", "mics"), "Did you mean 'misc'"),
        (("--into", "repo"), "name the category"),
        (("--into", "repo", "--category", "../.."), "no category"),
        (("--into", "repo", "--category", "misc", "--force"), "already there"),
        (("--into", "repo", "--category", "misc", "--layout", "ops-nn"), "is ops-math"),
        (("--into", "repo/experimental/misc"), "Give its root"),
        (("--layout", "ops-nn", "--tiling", "macro"), "only struct"),
        (("--category", "misc"), "--into"),
    ],
)
def test_what_into_refuses(cli, arguments, words):
    (make_checkout("ops-math") / "experimental/other/relu").mkdir(parents=True)
    before = snapshot(Path())
    assert words in cli("new", "relu", *arguments, status=2).stderr
    assert snapshot(Path()) == before


def test_the_notice_is_added_once_the_folder_is_in_a_checkout(cli):
    assert "notice is still to be added" in cli("new", "relu", "--layout", "ops-math").stdout
    assert "warning [licence]" in cli("check", "relu").stdout
    folder = shutil.move("relu", make_checkout("ops-math") / "experimental/misc")
    assert "It lacks: the copyright" in cli("check", folder).stdout
    cli("update", folder)
    assert "[licence]" not in cli("check", folder).stdout


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("op_kernel/relu_tiling_key.h", None, None, "op_kernel/relu_tiling_key.h"),
        ("op_kernel/relu.h", None, None, "op_kernel/relu.h"),
        ("CMakeLists.txt", "# Its second line.\n", "", "It lacks: Its second line."),
        ("CMakeLists.txt", "OPTYPE relu", "OPTYPE Relu", "OPTYPE must be relu"),
        ("op_kernel/relu.cpp", "op.Process();", "op . Process();", "clang-format"),
        ("README.md", "## 约束说明\n", "## 约束说明 \n", "ends in white space"),
        ("README.md", "## 约束说明", "## 约束", "约束说明 is missing"),
        ("README.md", "./docs/", "./doc/", "does not exist"),
        ("README.md", "950DT</term> | ×", "950DT</term> | √", "give ascend950 a ×"),
        ("README.md", "| x | 输入", "| self | 输入", "no row for x"),
        ("README.md", "FLOAT16、FLOAT", "FLOAT16", "OpDef gives it FLOAT, FLOAT16"),
        ("op_host/relu_def.cpp", "OP_ADD(Relu);", "// OP_ADD registers it\nOP_ADD(Relu);", "2 lines"),
        ("op_host/relu_def.cpp", 'AddConfig("ascend910b"', "AddConfig(soc", "skips the kernel"),
    ],
)
def test_each_gate_can_fail(cli, file, old, new, words):
    cli("new", "relu", "--into", make_checkout("ops-math"), "--category", "misc")
    path = Path("repo/experimental/misc/relu", file)
    edit(path, old, new) if old else path.unlink()
    breaks_the_build = "OPTYPE" in words or file.endswith("_def.cpp")
    assert words in " ".join(cli("check", "repo/experimental/misc/relu", status=int(breaks_the_build)).stdout.split())


def test_the_readme_is_filled_from_the_spec_and_keeps_its_text_as_text(cli):
    spec = """
    op: Scale
    description: "a | b <c> [d](e)"
    socs: [910b, 950]
    inputs: [{name: x}, {name: x2, description: 权重}]
    outputs: [{name: y}]
    attrs: [{name: alpha, type: float, default: 2, range: [0, 4]}]
    formula: y = (x + 1) * sqrt(x2) / alpha
    """
    folder = cli.from_spec(spec, "--layout", "ops-math")
    readme = (folder / "README.md").read_text("utf-8")
    assert readme.count("√") == 2 and readme.count("×") == 4
    assert r"y = \frac{\left(x + 1\right) \cdot \sqrt{x_{2}}}{\alpha}" in readme
    assert (
        r"a \| b &lt;c&gt; \[d\](e)" in readme
        and "| x2 | 输入 | 权重 |" in readme
        and "alpha的取值范围为0到4" in readme
    )
    assert "alpha must be from 0 to 4" in (folder / "README_en.md").read_text("utf-8")
    assert "double alpha" in (folder / "docs/aclnnScale.md").read_text("utf-8")
    cli("check", folder)


def test_the_report_gives_measured_errors_and_says_where_from(cli):
    folder = cli.new("sinh", "--dtype", "fp16")
    cli("test", folder, *QUICK, "--report", "精度.md")
    text = Path("精度.md").read_text("utf-8")
    cells = next(line for line in text.splitlines() if "ascend910b" in line).split(" | ")
    assert "CPU model" in text and cells[5] == "581" and 2**-13 < float(cells[7]) < 2**-10 and "PASS" in cells[-1]
    edit(folder / "op_kernel/sinh_custom.cpp", "0.25f", "0.5f")
    cli("test", folder, *QUICK, "--report", "精度.md", status=1)
    assert "PASS" not in Path("精度.md").read_text("utf-8")


@pytest.mark.parametrize(("name", "layout"), [("while", "ops-math"), ("if", "ops-nn"), ("case", "project")])
def test_graph_only_operators(cli, name, layout):
    folder = cli.new("--spec", ROOT / f"examples/{name}.yaml", "--layout", layout)
    assert not (folder / "op_kernel").exists() and (folder / "README.md").read_text("utf-8").count("√") == 6
    assert cli.report(folder, "--examples", "--ut", status=0)["notes"][0].startswith("1 unit test")
    assert "Already up to date" in cli("update", folder).stdout
    if layout != "project":
        cli("check", folder)
    edit(folder / f"op_host/{name}_infershape.cpp", ".InferDataType(InferDataType)", "")
    cli.report(folder, status=1)


def test_while_is_declared_as_ge_declares_it(cli):
    proto = "".join((cli.new("While") / "op_graph/while_proto.h").read_text().split())
    clauses = "DYNAMIC_INPUT(input,TensorType::ALL()).DYNAMIC_OUTPUT(output,TensorType::ALL()).GRAPH(cond).GRAPH(body)"
    assert f"REG_OP(While).{clauses}.ATTR(parallel_iterations,Int,10).OP_END" in proto


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("graph_only: true\nformula: y = x", "no formula"),
        ("subgraphs: [{name: g}]", "graph_only"),
        ("graph_only: true\nsubgraphs: [{name: a b}]", "C++ name"),
    ],
)
def test_what_graph_only_refuses(cli, more, words):
    Path("spec.yaml").write_text(f"op: G\ninputs: [{{name: x}}]\noutputs: [{{name: y}}]\n{more}\n")
    assert words in cli("new", "--spec", "spec.yaml", status=2).stderr


def test_the_documents_describe_a_catalogue_operators_parameters(cli):
    folder = cli.new("layer_norm", "--layout", "ops-nn")
    spec = folder / "opgen.yaml"
    spec.write_text(re.sub(r"  description: .*\n", "", spec.read_text()))  # as the first release stored it
    cli("update", folder)
    assert all("每一行的均值" in (folder / name).read_text() for name in ("README.md", "docs/aclnnLayerNorm.md"))
    assert "no real description of x, y" in cli("new", "own", "--formula", "2 * x", "--layout", "ops-nn").stdout


@pytest.mark.parametrize(
    "old", ["platform.GetCoreNumAiv()", "platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes)"]
)
def test_tiling_refuses_a_platform_with_no_core_or_no_ub(cli, old):
    folder = cli.new("relu", "--dtype", "fp16", "--layout", "ops-math")
    edit(folder / "op_host/relu_tiling.cpp", old, "0")
    (found,) = cli.report(folder, "--shape", "9", status=1)["findings"]
    assert "no core or no UB" in found["message"]
