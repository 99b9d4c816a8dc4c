"""What `new` and `gen` say and store for an operator without a formula."""

import re
from pathlib import Path

import pytest

import opgen
from test_msopgen import GEN, prototype, save

PLAIN = "op: Own\ninputs: [{name: x}]\noutputs: [{name: y}]\n"


def notes(result):
    return re.findall(r"(?m)^note: (.*)", result.stdout)


@pytest.mark.parametrize(
    ("name", "near"), [("mystery", ""), ("MysteryNormCustom", "layer_norm"), ("sinh_v2", "--formula 'y = sinh(x)'")]
)
def test_an_unknown_name_is_said_plainly(cli, name, near):
    english, chinese = (notes(cli("new", name, "--dry-run", "--lang", lang)) for lang in ("en", "zh"))
    assert english[0].startswith(f"The catalogue has no '{name}'") and ("Near names" in english[1]) == bool(near)
    for said in (english, chinese):
        assert all(
            word in " ".join(said) for word in (near, "--formula", "--inputs", "--spec", "shape:", "--elementwise")
        )
    assert all(re.search("[\u4e00-\u9fff]", note) for note in chinese)


def test_a_known_name_or_a_formula_needs_no_note(cli):
    assert not notes(cli("new", "sinh", "--dry-run")) + notes(cli("new", "mystery", "--formula", "x", "--dry-run"))


@pytest.mark.parametrize(
    ("arguments", "stored"),
    [
        (("new", "mystery"), True),
        (("new", "--spec", "spec.yaml"), True),
        ((*GEN[:-2], "-op", "Thing"), True),
        (("new", "sinh"), False),
        (("new", "mystery", "--formula", "2 * x"), False),
        (("new", "--spec", "spec.yaml", "--formula", "2 * x"), False),
        ((*GEN[:-2], "-op", "Thing", "--formula", "2 * x"), False),
        ((*GEN[:-2], "-op", "Sinh"), False),
    ],
)
def test_elementwise_is_stored_only_without_a_formula(cli, arguments, stored):
    Path("spec.yaml").write_text(PLAIN)
    save(prototype("Thing"), prototype("Sinh"))
    assert "add --elementwise" not in cli(*arguments, "--elementwise", "--output", "op").stdout
    assert re.findall("elementwise:.*", Path("op/opgen.yaml").read_text()) == ["elementwise: true"] * stored


def test_elementwise_contradicts_an_outputs_shape(cli):
    Path("spec.yaml").write_text(PLAIN.replace("name: y", "name: y, shape: [1]"))
    assert "--elementwise" in cli("new", "--spec", "spec.yaml", "--elementwise", "-o", "op", status=2).stderr
    assert not Path("op").exists()


def test_keys_at_their_defaults_are_left_out(cli):
    assert not re.search("elementwise|strategies|shape", (cli.from_spec(PLAIN) / "opgen.yaml").read_text())


@pytest.mark.parametrize(
    "text",
    [
        PLAIN + "elementwise: true",
        PLAIN + "formula: sum(x, axis=-1)\nbroadcast: true\ntiling: {strategies: all}",
        *(PLAIN.replace("name: y", f"name: y, shape: {shape}") for shape in ("x.shape", "[]", "[2, x.shape[-1]]")),
        "op: Own\ninputs: [{name: x}, {name: w, shape: [x.shape[-1]]}]\noutputs: [{name: y, shape: x.shape}]",
    ],
)
def test_the_stored_spec_reads_back_equal(cli, text):
    assert opgen.load_spec(cli.from_spec(text) / "opgen.yaml") == opgen.load_spec("spec.yaml")
