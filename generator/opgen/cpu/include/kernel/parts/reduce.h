// Reductions: of a whole tensor, of each repeat, and of each block.
#pragma once

namespace opgen {
inline void Fold(const char* api, Lanes lanes, Operand dst, Operand src, int mode, Operand work, Site site)
{
    Reduce(WithMode(VectorCall{api, lanes, dst, {src}, 1}, mode, work), site);
}
} // namespace opgen

// `index` is the optional parameter that asks for the position too, and `wanted` its value.
#define OPGEN_REDUCE(Name, index, wanted)                                                                              \
    template <typename T, bool = true>                                                                                 \
    void Name(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, OPGEN_TENSOR(T) work, int32_t count,                           \
              OPGEN_LIST index OPGEN_SITE)                                                                             \
    {                                                                                                                  \
        opgen::Fold(#Name, opgen::Count(count), opgen::Of(dst), opgen::Of(src), wanted, opgen::Of(work), site);        \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    void Name(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, OPGEN_TENSOR(T) work, opgen::Mask mask, int32_t repeats,       \
              int32_t srcRepeat, OPGEN_LIST index OPGEN_SITE)                                                          \
    {                                                                                                                  \
        opgen::Fold(#Name, mask.Times(repeats), opgen::Of(dst), opgen::Of(src, 1, srcRepeat), wanted, opgen::Of(work), \
                    site);                                                                                             \
    }
#define OPGEN_PARTIAL_REDUCE(Name, leading, trailing, order)                                                     \
    template <typename T, bool setsMask = true>                                                                  \
    void Name(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, OPGEN_LIST leading, int32_t dstRepeat, int32_t srcBlock, \
              int32_t srcRepeat, OPGEN_LIST trailing OPGEN_SITE)                                                 \
    {                                                                                                            \
        opgen::Fold(#Name, mask.Times(repeats, setsMask), opgen::Of(dst, 1, dstRepeat),                          \
                    opgen::Of(src, srcBlock, srcRepeat), static_cast<int>(order), {}, site);                     \
    }
#define OPGEN_WHOLE_EXTREME(Name)                                   \
    OPGEN_PARTIAL_REDUCE(Name, (opgen::Mask mask, int32_t repeats), \
                         (ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ), order)
#define OPGEN_BLOCK_REDUCE(Name) \
    OPGEN_PARTIAL_REDUCE(Name, (int32_t repeats, opgen::Mask mask), (), ReduceOrder::ORDER_ONLY_VALUE)

namespace AscendC {
OPGEN_REDUCE(ReduceSum, (), false)
OPGEN_REDUCE(ReduceMax, (bool withIndex = false, ), withIndex)
OPGEN_REDUCE(ReduceMin, (bool withIndex = false, ), withIndex)
OPGEN_PARTIAL_REDUCE(WholeReduceSum, (opgen::Mask mask, int32_t repeats), (), ReduceOrder::ORDER_ONLY_VALUE)
OPGEN_WHOLE_EXTREME(WholeReduceMax)
OPGEN_WHOLE_EXTREME(WholeReduceMin)
OPGEN_BLOCK_REDUCE(BlockReduceSum)
OPGEN_BLOCK_REDUCE(BlockReduceMax)
OPGEN_BLOCK_REDUCE(BlockReduceMin)
OPGEN_BLOCK_REDUCE(PairReduceSum)

template <typename T = int64_t>
T GetAccVal()
{
    return opgen::BitCast<T>(opgen::Accumulator());
}
} // namespace AscendC
