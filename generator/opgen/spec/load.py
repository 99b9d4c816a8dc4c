"""From a document to a checked spec, with every problem reported at once."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from opgen.base.errors import InputError, Problem, suggest
from opgen.formula.parser import parse
from opgen.i18n import Text, _
from opgen.spec import rules
from opgen.spec.document import Document, Location, load, scalar
from opgen.spec.formula_rules import formula_problems
from opgen.spec.graph_rules import graph_faults
from opgen.spec.model import FORMAT_VERSION, Spec
from opgen.targets.dtypes import DTYPES

_EXPECTED = {
    "tuple_type": _("write a list here, as in [a, b]."),
    "model_type": _("write keys and values here, as in {name: x}."),
    "string_type": _("write text here; put it in quotes if it looks like a number or a list."),
    "too_short": _("this list needs more entries."),
    "dict_type": _("write keys and values here, as in {name: x}."),
    **dict.fromkeys(("bool_type", "bool_parsing"), _("write true or false here.")),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), _("write a whole number here.")),
    **dict.fromkeys(("float_type", "float_parsing"), _("write a number here.")),
}
_BOUNDS = {
    "literal_error": _("this should be {0}."),
    "greater_than": _("this should be greater than {0}."),
    "greater_than_equal": _("this should be at least {0}."),
    "less_than_equal": _("this should be at most {0}."),
}


def validate(document: Document) -> Spec:
    if not isinstance(document.data, dict):
        raise InputError.at(document.where(), _("a spec is a mapping with the keys op, inputs and outputs."))
    if isinstance(version := document.data.get("opgen"), int) and version > FORMAT_VERSION:
        raise InputError.at(document.where("opgen"), _("format {0} is from a newer opgen. Upgrade opgen.", version))
    spec, problems = _build(document)
    if spec is not None and (faults := list(rules.limit_faults(spec))):
        raise InputError(*(Problem(document.where(*at), message) for at, message in faults))
    sound = False
    if spec is not None and spec.graph_only:
        problems += [Problem(document.where(*at), message.strip()) for at, message in graph_faults(spec)]
    elif spec is not None:
        faults = list(rules.column_faults(spec))
        sound = not faults
        faults += [*rules.name_faults(spec), *rules.attr_faults(spec), *rules.field_faults(spec)]
        if sound:
            faults += [*rules.support_faults(spec), *rules.role_faults(spec)]
        problems += [Problem(document.where(*at), message.strip()) for at, message in faults]
    if spec is not None and sound and spec.formula is not None:
        problems += formula_problems(spec, document.where("formula"))
    elif isinstance(formula := document.data.get("formula"), str):
        try:
            parse(formula, document.where("formula"))
        except InputError as error:
            problems += error.problems
    if problems or spec is None:
        raise InputError(*problems)
    return spec


def revalidated(spec: Spec, formula_source: str = "formula") -> Spec:
    """A spec that was built or changed in Python, checked as one from a file is."""
    return validate(Document(spec.model_dump(), flags={"formula": formula_source}))


def spec_paths(root: Path) -> list[Path]:
    """The specs that a folder is generated from: opgen.yaml, and one for each operator added later."""
    return [*root.glob("opgen.yaml"), *sorted(root.glob("*.opgen.yaml")), *sorted(root.glob(".opgen/*.opgen.yaml"))]


def stored_specs(root: Path) -> dict[str, Spec]:
    return {path.relative_to(root).as_posix(): validate(load(path)) for path in spec_paths(root)}


def _build(document: Document) -> tuple[Spec | None, list[Problem]]:
    """The spec without the parts that have the wrong form, so that the rules can still look at the rest."""
    try:
        return Spec.model_validate(document.data), []
    except ValidationError as error:
        errors = error.errors()
    data = copy.deepcopy(document.data)
    problems: dict[tuple[Location, str], Problem] = {}
    for item in errors:
        location = item["loc"]
        if item["type"] == "extra_forbidden":
            message = _("unknown key '{0}'. {1}", location[-1], suggest(str(location[-1]), _keys_at(location[:-1])))
        elif item["type"] == "missing" and isinstance(location[-1], str):
            message = _("'{0}' is missing. Add it.", location[-1])
        else:
            message = _expected(item)
        path = tuple(_existing(document.data, location))
        problems.setdefault(
            (path, message if item["type"] == "missing" else ""), Problem(document.where(*path), message)
        )
        if path == location:
            _drop(data, path)
    try:
        return Spec.model_validate(data), list(problems.values())
    except ValidationError:
        return None, list(problems.values())


def _expected(item: Any) -> str:
    if item["type"] in _BOUNDS:
        return Text(_BOUNDS[item["type"]], *item["ctx"].values())
    return _EXPECTED.get(item["type"]) or f"{item['msg'].replace('Input should', 'this should')}."


def _existing(data: Any, location: Location) -> Iterator[str | int]:
    for key in location:
        if not (key in data if isinstance(data, dict) else isinstance(data, list) and key in range(len(data))):
            return
        data = data[key]
        yield key


def _drop(data: Any, path: Location) -> None:
    if path and tuple(_existing(data, path)) == path:
        for key in path[:-1]:
            data = data[key]
        if isinstance(data, dict):
            del data[path[-1]]


def _keys_at(location: Location) -> list[str]:
    model: Any = Spec
    for key in location:
        if isinstance(key, str):
            annotation = model.model_fields[key].annotation
            model = next(t for t in (annotation, *get_args(annotation)) if hasattr(t, "model_fields"))
    return list(model.model_fields)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Quotes keep a string from coming back as a number.
        style = '"' if scalar(text) != text or "\x85" in text else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(tuple, _Dumper.represent_list)


def dump(spec: Spec) -> str:
    """The spec as YAML that `validate` reads back equal. It spells out the keys that people most often change."""
    data = spec.model_dump(exclude_defaults=True)
    data["socs"] = [e.model_dump(exclude_defaults=True) if e.config else e.name for e in spec.socs]
    for side in ("inputs", "outputs"):
        data[side] = [
            {"name": tensor.name, **row, "dtypes": [DTYPES[d].short if d in DTYPES else d for d in tensor.dtypes]}
            for tensor, row in zip(getattr(spec, side), data[side], strict=True)
        ]
        data[side] = [dict(sorted(row.items(), key=lambda pair: pair[0] == "description")) for row in data[side]]
    data |= {"opgen": spec.opgen, "broadcast": spec.broadcast}
    data["tiling"] = {"style": spec.tiling.style, **spec.tiling.model_dump(exclude_defaults=True)}
    if spec.graph_only:
        del data["socs"], data["broadcast"], data["tiling"]
    options: dict[str, Any] = {"Dumper": _Dumper, "sort_keys": False, "allow_unicode": True, "width": 1_000_000}
    return "".join(
        yaml.dump(
            {key: data[key]}, default_flow_style=None if isinstance(data[key], list | tuple) else False, **options
        )
        for key in Spec.model_fields
        if key in data
    )
