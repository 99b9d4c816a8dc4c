from __future__ import annotations

import os
import platform
import shutil
from pathlib import Path

import typer

from opgen.base.errors import CannotJudge
from opgen.cli.speech import say
from opgen.i18n import _
from opgen.version import __version__


def command() -> None:
    """Show what is installed, and what each missing thing is for."""
    from opgen.base.files import cache_folder
    from opgen.cpu.kernel import qualifier_checker
    from opgen.cpu.toolchain import compiler
    from opgen.cpu.unit_tests import NO_GOOGLETEST, has_googletest

    def line(label: str, found: str | None, otherwise: str = "") -> None:
        typer.echo(f"{label:<14}{say(found) if found else typer.style(say('missing: '), fg='yellow') + say(otherwise)}")

    line("opgen", f"{__version__} on Python {platform.python_version()}")
    try:
        line("C++ compiler", compiler().version)
        clang = qualifier_checker()
        line("clang++", clang.version if clang else None, _("`opgen test` leaves __gm__ and __aicore__ unchecked"))
        line("GoogleTest", _("found") if has_googletest() else None, _("for `opgen test --ut`, {0}", NO_GOOGLETEST))
    except CannotJudge as error:
        line("C++ compiler", None, _("{0} `opgen new` works without one.", error.text))
    toolkit = os.environ.get("ASCEND_HOME_PATH")
    line(
        "CANN toolkit",
        toolkit if toolkit and Path(toolkit).is_dir() else None,
        _("only build.sh and `opgen check` need it; set ASCEND_HOME_PATH"),
    )
    line("git", shutil.which("git"), _("`opgen update` needs it to merge files that you edited"))
    line("build cache", _("{0} (safe to delete; OPGEN_CACHE moves it)", cache_folder()))
