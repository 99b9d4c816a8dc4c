"""Mutated specs, prototypes and formulas give an operator or a clean error; and input past a limit a quick refusal."""

import contextlib
import copy
import json
import os
import random
import re
import time
from pathlib import Path

import openpyxl
import pytest
import yaml

import opgen
from opgen import catalogue
from opgen.render.layouts import Style, generated_files
from opgen.spec.document import load_yaml
from opgen.spec.flags import Request, spec_from_flags
from opgen.spec.load import dump, validate
from test_elementwise import SPECS
from test_msopgen import ROWS, prototype, tensor
from test_reductions import SPECS as REDUCTION_SPECS

TOKENS = [
    *"()[]{}:,-*&!|>#%\"'\\\t\n =.0",
    "\0",
    "\ufeff",
    "中",
    "：",
    "1e999",
    "9" * 30,
    "null",
    "None",
    "-1",
    " if x else ",
    "x",
    "inf",
    "**",
    "//",
    "<<",
    " is ",
    "axis=",
    "sum(",
    "True",
]
VALUES = [
    None,
    True,
    0,
    -1,
    2**70,
    1.5,
    float("inf"),
    "",
    "x",
    "y",
    "bf16",
    "int64",
    "bool",
    "dynamic",
    "optional",
    "ascend310p",
    "\ud800",
    [],
    [[]],
    [1],
    ["x.shape[3]"],
    {},
    {"name": "q"},
]
YAMLS = ["op: Thing\n" + text for text in (*SPECS.values(), *REDUCTION_SPECS.values())]
ATTR = {"name": "k", "param_type": "optional", "type": "list_int", "default_value": "{1, 2}"}
PROTOTYPE = [prototype("Add", [tensor("a", ["fp16", "int32"]), tensor("b", ["fp16", "int32"])]), prototype(attr=[ATTR])]


def mutated_text(rng, text):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(text) + 1)
        text = (
            text[:at]
            + rng.choice([*TOKENS, "", text[rng.randrange(len(text) + 1) :][:9]])
            + text[at + rng.choice([0, 0, 1, 4]) :]
        )
    return text


def mutated_data(rng, data):
    data = copy.deepcopy(data)
    for _ in range(rng.randint(1, 2)):
        holder = data
        while keys := list(holder) if isinstance(holder, dict) else range(len(holder)):
            key = rng.choice(keys)
            if isinstance(holder[key], list | dict) and rng.random() < 0.85:
                holder = holder[key]
                continue
            extra = rng.choice(["shape", "kind", "scalar", "choices", "range", "default", "value_depend", "broadcast"])
            if rng.random() < 0.25:
                del holder[key]
            else:
                holder[extra if isinstance(holder, dict) and rng.random() < 0.3 else key] = copy.deepcopy(
                    rng.choice(VALUES)
                )
            break
    return data


def from_file(rng):
    kind = rng.choice(["yaml text", "yaml data", "yaml data", "json text", "json data", "json data", "sheet"])
    if kind == "sheet":
        book = openpyxl.Workbook()
        for row in mutated_data(rng, ROWS):
            book.active.append(
                [
                    cell if isinstance(cell, int | float | None) else ascii(cell).strip("'")
                    for cell in (row if isinstance(row, list) else [])
                ]
            )
        book.save("spec.xlsx")
        return opgen.load_spec("spec.xlsx")
    source = rng.choice(YAMLS) if "yaml" in kind else json.dumps([rng.choice(PROTOTYPE)], indent=1)
    if "data" in kind:
        data = mutated_data(rng, load_yaml(source, "").data)
        source = yaml.safe_dump(data) if "yaml" in kind else json.dumps(data)
    path = Path(f"spec.{kind[:4]}")
    path.write_text(mutated_text(rng, source) if "text" in kind else source, encoding="utf-8")
    return opgen.load_spec(path)


def from_formula(rng):
    first, second = (rng.choice(list(catalogue.entries().values())).one_line for _ in range(2))
    text = mutated_text(rng, first) if rng.random() < 0.6 else first.replace("x", f"({second.rpartition(' = ')[2]})", 1)
    attrs = ["alpha=1.0", "dim=-1", "axes:list_int=0", "keep_dims=false", "reduction=mean"]
    return spec_from_flags(
        Request("f", [rng.choice(["fp16", "int8", "int32", "bool"])], [rng.choice(["910", "910b"])], text, attrs=attrs)
    )


def attempt(make, seed):
    """True if it gave an operator."""
    with contextlib.suppress(opgen.InputError):
        spec = make(random.Random(seed))
        generated_files({"opgen.yaml": spec}, Style())
        assert dump(validate(load_yaml(dump(spec), ""))) == dump(spec)
        return True
    return False


@pytest.mark.parametrize("make", [from_file, from_formula])
def test_only_clean_errors(cli, make):
    assert 20 < sum(attempt(make, seed) for seed in range(400)) < 380


@pytest.mark.sweep
@pytest.mark.parametrize("make", [from_file, from_formula])
def test_only_clean_errors_for_ten_minutes(cli, make):
    end, seed, crashes = time.monotonic() + float(os.environ.get("OPGEN_FUZZ_SECONDS", 600)), 400, {}
    while time.monotonic() < end:
        try:
            attempt(make, seed := seed + 1)
        except Exception as error:
            crashes.setdefault(repr(error)[:60], seed)
    print(f"{seed - 400} inputs")
    assert not crashes


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#" * 10_000_001, "10 MB"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(40)), "aliases"),
        ("a: &a [*a]", "alias"),
        ("a: " + "[" * 50 + "]" * 50, "levels"),
        ("a: " + "[" * 100_000, "nesting depth|levels"),
        ("op: A\noutputs: []\ninputs: [" + ", ".join(f"{{name: x{i}}}" for i in range(257)) + "]", "256 tensors"),
        ("op: A\noutputs: []\ninputs: [{name: x, dtypes: [" + "fp16, " * 513 + "]}]", "512"),
    ],
    ids=["size", "aliases", "cycle", "depth", "unclosed", "tensors", "columns"],
)
def test_limits(cli, text, words):
    Path("spec.yaml").write_text(text)
    assert re.search(words, cli("new", "--spec", "spec.yaml", status=2).stderr)
