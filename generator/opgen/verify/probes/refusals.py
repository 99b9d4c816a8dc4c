"""Tiling must refuse the shapes and attributes that opgen.yaml rules out."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from opgen.cpu.findings import Finding, finding
from opgen.cpu.request import Options, Shape, Stage
from opgen.spec.binding import nodes_of
from opgen.spec.model import Attr
from opgen.spec.rules import allows
from opgen.verify.cases import Case
from opgen.verify.probes import Probe, shapes_text


def _has_no_value(probe: Probe, case: Case) -> bool:
    trial = probe.trial
    try:
        trial.oracle_for(case).expected(trial.data.inputs(case, trial.seed, (1, 2)), case.attrs, {})
    except (ValueError, IndexError):
        return True
    return False


def _unfitting(probe: Probe) -> Iterator[Case]:
    """Each input in turn is short in its last axis, or in its first, or empty."""
    case = probe.case
    for name, shape in probe.free.items() if len(probe.free) > 1 else ():
        shorter = [(*shape[:-1], shape[-1] // 2), (shape[0] // 2, *shape[1:]), (0, *shape[1:])] if shape else []
        changed = (replace(case, shapes={**case.shapes, name: short}) for short in dict.fromkeys(shorter))
        yield from (one for one in changed if _has_no_value(probe, one))


def _no_such_axes(probe: Probe, attr: Attr) -> list[Any]:
    if attr.name not in [n.value.axis for n in nodes_of(probe.runner.spec, "reduce")]:
        return []
    rank = len(probe.whole)
    values = [rank, -rank - 1] if attr.type == "int" else [[rank], [-rank - 1], [rank - 1, -1]]
    return [v for v in values if _has_no_value(probe, replace(probe.case, attrs={**probe.case.attrs, attr.name: v}))]


def _ruled_out(attr: Attr) -> list[Any]:
    bounds = [] if attr.type.startswith("list") else [*(attr.range or ()), *(attr.choices or ())]
    if attr.type == "string":
        return [f"{choice}x" for choice in bounds[:1]]
    ends = [math.floor(end) + step for end in bounds if abs(end) < 2**24 for step in (-1, 1)]
    refused = [attr.typed(value) for value in ends if attr.type != "bool" and not allows(attr, value)]
    return sorted({*refused[:1], *refused[-1:]})


def refusals(probe: Probe, usual: Mapping[str, Shape | None]) -> Iterator[Finding]:
    """`usual` has the outputs of the probe's own case. A caller may pass those, or ones like the first input."""
    runner, case = probe.runner, probe.case
    op, alone = runner.definition, Options(skips_infer=True)  # an aclnn call need not run InferShape
    known = {name: [shape] for name, shape in usual.items() if shape is not None}
    for short in _unfitting(probe):
        inputs = probe.trial.data.inputs(short, probe.trial.seed)
        reply = runner.call(inputs, short.attrs, alone, known)
        if reply.get("key") is None and runner.assumed_shapes(inputs, short.attrs) != usual:
            reply = runner.call(inputs, short.attrs, alone, {})
        shapes = shapes_text({name: short.shapes[name] for name in probe.free})
        if overrun := next((found for found in reply.findings if found.rule == "past-tensor"), None):
            yield finding("accepts-and-overruns", shapes, overrun.details[4], file=overrun.file, line=overrun.line)
        elif reply.get("key") is not None:
            yield finding("accepts-too-much", shapes, file=op.file, line=op.line)
    for attr in runner.spec.attrs:
        for value in (*_ruled_out(attr), *_no_such_axes(probe, attr)):
            other = replace(probe, case=replace(case, attrs={**case.attrs, attr.name: value}))
            if other.ask({}, Stage.TILE, known, skips_infer=True).get("key") is not None:
                yield finding("accepts-too-much", f"{attr.name} = {value}", file=op.file, line=op.line)
