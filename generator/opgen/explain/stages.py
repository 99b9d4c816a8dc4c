"""The stages that one call of a generated operator goes through."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from opgen.formula.along.table import ALONG
from opgen.formula.reference import known_of
from opgen.i18n import _
from opgen.spec.binding import bind
from opgen.spec.model import Column, Spec
from opgen.stages.choice import runs_in_stages
from opgen.stages.products import Inputs
from opgen.stages.staging import staging


@dataclass(frozen=True)
class Described:
    round: int  # the cores wait for each other between rounds
    reads: list[str]
    writes: str
    in_workspace: bool
    reduces: bool
    formula: str
    along: str = ""  # what it does along an axis


def stages_of(spec: Spec, column: Column, inputs: Mapping[str, Any], attrs: Mapping[str, Any]) -> tuple[Described, ...]:
    if not runs_in_stages(spec):
        return ()
    typed, known = bind(spec, column), known_of({**attrs, **inputs})
    stages = [stage for stage in staging(typed, Inputs.of(spec), dict(typed.notes)).stages if known.of(stage.runs)]
    rounds = sorted({stage.round for stage in stages})
    return tuple(
        Described(
            rounds.index(stage.round) + 1,
            list(dict.fromkeys(s.memory.name for s in stage.sources if s.memory.kind != "iota" and known.of(s.needed))),
            stage.target.memory.name,
            stage.target.memory.kind == "workspace",
            stage.fold is not None,
            stage.text,
            stage.along.op if stage.along else "",
        )
        for stage in stages
    )


def in_words(stages: Sequence[Described]) -> dict[str, str]:
    def words(stage: Described) -> str:
        target = _("{0} in the workspace", stage.writes) if stage.in_workspace else stage.writes
        reads = ", ".join(stage.reads)
        if stage.along in ALONG:
            return _(ALONG[stage.along].does, stage.round, reads, target)
        if stage.along:
            return _("round {0}: multiplies {1} on the cube, into {2}", stage.round, reads, target)
        if stage.reduces:
            return _("round {0}: reduces {1} to {2}", stage.round, reads, target)
        return (
            _("round {0}: from {1} to {2}", stage.round, reads, target)
            if reads
            else _("round {0}: fills {1}", stage.round, target)
        )

    return {_("Stage {0}", number): words(stage) for number, stage in enumerate(stages, 1)}
