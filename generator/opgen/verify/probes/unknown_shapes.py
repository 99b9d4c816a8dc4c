"""A dynamic graph calls InferShape with -1 for an unknown size, and with (-2,) for an unknown rank.

What depends on them is learned from the operator's own answers for two known shapes.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from opgen.cpu.findings import Finding, finding
from opgen.cpu.request import Shape, Stage
from opgen.i18n import _
from opgen.verify.probes import Probe, shapes_text

_UNKNOWN_RANK = (-2,)


def _keeps_unknown(got: Shape, one: Shape, other: Shape) -> bool:
    if got == _UNKNOWN_RANK or len(one) != len(other):
        return got == _UNKNOWN_RANK
    return len(got) == len(one) and all(g == -1 or g == a == b for g, a, b in zip(got, one, other, strict=True))


def unknown_shapes(probe: Probe, usual: Mapping[str, Shape | None]) -> Iterator[Finding]:
    """`usual` is what InferShape gave for the probe's own case."""
    op = probe.runner.definition

    def inferred(shapes: Mapping[str, Shape]) -> list[Shape] | None:
        found = probe.ask(shapes, Stage.INFER).get("inferred_shapes")
        return None if found is None or None in found else [tuple(shape) for shape in found]

    def mishandled(shapes: Mapping[str, Shape], got: object) -> Finding:
        how = _("fails") if got is None else _("gives {0}", ", ".join(map(str, got)) if isinstance(got, list) else got)
        return finding("unknown-shape", shapes_text(shapes), how, file=op.file, line=op.line)

    known = [shape for shape in usual.values() if shape is not None]
    first, unknown = probe.whole[0], probe.with_first_axis(-1)
    if len(known) < len(usual) or (longer := inferred(probe.with_first_axis(2 * first))) is None:
        return
    got = inferred(unknown)
    if got is None or not all(map(_keeps_unknown, got, known, longer)):
        yield mishandled(unknown, got)
    elif len(unknown) > 1 and inferred(one := dict([*unknown.items()][:1])) is None:  # -1 conflicts with no size
        yield mishandled({**probe.with_first_axis(first), **one}, None)
    elif deeper := inferred(probe.with_first_axis(2, first)):
        got = inferred(no_rank := dict.fromkeys(unknown, _UNKNOWN_RANK))
        ranks = zip(got or (), known, deeper, strict=False)
        if got is None or any(len(a) != len(b) and own != _UNKNOWN_RANK for own, a, b in ranks):
            yield mishandled(no_rank, got)
