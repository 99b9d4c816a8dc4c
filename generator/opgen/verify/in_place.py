"""Some operators work in place without saying so in their OpDef. Their callers pass one tensor as input and output."""

from __future__ import annotations

from opgen.cpu.findings import Finding, finding
from opgen.cpu.request import Reply
from opgen.spec.model import Spec

_SIGNS = ("writes-input", "unwritten-output")


def unless_in_place(spec: Spec, reply: Reply, has_meaning: bool) -> list[Finding]:
    """The reply's findings, without blame for what such a call would explain."""
    reach = {one.port: (one.end, one.size) for one in reply.reach}
    written, unwritten = (next((f for f in reply.findings if f.rule == rule), None) for rule in _SIGNS)
    rest = [found for found in reply.findings if found.rule not in _SIGNS]
    if written and (idle := [t.name for t in spec.outputs if reach.get(t.name, (1, 0))[0] == 0]):
        return [*rest, finding("guessed-apart", written.details[1], idle[0], file=written.file, line=written.line)]
    if has_meaning:
        return reply.findings
    end, size = reach.get(unwritten.details[0], (0, 0)) if unwritten else (0, 0)
    touched = [t.name for t in spec.inputs if reach.get(t.name, (0, 0))[0] > 0]
    if unwritten and end and touched and (idle := [t.name for t in spec.inputs if reach.get(t.name) == (0, size)]):
        return [*rest, finding("guessed-apart", idle[0], unwritten.details[0])]
    return [found.under("may-work-in-place") if found.rule == "writes-input" else found for found in reply.findings]
