"""The docs' examples run, and their lists match the product."""

import re
import shlex
from pathlib import Path

import pytest

import opgen
from opgen import catalogue
from opgen.cpu.findings import rules
from opgen.formula import language

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text("utf-8") for path in (*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md"))}
NEW = re.findall(r"opgen new (\w+ --[^`&\n]+)", PAGES["README.md"] + PAGES["formulas.md"])


def block(page, kind):
    return re.search(rf"```{kind}\n(.*?)```", PAGES[page], re.S)[1]


@pytest.mark.parametrize("arguments", NEW)
def test_each_new_command_writes_a_working_operator(cli, arguments):
    cli.passes(cli.new(*shlex.split(arguments)), "--dtype", "fp16", "--shape", "7,83")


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
        re.findall(r"opgen \w+ [-\w]+ -[^`\n]+|docs/\w+\.md", PAGES[p]) for p in ("README.md", "README.zh.md")
    )
    assert english == chinese
    assert {link for link in english if link.startswith("docs/")} == {f"docs/{p.name}" for p in ROOT.glob("docs/*.md")}
