"""The words of the formula language."""

import math

MAX_FORMULA_BYTES = 64 * 1024
MAX_NESTING = 100
MAX_OPERATIONS = 2000

CONSTANTS = {"pi": math.pi, "e": math.e, "inf": math.inf}

_FLOAT_UNARY = """sqrt rsqrt exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
    erf erfc erfinv sigmoid softplus"""
FLOAT_FUNCTIONS = dict.fromkeys(_FLOAT_UNARY.split(), 1) | {"atan2": 2, "hypot": 2}
ROUNDINGS = ("floor", "ceil", "round", "trunc")
PREDICATES = ("isnan", "isinf", "isfinite")
COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
REDUCTIONS = ("sum", "mean", "max", "min", "prod", "argmax", "argmin")

# Name to number of arguments.
FUNCTIONS = {
    **FLOAT_FUNCTIONS,
    **dict.fromkeys((*ROUNDINGS, *PREDICATES, "abs", "sign", "square", "add_n", "size"), 1),
    **dict.fromkeys(("min", "max", "minimum", "maximum", "fmod", "cast", "expand_dims"), 2),
    **dict.fromkeys(("where", "clip"), 3),
}

# What people write in place of our spelling.
OTHER_SPELLINGS = {
    "ln": "log(x)",
    "pow": "a ** b",
    "power": "a ** b",
    "mod": "a % b",
    "fabs": "abs(x)",
    "rint": "round(x)",
    "relu": "max(x, 0)",
    "clamp": "clip(x, low, high)",
    "select": "where(condition, a, b)",
    "float": 'cast(x, "fp32")',
    "int": 'cast(x, "int32")',
    **{f"arc{name}": f"a{name}(x)" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}

SYMBOLS = {
    **{"add": "+", "sub": "-", "mul": "*", "div": "/", "floordiv": "//", "mod": "%", "pow": "**"},
    **{"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="},
    **{"bitand": "&", "bitor": "|", "shl": "<<", "shr": ">>", "and": "and", "or": "or"},
}
