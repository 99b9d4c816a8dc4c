// SoftMax's tiling, as a plain struct for the kernel and for struct-style tiling data. C++11.
#pragma once
#include <cstdint>

// clang-format off
#define OPGEN_SOFTMAX_FIELDS(F) \
    F(srcM) F(srcK) F(srcSize) F(outMaxM) F(outMaxK) F(outMaxSize) F(splitM) F(splitK) F(splitSize) F(reduceM) \
    F(reduceK) F(reduceSize) F(rangeM) F(tailM) F(tailSplitSize) F(tailReduceSize)
// clang-format on

namespace AscendC {
namespace tiling {
struct alignas(8) SoftMaxTiling {
#define OPGEN_FIELD(name) uint32_t name = 0;
    OPGEN_SOFTMAX_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD
};
} // namespace tiling
} // namespace AscendC
using AscendC::tiling::SoftMaxTiling;
