"""`opgen update`, all-or-nothing writing, template packs and the Python API."""

import errno
import itertools
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import opgen
from conftest import ROOT, edit
from opgen.spec.schema import SCHEMA, schema_text
from opgen.workflow.project import update_project

KERNEL, HOST = Path("op/op_kernel/sinh_custom.cpp"), Path("op/op_host/sinh_custom.cpp")


@pytest.fixture
def edited(cli):
    """A project whose kernel, host file and spec the user has changed."""
    cli.new("sinh", "--dtype", "fp16")
    edit(KERNEL, "    op.Process();", "    op.Process(); // 我的")
    edit(HOST, "namespace ops {", "namespace ops { // mine")
    Path("op/notes.txt").write_text("notes")
    edit("op/opgen.yaml", "[fp16]", "[fp16, fp32]")
    edit("op/opgen.yaml", "style: macro", "style: struct")


def tree(root="op"):
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in Path(root).rglob("*")
        if path.is_file() and path.name != "lock"
    }


def test_it_merges_and_keeps(cli, edited):
    before = tree()
    assert "+            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})" in cli("update", "op", "--dry-run").stdout
    assert tree() == before
    cli("update", "op")
    after = tree()
    assert "我的".encode() in KERNEL.read_bytes() and b"// mine" in HOST.read_bytes()
    assert after["notes.txt"] == b"notes" and after["opgen.yaml"] == before["opgen.yaml"]
    assert "op_host/sinh_custom_tiling.h" not in after and "op_kernel/sinh_custom_tiling.h" in after
    assert {case["dtypes"]["x"] for case in cli.passes("op", "--shape", "99")["cases"]} == {"float16", "float32"}
    assert "up to date" in cli("update", "op").stdout


def test_an_edited_file_that_is_no_longer_generated_stays(cli, edited):
    edit("op/op_host/sinh_custom_tiling.h", "#endif", "#endif // mine")
    assert "kept" in cli("update", "op").stdout and Path("op/op_host/sinh_custom_tiling.h").exists()


def test_conflicts_get_markers(cli):
    cli.new("sinh", "--dtype", "fp16")
    edit(KERNEL, "0.25f", "0.2500f")
    edit("op/opgen.yaml", "y = sinh(x)", "y = x * x")
    for _ in range(2):
        assert "conflict" in cli("update", "op", status=1).stdout
    text = KERNEL.read_text()
    assert text.count("<<<<<<< yours") == 1 and "0.2500f" in text and "Mul(" in text


def test_line_ends_are_no_edit(cli, edited):
    KERNEL.write_bytes(b"\xef\xbb\xbf" + KERNEL.read_bytes().replace(b"\n", b"\r\n"))
    cli("update", "op")
    data = KERNEL.read_bytes()
    assert data.startswith(b"\xef\xbb\xbf") and data.count(b"\n") == data.count(b"\r\n") and b"constexpr (" in data


def test_a_bad_spec_changes_nothing(cli, edited):
    edit("op/opgen.yaml", "fp32", "fp23")
    before = tree()
    cli("update", "op", status=2)
    assert tree() == before


def killed_at(step, action):
    """Run the action in a child process that dies at its step-th change to the folder. False if it got to the end."""
    if (child := os.fork()) == 0:
        count = itertools.count()

        def dying(call):
            def wrapper(*arguments, **options):
                in_folder = call is fsync or str(arguments[0]).startswith("op/")
                if in_folder and next(count) == step:
                    os._exit(9)
                return call(*arguments, **options)

            return wrapper

        fsync = os.fsync
        for name in ("fsync", "replace", "unlink", "rmdir"):
            setattr(os, name, dying(getattr(os, name)))
        try:
            action()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 9)
    return status == 9


def test_a_kill_at_each_write_loses_nothing(cli, edited):
    shutil.copytree("op", "start")
    cli("update", "op")
    wanted, partial = tree(), 0
    for step in itertools.count():
        shutil.rmtree("op")
        shutil.copytree("start", "op")
        if not killed_at(step, lambda: update_project(Path("op"))):
            break
        assert "我的".encode() in KERNEL.read_bytes() and b"// mine" in HOST.read_bytes()
        partial += (
            HOST.read_bytes() == wanted["op_host/sinh_custom.cpp"]
            and KERNEL.read_bytes() != wanted["op_kernel/sinh_custom.cpp"]
        )
        edit(KERNEL, "我的", "我的 later")  # the user goes on working before running it again
        cli("update", "op")
        edit(KERNEL, "我的 later", "我的")
        assert tree() == wanted, step
    assert step > 15 and partial > 0


