"""Renders a tree with cookiecutter, in a temporary folder.

`cookiecutter()` would evaluate the spec's strings as templates, so this calls `generate_files` on a staged copy and
passes the model as objects. Python chooses the files; each is a stub that includes its template.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
import threading
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cookiecutter.generate import generate_files
from jinja2 import TemplateError, TemplateSyntaxError
from jinja2.bccache import Bucket, FileSystemBytecodeCache

from opgen.errors import InputError
from opgen.files import cache_folder, read_text, shipped

TEMPLATES = shipped("templates")
_WORKING_DIRECTORY = threading.Lock()  # cookiecutter changes it for the whole process


@dataclass(frozen=True)
class File:
    data: bytes
    executable: bool = False


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling the templates takes longer than all the rest of `opgen new`. A cache that cannot be used is skipped."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


def _overlay(pack: Path, templates: Path) -> None:
    names = [path.relative_to(pack) for path in sorted(pack.rglob("*.j2")) if path.is_file()]
    if not any((TEMPLATES / name).is_file() for name in names):
        raise InputError.at(
            pack, f"this overrides no template. Copy one from {TEMPLATES}, under the same relative path."
        )
    for name in names:
        (templates / name).parent.mkdir(parents=True, exist_ok=True)
        (templates / name).write_text(read_text(pack / name), encoding="utf-8")


def _pack_error(error: BaseException, pack: Path) -> InputError:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, TemplateSyntaxError):
        places.append((error.filename or "", error.lineno))
    located = ((pack / name.replace("\\", "/").partition("templates/")[2], line) for name, line in reversed(places))
    where = next((f"{path}:{line}" for path, line in located if path.is_file()), pack)
    return InputError.at(where, f"the template fails: {getattr(error, 'message', None) or error}")


def render(files: Mapping[str, str], context: Mapping[str, Any], pack: Path | None = None) -> dict[str, File]:
    """`files` maps each output path to its template. A pack's templates replace those of the same name."""
    compiled = _CompiledTemplates(str(cache_folder() / "templates"))
    jinja = {"trim_blocks": True, "lstrip_blocks": True, "bytecode_cache": compiled}
    settings = {"root": "out", "_new_lines": "\n", "_jinja2_env_vars": jinja}
    with tempfile.TemporaryDirectory() as folder, _WORKING_DIRECTORY:
        if pack is None and os.name == "posix":  # Windows lets few users make links
            Path(folder, "templates").symlink_to(TEMPLATES.absolute())
        else:
            shutil.copytree(TEMPLATES, Path(folder, "templates"), copy_function=shutil.copyfile)
        if pack is not None:
            _overlay(pack, Path(folder, "templates"))
        stubs = Path(folder, "{{cookiecutter.root}}")
        stubs.mkdir()
        for i, template in enumerate(files.values()):
            (stubs / f"{i}.txt").write_text(f'{{% include "{template}" %}}', encoding="utf-8")
        try:
            out = Path(generate_files(folder, {"cookiecutter": settings, **context}, folder, accept_hooks=False))
        except Exception as error:
            if pack is None or isinstance(error, OSError) and not isinstance(error, TemplateError):
                raise
            raise _pack_error(error.__cause__ or error, pack) from None
        return {path: File((out / f"{i}.txt").read_bytes(), path.endswith(".sh")) for i, path in enumerate(files)}
