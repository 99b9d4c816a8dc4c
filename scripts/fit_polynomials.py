"""Derive generator/opgen/lowering/coefficients.json. Run it after adding or changing a row of FITS.

Each polynomial is the minimax fit of the least degree that meets the precision's bound on the relative error of
the function that it serves, found by iteratively reweighted least squares.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import special

Array = np.ndarray[Any, Any]
BOUNDS = {"fine": 2.0**-23.5, "rough": 2.0**-14.5}
TARGET = Path(__file__).parents[1] / "generator/opgen/lowering/coefficients.json"


@dataclass(frozen=True)
class Fit:
    low: float
    high: float
    wanted: Callable[[Array], Array]  # the polynomial's ideal value
    weight: Callable[[Array], Array]  # the function's relative error for each unit of the polynomial's
    levels: tuple[str, ...] = tuple(BOUNDS)
    bound: float = 0  # in place of the level's; half an fp16 step is at least 2 ** -12


def odd_series(function: Callable[[Array], Array], limit: float) -> Fit:
    """function(x) = x + x * s * P(s), with s = x * x."""
    return Fit(1e-5, limit**2, lambda s: (function(s**0.5) / s**0.5 - 1) / s, lambda s: s**1.5 / function(s**0.5))


def whole(low: float, high: float, wanted: Callable[[Array], Array]) -> Fit:
    return Fit(low, high, wanted, lambda x: 1 / np.abs(wanted(x)))


def erfinv_factor(depth: Array) -> Array:
    x = np.sqrt(-np.expm1(-depth))
    return np.asarray(special.erfcinv(np.exp(-depth) / (1 + x)) / x)


def gelu_weight(s: Array) -> Array:
    """For the negative side, which is the harder. Below fp16's least normal number, an error counts against that."""
    x = s**0.5
    return np.asarray(x * special.ndtr(x) * np.minimum(x * special.ndtr(-x) * 2**14, 1))


def mills(size: Array) -> Array:
    """The normal distribution's tail past this size, over exp(-size * size / 2)."""
    return np.asarray(special.erfcx(size / 2**0.5) / 2)


def slope_factor(size: Array) -> Array:
    return (mills(size) - size / (2 * np.pi) ** 0.5) / (size - 0.7517915246935643)


FITS = {
    "expm1": Fit(-0.7, 0.7, lambda x: (np.expm1(x) - x) / x**2, lambda x: np.abs(x**2 / np.expm1(x))),
    "sinh": odd_series(np.sinh, 1),
    "tanh": odd_series(np.tanh, 0.7),
    "sin": odd_series(np.sin, 1.6),
    "tan": odd_series(np.tan, 0.8),
    "asin": odd_series(np.arcsin, 0.5),
    "atan": odd_series(np.arctan, 1),
    "erf": whole(1e-9, 1, lambda s: special.erf(s**0.5) / s**0.5),
    # The small constant keeps the fit from straying where erfc no longer matters to erf.
    "log_erfc": Fit(-1.5, 1.5, lambda x: np.log(special.erfc(x + 2.5)), lambda x: special.erfc(x + 2.5) * 1.2 + 1e-4),
    "erfc": whole(2 / 17 - 0.5, 0.5, lambda u: special.erfcx(2 / (u + 0.5) - 2) / (u + 0.5)),
    "gelu": Fit(
        1e-4,
        36,
        lambda s: (special.log_ndtr(-(s**0.5)) - special.log_ndtr(s**0.5)) / s**0.5,
        gelu_weight,
        ("rough",),
        2.0**-12.1,
    ),
    "normal_tail": whole(3 / 18 - 0.5, 0.5, lambda u: mills(3 / (u + 0.5) - 3) / (u + 0.5)),
    "gelu_slope": whole(2.5 / 17.5 - 0.5, 0.5, lambda u: slope_factor(2.5 / (u + 0.5) - 2.5)),
    "erfinv_near": replace(whole(-7, -1e-6, lambda u: erfinv_factor(-u)), levels=("rough",), bound=2.0**-12.1),
    "erfinv": whole(1e-6 - 2.5, 2.5, lambda u: erfinv_factor(u + 2.5)),
    "erfinv_tail": whole(5**0.5 - 3, 1.02, lambda u: erfinv_factor((u + 3) ** 2)),
}


def minimax(fit: Fit, degree: int) -> tuple[Array, float]:
    x = fit.low + (fit.high - fit.low) * (1 - np.cos(np.linspace(0, np.pi, 1000))) / 2
    powers, wanted, weight = np.vander(x, degree + 1), fit.wanted(x), fit.weight(x)
    emphasis = np.ones_like(x)
    for _ in range(200):
        scale = weight * np.sqrt(emphasis)
        coefficients = np.linalg.lstsq(powers * scale[:, None], wanted * scale, rcond=None)[0]
        error = np.abs(powers @ coefficients - wanted) * weight
        emphasis *= error / (emphasis @ error)
    return coefficients, float(error.max())


def derive(fit: Fit, bound: float) -> list[float]:
    """The coefficients, highest power first."""
    for degree in range(16):
        coefficients, error = minimax(fit, degree)
        if error < bound:
            return [float(str(np.float32(c))) for c in coefficients]
    raise ArithmeticError("no polynomial up to degree 15 is good enough")


if __name__ == "__main__":
    rows = [
        f'  "{name}.{level}": {json.dumps(derive(fit, fit.bound or bound))}'
        for name, fit in FITS.items()
        for level, bound in BOUNDS.items()
        if level in fit.levels
    ]
    TARGET.write_text("{\n" + ",\n".join(rows) + "\n}\n")
