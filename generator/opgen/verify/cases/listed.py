"""Named cases, and after them those of another source."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from opgen.verify.cases import Case, CaseSource


@dataclass(frozen=True)
class ListedCases:
    listed: Sequence[Case]
    rest: CaseSource
    only: bool  # the rest serves only with its witnesses, or when the host refuses all that the folder had

    def cases(self) -> Iterable[Case]:
        return [*self.listed, *(() if self.only else self.rest.cases())]

    def probe(self, cores: int) -> Case | None:
        return None if self.only else self.rest.probe(cores)

    def around(self, tile: int, cores: int) -> Iterable[Case]:
        return self.rest.around(tile, cores)

    def others(self) -> Iterable[Iterable[Case]]:
        if not self.only:
            return self.rest.others()
        return () if any(case.is_demanded for case in self.listed) else [self.rest.witnesses(), *self.rest.others()]

    def extremes(self, passed: Sequence[Case]) -> Iterable[Case]:
        return () if self.only else self.rest.extremes([case for case in passed if case.origin is None])

    def near(self, numbers: Sequence[int], deep: bool) -> Iterable[Case]:
        return () if self.only else self.rest.near(numbers, deep)

    def witnesses(self) -> Iterable[Case]:
        return self.rest.witnesses()
