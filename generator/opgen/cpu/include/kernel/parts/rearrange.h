// Calls that move elements about within the UB.
#pragma once

namespace AscendC {
struct BrcbRepeatParams {
    BrcbRepeatParams() {}
    BrcbRepeatParams(uint16_t dstBlock, uint16_t dstRepeat) : dstBlkStride(dstBlock), dstRepStride(dstRepeat) {}
    uint16_t dstBlkStride = 1, dstRepStride = 8;
};

struct GatherMaskParams {
    GatherMaskParams() {}
    GatherMaskParams(uint8_t srcBlock, uint16_t repeats, uint16_t srcRepeat, uint8_t patternRepeat)
        : src0BlockStride(srcBlock), repeatTimes(repeats), src0RepeatStride(srcRepeat), src1RepeatStride(patternRepeat)
    {
    }
    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0, src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};

template <typename T>
void Brcb(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, opgen::U8 repeats, const BrcbRepeatParams& p, OPGEN_SITE)
{
    OPGEN_FITS(8, "repeatTimes", repeats);
    opgen::Rearrange(
        {"Brcb", opgen::Count(repeats * 8), opgen::Of(dst, p.dstBlkStride, p.dstRepStride), {opgen::Of(src)}, 1}, site);
}

template <typename T>
void Gather(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, OPGEN_TENSOR(uint32_t) offsets, uint32_t base, uint32_t count,
            OPGEN_SITE)
{
    opgen::Rearrange(
        opgen::WithScalar(
            opgen::Binary("Gather", opgen::Count(count), opgen::Of(dst), opgen::Of(src), opgen::Of(offsets)), base),
        site);
}

template <typename T>
void Scatter(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, OPGEN_TENSOR(uint32_t) offsets, uint32_t base, uint32_t count,
             OPGEN_SITE)
{
    opgen::Rearrange(
        opgen::WithScalar(
            opgen::Binary("Scatter", opgen::Count(count), opgen::Of(dst), opgen::Of(src), opgen::Of(offsets)), base),
        site);
}

struct GatherRepeatParams {
    GatherRepeatParams() {}
    GatherRepeatParams(uint8_t dstBlock, uint8_t dstRepeat) : dstRepStride(dstRepeat), dstBlkStride(dstBlock) {}
    uint16_t dstRepStride = 8;
    uint8_t dstBlkStride = 1;
    // These do nothing.
    uint32_t blockNumber = 8;
    uint8_t src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
};

template <typename T>
void Gatherb(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, OPGEN_TENSOR(uint32_t) offsets, opgen::U8 repeats,
             const GatherRepeatParams& p, OPGEN_SITE)
{
    OPGEN_FITS(8, "repeatTime", repeats);
    const opgen::Operand to = opgen::Of(dst, p.dstBlkStride == 0 ? 1 : p.dstBlkStride, p.dstRepStride);
    opgen::Rearrange(opgen::Binary("Gatherb", opgen::Count(repeats * 8), to, opgen::Of(src), opgen::Of(offsets)), site);
}

template <typename T>
void CreateVecIndex(LocalTensor<T> dst, const T& first, uint32_t count, OPGEN_SITE)
{
    opgen::Rearrange(opgen::WithScalar({"CreateVecIndex", opgen::Count(count), opgen::Of(dst)}, first), site);
}

template <typename T>
void Transpose(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, OPGEN_SITE)
{
    opgen::Rearrange(opgen::Unary("Transpose", opgen::Count(256), opgen::Of(dst), opgen::Of(src)), site);
}

struct TransDataTo5HDParams {
    TransDataTo5HDParams() {}
    TransDataTo5HDParams(bool toHigh, bool fromHigh, uint8_t repeats, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstHighHalf(toHigh),
          srcHighHalf(fromHigh),
          repeatTimes(repeats),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat)
    {
    }
    bool dstHighHalf = false, srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0, srcRepStride = 0;
};

template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16], const TransDataTo5HDParams& p,
                    OPGEN_SITE)
{
    for (int repeat = 0; repeat < p.repeatTimes; repeat++) {
        const int steps = p.repeatTimes == 1 ? 1 : repeat; // a lone repeat starts one stride in
        opgen::Local to[16], from[16];
        for (int i = 0; i < 16; i++) {
            to[i] = dst[i][steps * p.dstRepStride * (32 / sizeof(T))].place;
            from[i] = src[i][steps * p.srcRepStride * (32 / sizeof(T))].place;
        }
        opgen::TransposeBlocks(opgen::TypeOf<T>(), to, from, p.dstHighHalf, p.srcHighHalf, site);
    }
}
template <typename T>
void TransDataTo5HD(const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& p, OPGEN_SITE)
{
    LocalTensor<T> to[16], from[16];
    for (int i = 0; i < 16; i++) {
        to[i] = LocalTensor<T>(opgen::LocalAt(dst[i]));
        from[i] = LocalTensor<T>(opgen::LocalAt(src[i]));
    }
    TransDataTo5HD(to, from, p, site);
}

// `pattern` is a tensor of bits, or the number of a built-in pattern.
template <typename T, typename Kept>
void GatherMask(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, const Kept& pattern, bool counts, uint32_t count,
                const GatherMaskParams& p, uint64_t& kept, OPGEN_SITE)
{
    const opgen::Lanes lanes{
        opgen::Lanes::COUNT, counts ? count : static_cast<uint32_t>(256 / sizeof(T)), {}, p.repeatTimes};
    opgen::VectorCall call{
        "GatherMask", lanes, opgen::Of(dst), {opgen::Of(src, p.src0BlockStride, p.src0RepeatStride)}, 1};
    if constexpr (std::is_integral_v<Kept>) {
        call.mode = pattern;
    } else {
        call.extra = opgen::Of(pattern, 1, p.src1RepeatStride);
    }
    kept = opgen::Rearrange(call, site);
}
} // namespace AscendC
