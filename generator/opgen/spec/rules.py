"""What can be wrong with a well-formed spec, apart from its formula."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import Any

from opgen.base.errors import suggest
from opgen.i18n import _
from opgen.spec import names
from opgen.spec.document import Location
from opgen.spec.model import ALL_DTYPES, Attr, Input, Output, SocEntry, Spec, Tensor, TilingField
from opgen.spec.shapes import SHAPE_OF_INPUT, SIZE_OF_INPUT
from opgen.targets.dtypes import DTYPES
from opgen.targets.formats import FORMATS
from opgen.targets.socs import SOCS

Faults = Iterator[tuple[Location, str]]

MAX_TENSORS = 256
MAX_COLUMNS = 512
MAX_USER_TILING_BYTES = 512  # CANN's default capacity is 2,048, and the patterns need the rest
MAX_RANK = 8
FIELD_TYPES = ("float32", "bool", *(name for name, dtype in DTYPES.items() if dtype.is_int))
_FLOAT_MAX = 3.4028234663852886e38


def limit_faults(spec: Spec) -> Faults:
    if len(spec.tensors) > MAX_TENSORS or len(spec.attrs) > MAX_TENSORS:
        yield ("inputs",), _("the limit is {0} tensors and {0} attributes.", MAX_TENSORS)
    if spec.width > MAX_COLUMNS:
        yield ("inputs",), _("there are {0} dtype columns; the limit is {1}.", spec.width, MAX_COLUMNS)


def column_faults(spec: Spec) -> Faults:
    """What must hold before anyone asks for the spec's columns."""
    widest = max(spec.tensors, key=lambda tensor: max(len(tensor.dtypes), len(tensor.formats)))
    for at, tensor in located(spec):
        yield from unknown_dtypes((*at, "dtypes"), tensor.dtypes)
        yield from unknown_formats((*at, "formats"), tensor.formats)
        for key, row in (("dtypes", tensor.dtypes), ("formats", tensor.formats)):
            if len(row) not in (1, spec.width):
                yield (
                    (*at, key),
                    _(
                        "'{0}' has {1} {2}, but '{3}' has {4} columns. "
                        "Position i of every list is one combination: give {4} entries, or one to repeat.",
                        tensor.name,
                        len(row),
                        key,
                        widest.name,
                        spec.width,
                    ),
                )
    for i, entry in enumerate(spec.socs):
        if entry.name not in SOCS:
            yield ("socs", i), _("unknown SoC '{0}'. {1}", entry.name, suggest(entry.name, SOCS))
        yield from _override_faults(spec, entry, ("socs", i, "config", "dtypes"))


def unknown_dtypes(at: Location, row: tuple[str, ...]) -> Faults:
    for i, name in enumerate(row):
        if name not in DTYPES:
            fix = suggest(name, [dtype.short for dtype in DTYPES.values()])
            fix = _("Only a graph-only operator may have all. List them.") if name == ALL_DTYPES else fix
            yield (
                (*at, i),
                _("unknown dtype '{0}'. {1}", name, fix or _("Use one such as fp16, fp32, bf16, int32 or bool.")),
            )


def unknown_formats(at: Location, row: tuple[str, ...]) -> Faults:
    for i, name in enumerate(row):
        if name not in FORMATS:
            yield (*at, i), _("unknown format '{0}'. {1}", name, suggest(name, FORMATS) or _("The usual one is ND."))


def _override_faults(spec: Spec, entry: SocEntry, at: Location) -> Faults:
    override = entry.config.dtypes if entry.config else None
    if isinstance(override, dict):
        known = [tensor.name for tensor in spec.tensors]
        for name, row in override.items():
            yield from unknown_dtypes((*at, name), row)
            if name not in known:
                yield (*at, name), _("there is no tensor '{0}'. {1}", name, suggest(name, known))
        lengths = {len(row) for t in spec.tensors for row in (override.get(t.name, t.dtypes), t.formats)}
        if len(lengths - {1}) > 1 or max(lengths) > MAX_COLUMNS:
            yield at, _("these lists and those that they leave alone differ in length. Give a list for every tensor.")
    elif override:
        for i, name in enumerate(override):
            if name not in spec.inputs[0].dtypes:
                yield (
                    (*at, i),
                    _("'{0}' has no column of dtype '{1}'. Add one, or remove it here.", spec.inputs[0].name, name),
                )


def located(spec: Spec) -> Iterator[tuple[Location, Tensor]]:
    for side in ("inputs", "outputs"):
        for i, tensor in enumerate(getattr(spec, side)):
            yield (side, i), tensor


