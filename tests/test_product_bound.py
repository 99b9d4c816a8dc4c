"""The error bound of `prod`, against fp32 products in several orders: it holds, and some product comes near it."""

import numpy as np
import pytest

from opgen.formula.conditioning import doubt
from opgen.spec.binding import bind
from opgen.spec.flags import Request, spec_from_flags
from opgen.targets.tolerances import TOLERANCES
from opgen.verify.cases import Case
from opgen.verify.cases.data import Data

UNIT = 2.0**-24
STORING = 3  # units that the bound adds for the rounding to the output's dtype


def product_of(factor="x"):
    spec = spec_from_flags(Request("product", dtypes=["fp32"], formula=f"y = prod({factor}, axis=-1)"))
    return spec, bind(spec, spec.columns()[0]).outputs["y"]


def bound_of(x, factor="x"):
    return float(doubt(product_of(factor)[1], {"x": x}).bound)


def in_turn(x):
    return np.multiply.accumulate(x)[-1]


def in_rows(x, width):
    return np.append(x, np.ones(-len(x) % width, x.dtype)).reshape(-1, width)


def in_pairs(x):
    return x[0] if len(x) == 1 else in_pairs(np.multiply(*in_rows(x, 2).T))


def in_lanes(width):
    return lambda x: in_pairs(in_turn(in_rows(x, width)))


BLIND_ORDERS = [in_turn, lambda x: in_turn(x[::-1]), in_pairs, in_lanes(64), in_lanes(8192)]
EVERY_ORDER = [*BLIND_ORDERS, lambda x: in_turn(np.sort(x)), lambda x: in_turn(np.sort(x)[::-1])]


def worst_error(x, orders=EVERY_ORDER):
    with np.errstate(all="ignore"):
        errors = [abs(float(order(x)) - np.prod(x, dtype=float)) for order in orders]
    return max(np.nan_to_num(errors, nan=np.inf, posinf=np.inf))


def factors(count, spread, seed=0):
    return np.exp(np.random.default_rng(seed).uniform(-spread, spread, count)).astype(np.float32)


@pytest.mark.parametrize("count", [2, 3, 64, 2000, 200_000])
@pytest.mark.parametrize("spread", [1e-6, 1e-4, 1e-3])
def test_it_holds_in_every_order(count, spread):
    for seed in range(3):
        x = factors(count, spread, seed)
        assert worst_error(x) <= bound_of(x) <= 1.01 * (count - 1 + STORING) * UNIT * np.prod(x, dtype=float)


@pytest.mark.parametrize("count", [10, 300])
def test_factors_that_all_round_down_come_near_it(count):
    x, running = [], np.float32(1)
    choices = (1 + 2 * UNIT * np.arange(1, 4096)).astype(np.float32)
    for _ in range(count):
        x.append(choices[np.argmax(choices * np.float64(running) - choices * running)] if x else choices[-1])
        running *= x[-1]
    assert 0.7 < worst_error(np.array(x)) / bound_of(np.array(x)) <= 1


def test_random_factors_near_1_lean_one_way_so_no_square_root_bounds_them():
    x = factors(200_000, 1e-4)
    error = worst_error(x, [in_pairs])
    assert error > 20 * 2 * UNIT * np.sqrt(len(x)) and error > bound_of(x) / 10


def test_powers_of_two_add_no_error():
    assert bound_of(np.resize(np.float32([2, -1, 0.5, 1]), 200)) == 0


def test_a_factor_that_cancels_to_0_keeps_its_doubt():
    x = np.float32([1, 5, 7])
    assert bound_of(x, "exp(x) - exp(x * x)") > 0 and bound_of(x, "x - 1") == 0


@pytest.mark.parametrize(("large", "overflows"), [(1e18, False), (1e20, True)])
def test_a_few_factors_go_unjudged_only_if_some_order_overflows(large, overflows):
    x = np.float32([large, 1 / large, large, 1 / large])
    assert np.isinf(bound_of(x)) == np.isinf(worst_error(x)) == overflows
    assert overflows or bound_of(x) < 1.01 * (3 + STORING) * UNIT


def test_an_underflow_excuses_only_what_it_can_lose():
    x = np.float32([1e-30, 1e-30, 1e35])
    assert 0.99e-25 < worst_error(x) <= bound_of(x) < 1e-8
    assert bound_of(np.full(1000, 0.5, np.float32)) < 1e-38


@pytest.mark.parametrize("count", [100, 10_000])
def test_it_holds_for_large_factors_in_orders_that_ignore_their_values(count):
    judged = 0
    for seed, deviation in enumerate(np.geomspace(1, 60, 60)):
        x = factors(count, deviation * (3 / count) ** 0.5, seed)
        assert worst_error(x, BLIND_ORDERS) <= bound_of(x)
        judged += np.isfinite(bound_of(x))
    assert judged >= 30


@pytest.mark.parametrize("size", [7, 2000, 70_000, 1_500_000])
def test_the_judges_own_data_leaves_the_bound_well_inside_the_tolerance(size):
    spec, root = product_of()
    x = Data(spec, spec.columns()[0], [root], False, None).inputs(Case({"x": (size,)}, {}), 0)["x"]
    assert 0 < bound_of(x) < TOLERANCES["float32"].rtol / 6 * abs(np.prod(x, dtype=float))
