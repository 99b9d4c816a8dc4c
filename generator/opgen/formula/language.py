"""The words of the formula language."""

import math

from opgen.formula.operations import OPERATIONS, Typing, having

MAX_FORMULA_BYTES = 64 * 1024
MAX_NESTING = 100
MAX_OPERATIONS = 2000

CONSTANTS = {"pi": math.pi, "e": math.e, "inf": math.inf}

REDUCTIONS = ("sum", "mean", "max", "min", "prod", "argmax", "argmin")
ALIASES = {"minimum": "min", "maximum": "max"}

# What can be called, with its number of arguments.
FUNCTIONS = {name: op.arity for name, op in OPERATIONS.items() if op.arity and not op.symbol}
FUNCTIONS |= {alias: FUNCTIONS[name] for alias, name in ALIASES.items()}
SYMBOLS = {name: op.symbol for name, op in OPERATIONS.items() if op.arity == 2 and op.symbol}
FLOAT_FUNCTIONS = tuple(name for name in having(Typing.FLOAT) if name in FUNCTIONS)
ROUNDINGS, COMPARISONS = having(Typing.ROUNDING), having(Typing.COMPARISON)

# What people write in place of our spelling.
OTHER_SPELLINGS = {
    "float": 'cast(x, "fp32")',
    "int": 'cast(x, "int32")',
    "exp2": "2 ** x",
    "cbrt": "sign(x) * abs(x) ** (1 / 3)",
    "logit": "log(x / (1 - x))",
    "norm": "sqrt(sum(x * x, axis=-1))",
    "repeat_interleave": "repeat(x, 2, axis=0)",
    "expand": "broadcast_to(x, shape)",
    **dict.fromkeys(("dot", "mm", "bmm"), "a @ b"),
    "narrow": "x[..., a:b]",
}
