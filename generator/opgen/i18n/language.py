"""Chinese for the English that opgen writes. The files of zh/ map each sentence; {0} stands for a part that varies."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

import yaml

Files = tuple[str, ...]
# The loose patterns of verdicts must not meet a user's description or formula.
_SHOWN, _GENERATED = ("exercises", "verdicts"), ("catalogue", "comments", "documents", "exercises")
_FOLDER = Path(__file__).with_name("zh")
_COMMENTS = {  # by the end of a file's name
    (".h", ".cpp", ".cc", ".asc"): re.compile(r'"(?:[^"\\\n]|\\.)*"|(//+ (?:TODO\(\w+\): )?)(.+)'),
    (".sh", ".py", "CMakeLists.txt"): re.compile(r"(?m)(^ *# )(.+)"),
}


@cache
def phrase_file(name: str) -> dict[str, str]:
    return dict(yaml.load((_FOLDER / f"{name}.yaml").read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader)))


@cache
def _phrases(files: Files) -> dict[str, str]:
    return {english: chinese for name in files for english, chinese in phrase_file(name).items()}


@cache
def _patterns(files: Files) -> list[tuple[list[str], str]]:
    """Each sentence cut at its varying parts. Those with the most fixed text come first."""
    cut = [(re.split(r"\{\d\}", english), chinese) for english, chinese in _phrases(files).items() if "{0}" in english]
    return sorted(cut, key=lambda pair: -len("".join(pair[0])))


def _parts(text: str, fixed: list[str]) -> list[str] | None:
    if not (text.startswith(fixed[0]) and text.endswith(fixed[-1])) or len(text) < len("".join(fixed)):
        return None
    rest, parts = text[len(fixed[0]) : len(text) - len(fixed[-1])], []
    for word in fixed[1:-1]:
        part, found, rest = rest.partition(word)
        if not found:
            return None
        parts.append(part)
    return [*parts, rest]


def translate(text: str, lang: str = "zh", files: Files = _SHOWN) -> str:
    """Text that is not opgen's own, such as a user's or a compiler's, stays as it is."""
    if lang == "en" or text in _phrases(files):
        return text if lang == "en" else _phrases(files)[text]
    for fixed, chinese in _patterns(files):
        if parts := _parts(text, fixed):
            return re.sub(r"\{(\d)\}", lambda place: translate(parts[int(place[1])], lang, files), chinese)  # noqa: B023
    return text


def translate_generated(text: str, lang: str = "zh") -> str:
    return translate(text, lang, _GENERATED)


def with_chinese_comments(path: str, text: str) -> str:
    def chinese(found: re.Match[str]) -> str:
        return found[1] + translate_generated(found[2]) if found[1] else found[0]

    pattern = next((pattern for endings, pattern in _COMMENTS.items() if path.endswith(endings)), None)
    return pattern.sub(chinese, text) if pattern else text
