"""Writes the folders of a wide set of specs. Usage: python scripts/snapshot.py DIR

Run it before and after a change, and `diff -r` the two: a restructuring must show nothing, and any other change only
what it meant to.
"""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from typer.testing import CliRunner

from opgen import catalogue
from opgen.cli.app import app

SPECS = Path(__file__).parents[1] / "tests/data/specs"
LAYOUTS = ["--tiling struct", "--layout asc", "--layout ops-math", "--layout ops-nn --torch", "--layout asc --torch"]
LAYOUTS += ["--torch", "--exercise", "--lang zh"]
IN_EVERY_LAYOUT = """sinh
    add --broadcast --dtype fp16,int8
    addcmul
    add_n
    softmax
    layer_norm --dtype fp16,bf16
    arg_max
    reduce_prod
    mse_loss
    unknown --inputs a,b --attr n:int=3
    rows --formula 'y = x * expand_dims(w, -1) / size(x)'
    limit --formula 'y = clip(x, low, high) if on else x' --attr low=-1 --attr high=300 --attr on=true --dtype int8"""


def commands() -> Iterator[str]:
    for name, entry in catalogue.entries().items():
        yield f"{name} --dtype {','.join(dtype for dtype in entry.dtypes if dtype != 'int64')}"
        yield f"{name} --soc 310b,950"
        yield f"{name} --soc 310p,910"
    from_files = [f"--spec {shlex.quote(str(path))}" for path in sorted(SPECS.glob("*.yaml"))]
    for operator in (*map(str.strip, IN_EVERY_LAYOUT.splitlines()), *from_files, "While"):
        yield from (f"{operator} {layout}" for layout in ("", *LAYOUTS))


def write(command: str) -> None:
    """A refusal is part of the snapshot too."""
    name = "_".join(Path(word).name.strip("-") for word in shlex.split(command))
    folder = Path(sys.argv[1], "".join(char if char.isalnum() else "_" for char in name))
    result = CliRunner().invoke(app, ["new", *shlex.split(command), "-o", str(folder)], catch_exceptions=False)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "printed.txt").write_text(result.output.replace(str(folder), "DIR"), encoding="utf-8")
    (folder / ".opgen/generated.json").unlink(missing_ok=True)  # it only repeats the files


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        list(pool.map(write, commands(), chunksize=8))
