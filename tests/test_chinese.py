"""--lang zh."""

import re
from pathlib import Path

import pytest
from opgen.i18n.language import phrase_file, translate

from opgen.cpu.findings import rules
from opgen.cxx import outline
from opgen.exercise.blanks import blanks
from opgen.exercise.path import exercises

CHINESE = re.compile("[\u4e00-\u9fff]")


def test_every_rule_has_a_message_with_the_same_parts():
    def parts(messages):
        return {rule: set(re.findall(r"\{\d\}", text)) for rule, text in messages.items()}

    assert parts(phrase_file("rules")) == parts({rule: row[2] for rule, row in rules().items()})


def test_every_prompt_and_step_is_translated():
    texts = [text for blank in blanks().values() for text in (blank.prompt, *blank.steps)]
    assert not [text for text in texts + [one.about for one in exercises()] if not CHINESE.search(translate(text))]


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
    assert "up to date" in cli("update", folder).stdout
    assert [path.name for path in (folder / "op_kernel").iterdir() if CHINESE.search(path.read_text("utf-8"))] == [
        "abs.cpp"
    ]
