"""The language that this run answers in."""

from __future__ import annotations

import locale
import os
from pathlib import Path

from opgen.base.errors import InputError
from opgen.i18n import _, translate

_chosen = ""


def _of_locale() -> str:
    # The variables come first, because the locale that they name need not be installed.
    names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.getlocale()[0] or ""
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def choose(asked: str | None = None, *folders: Path) -> str:
    """What was asked for, else Chinese for folders that were written in it, else the locale's."""
    global _chosen
    if asked:
        if not (name := asked.strip().lower()).startswith(("zh", "chinese", "en")):
            raise InputError.at("--lang", _("there is no language '{0}'. Give en or zh.", asked))
        _chosen = "en" if name.startswith("en") else "zh"
    elif folders:
        from opgen.storage.record import written_in_chinese

        _chosen = "zh" if all(map(written_in_chinese, folders)) else _of_locale()
    else:
        _chosen = _of_locale()
    return _chosen


def say(message: str, *parts: object) -> str:
    return translate(_(message, *parts) if parts else message, _chosen or "en")
