"""The comments of a template are messages as they stand, so a template still reads like the file that it writes."""

from __future__ import annotations

import re
from collections.abc import Callable

from jinja2.ext import Extension

from opgen.i18n.text import Text, translate

_VALUE = r"\{\{.*?\}\}"
_CODE = rf'{_VALUE}|\{{%.*?%\}}|\{{#.*?#\}}|"(?:{_VALUE}|[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"{_CODE}|(//+ |^ *# )(?!namespace\b)((?:(?!\{{%).)+)", re.MULTILINE)


def with_comments(name: str, source: str, change: Callable[[Text], str]) -> str:
    """`change` gets each comment that has words, with {0} and so on for its {{ values }}."""

    def changed(found: re.Match[str]) -> str:
        pieces = re.split(f"({_VALUE})", found[2] or "")
        words, values = pieces[::2], pieces[1::2]
        if not re.search("[A-Za-z]{2}", "".join(words)):
            return found[0]
        if values:
            words = [word.replace("{", "{{").replace("}", "}}") for word in words]
        message = "".join(f"{word}{{{i}}}" for i, word in enumerate(words[:-1])) + words[-1]
        return found[1] + change(Text(message, *values))

    is_prose = name.startswith("docs/") or name.endswith((".md.j2", ".html.j2"))
    return source if is_prose else _COMMENT.sub(changed, source)


class ChineseComments(Extension):
    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return with_comments(name or "", source, translate)
