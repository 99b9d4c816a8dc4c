"""The signature in a cann-bench task's proto.yaml, as a spec."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.spec import document
from opgen.spec.document import Document
from opgen.spec.flags import attr_value
from opgen.spec.model import ZEROS
from opgen.targets.dtypes import DTYPES, find_dtype

Row = dict[str, Any]


def is_bench(data: Any) -> bool:
    return isinstance(data, dict) and isinstance(data.get("operator"), dict)


def _rows(source: Document, key: str) -> list[Row]:
    rows = source.data["operator"].get(key) or []
    if not isinstance(rows, list) or not all(isinstance(row, dict) and "name" in row for row in rows):
        raise InputError.at(source.where("operator", key), _("write a list here, each entry with a name."))
    return rows


def _dtypes(row: Row) -> list[str]:
    named = row.get("dtype") or "float32"
    return [found.name for word in (named if isinstance(named, list) else [named]) if (found := find_dtype(str(word)))]


def _attr(row: Row) -> Row:
    spelt = re.sub("double|scalar|number", "float", str(row.get("type", "")).lower())
    item = next((kind for kind in ("bool", "float", "str", "int") if kind in spelt), "int").replace("str", "string")
    kind = f"list_{item}" if re.search(r"list|\[|tensor", spelt) else item
    attr = {"name": row["name"], "type": kind, "description": " ".join(str(row.get("description") or "").split())}
    default = row.get("default")
    if isinstance(default, str) and default.lower() != "none":
        default = attr_value(default, kind)
    if default is None or default in ("None", "none") and item != "string":
        # An OpDef has no null, so an attribute that may be left out gets an empty value.
        optional = row.get("required") is False or "default" in row
        return attr | {"default": [] if kind != item else ZEROS[item]} if optional and not row.get("required") else attr
    return attr | {"default": default if kind == item or isinstance(default, list) else [default]}


def _tried_columns(path: Path, inputs: list[Row]) -> Iterator[list[str | None]]:
    """The task gives each tensor a set of dtypes. Only its cases say which go together."""
    cases = document.load(path).data if path.is_file() else None
    for case in (cases.get("cases") if isinstance(cases, dict) else None) or ():
        named = case.get("dtype") if isinstance(case, dict) else None
        words = [
            word[0] if isinstance(word, list) and word else word
            for word in (named if isinstance(named, list) else [named])
        ]
        found = [find_dtype(str(word)) for word in (words + words[-1:] * len(inputs))[: len(inputs)]]
        yield [d.name if d and d.name in _dtypes(row) else None for d, row in zip(found, inputs, strict=False)]


def _columns(source: Document, inputs: list[Row], outputs: list[Row]) -> list[tuple[str, ...]]:
    def completed(chosen: list[str | None]) -> tuple[str, ...]:
        """A tensor that is not settled follows an earlier one where it can."""
        column: list[str] = []
        for row, own in itertools.zip_longest(inputs + outputs, chosen):
            options = _dtypes(row) or ["float32"]
            column.append(own or next((dtype for dtype in column if dtype in options), options[0]))
        return tuple(column)

    columns = [completed(chosen) for chosen in _tried_columns(Path(source.source).with_name("cases.yaml"), inputs)]
    lead = _dtypes(inputs[0]) if inputs else []
    columns += [completed([dtype]) for dtype in lead if all(column[0] != dtype for column in columns)]
    return sorted(set(columns), key=lambda column: [list(DTYPES).index(dtype) for dtype in column])


def as_spec(source: Document) -> Document:
    task, inputs, outputs = source.data["operator"], _rows(source, "inputs"), _rows(source, "outputs")
    columns = _columns(source, inputs, outputs)
    lists = re.findall(r"Tensor\[\]\??\s+(\w+)", str(task.get("schema")))
    tensors = [
        {
            "name": row["name"],
            "dtypes": [column[i] for column in columns],
            "kind": "dynamic"
            if row.get("is_list") or row["name"] in lists
            else "optional"
            if row.get("optional")
            else "required",
            "description": " ".join(str(row.get("description") or "").split()),
        }
        for i, row in enumerate(inputs + outputs)
    ]
    data = {
        "op": task.get("name"),
        "description": " ".join(str(task.get("description") or "").split()),
        "inputs": tensors[: len(inputs)],
        "outputs": tensors[len(inputs) :],
        "attrs": [_attr(row) for row in _rows(source, "attrs")],
    }
    lines = {at[1:]: line for at, line in source.lines.items() if at[:1] == ("operator",)}
    return Document(data, source.source, lines)
