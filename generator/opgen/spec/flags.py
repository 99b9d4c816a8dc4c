"""A spec from a name, a formula and flags, as `opgen new` takes them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from opgen import catalogue
from opgen.base.errors import InputError, Problem, suggest
from opgen.formula.along.indices import data_inputs, index_inputs
from opgen.formula.along.table import INDEXED, ORDERS
from opgen.formula.graph import Node, frontier, leaves, node, walk
from opgen.formula.parser import Formula, parse
from opgen.formula.promotion import kind_of
from opgen.formula.typed import type_statements
from opgen.i18n import _
from opgen.spec.attach import with_catalogue_words
from opgen.spec.document import Document, scalar
from opgen.spec.load import validate
from opgen.spec.model import Spec
from opgen.spec.names import op_type_for
from opgen.targets.dtypes import DTYPES, FORMULA_DTYPES, INTEGERS, find_dtype
from opgen.targets.socs import find_chip

_FLAG_OF = {"op": "NAME", "socs": "--soc", "dtypes": "--dtype", "attrs": "--attr", "tiling": "--tiling"}


@dataclass(frozen=True)
class Request:
    name: str
    dtypes: Sequence[str] = ()
    socs: Sequence[str] = ()
    formula: str | None = None
    inputs: Sequence[str] = ()
    attrs: Sequence[str] = ()
    broadcast: bool = False
    tiling: str | None = None
    soc_flag: str = "--soc"
    custom: bool = True  # whether a lower-case name gains Custom
    elementwise: bool = False


def split_list(values: Sequence[str] | None) -> list[str]:
    """The words of a flag that may be repeated, or hold a list."""
    return [word for value in values or () for word in re.split(r"[,，;\s]+", value) if word]


def attr_value(text: str, attr_type: str) -> Any:
    """An attribute's value as typed. What does not fit its type comes back as it is, for the rules to name."""
    if attr_type.startswith("list_"):
        return [attr_value(word, attr_type[5:]) for word in split_list([text.strip().strip("[]{}()")])]
    if attr_type == "string":
        return text
    value = scalar(re.sub(r"(?i)^([-+]?)inf$", r"\1.inf", re.sub(r"(?<=[\d.])f$", "", text.strip())))
    if attr_type == "bool" and value in (0, 1):
        return bool(value)
    return text if value is None else value


def parse_attr(text: str, known: Mapping[str, Any]) -> dict[str, Any]:
    """`name:type=default`. The type may be left to the default, and is otherwise float."""
    declared, has_default, default = text.partition("=")
    name, _, attr_type = (part.strip() for part in declared.partition(":"))
    if not attr_type:
        guess = scalar(default.strip()) if has_default else 0.0
        attr_type = {bool: "bool", int: "int", float: "float"}.get(type(guess), "string")
        if name in known and (known[name]["type"] == "float" or attr_type == "string"):
            attr_type = known[name]["type"]  # the catalogue's float stays one at 1, and its list is no string
    attr_type = {"str": "string"}.get(attr_type.lower(), attr_type.lower())
    return {"name": name, "type": attr_type} | ({"default": attr_value(default, attr_type)} if has_default else {})


def _soc_names(values: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(chip.soc.name if (chip := find_chip(word)) else word for word in split_list(values)))


