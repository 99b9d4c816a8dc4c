"""What can be wrong between a formula and the rest of its spec."""

from __future__ import annotations

from collections.abc import Iterator

from opgen.base.errors import InputError, Problem, suggest
from opgen.formula.graph import Node, leaves, node, walk
from opgen.formula.modes import MAX_MODES, modes
from opgen.formula.shapes import is_reduced, is_whole, keepdims_of
from opgen.formula.typed import const, is_const, needs, specialise
from opgen.i18n import _
from opgen.spec.binding import bind, broadcasts, inserted_axes
from opgen.spec.model import Spec
from opgen.targets.dtypes import DTYPES, FORMULA_DTYPES
from opgen.targets.formats import PLAIN_FORMATS

MAX_INPUTS = 12
MAX_OUTPUTS = 8


def formula_problems(spec: Spec, where: str, judging: bool = False) -> list[Problem]:
    """To judge someone's kernel the formula only needs a value; to generate one it must fit a pattern too."""
    unsupported = {d for column in spec.all_columns() for d in column.dtypes.values()} - set(FORMULA_DTYPES)
    if unsupported:
        known = ", ".join(DTYPES[name].short for name in FORMULA_DTYPES)
        message = _("formulas compute on {0}, not {1}. Drop it, or the formula.", known, ", ".join(sorted(unsupported)))
        return [Problem(where, message)]
    if not judging and (len(spec.inputs) > MAX_INPUTS or not 1 <= len(spec.outputs) <= MAX_OUTPUTS):
        return [Problem(where, _("a formula has at most {0} inputs, and 1 to {1} outputs.", MAX_INPUTS, MAX_OUTPUTS))]
    try:
        typed = [bind(spec, column, where) for column in spec.all_columns()]
    except InputError as error:
        return list(error.problems)
    roots = list(typed[0].outputs.values())
    checks = [_dynamic_faults, _string_faults, _reduction_faults]
    checks += [] if judging else [_optional_faults, _shape_faults, _reduced_shape_faults]
    return [Problem(where, message) for check in checks for message in check(spec, roots)]


def _optional_faults(spec: Spec, roots: list[Node]) -> Iterator[str]:
    for name in leaves(roots, "absent"):
        if spec.input(name).kind != "optional":
            yield _("`{0} is None` needs an optional input. Give '{0}' `kind: optional` in a spec file.", name)
    for tensor in spec.inputs:
        if tensor.kind == "optional":
            absent = {node("absent", (), "bool", tensor.name): const(True)}
            if is_const(specialise([needs(roots, tensor.name)], absent)[0], True):
                yield _("'{0}' may be absent. Write `... if {0} is None else ...` where it is read.", tensor.name)
    if any(output.kind == "optional" for output in spec.outputs):
        yield _("a formula computes every output. Make the optional outputs required.")


def _dynamic_faults(spec: Spec, roots: list[Node]) -> Iterator[str]:
    lists = {tensor.name for tensor in spec.inputs if tensor.kind == "dynamic"}
    summed, mapped = set(leaves(roots, "add_n")), lists & set(leaves(roots, "input", "size"))
    for name in sorted(summed - lists):
        yield _("add_n needs a dynamic input. Give '{0}' `kind: dynamic` in a spec file.", name)
    kinds = {output.kind == "dynamic" for output in spec.outputs}
    if True in kinds:
        plain = [t.name for t in spec.inputs if t.kind != "dynamic" and not t.single]
        if False in kinds or summed or plain or not lists or leaves(roots, "size"):
            yield (
                _(
                    "a dynamic output is computed item by item: make every output dynamic and "
                    "every input dynamic or one "
                    "element, and use neither add_n nor size."
                )
            )
    elif mapped:
        yield _("'{0}' is a list of tensors. Make the outputs dynamic too, or sum it with add_n.", min(mapped))
    if lists and broadcasts(spec):
        yield _("dynamic inputs cannot be broadcast or reduced. Use plain inputs.")


