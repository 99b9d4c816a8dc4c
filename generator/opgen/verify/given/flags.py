"""--shape, --range and --values, each bare or for one tensor."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.spec.rules import MAX_RANK
from opgen.spec.samples import Shape
from opgen.verify.cases.draw import Draw
from opgen.verify.cases.named import GivenTensor

KINDS = ("ordinary", "small", "edges", "every", "low", "peaks", "repeats")
ABSENT = "none"


@dataclass
class Asked:
    shape: Shape | None = None
    span: tuple[float, float] | None = None
    values: str = "ordinary"
    tensors: dict[str, GivenTensor] = field(default_factory=dict)


def _named(flag: str, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The name is empty for a bare one."""
    for text in texts:
        name, equals, rest = text.replace("＝", "=").rpartition("=")
        if equals and not re.fullmatch(r"\w+", name.strip()):
            raise InputError.at(flag, _("'{0}' is not one tensor's. Repeat {1} for each.", text, flag))
        yield name.strip(), rest.strip()


def parse_shape(text: str) -> Shape:
    words = [word for word in re.split(r"[,，xX×*\s]+", text.strip(" ()[]（）")) if word]
    if len(words) > MAX_RANK or not all(re.fullmatch(r"[0-9]{1,18}", word) for word in words):
        raise InputError.at("--shape", _("'{0}' is not a shape. Write up to 8 sizes, as in 8,2048.", text))
    return tuple(map(int, words))


def _numbers(text: str) -> list[float]:
    """Whole numbers stay exact."""
    words = [word.strip() for word in re.split("[,，]", text.strip(" ()[]（）")) if word.strip()]
    return [int(word) if re.fullmatch(r"[-+]?[0-9]{1,19}", word) else float(word) for word in words]


def parse_range(text: str) -> tuple[float, float]:
    try:
        low, high = _numbers(text)
    except ValueError:
        low = high = math.nan
    if not -1e300 < low <= high < 1e300:
        raise InputError.at(
            "--range", _("'{0}' is not a range. Write the least and the greatest value, as in -3,3.", text)
        )
    return low, high


def _values(name: str, text: str) -> Draw:
    try:
        return Draw(values=np.array(_numbers(text)), where=f"--values {name}")
    except ValueError:
        raise InputError.at("--values", _("'{0}' is not a list of numbers, as in axes=0,2.", text)) from None


def asked_by(shapes: Sequence[str], ranges: Sequence[str] = (), values: Sequence[str] = ()) -> Asked:
    """A list's items repeat its name. Of several bare ones, the last counts."""
    asked = Asked()

    def state(name: str, tensor: GivenTensor) -> None:
        asked.tensors[name] = tensor.over(asked.tensors.get(name, GivenTensor()))

    for name, text in _named("--shape", shapes):
        if name:
            before = asked.tensors.get(name, GivenTensor()).shapes or ()
            state(name, GivenTensor(() if text.lower() == ABSENT else (*before, parse_shape(text))))
        else:
            asked.shape = parse_shape(text)
    for name, text in _named("--range", ranges):
        if name:
            state(name, GivenTensor(draw=Draw(*parse_range(text))))
        else:
            asked.span = parse_range(text)
    for name, text in _named("--values", values):
        if name:
            state(name, GivenTensor(draw=_values(name, text)))
        elif text.lower() in KINDS:
            asked.values = text.lower()
        else:
            raise InputError.at("--values", _("write NAME=1,2,3, or one of {0}.", ", ".join(KINDS)))
    return asked


def asked_in_python(shape: Any, shapes: Mapping[str, Any] | None, ranges: Any) -> Asked:
    """`shape` and `ranges` are for all inputs, or mappings by tensor."""

    def texts(given: Any) -> Iterator[str]:
        for name, value in given.items() if isinstance(given, Mapping) else () if given is None else [("", given)]:
            items = [ABSENT] if value is None else value if any(np.ndim(item) for item in value) else [value]
            yield from (f"{name}=" * bool(name) + (i if isinstance(i, str) else ",".join(map(str, i))) for i in items)

    return asked_by([*texts(shape), *texts(shapes)], [*texts(ranges)])
