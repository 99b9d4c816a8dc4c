"""Seeded random formulas with views, stages, indices, scans, sorts, products and every dtype. Kernels must agree with NumPy run on the same text."""

import math
import random
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from catalogue_support import write
from opgen.base.errors import InputError
from opgen.cpu.request import Options
from opgen.formula import calls, language
from opgen.formula.small import Small, evaluate_small
from opgen.formula.views.known import Known, settled
from opgen.patterns import make_plan
from opgen.spec.binding import bind
from opgen.spec.document import Document
from opgen.spec.flags import Request, spec_from_flags
from opgen.spec.load import validate
from opgen.spec.model import Spec
from opgen.targets.dtypes import DTYPES, INTEGERS
from opgen.verify.arrays import storage
from opgen.verify.cases import Case
from opgen.verify.operator.meaning import make_operator
from opgen.verify.oracles.formula import StagedOracle
from opgen.verify.runners.built import BuiltFolder
from opgen.verify.settings import Settings
from opgen.verify.task import Task

PER_OPERATOR = 4
SOCS = ["ascend910b"] * 4 + ["ascend310b", "ascend950", "ascend950", "ascend910_93", "ascend310p", "ascend910"]


def inside(indices, size):
    return (indices >= -size) & (indices < size)


def take(x, indices, axis):
    kept = inside(indices, x.shape[axis])
    mask = kept.reshape(kept.shape + (1,) * (x.ndim - 1 - axis % x.ndim))
    return np.where(mask, np.take(x, np.where(kept, indices, 0), axis), x.dtype.type(0))


def take_along_axis(x, indices, axis):
    kept = inside(indices, x.shape[axis])
    return np.where(kept, np.take_along_axis(x, np.where(kept, indices, 0), axis), x.dtype.type(0))


def put_along_axis(x, indices, values, axis, reduction="none"):
    """One slice of updates after another."""
    shape = list(x.shape)
    shape[axis] = indices.shape[axis]
    result, combine = (
        x.copy(),
        {"add": np.add, "max": np.maximum, "min": np.minimum}.get(reduction, lambda old, new: new),
    )
    for own, new in zip(
        *(np.split(np.broadcast_to(a, shape), shape[axis], axis) for a in (indices, values)), strict=True
    ):
        kept = inside(own, x.shape[axis])
        at = np.where(kept, own, 0)
        old = np.take_along_axis(result, at, axis)
        np.put_along_axis(result, at, np.where(kept, combine(old, new), old), axis)
    return result


def index_add(x, indices, values, axis):
    result, kept = np.moveaxis(x.copy(), axis, 0), inside(indices, x.shape[axis])
    np.add.at(result, indices[kept], np.moveaxis(values, axis, 0)[kept])
    return np.moveaxis(result, 0, axis)


def argsort(x, axis, descending=False):
    return np.argsort((-x if x.dtype.kind == "f" else ~x) if descending else x, axis, kind="stable").astype(np.int32)


def matmul(dtype, a, b):
    """The operands are rounded to the inputs' dtype."""
    if min(a.ndim, b.ndim) < 2 or max(*a.shape, *b.shape) >= 65535 or a.size * b.shape[-1] > 50_000_000:
        raise ValueError
    if a.dtype == b.dtype == np.int8:
        return a.astype(np.int32) @ b
    if dtype in INTEGERS or not a.dtype == b.dtype == float:
        raise TypeError
    return np.matmul(*(x.astype(np.float32).astype(storage(DTYPES[dtype])).astype(float) for x in (a, b)))


class Inputs(dict):
    """Floats are held as float64."""

    def __init__(self, rng, dtype, shapes):
        numbers, self.dtype = np.random.default_rng(rng.getrandbits(32)), dtype
        for name, own in shapes.items():
            self[name] = (
                numbers.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, own, dtype)
                if dtype in INTEGERS
                else np.asarray(numbers.integers(-64, 64, own) / 16)
            )


NUMPY = {name: getattr(np, name) for name in dir(np) if not name.startswith("_")} | {
    "np": np,
    "sliding_window_view": np.lib.stride_tricks.sliding_window_view,
    **{own.__name__: own for own in (take, take_along_axis, put_along_axis, index_add, argsort)},
    "cumtotal": lambda x, axis: np.cumsum(x, axis, x.dtype if x.itemsize >= 4 else np.int32),
    "cummax": np.maximum.accumulate,
    "cummin": np.minimum.accumulate,
    "total": lambda x, **how: np.sum(x, dtype=x.dtype if x.itemsize >= 4 else np.int32, **how),
}


