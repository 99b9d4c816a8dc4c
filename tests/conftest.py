import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from opgen.cli.app import app

ROOT = Path(__file__).parents[1]
os.environ.setdefault("OPGEN_CACHE", str(ROOT / ".cache/opgen"))
os.environ["LC_ALL"] = "C.UTF-8"  # a Chinese locale would change the messages


class Cli:
    """opgen's command line, in this process and in the test's own folder."""

    def __call__(self, *arguments, status=0):
        result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
        assert status is None or result.exit_code == status, result.output
        return result

    def new(self, *arguments):
        self("new", *arguments, "-o", "op")
        return Path("op")

    def from_spec(self, text, *arguments):
        Path("spec.yaml").write_text(text, encoding="utf-8")
        return self.new("--spec", "spec.yaml", *arguments)

    def report(self, folder, *arguments, status=None):
        result = self("test", folder, "--json", *arguments, status=status)
        assert result.stdout, result.stderr
        return json.loads(result.stdout)

    def passes(self, folder, *arguments):
        """What is promised of generated operators: right on every element, with no warning, without auto-sync."""
        report = self.report(folder, "--no-auto-sync", *arguments)
        assert not report["findings"], "\n".join(found["message"] for found in report["findings"])
        assert report["ok"] and report["values_checked"]
        return report

    def run(self, folder, *arguments, outputs=("y",), **arrays):
        flags = []
        for name, given in arrays.items():
            for i, array in enumerate(given if isinstance(given, list) else [given]):
                np.save(f"in_{name}{i}.npy", array)
                flags += ["--in", f"{name}=in_{name}{i}.npy"]
        for i, name in enumerate(outputs):
            flags += ["--out", f"{name}=out{i}.npy"]
        self("run", folder, *flags, *arguments)
        results = [np.load(f"out{i}.npy") for i in range(len(outputs))]
        return results[0] if len(results) == 1 else results


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Cli()


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text, f"{old!r} is not in {path}"
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture
def double(cli):
    """A copy of the hand-written operator, after replacements in whichever of its files has the text."""

    def make(*replacements):
        folder = Path(shutil.copytree(ROOT / "tests/data/double", "double"))
        for old, new in zip(replacements[::2], replacements[1::2], strict=True):
            edit(next(path for path in sorted(folder.glob("*/*")) if old in path.read_text()), old, new)
        return folder

    return make


def ulps(actual, exact, digits, least):
    """The error in steps of a float type with this many significant bits."""
    step = np.maximum(np.ldexp((exact != 0) * 1.0, np.frexp(exact)[1] - digits), least)
    return np.abs(actual.astype(np.float64) - exact) / step


EVERY_HALF = np.arange(65536, dtype=np.uint16).view(np.float16)


def make_checkout(name):
    """The little of ops-math or ops-nn that opgen reads."""
    root = Path("repo")
    (root / "experimental/misc").mkdir(parents=True)
    (root / "CMakeLists.txt").write_text(f"set(PKG_NAME {name.removeprefix('ops-')})\n")
    (root / "OAT.xml").write_text(
        '<a><licensetext name="\n  A made-up &quot;notice&quot;.\n  Its second line.\n " desc=""/></a>'
    )
    return root


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
