"""CANN's accuracy standard for experimental operators, by dtype."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tolerance:
    rtol: float
    atol: float
    cap: float  # on any error, unless 32 ULP is more
    digits: int
    least: float  # the smallest step
    largest: float


TOLERANCES = {
    "float16": Tolerance(2**-9, 2**-9, 0.1, 11, 2**-24, 65504.0),
    "bfloat16": Tolerance(2**-6, 2**-6, 1.0, 8, 2**-126, 3.3895313892515355e38),
    "float32": Tolerance(2**-10, 2**-16, 0.01, 24, 2**-126, 3.4028234663852886e38),
}
