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

    if path.suffix.lower() == ".bin":
        return path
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
    expect: Annotated[
        list[str] | None, typer.Option("--expect", metavar="NAME=FILE", help="What an output should be, to judge it.")
    ] = None,
    shapes: options.Shapes = None,
    reference: options.Reference = None,
    defines: options.Defines = None,
    includes: options.Includes = None,
    socs: options.Socs = None,
    dtypes: options.DTypes = None,
    attrs: options.AttrValues = None,
    op: options.Operator = None,
    no_auto_sync: options.NoAutoSync = False,
    language: options.Language = None,
) -> None:
    """Run an operator on your arrays, on the CPU model. A file is .npy, or raw bytes if it is .bin."""
    import numpy as np

    from opgen.report.wording import worded
    from opgen.spec.flags import split_list
    from opgen.verify.run import run_on_arrays
    from opgen.verify.settings import Settings

    lang = speech.choose(language, directory)
    arrays = {name: [_load(path) for path in paths] for name, paths in _named_files("--in", inputs).items()}
    targets = _named_files("--out", outputs)
    for path in (path for paths in targets.values() for path in paths):
        options.check_writable(path)
    golden = {name: [_load(path) for path in paths] for name, paths in _named_files("--expect", expect).items()}
    settings = Settings(
        split_list(socs), split_list(dtypes), attrs or (), op, auto_sync=not no_auto_sync, reference=reference,
        **options.asked(shapes, None, None, defines, includes),
    )  # fmt: skip
    report, results = run_on_arrays(directory, arrays, list(targets), settings, golden)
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
                    if targets[name][i].suffix.lower() == ".bin":
                        file.write(array.tobytes())
                    else:
                        np.save(file, array.astype(np.float32) if array.dtype.name == "bfloat16" else array)
            shown = f"-> {targets[name][i]}" if name in targets else np.array2string(array, threshold=16)
            typer.echo(f"{name}: {array.dtype.name} {array.shape} {shown}")
    if report.ok and not report.cases[0].values_checked:
        typer.echo(say("Ran on the CPU model of {0}.", report.cases[0].soc))
    else:
        verdict.show_verdict(report)
    raise typer.Exit(report.exit_code)
