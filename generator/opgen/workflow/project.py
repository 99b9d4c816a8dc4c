"""What is done to an operator folder as a whole: writing it, regenerating it, and adding an operator to it."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from opgen.errors import InputError
from opgen.naming import snake_case
from opgen.render import writer
from opgen.render.create import Created, create
from opgen.render.engine import File
from opgen.render.layouts import SPEC_FILE, generated_files, spec_files
from opgen.render.record import RECORD, STATE_FOLDER, Record
from opgen.render.style import Style
from opgen.render.update import Update, plan_update
from opgen.spec.load import stored_specs
from opgen.spec.model import Spec


def _record(files: Mapping[str, File], style: Style) -> Record:
    return Record({path: file.data.decode() for path, file in files.items()}, style.recorded())


def write_project(
    root: Path, spec: Spec, style: Style, force: bool = False, dry_run: bool = False, beside_others: bool = False
) -> Created:
    """With `beside_others` the folder may hold other files, as long as none is replaced."""
    specs = {SPEC_FILE: spec}
    files = generated_files(specs, style)
    return create(root, files | spec_files(specs, style), _record(files, style), force, dry_run, beside_others)


def fill_package(root: Path, spec: Spec, style: Style, dry_run: bool = False) -> Created:
    """Write an operator's three files into a project. Its spec goes under .opgen, unless the project has one for it."""
    old = Record.read(root / RECORD) if (root / RECORD).exists() else Record({}, Style(build_files=False).recorded())
    stored = {name: own for name, own in stored_specs(root).items() if own.op == spec.op}
    name = next(iter(stored), f"{STATE_FOLDER}/{snake_case(spec.op)}.opgen.yaml")
    files = generated_files({name: spec}, style)
    options = {**old.options, "lang": style.lang, "blanks": list(style.blanks)}
    if name.startswith(STATE_FOLDER):
        options["packages"] = dict(old.options.get("packages") or {}) | style.recorded()["packages"]
    record = Record({**old.files, **_record(files, style).files}, options)
    changed = spec_files({name: spec}, style) if stored.get(name) != spec else {}
    return create(root, files | changed, record, True, dry_run, True)


def update_project(
    root: Path,
    templates: Path | None = None,
    dry_run: bool = False,
    added: Spec | None = None,
    plugin: str | None = None,
) -> Update:
    """Regenerate from the folder's specs. `added` joins them, or replaces the one of its op type."""
    if not (root / (STATE_FOLDER if added is None else "op_host")).is_dir():
        wanted = (
            f"no {STATE_FOLDER} folder, so opgen did not write it" if added is None else "no op_host folder to add to"
        )
        raise InputError.at(root, f"this has {wanted}. Give an operator's folder.")
    interrupted = (root / STATE_FOLDER / "pending").exists()
    if dry_run and interrupted:
        raise InputError.at(root, "an earlier run was interrupted. Run this without --dry-run to finish it.")
    with contextlib.nullcontext() if dry_run else writer.locked(root):
        # An operator may be added to a project that msopgen wrote. That project keeps its own build files.
        foreign = added is not None and not (root / RECORD).exists()
        record = Record({}, Style(build_files=False).recorded()) if foreign else Record.read(root / RECORD)
        style = Style.from_record(record.options, root, templates)
        specs, extra = stored_specs(root), dict[str, File]()
        if added is not None:
            name = next((name for name, spec in specs.items() if spec.op == added.op), None)
            name = name or (f"{snake_case(added.op)}.opgen.yaml" if specs else SPEC_FILE)
            if (old := writer.current(root / name)) is not None:
                extra[f"{writer.backup_folder(root)}/{name}"] = File(old)
            specs[name] = added
            others = {op: framework for op, framework in style.plugins.items() if op != added.op}
            style = replace(style, plugins=others | ({added.op: plugin} if plugin else {}))
            extra |= spec_files({name: added}, style)
        if not specs:
            raise InputError.at(root / SPEC_FILE, "this is missing. Restore it; the folder is generated from it.")
        files = generated_files(specs, style)
        update = plan_update(root, record.files, files)
        for path in extra:
            if not path.startswith(STATE_FOLDER):
                update.outcomes[path] = (
                    f"replaced; a copy is in {STATE_FOLDER}/backup" if (root / path).exists() else "added"
                )
        if not dry_run:
            writer.commit(root, extra | spec_files({}, style) | update.changes, _record(files, style))
    return update
