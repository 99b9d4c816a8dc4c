"""Generate Ascend C operators, and judge any operator on a CPU. docs/python.md describes what is exported here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from opgen.base.errors import CannotJudge, InputError, OpgenError
from opgen.version import __version__

if TYPE_CHECKING:
    from opgen.api import generate, load_spec, test
    from opgen.cpu.findings import Finding
    from opgen.report.verdict import Report
    from opgen.spec.model import Spec

__all__ = [
    "CannotJudge",
    "Finding",
    "InputError",
    "OpgenError",
    "Report",
    "Spec",
    "__version__",
    "generate",
    "load_spec",
    "test",
]
_HOMES = {"Finding": "cpu.findings", "Report": "report.verdict", "Spec": "spec.model"}


def __getattr__(name: str) -> Any:
    """The rest is imported on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'opgen' has no attribute '{name}'")
    return getattr(import_module(f"opgen.{_HOMES.get(name, 'api')}"), name)
