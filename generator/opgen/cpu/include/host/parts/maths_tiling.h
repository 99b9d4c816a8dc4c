// How much scratch the library's maths and Broadcast ask for. C++11.
#pragma once

// A call holds so many tensors at once, for floats and for halves: each a repeat at least, and the input at most.
#define OPGEN_MATHS_SCRATCH(Name, ofFloats, ofHalves, savedByReuse)                                          \
    inline void Get##Name##TmpBufferFactorSize(uint32_t size, uint32_t& tensors, uint32_t& extra)            \
    {                                                                                                        \
        tensors = size == 4 ? ofFloats : ofHalves;                                                           \
        extra = 0;                                                                                           \
    }                                                                                                        \
    inline void Get##Name##MaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, uint32_t& most, \
                                         uint32_t& least)                                                    \
    {                                                                                                        \
        const uint32_t tensors = size == 4 ? ofFloats - reuses * savedByReuse : ofHalves;                    \
        least = tensors * 256;                                                                               \
        most = std::max<uint32_t>(tensors * size * shape.GetShapeSize(), least);                             \
    }

namespace AscendC {
OPGEN_MATHS_SCRATCH(Sin, 3, 8, 1)
OPGEN_MATHS_SCRATCH(Cos, 3, 8, 1)
OPGEN_MATHS_SCRATCH(Tan, 4, 10, 0)
OPGEN_MATHS_SCRATCH(Asin, 2, 6, 0)
OPGEN_MATHS_SCRATCH(Acos, 2, 6, 0)
OPGEN_MATHS_SCRATCH(Atan, 5, 12, 0)
OPGEN_MATHS_SCRATCH(Sinh, 1, 4, 0)
OPGEN_MATHS_SCRATCH(Cosh, 2, 6, 0)
OPGEN_MATHS_SCRATCH(Tanh, 1, 4, 0)
OPGEN_MATHS_SCRATCH(Asinh, 3, 3, 0)
OPGEN_MATHS_SCRATCH(Acosh, 1, 2, 0)
OPGEN_MATHS_SCRATCH(Atanh, 1, 4, 0)
OPGEN_MATHS_SCRATCH(Erf, 3, 8, 0)
OPGEN_MATHS_SCRATCH(Erfc, 7, 16, 0)
OPGEN_MATHS_SCRATCH(Log, 0, 0, 0)
OPGEN_MATHS_SCRATCH(Log10, 0, 0, 0)
OPGEN_MATHS_SCRATCH(Sign, 3, 3, 0)
OPGEN_MATHS_SCRATCH(Trunc, 1, 2, 0)
OPGEN_MATHS_SCRATCH(Floor, 0, 2, 0)
OPGEN_MATHS_SCRATCH(Ceil, 1, 2, 0)
OPGEN_MATHS_SCRATCH(Frac, 0, 4, 0)
OPGEN_MATHS_SCRATCH(Fmod, 1, 8, 0)
OPGEN_MATHS_SCRATCH(Xor, 1, 1, 0)

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const ge::Shape& from,
                                      const ge::Shape& to, uint32_t size, bool, uint32_t& most, uint32_t& least)
{
    using platform_ascendc::SocVersion;
    const auto whole = [](int64_t count, int64_t unit) { return (count + unit - 1) / unit * unit; };
    // Bytes go through halves, so both tensors are held again.
    const uint32_t widened = size == 1 ? 2 * (whole(from.GetShapeSize(), 16) + whole(to.GetShapeSize(), 16)) : 0;
    const int64_t lane = std::max(size, 2u), perBlock = 32 / lane, rows = to.GetDim(0), cols = to.GetDim(1);
    if (from.GetShapeSize() == 1 || from.GetShapeSize() == to.GetShapeSize()) {
        most = least = size == 1 ? widened + 32 : 0;
    } else if (from.GetDim(1) != 1) {
        most = least = widened + 32;
    } else if (platform.GetSocVersion() == SocVersion::ASCEND310P) {
        least = widened + 32 + 4 * whole(cols, 8);
        most = widened + 32 + rows * cols * lane;
    } else { // a block for each row at work, and the row itself if it must be padded
        const int64_t padded = cols % perBlock == 0 ? 0 : whole(cols, perBlock) * lane;
        least = widened + perBlock * (32 + padded);
        most = widened + 32 * whole(rows, 8) + rows * padded;
    }
}
} // namespace AscendC
