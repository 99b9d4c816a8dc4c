"""Python values as C++ tokens. Users' text goes through here, so that it stays text."""

from __future__ import annotations

import math
import re
import struct
from typing import Any

_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


def string(text: str) -> str:
    def escape(char: str) -> str:
        return _ESCAPES.get(char) or (
            char if char.isprintable() else "".join(f"\\{b:03o}" for b in char.encode(errors="replace"))
        )

    return '"' + re.sub(r"(?<=\?)\?", r"\\?", "".join(map(escape, text))) + '"'  # C++11 still has trigraphs


def comment(text: str) -> str:
    """One line that is safe after //: it can neither end the comment nor splice the next line onto it."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return f"{line} ." if line.endswith(("\\", "??/")) else line


def _float(value: float) -> str:
    """The shortest spelling of the nearest float."""
    nearest = struct.pack("<f", value)
    texts = (f"{value:.{digits}g}" for digits in range(1, 10))
    return (
        repr(
            next(
                (float(t) for t in texts if abs(float(t)) < 3.4028235e38 and struct.pack("<f", float(t)) == nearest),
                value,
            )
        )
        + "f"
    )


def literal(value: Any, float_type: str = "float") -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return string(value)
    if isinstance(value, list | tuple):
        return "{" + ", ".join(literal(item, float_type) for item in value) + "}"
    if isinstance(value, int):
        if value in (-(2**31), -(2**63)):
            return f"({value + 1} - 1)"  # there are no negative literals, and the positive one would be wider
        return f"{value}ULL" if value >= 2**63 else str(value)
    suffix = "f" if float_type == "float" else ""
    if math.isnan(value):
        return f'__builtin_nan{suffix}("")'
    if math.isinf(value) or (suffix and abs(value) >= 3.4028235677973366e38):
        return f"{'-' if value < 0 else ''}__builtin_inf{suffix}()"
    return _float(value if abs(value) > 7.1e-46 else math.copysign(0.0, value)) if suffix else repr(value)


def unwrap(expression: str) -> str:
    """Without the brackets that surround all of it."""
    depth = 0
    for i, char in enumerate(re.sub(r'"(?:[^"\\]|\\.)*"', lambda match: "s" * len(match[0]), expression)):
        depth += (char == "(") - (char == ")")
        if depth == 0:
            return expression[1:-1] if 0 < i == len(expression) - 1 else expression
    return expression
