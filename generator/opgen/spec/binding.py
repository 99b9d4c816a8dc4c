"""A spec's formula, typed for one dtype column."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from opgen.base.errors import InputError, Problem
from opgen.formula.graph import Node, Note, Notes, leaves, node, walk
from opgen.formula.modes import modes
from opgen.formula.operations import MOVES
from opgen.formula.parser import Formula, parse
from opgen.formula.product.typing import with_rounded_operands
from opgen.formula.promotion import NOT_NUMBERS, TypeProblem, cast_to_dtype, kind_of
from opgen.formula.shapes import is_reduced, is_whole, keepdims_of
from opgen.formula.typed import Typed, type_statements
from opgen.formula.views.shaping import call
from opgen.formula.views.typing import each_part
from opgen.i18n import _
from opgen.spec.model import Column, Input, Spec
from opgen.targets.dtypes import DTYPES


@lru_cache(maxsize=64)
def _parsed(text: str, where: str, result: str | None) -> Formula:
    return parse(text, where, result)


@lru_cache(maxsize=64)
def _typed(formula: Formula, given: tuple[tuple[str, Node], ...]) -> tuple[dict[str, Node], Notes]:
    return type_statements(formula, dict(given))


def formula_of(spec: Spec, where: str = "formula") -> Formula:
    return _parsed(spec.formula or "", where, spec.outputs[0].name if len(spec.outputs) == 1 else None)


def _given(tensor: Input, column: Column, lists: str) -> Node:
    dtype = column.dtypes[tensor.name]
    if tensor.value_depend and DTYPES[dtype].is_int and tensor.kind == "required":
        return node("named", (), "list", tensor.name)
    return node(
        "single" if tensor.single else lists if tensor.kind == "dynamic" else "input", (), kind_of(dtype), tensor.name
    )


def given_names(spec: Spec, column: Column, lists: str = "item_of") -> dict[str, Node]:
    names = {tensor.name: _given(tensor, column, lists) for tensor in spec.inputs}
    for attr in spec.attrs:
        names[attr.name] = node("attr", (), "list" if attr.type.startswith("list") else attr.type, attr.name)
    return names


def bind(spec: Spec, column: Column, where: str = "formula") -> Typed:
    typed = _bound(spec, column, where, "item_of")
    graph = walk(typed.outputs.values())
    if not any(n.op == "item_of" for n in graph) or any(n.op in (*MOVES, "reduce") for n in graph):
        return typed
    return replace(_bound(spec, column, where, "input"), count=None)


def _bound(spec: Spec, column: Column, where: str, lists: str) -> Typed:
    formula = formula_of(spec, where)
    names, notes = _typed(formula, tuple(given_names(spec, column, lists).items()))
    notes = dict(notes)
    texts = {statement.name: statement.text for statement in formula.statements}
    missing = [output.name for output in spec.outputs if output.name not in texts]
    if missing:
        raise InputError(
            *(Problem(where, _("output '{0}' is never assigned. Add `{0} = ...`.", name)) for name in missing)
        )
    outputs, counts = {}, []
    for output in spec.outputs:
        value = names[output.name]
        if value.dtype == "parts" and output.kind == "dynamic":
            value, count = each_part(value)
            counts.append(count)
        elif value.dtype in NOT_NUMBERS:
            fix = _("Assign a split to several names, or to a dynamic output.") if value.dtype == "parts" else ""
            raise InputError.at(where, _("'{0}' is not a tensor. {1}", output.name, fix).strip())
        try:
            root = outputs[output.name] = cast_to_dtype(value, column.dtypes[output.name])
        except TypeProblem as problem:
            raise InputError.at(where, problem.args[0]) from None
        notes.setdefault(root, Note(texts[output.name]))
    if any(n.op == "matmul" for n in walk(outputs.values())):
        columns = [one.dtypes for one in spec.all_columns()]
        outputs = dict(
            zip(outputs, with_rounded_operands([*outputs.values()], column.dtypes, columns, notes), strict=True)
        )
    counts += [call("length", node("given", (), "views", name)) for name in leaves(outputs.values(), "item_of")]
    return Typed(outputs, notes, next(iter(counts), None))


def nodes_of(spec: Spec, op: str) -> list[Node]:
    """The formula's nodes of one kind. Their parameters are the same in every column."""
    if spec.formula is None:
        return []
    return [n for n in walk(bind(spec, spec.columns(spec.socs[0])[0]).outputs.values()) if n.op == op]


def broadcasts(spec: Spec) -> bool:
    """Whether inputs may differ in shape."""
    shaped = any(tensor.shape is not None and not tensor.single for tensor in spec.inputs)
    return (
        spec.broadcast or shaped or is_staged(spec) or bool(nodes_of(spec, "reduce") or nodes_of(spec, "expand_dims"))
    )


def inserted_axes(spec: Spec) -> dict[str, tuple[int, ...]]:
    """By input, the axes that expand_dims inserts into its shape, innermost call first."""
    found: dict[str, tuple[int, ...]] = {}
    for outer in () if is_staged(spec) else nodes_of(spec, "expand_dims"):
        leaf, *calls = walk([outer])
        found[leaf.value] = max(found.get(leaf.value, ()), tuple(call.value for call in calls), key=len)
    return found


def is_staged(spec: Spec) -> bool:
    """Whether its values have more shapes than the inputs' together and one reduced form of that."""
    if spec.formula is None:
        return False
    outputs = bind(spec, spec.columns(spec.socs[0])[0]).outputs
    return _has_several_shapes(spec.inputs, tuple(outputs.items()))


@lru_cache(maxsize=64)
def _has_several_shapes(inputs: tuple[Input, ...], outputs: tuple[tuple[str, Node], ...]) -> bool:
    roots = [root for _name, root in outputs]
    graph = walk(roots)
    if any(n.op in (*MOVES, "rule", "item_of") for n in graph):
        return True
    uses = {arg for n in graph if n.op != "expand_dims" for arg in n.args} | set(roots)
    reads = [walk([use])[0] for use in uses if use.op in ("input", "expand_dims")]
    return len(set(reads)) < len(reads) or not _one_reduced_shape(inputs, dict(outputs))


def _one_reduced_shape(inputs: tuple[Input, ...], outputs: dict[str, Node]) -> bool:
    roots = list(outputs.values())
    reductions = [n for n in walk(roots) if n.op == "reduce"]
    if not reductions:
        return True
    axes = {frozenset(n.value.axis) if isinstance(n.value.axis, tuple) else n.value.axis for n in reductions}
    free = [t.name for t in inputs if not (t.single or t.value_depend or t.shape or t.kind == "optional")]
    operands = {frozenset(leaves([n], "input")) & set(free) for n in reductions}
    if len(axes) > 1 or "" in axes or len(operands) > 1 or (free and not any(operands)):
        return False
    # Dropping leading axes leaves a shape that still lines up with the whole.
    axis = reductions[0].value.axis
    lines_up = isinstance(axis, tuple) and sorted(axis) == list(range(len(axis)))
    for mode in modes(roots):
        for n in walk(mode.roots):
            twice = n.op == "reduce" and not is_whole(n.args[0].shape)
            if twice or (is_whole(n.shape) and keepdims_of(n.shape) - {True} and not lines_up):
                return False
        for name, root in zip(outputs, mode.roots, strict=False):
            is_read = name in [tensor.name for tensor in inputs]
            if is_reduced(root.shape) and (len(keepdims_of(root.shape)) > 1 or is_read):
                return False
    return True
