"""What a test is asked to do."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from opgen.base.errors import InputError
from opgen.cpu.build_flags import BuildFlags
from opgen.i18n import _
from opgen.verify.cases.named import GivenTensor

MAX_ELEMENTS = 2**28


@dataclass(frozen=True)
class Settings:
    socs: Sequence[str] = ()
    dtypes: Sequence[str] = ()
    attrs: Sequence[str] = ()
    op: str | None = None
    formula: str | None = None
    broadcast: bool = False
    shape: tuple[int, ...] | None = None
    span: tuple[float, float] | None = None
    seed: int = 0
    auto_sync: bool = True
    harsh: bool = False
    examples: bool = False
    unit_tests: bool = False
    measure: bool = False  # keep each case's errors, for the accuracy table
    tensors: Mapping[str, GivenTensor] = field(default_factory=dict)  # what flags say of single tensors
    values: str = "ordinary"
    reference: str | Callable[..., Any] | None = None
    cases: Path | Sequence[Mapping[str, Any]] | None = None
    only_case: str | None = None
    build: BuildFlags = field(default_factory=BuildFlags)
    debug: bool = False
    warm: bool = False  # for the modelled time: the inputs start in L2

    def __post_init__(self) -> None:
        shapes = [self.shape or (), *(shape for tensor in self.tensors.values() for shape in tensor.shapes or ())]
        if any(math.prod(max(size, 1) for size in shape) > MAX_ELEMENTS for shape in shapes):
            raise InputError.at("--shape", _("the limit is {0:,} elements.", MAX_ELEMENTS))
        if self.debug and not (self.names_a_shape or self.only_case):
            raise InputError.at("--debug", _("this opens one case. Name it with --shape or --case."))

    @property
    def names_cases(self) -> bool:
        return self.names_a_shape or bool(self.cases)

    @property
    def names_a_shape(self) -> bool:
        return self.shape is not None or any(tensor.shapes is not None for tensor in self.tensors.values())
