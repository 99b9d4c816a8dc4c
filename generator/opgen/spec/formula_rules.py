"""What can be wrong between a formula and the rest of its spec."""

from __future__ import annotations

from collections.abc import Iterator

from opgen.base.errors import InputError, Problem, suggest
from opgen.formula.along.index import PUT_KINDS
from opgen.formula.graph import Node, leaves, node, walk
from opgen.formula.modes import MAX_MODES, modes
from opgen.formula.operations import MOVES
from opgen.formula.promotion import const, is_const
from opgen.formula.typed import needs, specialise
from opgen.formula.views.shaping import EACH, is_call, view_of
from opgen.formula.views.typing import PAD_MODES
from opgen.i18n import _
from opgen.spec.binding import bind, broadcasts, formula_of, is_staged
from opgen.spec.model import Spec
from opgen.targets.dtypes import DTYPES, FORMULA_DTYPES
from opgen.targets.formats import PLAIN_FORMATS

MAX_INPUTS = 12
MAX_OUTPUTS = 8
MAX_VIEWS = 100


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
    staged = is_staged(spec)
    checks = [_list_faults if staged else _dynamic_faults, _string_faults, _reduction_faults]
    checks += [] if judging else [_optional_faults, _shape_faults, _view_faults if staged else _mode_faults]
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
    if all(t.single or t.value_depend or t.kind == "optional" for t in spec.inputs) and not is_staged(spec):
        yield _("no input gives the outputs a shape. Make one input a required tensor without `shape: [1]`.")
    for name in leaves(roots, "input", "single"):
        if spec.input(name).value_depend:
            yield _(
                "'{0}' is value_depend, so it holds integers for the host. Write {0}[0] for one, or remove that.", name
            )


def _string_faults(spec: Spec, roots: list[Node]) -> Iterator[str]:
    choices = {attr.name: attr.choices for attr in spec.attrs if attr.choices}
    written = set(leaves((s.value for s in formula_of(spec).statements), "const"))  # a pad compares with every mode
    for n in walk(roots):
        if n.args and n.args[0].dtype == "string":
            attr, literal = sorted(n.args, key=lambda arg: arg.op)
            if attr.value in choices and literal.op == "const" and literal.value in written - set(choices[attr.value]):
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
        if how.axis and isinstance(how.axis, str) and types.get(how.axis) not in ("int", "list_int"):
            yield _(
                "axis={0} must name an int or list_int attribute, or a required value_depend integer input.", how.axis
            )
        if isinstance(how.axis, tuple) and (
            len(set(how.axis)) < len(how.axis) or any(not -8 <= a < 8 for a in how.axis)
        ):
            yield _("axis={0} must hold different axes from -8 to 7.", list(how.axis))
        if isinstance(how.keepdims, str) and types.get(how.keepdims) not in ("int", "bool"):
            yield _("keepdims={0} must name a bool or int attribute.", how.keepdims)


def _mode_faults(spec: Spec, roots: list[Node]) -> Iterator[str]:
    found = modes(roots)
    if len(found) > MAX_MODES or leaves([c for mode in found for c, _ in mode.choices], "size", "absent"):
        yield _("a formula may choose among {0} shapes, and by attributes alone. Simplify its ifs.", MAX_MODES)


def _list_faults(spec: Spec, roots: list[Node]) -> Iterator[str]:
    """Of a formula in stages."""
    lists = {tensor.name for tensor in spec.inputs if tensor.kind == "dynamic"}
    if leaves(roots, "add_n") or lists & set(leaves(roots, "size")):
        yield _("add_n and size cannot meet a view or a reduction of a list. Write sum(stack(x), axis=0).")
    for output, root in zip(spec.outputs, roots, strict=True):
        by_item = EACH in walk([view_of(root)])
        if by_item and output.kind != "dynamic":
            yield _("'{0}' is a list of tensors. Make the outputs dynamic too, or sum it with add_n.", output.name)
        elif output.kind == "dynamic" and (not by_item or output.name in lists):
            yield _("the dynamic output '{0}' must be a split, or come from another dynamic tensor.", output.name)


def _is_misaligned(view: Node) -> bool:
    """As in x - max(x, axis=-1). NumPy takes that for a square x, and pairs each column with a row's maximum."""
    for parts in (n.args[0].args for n in walk([view]) if is_call(n, "together")):
        for whole, axes, keep in (part.args for part in parts if is_call(part, "reduced")):
            is_inner = axes.op == "list" and all(axis.op == "const" for axis in axes.args)
            is_inner = is_inner and sorted(axis.value for axis in axes.args) != list(range(len(axes.args)))
            if is_inner and is_const(keep, False) and whole in parts:
                return True
    return False


def _view_faults(spec: Spec, roots: list[Node]) -> Iterator[str]:
    graph = walk(roots)
    if sum(n.op in (*MOVES, "reduce") for n in graph) > MAX_VIEWS:
        yield _("a formula has at most {0} views and reductions. Split it into two operators.", MAX_VIEWS)
    if any(map(_is_misaligned, map(view_of, roots))):
        yield _("a reduced value meets a tensor of the whole shape. Give its reduction keepdims=True.")
    for attr in spec.attrs:
        if attr.type in ("list_float", "list_bool") and attr.name in leaves(roots, "attr"):
            yield _("'{0}' gives sizes or axes. Make it a list_int.", attr.name)
        is_mode = any(
            n.op == "choose" and n.args[1].op == "pad" and attr.name in leaves(n.args[:1], "attr") for n in graph
        )
        is_kind = any(n.op == "put" and attr.name in leaves(n.args[4:], "attr") for n in graph)
        if is_kind and attr.type == "string" and not set(attr.choices or [""]) <= set(PUT_KINDS):
            yield _("'{0}' is the reduction of a put. Give it `choices:` among {1}.", attr.name, ", ".join(PUT_KINDS))
        if is_mode and attr.type == "string" and not set(attr.choices or [""]) <= set(PAD_MODES):
            yield _("'{0}' is a pad's mode. Give it `choices:` among constant, edge and reflect.", attr.name)