def name_faults(spec: Spec) -> Faults:
    if problem := names.op_problem(spec.op):
        yield ("op",), problem
    in_place = {tensor.name for tensor in spec.inputs}
    seen = {"out": _("the aclnn API's name for the only output")} if len(spec.outputs) == 1 else {}
    parameters: list[tuple[Location, Tensor | Attr]] = [*located(spec)]
    parameters += [(("attrs", i), attr) for i, attr in enumerate(spec.attrs)]
    for at, item in parameters:
        # The build upper-cases tensor names for its macros, and aclnn drops underscores.
        key = item.name.replace("_", "").lower()
        if problem := names.parameter_problem(item.name, isinstance(item, Attr)):
            yield (*at, "name"), problem
        elif at[0] == "outputs" and item.name in in_place:
            in_place.remove(item.name)
        elif key in seen and not (key == "out" and at[0] == "outputs" and len(spec.outputs) == 1):
            yield (*at, "name"), _("'{0}' collides with {1} in CANN's generated code. Rename it.", item.name, seen[key])
        seen[key] = f"'{item.name}'"


def support_faults(spec: Spec) -> Faults:
    for i, entry in enumerate(spec.socs):
        if entry.name in [other.name for other in spec.socs[:i]]:
            yield ("socs", i), _("{0} is listed twice. Keep one.", entry.name)
        override = entry.config.dtypes if entry.config else None
        used = {d for c in spec.columns(entry) for d in c.dtypes.values()} if override else _all_dtypes(spec)
        for dtype in sorted(used):
            if not entry.soc.stores(dtype):
                able = ", ".join(name for name, soc in SOCS.items() if soc.stores(dtype))
                yield (
                    ("socs", i),
                    _("{0} has no {1}. Drop that dtype, or use {2}.", entry.name, DTYPES[dtype].short, able),
                )


def _all_dtypes(spec: Spec) -> set[str]:
    return {dtype for tensor in spec.tensors for dtype in tensor.dtypes}


def role_faults(spec: Spec) -> Faults:
    if spec.subgraphs:
        yield ("subgraphs",), _("an OpDef cannot declare subgraphs. Add `graph_only: true`, or remove them.")
    for i, tensor in enumerate(spec.inputs):
        yield from _input_faults(spec, tensor, ("inputs", i))
    inputs = {tensor.name: tensor for tensor in spec.inputs}
    for i, output in enumerate(spec.outputs):
        if twin := inputs.get(output.name):
            same = all(
                twin.dtype(c) == output.dtype(c) and twin.format(c) == output.format(c) for c in range(spec.width)
            )
            if not same or twin.kind != output.kind or twin.scalar or twin.value_depend:
                yield (
                    ("outputs", i),
                    _("'{0}' is in place, so give it its input tensor's dtypes, formats and kind.", output.name),
                )
        if output.shape is not None:
            yield from _output_shape_faults(spec, output, ("outputs", i, "shape"))
        if output.dtype_from and output.dtype_from not in [attr.name for attr in spec.attrs if attr.type == "int"]:
            yield (
                ("outputs", i, "dtype_from"),
                _("there is no int attribute '{0}'. Declare it in attrs.", output.dtype_from),
            )


def _output_shape_faults(spec: Spec, tensor: Output, at: Location) -> Faults:
    plain = [t.name for t in spec.inputs if t.kind == "required" and not t.scalar]
    example = (plain or ["x"])[0]
    if spec.formula is not None or spec.is_elementwise or tensor.name in [t.name for t in spec.inputs]:
        yield at, _("the shape of an output that is elementwise, in place or given by a formula is known. Remove this.")
    elif isinstance(tensor.shape, str):
        if not ((match := SHAPE_OF_INPUT.fullmatch(tensor.shape)) and match[1] in plain):
            yield at, _("name a required input's shape, as in {0}.shape, or give a list of sizes.", example)
    else:
        attrs = [attr.name for attr in spec.attrs if attr.type == "int"]
        for i, size in enumerate(tensor.shape or ()):
            match = SIZE_OF_INPUT.fullmatch(str(size))
            known = 0 <= size < 2**31 if isinstance(size, int) else size in attrs or (match and match[1] in plain)
            if i >= MAX_RANK or not known:
                yield (*at, i), _("give up to 8 sizes, each a number, an int attribute or like {0}.shape[-1].", example)


