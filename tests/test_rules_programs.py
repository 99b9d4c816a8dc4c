"""The rules about a user's own programs: an .asc file, an example and a unit test."""

import re

import pytest

import opgen
from conftest import ROOT
from opgen.cpu.unit_tests import has_googletest
from opgen.verify.judge import judge
from opgen.verify.settings import Settings
from rules_support import TWICE, copy_of_double, line_of, rules_of

# rule: text of negate.asc, and what takes its place. FAULT holds only in that rule's run, so they share one build.
FAULTS = {
    "launch-blocks": ("<<<4,", "<<<FAULT ? 0 : 4,"),
    "no-device": ("    neg_custom<float, 4>", "    if (FAULT) aclrtResetDevice(0);\n    neg_custom<float, 4>"),
    "host-pointer": ("(float*)xDevice", "FAULT ? data.data() : (float*)xDevice"),
    "launch-not-awaited": ("aclrtSynchronizeStream(stream);", "if (!FAULT) aclrtSynchronizeStream(stream);"),
    "no-launch": ("aclInit(nullptr);", "if (FAULT) return 0; aclInit(nullptr);"),
    "example-fails": ("return data[", "return FAULT ? 3 : data["),
}
AT_THE_LAUNCH = ("launch-blocks", "no-device", "host-pointer", "launch-not-awaited")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("program") / "neg.asc"
    text = (ROOT / "tests/data/negate.asc").read_text()
    for number, (old, new) in enumerate(FAULTS.values()):
        assert text.count(old) == 1, old
        text = text.replace(old, new.replace("FAULT", f"(Chosen() == {number})"))
    path.write_text(
        '#include <cstdlib>\nstatic int Chosen() { return std::atoi(std::getenv("NEGATE_FAULT")); }\n' + text
    )
    return path


@pytest.mark.parametrize("rule", FAULTS)
def test_a_fault_in_main(program, monkeypatch, rule):
    monkeypatch.setenv("NEGATE_FAULT", str(list(FAULTS).index(rule)))
    found = opgen.test(program).findings
    assert rules_of(found) == [rule], found
    assert found[0].line == (line_of(program, "neg_custom<float") if rule in AT_THE_LAUNCH else 0)


def test_main_with_no_fault_chosen(program, monkeypatch):
    monkeypatch.setenv("NEGATE_FAULT", "-1")
    assert opgen.test(program).findings == []


@pytest.mark.parametrize(("soc", "expected"), [("ascend310b", ["no-session"]), ("ascend910b", [])])
def test_a_graph_session_on_a_soc(tmp_path, soc, expected):
    folder = copy_of_double(tmp_path)
    (folder / "examples").mkdir()
    (folder / "examples/test_geir_double_it.cpp").write_text(
        '#include "ge_api.h"\nint main() { ge::Session session(std::map<ge::AscendString, ge::AscendString>{}); }\n'
    )
    assert rules_of(opgen.test(folder, formula=TWICE, shape=[100], socs=soc, examples=True).findings) == expected


def test_a_failing_unit_test_is_named(tmp_path):
    if not has_googletest():
        pytest.skip("needs GoogleTest")
    folder = copy_of_double(tmp_path)
    (folder / "tests/ut/op_host").mkdir(parents=True)
    (folder / "tests/ut/op_host/test_sums.cpp").write_text(
        "#include <gtest/gtest.h>\nTEST(Sums, Right) { EXPECT_EQ(1 + 1, 2); }\nTEST(Sums, Wrong) { EXPECT_EQ(1 + 1, 3); }\n"
    )
    (found,) = judge(folder, Settings(formula=TWICE, shape=(100,), unit_tests=True)).findings
    assert (found.rule, found.line, found.details[0]) == ("unit-test-fails", 3, "Sums.Wrong")


@pytest.mark.parametrize(("use", "expected"), [("", []), ("if (*unread == 1) return;", ["host-pointer", "signal"])])
def test_a_host_pointer_is_a_fault_only_if_the_kernel_follows_it(tmp_path, use, expected):
    text = (ROOT / "tests/data/negate.asc").read_text()
    text, heads = re.subn(r"(void neg_custom\([^)]*)\)\s*{", rf"\1, __gm__ float* unread) {{ {use}", text)
    text, launches = re.subn(r"(>>>\(.*)\);", r"\1, data.data());", text)
    (path := tmp_path / "neg.asc").write_text(text)
    assert (heads, launches) == (1, 1) and rules_of(opgen.test(path).findings) == expected
