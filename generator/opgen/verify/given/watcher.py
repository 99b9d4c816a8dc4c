"""A program: it runs the script in argv[1], and lists in the file argv[2] the arrays that this saves with tofile."""

import ast
import json
import os
import sys
from pathlib import Path
from typing import Any

written: dict[str, list[Any]] = {}


def saved(array: Any, file: Any, *more: Any, **keywords: Any) -> None:
    array.tofile(file, *more, **keywords)
    path = os.path.abspath(file if isinstance(file, str | os.PathLike) else file.name)
    written[path] = [path, array.shape, array.dtype.name]


def main(script: str, log: str) -> None:
    tree = ast.parse(Path(script).read_bytes(), script)
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr == "tofile":
            call.args, call.func = [call.func.value, *call.args], ast.Name("_opgen_saved", ast.Load())
    import numpy as np

    np.random.seed(0)  # so that a case can be repeated
    sys.argv, sys.path[0] = [script], os.path.dirname(script)
    try:
        names = {"__name__": "__main__", "__file__": script, "_opgen_saved": saved}
        exec(compile(ast.fix_missing_locations(tree), script, "exec"), names)
    finally:
        Path(log).write_text(json.dumps(list(written.values())))


if __name__ == "__main__":
    main(*sys.argv[1:])
