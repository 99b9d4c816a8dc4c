"""The operator under test: its OpDef as it ran, and what is known of its meaning."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from opgen import catalogue
from opgen.base.errors import InputError, Problem, suggest
from opgen.cpu.definition import Combination, Definition
from opgen.cpu.findings import Finding, finding
from opgen.cpu.folder import Folder
from opgen.spec.attach import attach_catalogue, attach_formula
from opgen.spec.flags import attr_value
from opgen.spec.formula_rules import formula_problems
from opgen.spec.load import stored_specs
from opgen.spec.model import Attr, Column, Input, Output, SocEntry, Spec
from opgen.spec.package_build import build_problems, default_problem
from opgen.spec.rules import fits
from opgen.spec.samples import as_passed
from opgen.targets.dtypes import BY_CODE, DTYPES, FORMULA_DTYPES, find_dtype
from opgen.targets.formats import FORMATS
from opgen.targets.socs import SOCS, Chip, find_chip

# CANN builds for these too, but there are no tables for them.
_OTHER_SOCS = """ascend610 ascend610lite ascend910_96 ascend910_95 ascend910_55 ascend350 bs9sx1a bs9sx2a mc61am21a
    mc62 mc62cm12a mc32dm11a kirinx90 kirin9030"""


@dataclass(frozen=True)
class Subject:
    op: Definition
    spec: Spec
    described: bool  # an opgen.yaml says which shapes and attributes it must accept
    notes: tuple[str, ...]

    def column(self, combination: Combination) -> Column:
        return column_of(self.op, combination)

    def checks_values(self, combination: Combination) -> bool:
        return self.spec.formula is not None and set(self.column(combination).dtypes.values()) <= set(FORMULA_DTYPES)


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


def specs_by_op(folder: Folder) -> dict[str, Spec]:
    return {spec.op: spec for spec in stored_specs(folder.root).values()}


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
        "outputs": merged("outputs", "dtype_from"),
        "attrs": tuple(map(with_default, merged("attrs", "choices", "range"))),
    }
    return declared.model_copy(update={**parts, "broadcast": stored.broadcast, "formula": stored.formula})


def make_subject(op: Definition, stored: Spec | None, formula: str | None, broadcast: bool = False) -> Subject:
    spec = declared_spec(op) if stored is None else with_stored(declared_spec(op), stored)
    spec = spec.model_copy(update={"broadcast": spec.broadcast or broadcast})
    spec, notes = with_meaning(spec, formula)
    return Subject(op, spec, stored is not None and stored.formula is not None, notes)


def with_meaning(spec: Spec, formula: str | None) -> tuple[Spec, tuple[str, ...]]:
    """With the given formula, else its own, else the catalogue's; and notes on what was guessed."""
    notes, where = [], "opgen.yaml: formula"
    if formula is not None:
        spec, where = attach_formula(spec, formula, "--formula"), "--formula"
    elif spec.formula is None and (guessed := attach_catalogue(spec)) and not formula_problems(guessed, where):
        spec = guessed
        text = "; ".join(str(spec.formula).strip().splitlines())
        notes.append(
            f"Values were checked against the catalogue's `{text}`. If {spec.op} means something else, give --formula."
        )
    if spec.formula is None:
        near = catalogue.similar(spec.op)
        hint = f" The catalogue's {near.name} is `{near.one_line}`." if near else ""
        notes.append(
            f"The values of {spec.op} were not checked, because no formula is known. Give one with --formula.{hint}"
        )
    elif {d for tensor in spec.tensors for d in tensor.dtypes} <= set(FORMULA_DTYPES) and (
        problems := formula_problems(spec, where, judging=True)
    ):
        raise InputError(*problems)
    return spec, tuple(notes)


def definition_findings(op: Definition, folder: Folder, others: Sequence[Definition]) -> Iterator[Finding]:
    def at_op(rule: str, *details: object) -> Finding:
        return finding(rule, *details, file=op.file, line=op.line)

    if not op.configs:
        yield at_op("no-soc", op.op)
    if not op.has_tiling:
        yield at_op("no-tiling", op.op)
    if op.shape_from_kernel:
        yield at_op("not-modelled", "OutputShapeDependOnCompute")
    yield from (at_op("package-build", problem.message) for problem in build_problems(declared_spec(op)))
    for attr in declared_spec(op).attrs:
        if problem := default_problem(attr):
            yield at_op("unwritable-default", attr.name, problem)
    for name in op.configs:
        if name not in SOCS and name not in _OTHER_SOCS.split():
            chip = find_chip(name)
            yield at_op("unknown-soc", name, f'Write "{chip.soc.name}".' if chip else suggest(name, SOCS))
    named = {name for other in others for name in other.configs}
    for file, line, built in folder.socs_built() if op.configs else ():
        families = {chip.soc.name if (chip := find_chip(name)) else name for name in built}
        if not families <= named or not set(op.configs) <= families:
            rule = "soc-not-built" if families <= named and families & set(op.configs) else "soc-mismatch"
            yield finding(rule, ", ".join(op.configs), ", ".join(built) or "no SoC", file=file, line=line)


def prevents_a_run(found: Finding) -> bool:
    """For a finding about the definition. The model does not use CANN's build, so what breaks that cannot stop it."""
    return found.is_error and found.code != "soc-mismatch" and found.rule != "package-build"


def named_chips(asked: Sequence[str]) -> list[Chip]:
    chips = {word: find_chip(word) for word in asked}
    problems = [
        Problem("--soc", f"unknown SoC '{word}'. {suggest(word, SOCS)}") for word, chip in chips.items() if not chip
    ]
    if problems:
        raise InputError(*problems)
    return list(dict.fromkeys(chip for chip in chips.values() if chip))


def choose_chips(op: Definition, asked: Sequence[str]) -> list[Chip]:
    return named_chips(asked) or [SOCS[name].chip() for name in op.configs if name in SOCS]


def choose_combinations(op: Definition, chip: Chip, asked: Sequence[str]) -> list[Combination]:
    """Those whose first input has one of these dtypes; failing that, those with it anywhere."""
    unknown = [word for word in asked if find_dtype(word) is None]
    if unknown:
        raise InputError.at(
            "--dtype", f"unknown dtype '{unknown[0]}'. {suggest(unknown[0], [d.short for d in DTYPES.values()])}"
        )
    config = op.config_for(chip.soc.name)
    every = [c for c in dict.fromkeys(config.combinations) if is_modelled(c)]
    codes = {dtype.code for word in asked if (dtype := find_dtype(word))}
    return [c for c in every if not codes or c.dtypes[0] in codes] or [c for c in every if codes & set(c.dtypes)]


def given_attrs(spec: Spec, texts: Sequence[str]) -> dict[str, Any]:
    """The values of --attr name=value."""
    known, values = {attr.name: attr for attr in spec.attrs}, {}
    for text in texts:
        declared, equals, typed = text.partition("=")
        attr = known.get(declared.partition(":")[0].strip())
        if attr is None or not equals:
            raise InputError.at(
                "--attr",
                f"write name=value, with an attribute of {spec.op}. {suggest(declared, known) or 'It has none.'}",
            )
        value = attr_value(typed, attr.type)
        if not fits(value, attr.type):
            raise InputError.at("--attr", f"'{typed}' is not a valid {attr.type} for {attr.name}.")
        values[attr.name] = as_passed(attr, value)
    return values
