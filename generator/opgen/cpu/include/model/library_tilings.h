// The library's tilings, as plain structs for the kernel and for struct-style tiling data. C++11.
#pragma once
#include <cstdint>

// clang-format off
#define OPGEN_SOFTMAX_FIELDS(F) \
    F(srcM) F(srcK) F(srcSize) F(outMaxM) F(outMaxK) F(outMaxSize) F(splitM) F(splitK) F(splitSize) F(reduceM) \
    F(reduceK) F(reduceSize) F(rangeM) F(tailM) F(tailSplitSize) F(tailReduceSize)
// The model's TopK reads none of these. They give the struct its real size.
#define OPGEN_TOPK_FIELDS(F) \
    F(int32_t, tmpLocalSize) F(int32_t, allDataSize) F(int32_t, innerDataSize) F(uint32_t, sortRepeat) \
    F(int32_t, mrgSortRepeat) F(int32_t, kAlignFourBytes) F(int32_t, kAlignTwoBytes) F(int32_t, maskOffset) \
    F(int32_t, maskVreducev2FourBytes) F(int32_t, maskVreducev2TwoBytes) F(int32_t, mrgSortSrc1offset) \
    F(int32_t, mrgSortSrc2offset) F(int32_t, mrgSortSrc3offset) F(int32_t, mrgSortTwoQueueSrc1Offset) \
    F(int32_t, mrgFourQueueTailPara1) F(int32_t, mrgFourQueueTailPara2) F(int32_t, srcIndexOffset) \
    F(uint32_t, copyUbToUbBlockCount) F(int32_t, topkMrgSrc1MaskSizeOffset) F(int32_t, topkNSmallSrcIndexOffset) \
    F(uint32_t, vreduceValMask0) F(uint32_t, vreduceValMask1) F(uint32_t, vreduceIdxMask0) \
    F(uint32_t, vreduceIdxMask1) F(uint16_t, vreducehalfValMask0) F(uint16_t, vreducehalfValMask1) \
    F(uint16_t, vreducehalfValMask2) F(uint16_t, vreducehalfValMask3) F(uint16_t, vreducehalfValMask4) \
    F(uint16_t, vreducehalfValMask5) F(uint16_t, vreducehalfValMask6) F(uint16_t, vreducehalfValMask7)
#define OPGEN_CUBE_FIELDS(F) \
    F(usedCoreNum) F(M) F(N) F(Ka) F(Kb) F(singleCoreM) F(singleCoreN) F(singleCoreK) F(baseM) F(baseN) F(baseK) \
    F(depthA1) F(depthB1) F(stepM) F(stepN) F(isBias) F(transLength) F(iterateOrder) F(shareMode) F(shareL1Size) \
    F(shareL0CSize) F(shareUbSize) F(batchM) F(batchN) F(singleBatchM) F(singleBatchN) F(stepKa) F(stepKb) \
    F(depthAL1CacheUB) F(depthBL1CacheUB) F(dbL0A) F(dbL0B) F(dbL0C) F(ALayoutInfoB) F(ALayoutInfoS) F(ALayoutInfoN) \
    F(ALayoutInfoG) F(ALayoutInfoD) F(BLayoutInfoB) F(BLayoutInfoS) F(BLayoutInfoN) F(BLayoutInfoG) F(BLayoutInfoD) \
    F(CLayoutInfoB) F(CLayoutInfoS1) F(CLayoutInfoN) F(CLayoutInfoG) F(CLayoutInfoS2) F(BatchNum) F(mxTypePara)
// clang-format on

namespace AscendC {
namespace tiling {
struct alignas(8) SoftMaxTiling {
#define OPGEN_FIELD(name) uint32_t name = 0;
    OPGEN_SOFTMAX_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD
};
struct alignas(8) TopkTiling {
#define OPGEN_FIELD(type, name) type name = 0;
    OPGEN_TOPK_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD
};
struct alignas(8) TCubeTiling {
#define OPGEN_FIELD(name) int32_t name = 0;
    OPGEN_CUBE_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD
};
} // namespace tiling
enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };
} // namespace AscendC
using AscendC::tiling::SoftMaxTiling;
using AscendC::tiling::TCubeTiling;
using AscendC::tiling::TopkTiling;

// The least bytes of scratch that two calls take. The host's helpers say so, and the runtime holds a kernel to it.
namespace opgen {
inline uint32_t TopKScratch(int arch, uint32_t rows, uint32_t inner, uint32_t size, bool isSmall, bool hasIndices,
                            bool largest)
{
    const uint32_t elements = isSmall ? rows * inner : inner, forIndices = hasIndices ? 0 : 4 * elements;
    if (arch == 2002) {
        return 16 * size * elements + (isSmall ? 0 : 4 * inner);
    }
    const uint32_t forSmall = arch == 2201 ? 64 + (largest ? 0 : 4 * elements) : 0;
    return forIndices + (isSmall ? 8 * elements + forSmall : 16 * elements);
}
inline uint32_t CumSumScratch(uint32_t rows, uint32_t cols, uint32_t size, bool alongRows)
{
    return alongRows ? (size == 2 ? 96 : 128) * cols : size == 2 ? 4 * rows * cols : 0;
}
} // namespace opgen
