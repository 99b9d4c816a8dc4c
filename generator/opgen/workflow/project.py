"""What is done to an operator folder as a whole: writing it, regenerating it, and adding an operator to it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from opgen.base.errors import InputError
from opgen.base.files import read_bytes
from opgen.cxx.naming import snake_case
from opgen.i18n import _
from opgen.render.layouts import SPEC_FILE, generated_files, spec_files
from opgen.render.style import Style
from opgen.spec.binding import broadcasts
from opgen.spec.load import stored_specs
from opgen.spec.model import Spec
from opgen.spec.names import split_reference
from opgen.spec.package_build import build_problems
from opgen.storage import writer
from opgen.storage.create import Created, create
from opgen.storage.file import File
from opgen.storage.merge import Update
from opgen.storage.record import RECORD, STATE_FOLDER, Record
from opgen.workflow.generations import as_meant, plan_operators, refuse_newer, with_first_skeletons


def _as_written(spec: Spec, style: Style) -> Spec:
    """A new spec file says what the operator does: reductions and declared shapes broadcast whatever was asked."""
    if style.layout != "asc" and (problems := build_problems(spec)):
        raise InputError(*problems)
    has_lists = any(tensor.kind == "dynamic" for tensor in spec.tensors)
    is_open = spec.formula is None and not spec.is_elementwise  # `broadcast: true` would make it elementwise
    return spec if spec.graph_only or has_lists or is_open else spec.model_copy(update={"broadcast": broadcasts(spec)})


def write_project(
    root: Path, spec: Spec, style: Style, force: bool = False, dry_run: bool = False, beside_others: bool = False
) -> Created:
    """With `beside_others` the folder may hold other files, as long as none is replaced."""
    file, function = split_reference(spec.reference or "")
    copied = {file.name: File(read_bytes(file))} if file.is_absolute() and file.is_file() else {}
    if copied:
        spec = spec.model_copy(update={"reference": f"{file.name}{':' * bool(function)}{function}"})
    specs = {SPEC_FILE: _as_written(spec, style)}
    files = generated_files(specs, style)
    record = Record.of(files, style.recorded())
    return create(root, copied | files | spec_files(specs, style), record, force, dry_run, beside_others)


def fill_package(root: Path, spec: Spec, style: Style, dry_run: bool = False) -> Created:
    """Write an operator's three files into a project. Its spec goes under .opgen, unless the project has one for it."""
    old = Record.read(root / RECORD) if (root / RECORD).exists() else Record({}, Style(build_files=False).recorded())
    refuse_newer(root, old)
    stored = {name: own for name, own in stored_specs(root).items() if own.op == spec.op}
    name = next(iter(stored), f"{STATE_FOLDER}/{snake_case(spec.op)}.opgen.yaml")
    spec = spec if stored.get(name) == spec else _as_written(spec, style)
    files = generated_files({name: spec}, style)
    options = {**old.options, "lang": style.lang, "blanks": list(style.blanks)}
    if name.startswith(STATE_FOLDER):
        options["packages"] = dict(old.options.get("packages") or {}) | style.recorded()["packages"]
    record = Record.of(files, options).keeping(old, old.files.keys() - files.keys())
    changed = spec_files({name: spec}, style) if stored.get(name) != spec else {}
    return create(root, files | changed, record, True, dry_run, True, keep_operators=True)


@dataclass(frozen=True)
class Addition:
    """An operator that joins a project, or replaces the one of its op type."""

    spec: Spec
    plugin: str | None = None
    lang: str | None = None  # otherwise the project's
    usual_lang: str = "en"  # for a project that opgen did not write


def update_project(
    root: Path,
    templates: Path | None = None,
    dry_run: bool = False,
    added: Addition | None = None,
    rewrite: bool = False,
) -> Update:
    """Regenerate from the folder's specs. `rewrite` replaces edited code of an earlier generation, and keeps copies."""
    if not (root / (STATE_FOLDER if added is None else "op_host")).is_dir():
        wanted = (
            _("no {0} folder, so opgen did not write it", STATE_FOLDER)
            if added is None
            else _("no op_host folder to add to")
        )
        raise InputError.at(root, _("this has {0}. Give an operator's folder.", wanted))
    if dry_run and (root / STATE_FOLDER / "pending").exists():
        raise InputError.at(root, _("an earlier run was interrupted. Run this without --dry-run to finish it."))
    if dry_run:
        return _planned(root, templates, added, rewrite)[0]
    with writer.locked(root):
        done = Update()
        for _attempt in range(writer.ATTEMPTS):
            update, extra, record = _planned(root, templates, added, rewrite)
            left = writer.commit(root, extra | update.changes, record, update.before)
            outcomes = {path: text for path, text in (update.outcomes | done.outcomes).items() if path not in left}
            lost = list(dict.fromkeys(found for found in done.lost + update.lost if found.path not in left))
            done = replace(update, outcomes=outcomes, lost=lost, backup=update.backup or done.backup)
            if not left:
                return done
    raise writer.keeps_changing(root / left[0])


def _planned(
    root: Path, templates: Path | None, added: Addition | None, rewrite: bool
) -> tuple[Update, dict[str, File], Record]:
    """The merges, the files that are written as they are, and the new record."""
    if added and not (root / RECORD).exists():  # a project that msopgen wrote keeps its own build files
        record = Record({}, Style(build_files=False, lang=added.lang or added.usual_lang).recorded())
    else:
        record = Record.read(root / RECORD)
    refuse_newer(root, record)
    style = Style.from_record(record.options, root, templates)
    specs, new_specs = stored_specs(root), dict[str, Spec]()
    if added:
        name = next((name for name, spec in specs.items() if spec.op == added.spec.op), None)
        new_specs[name or (f"{snake_case(added.spec.op)}.opgen.yaml" if specs else SPEC_FILE)] = _as_written(
            added.spec, style
        )
        style = style.with_operator(added.spec.op, added.plugin, added.lang)
    if not (specs or new_specs):
        raise InputError.at(root / SPEC_FILE, _("this is missing. Restore it; the folder is generated from it."))
    specs |= new_specs
    style = with_first_skeletons(style, specs, record)
    files = generated_files(as_meant(specs, style), style)
    update, record = plan_operators(root, specs, style, record, files, rewrite)
    extra, backup = spec_files(new_specs, style), writer.backup_folder(root)
    if update.copies:
        update.backup = backup
        extra = {f"{backup}/{path}": file for path, file in update.copies.items()} | extra
    for name in new_specs:
        old = update.before[name] = writer.current(root / name)
        if old is not None and old != extra[name].data:
            extra = {f"{backup}/{name}": File(old)} | extra
            update.outcomes[name] = _("replaced; a copy is in {0}/backup", STATE_FOLDER)
        elif old is None:
            update.outcomes[name] = _("added")
    return update, extra, record
