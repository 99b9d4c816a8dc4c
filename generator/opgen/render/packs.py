"""A user's template pack, whose files replace opgen's templates of the same relative path."""

from __future__ import annotations

import traceback
from pathlib import Path

from jinja2 import TemplateNotFound, TemplateSyntaxError

from opgen.base.errors import InputError, Problem, suggest
from opgen.base.files import read_text, shipped
from opgen.i18n import _

TEMPLATES = shipped("templates")
# Templates that a release had, each with what replaced it. A pack that still has one would lose its effect in silence.
REPLACED: dict[str, str] = {
    "op_host/infer.j2": _("op_host/shape_rule.j2 and op_host/infer_shape.j2"),
    **dict.fromkeys(("asc/shapes.j2", "op_host/axes.j2", "op_host/shapes.j2"), "op_host/shape_helpers.j2"),
    **dict.fromkeys(("op_host/constants.j2", "op_host/divide.j2"), _("op_host/plan.j2 and each pattern's plan.j2")),
    "op_host/tiling_checks.j2": _("op_host/shape_rule.j2 and op_host/plan.j2"),
    "op_host/reduction_checks.j2": "op_host/rows/plan.j2",
    "op_host/cut.j2": "op_host/rows/cut.j2",
    "op_kernel/preamble.j2": _("op_kernel/constants.j2 and op_kernel/helpers.j2"),
    "op_kernel/elementwise.j2": "op_kernel/map/flat.j2",
    "op_kernel/broadcast_tiles.j2": "op_kernel/map/broadcast.j2",
    "op_kernel/add_n.j2": "op_kernel/map/add_n.j2",
    "op_kernel/reduction.j2": "op_kernel/rows/class.j2",
    "op_kernel/reduction_tiles.j2": "op_kernel/rows/tiles.j2",
    "op_kernel/reduction_results.j2": "op_kernel/rows/results.j2",
    "op_kernel/folds.j2": "op_kernel/rows/folds.j2",
    "repository/shapes.h.j2": "repository/plan.h.j2",
}

# What a pack's copy of a released README still asks `say` for.
RELEASED_SENTENCES = (
    _("`Compute` is still to be written."),
    _("regenerate it after editing `opgen.yaml`"),
    _("opgen wrote this folder from `opgen.yaml`, and has not run it on an NPU."),
)


def _names(folder: Path) -> list[str]:
    """Without hidden files, such as those of version control."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return [path.as_posix() for path in paths if not any(part.startswith(".") for part in path.parts)]


def _refuse_replaced(pack: Path) -> None:
    problems = [
        Problem(
            str(pack / name),
            _(
                "opgen no longer has this template; it was replaced by {0}. "
                "Move your changes there, and remove this file.",
                REPLACED[name],
            ),
        )
        for name in _names(pack)
        if name in REPLACED
    ]
    if problems:
        raise InputError(*problems)


def idle_files(pack: Path) -> list[Problem]:
    """Those that override no template, and that no file in use includes."""
    _refuse_replaced(pack)
    ours, theirs = _names(TEMPLATES), _names(pack)
    used = [name for name in theirs if name in ours]
    for name in used:  # it grows
        text = read_text(pack / name)
        used += [other for other in theirs if other.endswith(".j2") and other in text and other not in used]
    return [
        Problem(str(pack / name), _("this overrides no template, and is not used. {0}", suggest(name, ours)).strip())
        for name in theirs
        if name not in used
    ]


def overlay(pack: Path, templates: Path) -> None:
    _refuse_replaced(pack)
    names = [name for name in _names(pack) if name.endswith(".j2")]
    if not any((TEMPLATES / name).is_file() for name in names):
        raise InputError.at(
            pack, _("this overrides no template. Copy one from {0}, under the same relative path.", TEMPLATES)
        )
    for name in names:
        (templates / name).parent.mkdir(parents=True, exist_ok=True)
        (templates / name).write_text(read_text(pack / name), encoding="utf-8")


def pack_error(error: BaseException, pack: Path) -> InputError:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, TemplateSyntaxError):
        places.append((error.filename or "", error.lineno))
    located = ((pack / name.replace("\\", "/").partition("templates/")[2], line) for name, line in reversed(places))
    where = next((f"{path}:{line}" for path, line in located if path.is_file()), pack)
    if isinstance(error, TemplateNotFound) and (name := str(error.name)) in REPLACED:
        return InputError.at(
            where, _("opgen no longer has {0}; it was replaced by {1}. Use that.", name, REPLACED[name])
        )
    return InputError.at(where, _("the template fails: {0}", getattr(error, "message", None) or error))
