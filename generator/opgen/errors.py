"""Every error that a user can cause. The command line has the one handler."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    where: str
    message: str

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


class OpgenError(Exception):
    exit_code = 2


class InputError(OpgenError):
    """Bad input. It carries every problem found, so that one run shows them all."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__("\n".join(map(str, self.problems)))

    @classmethod
    def at(cls, where: object, message: str) -> InputError:
        return cls(Problem(str(where), message))

    @classmethod
    def from_system(cls, error: OSError) -> InputError:
        return cls.at(error.filename or "", f"{error.strerror or error}.")


class CannotJudge(OpgenError):
    """Nothing is known to be wrong with the operator, but it could not be run."""

    exit_code = 3


def suggest(word: str, known: Iterable[str]) -> str:
    """The fix for a word that is not among the known ones."""
    options = list(known)
    by_lower = {option.lower(): option for option in options}
    word = word.lower()[:80]
    close = [k for k in by_lower if sorted(k) == sorted(word)] or difflib.get_close_matches(word, by_lower, n=1)
    listing = f"Known: {', '.join(options)}." if 0 < len(options) <= 16 else ""
    return f"Did you mean '{by_lower[close[0]]}'? {listing}".strip() if close else listing
