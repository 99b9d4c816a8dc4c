"""`opgen update` never joins an edited kernel to tiling that it was not written for."""

import json
from pathlib import Path

import pytest

from conftest import ROOT, edit, snapshot
from opgen.storage import record, writer
from opgen.storage.edits import lost_names
from opgen.workflow import project
from test_exams import package
from test_msopgen import GEN, prototype, save

KERNEL, HOST = Path("op/op_kernel/scaled_custom.cpp"), Path("op/op_host/scaled_custom.cpp")
MINE = "\nconstexpr int MINE = 1;\n"


def append(path, text=MINE):
    Path(path).write_bytes(Path(path).read_bytes() + text.encode())


def recorded(root="op"):
    return record.Record.read(Path(root, record.RECORD))


def visible(root="op"):
    return {path: data for path, data in snapshot(Path(root)).items() if ".opgen" not in path.parts}


@pytest.fixture
def released(cli):
    """A folder as the first release wrote it."""
    stored = ROOT / "tests/data/format1"
    files = json.loads((stored / "generated.json").read_bytes())["files"]
    files["opgen.yaml"], files[record.RECORD] = ((stored / n).read_text() for n in ("opgen.yaml", "generated.json"))
    for name, text in files.items():
        Path("op", name).parent.mkdir(parents=True, exist_ok=True)
        Path("op", name).write_text(text)


@pytest.fixture
def upgrade(monkeypatch):
    """Call it to install the opgen of the next generation."""
    return lambda: monkeypatch.setattr(record, "GENERATION", record.GENERATION + 1)


def test_an_untouched_released_folder_becomes_a_new_one(cli, released):
    assert recorded().generation == 1
    cli("update", "op")
    cli("new", "--spec", "op/opgen.yaml", "-o", "fresh")
    assert recorded().files == recorded("fresh").files and KERNEL.read_text() == recorded().files[str(KERNEL)[3:]]
    data = json.loads(Path("op", record.RECORD).read_bytes())
    assert (data["format"], data["generation"]) == (1, record.GENERATION) and not Path("op/.opgen/backup").exists()


@pytest.mark.parametrize(
    "change", [append, Path.unlink, lambda path: path.write_bytes("// 我的\nint a;".encode("gbk"))]
)
@pytest.mark.parametrize("path", [KERNEL, HOST, Path("op/op_host/scaled_custom_tiling.h")])
def test_edited_code_holds_the_operator(cli, released, path, change):
    change(path)
    edit("op/opgen.yaml", "[fp16]", "[fp16, fp32]")
    before, bases = visible(), recorded().files
    for flags in (["--dry-run"], [], []):
        output = cli("update", "op", *flags, status=1).stdout
        assert f"the code of {path.relative_to('op')}." in output and "`opgen update op --rewrite`" in output
        assert visible() == before and (recorded().files, recorded().generation) == (bases, 1)


def test_rewrite_keeps_copies_and_merges_the_rest(cli, released):
    append(KERNEL)
    edit("op/README.md", "# ScaledCustom", "# Mine")
    before = snapshot(Path("op"))
    assert "-constexpr int MINE" in cli("update", "op", "--rewrite", "--dry-run").stdout
    assert snapshot(Path("op")) == before
    assert ".opgen/backup/1" in cli("update", "op", "--rewrite").stdout
    copies = {path.name: data for path, data in snapshot(Path("op/.opgen/backup/1")).items()}
    assert copies.keys() == {KERNEL.name, "edits.diff"} and copies[KERNEL.name] == before[KERNEL]
    assert b"+constexpr int MINE" in copies["edits.diff"]
    assert KERNEL.read_text() == recorded().files["op_kernel/scaled_custom.cpp"]
    assert Path("op/README.md").read_text().startswith("# Mine")
    append(KERNEL)
    assert "up to date" in cli("update", "op", "--rewrite").stdout and "MINE" in KERNEL.read_text()


