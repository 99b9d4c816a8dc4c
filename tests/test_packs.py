"""Template packs that were written for an earlier release."""

import shutil
from pathlib import Path

import pytest

import opgen
from conftest import ROOT, snapshot
from opgen.render import packs
from test_msopgen import GEN, prototype, save

RELEASED = ROOT / "tests/data/released_pack"
OPERATORS = ["leaky_relu", "add --broadcast", "layer_norm", "mystery", "mystery --elementwise"]
USED = {
    "project": "project/README.md project/CMakeLists.txt project/build.sh project/find_toolkit examples/CMakeLists.txt examples/run.sh torch/setup.py",
    "asc": "project/README.md asc/CMakeLists.txt torch/direct.cmake",
    "ops-math": "docs/README.md docs/README_en.md docs/aclnn.md repository/CMakeLists.txt ut/kernel.cmake torch/setup.py",
    "ops-nn": "docs/README.md docs/README_en.md docs/aclnn.md repository/CMakeLists.txt ut/kernel.cmake ut/host.cmake ut/children.cmake",
}  # fmt: skip


@pytest.fixture
def released(cli):
    """Runs a command with the released templates as a pack, and returns those that reached the output."""
    shutil.copytree(RELEASED, "pack")
    names = [path.relative_to("pack").as_posix().removesuffix(".j2") for path in Path("pack").rglob("*.j2")]
    for name in names:
        with Path(f"pack/{name}.j2").open("a") as file:
            file.write(f"\n# from <{name}>\n")

    def run(*arguments):
        assert "warning" not in cli(*arguments, "--templates", "pack", "--output", "op").stderr
        written = b"".join(snapshot(Path("op")).values())
        return {name for name in names if f"<{name}>".encode() in written}

    return run


@pytest.mark.parametrize("layout", USED)
@pytest.mark.parametrize("operator", OPERATORS)
def test_the_released_readme_docs_and_build_templates_render(released, operator, layout):
    assert released("new", *operator.split(), "--layout", layout, "--torch") == set(USED[layout].split())


def test_they_render_with_a_plugin(released):
    save(prototype("Sinh"))
    assert "framework/CMakeLists.txt" in released(*GEN[:-2], "--lang", "zh")


def test_they_render_for_a_graph_only_operator(released):
    assert {"docs/README.md", "ut/host.cmake"} <= released("new", "While", "--layout", "ops-nn")


@pytest.fixture
def readme(cli, monkeypatch):
    monkeypatch.setitem(packs.REPLACED, "op_kernel/gone.j2", "op_kernel/map/new.j2")
    for folder in ("project", "op_kernel"):
        Path("pack", folder).mkdir(parents=True)
    return Path("pack/project/README.md.j2")


@pytest.mark.parametrize("text", ["{{ unknown }}", "{% if spec.unknown %}{% endif %}"])
def test_a_variable_that_has_gone_is_an_error(cli, readme, text):
    readme.write_text(text)
    assert "unknown" in cli("new", "sinh", "--templates", "pack", status=2).stderr


@pytest.mark.parametrize("alone", [True, False])
def test_a_pack_with_a_template_that_has_gone_is_told_what_replaced_it(cli, readme, alone):
    Path("pack/op_kernel/gone.j2").write_text("")
    if not alone:
        readme.write_text("mine")
    before = snapshot(cli.new("sinh"))
    for arguments in (("new", "sinh", "-o", "other"), ("update", "op")):
        said = cli(*arguments, "--templates", "pack", status=2).stderr
        assert "gone.j2" in said and "replaced by op_kernel/map/new.j2" in said and "warning" not in said
    with pytest.raises(opgen.InputError, match="new.j2"):
        opgen.generate(opgen.load_spec("op/opgen.yaml"), "other", templates="pack")
    assert snapshot(Path("op")) == before and not Path("other").exists()


def test_so_is_a_pack_that_includes_one(cli, readme):
    readme.write_text('\n{% include "op_kernel/gone.j2" %}')
    said = cli("new", "sinh", "--templates", "pack", status=2).stderr
    assert "README.md.j2:2" in said and "replaced by op_kernel/map/new.j2" in said


def test_no_shipped_template_counts_as_gone(cli):
    shutil.copytree(packs.TEMPLATES, "pack")
    assert packs.idle_files(Path("pack")) == []
