// The host's side of the library calls that the model has. C++11.
#pragma once
#include "../../model/library_tilings.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(SoftMaxTiling)
#define OPGEN_FIELD(name) TILING_DATA_FIELD_DEF(uint32_t, name)
OPGEN_SOFTMAX_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD
END_TILING_DATA_DEF
} // namespace optiling

namespace opgen {
// A shape as rows of its last axis. SoftMax takes, for each row at work, a float for each element, a block and a
// repeat.
struct SoftMaxRows {
    SoftMaxRows(const ge::Shape& shape, uint32_t size)
        : length(shape.GetDimNum() > 0 ? shape.GetDims().back() : 0),
          count(length > 0 ? shape.GetShapeSize() / length : 0),
          perBlock(32 / std::max(size, 1u)),
          scratch(4 * (perBlock + length + 64))
    {
    }
    uint32_t length, count, perBlock, scratch;
};

// A pattern reduction first folds its axis onto a power of two. An axis of just that length may be halved.
inline uint32_t FoldedLength(int64_t length, bool halves)
{
    const uint32_t power = length > 1 ? 1u << (63 - __builtin_clzll(length)) : 1;
    return power == length && halves ? power / 2 : power;
}
inline uint32_t FoldedRows(const ge::Shape& shape, uint32_t size)
{
    return FoldedLength(shape.GetDim(0), shape.GetDim(0) > 1) * ((shape.GetDim(1) * size + 31) / 32 * 32);
}
} // namespace opgen

namespace AscendC {
using TensorShape = ge::Shape;

inline uint32_t GetSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool)
{
    return opgen::SoftMaxRows(shape, size).scratch;
}
inline uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t size, bool)
{
    return opgen::SoftMaxRows(shape, size).scratch * opgen::SoftMaxRows(shape, size).count;
}
inline void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch, tiling::SoftMaxTiling& t)
{
    const opgen::SoftMaxRows rows(shape, size);
    t.srcM = t.outMaxM = rows.count;
    t.srcK = t.splitK = rows.length;
    t.outMaxK = t.reduceK = rows.perBlock;
    t.splitM = t.reduceM = std::min(scratch / rows.scratch, rows.count);
    t.rangeM = t.splitM > 0 ? t.srcM / t.splitM : 0;
    t.tailM = t.srcM - t.rangeM * t.splitM;
    t.srcSize = t.srcM * t.srcK;
    t.splitSize = t.splitM * t.srcK;
    t.tailSplitSize = t.tailM * t.srcK;
    t.outMaxSize = t.srcM * t.outMaxK;
    t.reduceSize = t.splitM * t.outMaxK;
    t.tailReduceSize = t.tailM * t.outMaxK;
}
inline void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t scratch, optiling::SoftMaxTiling& to)
{
    tiling::SoftMaxTiling plain;
    SoftMaxTilingFunc(shape, size, scratch, plain);
#define OPGEN_FIELD(name) to.set_##name(plain.name);
    OPGEN_SOFTMAX_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD
}

enum class ReducePattern : uint32_t { AR, RA, R };

inline void GetReduceSumMaxMinTmpSize(const ge::Shape& shape, ge::DataType, ReducePattern pattern, bool, bool reuses,
                                      uint32_t& most, uint32_t& least)
{
    const int64_t rows = shape.GetDim(0), cols = shape.GetDim(1);
    const uint32_t byRow = cols <= 64 ? 0 : 4 * rows * opgen::FoldedLength(cols, rows > 1);
    most = least = reuses ? 0 : pattern == ReducePattern::AR ? byRow : opgen::FoldedRows(shape, 4);
}
// A row longer than a block takes a block, or a repeat once it fills one.
inline void GetReduceMaxMaxMinTmpSize(const ge::Shape& shape, ge::DataType dtype, ReducePattern pattern, bool,
                                      bool reuses, uint32_t& most, uint32_t& least)
{
    const int64_t size = ge::GetSizeByDataType(dtype), bytes = shape.GetDim(1) * size;
    const uint32_t byRow = shape.GetDim(0) * (bytes <= 32 ? 0 : bytes < 256 ? 32 : 256);
    most = least = reuses ? 0 : pattern == ReducePattern::AR ? byRow : opgen::FoldedRows(shape, size);
}
constexpr auto GetReduceMinMaxMinTmpSize = GetReduceMaxMaxMinTmpSize;

// One partial sum for each repeat, in whole blocks.
inline void GetSumMaxMinTmpSize(uint32_t n, uint32_t size, bool, uint32_t& most, uint32_t& least)
{
    most = least = ((uint64_t{n} * size + 255) / 256 * size + 31) / 32 * 32;
}
} // namespace AscendC
