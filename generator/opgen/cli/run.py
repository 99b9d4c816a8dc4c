from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from opgen.base.errors import InputError
from opgen.cli import options, speech, verdict
from opgen.cli.speech import say
from opgen.i18n import _


def _named_files(flag: str, texts: list[str] | None) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for text in texts or ():
        name, equals, path = text.partition("=")
        if not (equals and path):
            raise InputError.at(flag, _("write NAME=FILE.npy, not '{0}'.", text))
        files.setdefault(name.strip(), []).append(Path(path).expanduser())
    return files


def _load(path: Path) -> Any:
    import numpy as np

    try:
        array = np.lib.format.open_memmap(path, "r")
    except (ValueError, EOFError, SyntaxError, OverflowError) as error:
        raise InputError.at(path, _("this is not an array of numbers saved by numpy.save: {0}.", error)) from None
    if array.ndim > 8:
        raise InputError.at(path, _("the array has {0} axes, and the limit is 8.", array.ndim))
    return array


def command(
    directory: options.Directory = Path(),
    inputs: Annotated[
        list[str] | None, typer.Option("--in", metavar="NAME=FILE.npy", help="An input. Repeat it for a dynamic one.")
    ] = None,
    outputs: Annotated[
        list[str] | None, typer.Option("--out", metavar="NAME=FILE.npy", help="Where an output goes.")
    ] = None,
    socs: options.Socs = None,
    dtypes: options.DTypes = None,
    attrs: options.AttrValues = None,
    op: options.Operator = None,
    no_auto_sync: options.NoAutoSync = False,
    language: options.Language = None,
) -> None:
    """Run an operator on your arrays, on the CPU model. With --dtype bf16 it reads and writes float32."""
    import numpy as np

    from opgen.cpu.request import Options
    from opgen.report.wording import worded
    from opgen.spec.flags import split_list
    from opgen.verify.run import run_on_arrays

    lang = speech.choose(language, directory)
    arrays = {name: [_load(path) for path in paths] for name, paths in _named_files("--in", inputs).items()}
    targets = _named_files("--out", outputs)
    for path in (path for paths in targets.values() for path in paths):
        options.check_writable(path)
    report, results = run_on_arrays(
        directory,
        arrays,
        list(targets),
        split_list(socs),
        split_list(dtypes),
        attrs or (),
        op,
        Options(not no_auto_sync),
    )
    verdict.show_findings(worded(report, lang))
    for name, items in results.items():
        if name in targets and len(targets[name]) != len(items):
            raise InputError.at(
                "--out", _("'{0}' has {1} tensor(s). Give --out {0}=FILE once for each.", name, len(items))
            )
    for name, items in results.items():
        for i, array in enumerate(items):
            if name in targets:
                with targets[name][i].open("wb") as file:
                    np.save(file, array)
            shown = f"-> {targets[name][i]}" if name in targets else np.array2string(array, threshold=16)
            typer.echo(f"{name}: {array.dtype.name} {array.shape} {shown}")
    if report.ok:
        typer.echo(say("Ran on the CPU model of {0}.", report.cases[0].soc))
    else:
        verdict.show_verdict(report)
    raise typer.Exit(report.exit_code)
