"""Questions that no case with a reference can ask. Each starts from a case that has passed, and changes it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from opgen.cpu.request import Options, Reply, Shape, Stage
from opgen.verify.cases import Case
from opgen.verify.runners import Known
from opgen.verify.runners.opdef import OpDefRunner, Sized
from opgen.verify.trial import Trial


@dataclass(frozen=True)
class Probe:
    trial: Trial
    runner: OpDefRunner
    case: Case

    @property
    def free(self) -> dict[str, Shape]:
        """The inputs whose values the host never sees."""
        tensors = (t for t in self.runner.spec.inputs if not (t.single or t.value_depend or t.kind == "dynamic"))
        return {t.name: self.case.shapes[t.name] for t in tensors if t.name not in self.case.absent}

    @property
    def whole(self) -> Shape:
        return max(self.free.values(), key=lambda shape: (math.prod(shape), len(shape)), default=())

    def with_first_axis(self, *sizes: int) -> dict[str, Shape]:
        """The inputs that have the first axis of the largest, with these sizes in its place."""
        spanning = (n for n, shape in self.free.items() if (len(shape), shape[:1]) == (len(self.whole), self.whole[:1]))
        return {name: (*sizes, *self.free[name][1:]) for name in spanning}

    def grown(self, elements: int) -> dict[str, Shape]:
        """So that the largest input has more than so many."""
        return self.with_first_axis(elements // math.prod(self.whole[1:]) + 1)

    def ask(self, shapes: Mapping[str, Shape], stage: Stage, known: Known | None = None, **options: Any) -> Reply:
        """No tensor has values, apart from those that the host reads."""
        sized = {name: Sized(shape) for name, shape in {**self.free, **shapes}.items()}
        small = replace(self.case, absent=self.case.absent | sized.keys(), values="ordinary")
        inputs = self.trial.data.inputs(small, self.trial.seed, (1, 2))
        return self.runner.call(inputs | sized, self.case.attrs, Options(**options), known or {}, stage)


def shapes_text(shapes: Mapping[str, Shape]) -> str:
    return ", ".join(f"{name} {shape}" for name, shape in shapes.items())
