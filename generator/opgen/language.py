"""Chinese for the English that opgen writes. The files of zh/ map each sentence; {0} stands for a part that varies."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

import yaml

LANGUAGES = ("en", "zh")


@cache
def phrases() -> dict[str, str]:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    files = sorted(Path(__file__).with_name("zh").glob("*.yaml"))
    return {english: chinese for path in files for english, chinese in yaml.load(path.read_bytes(), loader).items()}


@cache
def _patterns() -> list[tuple[list[str], str]]:
    """Each sentence cut at its varying parts. Those with the most fixed text come first."""
    cut = [(re.split(r"\{\d\}", english), chinese) for english, chinese in phrases().items() if "{0}" in english]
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


def translate(text: str, lang: str = "zh") -> str:
    """Text that is not opgen's own, such as a user's or a compiler's, stays as it is."""
    if lang == "en" or text in phrases():
        return text if lang == "en" else phrases()[text]
    for fixed, chinese in _patterns():
        if parts := _parts(text, fixed):
            return re.sub(r"\{(\d)\}", lambda place: translate(parts[int(place[1])]), chinese)  # noqa: B023
    return text
