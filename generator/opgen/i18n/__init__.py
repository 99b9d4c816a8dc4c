"""English messages, and their Chinese from a gettext catalogue."""

from opgen.i18n.text import Text, _, joined, translate

__all__ = ["Text", "_", "joined", "translate"]
