"""`opgen run`: one call of an operator on the user's arrays."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from opgen.base.errors import InputError, Problem, suggest
from opgen.cpu.findings import Faulty
from opgen.cpu.folder import Folder
from opgen.cpu.request import Array, Options, Shape
from opgen.formula.reference import known_of
from opgen.i18n import _
from opgen.report.verdict import Report
from opgen.spec.binding import is_staged
from opgen.spec.calls import Call, ShapeRule
from opgen.spec.model import Spec
from opgen.spec.samples import column_attrs
from opgen.targets.dtypes import DTYPES, DType
from opgen.verify.arrays import storage
from opgen.verify.blame import Seen, verdict
from opgen.verify.cases import Guess
from opgen.verify.cases.named import GivenCase, GivenTensor, Key
from opgen.verify.given.binding import by_name
from opgen.verify.operator.flags import given_attrs
from opgen.verify.operator.meaning import make_operator, specs_by_op
from opgen.verify.oracles import Oracle, Unanswered
from opgen.verify.oracles.arrays import ArrayOracle
from opgen.verify.runners.built import BuiltFolder
from opgen.verify.runners.opdef import OpDefRunner
from opgen.verify.settings import Settings
from opgen.verify.task import Task

Given = Mapping[str, Sequence[Array | Path]]  # a path is that of raw bytes, in the tensor's dtype


def _check_names(spec: Spec, arrays: Given, outputs: Mapping[str, Sequence[str]]) -> None:
    """`outputs` has the names that each flag gives."""
    inputs, made = [tensor.name for tensor in spec.inputs], [tensor.name for tensor in spec.outputs]
    problems = [
        Problem("--in", _("{0} has no input '{1}'. {2}", spec.op, name, suggest(name, inputs)))
        for name in arrays
        if name not in inputs
    ]
    for flag, name in ((flag, name) for flag, names in outputs.items() for name in names if name not in made):
        problems.append(Problem(flag, _("{0} has no output '{1}'. {2}", spec.op, name, suggest(name, made))))
    for tensor in spec.inputs:
        given = arrays.get(tensor.name, [])
        if not given and tensor.kind != "optional":
            problems.append(Problem("--in", _("input '{0}' is missing. Add --in {0}=FILE.npy.", tensor.name)))
        elif len(given) > 1 and tensor.kind != "dynamic":
            problems.append(Problem("--in", _("'{0}' is given twice, and only a dynamic input may be.", tensor.name)))
    if problems:
        raise InputError(*problems)


def _raw(path: Path, dtype: DType, shape: Shape | None) -> Array:
    """With no shape, it has one axis."""
    size = path.stat().st_size
    shape = (size // dtype.size,) if shape is None else shape
    if size != math.prod(shape) * dtype.size:
        wanted = math.prod(shape) * dtype.size
        raise InputError.at(
            path, _("the file has {0} bytes, and {1} of shape {2} takes {3}.", size, dtype.short, shape, wanted)
        )
    return np.fromfile(path, storage(dtype)).reshape(shape)


class _Arrays:
    """The user's files, as one column would read them."""

    def __init__(self, spec: Spec, settings: Settings, arrays: Given) -> None:
        self.arrays, self.bare, self.inputs = arrays, settings.shape, [tensor.name for tensor in spec.inputs]
        self.stated = by_name(spec, GivenCase("--shape", tensors=settings.tensors))

    def shape(self, name: str, item: int) -> Shape | None:
        shapes = self.stated.get(name, GivenTensor()).shapes or ()
        return shapes[min(item, len(shapes) - 1)] if shapes else self.bare if name in self.inputs else None

    def fit(self, runner: OpDefRunner, converts: bool) -> bool:
        def fits(given: Array | Path, dtype: DType, shape: Shape | None) -> bool:
            if isinstance(given, Path):
                return shape is None or given.stat().st_size == math.prod(shape) * dtype.size
            return given.dtype.name == dtype.name or (converts and given.dtype.kind == "f" and dtype.is_float)

        return all(
            fits(given, DTYPES[runner.column.dtypes[name]], self.shape(name, i))
            for name, items in self.arrays.items()
            for i, given in enumerate(items)
        )

    def read(self, runner: OpDefRunner, converts: bool = True) -> dict[str, list[Array]]:
        def one(name: str, item: int, given: Array | Path) -> Array:
            dtype, shape = DTYPES[runner.column.dtypes[name]], self.shape(name, item)
            if isinstance(given, Path):
                return _raw(given, dtype, shape)
            if name in self.stated and shape is not None and shape != given.shape:
                raise InputError.at("--shape", _("the file of {0} has the shape {1}.", name, given.shape))
            with np.errstate(over="ignore"):
                return given.astype(storage(dtype), copy=False) if converts else given

        return {name: [one(name, i, given) for i, given in enumerate(items)] for name, items in self.arrays.items()}


