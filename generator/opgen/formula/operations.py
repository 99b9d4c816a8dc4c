"""The one table of operations: each one's type rule, shape rule and value."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from opgen.formula import numbers, shapes
from opgen.formula.along.table import ALONG


class Typing(Enum):
    """The type rules. typed.py applies them."""

    FLOAT = auto()  # floats give a float
    PROMOTED = auto()  # the arguments' common type, which the result has too
    BITS = auto()  # the same, for integers and bools only
    EXTREME = auto()  # the same, and an int keeps its true value
    ROUNDING = auto()  # an integer stays as it is
    TEST = auto()  # a float gives a bool
    COMPARISON = auto()
    LOGIC = auto()  # bools give a bool
    OWN = auto()  # a rule of its own, by name


class Moves(Enum):
    """How an operation that moves elements gets into a stage's copies."""

    AS_READ = auto()
    AS_WRITTEN = auto()  # no view can read its result without a stage


@dataclass(frozen=True)
class Operation:
    arity: int
    typing: Typing
    array: str = ""  # its NumPy value, as a name in arrays.py. Empty for one that is typed as other operations
    number: Callable[..., Any] | None = None  # the same on Python numbers, since `opgen new` does without NumPy
    symbol: str = ""  # for one that is not called by its name
    on_bools: str = ""  # the operation that it is for bools alone
    shape: Callable[..., shapes.Shape] = shapes.broadcast
    parameter: bool = False  # whether `array` also takes the node, and the call's values
    moves: Moves | None = None


def _float(array: str, number: Callable[..., float], arity: int = 1) -> Operation:
    return Operation(arity, Typing.FLOAT, array, number)


def _comparison(array: str, number: Callable[..., bool], symbol: str) -> Operation:
    return Operation(2, Typing.COMPARISON, array, number, symbol)


def _leaf(array: str, shape: Callable[..., shapes.Shape] = shapes.broadcast) -> Operation:
    return Operation(0, Typing.OWN, array, shape=shape, parameter=True)


def _move(name: str, moves: Moves) -> Operation:
    return Operation(0, Typing.OWN, f"moves.{name}", shape=shapes.computed, parameter=True, moves=moves)


