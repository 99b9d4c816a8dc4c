"""The operator under test: its OpDef as it ran, and what is known of its meaning."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from opgen import catalogue
from opgen.base.errors import InputError
from opgen.cpu.definition import Combination, Definition
from opgen.i18n import _
from opgen.spec.attach import attach_catalogue, attach_formula
from opgen.spec.formula_rules import formula_problems
from opgen.spec.load import stored_specs
from opgen.spec.model import Attr, Column, Input, Output, SocEntry, Spec
from opgen.storage.record import FIRST_GENERATION, RECORD, Record
from opgen.targets.dtypes import BY_CODE, FORMULA_DTYPES
from opgen.targets.formats import FORMATS


@dataclass(frozen=True)
class Operator:
    definition: Definition
    spec: Spec
    described: bool = False  # an opgen.yaml says which shapes and attributes it must accept
    notes: tuple[str, ...] = ()  # on where its formula came from
    has_spec: bool = False

    @property
    def name(self) -> str:
        return self.definition.op

    def without_guess(self) -> Operator:
        """For one whose code shows that its name misleads."""
        if self.spec.formula is None:
            return self
        spec = declared_spec(self.definition)
        return replace(self, spec=spec, notes=(unchecked_note(spec),))


def unchecked_note(spec: Spec) -> str:
    near = catalogue.similar(spec.op)
    hint = _(" The catalogue's {0} is `{1}`.", near.name, near.one_line) if near else ""
    return _(
        "The values of {0} were not checked, because its maths is not known. Give --formula or --reference.{1}",
        spec.op,
        hint,
    )


def has_formula(spec: Spec, column: Column) -> bool:
    return spec.formula is not None and set(column.dtypes.values()) <= set(FORMULA_DTYPES)


def column_of(op: Definition, combination: Combination) -> Column:
    names = [param.name for param in op.params]
    return Column(
        {name: BY_CODE[code].name for name, code in zip(names, combination.dtypes, strict=True)},
        {name: list(FORMATS)[code % len(FORMATS)] for name, code in zip(names, combination.formats, strict=True)},
    )


def is_modelled(combination: Combination) -> bool:
    return all(code in BY_CODE for code in combination.dtypes) and all(
        code < len(FORMATS) for code in combination.formats
    )


def declared_spec(op: Definition) -> Spec:
    """The OpDef as a spec. It is not validated: the names are what they are."""
    combinations = [c for config in op.configs.values() for c in config.combinations if is_modelled(c)]
    columns = [column_of(op, c) for c in dict.fromkeys(combinations)]
    columns = [c for c in columns if set(c.dtypes.values()) <= set(FORMULA_DTYPES)] or columns

    def common(name: str, kind: str) -> dict[str, Any]:
        dtypes, formats = tuple(c.dtypes[name] for c in columns), tuple(c.formats[name] for c in columns)
        return {"name": name, "kind": kind, "dtypes": dtypes or ("float32",), "formats": formats or ("ND",)}

    return Spec.model_construct(
        op=op.op,
        socs=(SocEntry(name="ascend910b"),),
        inputs=tuple(Input(**common(p.name, p.kind), scalar=p.scalar, value_depend=p.value_depend) for p in op.inputs),
        outputs=tuple(Output(**common(p.name, p.kind)) for p in op.outputs),
        attrs=tuple(
            Attr(name=a.name, type=a.type.replace("list_list", "list") or "int", default=a.default) for a in op.attrs
        ),
    )


def _is_elementwise_by_record(root: Path, name: str, spec: Spec) -> bool:
    """In the first generation every skeleton was elementwise, and its spec did not say so."""
    if (
        spec.formula is not None
        or "elementwise" in spec.model_fields_set
        or any(t.shape is not None for t in spec.outputs)
    ):
        return False
    try:
        record = Record.read(root / RECORD)
    except (InputError, OSError):
        return False
    marked = record.options.get("elementwise")
    return record.generation == FIRST_GENERATION or (isinstance(marked, list) and name in marked)


def specs_by_op(root: Path) -> dict[str, Spec]:
    return {
        spec.op: spec.model_copy(update={"elementwise": True}) if _is_elementwise_by_record(root, name, spec) else spec
        for name, spec in stored_specs(root).items()
    }


def with_stored(declared: Spec, stored: Spec) -> Spec:
    """What only the spec can say, on the tensors and attributes that the C++ has today."""

    def merged(side: str, *keys: str) -> tuple[Any, ...]:
        known = {item.name: item for item in getattr(stored, side)}
        return tuple(
            item.model_copy(update={key: getattr(known[item.name], key) for key in keys})
            if item.name in known
            else item
            for item in getattr(declared, side)
        )

    def with_default(attr: Attr) -> Attr:
        """An OpDef cannot hold every default."""
        own = next((a.default for a in stored.attrs if (a.name, a.type) == (attr.name, attr.type)), None)
        return attr if attr.default is not None else attr.model_copy(update={"default": own})

    parts = {
        "inputs": merged("inputs", "shape"),
        "outputs": merged("outputs", "dtype_from", "shape"),
        "attrs": tuple(map(with_default, merged("attrs", "choices", "range"))),
    }
    meaning: dict[str, Any] = {
        "broadcast": stored.broadcast,
        "elementwise": stored.elementwise,
        "formula": stored.formula,
    }
    meaning |= {"reference": stored.reference, "cases": stored.cases}
    return declared.model_copy(update={**parts, **meaning})


def make_operator(
    op: Definition, stored: Spec | None, formula: str | None, broadcast: bool = False, has_reference: bool = False
) -> Operator:
    spec = declared_spec(op) if stored is None else with_stored(declared_spec(op), stored)
    spec = spec.model_copy(update={"broadcast": spec.broadcast or broadcast})
    spec, notes = with_meaning(spec, formula, has_reference)
    described = stored is not None and stored.formula is not None
    return Operator(op, spec, described, notes, stored is not None)


def with_meaning(spec: Spec, formula: str | None, has_reference: bool = False) -> tuple[Spec, tuple[str, ...]]:
    """With the given formula, else its own, else the catalogue's; and notes on what was guessed."""
    notes, where = [], "opgen.yaml: formula"
    if formula is not None:
        spec, where = attach_formula(spec, formula, "--formula"), "--formula"
    elif spec.formula is None and has_reference:
        return spec, ()
    elif spec.formula is None and (guessed := attach_catalogue(spec)) and not formula_problems(guessed, where):
        spec = guessed
        text = "; ".join(str(spec.formula).strip().splitlines())
        notes.append(
            _(
                "Values were checked against the catalogue's `{0}`. If {1} means something else, give --formula.",
                text,
                spec.op,
            )
        )
    if spec.formula is None:
        notes.append(unchecked_note(spec))
    elif {d for tensor in spec.tensors for d in tensor.dtypes} <= set(FORMULA_DTYPES) and (
        problems := formula_problems(spec, where, judging=True)
    ):
        raise InputError(*problems)
    return spec, tuple(notes)
