"""Every error that a user can cause. The command line has the one handler."""

from __future__ import annotations

import contextlib
import difflib
import errno
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from opgen.i18n import _, joined

# What the machine ran short of, or failed at, whatever it was given.
MACHINE_ERRORS: tuple[int, ...] = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS)
MACHINE_ERRORS += (errno.ENOMEM, errno.EAGAIN, errno.EMFILE, errno.ENFILE)
# Python gives the system's words only in English.
_USUAL_ERRORS: dict[int | None, str] = {
    errno.ENOENT: _("No such file or directory."),
    errno.EACCES: _("Permission denied."),
    errno.EISDIR: _("Is a directory."),
    errno.ENOTDIR: _("Not a directory."),
    errno.ENOSPC: _("No space left on device."),
}


@dataclass(frozen=True)
class Problem:
    where: str
    message: str

    @property
    def text(self) -> str:
        return joined(": ", (self.where, self.message))

    def __str__(self) -> str:
        return str(self.text)


class OpgenError(Exception):
    exit_code = 2

    @property
    def text(self) -> str:
        """What `str` gives, in the form that can be translated."""
        return self.args[0] if self.args else ""


class InputError(OpgenError):
    """Bad input. It carries every problem found, so that one run shows them all."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__(joined("\n", (problem.text for problem in self.problems)))

    @classmethod
    def at(cls, where: object, message: str) -> InputError:
        return cls(Problem(str(where), message))

    @classmethod
    def from_system(cls, error: OSError) -> InputError:
        return cls.at(error.filename or "", _USUAL_ERRORS.get(error.errno) or f"{error.strerror or error}.")


class CannotJudge(OpgenError):
    """Nothing is known to be wrong with the operator, but it could not be run."""

    exit_code = 3


def out_of_memory() -> CannotJudge:
    return CannotJudge(_("this machine has too little memory for that. Free some, or give a smaller --shape."))


@contextlib.contextmanager
def system_errors(judging: Callable[[], bool] = lambda: True) -> Iterator[None]:
    """Turns the system's errors into opgen's. While `judging`, a machine that falls short leaves no verdict."""
    try:
        yield
    except BrokenPipeError:
        raise
    except MemoryError:
        raise out_of_memory() from None
    except OSError as error:
        if judging() and error.errno in MACHINE_ERRORS:
            raise CannotJudge(_("{0} That is no fault of the operator.", InputError.from_system(error).text)) from None
        raise InputError.from_system(error) from None
    except (ImportError, RuntimeError) as error:  # how Python says that a library or a thread's stack found no room
        if not any(words in str(error) for words in ("failed to map segment", "can't start new thread")):
            raise
        raise out_of_memory() from None


def suggest(word: str, known: Iterable[str]) -> str:
    """The fix for a word that is not among the known ones."""
    options = list(known)
    by_lower = {option.lower(): option for option in options}
    word = word.lower()[:80]
    close = [k for k in by_lower if sorted(k) == sorted(word)] or difflib.get_close_matches(word, by_lower, n=1)
    listing = _("Known: {0}.", ", ".join(options)) if 0 < len(options) <= 16 else ""
    return _("Did you mean '{0}'? {1}", by_lower[close[0]], listing).strip() if close else listing
