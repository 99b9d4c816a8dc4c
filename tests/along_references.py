"""What each entry of along.yaml means, element by element, with some calls of it. staged_references.py has the form."""

import itertools

import numpy as np
from scipy import special

from staged_references import by_index

BOX = (5, 6, 4)
PICKS = np.array([3, 0, -1, 3, 2], np.int32)
GRID = np.arange(3 * 7 * 4, dtype=np.int32).reshape(3, 7, 4) * 5 % 4
TARGETS = np.arange(20, dtype=np.int32).reshape(5, 4) % 6
LOSSES = [{"reduction": reduction, "ignore_index": 2} for reduction in ("none", "mean", "sum")]


def replaced(index, axis, value):
    return (*index[:axis], value, *index[axis + 1 :])


def gather(x, indices, axis):
    end = axis + indices.ndim
    shape = x.shape[:axis] + indices.shape + x.shape[axis + 1 :]
    return by_index(shape, lambda *at: x[(*at[:axis], indices[at[axis:end]], *at[end:])])


def scatter(x, indices, updates, axis, reduction):
    y, combine = (
        x.copy(),
        {"add": np.add, "mul": np.multiply, "max": max, "min": min}.get(reduction, lambda _old, new: new),
    )
    for at in np.ndindex(*indices.shape):
        y[replaced(at, axis, indices[at])] = combine(y[replaced(at, axis, indices[at])], updates[at])
    return y


def index_add(x, indices, updates, dim):
    return x + np.moveaxis(np.tensordot(np.eye(x.shape[dim])[indices].T, updates, (1, dim)), 0, dim)


def sums(x, numbers, count):
    return np.array([x[numbers == number].sum(0) for number in range(count)])


def nll_loss(x, target, reduction, ignore_index):
    each = by_index(
        target.shape, lambda n, *rest: 0 if (own := target[(n, *rest)]) == ignore_index else -x[(n, own, *rest)]
    )
    return {"none": each, "sum": each.sum(), "mean": each.sum() / np.sum(target != ignore_index)}[reduction]


def cross_entropy(x, target, **attrs):
    return nll_loss(special.log_softmax(x, 1), target, **attrs)


def cross_entropy_grad(dy, x, target, **attrs):
    """By central differences."""

    def slope(*at):
        step = np.zeros(x.shape)
        step[at] = 1e-5
        return np.sum(dy * (cross_entropy(x + step, target, **attrs) - cross_entropy(x - step, target, **attrs))) / 2e-5

    return by_index(x.shape, slope)


def along_lines(function):
    return lambda x, dim, **attrs: np.apply_along_axis(lambda line: np.array(function(list(line), **attrs)), dim, x)


def running(combine):
    return along_lines(lambda line: list(itertools.accumulate(line, combine))), [([BOX], {}), ([BOX], {"dim": 0})]


argsort = along_lines(lambda line, descending: sorted(range(len(line)), key=line.__getitem__, reverse=descending))
sort = along_lines(lambda line, descending: sorted(line, reverse=descending))
ORDERS = [([BOX], {}), ([BOX], {"dim": 1, "descending": True})]


def top_k(x, k, dim, largest):
    return [function(x, dim, descending=largest).take(range(k), dim) for function in (sort, argsort)]


ALONG = {
    "gather": (gather, [([BOX, PICKS], {}), ([BOX, GRID[0]], {"axis": 1})]),
    "gather_elements": (lambda x, indices, axis: by_index(indices.shape, lambda *at: x[replaced(at, axis, indices[at])]), [([BOX, GRID], {"axis": 1}), ([BOX, GRID[:1, :2]], {"axis": 2})]),
    "index_select": (lambda x, indices, dim: gather(x, indices, dim), [([BOX, PICKS], {"dim": 2})]),
    "embedding": (lambda weight, indices: weight[indices], [([(4, 6), GRID], {})]),
    "embedding_dense_grad": (lambda dy, indices, num_weights, padding_idx: sums(dy * (indices != padding_idx)[..., None], indices, num_weights), [([(3, 7, 4, 2), GRID], {"num_weights": 5, "padding_idx": row}) for row in (-1, 2)]),
    "scatter_elements": (scatter, [([BOX, GRID, GRID.shape], {"axis": 1, "reduction": kind}) for kind in ("none", "add", "mul", "max", "min")]),
    "scatter_add": (lambda x, indices, updates, dim: scatter(x, indices, updates, dim, "add"), [([BOX, GRID, GRID.shape], {"dim": 1})]),
    "index_add": (index_add, [([BOX, PICKS, (5, 5, 4)], {"dim": 1})]),
    "index_fill": (lambda x, indices, value, dim: by_index(x.shape, lambda *at: value[0] if at[dim] in indices % x.shape[dim] else x[at]), [([BOX, PICKS, (1,)], {"dim": 1})]),
    "unsorted_segment_sum": (lambda x, segment_ids, num_segments: sums(x, segment_ids, num_segments), [([BOX, PICKS], {"num_segments": 4}), ([(5, 4, 3), TARGETS], {"num_segments": 7})]),
    "one_hot": (lambda indices, depth, on_value, off_value: off_value + np.eye(depth)[indices] * (on_value - off_value), [([GRID], {"depth": 5, "on_value": 3.0, "off_value": -1.0})]),
    "bincount": (lambda x, length: np.bincount(x[x >= 0], minlength=length)[:length], [([PICKS], {"length": length}) for length in (3, 6)]),
    "nll_loss": (nll_loss, [([BOX, TARGETS], attrs) for attrs in LOSSES]),
    "cross_entropy": (cross_entropy, [([BOX, TARGETS], attrs) for attrs in LOSSES]),
    "cross_entropy_grad": (cross_entropy_grad, [([(5, 4) if attrs["reduction"] == "none" else (), BOX, TARGETS], attrs) for attrs in LOSSES]),
    "cumsum": running(np.add), "cumprod": running(np.multiply), "cummax": running(max), "cummin": running(min),
    "sort": (sort, ORDERS),
    "argsort": (argsort, ORDERS),
    "top_k": (top_k, [([BOX], {"k": 3}), ([BOX], {"k": 2, "dim": 0, "largest": False})]),
    "moe_gating_top_k_softmax": (lambda x, k: top_k(special.softmax(x, -1), k, -1, True), [([BOX], {"k": 3})]),
}  # fmt: skip
