"""Updates operators whose code is of an earlier generation, which cannot be merged line by line with today's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.render.style import Style
from opgen.spec.model import Spec
from opgen.storage import writer
from opgen.storage.edits import LostName, lost_names, same_code, text_of
from opgen.storage.file import File
from opgen.storage.merge import Update, plan_update
from opgen.storage.record import FIRST_GENERATION, RECORD, Record, current_generation
from opgen.workflow.ownership import files_by_spec, is_coupled


def refuse_newer(root: Path, record: Record) -> None:
    if record.generation > current_generation():
        raise InputError.at(root / RECORD, _("a newer opgen generated this code. Upgrade opgen."))


def is_older(root: Path) -> bool:
    """Whether any of a folder's code is of an earlier generation."""
    record = writer.recorded(root)
    return _generation(record, list(record.files)) < current_generation()


def _generation(record: Record, paths: Sequence[str]) -> int:
    recorded = (record.generation_of(path) for path in paths if is_coupled(path) and path in record.files)
    return min(recorded, default=current_generation())


def with_first_skeletons(style: Style, specs: Mapping[str, Spec], record: Record) -> Style:
    """In the first generation every skeleton was elementwise, and its spec does not say so."""
    first = [
        name
        for name, paths in files_by_spec(specs, style, record.files).items()
        if _generation(record, paths) == FIRST_GENERATION and specs[name].formula is None and not specs[name].graph_only
    ]
    silent = (name for name, spec in specs.items() if "elementwise" not in spec.model_fields_set)
    return replace(style, elementwise=tuple(name for name in silent if name in (*style.elementwise, *first)))


def as_meant(specs: Mapping[str, Spec], style: Style) -> dict[str, Spec]:
    """Those skeletons stay elementwise unless their spec now gives a formula or an output's shape."""

    def is_silent(spec: Spec) -> bool:
        return spec.formula is None and not spec.graph_only and all(output.shape is None for output in spec.outputs)

    return {
        name: spec.model_copy(update={"elementwise": True}) if name in style.elementwise and is_silent(spec) else spec
        for name, spec in specs.items()
    }


def _has_own_code(root: Path, path: str, old: Record, files: Mapping[str, File]) -> bool:
    """A file that was deleted counts, since its code may have moved to another."""
    saved = writer.current(root / path)
    known = (old.files[path].encode() if path in old.files else None, files[path].data if path in files else None)
    return not any(same_code(saved, data) for data in known)


def _lost_names(update: Update, paths: Sequence[str], old: Record, files: Mapping[str, File]) -> list[LostName]:
    new = {path: text_of(files[path].data) for path in paths if path in files}
    merged = {path: text_of(data) for path in new if (data := update.after(path)) and path not in update.conflicts}
    return lost_names((old.files[path] for path in paths if path in old.files), new, merged)


def plan_operators(
    root: Path, specs: Mapping[str, Spec], style: Style, old: Record, files: Mapping[str, File], rewrite: bool
) -> tuple[Update, Record]:
    """An operator of an earlier generation whose code was edited is held as it is, or with `rewrite` written anew."""
    owned = files_by_spec(specs, style, [*files, *old.files])
    coupled = {name: list(filter(is_coupled, paths)) for name, paths in owned.items() if not specs[name].graph_only}
    older = [name for name, paths in coupled.items() if _generation(old, paths) < current_generation()]
    edited = {name: [path for path in coupled[name] if _has_own_code(root, path, old, files)] for name in older}
    held = {} if rewrite else {name: paths for name, paths in edited.items() if paths}
    reasons = {specs[name].op: paths for name, paths in held.items()}
    if len(held) == len(specs):
        return Update(held=reasons), replace(old, options=style.recorded())

    # Examples, prototype and documents wait too: they would follow a changed spec, which the held code does not.
    waiting = [path for name in held for path in owned[name]]
    apart = {*waiting, *(path for paths in edited.values() for path in paths)}
    update = plan_update(
        root,
        {path: text for path, text in old.files.items() if path not in apart},
        {path: file for path, file in files.items() if path not in apart},
    )
    update.held = reasons
    for path in (path for name in older if name not in held for path in coupled[name]):
        # Edited comments are merged where that leaves just the new code.
        new = files.get(path)
        if path in (*apart, *update.conflicts) or not same_code(update.after(path), new.data if new else None):
            update.rewrite(root, path, old.files.get(path, ""), new)
    for name in (name for name in coupled if name not in older):
        update.lost += _lost_names(update, coupled[name], old, files)
    return update, Record.of(files, style.recorded()).keeping(old, waiting)
