"""The public Python functions. `opgen/__init__.py` exports them."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opgen.base.errors import system_errors
from opgen.render.packs import idle_files
from opgen.render.style import Style
from opgen.spec.flags import Request, split_list
from opgen.spec.load import revalidated
from opgen.spec.model import Spec
from opgen.workflow.importing import import_spec
from opgen.workflow.project import write_project

if TYPE_CHECKING:
    from opgen.report.verdict import Report

PathLike = str | os.PathLike[str]


def _words(given: str | Sequence[str]) -> list[str]:
    return split_list([given] if isinstance(given, str) else given)


def load_spec(
    path: PathLike, *, op: str | None = None, socs: str | Sequence[str] = (), formula: str | None = None
) -> Spec:
    """Read a spec, or an msopgen JSON file or spreadsheet. `op` picks one operator of several."""
    with system_errors(judging=lambda: False):
        return import_spec(Path(path), Request("", socs=_words(socs), formula=formula), op)[0]


def generate(spec: Spec, folder: PathLike, *, force: bool = False, templates: PathLike | None = None) -> list[Path]:
    """Write the operator into a folder that is empty or new, as `opgen new` does, and return its files."""
    for problem in idle_files(Path(templates)) if templates else ():
        warnings.warn(str(problem), stacklevel=2)
    style = Style(templates=Path(templates) if templates else None)
    with system_errors(judging=lambda: False):
        created = write_project(Path(folder), revalidated(spec), style, force)
    return [created.root / path for path in created.files]


def test(
    folder: PathLike,
    *,
    socs: str | Sequence[str] = (),
    dtypes: str | Sequence[str] = (),
    attrs: Mapping[str, Any] | None = None,
    formula: str | None = None,
    shape: Sequence[int] | Mapping[str, Any] | None = None,
    seed: int = 0,
    auto_sync: bool = True,
    harsh: bool = False,
    examples: bool = False,
    shapes: Mapping[str, Any] | None = None,
    ranges: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
    reference: PathLike | Callable[..., Any] | None = None,
    cases: PathLike | Sequence[Mapping[str, Any]] | None = None,
    defines: Sequence[str] = (),
    includes: Sequence[PathLike] = (),
    op: str | None = None,
) -> Report:
    """Judge an operator folder on the CPU model, as `opgen test` does. A wrong operator is no exception."""
    from opgen.cpu.build_flags import BuildFlags
    from opgen.verify.given.flags import asked_in_python
    from opgen.verify.judge import judge
    from opgen.verify.settings import Settings

    texts = [f"{name}={value}" for name, value in (attrs or {}).items()]
    with system_errors():
        settings = Settings(
            _words(socs), _words(dtypes), texts, op, formula, seed=seed, auto_sync=auto_sync, examples=examples,
            harsh=harsh, reference=os.fspath(reference) if isinstance(reference, os.PathLike) else reference,
            cases=Path(cases) if isinstance(cases, str | os.PathLike) else cases,
            build=BuildFlags.given(defines, map(Path, includes)), **vars(asked_in_python(shape, shapes, ranges)),
        )  # fmt: skip
        return judge(Path(folder), settings)


test.__test__ = False  # type: ignore[attr-defined]  # or pytest would collect it wherever it is imported