def spec_from_flags(request: Request) -> Spec:
    entry = catalogue.find(request.name) if request.formula is None else None
    text = entry.formula if entry else request.formula
    attrs = {attr["name"]: attr for attr in (entry.attrs if entry else ())}
    for attr in [parse_attr(given, attrs) for given in request.attrs]:
        attrs[attr["name"]] = {**attrs.get(attr["name"], {}), **attr}
    words = [word.rpartition("=") for word in split_list(request.dtypes)]
    spelt = [(name, found.name if (found := find_dtype(word)) else word) for name, _equals, word in words]
    typed, own = [dtype for name, dtype in spelt if not name], {name: [dtype] for name, dtype in spelt if name}
    dtypes = list(dict.fromkeys(typed)) or list(entry.default_dtypes if entry else ("float16", "float32"))
    order = split_list(request.inputs)

    problems = list(_unclaimed(entry, dtypes)) if entry else []
    inputs: list[dict[str, Any]] = [{"name": name} for name in order or ["x"]]
    outputs: list[dict[str, Any]] = [{"name": "z" if "y" in order else "y", "dtypes": dtypes}]
    try:
        formula = None if text is None else parse(text, "--formula")
    except InputError as error:
        problems += error.problems
        formula = text = None
    if formula:
        inputs = _inputs(formula, entry, order, attrs, problems)
        indices = {} if entry else dict.fromkeys(_index_inputs(formula, inputs, attrs, dtypes), ["int32"])
        summed = [t["name"] for t in ((*entry.inputs, *entry.outputs) if entry else ()) if t.get("dtypes") == ["sums"]]
        own = dict.fromkeys(summed, ["int32" if dtype == "int8" else "float32" for dtype in dtypes]) | own
        inputs = _with_dtypes(inputs, indices | own)
        results = entry.outputs if entry and entry.outputs else [{"name": name} for name in formula.results()]
        outputs = [{"dtypes": _result_dtypes(formula, r["name"], inputs, attrs, dtypes), **r} for r in results]
    inputs, outputs = _with_dtypes(inputs, own), _with_dtypes(outputs, own)
    names = [tensor["name"] for tensor in (*inputs, *outputs)]
    for name in (name for name in own if name not in names):
        problems.append(Problem("--dtype", _("there is no tensor '{0}'. {1}", name, suggest(name, names))))
    data = {
        "op": op_type_for(request.name, request.custom),
        "description": entry.description if entry else "",
        "socs": _soc_names(request.socs) or ["ascend910b"],
        "inputs": [{"dtypes": dtypes, **tensor} for tensor in inputs],
        "outputs": outputs,
        "attrs": list(attrs.values()),
        "broadcast": request.broadcast,
        "formula": text,
        "tiling": {"style": request.tiling or "macro"},
    }
    names_from = "--inputs" if order else "--formula"
    flags = _FLAG_OF | {"formula": "--formula", "inputs": names_from, "outputs": names_from}
    try:
        spec = validate(Document(data, flags=flags))
    except InputError as error:
        raise InputError(*problems, *error.problems) from None
    if problems:
        raise InputError(*problems)
    return with_catalogue_words(spec) if entry else as_requested(spec, request)


def as_requested(spec: Spec, request: Request) -> Spec:
    """With --elementwise, which says nothing where there is a formula. Call it once that is known."""
    if not request.elementwise or spec.formula is not None:
        return spec
    flags = dict.fromkeys(("elementwise", "outputs"), "--elementwise")
    return validate(Document(spec.model_dump() | {"elementwise": True}, flags=flags))


def overridden(document: Document, request: Request) -> Document:
    """A spec file with the flags that replace one of its keys."""
    if request.dtypes or request.inputs or request.attrs:
        raise InputError.at("--spec", _("the file gives the dtypes, inputs and attributes. Leave those flags out."))
    if not isinstance(document.data, dict):
        return document
    tiling = document.data.get("tiling")
    style = request.tiling and {**(tiling if isinstance(tiling, dict) else {}), "style": request.tiling}
    given = {
        "socs": _soc_names(request.socs),
        "formula": request.formula,
        "broadcast": request.broadcast,
        "tiling": style,
    }
    given = {key: value for key, value in given.items() if value}
    flags = {key: _FLAG_OF.get(key, f"--{key}") for key in given.keys() - {"tiling"}} | (
        {"style": "--tiling"} if style else {}
    )
    return replace(
        document, data=document.data | given, flags=flags | ({"socs": request.soc_flag} if request.socs else {})
    )


def _unclaimed(entry: catalogue.Entry, dtypes: list[str]) -> list[Problem]:
    claimed = ", ".join(DTYPES[name].short for name in entry.dtypes)
    return [
        Problem(
            "--dtype",
            _(
                "the catalogue's {0} takes {1}, not {2}. Use one of them, or --formula.",
                entry.name,
                claimed,
                DTYPES[name].short,
            ),
        )
        for name in dtypes
        if name in DTYPES and name not in entry.dtypes
    ]


