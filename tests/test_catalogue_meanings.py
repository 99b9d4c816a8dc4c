"""Every catalogue formula means what its name says: against references of its own, and against PyTorch itself."""

import itertools

import ml_dtypes
import numpy as np
import pytest

from along_references import ALONG
from catalogue_references import CORNERS, VALUES, forward_of, numerical_gradient
from opgen import catalogue
from opgen.formula.reference import evaluate, settle
from opgen.spec.binding import bind
from opgen.spec.flags import Request, spec_from_flags
from opgen.verify.oracles.formula import StagedOracle
from product_references import PRODUCTS
from staged_references import STAGED as VIEWS

STAGED = VIEWS | ALONG | PRODUCTS
ENTRIES = {name: entry for name, entry in catalogue.entries().items() if name not in STAGED}
GRADIENTS = [name for name, entry in ENTRIES.items() if entry.is_gradient]
OTHERS = [name for name in ENTRIES if name not in GRADIENTS]
FLOATS = {"float16": np.float16, "bfloat16": ml_dtypes.bfloat16, "float32": np.float32}
SIZES = [0, 1e-30, 1e-7, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 6, 20, 100, 800, 65504, 1e10, 3e38, np.inf]
EDGES = np.array([*SIZES, *np.negative(SIZES), np.nan])
# PyTorch's default first, which the entry's must equal. The floats are exact in fp32, or defaults.
ATTRS = {
    "alpha": [1.0, 0.25, 2.5], "negative_slope": [0.01, 2.5, -0.25], "lambd": [0.5, 0.0, 1.5],
    "min_val": [-1.0, -2.5], "max_val": [1.0, 0.25], "threshold": [0.0, 1.5], "value": [0.0, -7.0],
    "rtol": [1e-5, 0.25], "atol": [1e-8, 0.5], "equal_nan": [False, True],
    "axes": [[-1], [0], [0, 2], []], "keep_dims": [False, True], "dim": [-1, 0, 1],
    "epsilon": [1e-5, 0.25], "reduction": ["mean", "none", "sum"],
}  # fmt: skip
OWN_DEFAULTS = {"rms_norm": {"epsilon": 1e-6}}  # PyTorch's depends on the dtype
DIVISIONS = ("div", "floor_div", "floor_mod", "truncate_mod")  # PyTorch refuses an integer divisor of 0

# The only edges that an entry is not held to. Each function says which values stay.
KEPT = {
    # `/` passes through float64 and saturates, so the least integer over -1 does not wrap, and int64 keeps 53 bits.
    "div": lambda x: (x.dtype.kind not in "iu") | ((x != x.min()) & (np.abs(x) <= 2.0**52)),
    # The entry is the documented formula. PyTorch works from the nearer end, which shows when one end swamps the other.
    "lerp": lambda x: (x == 0) | ((np.abs(x) >= 0.25) & (np.abs(x) <= 65504)),
    # Autograd gives NaN at infinity, and the entry the limit.
    "softsign_grad": lambda x: ~np.isinf(x),
    # PyTorch's running mean of a row with an infinity is NaN.
    "layer_norm": lambda x: ~np.isinf(x),
}
SLACK = {"layer_norm": 1e-15}  # PyTorch's running mean misses an exact 0


def spec_of(name, dtype):
    return spec_from_flags(Request(name, dtypes=[dtype]))


def ours(spec, values):
    roots = list(bind(spec, spec.columns()[0]).outputs.values())
    return evaluate(settle(roots, values), values)


def attribute_sets(spec):
    names = [attr.name for attr in spec.attrs]
    return [dict(zip(names, chosen, strict=True)) for chosen in itertools.product(*(ATTRS[name] for name in names))]


def rounded(values, dtype):
    """Floats stay float64, with values that the dtype holds."""
    with np.errstate(all="ignore"):
        return values.astype(FLOATS[dtype]).astype(float) if dtype in FLOATS else values.astype(dtype)


def edges_for(name, dtype):
    edges = edges_of(dtype)
    return edges[KEPT[name](edges)] if name in KEPT else edges