def test_a_killed_new_is_finished_by_the_next(cli):
    spec = opgen.load_spec(cli.new("sinh") / "opgen.yaml")
    wanted = tree()
    for step in (3, 17, 22):
        shutil.rmtree("op")
        assert killed_at(step, lambda: opgen.generate(spec, "op"))
        cli.new("sinh")
        assert tree() == wanted


def test_a_full_disk_changes_nothing(cli, edited, monkeypatch):
    before, calls = tree(), itertools.count()

    def fsync(_):
        if next(calls) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space" in cli("update", "op", status=2).stderr
    assert tree() == before


def test_two_at_once(cli, edited):
    with ThreadPoolExecutor() as pool:
        updates = list(pool.map(update_project, [Path("op").absolute()] * 2))
    assert sorted(bool(update.changes) for update in updates) == [False, True]
    assert KERNEL.read_text(encoding="utf-8").count("我的") == 1


def test_a_record_cannot_reach_outside_its_folder(cli, edited):
    Path("outside").write_text("")
    edit("op/.opgen/generated.json", '"files": {', '"files": {"../outside": "",')
    assert "damaged" in cli("update", "op", status=2).stderr and Path("outside").exists()


def test_a_template_pack(cli):
    Path("pack/op_kernel").mkdir(parents=True)
    entry = Path("pack/op_kernel/entry.j2")
    entry.write_text(
        "// Course 7: {{ spec.op }}\n" + (ROOT / "templates/op_kernel/entry.j2").read_text(),
        encoding="utf-8-sig",
        newline="\r\n",
    )
    cli.new("sinh", "--templates", "pack")
    assert b"\n// Course 7: SinhCustom\n" in KERNEL.read_bytes()
    assert "--templates" in cli("update", "op", status=2).stderr
    assert "up to date" in cli("update", "op", "--templates", "pack").stdout
    for broken in ("\n{{ nothing.here }}", "\n{% if %}"):
        entry.write_text(broken)
        assert "entry.j2:2" in cli("new", "sinh", "--templates", "pack", status=2).stderr


def test_editors_get_the_current_schema(cli):
    assert SCHEMA.read_text() == schema_text()
    assert (cli.new("sinh") / "opgen.yaml").read_text().startswith("# yaml-language-server: $schema=.opgen/schema.json")
    assert Path("op/.opgen/schema.json").read_text() == schema_text()


def test_the_python_api(cli):
    spec = opgen.Spec(op="Twice", inputs=[{"name": "x"}], outputs=[{"name": "y"}], formula="2 * x")
    assert Path("api/op_kernel/twice.cpp") in opgen.generate(spec, "api")
    assert opgen.load_spec("api/opgen.yaml") == spec
    assert opgen.test("api", dtypes="fp32", shape=(3, 5)).ok
    assert [found.code for found in opgen.test("api", formula="3 * x", shape=[9]).findings] == ["wrong-result"]
    with pytest.raises(opgen.InputError, match="keyword"):
        opgen.generate(spec.model_copy(update={"op": "class"}), "other")


def test_a_folder_stored_in_format_1_opens_and_keeps_its_edits(cli):
    stored = ROOT / "tests/data/format1"
    files = json.loads((stored / "generated.json").read_bytes())["files"]
    files |= {
        "opgen.yaml": (stored / "opgen.yaml").read_text(),
        ".opgen/generated.json": (stored / "generated.json").read_text(),
    }
    for name, text in files.items():
        Path("old", name).parent.mkdir(parents=True, exist_ok=True)
        Path("old", name).write_text(text)
    cli.passes("old", "--shape", "7,83")
    edit("old/README.md", "# ScaledCustom", "# Mine")
    cli("update", "old")
    assert Path("old/README.md").read_text().startswith("# Mine")
    cli.passes("old", "--shape", "7,83", "--examples")
