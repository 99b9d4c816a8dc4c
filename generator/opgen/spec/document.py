"""YAML or JSON text as plain values, with the line of each."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from opgen.base.errors import InputError
from opgen.base.files import read_text
from opgen.i18n import _

Location = tuple[str | int, ...]
MAX_VALUES = 400_000  # after aliases are expanded; the largest spec within the other limits has 270,000
MAX_DEPTH = 30

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_FLOAT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_WORDS: dict[str, Any] = {"": None, "~": None, "null": None, "true": True, "false": False}
_WORDS |= {".inf": math.inf, "+.inf": math.inf, "-.inf": -math.inf}


@dataclass(frozen=True)
class Document:
    data: Any
    source: str = ""
    lines: Mapping[Location, int] = field(default_factory=dict)
    flags: Mapping[Any, str] = field(default_factory=dict)  # for a spec from the command line: key to flag

    def where(self, *location: str | int) -> str:
        if flag := next((self.flags[key] for key in reversed(location) if key in self.flags), None):
            return flag
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in location).lstrip(".")
        line = next(
            (self.lines[location[:n]] for n in range(len(location), -1, -1) if location[:n] in self.lines), None
        )
        return ": ".join(filter(None, [f"{self.source}:{line}" if line else self.source, path]))


def load(path: Path) -> Document:
    text = read_text(path)
    if path.suffix.lower() == ".json" or (path.suffix.lower() not in (".yaml", ".yml") and text.lstrip()[:1] in "[{"):
        return load_json(text, str(path))
    return load_yaml(text, str(path))


def load_json(text: str, source: str) -> Document:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        hint = _("Look for a missing quote or comma, a comma before ] or }, or a comment.")
        raise InputError.at(
            f"{source}:{error.lineno}", _("broken JSON: {0} column {1}. {2}", error.msg, error.colno, hint)
        ) from None
    except (RecursionError, ValueError):
        raise InputError.at(source, _("the JSON nests too deeply, or has a number that is too long.")) from None
    # With its strings and white space made plain, JSON is YAML, whose reader knows lines and finds repeated keys.
    plain = re.sub(r'"(?:[^"\\]|\\.)*"(\s*:)?', _plain_string, text).replace("\t", " ")
    return Document(data, source, load_yaml(plain, source).lines)


def _plain_string(match: re.Match[str]) -> str:
    if not match[1]:
        return "s"
    key = json.loads(match[0].removesuffix(match[1]))
    return json.dumps(key.encode(errors="replace").decode()[:100].encode("unicode_escape").decode()) + ": "


def load_yaml(text: str, source: str) -> Document:
    # `shape: [x.shape[-1]]` is how a spec says it, although YAML allows no bracket there without quotes.
    text = re.sub(
        r"""(?m)^((?:[ -]*|[^"'\n#|]*\{[^"'\n#{}]*)\bshape: *)(\[(?:[^][\n"']|\[ *-?\d+ *\])*\])""",
        lambda match: match[1] + re.sub(r"\w+\.shape\[ *-?\d+ *\]", r'"\g<0>"', match[2]),
        text,
    )
    builder = _Builder(source)
    try:
        data = builder.read(text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else 1
        nearby = "".join(text.split("\n")[max(line - 2, 0) : line])
        hint = _("Check the indentation, and put quotes around text that holds : # * or brackets.")
        if "\t" in nearby:
            hint = _("YAML does not allow a tab there; indent with spaces.")
        elif re.search("[：，【】“”\u3000]", nearby):
            hint = _("There is a full-width character; type : , [ ] and spaces in English input mode.")
        reason = getattr(error, "problem", None) or getattr(error, "reason", _("unreadable text"))
        raise InputError.at(f"{source}:{line}", _("broken YAML: {0}. {1}", reason, hint)) from None
    return Document(data, source, builder.lines)


def scalar(text: str) -> Any:
    """An unquoted word, read as JSON would: `on` and `no` stay names, and 1e-5 is a number."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if re.fullmatch(r"[-+]?\d{1,30}", text, re.ASCII):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text


class _Builder:
    """Builds values from the parser's events, and counts them, so that neither aliases nor nesting can run away."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.lines: dict[Location, int] = {}
        self.anchors: dict[Any, tuple[Any, int]] = {}
        self.count = 0

    def read(self, text: str) -> Any:
        self.events = yaml.parse(text, Loader=LOADER)
        documents = [self.value(event, ()) for event in self.events if isinstance(event, yaml.NodeEvent)]
        documents = [document for document in documents if document is not None]
        if len(documents) > 1:
            raise InputError.at(self.source, _("the file holds several YAML documents. Keep one operator a file."))
        return documents[0] if documents else None

    def value(self, event: Any, location: Location) -> Any:
        line = self.lines.setdefault(location, event.start_mark.line + 1)
        where, before = f"{self.source}:{line}", self.count
        self.count += self.anchors.get(event.anchor, (None, 1))[1] if isinstance(event, yaml.AliasEvent) else 1
        if self.count > MAX_VALUES or len(location) > MAX_DEPTH:
            raise InputError.at(
                where, _("over the limit of {0:,} values (aliases expanded) or {1} levels.", MAX_VALUES, MAX_DEPTH)
            )
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError.at(where, _("the alias *{0} has no finished anchor before it.", event.anchor))
            return self.anchors[event.anchor][0]
        result: Any
        if isinstance(event, yaml.ScalarEvent):
            result = event.value if event.style else scalar(event.value)
            self.count += len(event.value) // 100
        elif isinstance(event, yaml.SequenceStartEvent):
            result = [self.value(item, (*location, i)) for i, item in enumerate(self.children())]
        else:
            result = self.mapping(location)
        if event.anchor:
            self.anchors[event.anchor] = (result, self.count - before)
        return result

    def children(self) -> Any:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def mapping(self, location: Location) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for key in self.children():
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarEvent):
                raise InputError.at(
                    f"{self.source}:{line}", _("a key must be a plain word. Put quotes around {{ text }}.")
                )
            if key.value in result:
                raise InputError.at(f"{self.source}:{line}", _("the key '{0}' is given twice. Keep one.", key.value))
            self.lines[(*location, key.value)] = line
            result[key.value] = self.value(next(self.events), (*location, key.value))
        merged = result.pop("<<") if isinstance(result.get("<<"), dict) else {}
        return {**merged, **result}