def edges_of(dtype):
    if dtype == "complex64":
        return np.array([complex(a, b) for a in edges_of("float32") for b in (0, -1.5, np.inf)], dtype)
    if dtype in FLOATS or dtype == "bool":
        return rounded(EDGES if dtype in FLOATS else np.arange(2), dtype)
    limits = np.iinfo(dtype)
    near = [0, 1, 2, 3, 6, 7, 8, 15, 16, 31, 32, 63, 64, 100, 2**24 + 1, 2**53 + 1, limits.max - 1, limits.max]
    return np.array(sorted({v for n in near for v in (n, -n, -n - 1) if limits.min <= v <= limits.max}), dtype)


def input_sets(name, spec):
    """Ordinary values, the same with ties, and then edges: all combinations, or a few in each row of a reduction."""
    rng = np.random.default_rng(0)
    edges = [edges_for(name, tensor.dtypes[0]) for tensor in spec.inputs]
    reduces = "axis=" in ENTRIES[name].formula
    grids = np.meshgrid(*(e for e, t in zip(edges, spec.inputs, strict=True) if not t.shape), indexing="ij")
    for kind in ("ordinary", "ties", "edges"):
        values = {}
        for place, tensor in enumerate(spec.inputs):
            dtype = tensor.dtypes[0]
            shape = (1,) if tensor.single else (5,) if tensor.shape else (12, 4, 5)
            array = rng.uniform(-4, 4, shape) * (1 if dtype in FLOATS else 10)
            array = np.abs(array) if dtype == "uint64" else array
            array = np.rint(array) if kind == "ties" else array
            if dtype == "complex64":
                array = (array + 1j * rng.uniform(-4, 4, shape)).astype(dtype)
            else:
                array = (
                    array > 0 if dtype == "bool" else rounded(array if dtype in FLOATS else array.astype(int), dtype)
                )
            if kind == "edges" and not tensor.shape:
                some = np.where(rng.random(shape) < 0.2, rng.choice(edges[place], shape), array)
                array = some if reduces else grids[place].ravel()
            if name in DIVISIONS and place == 1 and dtype not in FLOATS:
                array = array + (array == 0)
            values[tensor.name] = [array, np.roll(array, 1), np.roll(array, 7)] if tensor.kind == "dynamic" else array
        yield values


def assert_same(spec, values, expected, slack=0.0):
    """To the last digit of each output's dtype, since two float64 values may round apart."""
    results = ours(spec, values)
    for tensor, got, true in zip(
        spec.outputs, results, expected if type(expected) is tuple else [expected], strict=True
    ):
        dtype, true = tensor.dtypes[0], np.asarray(true)
        got = got if got.ndim else np.broadcast_to(got, true.shape)  # a constant output has the input's shape
        assert got.shape == true.shape
        if dtype in FLOATS:
            limits = ml_dtypes.finfo(FLOATS[dtype])
            least = max(float(limits.smallest_subnormal), slack)
            true = rounded(true.astype(float), dtype)
            right = np.isclose(got.astype(float), true, max(float(limits.eps), slack), least, equal_nan=True)
        elif dtype == "complex64":
            right = np.isclose(got.real, true.real, 1e-6, 1e-44, True) & np.isclose(
                got.imag, true.imag, 1e-6, 1e-44, True
            )
        else:
            right = got.astype(object) == true.astype(object)
        if not np.all(right):
            given = {k: v[~right][:6] for k, v in values.items() if isinstance(v, np.ndarray) and v.shape == got.shape}
            pytest.fail(f"{dtype}: {got[~right][:6]} in place of {true[~right][:6]}, for {given}")


def check_values(name, reference, dtypes):
    for dtype in dtypes:
        spec = spec_of(name, dtype)
        for inputs, attrs in itertools.product(input_sets(name, spec), attribute_sets(spec)):
            with np.errstate(all="ignore"):
                assert_same(spec, inputs | attrs, reference(*inputs.values(), **attrs), SLACK.get(name, 0))


