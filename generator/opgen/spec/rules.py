"""What can be wrong with a well-formed spec, apart from its formula."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import Any

from opgen.base.errors import suggest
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
        yield ("inputs",), f"the limit is {MAX_TENSORS} tensors and {MAX_TENSORS} attributes."
    if spec.width > MAX_COLUMNS:
        yield ("inputs",), f"there are {spec.width} dtype columns; the limit is {MAX_COLUMNS}."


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
                    f"'{tensor.name}' has {len(row)} {key}, but '{widest.name}' has {spec.width} columns. Position i "
                    f"of every list is one combination: give {spec.width} entries, or one to repeat.",
                )
    for i, entry in enumerate(spec.socs):
        if entry.name not in SOCS:
            yield ("socs", i), f"unknown SoC '{entry.name}'. {suggest(entry.name, SOCS)}"
        yield from _override_faults(spec, entry, ("socs", i, "config", "dtypes"))


def unknown_dtypes(at: Location, row: tuple[str, ...]) -> Faults:
    for i, name in enumerate(row):
        if name not in DTYPES:
            fix = suggest(name, [dtype.short for dtype in DTYPES.values()])
            fix = "Only a graph-only operator may have all. List them." if name == ALL_DTYPES else fix
            yield (*at, i), f"unknown dtype '{name}'. {fix or 'Use one such as fp16, fp32, bf16, int32 or bool.'}"


def unknown_formats(at: Location, row: tuple[str, ...]) -> Faults:
    for i, name in enumerate(row):
        if name not in FORMATS:
            yield (*at, i), f"unknown format '{name}'. {suggest(name, FORMATS) or 'The usual one is ND.'}"


def _override_faults(spec: Spec, entry: SocEntry, at: Location) -> Faults:
    override = entry.config.dtypes if entry.config else None
    if isinstance(override, dict):
        known = [tensor.name for tensor in spec.tensors]
        for name, row in override.items():
            yield from unknown_dtypes((*at, name), row)
            if name not in known:
                yield (*at, name), f"there is no tensor '{name}'. {suggest(name, known)}"
        lengths = {len(row) for t in spec.tensors for row in (override.get(t.name, t.dtypes), t.formats)}
        if len(lengths - {1}) > 1 or max(lengths) > MAX_COLUMNS:
            yield at, "these lists and those that they leave alone differ in length. Give a list for every tensor."
    elif override:
        for i, name in enumerate(override):
            if name not in spec.inputs[0].dtypes:
                yield (*at, i), f"'{spec.inputs[0].name}' has no column of dtype '{name}'. Add one, or remove it here."


def located(spec: Spec) -> Iterator[tuple[Location, Tensor]]:
    for side in ("inputs", "outputs"):
        for i, tensor in enumerate(getattr(spec, side)):
            yield (side, i), tensor


def name_faults(spec: Spec) -> Faults:
    if problem := names.op_problem(spec.op):
        yield ("op",), problem
    in_place = {tensor.name for tensor in spec.inputs}
    seen = {"out": "the aclnn API's name for the only output"} if len(spec.outputs) == 1 else {}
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
            yield (*at, "name"), f"'{item.name}' collides with {seen[key]} in CANN's generated code. Rename it."
        seen[key] = f"'{item.name}'"


def support_faults(spec: Spec) -> Faults:
    for i, entry in enumerate(spec.socs):
        if entry.name not in SOCS:
            continue
        if entry.name in [other.name for other in spec.socs[:i]]:
            yield ("socs", i), f"{entry.name} is listed twice. Keep one."
        override = entry.config.dtypes if entry.config else None
        used = {d for c in spec.columns(entry) for d in c.dtypes.values()} if override else _all_dtypes(spec)
        for dtype in sorted(used):
            if not entry.soc.stores(dtype):
                able = ", ".join(name for name, soc in SOCS.items() if soc.stores(dtype))
                yield ("socs", i), f"{entry.name} has no {DTYPES[dtype].short}. Drop that dtype, or use {able}."


def _all_dtypes(spec: Spec) -> set[str]:
    return {dtype for tensor in spec.tensors for dtype in tensor.dtypes}


def role_faults(spec: Spec) -> Faults:
    if spec.subgraphs:
        yield ("subgraphs",), "an OpDef cannot declare subgraphs. Add `graph_only: true`, or remove them."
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
                    f"'{output.name}' is in place, so give it its input tensor's dtypes, formats and kind.",
                )
        if output.shape is not None:
            yield from _output_shape_faults(spec, output, ("outputs", i, "shape"))
        if output.dtype_from and output.dtype_from not in [attr.name for attr in spec.attrs if attr.type == "int"]:
            yield ("outputs", i, "dtype_from"), f"there is no int attribute '{output.dtype_from}'. Declare it in attrs."


def _output_shape_faults(spec: Spec, tensor: Output, at: Location) -> Faults:
    plain = [t.name for t in spec.inputs if t.kind == "required" and not t.scalar]
    example = (plain or ["x"])[0]
    if spec.formula is not None or spec.is_elementwise or tensor.name in [t.name for t in spec.inputs]:
        yield at, "the shape of an output that is elementwise, in place or given by a formula is known. Remove this."
    elif isinstance(tensor.shape, str):
        if not ((match := SHAPE_OF_INPUT.fullmatch(tensor.shape)) and match[1] in plain):
            yield at, f"name a required input's shape, as in {example}.shape, or give a list of sizes."
    else:
        attrs = [attr.name for attr in spec.attrs if attr.type == "int"]
        for i, size in enumerate(tensor.shape or ()):
            match = SIZE_OF_INPUT.fullmatch(str(size))
            known = 0 <= size < 2**31 if isinstance(size, int) else size in attrs or (match and match[1] in plain)
            if i >= MAX_RANK or not known:
                yield (*at, i), f"give up to 8 sizes, each a number, an int attribute or like {example}.shape[-1]."


def _input_faults(spec: Spec, tensor: Input, at: Location) -> Faults:
    if tensor.scalar and tensor.value_depend:
        yield at, "CANN allows scalar or value_depend on an input, not both. Keep one."
    if (tensor.scalar or tensor.value_depend or tensor.shape is not None) and tensor.kind == "dynamic":
        yield at, "a dynamic input cannot have scalar, value_depend or shape. Remove it."
    if tensor.value_depend:
        kinds = {"float" if name == "float32" else "int" if DTYPES[name].is_int else name for name in tensor.dtypes}
        if (
            len(kinds) > 1
            or not kinds <= {"float", "int", "bool"}
            or (kinds == {"int"} and "int64" not in tensor.dtypes)
        ):
            yield (*at, "dtypes"), "CANN needs a value_depend input to be fp32, bool, or integers that include int64."
    plain = [t.name for t in spec.inputs if t.kind == "required" and t.shape is None and not t.scalar]
    for i, size in enumerate(tensor.shape or ()):
        match = SIZE_OF_INPUT.fullmatch(size) if isinstance(size, str) else None
        if i >= MAX_RANK or not ((match and match[1] in plain) or (isinstance(size, int) and 0 < size < 2**31)):
            yield (
                (*at, "shape", i),
                f"give up to 8 sizes, each a positive number or like {(plain or ['x'])[0]}.shape[-1].",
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
            fix = "Put it in quotes." if attr.type == "string" else "Change the value or the type."
            yield ("attrs", i, key), f"{repr(value)[:60]} is not a valid {attr.type} for '{attr.name}'. {fix}"
        if attr.range and (attr.type not in ("int", "float") or not attr.range[0] <= attr.range[1]):
            yield ("attrs", i, "range"), "range is [least, greatest], for an int or float attribute."
        elif attr.choices and attr.type.startswith("list"):
            yield ("attrs", i, "choices"), "a list attribute cannot have choices. Remove them."
        elif not wrong and attr.default is not None and not allows(attr, attr.default):
            yield ("attrs", i, "default"), f"the default {attr.default!r} is outside the choices or range. Change one."


def field_faults(spec: Spec) -> Faults:
    size = 0
    for i, field in enumerate(spec.tiling.fields):
        at = ("tiling", "fields", i)
        if problem := names.identifier_problem(field.name):
            yield (*at, "name"), problem
        elif field.name in [other.name for other in spec.tiling.fields[:i]]:
            yield (*at, "name"), f"there are two fields named '{field.name}'. Rename one."
        if field.type not in FIELD_TYPES:
            yield (*at, "type"), f"a tiling field cannot be '{field.type}'. {suggest(field.type, FIELD_TYPES)}"
            continue
        size += (DTYPES[field.type].size * (field.length or 1) + 7) // 8 * 8
        if not _field_value_fits(field):
            shape = f"a list of up to {field.length} {field.type} values" if field.length else f"one {field.type}"
            yield (*at, "value"), f"{repr(field.value)[:60]} does not fit '{field.name}'. Give {shape}."
    if size > MAX_USER_TILING_BYTES:
        yield ("tiling", "fields"), f"the fields take {size} bytes; the limit is {MAX_USER_TILING_BYTES}."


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
