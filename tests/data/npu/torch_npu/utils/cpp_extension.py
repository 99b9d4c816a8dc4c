from pathlib import Path

from torch.utils.cpp_extension import CppExtension


def NpuExtension(*, include_dirs, **options):
    own = str(Path(__file__).parents[1] / "include")
    return CppExtension(include_dirs=[*include_dirs, own], extra_compile_args=["-O0", "-g0"], **options)
