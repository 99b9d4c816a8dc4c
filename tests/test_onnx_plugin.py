"""The ONNX plugin, run on attributes in the form that GE's parser gives them."""

import json
import subprocess
from pathlib import Path

from conftest import ROOT

TYPES = {
    "alpha": "float",
    "n": "int",
    "on": "bool",
    "mode": "string",
    "dims": "list_int",
    "scales": "list_float",
    "flags": "list_bool",
}


def test_it_passes_on_every_type_of_attribute(cli):
    attrs = [{"name": name, "type": kind} for name, kind in TYPES.items()]
    attrs.append({"name": "top", "type": "float", "param_type": "optional", "default_value": "inf"})
    tensors = {side: [{"name": name, "type": "fp16"}] for side, name in (("input_desc", "x"), ("output_desc", "y"))}
    Path("op.json").write_text(json.dumps({"op": "Own", **tensors, "attr": attrs}))
    cli("gen", "-i", "op.json", "-c", "ai_core-Ascend910B1", "-f", "onnx", "-out", "op")
    flags = ["-std=c++11", "-Wall", "-Werror", "-fsanitize=address", "-I", ROOT / "tests/data/onnx"]
    subprocess.run(["g++", *flags, "op/framework/onnx_plugin/own_plugin.cc", "-o", "parse"], check=True)

    def parsed(*given):
        text = json.dumps({"attribute": given}, indent=2, sort_keys=True) if given else ""
        result = subprocess.run(["./parse"], input=text, capture_output=True, text=True)
        return result.stderr or dict(line.split("=", 1) for line in result.stdout.splitlines())

    assert parsed() == {"top": "inf"}
    assert parsed(
        {"name": "alpha", "f": "-1.5e-05", "type": 1, "doc_string": 'a "name": {['},
        {"name": "n", "i": -(2**40), "type": 2, "t": {"name": "inner", "i": 3}},
        {"name": "on", "i": 1, "type": 2},
        {"name": "mode", "s": r"a\"}\\ \345\235\207", "type": 3},
        {"name": "dims", "ints": [1, -2], "type": 7},
        {"name": "scales", "floats": [0.5, 2.0], "type": 6},
        {"name": "flags", "ints": [1, 0], "type": 7},
        {"name": "top", "f": "6", "type": 1},
    ) == {"alpha": "-1.5e-05", "n": str(-(2**40)), "on": "1", "mode": 'a"}\\ 均', "dims": "1,-2,", "scales": "0.5,2,", "flags": "1,0,", "top": "6"}  # fmt: skip
    assert parsed({"name": "n", "type": 2}, {"name": "dims", "type": 7}) == {"n": "0", "dims": "", "top": "inf"}
    assert "beta is unknown" in parsed({"name": "beta", "f": "1", "type": 1})
    assert "n is unknown, or of another type" in parsed({"name": "n", "f": "0.5", "type": 1})