def run_numpy(text, values):
    with np.errstate(all="ignore"):
        return np.asarray(
            eval(text.replace("sum(", "total("), NUMPY | values | {"matmul": partial(matmul, values.dtype)})
        )


def forms(rng, x, shape, other, is_float):
    """Texts that take `x`, which has this shape. Some are not valid for it."""
    x, shape = (x, shape) if shape else (f"{x}[None]", (1,))  # NumPy lets some functions find an axis in a scalar
    rank = len(shape)
    axis, second = (rng.randrange(-rank, rank) for _ in range(2))
    size = shape[axis]

    def index():
        bound = lambda: rng.choice(["", "", 1, -1, size // 2, -size // 3])  # noqa: E731
        return rng.choice([":", f"{bound()}:{bound()}", f"::{rng.choice([2, 3, -1, -2, 17])}", 0, -1, None])

    widths = [(rng.choice([0, 1, 3]), rng.choice([0, 2, 9])) for _ in shape]
    how = f"axis={rng.choice([axis, axis, None, (0, -1)])}, keepdims={rng.random() < 0.5}"
    count = rng.choice([1, 5, 40, 300])
    picks = (
        f"(arange({count}) * 37 % {2 * size + 3} - {size + 1})"  # with repeats, negatives, and some outside the axis
    )
    mixed = f"(arange({math.prod(shape)}).reshape({shape}) * 37 % {2 * size + 3} - {size + 1})"
    kind = rng.choice(["none", "add", "max", "min"])
    return [
        f"matmul({x}, swapaxes({other}, -1, -2))", f"matmul(swapaxes({other}, -1, -2), {x})", f"matmul({x}, {other}.T)",
        f"take({x}, {picks}, {axis})", f"take_along_axis({x}, {mixed}, {axis})",
        f"put_along_axis({x}, {mixed}, flip({x}, {second}), {axis}, reduction='{kind}')",
        f"index_add({x}, {picks}, take({x}, arange({count}) % {size}, {axis}), {axis})",
        f"cumsum({x}, {axis})", f"cum{rng.choice(['max', 'min'])}({x}, {axis})", f"sort({x}, {axis})",
        f"take_along_axis({x}, argsort(a, {axis}, descending={rng.random() < 0.5}), {axis})",
        *[f"{x}[{rng.choice(['', '..., '])}{', '.join(str(index()) for _ in range(rng.randint(1, 2)))}]"] * 3,
        *[f"transpose({x}, {rng.sample(range(rank), rank)})"] * 2,
        f"{x}.T", f"swapaxes({x}, {axis}, {second})", f"moveaxis({x}, {axis}, {second})", f"flip({x}, {axis})",
        f"{x}.reshape(-1, {size})", f"reshape({x}, {x}.shape[::-1])", f"squeeze({x})", f"expand_dims({x}, {axis})",
        f"roll({x}, {rng.randint(-40, 40)}, {rng.choice([axis, None, (0, -1)])})",
        f"tile({x}, {[rng.randint(1, 3) for _ in range(rng.randint(1, 2))]})", f"repeat({x}, 2, axis={axis})",
        f"diagonal({x}, {rng.randint(-2, 2)}, {axis}, {second})", f"{rng.choice(['tril', 'triu'])}({x}[..., :, :], {axis})",
        f"sliding_window_view({x}, {rng.randint(1, 4)}, axis={axis})", f"broadcast_to({x}, (2, *{x}.shape))",
        f"concatenate([{x}, {other}], axis={axis})", f"concatenate([{x}, -{x}[..., :3]], axis=-1)",
        f"stack([{x}, {x} * {x}], axis={axis})", f"pad({x}, {widths}, constant_values=3)",
        f"pad({x}, {widths}, mode='{rng.choice(['edge', 'reflect'])}')",
        *[f"({x} {rng.choice('+-*')} {other})"] * 4, f"maximum({x}, {other})", f"where({x} < {other}, {x}, {other})",
        *[f"sum({x}, {how})"] * 2, f"np.{rng.choice(['max', 'min'])}({x}, {how})",
        f"({x} - np.max({x}, axis={axis}, keepdims=True))",
        *([f"np.{rng.choice(['mean', 'var'])}({x}, {how})", f"({x} * arange({x}.shape[-1]))"] if is_float else []),
        *([] if is_float else [f"({x} {rng.choice(['>> 3', '<< 2', '// 7', '% 10', '& 99'])})"]),
    ]  # fmt: skip


def expression(rng, values, depth):
    if depth == 0:
        return rng.choice(list(values))
    inner, is_float = expression(rng, values, depth - 1), values["a"].dtype.kind == "f"
    for _ in range(200):
        text = rng.choice(
            forms(rng, inner, run_numpy(inner, values).shape, expression(rng, values, rng.randrange(depth)), is_float)
        )
        try:
            result = run_numpy(text, values)
        except (ValueError, IndexError, TypeError):
            continue
        if text.startswith("matmul(") and ".T" in text and result.ndim > 2:  # opgen refuses that as a trap
            continue
        if 0 < result.size < 400_000 and result.ndim < 7 and len(text) < 400:
            return text
    return inner


def drawn(rng, sizes):
    """Inputs as the reference holds them, and some formulas that NumPy can run on them."""
    dtype = rng.choice(["float16", "bfloat16", "float32"] * 2 + list(INTEGERS))
    shape = tuple(rng.choice(sizes) for _ in range(rng.randint(1, 4)))
    while math.prod(shape) > 120_000:
        shape = shape[1:]
    shapes = {"a": shape, "b": tuple(rng.choice([size, size, 1]) for size in shape[rng.randint(0, 1) :])}
    values = Inputs(rng, dtype, shapes)
    texts = [expression(rng, values, rng.randint(1, 3)) for _ in range(PER_OPERATOR)]
    return operator(rng, values, [texts[0] + "[...][None]", *texts[1:]])


def drawn_product(rng, sizes):
    """One product with an elementwise epilogue, which is a kernel of its own kind."""
    dtype = rng.choice(["float16", "bfloat16", "float32", "int8"])
    m, n, k = (rng.choice(sizes[:-1]) for _ in range(3))
    batch = tuple(rng.randint(1, 3) for _ in range(rng.randint(0, 2)))

    def broadcast(shape):
        return tuple(rng.choice([size, size, 1]) for size in shape[rng.randint(0, len(shape)) :])

    turned = [rng.random() < 0.4 for _ in "ab"]
    shapes = {"a": (*batch, *(m, k)[:: 1 - 2 * turned[0]]), "b": (*broadcast(batch), *(k, n)[:: 1 - 2 * turned[1]])}
    a, b = (f"swapaxes({name}, -1, -2)" if own else name for name, own in zip("ab", turned, strict=True))
    text = f"matmul({a}, {b})"
    for name in "cd"[: rng.randint(0, 2)]:
        shapes[name] = broadcast((2, *batch, m, n))
        text = rng.choice(["({} + {})", "({} * {})", "maximum(-{}, {})", "abs({} - {})"]).format(text, name)
    return operator(rng, Inputs(rng, dtype, shapes), [text])


def operator(rng, values, texts):
    dtype = values.dtype
    stored = [run_numpy(text, values).dtype.name.replace("float64", dtype) for text in texts]
    data = {
        "op": "Random",
        "socs": [rng.choice(SOCS)],
        "inputs": [{"name": name, "dtypes": [dtype]} for name in values],
        "outputs": [{"name": f"y{i}", "dtypes": [own]} for i, own in enumerate(stored)],
        "formula": "\n".join(f"y{i} = {text}" for i, text in enumerate(texts)),
        "tiling": {"style": rng.choice(["macro", "struct"]), "buffers": rng.choice([1, 2])},
        "cases": [{"shapes": {name: list(own.shape) for name, own in values.items()}}],
    }
    return data, values, [run_numpy(text, values) for text in texts]


def agree(actual, expected, text):
    assert actual.shape == expected.shape, text
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(actual, expected, 2**-7, 2**-14, err_msg=text)
    else:
        np.testing.assert_array_equal(actual, expected, text)


@pytest.mark.parametrize("seed", range(4))
def test_the_reference_and_the_examples_evaluator_agree_with_numpy(seed):
    rng = random.Random(seed)
    for _ in range(25):
        data, values, expected = drawn(rng, [1, 2, 3, 4])
        spec = Spec.model_validate(data)
        column = spec.columns()[0]
        known = Known({name: array.shape for name, array in values.items()}, {})
        small = {name: Small(array.shape, array.ravel().tolist()) for name, array in values.items()}
        roots = settled(list(bind(spec, column).outputs.values()), known)
        for item, root, wanted in zip(
            StagedOracle(spec, column).expected(values, {}, {}), roots, expected, strict=True
        ):
            agree(item.result, wanted, spec.formula)
            result = evaluate_small(root, small)
            agree(np.array(result.values, wanted.dtype).reshape(result.shape), wanted, spec.formula)


def check_kernel(seed, draw=drawn):
    rng = random.Random(seed)
    while True:
        data, values, expected = draw(rng, [1, 2, 3, 7, 16, 33, 64, 130, 300, 1031, 20011])
        try:
            folder = write(spec := validate(Document(data)), Path("op"))
            break
        except InputError as refusal:
            # A call that the SoC lacks, a trap, the UB's limit, or that on products.
            assert any(why in str(refusal) for why in ("has no", "keepdims=True", "has room for", "products,")), data
    built = BuiltFolder.open(folder)
    (runner,) = built.runners(make_operator(built.host.operators[0], spec, None), (), ())
    assert runner.kernel().findings == ()
    trial = Task(runner.spec, Settings(seed=seed)).trial(runner)
    case = Case({name: array.shape for name, array in values.items()}, {})
    stored = {name: array.astype(storage(DTYPES[runner.column.dtypes[name]])) for name, array in values.items()}
    run = trial.run(case, Options(auto_sync=False, reverse_blocks=seed % 2 == 1), stored)
    result = trial.judged(run)
    if data["socs"] == ["ascend310p"] and "whole 32-byte blocks" in str(result.findings):
        return check_kernel(seed + 1000, draw)
    assert result.values_checked and not [f for f in result.findings if f.code != "ill-conditioned"], (
        data,
        result.findings,
    )
    for item, wanted in zip(run.expected, expected, strict=True):
        finite = np.isfinite(item.result) if wanted.dtype.kind == "f" else np.True_  # fp16 may overflow
        agree(np.where(finite, item.result, wanted), wanted, spec.formula)


@pytest.mark.parametrize("seed", range(2))
def test_random_kernels(cli, seed):
    check_kernel(seed)


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(100, 100 + 1000 // PER_OPERATOR))
def test_a_thousand_random_formulas(cli, seed):
    check_kernel(seed)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.sweep) for seed in range(1, 80))])
