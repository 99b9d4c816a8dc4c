"""What a test is asked to do."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.verify.cases import CaseSource
from opgen.verify.oracles import Oracle
from opgen.verify.runners import Runner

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
    oracle: Callable[[Runner], Oracle] | None = None  # instead of the formula
    cases: Callable[[Runner], CaseSource] | None = None  # instead of those that opgen makes up

    def __post_init__(self) -> None:
        if self.shape is not None and math.prod(max(size, 1) for size in self.shape) > MAX_ELEMENTS:
            raise InputError.at("--shape", _("the limit is {0:,} elements.", MAX_ELEMENTS))
