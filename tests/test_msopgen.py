"""msopgen's command line, JSON and spreadsheet."""

import json
import re
from pathlib import Path

import openpyxl
import pytest

import opgen

GEN = ("gen", "-i", "op.json", "-c", "ai_core-Ascend310B1", "-lan", "cpp", "-out", "out")


def tensor(name, dtypes=("fp16",), **more):
    return {"name": name, "param_type": "required", "format": ["ND"], "type": list(dtypes), **more}


def prototype(op="Thing", inputs=None, outputs=None, **more):
    return {
        "op": op,
        "input_desc": inputs or [tensor("x")],
        "output_desc": [tensor("y")] if outputs is None else outputs,
        **more,
    }


def save(*operators):
    Path("op.json").write_text(json.dumps(operators, indent=2, ensure_ascii=False), encoding="utf-8")
    return "op.json"


def test_a_catalogue_operator_keeps_its_names_and_works(cli):
    slope = {"name": "slope", "param_type": "optional", "type": "float", "default_value": "0.2"}
    save(prototype("LeakyReluCustom", [tensor("y")], [tensor("x")], attr=[slope]))
    output = cli(*GEN).stdout
    assert "x = where(y > 0, y, slope * y)" in output and "catalogue" in output
    assert Path("out/framework/tf_plugin/tensorflow_leaky_relu_custom_plugin.cc").exists()
    cli.passes("out")


@pytest.mark.parametrize(
    ("operator", "formula"),
    [
        (prototype("SinhV2"), None),
        (prototype("Sinh", [tensor("a"), tensor("b")]), None),
        (prototype("Sinh", attr=[{"name": "k", "type": "int"}]), None),
        (prototype("TanhGrad", [tensor("a"), tensor("b")]), None),
        (prototype("TanhGrad", [tensor("y"), tensor("dy")], [tensor("z")]), "z = dy * (1 - y * y)"),
        (prototype("Sub", [tensor("x2"), tensor("x1")]), "y = x2 - x1"),
    ],
)
def test_the_binding_rule(cli, operator, formula):
    assert opgen.load_spec(save(operator)).formula == formula


@pytest.mark.parametrize(
    ("kind", "written", "meant"),
    [
        ("bool", "FALSE", False), ("int", "2", 2), ("float", "1e-12", 1e-12), ("list_int", "{0}", [0]), ("list_int", {}, []),
        ("listInt", [1, 2], [1, 2]), ("list_float", "{}", []), ("int64", None, 0), ("str", "a;b", "a;b"), ("float", "0.5f", 0.5),
    ],
)  # fmt: skip
def test_defaults_as_people_write_them(cli, kind, written, meant):
    attr = {"name": "k", "param_type": "optional", "type": kind, "default_value": written}
    assert opgen.load_spec(save(prototype(attr_desc=[attr]))).attrs[0].default == meant


@pytest.mark.parametrize(
    ("operator", "words"),
    [
        (prototype(inputs=[tensor("class")]), ["op.json:6", "class"]),
        (prototype(inputs=[tensor("x", ["fp61"])]), ["fp61", "'fp16'"]),
        (prototype(inputs=[tensor("x", param_type="optinal")]), ["'optional'"]),
        (prototype(inputs=[{"name": "x", "format": "ND"}]), ["no type"]),
        (prototype(inputs=[tensor("x", ["fp16"] * 3)], outputs=[tensor("y", ["fp16"] * 2)]), ["'x'", "'y'"]),
        (prototype(attr=[{"name": "k", "type": "list_list_int"}]), ["list_list_int"]),
        (prototype(atr=[]), ["'attr'"]),
        (prototype(case_name="test 1"), ["test case"]),
    ],
)
def test_what_is_unclear_is_refused_by_name(cli, operator, words):
    save(operator)
    error = cli(*GEN, status=2).stderr
    assert all(word in error for word in words), error
    assert not Path("out").exists()


def test_flags(cli):
    save(prototype(), prototype("Other"))
    assert "Thing, Other" in cli(*GEN, status=2).stderr
    assert "TBE" in cli(*GEN, "-lan", "py", status=2).stderr
    assert "AI Core" in cli(*GEN, "-c", "aicpu", status=2).stderr
    output = cli(
        "gen", "-i", "op.json", "-c", "ai_core-ascend910b,AI_CORE-Ascend910A", "-f", "ONNX", "-op", "Other"
    ).stdout
    assert "first-generation" in output and Path("framework/onnx_plugin/other_plugin.cc").exists()
    assert re.findall(r'AddConfig\("(\w+)', Path("op_host/other.cpp").read_text()) == ["ascend910b", "ascend910"]


def test_several_operators_share_a_project(cli):
    save(prototype("Sinh"), prototype("Thing", [tensor("a"), tensor("b")]))
    cli(*GEN, "-op", "Sinh")
    Path("out/build.sh").write_text(Path("out/build.sh").read_text() + "# mine\n")
    cli(*GEN, "-op", "Thing", "-m", "1", "-c", "ai_core-ascend910b1", "--formula", "p - q")
    script = Path("out/build.sh").read_text()
    assert 'socs="ascend310b;ascend910b"' in script and "# mine" in script
    assert {case["op"] for case in cli.passes("out", "--examples", "--shape", "100")["cases"]} == {"Sinh", "Thing"}
    assert "up to date" in cli("update", "out").stdout


def test_an_operator_joins_a_project_that_opgen_did_not_write(cli, double):
    save(prototype("Sinh"))
    cli(*GEN[:-1], double(), "-m", "1", "-f", "aclnn")
    assert not Path("double/build.sh").exists()
    assert {case["op"] for case in cli.report("double", "--shape", "100", status=0)["cases"]} == {"DoubleIt", "Sinh"}