def _shape_faults(spec: Spec, roots: list[Node]) -> Iterator[str]:
    packed = sorted({name for tensor in spec.tensors for name in tensor.formats} - PLAIN_FORMATS)
    if packed and (broadcasts(spec) or leaves(roots, "size")):
        yield _("{0} pads and reorders a tensor, so it cannot be broadcast, reduced or counted. Use ND.", packed[0])
    if packed and any(
        len({c.formats[t.name] for t in spec.tensors if not getattr(t, "single", 0)}) > 1 for c in spec.all_columns()
    ):
        yield _("elements pair up by their place in memory, so a column with {0} needs it on every tensor.", packed[0])
    if all(tensor.single or tensor.value_depend or tensor.kind == "optional" for tensor in spec.inputs):
        yield _("no input gives the outputs a shape. Make one input a required tensor without `shape: [1]`.")
    for name in leaves(roots, "input", "single"):
        if spec.input(name).value_depend:
            yield _("'{0}' is value_depend, which a formula can use only as axis=. Remove value_depend.", name)
    uses = [arg for n in walk(roots) if n.op != "expand_dims" for arg in n.args] + roots
    for name in inserted_axes(spec):
        if len({use for use in uses if use.op in ("input", "expand_dims") and walk([use])[0].value == name}) > 1:
            yield _("'{0}' is read with two different shapes. Pass it twice, as two inputs.", name)


def _string_faults(spec: Spec, roots: list[Node]) -> Iterator[str]:
    choices = {attr.name: attr.choices for attr in spec.attrs if attr.choices}
    for n in walk(roots):
        if n.args and n.args[0].dtype == "string":
            attr, literal = sorted(n.args, key=lambda arg: arg.op)
            if attr.value in choices and literal.op == "const" and literal.value not in choices[attr.value]:
                yield _(
                    "'{0}' is never '{1}'. {2}", attr.value, literal.value, suggest(literal.value, choices[attr.value])
                )


def _reduction_faults(spec: Spec, roots: list[Node]) -> Iterator[str]:
    reductions = [n.value for n in walk(roots) if n.op == "reduce"]
    types = {attr.name: attr.type for attr in spec.attrs}
    types |= {
        t.name: "list_int" for t in spec.inputs if t.value_depend and t.kind == "required" and "int64" in t.dtypes
    }
    for how in reductions:
        if isinstance(how.axis, str) and types.get(how.axis) not in ("int", "list_int"):
            yield _(
                "axis={0} must name an int or list_int attribute, or a required value_depend integer input.", how.axis
            )
        if isinstance(how.axis, tuple) and (
            len(set(how.axis)) < len(how.axis) or any(not -8 <= a < 8 for a in how.axis)
        ):
            yield _("axis={0} must hold different axes from -8 to 7.", list(how.axis))
        if isinstance(how.keepdims, str) and types.get(how.keepdims) not in ("int", "bool"):
            yield _("keepdims={0} must name a bool or int attribute.", how.keepdims)
    if len({frozenset(how.axis) if isinstance(how.axis, tuple) else how.axis for how in reductions}) > 1:
        yield _("all reductions of a formula must share one axis=. Split it into two operators.")


def _reduced_shape_faults(spec: Spec, roots: list[Node]) -> Iterator[str]:
    found = modes(roots)
    if len(found) > MAX_MODES or leaves([c for mode in found for c, _ in mode.choices], "size", "absent"):
        yield _("a formula may choose among {0} shapes, and by attributes alone. Simplify its ifs.", MAX_MODES)
    axis = next((n.value.axis for n in walk(roots) if n.op == "reduce"), None)
    # Dropping leading axes leaves a shape that still lines up with the whole.
    lines_up = isinstance(axis, tuple) and sorted(axis) == list(range(len(axis)))
    for mode in found:
        for n in walk(mode.roots):
            if n.op == "reduce" and not is_whole(n.args[0].shape):
                yield _("{0} is given a value that is already reduced. Reduce once, with a list of axes.", n.value.kind)
            if is_whole(n.shape) and keepdims_of(n.shape) - {True} and not lines_up:
                yield _("a reduced value meets a tensor of the whole shape. Give its reduction keepdims=True.")
        for output, root in zip(spec.outputs, mode.roots, strict=False):
            if is_reduced(root.shape) and len(keepdims_of(root.shape)) > 1:
                yield _("the reductions in '{0}' differ in keepdims. Give them the same.", output.name)
            if is_reduced(root.shape) and output.name in [tensor.name for tensor in spec.inputs]:
                yield _("'{0}' is reduced, so it cannot be in place. Give the output a name of its own.", output.name)
