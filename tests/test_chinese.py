"""--lang zh."""

import ast
import re
import runpy
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.pofile import read_po

import opgen
from conftest import ROOT
from opgen.cxx import outline
from opgen.i18n import _, joined, translate
from opgen.i18n.text import catalogue_path

CHINESE = re.compile("[\u4e00-\u9fff]")


def catalogue():
    with catalogue_path("zh").open("rb") as file:
        return {message.id: message.string for message in read_po(file) if message.id}


def test_the_catalogue_has_every_message_and_no_other():
    """`python scripts/messages.py` mends the list."""
    assert set(runpy.run_path(str(ROOT / "scripts/messages.py"))["messages"]()) == set(catalogue())


def test_every_message_is_translated_with_the_same_parts():
    def parts(text):
        return {part[1:] for part in Formatter().parse(text) if part[1] is not None}

    for english, chinese in catalogue().items():
        assert chinese, english
        if re.search(r"\{\d", english):
            assert parts(chinese) == parts(english), english


def test_a_message_keeps_its_parts_and_a_users_words_are_no_message():
    inner = _("see above")
    assert translate(_("NOT JUDGED: {0}.", inner)).isascii() is False and "see above" not in translate("a" + inner)
    assert "see above" in translate(_("NOT JUDGED: {0}.", "see above"))
    assert translate(joined(" ", ["{0}", inner])).startswith("{0} ")


@pytest.mark.parametrize(
    "arguments",
    ["new sinh --dtype fp17", "new sinh --soc 911", "new f --formula y=x^2", "new f --formula y=sine(x)",
     "new f --attr a:floaty", "new --spec missing.yaml", "new --spec bad.yaml", "test .", "update ."],
)  # fmt: skip
def test_errors_are_translated(cli, arguments):
    Path("bad.yaml").write_text("op: A\ninputs: [{name: x, kind: some}]\noutputs: 3\ntiling: {buffers: 3}\ncolour: 1")
    errors = cli(*arguments.split(), "--lang", "zh", status=2).stderr.splitlines()
    assert errors and all(CHINESE.search(line) for line in errors if line.startswith("error"))


def test_python_gets_english_errors_in_a_chinese_locale(cli, monkeypatch):
    monkeypatch.setenv("LC_ALL", "zh_CN.UTF-8")
    assert CHINESE.search(cli("new", "sinh", "--dtype", "fp17", status=2).stderr)
    with pytest.raises(opgen.InputError) as error:
        opgen.load_spec("missing.yaml")
    assert str(error.value).isascii()


@pytest.mark.parametrize(
    "arguments",
    ["sinh --soc 310p,910,910b --torch", "add --dtype int8 --broadcast --soc 310p", "add_n", "unknown", "argmax",
     "reduce_prod --layout asc", "softmax --layout ops-nn --torch", "mse_loss", "rms_norm", "While"],
)  # fmt: skip
def test_only_the_comments_change_and_none_stays_english(cli, arguments):
    for lang in ("en", "zh"):
        cli("new", *arguments.split(), "--lang", lang, "-o", lang)
    for path in (path for path in Path("zh").rglob("*") if path.suffix in (".h", ".cpp", ".asc")):
        text, english = path.read_text("utf-8"), Path("en", *path.parts[1:]).read_text("utf-8")
        assert "".join(outline.code_of(text).split()) == "".join(outline.code_of(english).split())
        prose = (c for c in re.findall(r"// (.*)", text) if not re.match(r"namespace|ascend|(\w+: )?\w+ = |\w+: ", c))
        assert not [comment for comment in prose if not CHINESE.search(comment)]


def test_a_users_own_words_stay(cli):
    text = "its size is 1, expected 2"
    folder = cli.from_spec(
        f"op: Own\ndescription: {text}\ninputs: [{{name: x}}]\noutputs: [{{name: y}}]", "--lang", "zh"
    )
    assert all(text in (folder / name).read_text("utf-8") for name in ("op_host/own.cpp", "README.md"))


def test_a_chinese_locale_is_the_default_for_findings_and_hints(cli, double, monkeypatch):
    monkeypatch.setenv("LC_ALL", "zh_CN.UTF-8")
    (found,) = cli.report(double(), "--formula", "3 * x", "--shape", "256", status=1)["findings"]
    assert found["code"] == "wrong-result" and "256 个元素中" in found["message"] and "expected" not in found["message"]
    folder = cli.new("sinh", "--exercise")
    assert "填写空白处" in (folder / "TASK.md").read_text("utf-8") and "核函数看不到形状" in cli("hint", folder).stdout
    assert "kernel cannot see" in cli("hint", folder, "--lang", "EN").stdout
    cli("hint", folder, "--lang", "fr", status=2)


def test_a_folder_keeps_its_language_in_later_commands(cli):
    folder = cli.new("sinh", "--exercise", "--lang", "zh")
    for command, status in (("hint", 0), ("test", 1), ("explain", 1)):
        assert CHINESE.search(cli(command, folder, status=status).stdout)
        assert not CHINESE.search(cli(command, folder, "--lang", "en", status=status).stdout.partition("|")[0])
    assert "--lang zh" in cli("list", "--exercises", "--lang", "zh").stdout


@pytest.mark.parametrize("own_project", [True, False])
def test_an_operator_is_added_in_the_language_asked_for(cli, double, own_project):
    folder = cli.new("sinh") if own_project else double()
    Path("op.json").write_text(
        '{"op": "Abs", "input_desc": [{"name": "x", "type": "fp16"}], "output_desc": [{"name": "y", "type": "fp16"}]}'
    )
    cli("gen", "-i", "op.json", "-c", "ai_core-Ascend910B1", "-out", folder, "-m", "1", "--lang", "zh")
    assert "up to date" in cli("update", folder, "--lang", "en").stdout
    assert [path.name for path in (folder / "op_kernel").iterdir() if CHINESE.search(path.read_text("utf-8"))] == [
        "abs.cpp"
    ]


def test_no_local_name_hides_the_message_function():
    scopes = (ast.FunctionDef, ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)

    def own_nodes(scope):
        for child in ast.iter_child_nodes(scope):
            yield from () if isinstance(child, scopes) else (child, *own_nodes(child))

    hidden = [
        f"{path.name}:{scope.lineno}"
        for path in (ROOT / "generator").rglob("*.py")
        for scope in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(scope, scopes)
        and any(getattr(n, "arg", "") == "_" or (getattr(n, "id", "") == "_" and isinstance(n.ctx, ast.Store)) for n in own_nodes(scope))
        and any(isinstance(n, ast.Call) and getattr(n.func, "id", "") == "_" for n in ast.walk(scope))
    ]  # fmt: skip
    assert not hidden
