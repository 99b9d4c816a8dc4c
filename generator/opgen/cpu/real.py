"""Which names and headers CANN really has. scripts/real_names.py draws the lists from its headers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from opgen.cpu.cache import cached

FOLDER = Path(__file__).with_name("real_names")
_UMBRELLAS = {"kernel": "kernel/kernel_operator.h", "host": "host/any_other.h"}


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(re.sub(r"#.*", "", (FOLDER / f"{name}.txt").read_text()).split())


def is_real(name: str, sides: Iterable[str]) -> bool:
    """A member's name starts with a dot. Add/4 asks whether some Add takes four arguments."""
    return any(name in _words(side) for side in (*sides, "more"))


def is_real_header(path: str, sides: Iterable[str]) -> bool:
    return is_real(path, [f"{side}_headers" for side in sides]) or f"{path.partition('/')[0]}/" in _words("more")


@cache
def modelled_words() -> frozenset[str]:
    """Every word of the model's headers."""
    texts = (re.sub(r"//.*", "", path.read_text()) for path in FOLDER.with_name("include").rglob("*.h"))
    return frozenset(word for text in texts for word in re.findall(r"\w+", text))


def stand_ins(included: Iterable[str], sides: Iterable[str]) -> list[object]:
    """Flags by which a real header that nothing else provides brings in the model's. Only using what it lacks fails."""
    sides = list(sides)
    wanted = {path: side for path in sorted(included) for side in sides[::-1] if is_real(path, [f"{side}_headers"])}

    def make(out: Path) -> None:
        for path, side in wanted.items():
            (out / path).parent.mkdir(parents=True, exist_ok=True)
            (out / path).write_text(f"#include <opgen/{_UMBRELLAS[side]}>\n")

    return [f"-idirafter{cached('stand_ins', [wanted], make)}"] if wanted else []