def test_comments_and_layout_hold_nothing_and_are_not_lost(cli, upgrade):
    cli.new("scaled", "--formula", "2 * x")
    upgrade()
    KERNEL.write_bytes(KERNEL.read_bytes().replace(b"    ", b"\t").replace(b";\n", b"; // mine\r\n"))
    HOST.write_text("// mine\n" + HOST.read_text())
    before = KERNEL.read_bytes()
    edit("op/opgen.yaml", "2 * x", "exp(x)")
    cli("update", "op")
    assert KERNEL.read_text() == recorded().files["op_kernel/scaled_custom.cpp"]
    assert Path("op/.opgen/backup/1/op_kernel", KERNEL.name).read_bytes() == before
    assert HOST.read_text().startswith("// mine\n")


def test_a_renamed_operator_is_held_too(cli, released):
    append(KERNEL)
    edit("op/opgen.yaml", "ScaledCustom", "Other")
    before = visible()
    cli("update", "op", status=1)
    assert visible() == before
    cli("update", "op", "--rewrite")
    assert [path.name for path in Path("op/op_kernel").iterdir()] == ["other.cpp"]


@pytest.mark.parametrize(
    ("layout", "path"),
    [("asc", "relu_custom.asc"), ("ops-nn", "op_kernel/relu.h"), ("ops-math", "tests/ut/op_host/test_relu_tiling.cpp")],
)
def test_each_layout_is_held(cli, upgrade, layout, path):
    append(cli.new("relu", "--layout", layout) / path)
    upgrade()
    edit("op/opgen.yaml", "[fp16, fp32]", "[fp16]")
    before = visible()
    assert path in cli("update", "op", status=1).stdout and visible() == before
    cli("update", "op", "--rewrite")
    assert Path("op/.opgen/backup/1", path).read_bytes() == before[Path("op", path)]


def test_only_the_edited_one_of_several_operators_is_held(cli, released):
    append(KERNEL)
    before, bases = visible(), recorded().files
    save(prototype("Scaled"))  # its file names begin like the other's
    assert "ScaledCustom was not updated" in cli(*GEN[:-1], "op", "-m", "1", status=1).stdout
    edit("op/scaled.opgen.yaml", "[fp16]", "[fp32]")
    assert "op_host/scaled.cpp: updated" in cli("update", "op", status=1).stdout
    own = [path for path in before if "scaled_custom" in path.name or path.name == "README.md"]
    assert len(own) == 7 and all(path.read_bytes() == before[path] for path in own)
    assert recorded().older == {path.relative_to("op").as_posix(): 1 for path in own}
    assert all(recorded().files[path] == bases[path] for path in recorded().older)
    assert "ascend310b" in Path("op/build.sh").read_text()
    cli("update", "op", "--rewrite")
    assert not recorded().older


def test_gen_over_a_held_operator_changes_only_its_spec(cli, released):
    append(KERNEL)
    before = visible()
    save(prototype("ScaledCustom"))
    cli(*GEN[:-1], "op", "-m", "1", "--formula", "exp(x)", status=1)
    assert [path.name for path, data in visible().items() if before.get(path) != data] == ["opgen.yaml"]
    cli("update", "op", "--rewrite")
    assert "Exp(" in KERNEL.read_text()


def test_a_package_is_held_until_it_is_filled_anew(cli, upgrade):
    root = package("sinh", "ascend310b", "op_host")
    cli("new", "sinh", "--into", root)
    upgrade()
    append(root / "op_host/sinh_custom_tiling.h")
    cli("update", root, status=1)
    cli("new", "sinh", "--into", root)
    assert "MINE" in (root / ".opgen/backup/2/op_host/sinh_custom_tiling.h").read_text()
    assert "up to date" in cli("update", root).stdout


def test_a_filled_blank_holds_an_exercise(cli, upgrade):
    cli.new("scaled", "--formula", "2 * x", "--blank", "compute", "--lang", "zh")
    upgrade()
    cli("update", "op")
    assert "较早" not in cli("hint", "op", "--solution").stdout
    upgrade()
    edit(KERNEL, "// TODO(compute)", "int mine = 0; //")
    output = cli("update", "op", status=1).stdout
    assert "未更新" in output and "opgen update op --rewrite" in output and "generated" not in output
    assert "mine" in KERNEL.read_text("utf-8") and "较早" in cli("hint", "op", "--solution").stdout


