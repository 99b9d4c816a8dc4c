"""What can be wrong with the spec of a graph-only operator."""

from __future__ import annotations

from opgen.i18n import _
from opgen.spec import names, rules
from opgen.spec.model import ALL_DTYPES, Spec


def graph_faults(spec: Spec) -> rules.Faults:
    if problem := names.op_problem(spec.op, has_kernel=False):
        yield ("op",), problem
    plain = Spec(op=spec.op, inputs=spec.inputs, outputs=spec.outputs)
    for key in ("socs", "broadcast", "formula", "elementwise", "tiling"):
        if getattr(spec, key) != getattr(plain, key):
            yield (key,), _("a graph-only operator has no kernel, and so no {0}. Remove it.", key)
    if not spec.outputs:
        yield ("outputs",), _("a graph needs an output to run. Add one.")
    for at, tensor in rules.located(spec):
        if tensor.dtypes != (ALL_DTYPES,):
            yield from rules.unknown_dtypes((*at, "dtypes"), tensor.dtypes)
        yield from rules.unknown_formats((*at, "formats"), tensor.formats)
    for side in ("inputs", "outputs", "attrs", "subgraphs"):
        declared = [item.name for item in getattr(spec, side)]
        for i, name in enumerate(declared):
            if problem := names.identifier_problem(name):
                yield (side, i, "name"), problem
            elif name in declared[:i]:
                yield (side, i, "name"), _("there are two {0} named '{1}'. Rename one.", side, name)
    yield from rules.attr_faults(spec)
