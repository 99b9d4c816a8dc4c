"""Macros and include folders for an operator's own build."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from opgen.base.errors import InputError
from opgen.i18n import _

MACRO = re.compile(r"[A-Za-z_]\w*(\([\w, .]*\))?(=.*)?", re.ASCII)


@dataclass(frozen=True)
class BuildFlags:
    defines: tuple[str, ...] = ()
    includes: tuple[Path, ...] = ()

    @classmethod
    def given(cls, defines: Iterable[str], includes: Iterable[Path]) -> BuildFlags:
        flags = cls(
            tuple(define.strip() for define in defines), tuple(path.expanduser().absolute() for path in includes)
        )
        for define in (define for define in flags.defines if not MACRO.fullmatch(define)):
            raise InputError.at("-D", _("'{0}' is not a macro. Write NAME or NAME=VALUE.", define))
        for path in (path for path in flags.includes if not path.is_dir()):
            raise InputError.at("-I", _("there is no folder {0}.", path))
        return flags

    def over(self, other: BuildFlags) -> BuildFlags:
        by_name = {re.split("[=(]", define)[0]: define for define in (*other.defines, *self.defines)}
        return BuildFlags(tuple(by_name.values()), tuple(dict.fromkeys((*self.includes, *other.includes))))
