"""GeIR examples and their protos against GE's real headers, which .ci/run takes from the torch-npu wheel."""

import os
import subprocess
from pathlib import Path

import pytest

from conftest import ROOT

HEADERS = os.environ.get("OPGEN_GE_HEADERS")
pytestmark = pytest.mark.skipif(not HEADERS, reason="OPGEN_GE_HEADERS does not name torch_npu/include")

EVERY_ROLE = """
op: Everything
inputs:
  - {name: xs, dtypes: [bf16], kind: dynamic}
  - {name: bias, dtypes: [bool], kind: optional}
  - {name: axes, dtypes: [int64], value_depend: true}
outputs: [{name: ys, dtypes: [bf16], kind: dynamic}, {name: z, dtypes: [int8]}]
attrs:
  - {name: a, type: float, default: 1}
  - {name: b, type: string, default: "x"}
  - {name: c, type: list_int, default: [1, 2]}
  - {name: d, type: list_float}
  - {name: f, type: list_bool, default: [true]}
  - {name: g, type: int}
"""


# The wheel's ge_ir_build.h is cut down to one other function.
OFFLINE_BUILD = """
#include "ge_api.h"
namespace ge {
struct ModelBufferData { std::shared_ptr<uint8_t> data; uint64_t length; };
graphStatus aclgrphBuildInitialize(std::map<AscendString, AscendString>&);
graphStatus aclgrphBuildModel(const Graph&, const std::map<AscendString, AscendString>&, ModelBufferData&);
void aclgrphBuildFinalize();
}
"""


def compiles(folder):
    includes = ["-I.", *(f"-I{Path(HEADERS, part)}" for part in ("", "graph", "ge", "op_proto"))]
    (source,) = folder.glob("examples/test_geir_*.cpp")
    if "ge_ir_build.h" in source.read_text():
        Path("offline.h").write_text(OFFLINE_BUILD)
        includes += ["-include", "offline.h"]
    return subprocess.run(["g++", "-std=c++17", "-fsyntax-only", *includes, source], capture_output=True, text=True)


@pytest.mark.parametrize("soc", ["910b", "310b"])
def test_sinh(cli, soc):
    folder = cli.new("sinh", "--soc", soc)
    assert (result := compiles(folder)).returncode == 0, result.stderr
    proto = folder / "op_graph/sinh_custom_proto.h"
    proto.write_text(proto.read_text().replace("INPUT(x", "INPUT(w"))
    assert "set_input_x" in compiles(folder).stderr


@pytest.mark.parametrize("name", ["while", "if", "case"])
def test_the_graph_only_examples(cli, name):
    folder = cli.new("--spec", ROOT / f"examples/{name}.yaml", "--layout", "ops-math")
    assert (result := compiles(folder)).returncode == 0, result.stderr


@pytest.mark.parametrize("name", ["Where", "Shape", "Identity"])
def test_an_operator_named_like_a_built_in_one(cli, name):
    Path("array_ops.h").write_text(f"namespace ge::op {{ class {name} {{}}; }}")  # the wheel's has few operators
    assert (result := compiles(cli.new(name))).returncode == 0, result.stderr


def test_every_kind_of_parameter(cli):
    assert (result := compiles(cli.from_spec(EVERY_ROLE))).returncode == 0, result.stderr
