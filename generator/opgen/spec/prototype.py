"""msopgen's operator prototypes, in the forms that people write them, as specs.

An odd but clear spelling is accepted, and an unclear one refused by name. Whatever is left out gets a note.
"""

from __future__ import annotations

import difflib
import re
from dataclasses import dataclass, field
from typing import Any, get_args

from opgen.base.errors import InputError, Problem, suggest
from opgen.i18n import _
from opgen.spec.document import Document, Location
from opgen.spec.flags import attr_value, split_list
from opgen.spec.model import ZEROS, AttrType

# msopgen reads only the first. It leads here too, so that its attributes have the indices that msopgen gives them.
_ATTR_KEYS = ("attr", "attrs", "attr_desc", "required_attr")
_OP_KEYS = ("op", "input_desc", "output_desc", *_ATTR_KEYS, "language", "description")
_TENSOR_KEYS = ("name", "param_type", "type", "format", "description")
_ATTR_ITEM_KEYS = ("name", "param_type", "type", "default_value", "description")
_SYNONYMS = {"dtype": "type", "default": "default_value", "doc": "description", "paramtype": "param_type"}
_REAL = "fp16 fp32 double int8 int16 int32 int64 uint8 uint16 uint32 uint64"
_NUMBER = f"{_REAL} complex32 complex64 complex128 qint8 qint32 quint8"
_TYPE_GROUPS = {
    "indexnumbertype": "int32 int64",
    "realnumbertype": _REAL,
    "quantizedtype": "qint8 quint8 qint16 quint16 qint32",
    "numbertype": _NUMBER,
    "basictype": f"{_NUMBER} qint16 quint16",
}
_NO_KERNEL_TYPE = ("all", "string", "resource", "uint1", "int2", "int4")
_ITEM_TYPES = {"int64": "int", "int32": "int", "float32": "float", "fp32": "float", "str": "string", "boolean": "bool"}


def is_prototype(data: Any) -> bool:
    first = data[0] if isinstance(data, list) and data else data
    return isinstance(first, dict) and bool({"input_desc", "output_desc"} & {str(key).strip().lower() for key in first})


def operators_of(document: Document) -> dict[str, Location]:
    """Where each operator of the file is, by name."""
    listed = isinstance(document.data, list)
    found: dict[str, Location] = {}
    for i, item in enumerate(document.data if listed else [document.data]):
        at: Location = (i,) if listed else ()
        row = {str(key).strip().lower(): value for key, value in item.items()} if isinstance(item, dict) else {}
        if not isinstance(row.get("op"), str):
            raise InputError.at(document.where(*at), _('each operator needs its name, as in "op": "AddCustom".'))
        if row["op"].strip() in found:
            raise InputError.at(document.where(*at), _("'{0}' is defined twice. Keep one.", row["op"]))
        found[row["op"].strip()] = at
    return found


@dataclass
class _Row:
    """A JSON object with its keys made plain, which still knows where each was."""

    at: Location
    values: dict[str, Any] = field(default_factory=dict)
    places: dict[str, Location] = field(default_factory=dict)