def test_a_kernel_that_is_saved_during_the_update_keeps_its_generation(cli, upgrade, monkeypatch):
    cli.new("scaled", "--formula", "2 * x")
    upgrade()
    edit("op/opgen.yaml", "2 * x", "exp(x)")
    commit = writer.commit

    def saving(*arguments):
        monkeypatch.setattr(writer, "commit", commit)
        append(KERNEL)
        return commit(*arguments)

    monkeypatch.setattr(writer, "commit", saving)
    assert "was not updated" in cli("update", "op", status=1).stdout and "MINE" in KERNEL.read_text()


@pytest.mark.parametrize(
    ("entry", "said"),
    [('"generation": 99', "Upgrade"), ('"generation": "2"', "damaged"), ('"generation": 0', "damaged"), ('"older": [1]', "damaged")],
)  # fmt: skip
def test_a_generation_that_cannot_be_used(cli, released, entry, said):
    edit(f"op/{record.RECORD}", '"format": 1,', f'"format": 1, {entry},')
    before = visible()
    assert said in cli("update", "op", "--rewrite", status=2).stderr and visible() == before


def test_a_clean_merge_names_the_line_that_lost_its_field(cli):
    cli.new("scaled", "--formula", "alpha * x", "--attr", "alpha:float=2")
    append(KERNEL, "\n// alpha\nfloat Mine(ScaledCustomTilingData t) { return t.alpha; }\n")
    edit("op/opgen.yaml", "alpha", "beta")
    for flags in (["--dry-run"], []):
        output = cli("update", "op", *flags, status=1).stdout
    line = len(KERNEL.read_text().splitlines())
    assert f"op_kernel/scaled_custom.cpp:{line}: your line uses `alpha`" in output
    assert output.count("your line") == 1 and "<<<<" not in KERNEL.read_text()


OLD = """#define TWICE 2
TILING_DATA_FIELD_DEF(float, alpha);
template <typename T> void Scale(LocalTensor<T>& tile, const T *raw) { Exp(tile, half(1)); return Mul(tile); }
TBuf<TPosition::VECCALC> buffer_;
uint32_t rows, columns;
"""


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("tiling.set_alpha(TWICE);", ["set_alpha", "TWICE"]),
        ("Scale(tile, raw); Scale(buffer_, rows * columns);", ["Scale", "tile", "raw", "buffer_", "rows", "columns"]),
        ("Exp(a, half(1)); Mul(a); LocalTensor<float> b; return;", []),
        ('printf("alpha"); // rows', []),
        ("uint32_t rows = 1; a = rows;", []),
    ],
)
def test_only_names_that_the_old_code_declared_are_lost(line, names):
    found = lost_names([OLD], {"k.cpp": "int a;\n"}, {"k.cpp": f"int a;\n{line}\n"})
    assert [(one.line, one.name) for one in found] == [(2, name) for name in names]


@pytest.fixture
def rendered(monkeypatch):
    """By op type, the spec that was last rendered."""
    seen, generate = {}, project.generated_files

    def watching(specs, style):
        seen.update({spec.op: spec for spec in specs.values()})
        return generate(specs, style)

    monkeypatch.setattr(project, "generated_files", watching)
    return seen


@pytest.mark.parametrize(
    ("old", "new"), [("- name: y\n", "- name: y\n  shape: x.shape\n"), ("tiling:", "elementwise: false\ntiling:")]
)
def test_a_released_skeleton_stays_elementwise_until_its_spec_objects(cli, released, rendered, upgrade, old, new):
    edit("op/opgen.yaml", "formula: y = alpha * x\n", "")
    written = Path("op/opgen.yaml").read_bytes()
    save(prototype("Later"))
    for arguments in ((*GEN[:-1], "op", "-m", "1"), ("update", "op"), ("update", "op")):
        cli(*arguments)
        assert rendered["ScaledCustom"].is_elementwise and not rendered["Later"].is_elementwise
        upgrade()
    assert Path("op/opgen.yaml").read_bytes() == written
    edit("op/opgen.yaml", old, new)
    cli("update", "op")
    assert not rendered["ScaledCustom"].is_elementwise
