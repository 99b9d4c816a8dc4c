// The library's calls on a matrix: SoftMax, Sum, CumSum, and reductions by a pattern.
#pragma once

namespace AscendC {
struct SoftMaxShapeInfo {
    uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};
struct SumParams {
    uint32_t outter = 1, inner, n;
};
namespace Pattern {
namespace Reduce {
struct AR;
struct RA;
} // namespace Reduce
} // namespace Pattern

template <typename T, bool = false, bool = false, bool isNz = false, typename U>
void SoftMax(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(U) sum, OPGEN_TENSOR(U) max, OPGEN_TENSOR(T) src,
             OPGEN_TENSOR(uint8_t) scratch, const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, OPGEN_SITE)
{
    // With no shape here, the library reads the one that SetShapeInfo gave the tensor.
    if (isNz || shape.srcM == 0 || shape.srcK == 0) {
        opgen::NotModelled("SoftMax on NZ data, or with no SoftMaxShapeInfo", site);
    }
    opgen::SoftMax(dst.place, opgen::Of(sum), opgen::Of(max), {opgen::Of(src), shape.srcM, shape.oriSrcK, shape.srcK},
                   scratch.place, site);
}
template <typename T, bool a = false, bool b = false, bool isNz = false, typename U>
void SoftMax(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(U) sum, OPGEN_TENSOR(U) max, OPGEN_TENSOR(T) src,
             const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, OPGEN_SITE)
{
    SoftMax<T, a, b, isNz>(dst, sum, max, src, {}, tiling, shape, site);
}
template <typename T, bool = false, bool = false>
void SoftMax(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, OPGEN_TENSOR(uint8_t) scratch, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}, OPGEN_SITE)
{
    SoftMax(dst, LocalTensor<T>(), LocalTensor<T>(), src, scratch, tiling, shape, site);
}
template <typename T, bool = false, bool = false>
void SoftMax(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {},
             OPGEN_SITE)
{
    SoftMax(dst, src, LocalTensor<uint8_t>(), tiling, shape, site);
}

template <typename T, int32_t = -1, bool = false, bool = false>
void Sum(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, OPGEN_TENSOR(uint8_t) scratch, const SumParams& p, OPGEN_SITE)
{
    opgen::FoldMatrix("Sum", dst.place, {opgen::Of(src), p.outter, p.n, p.inner}, true, scratch.place, site);
}
template <typename T, int32_t = -1, bool = false, bool = false>
void Sum(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, const SumParams& p, OPGEN_SITE)
{
    Sum(dst, src, LocalTensor<uint8_t>(), p, site);
}

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
    bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
struct CumSumInfo {
    uint32_t outter = 0, inner = 0;
};
constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

template <typename T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(LocalTensor<T>& dst, LocalTensor<T>& lastRow, OPGEN_TENSOR(T) src, LocalTensor<uint8_t>& scratch,
            const CumSumInfo& shape, OPGEN_SITE)
{
    constexpr bool ALONG_ROWS = config.isLastAxis, KEEPS_LAST = config.outputLastRow;
    opgen::AccumulateMatrix(dst.place, KEEPS_LAST ? &lastRow.place : nullptr,
                            {opgen::Of(src), shape.outter, shape.inner, shape.inner}, ALONG_ROWS, scratch.place, site);
}
template <typename T, const CumSumConfig& config = defaultCumSumConfig>
void CumSum(LocalTensor<T>& dst, LocalTensor<T>& lastRow, OPGEN_TENSOR(T) src, const CumSumInfo& shape, OPGEN_SITE)
{
    LocalTensor<uint8_t> none;
    CumSum<T, config>(dst, lastRow, src, none, shape, site);
}

#define OPGEN_PATTERN_REDUCE(Name)                                                                            \
    template <typename T, typename Along, bool = false>                                                       \
    void Name(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, OPGEN_TENSOR(uint8_t) scratch, const uint32_t* shape, \
              bool padded, OPGEN_SITE)                                                                        \
    {                                                                                                         \
        const uint64_t pitch = padded ? AlignUp(shape[1], 32 / sizeof(T)) : shape[1];                         \
        opgen::FoldMatrix(#Name ".pattern", dst.place, {opgen::Of(src), shape[0], shape[1], pitch},           \
                          std::is_same_v<Along, Pattern::Reduce::AR>, scratch.place, site);                   \
    }                                                                                                         \
    template <typename T, typename Along, bool = false>                                                       \
    void Name(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, const uint32_t* shape, bool padded, OPGEN_SITE)       \
    {                                                                                                         \
        Name<T, Along>(dst, src, LocalTensor<uint8_t>(), shape, padded, site);                                \
    }
OPGEN_PATTERN_REDUCE(ReduceSum)
OPGEN_PATTERN_REDUCE(ReduceMax)
OPGEN_PATTERN_REDUCE(ReduceMin)
} // namespace AscendC