class Converter:
    def __init__(self, source: Document) -> None:
        self.source = source
        self.lines: dict[Location, int] = {}
        self.problems: list[Problem] = []
        self.notes: list[str] = []

    def convert(self, at: Location) -> Document:
        """It may leave problems, which go with those that validation finds."""
        row = self.row(self.source.data[at[0]] if at else self.source.data, at, _OP_KEYS)
        if str(row.values.get("language", "cpp")).strip().lower() not in ("cpp", "c++"):
            self.refuse(row.places["language"], _("opgen writes Ascend C only. Set the language to cpp."))
        data: dict[str, Any] = {"op": row.values["op"].strip(), "inputs": [], "outputs": [], "attrs": []}
        data["description"] = str(row.values.get("description") or "")
        self.place((), at)
        self.place(("op",), row.places["op"])
        for side, key in (("inputs", "input_desc"), ("outputs", "output_desc")):
            for item in self.items(row, key, _TENSOR_KEYS):
                data[side].append(self.tensor(item, (side, len(data[side]))))
        for key in _ATTR_KEYS:
            if key != "attr" and row.values.get(key) and row.values.get("attr"):
                self.notes.append(
                    _(
                        "{0}: msopgen ignores '{1}'. Its attributes are kept, after those of "
                        "'attr', whose positions stay "
                        "msopgen's.",
                        self.source.where(*row.places[key]),
                        key,
                    )
                )
            for item in self.items(row, key, _ATTR_ITEM_KEYS):
                data["attrs"].append(self.attr(item, ("attrs", len(data["attrs"]))))
        return Document(data, self.source.source, self.lines)

    def refuse(self, at: Location, message: str) -> None:
        self.problems.append(Problem(self.source.where(*at), message.strip()))

    def place(self, ours: Location, theirs: Location) -> None:
        if theirs in self.source.lines:
            self.lines[ours] = self.source.lines[theirs]

    def row(self, item: dict[str, Any], at: Location, known: tuple[str, ...]) -> _Row:
        row = _Row(at)
        for written, value in item.items():
            key = written.strip().lower()
            key = _SYNONYMS.get(key, key)
            if key in ("case_name", "shape", "data_distribute"):
                raise InputError.at(
                    self.source.where(*at, written),
                    _("this describes a test case for msopst or ATC, not an operator. Give the prototype file."),
                )
            if key in row.values:
                self.refuse((*at, written), _("'{0}' is given twice. Keep one.", key))
            elif key in known:
                row.values[key], row.places[key] = value, (*at, written)
            elif difflib.get_close_matches(key[:80], known):
                self.refuse((*at, written), _("unknown key '{0}'. {1}", written, suggest(key, known)))
            else:
                self.notes.append(
                    _("{0}: '{1}' means nothing here, and was left out.", self.source.where(*at, written), written)
                )
        return row

    def items(self, row: _Row, key: str, known: tuple[str, ...]) -> list[_Row]:
        value = row.values.get(key) or []
        located = [(value, row.places[key])] if isinstance(value, dict) else []
        if isinstance(value, list):
            located = [(item, (*row.places[key], i)) for i, item in enumerate(value)]
        if not all(isinstance(item, dict) for item, _ in located) or not isinstance(value, list | dict):
            self.refuse(row.places[key], _('write a list of objects here, as in [{"name": "x", ...}].'))
            return []
        return [self.row(item, at, known) for item, at in located]

    def common(self, row: _Row, ours: Location, kinds: tuple[str, ...]) -> tuple[dict[str, Any], str]:
        self.place(ours, row.at)
        for key, theirs in (("name", "name"), ("dtypes", "type"), ("formats", "format"), ("default", "default_value")):
            self.place((*ours, key), row.places.get(theirs, row.at))
        name = row.values.get("name")
        kind = str(row.values.get("param_type") or "required").strip().lower()
        if kind not in kinds:
            self.refuse(row.places["param_type"], _("unknown param_type '{0}'. {1}", kind, suggest(kind, kinds)))
        if not row.values.get("type"):
            self.refuse(row.at, _("'{0}' has no type. Add one, or remove the entry.", name))
        named = {} if name is None else {"name": name.strip() if isinstance(name, str) else name}
        return named | {"description": str(row.values.get("description") or "")}, kind if kind in kinds else "required"

    def tensor(self, row: _Row, ours: Location) -> dict[str, Any]:
        def words(value: Any) -> list[str]:
            return split_list([str(word) for word in value] if isinstance(value, list) else [str(value or "")])

        tensor, kind = self.common(row, ours, ("required", "optional", "dynamic"))
        dtypes = [d for word in words(row.values.get("type")) for d in _TYPE_GROUPS.get(word.lower(), word).split()]
        if {word.lower() for word in words(row.values.get("type"))} & {"numbertype", "basictype"}:
            self.notes.append(
                _("{0}: that group's int2 was left out; a kernel has no such type.", self.source.where(*row.at))
            )
        for word in {word.lower() for word in dtypes} & set(_NO_KERNEL_TYPE):
            self.refuse(
                row.places["type"], _("opgen cannot write a kernel for the type '{0}'. List dtypes such as fp16.", word)
            )
        dtypes = [word for word in dtypes if word.lower() not in _NO_KERNEL_TYPE]
        return tensor | {
            "kind": kind,
            "dtypes": dtypes or ["fp16"],
            "formats": words(row.values.get("format")) or ["ND"],
        }

    def attr(self, row: _Row, ours: Location) -> dict[str, Any]:
        attr, kind = self.common(row, ours, ("required", "optional"))
        written = str(row.values.get("type") or "int")
        is_list, item = re.fullmatch(r"(list)?(.*)", re.sub(r"[\W_]", "", written.lower())).groups()  # type: ignore[union-attr]
        attr_type = ("list_" if is_list else "") + _ITEM_TYPES.get(item, item)
        if attr_type not in get_args(AttrType):
            self.refuse(
                row.places["type"],
                _("aclnn cannot pass an attribute of type '{0}'. {1}", written, suggest(written, get_args(AttrType))),
            )
            return attr | {"type": "int"}
        default, where = _default(row.values.get("default_value"), attr_type), self.source.where(*row.at)
        if kind == "required" and default is not None:
            self.notes.append(
                _("{0}: '{1}' is required, so its default was left out, as msopgen does.", where, attr.get("name"))
            )
        elif kind == "optional" and default is None:
            default = ZEROS.get(attr_type, [])
            self.notes.append(
                _("{0}: '{1}' is optional and has no default, so it gets {2!r}.", where, attr.get("name"), default)
            )
        return attr | {"type": attr_type, "default": default if kind == "optional" else None}


def _default(value: Any, attr_type: str) -> Any:
    """msopgen pastes defaults into C++ as text, so people write them as text."""
    is_list = attr_type.startswith("list_")
    if value is None or value == {}:
        return [] if is_list and value == {} else None
    if attr_type == "string":
        return str(value) if type(value) in (int, float) else value
    if isinstance(value, str):
        return attr_value(value, attr_type) if value.strip() and (is_list or value.strip() != "{}") else None
    if is_list:
        items = value if isinstance(value, list) else [value]
        return [item if isinstance(item, list | dict) else _default(item, attr_type[5:]) for item in items]
    if attr_type == "int" and isinstance(value, float) and value.is_integer():
        return int(value)
    return bool(value) if attr_type == "bool" and value in (0, 1) else value