def test_random_products(cli, seed):
    check_kernel(seed, drawn_product)


ATOMS = [
    "x",
    "x",
    "w",
    "n",
    "f",
    "axes",
    "mode",
    "0",
    "1",
    "-1",
    "2",
    "0.5",
    "None",
    "...",
    "True",
    "'edge'",
    "1j",
    "()",
]
FORMS = [
    *["{}[{}]", "{}[{}:{}]", "{}[::{}]", "{}[{},{}]", "({},{})", "[{}]", "(*{},{})", "{}.shape", "{}.T", "{}.mT", "{}.ndim", "{}.size", "(-{})", "(~{})"],
    *(f"({{}} {symbol} {{}})" for symbol in ("+", "*", "@", "//", "**", "==", "<", "and", "&")), "({} if {} else {})",
]  # fmt: skip


def nonsense(rng, depth):
    if depth == 0:
        return rng.choice(ATOMS)
    name = rng.choice(
        [*calls.defined_names(), *language.REDUCTIONS, "where", "cast", "size", "exp", "real", "add_n", "gcd"]
    )
    form = rng.choice([rng.choice(FORMS), f"{name}({', '.join(['{}'] * rng.randint(1, 3))})", f"{name}(x, {{}})"])
    return form.format(*(nonsense(rng, rng.randrange(depth)) for _ in range(form.count("{}"))))


def test_any_mix_of_the_words_is_planned_or_refused():
    rng, planned = random.Random(0), 0
    for _ in range(250):
        formula = rng.choice(["y = {}", "y = x * {}", "a, b = {}; y = a + b"]).format(nonsense(rng, 3))
        request = Request("Op", ["fp16"], formula=formula, attrs=["n:int=2", "f=0.5", "axes:list_int=0", "mode=edge"])
        try:
            make_plan(spec_from_flags(request))
            planned += 1
        except InputError as refusal:
            assert str(refusal), formula
    assert 0 < planned < 250, "the draw holds both kinds"