OPERATIONS: dict[str, Operation] = {
    "const": _leaf("constant"),
    "input": _leaf("given", shapes.named),
    "single": _leaf("single"),
    "attr": _leaf("given"),
    "absent": _leaf("absent"),
    "add": Operation(2, Typing.PROMOTED, "np.add", operator.add, "+", on_bools="or"),
    "sub": Operation(2, Typing.PROMOTED, "np.subtract", operator.sub, "-"),
    "mul": Operation(2, Typing.PROMOTED, "np.multiply", operator.mul, "*", on_bools="and"),
    "div": Operation(2, Typing.FLOAT, "np.divide", numbers.divide, "/"),
    "floordiv": Operation(2, Typing.PROMOTED, "np.floor_divide", numbers.floor_divide, "//"),
    "mod": Operation(2, Typing.PROMOTED, "np.mod", numbers.mod, "%"),
    "pow": Operation(2, Typing.PROMOTED, "power", numbers.power, "**"),
    "neg": Operation(1, Typing.PROMOTED, "np.negative", operator.neg, "-"),
    "lt": _comparison("np.less", operator.lt, "<"),
    "le": _comparison("np.less_equal", operator.le, "<="),
    "gt": _comparison("np.greater", operator.gt, ">"),
    "ge": _comparison("np.greater_equal", operator.ge, ">="),
    "eq": _comparison("np.equal", operator.eq, "=="),
    "ne": _comparison("np.not_equal", operator.ne, "!="),
    "bitand": Operation(2, Typing.BITS, "np.bitwise_and", operator.and_, "&", on_bools="and"),
    "bitor": Operation(2, Typing.BITS, "np.bitwise_or", operator.or_, "|", on_bools="or"),
    "bitwise_xor": Operation(2, Typing.OWN),
    "invert": Operation(1, Typing.BITS, "np.invert", operator.invert, "~", on_bools="not"),
    "shl": Operation(2, Typing.BITS, "np.left_shift", numbers.shift_left, "<<"),
    "shr": Operation(2, Typing.BITS, "np.right_shift", numbers.shift_right, ">>"),
    "and": Operation(2, Typing.LOGIC, "np.logical_and", operator.and_, "and"),
    "or": Operation(2, Typing.LOGIC, "np.logical_or", operator.or_, "or"),
    "not": Operation(1, Typing.LOGIC, "np.logical_not", operator.not_, "not"),
    "choose": Operation(3, Typing.OWN, "choose", numbers.choose, "if"),  # decided on the host
    "where": Operation(3, Typing.OWN, "np.where", numbers.choose),
    "min": Operation(2, Typing.EXTREME, "np.minimum", numbers.minimum, on_bools="and"),
    "max": Operation(2, Typing.EXTREME, "np.maximum", numbers.maximum, on_bools="or"),
    "clip": Operation(3, Typing.OWN),
    "abs": Operation(1, Typing.PROMOTED, "np.abs", operator.abs),
    "sign": Operation(1, Typing.PROMOTED, "np.sign", numbers.sign),
    "square": Operation(1, Typing.OWN),
    "fmod": Operation(2, Typing.PROMOTED, "np.fmod", numbers.fmod),
    "gcd": Operation(2, Typing.BITS, "np.gcd", math.gcd),
    "signbit": Operation(1, Typing.TEST, "np.signbit", lambda x: math.copysign(1, x) < 0),
    "floor": Operation(1, Typing.ROUNDING, "np.floor", numbers.rounding(math.floor)),
    "ceil": Operation(1, Typing.ROUNDING, "np.ceil", numbers.rounding(math.ceil)),
    "round": Operation(1, Typing.ROUNDING, "np.rint", numbers.rounding(round)),
    "trunc": Operation(1, Typing.ROUNDING, "np.trunc", numbers.rounding(math.trunc)),
    "is_floating_point": Operation(1, Typing.OWN),
    "isnan": Operation(1, Typing.TEST, "np.isnan", math.isnan),
    "isinf": Operation(1, Typing.TEST, "np.isinf", math.isinf),
    "isfinite": Operation(1, Typing.TEST, "np.isfinite", math.isfinite),
    "sqrt": _float("np.sqrt", math.sqrt),
    "rsqrt": _float("rsqrt", numbers.rsqrt),
    "hypot": _float("np.hypot", math.hypot, 2),
    "exp": _float("np.exp", math.exp),
    "expm1": _float("np.expm1", math.expm1),
    "log": _float("np.log", numbers.logarithm(math.log)),
    "log1p": _float("np.log1p", numbers.logarithm(math.log1p, pole=-1.0)),
    "log2": _float("np.log2", numbers.logarithm(math.log2)),
    "log10": _float("np.log10", numbers.logarithm(math.log10)),
    "sigmoid": _float("sigmoid", numbers.sigmoid),
    "softplus": _float("softplus", numbers.softplus),
    "sin": _float("np.sin", math.sin),
    "cos": _float("np.cos", math.cos),
    "tan": _float("np.tan", math.tan),
    "asin": _float("np.arcsin", math.asin),
    "acos": _float("np.arccos", math.acos),
    "atan": _float("np.arctan", math.atan),
    "atan2": _float("np.arctan2", math.atan2, 2),
    "sinh": _float("np.sinh", numbers.sinh),
    "cosh": _float("np.cosh", math.cosh),
    "tanh": _float("np.tanh", math.tanh),
    "asinh": _float("np.arcsinh", math.asinh),
    "acosh": _float("np.arccosh", math.acosh),
    "atanh": _float("np.arctanh", numbers.atanh),
    "erf": _float("special.erf", math.erf),
    "erfc": _float("special.erfc", math.erfc),
    "erfinv": _float("special.erfinv", numbers.erfinv),
    "real": Operation(1, Typing.OWN, "np.real", lambda z: z.real),
    "imag": Operation(1, Typing.OWN, "np.imag", lambda z: z.imag),
    "complex": Operation(2, Typing.OWN, "of_parts", complex),
    "conj": Operation(1, Typing.OWN),
    "angle": Operation(1, Typing.OWN),
    "cast": Operation(2, Typing.OWN, "cast", parameter=True),
    "size": Operation(1, Typing.OWN, "size", parameter=True),
    "add_n": Operation(1, Typing.OWN, "add_n", shape=shapes.named, parameter=True),
    "expand_dims": Operation(2, Typing.OWN, "expand_dims", shape=shapes.expanded, parameter=True),
    "reduce": Operation(1, Typing.OWN, "reduce", symbol="axis=", shape=shapes.reduced, parameter=True),
    "item_of": _leaf("given", shapes.named),
    **{name: _move(name, Moves.AS_READ) for name in ("viewed", "iota")},
    **{name: _move(name, Moves.AS_WRITTEN) for name in ("join", "join_list", "pad", "roll")},
    "matmul": replace(_move("matmul", Moves.AS_WRITTEN), array="product.multiplied"),
    **dict.fromkeys(ALONG, replace(_move("along", Moves.AS_WRITTEN), array="along")),
}
MOVES = {name: operation.moves for name, operation in OPERATIONS.items() if operation.moves}


def having(*typings: Typing) -> tuple[str, ...]:
    return tuple(name for name, operation in OPERATIONS.items() if operation.typing in typings)


def evaluate_numbers(op: str, args: list[Any], dtype: str, value: Any = None) -> Any:
    """One typed operation on Python numbers. A test holds it to the NumPy value."""
    if (number := OPERATIONS[op].number) is None:
        assert op == "cast"
        return numbers.convert(args[0], dtype, value)
    try:
        result = number(*args)
    except OverflowError:
        result = math.inf
    except ValueError:
        result = math.nan
    return result if dtype in ("float", "string") else numbers.convert(result, dtype)
