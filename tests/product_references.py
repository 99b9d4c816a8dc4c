"""What each entry of products.yaml means, as sums over indices. staged_references.py has the form."""

import numpy as np
from scipy import special

from staged_references import by_index

BYTES = (np.arange(24).reshape(4, 6) * 37 % 255 - 127).astype(np.int8)
BIASED = [([(3, 5), (5, 4), (4,)], {})]
STEPS = [{}, {"stride": 2, "padding": 1}]


def product(a, b):
    return np.einsum("...ik,...kj->...ij", a.astype(float), b.astype(float))


def convolution(term):
    def reference(x, weight, stride, padding):
        x, (kh, kw) = np.pad(x, [(0, 0)] * 2 + [(padding, padding)] * 2), weight.shape[-2:]
        shape = (len(x), len(weight), (x.shape[2] - kh) // stride + 1, (x.shape[3] - kw) // stride + 1)
        return by_index(
            shape, lambda n, o, i, j: np.sum(term(x[n, :, i * stride :][:, :kh, j * stride :][..., :kw], o) * weight[o])
        )

    return reference


PRODUCTS = {
    "matmul": (product, [([(3, 5), (5, 4)], {})]),
    "batch_matmul": (product, [([(2, 1, 3, 5), (4, 5, 2)], {})]),
    "matmul_bias": (lambda a, b, bias: product(a, b) + bias, BIASED),
    "linear": (lambda x, w, bias: np.einsum("nik,jk->nij", x, w) + (0 if bias is None else bias), [([(2, 3, 5), (4, 5), bias], {}) for bias in ((4,), None)]),
    "gemm": (lambda a, b, c, alpha, beta: alpha * product(a, b) + beta * c, [([(3, 5), (5, 4), (3, 1)], {"alpha": 0.5, "beta": -2.0})]),
    "matmul_leaky_relu": (lambda a, b, bias, alpha: np.maximum(sums := product(a, b) + bias, alpha * sums), BIASED),
    "matmul_abs": (lambda a, b, bias: np.abs(product(a, b) + bias), BIASED),
    "matmul_sinh": (lambda a, b, bias: np.sinh(product(a, b) + bias), BIASED),
    "quant_matmul": (lambda a, b, scale, bias: (product(a, b) + (0 if bias is None else bias)) * scale, [([BYTES.T, BYTES, (6,), bias], {}) for bias in (np.arange(6, dtype=np.int32), None)]),
    "weight_quant_matmul": (lambda x, w, scale, offset: product(x, (w + (0.0 if offset is None else offset)) * scale), [([(3, 4), BYTES, (6,), offset], {}) for offset in ((6,), None)]),
    "attention": (lambda q, k, v, scale: product(special.softmax(np.einsum("nid,njd->nij", q, k) * scale, -1), v), [([(2, 3, 5), (2, 4, 5), (2, 4, 6)], {"scale": 0.25})]),
    "conv2d": (convolution(lambda window, o: window), [([(2, 3, 6, 7), (4, 3, 3, 2)], attrs) for attrs in STEPS]),
    "depthwise_conv2d": (convolution(lambda window, o: window[o]), [([(2, 3, 6, 7), (3, 3, 2)], attrs) for attrs in STEPS]),
}  # fmt: skip
