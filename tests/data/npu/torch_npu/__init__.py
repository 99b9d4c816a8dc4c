"""A stand-in for torch_npu, whose device is the CPU model. The test builds backend.cpp beside this."""

import ctypes
import os
import types
from pathlib import Path

import torch

ctypes.CDLL(os.environ["OPGEN_MODEL"], ctypes.RTLD_GLOBAL)
torch.utils.rename_privateuse1_backend("npu")
torch._register_device_module("npu", types.SimpleNamespace(is_available=lambda: False))
ctypes.CDLL(Path(__file__).with_name("backend.so"), ctypes.RTLD_GLOBAL)
