"""The rules about how an operator is declared and built, on the hand-written operator."""

import pytest

import opgen
from opgen.cpu.folder import Folder
from opgen.cpu.host import build_host
from opgen.cpu.kernel import kernel_source
from opgen.exam.local_check import judge_exam
from opgen.review.toolkit import Toolkit
from opgen.targets.socs import SOCS
from opgen.verify.settings import Settings
from rules_support import HOST, KERNEL, TWICE, copy_of_double, rules_of

ADD = "Add(b, a, a, n);"
OUTPUT = 'Output("y").Follow("x");'
# rule: the file that it names, and the replacements that cause it.
FAULTS = {
    "entry-signature": (KERNEL, "GM_ADDR workspace, ", ""),
    "no-kernel-file": (HOST, "OP_ADD(DoubleIt);", "struct Other : DoubleIt { using DoubleIt::DoubleIt; }; OP_ADD(Other);"),
    "does-not-load": ("", "// host hook", "void Undefined(); Undefined();"),
    "virtual": (KERNEL, "// file hook", "struct Two { __aicore__ virtual float Get() { return 2; } }; __aicore__ float Of(Two& two) { return two.Get(); }", ADD, "Two two; Muls(b, a, Of(two), n);"),
    "no-operator": (HOST, "OP_ADD(DoubleIt);", ""),
    "no-soc": (HOST, '.AddConfig("ascend910b")', ""),
    "unknown-soc": (HOST, '"ascend910b"', '"Ascend910B1"'),
    "no-tiling": (HOST, ".SetTiling(optiling::Tile)", ""),
    "package-build": (HOST, OUTPUT, OUTPUT + ' Attr("kernel_name").Int();'),
    "unwritable-default": (HOST, OUTPUT, OUTPUT + ' Attr("mode").AttrType(OPTIONAL).String("a=b");'),
    "wrong-dtype": (HOST, "SetInferShape(Infer)", "SetInferShape(Infer).SetInferDataType([](gert::InferDataTypeContext* c) { return c->SetOutputDataType(0, ge::DT_INT32); })"),
    "not-written-yet": (KERNEL, "// end hook", "// Compute is still to be written\n    }{", "at < end;", "at < begin;", "GET_TILING_DATA(", "{ GET_TILING_DATA(", "}{\n}", "}\n}"),
    "open-blank": (KERNEL, "// file hook", "__aicore__ inline void Compute()\n{\n    // TODO(compute)\n}"),
}  # fmt: skip
# rule: the SoCs that the build files name, beside an OpDef that names ascend910b and ascend310b.
BUILT_FOR = {"soc-not-built": "ascend910b", "soc-mismatch": "ascend910b;ascend310b;ascend910"}
# rule: the formula and the SoC that the exam asks for, and the files that the candidate has added.
EXAMS = {
    "soc-not-named": (TWICE, "ascend310b", ()),
    "exam-values": ("y = 2.003 * x", "ascend910b", ()),
    "added-file": (TWICE, "ascend910b", ("op_kernel/helpers.h",)),
}
# rule: the header of a made-up toolkit.
TOOLKITS = {
    "toolkit-says": '[[deprecated("unsupported API on this SoC")]] inline void Call() {}',
    "toolkit-headers": "#error broken\ninline void Call() {}",
}


def judged(folder, formula=TWICE, **options):
    return opgen.test(folder, formula=formula, shape=[100], **options).findings


@pytest.mark.parametrize("rule", FAULTS)
def test_a_fault_in_the_sources(tmp_path, rule):
    file, *replacements = FAULTS[rule]
    found = judged(copy_of_double(tmp_path, *replacements))
    assert [(one.rule, one.file) for one in found] == [(rule, file)], found


@pytest.mark.parametrize("rule", BUILT_FOR)
def test_the_socs_of_the_build_files(tmp_path, rule):
    folder = copy_of_double(tmp_path, 'AddConfig("ascend910b")', 'AddConfig("ascend910b").AddConfig("ascend310b")')
    for socs, expected in ((BUILT_FOR[rule], [rule]), ("ascend310b;ascend910b", [])):
        (folder / "CMakeLists.txt").write_text(f'set(ASCEND_COMPUTE_UNIT "{socs}")\n')
        assert rules_of(judged(folder, socs="ascend910b")) == expected


def test_refusing_a_guessed_shape_is_only_a_warning(tmp_path):
    folder = copy_of_double(tmp_path, "// host hook", "if (size % 2 == 1) return ge::GRAPH_FAILED;")
    report = opgen.test(folder)
    assert {(found.rule, found.severity) for found in report.findings} == {("host-refuses-guess", "warning")}
    assert rules_of(opgen.test(folder, shape=[101]).findings) == ["host-refuses"]


def test_a_formula_that_fp32_cannot_follow(tmp_path):
    report = opgen.test(copy_of_double(tmp_path), formula="y = (x + 1e8) - 1e8", shape=[300])
    assert rules_of(report.findings) == ["ill-conditioned"]


@pytest.mark.parametrize("rule", EXAMS)
def test_a_fault_in_an_exam(tmp_path, rule):
    formula, soc, added = EXAMS[rule]
    folder = copy_of_double(tmp_path)
    for name in added:
        (folder / name).touch()
    assert rules_of(judge_exam(folder, Settings([soc], formula=formula)).findings) == [rule]


def test_the_ready_made_call_in_an_exam(tmp_path):
    folder = copy_of_double(tmp_path, ADD, "Tanh(b, a, n);")
    for path in list(folder.glob("*/*")):
        text = path.read_text().replace("DoubleIt", "TanhCustom").replace("double_it", "tanh_custom")
        path.rename(path.with_name(path.name.replace("double_it", "tanh_custom"))).write_text(text)
    assert rules_of(judge_exam(folder, Settings()).findings) == ["banned-api"]


@pytest.mark.parametrize("rule", TOOLKITS)
def test_what_a_toolkits_headers_say(tmp_path, rule):
    folder = Folder(copy_of_double(tmp_path))
    (folder.root / KERNEL).write_text("void double_it(void*, void*, void*, void*) { Call(); }\n")
    host, soc = build_host(folder), SOCS["ascend910b"]
    (op,) = host.operators
    source = kernel_source(folder, host, op, soc, op.config_for(soc.name).combinations[0])
    include = tmp_path / "cann/include"
    (include / "register").mkdir(parents=True)
    (include / "register/op_def_registry.h").touch()
    for text, expected in ((TOOLKITS[rule], [rule]), ("inline void Call() {}", [])):
        (include / "kernel_operator.h").write_text(f"#include <cstdint>\n{text}\n")
        assert rules_of(Toolkit.find(include.parent).check_kernel(source, [""])) == expected