def gradient_cases(name, spec):
    """The forward input, the attributes, and the gradient's own inputs."""
    rng = np.random.default_rng(0)
    for attrs in attribute_sets(spec):
        x = rng.uniform(-8, 8, (3, 4, 5)) if "dim" in attrs else np.append(rng.uniform(-8, 8, 300), [-30, 30])
        x = rounded(np.abs(x) if "sqrt" in name else x, "float32")
        yield x, attrs, rounded(rng.uniform(-2, 2, x.shape), "float32")


def gradient_inputs(name, spec, x, dy, attrs):
    known = {"x": x, "dy": dy, "y": forward_of(name)(x, **attrs)}
    return {tensor.name: known[tensor.name] for tensor in spec.inputs} | attrs


def test_every_entry_has_a_reference():
    assert sorted(VALUES) == sorted(OTHERS)
    assert [name for name in GRADIENTS if forward_of(name) is None] == []
    assert set(CORNERS) <= set(GRADIENTS)


@pytest.mark.parametrize("name", [name for name, entry in ENTRIES.items() if entry.attrs])
def test_the_defaults(name):
    spec = spec_of(name, "float32")
    defaults = {attr.name: list(attr.default) if attr.type == "list_int" else attr.default for attr in spec.attrs}
    assert defaults == attribute_sets(spec)[0] | OWN_DEFAULTS.get(name, {})


@pytest.mark.parametrize("name", OTHERS)
def test_values_on_every_dtype(name):
    check_values(name, VALUES[name], ENTRIES[name].dtypes)


@pytest.mark.parametrize("name", STAGED)
def test_an_entry_with_views(name):
    dtype = {"bincount": "int32", "weight_quant_matmul": "float16"}.get(name, "float32")
    (reference, calls), spec, rng = STAGED[name], spec_of(name, dtype), np.random.default_rng(0)

    def drawn(shape):
        if isinstance(shape, list):
            return [*map(drawn, shape)]
        return rounded(rng.uniform(-4, 4, shape), dtype) if isinstance(shape, tuple) else shape

    for shapes, given in calls:
        inputs = {tensor.name: drawn(shape) for tensor, shape in zip(spec.inputs, shapes, strict=True)}
        attrs = {attr.name: attr.default for attr in spec.attrs} | given
        expected = reference(*inputs.values(), **attrs)
        results = StagedOracle(spec, spec.columns()[0]).expected(inputs, attrs, {})
        for got, true in zip(results, expected if isinstance(expected, list | tuple) else [expected], strict=True):
            assert got.result.shape == true.shape
            np.testing.assert_allclose(got.unrounded(), true, 1e-6, 1e-7)


@pytest.mark.parametrize("name", GRADIENTS)
def test_a_gradient_is_the_derivative_of_its_forward_function(name):
    spec = spec_of(name, "float32")
    assert spec.inputs[0].name == "dy"
    for x, attrs, dy in gradient_cases(name, spec):
        expected = numerical_gradient(forward_of(name), x, dy, attrs)
        assert_same(spec, gradient_inputs(name, spec, x, dy, attrs), expected, slack=1e-6)


@pytest.mark.parametrize("name", CORNERS)
def test_a_gradient_at_its_corners(name):
    spec = spec_of(name, "float32")
    for attrs in attribute_sets(spec):
        x, slopes = np.array(list(CORNERS[name](**attrs).items()), float).T
        assert_same(spec, gradient_inputs(name, spec, x, np.full_like(x, 2), attrs), 2 * slopes)


