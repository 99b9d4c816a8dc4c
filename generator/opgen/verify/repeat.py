"""The command that runs one case alone."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from opgen.targets.dtypes import DTYPES
from opgen.verify.cases import Case
from opgen.verify.runners import Runner
from opgen.verify.settings import Settings


def _listed(values: Iterable[Any]) -> str:
    return ",".join(map(str, values))


def _kept(settings: Settings) -> Iterator[tuple[str, object]]:
    """The flags that hold for every case."""
    yield from (("--formula", settings.formula), ("--broadcast", settings.broadcast), ("--seed", settings.seed or None))
    yield "--reference", settings.reference if isinstance(settings.reference, str) else None
    yield "--range", settings.span and _listed(settings.span)
    yield from (("--no-auto-sync", not settings.auto_sync), ("--harsh", settings.harsh))
    yield from (("-D", define) for define in settings.build.defines)
    yield from (("-I", folder) for folder in settings.build.includes)


def _column(runner: Runner) -> str:
    """The first tensor's dtype, and the others' where that leaves a choice."""
    (_first, lead), *others = runner.column.dtypes.items()
    alike = [c.dtypes for c in runner.spec.columns() if next(iter(c.dtypes.values())) == lead]
    varying = [(name, dtype) for name, dtype in others if any(column[name] != dtype for column in alike)]
    return _listed([DTYPES[lead].short, *(f"{name}={DTYPES[dtype].short}" for name, dtype in varying)])


def _own(runner: Runner, case: Case, settings: Settings) -> Iterator[tuple[str, object]]:
    is_listed = case.origin is not None and bool(case.origin.name)
    draws = {name: t.draw for name, t in settings.tensors.items() if t.draw} if is_listed else case.draws
    if case.origin and is_listed:
        yield from (
            ("--cases", settings.cases if isinstance(settings.cases, Path) else None),
            ("--case", case.origin.name),
        )
        yield from (("--attr", text) for text in settings.attrs)
        yield "--shape", _listed(settings.shape) if settings.shape is not None else None
        named = {name: t.shapes for name, t in settings.tensors.items() if t.shapes is not None}
    else:
        named = {tensor.name: case.shapes_of(tensor) for tensor in runner.spec.inputs}
        if len(set(named.values())) == 1 and not (case.lists or case.absent):
            yield "--shape", _listed(next(iter(case.shapes.values())))
            named = {}
        named |= case.outputs
        defaults = {attr.name: attr.default for attr in runner.spec.attrs} | dict(runner.fixed_attrs)
        yield from (("--attr", f"{name}={value}") for name, value in case.attrs.items() if value != defaults[name])
    for name, shapes in named.items():
        yield from (("--shape", f"{name}={text}") for text in [*map(_listed, shapes)] or ["none"])
    for name, draw in draws.items():
        if isinstance(draw.values, np.ndarray):
            yield "--values", f"{name}={_listed(draw.values.ravel().tolist())}"
        else:
            yield "--range", f"{name}={draw.low},{draw.high}"
    yield "--values", None if case.values == "ordinary" else case.values


def repeat_command(path: Path, runner: Runner, case: Case, settings: Settings) -> str:
    chip = runner.chip
    flags = [("--op", runner.spec.op if runner.has_siblings else None)]
    flags += [("--soc", chip.soc.name if chip == chip.soc.chip() else chip.name), ("--dtype", _column(runner))]
    words = ["opgen", "test", str(path)]
    for flag, value in (*flags, *_own(runner, case, settings), *_kept(settings)):
        words += [] if value is None or value is False else [flag] if value is True else [flag, str(value)]
    return shlex.join(words)
