"""The rules of the repositories' review gates, on a hand-written folder that passes them all."""

import pytest

from conftest import make_checkout
from opgen.cpu.folder import Folder
from opgen.review.gates import Review
from rules_support import rules_of

NOTICE = ["Copyright (c) 2026 Someone", 'A made-up "notice".', "Its second line."]
CPP_HEADER, CMAKE_HEADER = ("".join(f"{mark} {line}\n" for line in NOTICE) for mark in ("//", "#"))
DEF, CMAKE, README = "op_host/twice_def.cpp", "CMakeLists.txt", "README.md"
FILES = {
    CMAKE: CMAKE_HEADER + "add_all_modules_sources(OPTYPE twice)\n",
    DEF: CPP_HEADER
    + """// clang-format off
class Twice : public OpDef {
    explicit Twice(const char* name) : OpDef(name) {
        this->Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Output("y").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Twice);
""",
    README: """## 产品支持情况
| Atlas A2 | √ |
## 功能说明
See [the OpDef](op_host/twice_def.cpp).
## 参数说明
| x | in | a tensor | FLOAT |
| y | out | twice x | FLOAT |
## 约束说明
## 调用说明
""",
    "op_host/twice_tiling.cpp": CPP_HEADER + "int tile = 1;\n",
    **{f"op_kernel/twice{end}": CPP_HEADER for end in (".cpp", ".h", "_tiling_data.h", "_tiling_key.h")},
    "tests/ut/.keep": "",
}
# rule: a file, some of its text, and what takes its place. None removes the file.
FAULTS = {
    "missing-file": (CMAKE, "", None),
    "unusual-files": ("op_kernel/twice_tiling_key.h", "", None),
    "no-header": (DEF, "// Its second line.\n", ""),
    "unformatted": ("op_host/twice_tiling.cpp", "tile = 1", "tile=1"),
    "trailing-space": (README, "cpp).", "cpp). "),
    "final-newline": (README, "调用说明\n", "调用说明"),
    "conflict-marker": (README, "See", "<<<<<<< ours\nSee"),
    "readme-sections": (README, "## 约束说明\n", ""),
    "broken-link": (README, "(op_host/", "(op_kernel/"),
    "readme-product": (README, "√", "×"),
    "readme-parameter": (README, "| x | in | a tensor | FLOAT |\n", ""),
    "readme-unknown": (README, "| y |", "| z | in | a stray | FLOAT |\n| y |"),
    "readme-dtypes": (README, "twice x | FLOAT", "twice x | FLOAT16"),
    "op-add-lines": (DEF, "OP_ADD(", "// OP_ADD registers it.\nOP_ADD("),
    "add-config-line": (DEF, "AddConfig(", "AddConfig(\n"),
    "add-config-comment": (DEF, "OP_ADD(", '// .AddConfig("ascend310b")\nOP_ADD('),
    "optype": (CMAKE, "OPTYPE twice", "OPTYPE thrice"),
}
# rule: where the folder lies, and the files that differ there.
PLACES = {
    "folder-name": ("repo/experimental/misc/thrice", {}),
    "header-to-come": ("twice", {"op_kernel/twice.h": "#pragma once\n"}),
}
IN_THE_CHECKOUT = "repo/experimental/misc/twice"


@pytest.fixture
def review(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_checkout("ops-math")

    def findings(place, changed):
        for name, text in (FILES | changed).items():
            if text is not None:
                (tmp_path / place / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / place / name).write_text(text, encoding="utf-8")
        return [found for gate in Review(Folder(tmp_path / place)).gates.values() for found in gate()]

    return findings


@pytest.mark.parametrize("place", [IN_THE_CHECKOUT, "twice"])
def test_the_folder_passes(review, place):
    assert review(place, {}) == []


@pytest.mark.parametrize("rule", FAULTS)
def test_a_fault_in_a_file(review, rule):
    name, old, new = FAULTS[rule]
    found = review(IN_THE_CHECKOUT, {name: None if new is None else FILES[name].replace(old, new)})
    assert [(one.rule, one.file) for one in found] == [(rule, name)], found


@pytest.mark.parametrize("rule", PLACES)
def test_a_fault_of_its_place(review, rule):
    assert rules_of(review(*PLACES[rule])) == [rule]
