"""The accuracy rule: CANN's standard for experimental operators, with its two holes closed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from opgen.cpu.findings import Finding, finding
from opgen.cpu.request import Array
from opgen.i18n import _, joined
from opgen.report.verdict import Measured
from opgen.targets.tolerances import TOLERANCES
from opgen.verify.cube.sums import CubeSum
from opgen.verify.oracles import Expected

ALLOWANCE = 0.01
_GROSS = 16  # times the tolerance


def ulp(values: Array, dtype: str) -> Array:
    tolerance = TOLERANCES[dtype]
    return np.maximum(np.ldexp(np.not_equal(values, 0) * 1.0, np.frexp(values)[1] - tolerance.digits), tolerance.least)


@dataclass(frozen=True)
class Comparison:
    expected: Expected
    dtype: str
    saturates: bool  # the SoC
    saturates_float: bool  # this run's fp32 too
    cube_sum: CubeSum | None = None  # one that the expected values' conditioning knows nothing of

    def judge(self, actual: Array, ordinary: bool) -> list[Finding]:
        return self.judged(actual, ordinary)[0]

    def judged(self, actual: Array, ordinary: bool) -> tuple[list[Finding], int]:
        """Also how many elements could not be judged."""
        name, expected = self.expected.name, self.expected.result
        with np.errstate(all="ignore"):
            at, allowed, capped = self._misses(actual.ravel(), expected.ravel())
            if at.size == 0:
                return [], 0
            got, wanted = actual.ravel()[at], expected.ravel()[at]
            if self.saturates and self.dtype == "float16":
                wanted = np.clip(wanted, -TOLERANCES["float16"].largest, TOLERANCES["float16"].largest)
            error = np.nan_to_num(np.abs(got.astype(float) - wanted.astype(float)), nan=np.inf, posinf=np.inf)
            bounds, culprit = self.expected.conditioning(self.saturates_float)
            bound = np.broadcast_to(bounds, expected.shape).ravel()[at]
            excused = (bound > 0) & (error <= allowed + bound)
        found = []
        if ordinary and excused.sum() > ALLOWANCE * expected.size:
            found.append(finding("ill-conditioned", f"{excused.mean() * at.size / expected.size:.0%}", culprit))
        wrong = np.flatnonzero(~excused)
        if wrong.size:
            fails = wrong.size > ALLOWANCE * expected.size or bool((error[wrong] > capped[wrong]).any())
            gross = wrong[error[wrong] > _GROSS * (allowed + bound)[wrong]]
            fails = fails or not all(self._may_be_rounding(actual, int(at[i]), error[i]) for i in gross[:20])
            worst = wrong[np.argsort(-(error / np.maximum(allowed, 1e-200))[wrong], kind="stable")[:3]]
            examples = joined("; ", (self._sample(int(at[i]), got[i], wanted[i], expected.shape) for i in worst))
            cube_sum = self.cube_sum if fails and self.dtype in TOLERANCES else None
            if cube_sum and cube_sum.explains(error[wrong] - (allowed + bound)[wrong], expected):
                return [*found, finding("order-of-sum", name, cube_sum.terms, examples)], at.size
            how = _("wrong") if fails else _("outside the tolerance, though within the standard's 1% allowance")
            text = _(
                "{0} of the {1} elements of {2} are {3}. Worst: {4}.", wrong.size, expected.size, name, how, examples
            )
            found.append(finding("wrong-result" if fails else "imprecise", text))
        return found, int(excused.sum())

    def _may_be_rounding(self, actual: Array, flat: int, error: float) -> bool:
        """A few steps of an intermediate near 1 can swamp a tiny result, but then they swamp its like too."""
        expected = self.expected.result.ravel()
        size = abs(expected[flat])
        alike = (np.abs(expected) >= size / 2) & (np.abs(expected) <= size * 2)
        errors = np.abs(actual.ravel()[alike].astype(float) - expected[alike])
        return bool(error <= 4 * ulp(np.ones(()), self.dtype) and np.percentile(errors, 75) * _GROSS >= error)

    def measure(self, actual: Array, ordinary: bool) -> Measured:
        """An error means little at the ends of a dtype's range, so only ordinary values give the largest."""
        name, expected = self.expected.name, self.expected.result
        with np.errstate(all="ignore"):
            misses = self._misses(actual.ravel(), expected.ravel())[0].size
            exact = self.expected.unrounded()
            size, error = np.abs(exact), np.abs(actual.astype(float) - exact)
            tolerance = TOLERANCES.get(self.dtype)
            counted = np.isfinite(error) & (size <= (tolerance.largest if tolerance else np.inf)) & ordinary
            relative = np.max(error / size, where=counted & (size > (tolerance.atol if tolerance else 0)), initial=0.0)
        largest = float(np.max(error, where=counted, initial=0.0))
        return Measured(name.partition("[")[0], self.dtype, expected.size, misses, largest, float(relative))

    def _misses(self, actual: Array, expected: Array) -> tuple[Array, Array, Array]:
        """Where the values are out of tolerance, with the error allowed there and the cap on it."""
        if self.dtype not in TOLERANCES:
            at = np.flatnonzero(actual.view(np.uint8) != expected if self.dtype == "bool" else actual != expected)
            return at, np.zeros(at.size), np.full(at.size, -1.0)
        tolerance = TOLERANCES[self.dtype]
        at = np.flatnonzero(actual.astype(np.float32) != expected)
        got, wanted = actual[at].astype(float), expected[at]
        if self.saturates:
            # fp16 saturates. Whether fp32 does is not documented, so there both will do.
            clipped = np.nan_to_num(wanted, nan=0, posinf=tolerance.largest, neginf=-tolerance.largest)
            wanted = clipped if self.dtype == "float16" else np.where(np.isfinite(got), clipped, wanted)
        # Without this scale, a softmax of all zeros would pass.
        scale = min(1.0, float(np.max(np.abs(expected), where=np.isfinite(expected), initial=0.0))) if at.size else 1.0
        allowed = np.nan_to_num(tolerance.atol * scale + tolerance.rtol * np.abs(wanted) + tolerance.least, posinf=0)
        capped = np.maximum(tolerance.cap, 32 * ulp(np.nan_to_num(wanted, posinf=0, neginf=0), self.dtype))
        right = (
            (np.abs(got - wanted) <= np.minimum(allowed, capped)) | (got == wanted) | (np.isnan(got) & np.isnan(wanted))
        )
        if self.saturates_float:  # NaN is lost early there, and a pole comes out merely huge
            right |= np.isnan(expected[at]) | (np.isinf(expected[at]) & (got * np.sign(expected[at]) >= 1e37))
        return at[~right], np.minimum(allowed, capped)[~right], capped[~right]

    def _sample(self, flat: int, got: Any, wanted: Any, shape: tuple[int, ...]) -> str:
        def show(value: Any) -> str:
            return str(int(value)) if np.asarray(value).dtype.kind in "iub" else f"{np.asarray(value + 0.0).item():.8g}"

        index = tuple(map(int, np.unravel_index(flat, shape)))
        inputs = []
        for name, operand in self.expected.operands.items():
            array = np.asarray(operand)
            if array.ndim <= len(shape) and all(
                a in (1, b) for a, b in zip(array.shape[::-1], shape[::-1], strict=False)
            ):
                inputs.append(f"{name} = {show(np.broadcast_to(array, shape)[index])}")
        given = _(" for {0}", ", ".join(inputs)) if inputs else ""
        return _("{0}{1} is {2}, expected {3}{4}", self.expected.name, list(index), show(got), show(wanted), given)
