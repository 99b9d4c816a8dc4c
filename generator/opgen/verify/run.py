"""`opgen run`: one call of an operator on the user's arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from opgen.base.errors import InputError, Problem, suggest
from opgen.cpu.findings import Faulty
from opgen.cpu.folder import Folder
from opgen.cpu.request import Options
from opgen.formula.reference import Array
from opgen.i18n import _
from opgen.report.verdict import CaseResult, Report
from opgen.spec.model import Spec
from opgen.spec.samples import attr_samples, column_attrs
from opgen.targets.dtypes import DTYPES
from opgen.verify.arrays import as_list, storage
from opgen.verify.operator.flags import given_attrs
from opgen.verify.operator.meaning import (
    Operator,
    declared_spec,
    specs_by_op,
    with_stored,
)
from opgen.verify.runners.built import BuiltFolder
from opgen.verify.runners.opdef import OpDefRunner


def _bind_inputs(spec: Spec, arrays: Mapping[str, list[Array]]) -> dict[str, Any]:
    known = [tensor.name for tensor in spec.inputs]
    problems = [
        Problem("--in", _("{0} has no input '{1}'. {2}", spec.op, name, suggest(name, known)))
        for name in arrays
        if name not in known
    ]
    inputs: dict[str, Any] = {}
    for tensor in spec.inputs:
        given = arrays.get(tensor.name, [])
        if not given and tensor.kind != "optional":
            problems.append(Problem("--in", _("input '{0}' is missing. Add --in {0}=FILE.npy.", tensor.name)))
        elif len(given) > 1 and tensor.kind != "dynamic":
            problems.append(Problem("--in", _("'{0}' is given twice, and only a dynamic input may be.", tensor.name)))
        inputs[tensor.name] = given if tensor.kind == "dynamic" else given[0] if given else None
    if problems:
        raise InputError(*problems)
    return inputs


def _takes(runner: OpDefRunner, inputs: Mapping[str, Any], attrs: Mapping[str, Any], converts: bool) -> bool:
    def fits(array: Array, dtype: str) -> bool:
        return array.dtype.name == dtype or (converts and array.dtype.kind == "f" and DTYPES[dtype].is_float)

    named = all(attrs.get(name, code) == code for name, code in column_attrs(runner.spec, runner.column).items())
    return named and all(
        fits(array, runner.column.dtypes[name]) for name, value in inputs.items() for array in as_list(value)
    )


def run_on_arrays(
    path: Path,
    arrays: Mapping[str, list[Array]],
    wanted: Sequence[str] = (),
    socs: Sequence[str] = (),
    dtypes: Sequence[str] = (),
    attrs: Sequence[str] = (),
    op_name: str | None = None,
    options: Options | None = None,
) -> tuple[Report, dict[str, list[Array]]]:
    """The outputs by name. bf16 comes back as float32. `wanted` names the outputs that must exist."""
    folder = Folder.find(path)
    report = Report(folder.root)
    try:
        built = BuiltFolder(folder)
        op = built.runnable_operator(op_name)
        stored = specs_by_op(folder.root).get(op.op)
        spec = (
            with_stored(declared_spec(op), stored).model_copy(update={"formula": None}) if stored else declared_spec(op)
        )
        outputs = [tensor.name for tensor in spec.outputs]
        if unknown := [name for name in wanted if name not in outputs]:
            raise InputError.at(
                "--out", _("{0} has no output '{1}'. {2}", op.op, unknown[0], suggest(unknown[0], outputs))
            )
        inputs, values = _bind_inputs(spec, arrays), given_attrs(spec, attrs)
        runners = built.some_runners(Operator(op, spec), socs, dtypes)
        runner = next(
            (b for converts in (False, bool(dtypes)) for b in runners if _takes(b, inputs, values, converts)), None
        )
        if runner is None:
            given = ", ".join(f"{name} {items[0].dtype.name}" for name, items in arrays.items())
            known = "; ".join(dict.fromkeys(", ".join(b.column.dtypes[t.name] for t in spec.inputs) for b in runners))
            raise InputError.at(
                "--in",
                _(
                    "the arrays are {0}, and {1} takes {2}. Save them so, or give --dtype to convert floats.",
                    given,
                    op.op,
                    known,
                ),
            )
        values = column_attrs(spec, runner.column) | values
        if missing := [attr.name for attr in spec.attrs if attr.default is None and attr.name not in values]:
            raise InputError.at("--attr", _("'{0}' has no default. Add --attr {0}=VALUE.", missing[0]))
        values = {attr.name: attr_samples(spec, attr)[0] for attr in spec.attrs} | values
        for name, value in inputs.items():
            with np.errstate(over="ignore"):
                items = [
                    array.astype(storage(DTYPES[runner.column.dtypes[name]]), copy=False) for array in as_list(value)
                ]
            inputs[name] = items if isinstance(value, list) else items[0] if items else None
        reply = runner.call(inputs, values, options or Options())
        report.add([*runner.kernel(frozenset(n for n, v in inputs.items() if v is None)).findings, *reply.findings])
    except Faulty as fault:
        report.add(fault.findings)
        return report, {}
    if reply.log and reply.outputs is not None:
        report.note(_("The operator printed:\n{0}", reply.log))
    results: dict[str, list[Array]] = {}
    for name, array in runner.arrays(reply):
        results.setdefault(name, []).append(array.astype(np.float32) if array.dtype.name == "bfloat16" else array)
    shapes = {name: items[0].shape for name, items in arrays.items()}
    ran = reply.outputs is not None
    report.cases.append(
        CaseResult(
            op.op,
            runner.chip.soc.name,
            runner.column.dtypes,
            shapes,
            values,
            "given",
            tuple(reply.findings),
            ran,
            False,
            reply.get("key"),
            reply.get("blocks", 0),
            reply.get("counts", {}),
        )
    )
    return report, results
