"""Rendered files as an exercise: with blanks, and a task sheet."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from opgen.base.errors import InputError
from opgen.exercise.blanks import SUFFIXES, blanks, places
from opgen.exercise.cutting import cut, with_dependants
from opgen.i18n import _, translate
from opgen.render.engine import render
from opgen.render.style import Style
from opgen.storage.file import File


def as_exercise(files: dict[str, File], context: Mapping[str, Any], style: Style, with_sheet: bool) -> dict[str, File]:
    texts = {
        path: file.data.decode() for path, file in files.items() if path.endswith(SUFFIXES) and "examples/" not in path
    }
    names = with_dependants(texts, style.blanks)
    if not names:
        raise InputError.at("--blank", _("this operator has no {0}. Choose other blanks.", ", ".join(style.blanks)))
    homes = {place.blank.name: path for path, text in texts.items() for place in places(text)}
    chosen = [blanks()[name].worded_for(texts.values()) for name in names]
    listed = {"blanks": [(blank, homes[blank.name]) for blank in chosen]}
    prompts = {blank.name: translate(blank.prompt, style.lang) for blank in chosen}
    sheet = render({"TASK.md": "exercise/TASK.md.j2"}, {**context, **listed}, style.templates) if with_sheet else {}
    return files | {path: File(cut(text, prompts).encode()) for path, text in texts.items()} | sheet
