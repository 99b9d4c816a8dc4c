"""What the patterns that have a formula share: lowering it for every SoC and column, and what it reads."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from opgen.base.errors import InputError, Problem
from opgen.formula.graph import leaves, node
from opgen.formula.promotion import const, is_const
from opgen.formula.typed import needs, specialise
from opgen.i18n import _
from opgen.lowering.bodies import Bodies, Context, Stages, Variant
from opgen.lowering.host import HostTerms
from opgen.lowering.program import Unsupported
from opgen.spec.binding import bind, is_staged, nodes_of
from opgen.spec.model import Column, Input, Spec
from opgen.targets.dtypes import DTYPES, shorts
from opgen.targets.socs import SOCS, Soc


@dataclass(frozen=True)
class Lowered:
    variants: tuple[Variant, ...]
    loads: tuple[Input, ...]
    singles: tuple[Input, ...]
    sums: tuple[Input, ...]
    needed: dict[str, str]


def lower(spec: Spec, terms: HostTerms, stages: Callable[[Context], Stages], keep_constants: bool) -> Lowered:
    bodies, variants, problems = Bodies(spec, terms, stages, keep_constants), [], []
    for entry in spec.socs:
        for column in spec.columns(entry):
            try:
                variants.append(_variant(bodies, column, entry.soc))
            except Unsupported as lack:
                dtypes = shorts(column.dtypes.values())
                able = ", ".join(name for name, soc in SOCS.items() if _can(bodies, column, soc))
                fix = _("SoCs that can: {0}.", able) if able else _("No SoC can; use another dtype.")
                problems.append(
                    Problem(entry.name, _("cannot compute this in {0}: it has no {1}. {2}", dtypes, lack, fix))
                )
    if problems:
        raise InputError(*problems)
    held: dict[object, Variant] = {}
    for variant in variants:
        twin = held.setdefault((variant.soc, *(DTYPES[name].cpp for name in variant.column.dtypes.values())), variant)
        if twin.stages != variant.stages and twin.column.dtypes != variant.column.dtypes:
            raise InputError.at(
                "formula", _("a kernel holds complex64 as uint64, so it cannot compute on both. Drop one.")
            )
    graphs = [list(bind(spec, column).outputs.values()) for column in spec.all_columns()]

    def read(op: str) -> tuple[Input, ...]:
        names = leaves([root for graph in graphs for root in graph], op)
        return tuple(tensor for tensor in spec.inputs if tensor.name in names)

    needed = {}
    for name in (tensor.name for tensor in spec.inputs if tensor.kind == "optional" and not is_staged(spec)):
        (condition,) = specialise([needs(graphs[0], name)], {node("absent", (), "bool", name): const(True)})
        if not is_const(condition, False):
            needed[name] = terms.expression(condition)
    return Lowered(tuple(bodies.shared(variants)), read("input"), read("single"), read("add_n"), needed)


def _variant(bodies: Bodies, column: Column, soc: Soc) -> Variant:
    spec = bodies.spec
    if any(tensor.kind == "dynamic" for tensor in spec.tensors) and not soc.has("ListTensorDesc"):
        raise Unsupported(_("documented way to read a dynamic input (ListTensorDesc)"))
    if "complex64" in column.dtypes.values() and nodes_of(spec, "add_n"):
        raise Unsupported("add_n for complex64")
    if not all(map(soc.stores, column.dtypes.values())):
        raise Unsupported("bf16")
    return bodies.of(column, soc)


def _can(bodies: Bodies, column: Column, soc: Soc) -> bool:
    try:
        _variant(bodies, column, soc)
    except Unsupported:
        return False
    return True
