"""The cases of a list, and no others."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from opgen.verify.cases import Case
from opgen.verify.cases.data import Data


@dataclass(frozen=True)
class ListedCases:
    listed: Sequence[Case]
    data: Data

    def cases(self) -> Iterable[Case]:
        return self.listed

    def probe(self, cores: int) -> Case | None:
        return None

    def around(self, tile: int, cores: int) -> Iterable[Case]:
        return ()

    def inputs(self, case: Case, seed: int) -> dict[str, Any]:
        return self.data.inputs(case, seed)