@pytest.mark.parametrize(
    ("inputs", "outputs"),
    [
        ([tensor("x", ["double", "bool", "int64"], format=["NC1HWC0"]), tensor("b", ["fp16", "fp32", "int8"], param_type="optional")], [tensor("x", ["double", "bool", "int64"], format=["NC1HWC0"])]),
        ([tensor("x", ["complex128"], param_type="dynamic"), tensor("size", ["qint8"])], [tensor("y", param_type="dynamic"), tensor("z", param_type="optional")]),
        ([tensor("x", param_type="dynamic")], [tensor("y", param_type="dynamic")]),
        ([tensor(f"x{i}") for i in range(20)], []),
    ],
)  # fmt: skip
@pytest.mark.parametrize(("soc", "flags"), [("310b", []), ("910b", []), ("910b", ["--elementwise"])])
def test_the_skeleton_always_compiles(cli, inputs, outputs, soc, flags):
    save(prototype(inputs=inputs, outputs=outputs))
    cli(*GEN[:4], soc, "-out", "out", *flags)
    findings = cli.report("out", "--shape", "300", "--examples", status=1)["findings"]
    assert {found["code"] for found in findings} == {"skeleton"} and (len(findings) == 1) == bool(flags)
    assert any("Compute is still to be written" in found["message"] for found in findings)


ROWS = [
    ["Op", "Classify", "Name", "Type", "TypeRange", "Required", "Doc", "Attr_Default_value", "Format"],
    ["算子", "参数", "名称", "类型", "范围", "是否必选", "说明", "默认值", "格式"],
    ["Scale", "INPUT", "x", "tensor", "fp16,fp32", True, "输入", None, "ND"],
    [None, "INPUT", "b", "tensor", "fp16，fp32", "FALSE", None, None, None],
    [],
    [None, " output ", "y", "tensor", "float16, float", "True", None, None, "ND"],
    [None, "ATTR", "k", "float", None, False, None, 2, None],
    [None, "REQUIRED_ATTR", "n", "listInt", None, True, None, None, None],
]


def sheet(rows):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    page = book.create_sheet("Op")
    for row in [["原型"], *rows]:
        page.append(row)
    book.save("op.xlsx")
    return "op.xlsx"


def test_the_spreadsheet(cli):
    spec = opgen.load_spec(sheet(ROWS))
    assert [(t.name, t.kind, t.dtypes) for t in spec.tensors] == [
        (n, k, ("float16", "float32")) for n, k in (("x", "required"), ("b", "optional"), ("y", "required"))
    ]
    assert [(a.name, a.type, a.default) for a in spec.attrs] == [("k", "float", 2), ("n", "list_int", None)]
    assert "op.xlsx:10" in cli("new", "--spec", sheet([*ROWS, [None, "INPTU", "z"]]), status=2).stderr
    Path("op.xlsx").write_bytes(b"PK not a workbook")
    assert "workbook" in cli("new", "--spec", "op.xlsx", status=2).stderr


def test_files_as_windows_saves_them(cli):
    clean = opgen.load_spec(save(prototype(description="缩放")))
    path = Path("原型 1.JSON")
    path.write_bytes(
        b"\xef\xbb\xbf"
        + Path("op.json").read_bytes().replace(b"  ", b"\t").replace(b"\n", b"\r\n").replace(b'"fp16"', b'"FP16"')
    )
    path.chmod(0o664)
    assert opgen.load_spec(path) == clean
    path.write_bytes(Path("op.json").read_text(encoding="utf-8").encode("gbk"))
    assert "UTF-8" in cli("new", "--spec", path, status=2).stderr


def test_users_text_stays_text(cli):
    text = "*/ \"quoted\" 'too' \\\n$(id) `id` {{ 7*7 }} {% raw %} <b>中文</b> ??/ shape: [x.shape[0]] \\"
    save(
        prototype(
            description=text, attr=[{"name": "mode", "param_type": "optional", "type": "string", "default_value": text}]
        )
    )
    cli(*GEN, "--formula", f"y = x if mode == {text!r} else -x")
    spec = opgen.load_spec("out/opgen.yaml")
    assert spec.description == spec.attrs[0].default == text
    assert (
        "<b>" not in Path("out/README.md").read_text(encoding="utf-8").replace("    y = x if", "\0").partition("\0")[0]
    )
    assert all(
        "{{ 7*7 }}" in Path("out", name).read_text(encoding="utf-8")
        for name in ("op_host/thing.cpp", "op_graph/thing_proto.h")
    )
    assert "$(id)" not in Path("out/build.sh").read_text() + Path("out/CMakeLists.txt").read_text()
    cli.passes("out", "--examples", "--shape", "9")  # right only if the C++ default equals the formula's literal


def test_a_row_without_a_name_is_refused(cli):
    rows = [*ROWS, [None, "INPUT", None, "tensor", "fp16", True]]
    assert "op.xlsx:10: the Name cell is empty" in cli("new", "--spec", sheet(rows), status=2).stderr


@pytest.mark.parametrize("keys", [("attr", "required_attr"), ("required_attr", "attr")])
def test_attributes_keep_the_indices_that_msopgen_gives_them(cli, keys):
    """msopgen reads `attr` alone, in its order, wherever the other key stands."""
    given = {
        "attr": [
            {"name": "b", "param_type": "optional", "type": "int", "default_value": 1},
            {"name": "a", "type": "int"},
        ],
        "required_attr": [{"name": "r", "type": "int"}],
    }
    save(prototype(**{key: given[key] for key in keys}))
    assert "msopgen ignores 'required_attr'" in cli(*GEN).stdout
    assert re.findall(r'this->Attr\("(\w+)', Path("out/op_host/thing.cpp").read_text()) == ["b", "a", "r"]
