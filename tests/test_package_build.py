"""What CANN's package build, which pastes an OpDef into other languages as text, cannot take."""

import re

import pytest

from conftest import edit

SPEC = """
op: Own
inputs: [{name: x, dtypes: [fp32]}]
outputs: [{name: y, dtypes: [fp32]}]
formula: y = min(x, top)
attrs:
  - {name: top, type: float, default: .inf}
  - {name: ends, type: list_float, default: [0, -.inf]}
  - {name: flags, type: list_bool, default: [true]}
  - {name: dims, type: list_int, default: []}
  - {name: quoted, type: string, default: 'a "b"'}
  - {name: pair, type: string, default: a=b}
  - {name: plain, type: string, default: 均值}
  - {name: sizes, type: list_int, default: [1]}
"""


def test_a_default_that_it_cannot_take_stays_out_of_the_opdef(cli):
    folder = cli.from_spec(SPEC)
    host, proto = (folder / "op_host/own.cpp").read_text(), (folder / "op_graph/own_proto.h").read_text()
    assert (
        re.findall(r'Attr\("(\w+)"\).AttrType\(OPTIONAL', host)
        == re.findall(r"\.ATTR\((\w+)", proto)
        == ["plain", "sizes"]
    )
    assert "inf" not in host.partition("namespace ops")[2] + proto
    report = cli.passes(folder, "--examples", "--shape", "9")
    assert report["cases"][0]["attrs"]["top"] == "inf"
    assert cli("new", "--spec", "spec.yaml", "--dry-run").stdout.count("as required") == 6


def test_someones_own_such_default_gets_a_warning(cli):
    folder = cli.from_spec(SPEC)
    edit(folder / "op_host/own.cpp", "AttrType(REQUIRED).Float()", "AttrType(OPTIONAL).Float(__builtin_inff())")
    (found,) = cli.report(folder, "--shape", "9", status=0)["findings"]
    assert "top" in found["message"] and found["severity"] == "warning"


@pytest.mark.parametrize(
    "arguments",
    [
        "a --attr kernel_name=1",
        "a --attr list=1",
        "a --attr y_out_=1",
        "a --attr tmp0=1.0",
        "a --inputs time_stamp",
        "Lambda",
    ],
)
def test_a_name_that_it_cannot_take_is_refused(cli, arguments):
    assert "package build" in cli("new", *arguments.split(), status=2).stderr


def test_a_stored_spec_with_such_a_name_opens_and_is_told(cli):
    folder = cli.new("a", "--formula", "x * scale", "--attr", "scale=2.0", "--dtype", "fp32")
    edit(folder / "opgen.yaml", "scale", "kernel_name")
    cli("update", folder)
    report = cli.report(folder, "--shape", "9", status=1)
    assert ["kernel_name" in found["message"] for found in report["findings"]] == [True] and report["values_checked"]