def _inputs(
    formula: Formula, entry: catalogue.Entry | None, order: list[str], attrs: dict[str, Any], problems: list[Problem]
) -> list[dict[str, Any]]:
    known = {tensor["name"]: tensor for tensor in entry.inputs} if entry else {}
    read = list(known) or [name for name in formula.free_names([*order, *attrs]) if name not in attrs]
    if order and (missing := [name for name in read if name not in order]):
        problems.append(Problem("--inputs", _("the formula also reads {0}. List every input.", ", ".join(missing))))
        order = order + missing
    return [known.get(name, {"name": name}) for name in order or read or ["x"]]


def _with_dtypes(tensors: list[dict[str, Any]], dtypes: Mapping[str, list[str]]) -> list[dict[str, Any]]:
    return [{**tensor, "dtypes": dtypes[tensor["name"]]} if tensor["name"] in dtypes else tensor for tensor in tensors]


def _typed(formula: Formula, inputs: list[dict[str, Any]], attrs: dict[str, Any], dtype: str) -> dict[str, Node]:
    given = {a: node("attr", (), "list" if v["type"].startswith("list") else v["type"], a) for a, v in attrs.items()}
    for tensor in inputs:
        own = tensor.get("dtypes", [dtype])[0]
        given[tensor["name"]] = node("input", (), kind_of(own) if own in FORMULA_DTYPES else "float", tensor["name"])
    return type_statements(formula, given)[0]


def _index_inputs(
    formula: Formula, inputs: list[dict[str, Any]], attrs: dict[str, Any], dtypes: list[str]
) -> list[str]:
    """One that is also read as data keeps an integer dtype of the column's."""
    try:
        names = _typed(formula, inputs, attrs, "int32")
    except InputError:  # validation reports that, and should not find the indices at fault too
        calls = (
            n for n in walk(s.value for s in formula.statements) if n.op.startswith(("take", "put", "scatter", "index"))
        )
        return leaves([n.args[1] for n in calls], "name")
    roots = [names[name] for name in formula.results()]
    data = data_inputs(roots) if all(dtype in INTEGERS for dtype in dtypes) else []
    return [name for name in index_inputs(roots, labels=False) if name not in data]


def _result_dtypes(
    formula: Formula, name: str, inputs: list[dict[str, Any]], attrs: dict[str, Any], dtypes: list[str]
) -> list[str]:
    """An output has the column's dtype, unless it is a truth value, an index or an explicit cast."""
    last = next(statement.value for statement in reversed(formula.statements) if statement.name == name)
    if last.op == "cast" and (target := find_dtype(str(last.args[1].value))):
        return [target.name]
    if name in [tensor["name"] for tensor in inputs]:
        return dtypes
    found = []
    for dtype in dtypes:
        try:
            result = _typed(formula, inputs, attrs, dtype)[name]
        except InputError:
            return dtypes  # validation reports it
        ends = frontier([result], lambda n: n.op in (*INDEXED, *ORDERS))
        ends = [end for n in ends for end in walk([n] if n.op in ORDERS else n.args[1:])] or walk([result])
        counts = (n.op in ("iota", "matmul", *ORDERS) or (n.op == "reduce" and "arg" in n.value.kind) for n in ends)
        is_index = result.dtype == "int32" and any(counts)
        is_complex = "complex64" in (dtype, result.dtype) and result.dtype in ("float", "complex64")
        is_scaled = result.dtype == "float" and dtype == "int8" and any(n.op == "matmul" for n in ends)
        if (
            result.dtype == "bool"
            or is_scaled
            or is_index
            or is_complex
            or (dtype == "bool" and result.dtype in ("float", *DTYPES))
        ):
            dtype = "float32" if result.dtype == "float" else result.dtype
        found.append(dtype)
    return found if len(set(found)) > 1 else found[:1]
