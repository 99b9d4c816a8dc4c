"""Catalogue entries: right on the model, and as accurate as the docs say against references written here."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from scipy import special

from catalogue_support import in_few_operators, widest, write
from conftest import ulps
from opgen import catalogue
from opgen.cpu.request import Options
from opgen.formula import language
from opgen.i18n import translate
from opgen.spec.flags import Request, spec_from_flags
from opgen.targets.socs import SOCS
from opgen.verify.operator.meaning import make_operator
from opgen.verify.runners.built import BuiltFolder

ENTRIES = catalogue.entries()
SPREAD = [
    ("tan", "ascend910", "float32"), ("floor_div", "ascend310p", "int16"), ("pow", "ascend310b", "float16"),
    ("is_close", "ascend910b", "bfloat16"), ("right_shift", "ascend950", "int64"), ("addcmul", "ascend910_93", "int8"),
    ("where", "ascend910", "uint8"), ("add_n", "ascend310p", "float16"), ("less", "ascend910b", "int32"),
    ("floor_mod", "ascend910b", "float32"), ("logical_xor", "ascend310b", "bool"), ("gelu_grad", "ascend950", "bfloat16"),
]  # fmt: skip


def softplus(x):
    return np.logaddexp(0, x)


ONE_INPUT = {
    **{name: getattr(np, name) for name in ["abs", "sign", "square", "reciprocal", "sqrt", "floor", "ceil", "trunc", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "sinh", "cosh", "tanh", "zeros_like", "ones_like"]},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh"]},
    "neg": np.negative, "rsqrt": lambda x: x**-0.5, "round": np.rint, "frac": lambda x: np.modf(x)[0],
    "erf": special.erf, "erfc": special.erfc, "erfinv": special.erfinv, "sigmoid": special.expit, "log_sigmoid": special.log_expit,
    "relu": lambda x: np.maximum(x, 0), "relu6": lambda x: np.clip(x, 0, 6), "leaky_relu": lambda x: np.maximum(x, x / 100),
    "elu": lambda x: np.where(x > 0, x, np.expm1(x)), "celu": lambda x: np.where(x > 0, x, np.expm1(x)),
    "selu": lambda x: 1.0507009873554805 * np.where(x > 0, x, 1.6732632423543772 * np.expm1(x)),
    "gelu": lambda x: x * special.ndtr(x), "fast_gelu": lambda x: x * special.expit(1.702 * x),
    "silu": lambda x: x * special.expit(x), "mish": lambda x: x * np.tanh(softplus(x)), "softplus": softplus,
    "softsign": lambda x: x / (1 + np.abs(x)), "softshrink": lambda x: np.sign(x) * np.maximum(np.abs(x) - 0.5, 0),
    "hard_shrink": lambda x: x * (np.abs(x) > 0.5), "hard_sigmoid": lambda x: np.clip(x / 6 + 0.5, 0, 1),
    "hard_swish": lambda x: x * np.clip(x + 3, 0, 6) / 6, "hard_tanh": lambda x: np.clip(x, -1, 1), "threshold": lambda x: np.maximum(x, 0),
}  # fmt: skip
# Where fp32's 16 ULP cannot hold, the bounds that docs/accuracy.md states.
FP32_BOUNDS = {
    "gelu": lambda x, y: 16 + 2 * x * x * (x < 0),
    "fast_gelu": lambda x, y: 16 + 3 * np.abs(x) * (x < 0),
    "sin": lambda x, y: 16 + 2.0**-26 * np.abs(x / y),
    "cos": lambda x, y: 16 + 2.0**-26 * np.abs(x / y),
    "tan": lambda x, y: 16 + 2.0**-26 * np.abs(x) * (np.abs(y) + 1 / np.abs(y)),
}
FORMATS = {
    "float16": (np.float16, 11, 2.0**-24),
    "bfloat16": (ml_dtypes.bfloat16, 8, 2.0**-133),
    "float32": (np.float32, 24, 2.0**-149),
}


def worst_errors(name, socs, folder):
    """By SoC and dtype, the worst error as a share of its bound, over every arithmetic that the model has."""
    built = BuiltFolder.open(write(widest(name, socs, FORMATS), folder))
    operator, worst = make_operator(built.host.operators[0], None, None), {}
    rng = np.random.default_rng(0)
    for runner in built.runners(operator, (), ()):
        dtype = runner.column.dtypes["x"]
        kind, digits, least = FORMATS[dtype]
        x = np.arange(65536, dtype=np.uint16).view(kind)
        with np.errstate(all="ignore"):
            if dtype == "float32":
                near = rng.uniform(-1, 1, 150_000) * rng.choice([1, 4, 16, 100, 65504], 150_000)
                x = np.concatenate(
                    [rng.integers(0, 2**32, 50_000, np.uint32).view(kind), near, 1 - 2.0 ** -np.arange(25)], dtype=kind
                )
            wide = x.astype(float)
            exact = ONE_INPUT[name](wide)
            judged = np.isfinite(wide) & np.isfinite(exact.astype(kind).astype(float))
            if dtype != "float16":  # subnormals may be flushed, and float64 rounds some of them up to the least normal
                judged &= ((np.abs(wide) >= 2.0**-126) | (wide == 0)) & ((np.abs(exact) > 2.0**-126) | (exact == 0))
            if name in ("sin", "cos", "tan"):
                judged &= np.abs(wide) <= 65504
            x, wide, exact = x[judged], wide[judged], exact[judged]
            bound = FP32_BOUNDS.get(name, lambda x, y: 16)(wide, exact) if dtype == "float32" else 1
            bound = np.nan_to_num(bound, nan=16)  # 0 / 0 at x = 0
        harsh = [
            Options(ulp_error=step, flush_subnormals=True, saturate_float=runner.chip.soc.saturates and step > 0)
            for step in (1, -1)
        ]
        for options in (Options(), *harsh):
            attrs = {attr.name: attr.default for attr in operator.spec.attrs}
            ((_, y),) = runner.arrays(runner.call({"x": x}, attrs, options, {}))
            errors = np.nan_to_num(ulps(y, exact, digits, least) / bound, nan=np.inf)
            key = runner.chip.soc.name, dtype
            worst[key] = max(worst.get(key, (0, 0)), (float(errors.max()), float(wide[errors.argmax()])))
    return worst


def test_the_catalogue_covers_the_language():
    assert len(ENTRIES) >= 100
    formulas = " ".join(entry.formula for entry in ENTRIES.values())
    assert {name for name in language.FUNCTIONS if f"{name}(" not in formulas} <= {
        "minimum",
        "maximum",
        "expand_dims",
        "size",
        "bitwise_xor",
        "is_floating_point",
    }
    assert set(ONE_INPUT) <= set(ENTRIES)


def test_the_look_up_ignores_case_and_custom_but_not_v2():
    assert catalogue.find("LeakyReLUCustom").name == "leaky_relu"
    assert catalogue.find("sinh_v2") is None and catalogue.similar("sinh_v2").name == "sinh"


@pytest.mark.parametrize(("name", "soc", "dtype"), SPREAD)
def test_a_spread_of_entries(cli, name, soc, dtype):
    cli.passes(cli.new(name, "--soc", soc, "--dtype", dtype), "--harsh")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in ("sigmoid", "softmax") else pytest.mark.sweep) for name in ENTRIES]
)
def test_every_entry_with_no_flags(cli, name):
    """Exactly two dtypes make `if constexpr ... else`, which neither one dtype nor all of them do."""
    cli.passes(cli.new(name))


@pytest.mark.parametrize("name", ["sin", "gelu", "tanh", "mish"])
def test_a_spread_of_accuracies(name, tmp_path):
    worst = worst_errors(name, ["ascend910b"], tmp_path)
    assert len(worst) == 3 and max(worst.values())[0] <= 1, worst


@pytest.mark.sweep
@pytest.mark.parametrize("name", ONE_INPUT)
def test_every_accuracy(name, tmp_path):
    worst = worst_errors(name, list(SOCS), tmp_path)
    assert max(worst.values())[0] <= 1, {key: value for key, value in worst.items() if value[0] > 1}


@pytest.mark.sweep
@pytest.mark.parametrize("name", ENTRIES)
def test_every_entry_on_every_soc_and_dtype(cli, name):
    for number, spec in enumerate(in_few_operators(name, catalogue.entries()[name].dtypes)):
        cli.passes(write(spec, Path(f"op{number}")), "--harsh")


def test_an_output_dtype_that_no_input_decides_is_one_that_each_soc_has(cli):
    cli.passes(write(widest("range", ["ascend910b", "ascend310p"], ["float16", "int8"]), Path("op")))


def test_every_tensor_and_attribute_is_described_in_both_languages():
    for name in catalogue.entries():
        spec = spec_from_flags(Request(name))
        for item in (*spec.tensors, *spec.attrs):
            assert item.description and not translate(item.description).isascii(), (name, item.name)


@pytest.mark.parametrize(
    ("name", "given", "wanted"),
    [
        ("leaky_relu", "negative_slope=1", "float"),
        ("reduce_sum", "axes=0,1", "list_int"),
        ("elu", "alpha=+inf", "float"),
    ],
)
def test_a_new_default_keeps_the_type_of_an_entrys_attribute(name, given, wanted):
    (attr,) = (a for a in spec_from_flags(Request(name, attrs=[given])).attrs if given.startswith(a.name + "="))
    assert attr.type == wanted
