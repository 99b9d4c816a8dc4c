"""Writing a folder under faults: saves in between, links, damaged state, and what --force leaves behind."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

import opgen
from conftest import ROOT, edit, snapshot
from opgen.storage import writer

KERNEL = Path("op/op_kernel/sinh_custom.cpp")


@pytest.fixture
def edited(cli):
    cli.new("sinh", "--dtype", "fp16")
    edit(KERNEL, "    op.Process();", "    op.Process(); // mine")
    edit("op/opgen.yaml", "[fp16]", "[fp16, fp32]")


def saving_git(monkeypatch, when):
    """A git that appends to the kernel while it merges, as an editor might."""
    Path("bin").mkdir()
    save = f'{when} || echo "// saved meanwhile" >> "{KERNEL.absolute()}"'
    Path("bin/git").write_text(f'#!/bin/sh\n{save}\nexec "{shutil.which("git")}" "$@"\n')
    Path("bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}{os.pathsep}{os.environ['PATH']}")


def test_a_save_during_the_merge_is_merged_too(cli, edited, monkeypatch):
    saving_git(monkeypatch, f'grep -q meanwhile "{KERNEL.absolute()}"')
    assert "merged with your edits" in cli("update", "op").stdout
    assert all(part in KERNEL.read_text() for part in ("// mine", "// saved meanwhile", "if constexpr"))
    assert "up to date" in cli("update", "op").stdout


def test_a_file_that_keeps_being_saved_is_left_for_the_next_update(cli, edited, monkeypatch):
    with monkeypatch.context() as patch:
        saving_git(patch, "false")
        assert "saved again" in cli("update", "op", status=2).stderr
    cli("update", "op")
    assert KERNEL.read_text().count("// saved meanwhile") == writer.ATTEMPTS and "if constexpr" in KERNEL.read_text()


def test_a_save_during_force_reaches_the_backup(cli, edited, monkeypatch):
    commit = writer.commit

    def save_first(*arguments):
        monkeypatch.setattr(writer, "commit", commit)
        KERNEL.write_text("the last save")
        return commit(*arguments)

    monkeypatch.setattr(writer, "commit", save_first)
    cli.new("sinh", "--force")
    assert Path("op/.opgen/backup/1/op_kernel/sinh_custom.cpp").read_text() == "the last save"
    assert "op.Process();" in KERNEL.read_text()


@pytest.mark.parametrize("linked", [KERNEL, KERNEL.parent, Path("op/.opgen")])
def test_a_link_to_another_disk_is_kept(cli, edited, linked):
    if not Path("/dev/shm").is_dir() or os.stat("/dev/shm").st_dev == os.stat(".").st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        linked.symlink_to(shutil.move(linked, other))
        cli("update", "op")
        assert linked.is_symlink() and "// mine" in KERNEL.read_text() and "if constexpr" in KERNEL.read_text()
        assert os.listdir(other) == [linked.name] and "up to date" in cli("update", "op").stdout


@pytest.mark.parametrize("damage", [b"", b"[{", b"7", b"[7]", b'[{"path": 1}]', b"\xff\xfe", None])
@pytest.mark.parametrize("name", ["journal", "record"])
def test_a_damaged_job_is_done_again(cli, edited, name, damage):
    pending = Path("op/.opgen/pending")
    pending.mkdir()
    shutil.copy("op/.opgen/generated.json", pending / "record")
    (pending / "journal").write_text("[]")
    (pending / name).unlink() if damage is None else (pending / name).write_bytes(damage)
    cli("update", "op")
    assert "// mine" in KERNEL.read_text() and "if constexpr" in KERNEL.read_text() and not pending.exists()


def test_force_moves_the_former_operators_to_the_backup(cli, edited):
    tensor = [{"name": "x", "type": "fp16"}]
    Path("op.json").write_text(
        json.dumps({"op": "Abs", "input_desc": tensor, "output_desc": [{**tensor[0], "name": "y"}]})
    )
    cli("gen", "-i", "op.json", "-c", "ai_core-Ascend910B1", "-out", "op", "-m", "1")
    Path("op/op_host/helper.cpp").write_text("// not opgen's")
    before = snapshot(Path("op"))
    assert "sinh_custom.cpp  (removed" in cli("new", "cosh", "-o", "op", "--force", "--dry-run").stdout
    assert snapshot(Path("op")) == before
    assert "did not write op_host/helper.cpp" in cli("new", "cosh", "-o", "op", "--force").stdout
    cli("new", "cosh", "-o", "fresh")

    def names(root):
        return {path.relative_to(root).as_posix() for path in Path(root).rglob("*") if ".opgen" not in path.parts}

    assert names("op") == names("fresh") | {"op_host/helper.cpp"}
    assert "// mine" in Path("op/.opgen/backup/1/op_kernel/sinh_custom.cpp").read_text()
    assert Path("op/.opgen/backup/1/abs.opgen.yaml").exists() and "up to date" in cli("update", "op").stdout


def test_a_pack_file_that_overrides_nothing_gets_a_warning(cli):
    for name, text in {
        "project/README.md.j2": '{% include "course/heading.j2" %}',
        "course/heading.j2": "# Course 7",
        "project/build.sh": "",
        "op_kernel/entyr.j2": "",
        ".git/config": "",
    }.items():
        Path("pack", name).parent.mkdir(parents=True, exist_ok=True)
        Path("pack", name).write_text(text)
    for command in (("new", "sinh", "-o", "op"), ("update", "op")):
        typo, unsuffixed = cli(*command, "--templates", "pack").stderr.splitlines()
        assert "entyr.j2" in typo and "'op_kernel/entry.j2'?" in typo and "'project/build.sh.j2'?" in unsuffixed
    with pytest.warns(UserWarning, match="overrides no template"):
        opgen.generate(opgen.load_spec(ROOT / "tests/data/format1/opgen.yaml"), "api", templates="pack")
