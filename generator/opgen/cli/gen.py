from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from opgen.base.errors import InputError, suggest
from opgen.cli import new, options, speech, update
from opgen.i18n import _

_PLUGINS = {"tf": "tf", "tensorflow": "tf", "onnx": "onnx"}
_WITHOUT_PLUGIN = ("pytorch", "aclnn", "caffe", "ms", "mindspore")


def _socs(units: list[str], notes: list[str]) -> list[str]:
    for unit in units:
        plain = unit.lower().replace("_", "")
        if plain.startswith(("aicpu", "vectorcore")):
            raise InputError.at(
                "-c", _("'{0}' is not an AI Core, and opgen writes Ascend C only. Use ai_core-<soc>.", unit)
            )
        if plain.endswith("-ascend910b"):
            notes.append(
                _("{0} means Atlas A2 here; msopgen reads it as the first-generation chip, which is ascend910.", unit)
            )
    return units


def command(
    prototype: Annotated[Path, typer.Option("-i", "--input", help="The prototype: msopgen's JSON or .xlsx.")],
    units: Annotated[list[str], typer.Option("-c", "--compute_unit", help="A list such as ai_core-Ascend310B1.")],
    framework: Annotated[
        str, typer.Option("-f", "--framework", help="tf and onnx write a plugin; pytorch and aclnn none.")
    ] = "tf",
    language: Annotated[str, typer.Option("-lan", "--language", help="Only cpp, which is Ascend C.")] = "cpp",
    output: Annotated[Path, typer.Option("-out", "--output", help="The project's folder.")] = Path(),
    mode: Annotated[int, typer.Option("-m", "--mode", min=0, max=1, help="0 makes a project; 1 adds to one.")] = 0,
    op: Annotated[
        str | None, typer.Option("-op", "--operator", help="One operator of a file that has several.")
    ] = None,
    formula: options.Formula = None,
    broadcast: options.Broadcast = False,
    elementwise: options.Elementwise = False,
    tiling: options.Tiling = None,
    templates: options.Templates = None,
    language_of_text: options.Language = None,
    dry_run: options.DryRun = False,
    force: options.Force = False,
) -> None:
    """msopgen's own command line, with a working kernel where the formula is known."""
    from opgen.render.style import Style
    from opgen.spec.flags import Request, split_list
    from opgen.workflow.importing import import_spec
    from opgen.workflow.project import Addition, update_project, write_project

    lang = speech.choose(language_of_text)
    framework, notes = framework.strip().lower(), list[str]()
    if language.strip().lower() != "cpp":
        raise InputError.at(
            "-lan", _("'{0}' is not Ascend C (py is TBE), and opgen writes nothing else. Use -lan cpp.", language)
        )
    if framework not in (*_PLUGINS, *_WITHOUT_PLUGIN):
        raise InputError.at(
            "-f", _("unknown framework '{0}'. {1}", framework, suggest(framework, (*_PLUGINS, *_WITHOUT_PLUGIN)))
        )
    if not split_list(units):
        raise InputError.at("-c", _("name a SoC, as in ai_core-Ascend310B1."))
    request = Request(
        "",
        socs=_socs(split_list(units), notes),
        formula=formula,
        broadcast=broadcast,
        tiling=tiling,
        soc_flag="-c",
        elementwise=elementwise,
    )
    spec, read_notes = import_spec(prototype, request, op, new.chooser())
    plugin = _PLUGINS.get(framework)
    if framework in _WITHOUT_PLUGIN[2:]:
        notes.append(_("opgen has no plugin for {0}; the operator itself is the same for every framework.", framework))
    options.check_pack(templates)
    if mode == 1:
        added = update_project(output, templates, dry_run, Addition(spec, plugin, language_of_text and lang, lang))
        speech.choose(language_of_text, output)
        new.describe(spec, notes + read_notes)
        update.show(added, output, templates, dry_run)
        return
    style = Style({spec.op: plugin} if plugin else {}, templates, lang=lang)
    created = write_project(output, spec, style, force, dry_run, beside_others=True)
    new.describe(spec, notes + read_notes)
    new.announce(created, dry_run)
