"""Tensor formats, with their ge::Format values."""

import re

_IN_ORDER = """
    NCHW NHWC ND NC1HWC0 FRACTAL_Z NC1C0HWPAD NHWC1C0 FSR_NCHW FRACTAL_DECONV C1HWNC0 FRACTAL_DECONV_TRANSPOSE
    FRACTAL_DECONV_SP_STRIDE_TRANS NC1HWC0_C04 FRACTAL_Z_C04 CHWN FRACTAL_DECONV_SP_STRIDE8_TRANS HWCN NC1KHKWHWC0
    BN_WEIGHT FILTER_HWCK HASHTABLE_LOOKUP_LOOKUPS HASHTABLE_LOOKUP_KEYS HASHTABLE_LOOKUP_VALUE
    HASHTABLE_LOOKUP_OUTPUT HASHTABLE_LOOKUP_HITS C1HWNCoC0 MD NDHWC FRACTAL_ZZ FRACTAL_NZ NCDHW DHWCN NDC1HWC0
    FRACTAL_Z_3D CN NC DHWNC FRACTAL_Z_3D_TRANSPOSE FRACTAL_ZN_LSTM FRACTAL_Z_G RESERVED ALL NULL ND_RNN_BIAS
    FRACTAL_ZN_RNN NYUV NYUV_A NCL
"""
FORMATS: dict[str, int] = {name: code for code, name in enumerate(_IN_ORDER.split())}

# These store a tensor in the order of its shape. The others pad and reorder it, so axes lose their meaning.
PLAIN_FORMATS = frozenset({"ND", "NCHW", "NHWC", "NCDHW", "NDHWC", "HWCN", "CHWN", "DHWCN", "DHWNC", "NC", "CN", "NCL"})

_SPELLINGS = {name.upper(): name for name in FORMATS} | {"NZ": "FRACTAL_NZ"}


def find_format(spelling: str) -> str | None:
    return _SPELLINGS.get(re.sub(r"^(GE::|ACL_)?FORMAT_", "", spelling.strip().upper()))
