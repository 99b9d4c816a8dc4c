"""A spec's formula, typed for one dtype column."""

from __future__ import annotations

from functools import lru_cache

from opgen.base.errors import InputError, Problem
from opgen.formula.graph import Node, Note, node, walk
from opgen.formula.parser import Formula, parse
from opgen.formula.typed import Typed, cast_to_dtype, kind_of, type_statements
from opgen.i18n import _
from opgen.spec.model import Column, Spec


@lru_cache(maxsize=64)
def _parsed(text: str, where: str, result: str | None) -> Formula:
    return parse(text, where, result)


def formula_of(spec: Spec, where: str = "formula") -> Formula:
    return _parsed(spec.formula or "", where, spec.outputs[0].name if len(spec.outputs) == 1 else None)


def given_names(spec: Spec, column: Column) -> dict[str, Node]:
    names = {
        tensor.name: node("single" if tensor.single else "input", (), kind_of(column.dtypes[tensor.name]), tensor.name)
        for tensor in spec.inputs
    }
    for attr in spec.attrs:
        names[attr.name] = node("attr", (), "list" if attr.type.startswith("list") else attr.type, attr.name)
    return names


def bind(spec: Spec, column: Column, where: str = "formula") -> Typed:
    formula = formula_of(spec, where)
    names, notes = type_statements(formula, given_names(spec, column))
    texts = {statement.name: statement.text for statement in formula.statements}
    missing = [output.name for output in spec.outputs if output.name not in texts]
    if missing:
        raise InputError(
            *(Problem(where, _("output '{0}' is never assigned. Add `{0} = ...`.", name)) for name in missing)
        )
    outputs = {output.name: cast_to_dtype(names[output.name], column.dtypes[output.name]) for output in spec.outputs}
    for name, root in outputs.items():
        notes.setdefault(root, Note(texts[name]))
    return Typed(outputs, notes)


def nodes_of(spec: Spec, op: str) -> list[Node]:
    """The formula's nodes of one kind. Their parameters are the same in every column."""
    if spec.formula is None:
        return []
    return [n for n in walk(bind(spec, spec.columns(spec.socs[0])[0]).outputs.values()) if n.op == op]


def broadcasts(spec: Spec) -> bool:
    """Whether inputs may differ in shape."""
    shaped = any(tensor.shape is not None and not tensor.single for tensor in spec.inputs)
    return spec.broadcast or shaped or bool(nodes_of(spec, "reduce") or nodes_of(spec, "expand_dims"))


def inserted_axes(spec: Spec) -> dict[str, tuple[int, ...]]:
    """By input, the axes that expand_dims inserts into its shape, innermost call first."""
    found: dict[str, tuple[int, ...]] = {}
    for outer in nodes_of(spec, "expand_dims"):
        leaf, *calls = walk([outer])
        found[leaf.value] = max(found.get(leaf.value, ()), tuple(call.value for call in calls), key=len)
    return found
