"""The docs' examples run, and their lists match the product."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import opgen
from conftest import edit, make_checkout
from opgen import catalogue
from opgen.cli.app import app
from opgen.cpu.findings import rules
from opgen.formula import language

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text("utf-8") for path in (*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md"))}
PAGES["CONTRIBUTING.md"] = (ROOT / "CONTRIBUTING.md").read_text("utf-8")
NEW = re.findall(r"opgen new (\w+ --(?!exercise|into)[^`&\n]+)", PAGES["README.md"] + PAGES["formulas.md"])
TENSOR = {"param_type": "required", "format": ["ND"], "type": ["fp16"]}
PROTOTYPE = [
    {"op": "AddCustom", "input_desc": [TENSOR | {"name": n} for n in "xy"], "output_desc": [TENSOR | {"name": "z"}]}
]


def block(page, kind):
    return re.search(rf"```{kind}\n(.*?)```", PAGES[page], re.S)[1]


@pytest.mark.parametrize("arguments", NEW)
def test_each_new_command_writes_a_working_operator(cli, arguments):
    cli.passes(cli.new(*shlex.split(arguments)), "--dtype", "fp16", "--shape", "7,86")


def holding(text):
    """In the operator that was generated last."""
    folder = max(Path().glob("*/opgen.yaml"), key=lambda spec: spec.stat().st_mtime_ns).parent
    (path,) = (path for path in folder.glob("op_*/*") if text in path.read_text("utf-8"))
    return path


@pytest.mark.parametrize("page", ["tutorial.md", "exams.md", "pull-request.md", "msopgen.md"])
def test_a_reader_can_follow_the_page(cli, monkeypatch, page):
    """Its commands run in order, its C++ goes into the blank that it names, and its output is what opgen prints."""
    make_checkout("ops-nn").rename("ops-nn")
    Path("ops-nn/experimental/activation").mkdir()
    Path("work").mkdir()
    monkeypatch.chdir("work")
    Path("add_custom.json").write_text(json.dumps(PROTOTYPE))
    printed = None
    for kind, text in re.findall(r"(?s)```(\w+)\n(.*?)```", PAGES[page]):
        if kind == "sh":
            for line in re.findall(r"(?m)^opgen (.*)", text):
                printed = cli(*shlex.split(line, comments=True), status=int("# fails" in line)).stdout
        elif kind == "cpp":
            marker = f"// TODO({text.split()[1]})"
            edit(holding(marker), marker, f"{text}//")
        elif kind == "python":
            Path(text.split()[1]).write_text(text)
        elif kind == "diff":
            old, new = ("\n".join(re.findall(rf"(?m)^{sign}(.*)", text)) for sign in ("-", r"\+"))
            edit(holding(old), old, new)
        else:
            assert text in printed
    assert printed


def test_the_readmes_table_of_commands(cli, monkeypatch):
    make_checkout("ops-nn").rename("ops-nn")
    Path("ops-nn/experimental/activation").mkdir()
    Path("work").mkdir()
    monkeypatch.chdir("work")
    Path("op.yaml").write_text(block("spec.md", "yaml"))
    Path("op.json").write_text(json.dumps(PROTOTYPE))
    np.save("x.npy", np.ones(9, np.float16))
    folder = cli.new("relu", "--dtype", "fp16")
    commands = re.findall(
        r"`opgen ([a-z][^`]*)`", PAGES["README.md"].partition("## Commands")[2].partition("Exit status")[0]
    )
    for command in commands:
        cli(*shlex.split(command.replace("DIR", str(folder))), status=2 if "PATH" in command else 0)
    assert {command.split()[0] for command in commands} == {command.name for command in app.registered_commands}


def test_links_and_the_paths_in_the_guide_exist():
    for page, text in PAGES.items():
        home = ROOT if (ROOT / page).exists() else ROOT / "docs"
        assert not [link for link in re.findall(r"\]\(([^)#]+)", text) if not (home / link).exists()]
    homes = (ROOT, ROOT / "generator/opgen", ROOT / "templates")
    paths = re.findall(r"`([\w.]+/[\w./]*)`", PAGES["CONTRIBUTING.md"])
    assert not [path for path in paths if not any((home / path).exists() for home in homes)]


def test_the_spec_and_python_examples(cli):
    Path("op.yaml").write_text(block("spec.md", "yaml"))
    names = {}
    exec(block("python.md", "python"), names)
    assert names["report"].cases and Path("MyOp/op_kernel/scaled_swish.cpp").is_file()


def test_the_lists_are_complete():
    assert not {code for code, _, _ in rules().values() if f"`{code}`" not in PAGES["testing.md"]}
    assert {*language.FUNCTIONS, *language.REDUCTIONS} <= set(re.findall(r"\w+", PAGES["formulas.md"]))
    assert not {name for name in opgen.__all__ if f"| `{name}" not in PAGES["python.md"]}
    assert all(f" {len(catalogue.entries())} " in PAGES[page] for page in ("README.md", "README.zh.md"))


def test_the_readmes_give_the_same_commands_and_links():
    english, chinese = (
        re.findall(r"opgen \w+ [-\w]+ -[^`\n]+|docs/[\w-]+\.md", PAGES[p]) for p in ("README.md", "README.zh.md")
    )
    assert english == chinese
    assert {link for link in english if link.startswith("docs/")} == {f"docs/{p.name}" for p in ROOT.glob("docs/*.md")}
