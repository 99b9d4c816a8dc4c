"""Generate Ascend C operators, and judge any operator on a CPU."""

from opgen.version import __version__

__all__ = ["__version__"]
