"""Brings generator/opgen/i18n/zh.po up to date with the source, and lists the messages that still need Chinese."""

from __future__ import annotations

import ast
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract
from babel.messages.pofile import read_po, write_po

from opgen import catalogue
from opgen.base.files import shipped, shipped_yaml
from opgen.cpu.findings import rules
from opgen.exercise.blanks import blanks
from opgen.exercise.path import exercises
from opgen.i18n.comments import with_comments
from opgen.i18n.text import Text, catalogue_path

PACKAGE = catalogue_path("zh").parent.parent
_MARKERS = ("_", "say", "translate")


def _in_python(path: Path) -> Iterator[str]:
    """Babel's own reader misses a call inside an f-string."""
    calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call) and node.args)
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        if getattr(call.func, "id", "") in _MARKERS and isinstance(first := call.args[0], ast.Constant):
            yield str(first.value)


def _in_template(path: Path) -> Iterator[str]:
    found = extract("jinja2", io.BytesIO(path.read_bytes()), dict.fromkeys(_MARKERS, (1,)), options={"silent": "false"})
    return (message for _line, message, *_rest in found if isinstance(message, str))


def _strings(data: object, key: str | None = None) -> Iterator[str]:
    """Every text in a YAML document, or those under one key."""
    if isinstance(data, dict):
        for name, value in data.items():
            yield from _strings(value, None if name == key else key)
    elif isinstance(data, list):
        for value in data:
            yield from _strings(value, key)
    elif isinstance(data, str) and key is None:
        yield data


def _comments(name: str, source: str) -> list[str]:
    found: list[str] = []

    def keep(comment: Text) -> str:
        found.append(comment.message)
        return comment

    with_comments(name, source, keep)
    return found


def messages() -> dict[str, str]:
    """Each message, with the first file that has it."""
    by_file: dict[str, list[str]] = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        by_file[path.relative_to(PACKAGE).as_posix()] = [*_in_python(path)]
    for path in sorted(shipped("templates").rglob("*.j2")):
        name = path.relative_to(shipped("templates")).as_posix()
        by_file[f"templates/{name}"] = [*_in_template(path), *_comments(name, path.read_text("utf-8"))]
    for path in sorted(shipped("examples").glob("*.yaml")):
        by_file[f"examples/{path.name}"] = [*_strings(shipped_yaml(path), "description")]
    by_file["cpu/rules.yaml"] = [message for _code, _severity, message in rules().values()]
    by_file["catalogue/operators.yaml"] = [entry.description for entry in catalogue.entries().values()]
    by_file["catalogue/parameters.yaml"] = [*_strings(shipped_yaml(PACKAGE / "catalogue/parameters.yaml"))]
    by_file["exercise/blanks.yaml"] = [
        text
        for one in blanks().values()
        for b in (one, replace(one, **one.on_cube))
        for text in (b.title, b.prompt, *b.steps)
    ]
    by_file["exercise/path.yaml"] = [one.about for one in exercises()]
    found: dict[str, str] = {}
    for file, own in by_file.items():
        found |= {message: file for message in own if message not in found and re.search("[A-Za-z]{2}", message)}
    return found


def main() -> None:
    path = catalogue_path("zh")
    with path.open("rb") as file:
        old = read_po(file)
    new = Catalog()
    for message, place in messages().items():
        known = old.get(message)
        new.add(message, known.string if known else "", locations=[(place, 0)]).flags.clear()
        if not (known and known.string):
            print(f"{place}: {message!r}")
    with path.open("wb") as file:
        file.write(_HEADER)
        write_po(file, new, width=0, omit_header=True, include_lineno=False)


_HEADER = b"""# opgen in Chinese. scripts/messages.py keeps the list of messages.
msgid ""
msgstr "Language: zh\\nContent-Type: text/plain; charset=UTF-8\\n"

"""

if __name__ == "__main__":
    main()
