"""The cases that a folder has itself: in its gen_data.py, its aclnn example and its tiling tests."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from opgen.base.errors import InputError
from opgen.cpu.folder import arch_named
from opgen.cxx.naming import plain
from opgen.spec.model import Spec
from opgen.targets.dtypes import find_dtype
from opgen.verify.cases.draw import Draw
from opgen.verify.cases.named import GivenCase, GivenTensor, Key
from opgen.verify.given.binding import with_flags
from opgen.verify.given.programs import from_programs
from opgen.verify.given.scripts import data_script, written_by

_MOST_CASES, _MOST_ELEMENTS = 6, 4_000_000


def _from_script(root: Path, spec: Spec) -> Iterator[GivenCase]:
    if (script := data_script(root)) is None:
        return
    with written_by(script) as (_folder, files):
        golden = [file for file in files if file.is_golden]
        inputs = [file for file in files if not file.is_golden]
        named = {plain(file.path.stem).removeprefix("input"): file for file in inputs}
        if all(plain(tensor.name) in named for tensor in spec.inputs):
            inputs = [named[plain(tensor.name)] for tensor in spec.inputs]
        if len(inputs) != len(spec.inputs):
            return
        tensors: dict[Key, GivenTensor] = {
            i: GivenTensor((file.shape,), Draw(values=file.array()), file.dtype) for i, file in enumerate(inputs)
        }
        golden = golden if len(golden) == len(spec.outputs) else []
        answers = tuple(file.array() for file in golden)
    yield GivenCase(Path(*script.parts[-2:]).as_posix(), tensors=tensors, golden=answers)


def learn(root: Path, spec: Spec) -> list[GivenCase]:
    """A few, of modest size. One that does not fit the OpDef is passed over."""
    found: dict[int | None, dict[str, GivenCase]] = {}
    for case in (*_from_script(root, spec), *from_programs(root, spec)):
        with contextlib.suppress(InputError):
            case = with_flags(spec, case, {})
            shapes = [tensor.shapes for tensor in case.tensors.values()]
            size = max((math.prod(shape) for own in shapes for shape in own or ()), default=0)
            is_modelled = all(t.dtype is None or find_dtype(t.dtype) for t in case.tensors.values())
            if is_modelled and size > 0 and (size <= _MOST_ELEMENTS or case.golden):
                arch = arch_named(case.where)
                found.setdefault(arch, {}).setdefault(repr((shapes, case.attrs)), replace(case, arch=arch))
    cases = [case for own in found.values() for case in list(own.values())[:_MOST_CASES]]
    return [replace(case, name=str(number), is_learned=True) for number, case in enumerate(cases, 1)]