def torch_functions():
    """By entry, with the arguments of its reference."""
    torch = pytest.importorskip("torch")
    nn = torch.nn.functional

    def over_axes(function):
        return lambda x, axes, keep_dims: function(x, axes or list(range(x.ndim)), keep_dims)

    def prod(x, axes, keep_dims):
        for axis in sorted((axis % x.ndim for axis in axes), reverse=True):
            x = x.prod(axis, keep_dims)
        return x

    other_names = {
        "floor_div": torch.floor_divide, "floor_mod": torch.remainder, "truncate_mod": torch.fmod, "equal": torch.eq,
        "clip_by_value": torch.clamp, "log_add_exp": torch.logaddexp, "is_nan": torch.isnan, "is_inf": torch.isinf,
        "is_finite": torch.isfinite, "is_close": torch.isclose, "left_shift": torch.bitwise_left_shift,
        "right_shift": torch.bitwise_right_shift, "log_sigmoid": nn.logsigmoid, "hard_shrink": nn.hardshrink,
        "hard_sigmoid": nn.hardsigmoid, "hard_swish": nn.hardswish, "hard_tanh": nn.hardtanh, "add_n": sum,
        "div": lambda a, b: torch.div(a, b, rounding_mode=None if a.is_floating_point() else "trunc"),
        "squared_difference": lambda a, b: nn.mse_loss(a, b, reduction="none"),
        "div_no_nan": lambda a, b: (a / b).masked_fill(b == 0, 0),
        "addcmul": lambda x, a, b, value: torch.addcmul(x, a, b, value=value.item()),
        "addcdiv": lambda x, a, b, value: torch.addcdiv(x, a, b, value=value.item()),
        "axpy": torch.add, "cast": lambda x: x.float(),
        "prelu": lambda x, weight: nn.prelu(x.reshape(1, -1), weight.ravel()).reshape(x.shape),
        "fast_gelu": lambda x: nn.silu(1.702 * x) / 1.702,
        "reduce_sum": over_axes(torch.sum), "reduce_mean": over_axes(torch.mean), "reduce_max": over_axes(torch.amax),
        "reduce_min": over_axes(torch.amin), "reduce_prod": over_axes(prod), "log_sum_exp": over_axes(torch.logsumexp),
        "reduce_any": over_axes(torch.any), "reduce_all": over_axes(torch.all), "conj": torch.conj_physical,
        "mul_no_nan": lambda a, b: (a * b).masked_fill(b == 0, 0),
        "arg_max": lambda x, dim, keep_dims: x.argmax(dim, keep_dims),
        "arg_min": lambda x, dim, keep_dims: x.argmin(dim, keep_dims),
        "rms_norm": lambda x, gamma, epsilon: nn.rms_norm(x, gamma.shape, gamma, epsilon),
        "layer_norm": lambda x, gamma, beta, epsilon: torch.native_layer_norm(x, gamma.shape, gamma, beta, epsilon),
        "l2_loss": lambda x: nn.mse_loss(x, torch.zeros_like(x), reduction="sum") / 2,
    }  # fmt: skip
    return torch, {name: other_names.get(name) or getattr(nn, name, None) or getattr(torch, name) for name in OTHERS}


@pytest.mark.torch
@pytest.mark.parametrize("name", OTHERS)
def test_values_against_pytorch(name):
    torch, functions = torch_functions()

    def reference(*arrays, **attrs):
        result = functions[name](*(torch.from_numpy(np.array(array)) for array in arrays), **attrs)
        return tuple(part.numpy() for part in result) if isinstance(result, tuple) else result.numpy()

    dtypes = [
        dtype for dtype in ENTRIES[name].dtypes if dtype not in ("uint16", "uint32", "uint64")
    ]  # it has few for these
    check_values(name, reference, dtypes)


@pytest.mark.torch
@pytest.mark.parametrize("name", GRADIENTS)
def test_gradients_against_pytorch(name):
    torch, functions = torch_functions()
    spec = spec_of(name, "float32")
    for x, attrs, dy in gradient_cases(name, spec):
        if "dim" not in attrs:
            edges = edges_for(name, "float32")
            x, dy = np.append(x, edges), np.append(dy, np.full(edges.size, 2.0))
        leaf = torch.tensor(x, requires_grad=True)
        functions[name.removesuffix("_grad")](leaf, **attrs).backward(torch.tensor(dy))
        with np.errstate(all="ignore"):
            assert_same(spec, gradient_inputs(name, spec, x, dy, attrs), leaf.grad.numpy(), slack=1e-6)
