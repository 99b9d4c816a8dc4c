"""The cases that a folder's aclnn example and tiling tests spell out."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from opgen.base.files import read_source
from opgen.cxx import outline
from opgen.spec.model import Spec, Tensor
from opgen.verify.cases.draw import Draw
from opgen.verify.cases.named import GivenCase, GivenTensor, Key
from opgen.verify.given import literals
from opgen.verify.given.literals import Site, Unknown


def _with_integers(shape: tuple[int, ...], text: str, before: str) -> GivenTensor:
    with contextlib.suppress(Unknown, ValueError):
        values = np.array(literals.value(text, before))
        if values.dtype.kind == "i":
            return GivenTensor((shape,), Draw(values=values.reshape(shape)))
    return GivenTensor((shape,))


def _last_made(name: str, maker: str, before: str) -> tuple[list[str], str] | None:
    found = [*literals.calls(before, rf"{re.escape(name)}\s*=\s*aclCreate{maker}")]
    return (found[-1][1], before[: found[-1][0]]) if found and found[-1][1] else None


def _argument(name: str, before: str) -> GivenTensor:
    """Most come from the CreateAclTensor(values, shape, &memory, dtype, &name) that the examples all have."""
    if name == "nullptr":
        return GivenTensor(())
    if made := _last_made(name, "IntArray", before):
        return _with_integers(np.shape(literals.value(made[0][0], made[1])), made[0][0], made[1])
    if made := _last_made(name, "Scalar", before):
        return _with_integers((), made[0][0], made[1])
    if made := _last_made(name, "TensorList", before):
        members = [_argument(item, before) for item in literals.items(made[0][0], made[1])]
        return GivenTensor(tuple(shape for member in members for shape in member.shapes or ()))
    for at, args in reversed([*literals.calls(before, r"CreateAclTensor\w*(?:<\w+>)?")]):
        if len(args) == 5 and args[4] == f"&{name}":
            values = args[0] if "INT" in args[3] else ""
            return _with_integers(literals.shape(args[1], before[:at]), values, before[:at])
    raise Unknown


def _example_case(site: Site, spec: Spec) -> GivenCase:
    """The generated aclnn function takes the inputs, the attributes, the outputs, and two results."""
    count, args = len(spec.inputs), site.args
    outputs = [t for t in spec.outputs if t.name not in [tensor.name for tensor in spec.inputs]]
    if len(args) != count + len(spec.attrs) + len(outputs) + 2:
        raise Unknown
    tensors: dict[Key, GivenTensor] = {}
    for tensor, name in zip((*spec.inputs, *outputs), args[:count] + args[count + len(spec.attrs) :], strict=False):
        made = _argument(name, site.before)
        tensors[tensor.name] = made if tensor in spec.inputs else replace(made, draw=None)
    attrs: dict[Key, Any] = {}
    for attr, text in zip(spec.attrs, args[count:], strict=False):
        array = _last_made(text, r"\w+Array", site.before)
        attrs[attr.name] = literals.value(array[0][0], array[1]) if array else literals.value(text, site.before)
    return GivenCase("", tensors=tensors, attrs=attrs)


def _described(side: Sequence[Tensor], listed: str, before: str) -> Iterator[tuple[str, GivenTensor]]:
    """A row is a shape, a dtype, a format, and perhaps true and the values. One list of tensors may take several."""
    rows = [literals.items(row, before) for row in literals.items(listed, before)]
    spare, lists = len(rows) - len(side), sum(tensor.kind == "dynamic" for tensor in side)
    if spare < 0 or (spare and lists != 1) or any(len(row) < 3 for row in rows):
        raise Unknown
    for tensor in side:
        own = [rows.pop(0) for _item in range(1 + spare * (tensor.kind == "dynamic"))]
        shapes = tuple(literals.shape(row[0], before) for row in own)
        if len(own) == 1 and len(own[0]) == 5:
            yield tensor.name, _with_integers(shapes[0], own[0][4], before)
        else:
            yield tensor.name, GivenTensor(() if tensor.kind == "optional" and shapes == ((),) else shapes)


def _tiling_case(site: Site, spec: Spec) -> GivenCase:
    """TilingContextPara takes the op type, the inputs, the outputs and perhaps the attributes."""
    args, before = site.args, site.before
    if len(args) < 3 or literals.value(args[0], before) != spec.op or re.search("GRAPH_FAILED|_FALSE", site.after):
        raise Unknown
    tensors = [*_described(spec.outputs, args[2], before), *_described(spec.inputs, args[1], before)]
    listed = literals.spelled(args[3], before)[0] if len(args) > 3 and spec.attrs and args[3][0] != "&" else ""
    return GivenCase("", tensors=dict(tensors), attrs=_attrs(listed, before))


def _attrs(listed: str, before: str) -> dict[Key, Any]:
    made = literals.calls(listed, r"CreateFrom<[^()]*>")
    return dict(enumerate(literals.value(given[0], before) for _at, given in made if given))


def _faked_case(site: Site, spec: Spec) -> GivenCase:
    """A TilingContextFaker gets each list by a call of its own. IrInstanceNum says how many tensors each input is."""
    chain, before = site.after.partition(";")[0], site.before
    if re.search("GRAPH_FAILED", site.after):
        raise Unknown

    def given(name: str) -> str:
        return next((args[0] for _at, args in literals.calls(chain, name) if args), "{}")

    def shapes(items: list[str]) -> GivenTensor:
        return GivenTensor(tuple(literals.shape(item, before) for item in items if item != "nullptr"))

    inputs, outputs = (literals.items(given(name), before) for name in ("InputShapes", "OutputShapes"))
    counts = (1,) * len(inputs) if len(inputs) == len(spec.inputs) else literals.shape(given("IrInstanceNum"), before)
    if len(counts) != len(spec.inputs) or sum(counts) != len(inputs):
        raise Unknown
    tensors: dict[Key, GivenTensor] = {}
    if len(outputs) == len(spec.outputs):
        tensors = {tensor.name: shapes([item]) for tensor, item in zip(spec.outputs, outputs, strict=True)}
    for tensor, count in zip(spec.inputs, counts, strict=True):
        tensors[tensor.name], inputs = shapes(inputs[:count]), inputs[count:]
    return GivenCase("", tensors=tensors, attrs=_attrs(literals.spelled(given("NodeAttrs"), before)[0], before))


def from_programs(root: Path, spec: Spec) -> Iterator[GivenCase]:
    # A hand-written aclnn function may take other arguments than the kernel gets.
    is_generated = not any(root.glob("op_api/aclnn_*.cpp")) and not any(root.glob("op_host/op_api/aclnn_*.cpp"))
    places = [
        ("examples/**/test_aclnn*.cpp", f"aclnn{re.escape(spec.op)}GetWorkspaceSize", _example_case),
        ("tests/ut/op_host/**/*tiling*.cpp", r"TilingContextPara(?:\s+\w+)?", _tiling_case),
        ("tests/ut/op_host/**/*tiling*.cpp", "TilingContextFaker", _faked_case),
    ]
    for pattern, name, read in places[0 if is_generated else 1 :]:
        for path in sorted(root.glob(pattern)):
            code = outline.without_comments(read_source(path))
            for site in literals.sites(code, name):
                with contextlib.suppress(Unknown):
                    where = f"{path.relative_to(root).as_posix()}:{outline.line_at(code, site.at)}"
                    yield replace(read(site, spec), where=where)