def _runner_for(files: _Arrays, runners: Sequence[OpDefRunner], settings: Settings) -> OpDefRunner:
    spec = runners[0].spec
    attrs = given_attrs(spec, settings.attrs)
    named = [r for r in runners if all(attrs.get(k, code) == code for k, code in column_attrs(spec, r.column).items())]
    fitting = [r for r in named if files.fit(r, False)] or [r for r in named if settings.dtypes and files.fit(r, True)]
    choices = dict.fromkeys(", ".join(r.column.dtypes[name] for name in files.arrays) for r in fitting)
    if len(choices) > 1 and any(isinstance(given, Path) for items in files.arrays.values() for given in items):
        raise InputError.at("--in", _("raw bytes may be any of: {0}. Say which with --dtype.", "; ".join(choices)))
    if fitting:
        return fitting[0]
    files.read(runners[0], False)  # a raw file of the wrong length has its own message
    given = ", ".join(f"{n} {getattr(items[0], 'dtype', '.bin')}" for n, items in files.arrays.items())
    known = "; ".join(dict.fromkeys(", ".join(r.column.dtypes[t.name] for t in spec.inputs) for r in runners))
    why = _(
        "the arrays are {0}, and {1} takes {2}. Save them so, or give --dtype to convert floats.", given, spec.op, known
    )
    raise InputError.at("--in", why)


def _call(
    runner: OpDefRunner, task: Task, arrays: Mapping[str, list[Array]], oracle: Oracle | None, report: Report
) -> dict[str, list[Array]]:
    spec, trial = runner.spec, task.trial(runner)
    stated = {*given_attrs(spec, task.settings.attrs), *column_attrs(spec, runner.column)}
    if missing := [attr.name for attr in spec.attrs if attr.default is None and attr.name not in stated]:
        raise InputError.at("--attr", _("'{0}' has no default. Add --attr {0}=VALUE.", missing[0]))
    trial = replace(trial, oracle_for=lambda _case: oracle) if oracle else trial
    inputs: dict[str, Any] = {
        t.name: arrays.get(t.name, []) if t.kind == "dynamic" else next(iter(arrays.get(t.name, ())), None)
        for t in spec.inputs
    }
    (case,) = trial.source.cases()
    case = replace(case, guesses={kind: names for kind, names in case.guesses.items() if kind is Guess.OUTPUTS})
    run = trial.run(case, Options(task.settings.auto_sync), inputs)
    seen = Seen.of(runner, run, trial.judged(run))
    result = verdict(seen, True, lambda: [seen]) if None in seen.inferred.values() else seen.result
    report.cases.append(replace(result, values="given"))
    report.add([*runner.kernel(case.absent).findings, *result.findings])
    if run.reply.log and run.reply.outputs is not None:
        report.note(_("The operator printed:\n{0}", run.reply.log))
    results: dict[str, list[Array]] = {}
    for name, array in runner.arrays(run.reply):
        results.setdefault(name, []).append(array)
    return results


def _parts(spec: Spec, inputs: Mapping[str, list[Array]], settings: Settings) -> dict[Key, GivenTensor]:
    """A caller says how many items a dynamic output has, and here the formula does. The host refuses what it cannot."""
    lists = [tensor.name for tensor in spec.outputs if tensor.kind == "dynamic"]
    if not (lists and is_staged(spec)):
        return {}
    values = {attr.name: attr.default for attr in spec.attrs} | given_attrs(spec, settings.attrs)
    arrays = {
        t.name: inputs.get(t.name, []) if t.kind == "dynamic" else inputs.get(t.name, [None])[0] for t in spec.inputs
    }
    known = known_of(values | arrays)
    try:
        found = {} if None in values.values() else ShapeRule(spec).outputs(Call(known.shapes, known.values))
    except ValueError:
        return {}
    return {name: GivenTensor(tuple(shapes)) for name, shapes in found.items() if name in lists}


def run_on_arrays(
    path: Path, arrays: Given, wanted: Sequence[str] = (), settings: Settings | None = None, expect: Given | None = None
) -> tuple[Report, dict[str, list[Array]]]:
    """The outputs by name. `wanted` names those that must exist, and `expect` what some of them should be."""
    settings, expect = settings or Settings(), expect or {}
    folder = Folder(Folder.find(path).root, settings.build)
    report = Report(folder.root)
    try:
        built = BuiltFolder(folder)
        op = built.runnable_operator(settings.op)
        stored = specs_by_op(folder.root).get(op.op)
        plain = stored and stored.model_copy(update={"formula": None, "reference": None})
        operator = make_operator(op, plain, None, has_reference=True)
        _check_names(operator.spec, arrays, {"--out": wanted, "--expect": list(expect)})
        files = _Arrays(operator.spec, settings, arrays)
        runner = _runner_for(files, built.some_runners(operator, settings.socs, settings.dtypes), settings)
        inputs, golden = files.read(runner), _Arrays(operator.spec, settings, expect).read(runner, False)
        shapes: dict[Key, GivenTensor] = {t.name: GivenTensor(()) for t in operator.spec.inputs}
        shapes |= {name: GivenTensor(tuple(array.shape for array in items)) for name, items in inputs.items()}
        shapes |= _parts(stored, inputs, settings) if stored else {}
        task = Task(operator.spec, settings, given=[GivenCase("--in", tensors=shapes)])
        oracle = ArrayOracle(golden, runner.column) if golden else None
        return report, _call(runner, task, inputs, oracle, report)
    except Faulty as fault:
        report.add(fault.findings)
    except Unanswered as unanswered:
        report.add([unanswered.finding])
    return report, {}
