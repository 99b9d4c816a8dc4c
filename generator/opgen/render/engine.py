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
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cookiecutter.generate import generate_files
from jinja2 import TemplateError
from jinja2.bccache import Bucket, FileSystemBytecodeCache

from opgen.base.files import cache_folder
from opgen.i18n.text import catalogue_path
from opgen.render.packs import TEMPLATES, overlay, pack_error
from opgen.storage.file import File

_WORKING_DIRECTORY = threading.Lock()  # cookiecutter changes it for the whole process


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling the templates takes longer than all the rest of `opgen new`. A cache that cannot be used is skipped."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            data = Path(self.directory, bucket.key).read_bytes()
            if data[:4] == _checksum(data[4:]):  # damaged bytecode could crash Python itself
                bucket.bytecode_from_string(data[4:])

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            data = bucket.bytecode_to_string()
            Path(self.directory, bucket.key).write_bytes(_checksum(data) + data)


def render(files: Mapping[str, str], context: Mapping[str, Any], pack: Path | None = None) -> dict[str, File]:
    """`files` maps each output path to its template. A pack's templates replace those of the same name."""
    chinese = context["style"].lang == "zh"
    # Chinese comments are compiled in, so each edition of the catalogue has its own cache.
    edition = f"-zh-{_checksum(catalogue_path('zh').read_bytes()).hex()}" if chinese else ""
    compiled = _CompiledTemplates(str(cache_folder() / f"templates{edition}"))
    jinja = {"trim_blocks": True, "lstrip_blocks": True, "bytecode_cache": compiled}
    extensions = ["opgen.i18n.comments.ChineseComments"] * chinese
    settings = {"root": "out", "_new_lines": "\n", "_jinja2_env_vars": jinja, "_extensions": extensions}
    with tempfile.TemporaryDirectory() as folder, _WORKING_DIRECTORY:
        if pack is None and os.name == "posix":  # Windows lets few users make links
            Path(folder, "templates").symlink_to(TEMPLATES.absolute())
        else:
            shutil.copytree(TEMPLATES, Path(folder, "templates"), copy_function=shutil.copyfile)
        if pack is not None:
            overlay(pack, Path(folder, "templates"))
        stubs = Path(folder, "{{cookiecutter.root}}")
        stubs.mkdir()
        for i, template in enumerate(files.values()):
            (stubs / f"{i}.txt").write_text(f'{{% include "{template}" %}}', encoding="utf-8")
        try:
            out = Path(generate_files(folder, {"cookiecutter": settings, **context}, folder, accept_hooks=False))
        except Exception as error:
            if pack is None or isinstance(error, OSError) and not isinstance(error, TemplateError):
                raise
            raise pack_error(error.__cause__ or error, pack) from None
        return {path: File((out / f"{i}.txt").read_bytes(), path.endswith(".sh")) for i, path in enumerate(files)}
