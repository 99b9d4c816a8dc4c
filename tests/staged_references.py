"""What each entry of staged.yaml means, from its usual definition, with some calls of it.

A call is the inputs' shapes (a list for a dynamic one, an array for one that the host reads) and the attributes.
"""

import itertools

import numpy as np
from scipy import special


def by_index(shape, element):
    return np.array([element(*index) for index in np.ndindex(*shape)]).reshape(shape)


def strided_slice(x, begin, end, strides, **masks):
    """Each case below, as it would be typed."""
    typed = {
        (0, 0, 0, 0, 0): x[1:-1:2, 4:0:-1],
        (1, 2, 0, 4, 0): x[:-1:2, 4::-1, 1],
        (0, 0, 1, 0, 4): x[..., 4:0:-1, None],
    }
    return typed[tuple(masks.values())]


def depth_to_space(x, block_size, mode):
    n, c, h, w = x.shape
    depth, b = c // block_size**2, block_size

    def element(i, channel, row, col):
        within = row % b * b + col % b
        return x[i, within * depth + channel if mode == "DCR" else channel * b * b + within, row // b, col // b]

    return by_index((n, depth, h * b, w * b), element)


def space_to_depth(x, block_size):
    steps = itertools.product(range(block_size), repeat=2)
    return np.concatenate([x[:, :, row::block_size, col::block_size] for row, col in steps], 1)


def pad(x, paddings, mode, constant_value):
    more = {"constant_values": constant_value} if mode == "constant" else {}
    return np.pad(x, list(zip(paddings[::2], paddings[1::2], strict=True)), mode, **more)


def gated(activation):
    def glu(x, dim):
        half = x.shape[dim] // 2
        return activation(x.take(range(half), dim)) * x.take(range(half, 2 * half), dim)

    return glu


def rotary_embedding(x, cos, sin):
    half = x.shape[-1] // 2
    return x * cos + np.roll(x, half, -1) * np.repeat([-1, 1], half) * sin


def per_channel(values, x):
    return values.reshape(-1, *[1] * (x.ndim - 2))


def group_norm(x, gamma, beta, num_groups, epsilon):
    y, width = np.empty_like(x), x.shape[1] // num_groups
    for sample, first in itertools.product(range(len(x)), range(0, x.shape[1], width)):
        group = x[sample, first : first + width]
        y[sample, first : first + width] = (group - group.mean()) / np.sqrt(group.var() + epsilon)
    return y * per_channel(gamma, x) + per_channel(beta, x)


def batch_norm(x, gamma, beta, epsilon):
    mean, variance = (np.array([statistic(channel) for channel in x.swapaxes(0, 1)]) for statistic in (np.mean, np.var))
    y = (x - per_channel(mean, x)) / per_channel(np.sqrt(variance + epsilon), x)
    return y * per_channel(gamma, x) + per_channel(beta, x), mean, variance


def add_rms_norm(x1, x2, gamma, epsilon):
    root = np.sqrt(np.linalg.norm(x1 + x2, axis=-1, keepdims=True) ** 2 / x1.shape[-1] + epsilon)
    return (x1 + x2) / root * gamma, 1 / root, x1 + x2


def dynamic_quant(x):
    scale = np.linalg.norm(x, np.inf, -1) / 127
    return np.rint(x / scale[..., None]), scale


def pool(axes, combine):
    def pooled(x, kernel_size, stride, padding):
        sizes = [(size + 2 * padding - kernel_size) // stride + 1 for size in x.shape[-axes:]]

        def element(*index):
            starts = (i * stride - padding for i in index[-axes:])
            window = x[(*index[:-axes], *(slice(max(start, 0), start + kernel_size) for start in starts))]
            return combine(window, kernel_size**axes)

        return by_index((*x.shape[:-axes], *sizes), element)

    return pooled


def matrices(keep):
    return lambda x, diagonal: by_index(x.shape, lambda *i: x[i] * keep(i[-1] - i[-2], diagonal))


BOX, IMAGE = (5, 6, 4), (2, 8, 6, 4)
SLICE = {"begin": [1, 4, 1], "end": [-1, 0, 2], "strides": [2, -1, 1]}
WINDOWS = [([(2, 3, 7, 9)], {}), ([(2, 8, 7)], {"kernel_size": 3, "stride": 2, "padding": 1})]
CHANNELS = [([IMAGE, (8,), (8,)], {}), ([(3, 4, 5), (4,), (4,)], {"epsilon": 0.25})]
DIMS = [([BOX], {"dim": 1}), ([BOX], {"dim": -1})]

STAGED = {
    "slice": (lambda x, offsets, sizes: x[1:3, 2:, :1], [([BOX], {"offsets": [1, 2, 0], "sizes": [2, -1, 1]})]),
    "strided_slice": (strided_slice, [
        ([BOX], {name: items[:2] for name, items in SLICE.items()}),
        ([BOX], SLICE | {"begin_mask": 1, "end_mask": 2, "shrink_axis_mask": 4}),
        ([BOX], SLICE | {"ellipsis_mask": 1, "new_axis_mask": 4}),
    ]),
    "split": (lambda x, num_split, dim: np.array_split(x, num_split, dim), DIMS),
    "split_v": (lambda x, size_splits, dim: [x[:, :1], x[:, 1:4], x[:, 4:]], [([BOX], {"size_splits": [1, -1, 2], "dim": 1})]),
    "unpack": (lambda x, dim: [x.take(i, dim) for i in range(x.shape[dim])], DIMS),
    "diag_part": (lambda x: by_index((5, 4), lambda n, i: x[n, i, i]), [([BOX], {})]),
    "trace": (lambda x: np.einsum("...ii", x[:, :4]), [([BOX], {})]),
    "tril": (matrices(np.less_equal), [([BOX], {}), ([BOX], {"diagonal": -2})]),
    "triu": (matrices(np.greater_equal), [([BOX], {}), ([BOX], {"diagonal": 1})]),
    "transpose": (lambda x, perm: np.einsum("ijk->kij", x), [([BOX], {"perm": [2, 0, -2]})]),
    "flip": (lambda x, dims: x[::-1, :, ::-1], [([BOX], {"dims": [0, -1]})]),
    "roll": (lambda x, shifts, dims: by_index(BOX, lambda i, j, k: x[(i - 7) % 5, j, (k + 1) % 4]), [([BOX], {"shifts": [7, -1], "dims": [0, 2]})]),
    "depth_to_space": (depth_to_space, [([IMAGE], {}), ([IMAGE], {"mode": "CRD"})]),
    "space_to_depth": (space_to_depth, [([IMAGE], {})]),
    "concat": (lambda x, dim: np.hstack(x), [([[BOX, (5, 1, 4), (5, 3, 4)]], {"dim": 1})]),
    "pack": (lambda x, dim: np.moveaxis(np.array(x), 0, dim), [([[BOX] * 3], {"dim": dim}) for dim in (0, -1)]),
    "pad": (pad, [([BOX], {"paddings": [0, 1, 2, 0, 3, 3], "mode": mode, "constant_value": 2.0}) for mode in ("constant", "edge", "reflect")]),
    "tile": (lambda x, multiples: by_index((5, 12, 12), lambda i, j, k: x[i, j % 6, k % 4]), [([BOX], {"multiples": [2, 3]})]),
    "repeat_interleave": (lambda x, repeats, dim: x.take(np.arange(2 * x.shape[dim]) // 2, dim), DIMS),
    "broadcast_to": (lambda x, shape: x * np.ones(shape), [([(6, 1)], {"shape": list(BOX)})]),
    "diag": (lambda x: np.array([np.diag(row) for row in x]), [([(3, 4)], {})]),
    "eye": (lambda x: by_index(x.shape, lambda n, i, j: i == j), [([BOX], {})]),
    "range": (lambda *ends: np.array(range(*(end.item() for end in ends))), [([np.array([n]) for n in ends], {}) for ends in ((2, 11, 3), (5, -4, -2))]),
    "swi_glu": (gated(lambda x: x * special.expit(x)), DIMS),
    "ge_glu": (gated(lambda x: x * special.ndtr(x)), DIMS),
    "rotary_embedding": (rotary_embedding, [([BOX, (6, 4), (6, 4)], {})]),
    "group_norm": (group_norm, [*CHANNELS, ([IMAGE, (8,), (8,)], {"num_groups": 4})]),
    "instance_norm": (lambda x, gamma, beta, epsilon: group_norm(x, gamma, beta, x.shape[1], epsilon), CHANNELS),
    "batch_norm": (batch_norm, CHANNELS),
    "add_rms_norm": (add_rms_norm, [([BOX, BOX, (4,)], {})]),
    "dynamic_quant": (dynamic_quant, [([BOX], {})]),
    "max_pool1d": (pool(1, lambda window, count: window.max()), WINDOWS),
    "max_pool2d": (pool(2, lambda window, count: window.max()), WINDOWS),
    "avg_pool1d": (pool(1, lambda window, count: window.sum() / count), WINDOWS),
    "avg_pool2d": (pool(2, lambda window, count: window.sum() / count), WINDOWS),
}  # fmt: skip