def _input_faults(spec: Spec, tensor: Input, at: Location) -> Faults:
    if tensor.scalar and tensor.value_depend:
        yield at, _("CANN allows scalar or value_depend on an input, not both. Keep one.")
    if (tensor.scalar or tensor.value_depend or tensor.shape is not None) and tensor.kind == "dynamic":
        yield at, _("a dynamic input cannot have scalar, value_depend or shape. Remove it.")
    if tensor.value_depend:
        kinds = {"float" if name == "float32" else "int" if DTYPES[name].is_int else name for name in tensor.dtypes}
        if (
            len(kinds) > 1
            or not kinds <= {"float", "int", "bool"}
            or (kinds == {"int"} and "int64" not in tensor.dtypes)
        ):
            yield (
                (*at, "dtypes"),
                _("CANN needs a value_depend input to be fp32, bool, or integers that include int64."),
            )
    plain = [t.name for t in spec.inputs if t.kind == "required" and t.shape is None and not t.scalar]
    for i, size in enumerate(tensor.shape or ()):
        match = SIZE_OF_INPUT.fullmatch(size) if isinstance(size, str) else None
        if i >= MAX_RANK or not ((match and match[1] in plain) or (isinstance(size, int) and 0 < size < 2**31)):
            yield (
                (*at, "shape", i),
                _("give up to 8 sizes, each a positive number or like {0}.shape[-1].", (plain or ["x"])[0]),
            )


def fits(value: Any, attr_type: str) -> bool:
    if attr_type.startswith("list_"):
        return isinstance(value, list | tuple) and all(fits(item, attr_type[5:]) for item in value)
    if attr_type == "float":
        return type(value) in (int, float) and (abs(value) <= _FLOAT_MAX or abs(value) == math.inf)
    if attr_type == "int":
        return type(value) is int and abs(value) < 2**63
    return (
        type(value) is bool
        if attr_type == "bool"
        else isinstance(value, str) and not re.search("[\0\ud800-\udfff]", value)
    )


def allows(attr: Attr, value: Any) -> bool:
    in_range = attr.range is None or attr.range[0] <= value <= attr.range[1]
    return in_range and (attr.choices is None or value in attr.choices)


def attr_faults(spec: Spec) -> Faults:
    for i, attr in enumerate(spec.attrs):
        given = [] if attr.default is None else [("default", attr.default)]
        wrong = [(key, v) for key, v in given + [("choices", c) for c in attr.choices or ()] if not fits(v, attr.type)]
        for key, value in wrong:
            fix = _("Put it in quotes.") if attr.type == "string" else _("Change the value or the type.")
            yield (
                ("attrs", i, key),
                _("{0} is not a valid {1} for '{2}'. {3}", repr(value)[:60], attr.type, attr.name, fix),
            )
        if attr.range and (attr.type not in ("int", "float") or not attr.range[0] <= attr.range[1]):
            yield ("attrs", i, "range"), _("range is [least, greatest], for an int or float attribute.")
        elif attr.choices and attr.type.startswith("list"):
            yield ("attrs", i, "choices"), _("a list attribute cannot have choices. Remove them.")
        elif not wrong and attr.default is not None and not allows(attr, attr.default):
            yield (
                ("attrs", i, "default"),
                _("the default {0!r} is outside the choices or range. Change one.", attr.default),
            )


def field_faults(spec: Spec) -> Faults:
    size = 0
    for i, field in enumerate(spec.tiling.fields):
        at = ("tiling", "fields", i)
        if problem := names.identifier_problem(field.name):
            yield (*at, "name"), problem
        elif field.name in [other.name for other in spec.tiling.fields[:i]]:
            yield (*at, "name"), _("there are two fields named '{0}'. Rename one.", field.name)
        if field.type not in FIELD_TYPES:
            yield (*at, "type"), _("a tiling field cannot be '{0}'. {1}", field.type, suggest(field.type, FIELD_TYPES))
            continue
        size += (DTYPES[field.type].size * (field.length or 1) + 7) // 8 * 8
        if not _field_value_fits(field):
            shape = (
                _("a list of up to {0} {1} values", field.length, field.type)
                if field.length
                else _("one {0}", field.type)
            )
            yield (*at, "value"), _("{0} does not fit '{1}'. Give {2}.", repr(field.value)[:60], field.name, shape)
    if size > MAX_USER_TILING_BYTES:
        yield ("tiling", "fields"), _("the fields take {0} bytes; the limit is {1}.", size, MAX_USER_TILING_BYTES)


def _field_value_fits(field: TilingField) -> bool:
    if field.value is None:
        return True
    if isinstance(field.value, list) != bool(field.length) or (field.length and len(field.value) > field.length):
        return False
    values = field.value if field.length else [field.value]
    dtype = DTYPES[field.type]
    if dtype.is_int:
        return all(type(v) is int and dtype.limits[0] <= v <= dtype.limits[1] for v in values)
    return all(fits(v, "float" if dtype.is_float else "bool") for v in values)
