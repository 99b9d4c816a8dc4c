"""Sizes too large to compute. A dry run of the kernel only notes where its copies reach."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from opgen.cpu.findings import Finding, finding
from opgen.cpu.request import Reply, Stage
from opgen.i18n import _
from opgen.verify.probes import Probe, shapes_text

_MANY, _MODEST = 2**27, 2**21
_PAST = (2**32 + 2**20, 2**31 + 2**20)


def too_many_blocks(probe: Probe, most: int) -> list[Finding]:
    """For a kernel with SyncAll, whose tiling may add blocks without end."""
    shapes = probe.grown(_MANY)
    if probe.ask(shapes, Stage.TILE).get("blocks", 0) <= most:
        return []
    found = (f for f in probe.ask(shapes, Stage.RUN, dry=True).findings if f.rule.startswith("sync-all-too-many"))
    return [f.with_more(_("Seen with the shapes {0}.", shapes_text(shapes))) for f in found]


def _fault(reply: Reply) -> str | None:
    if errors := [found for found in reply.findings if found.is_error]:
        return errors[0].message
    short = next((one for one in reply.reach if one.end < one.size), None)
    return short and _("The kernel reaches only byte {1:,} of {0}, which has {2:,}.", *short)


def wrapped_sizes(probe: Probe, note: Callable[[str], None]) -> Iterator[Finding]:
    """The last cores run first, and the run ends when every tensor's end has been reached."""

    def run(elements: int) -> Reply:
        return probe.ask(probe.grown(elements), Stage.RUN, dry=True, reverse_blocks=True)

    if _fault(run(_MODEST)):  # it cannot run dry, or does not use the whole of its tensors
        return
    for elements in _PAST:
        reply = run(elements)
        rules = {found.rule for found in reply.findings}
        if rules & {"timeout", "too-slow", "out-of-memory"}:
            return note(_("A size past 2^31 was not judged: its run took too long, or too much address space."))
        if "host-refuses" not in rules:
            if fault := _fault(reply):
                yield finding("wraps-at-32-bits", shapes_text(probe.grown(elements)), fault)
            return
