"""What is wrong with an OpDef, or with the build files beside it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from opgen.base.errors import suggest
from opgen.cpu.definition import Definition
from opgen.cpu.findings import Finding, finding
from opgen.cpu.folder import Folder
from opgen.i18n import _
from opgen.spec.model import Spec
from opgen.spec.package_build import build_problems, default_problem
from opgen.targets.dtypes import shorts
from opgen.targets.socs import SOCS, find_chip
from opgen.verify.operator.meaning import column_of, declared_spec, is_modelled

# CANN builds for these too, but there are no tables for them.
_OTHER_SOCS = """ascend610 ascend610lite ascend910_96 ascend910_95 ascend910_55 ascend350 bs9sx1a bs9sx2a mc61am21a
    mc62 mc62cm12a mc32dm11a kirinx90 kirin9030"""


def definition_findings(op: Definition, folder: Folder, others: Sequence[Definition]) -> Iterator[Finding]:
    def at_op(rule: str, *details: object) -> Finding:
        return finding(rule, *details, file=op.file, line=op.line)

    if not op.configs:
        yield at_op("no-soc", op.op)
    if not op.has_tiling:
        yield at_op("no-tiling", op.op)
    if not op.params:
        yield at_op("not-modelled", _("operators that have no tensors"))
    if not op.has_infer_shape and op.params and any(p.slot == p.name for p in op.outputs):
        yield at_op("no-infer-shape", op.op)
    if op.uneven_formats:
        yield at_op("uneven-formats", ", ".join(dict.fromkeys(op.uneven_formats)))
    if op.shape_from_kernel:
        yield at_op("not-modelled", "OutputShapeDependOnCompute")
    yield from (at_op("package-build", problem.message) for problem in build_problems(declared_spec(op)))
    for attr in declared_spec(op).attrs:
        if problem := default_problem(attr):
            yield at_op("unwritable-default", attr.name, problem)
    for name in op.configs:
        if name not in SOCS and name not in _OTHER_SOCS.split():
            chip = find_chip(name)
            yield at_op("unknown-soc", name, _('Write "{0}".', chip.soc.name) if chip else suggest(name, SOCS))
    named = {name for other in others for name in other.configs}
    for file, line, built in folder.socs_built() if op.configs else ():
        families = {chip.soc.name if (chip := find_chip(name)) else name for name in built}
        if not families <= named or not set(op.configs) <= families:
            rule = "soc-not-built" if families <= named and families & set(op.configs) else "soc-mismatch"
            yield finding(rule, ", ".join(op.configs), ", ".join(built) or _("no SoC"), file=file, line=line)


def differences(op: Definition, stored: Spec) -> Iterator[Finding]:
    """What opgen.yaml promises and the OpDef does not."""
    lacking: list[str] = [entry.name for entry in stored.socs if entry.name not in op.configs]
    declared = [param.name for param in op.params] + [attr.name for attr in op.attrs]
    lacking += [
        name for name in [t.name for t in stored.tensors] + [a.name for a in stored.attrs] if name not in declared
    ]
    for entry in (entry for entry in stored.socs if entry.name in op.configs):
        own = [column_of(op, c).dtypes for c in op.configs[entry.name].combinations if is_modelled(c)]
        for column in stored.columns(entry):
            if not any(all(one.get(name, dtype) == dtype for name, dtype in column.dtypes.items()) for one in own):
                lacking.append(shorts(column.dtypes.values()))
    if lacking:
        yield finding("lacks-of-spec", op.op, ", ".join(dict.fromkeys(lacking)), file=op.file, line=op.line)
    for attr, own_attr in ((a, b) for a in stored.attrs for b in op.attrs if (a.name, a.type) == (b.name, b.type)):
        if None not in (attr.default, own_attr.default) and not _same(attr.default, own_attr.default):
            yield finding("other-default", attr.name, own_attr.default, attr.default, file=op.file, line=op.line)


def _same(a: Any, b: Any) -> bool:
    """An OpDef holds floats in 32 bits."""
    with np.errstate(over="ignore"):
        return a == b if isinstance(a, str | int) else np.array_equal(np.float32(a), np.float32(b), equal_nan=True)


def prevents_a_run(found: Finding) -> bool:
    """For a finding about the definition. The model does not use CANN's build, so what breaks that cannot stop it."""
    return found.is_error and found.code != "soc-mismatch" and found.rule != "package-build"
