// The cube's own calls: from GM to fractals in L1, on to L0, their product, and back to GM.
#pragma once

enum QuantMode_t { NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8 };

namespace AscendC {
struct Nd2NzParams {
#if __NPU_ARCH__ == 3510
    using Length = uint32_t;
    using Pitch = uint64_t;
#else
    using Length = uint16_t;
    using Pitch = uint16_t;
#endif
    Nd2NzParams() {}
    Nd2NzParams(uint16_t matrices, uint16_t rows, Length cols, Pitch matrixPitch, Pitch rowPitch, uint16_t stripPitch,
                uint16_t toRowPitch, Length toMatrixPitch)
        : ndNum(matrices),
          nValue(rows),
          dValue(cols),
          srcNdMatrixStride(matrixPitch),
          srcDValue(rowPitch),
          dstNzC0Stride(stripPitch),
          dstNzNStride(toRowPitch),
          dstNzMatrixStride(toMatrixPitch)
    {
    }
    uint16_t ndNum = 0, nValue = 0;
    Length dValue = 0;
    Pitch srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    Length dstNzMatrixStride = 0;
};

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& p, OPGEN_SITE)
{
    opgen::CopyToFractals(opgen::TypeOf<T>(), dst.place, src.place,
                          {p.ndNum, p.nValue, p.dValue, p.srcNdMatrixStride, p.srcDValue, p.dstNzC0Stride,
                           p.dstNzNStride, p.dstNzMatrixStride},
                          site);
}

struct LoadData2DParams {
    LoadData2DParams() {}
    LoadData2DParams(uint16_t first, uint8_t count, uint16_t step, uint8_t, uint16_t gap, bool turns, uint8_t backwards)
        : startIndex(first), dstGap(gap), srcStride(step), ifTranspose(turns), repeatTimes(count), addrMode(backwards)
    {
    }
    uint16_t startIndex = 0, dstGap = 0, srcStride = 0;
    bool ifTranspose = false;
    uint8_t repeatTimes = 0, sid = 0, addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

template <typename T, template <typename> class Source>
void LoadData(const LocalTensor<T>& dst, const Source<T>& src, const LoadData2DParams& p, OPGEN_SITE)
{
    opgen::Require("LoadData", site);
    if (p.addrMode != 0 || (p.ifTranspose && sizeof(T) != 2)) {
        opgen::NotModelled("this form of LoadData", site);
    }
#if __NPU_ARCH__ == 3510
    const int64_t toStep = 1;
#else
    const int64_t toStep = p.dstGap + 1;
#endif
    opgen::LoadFractals(opgen::TypeOf<T>(), dst.place, src.place,
                        {p.repeatTimes, p.startIndex, p.srcStride, 0, toStep, p.ifTranspose}, site);
}

struct LoadData2DParamsV2 {
    LoadData2DParamsV2() {}
    LoadData2DParamsV2(uint32_t row, uint32_t strip, uint16_t rows, uint16_t strips, int32_t step, uint16_t toStep,
                       bool turns, uint8_t)
        : mStartPosition(row),
          kStartPosition(strip),
          mStep(rows),
          kStep(strips),
          srcStride(step),
          dstStride(toStep),
          ifTranspose(turns)
    {
    }
    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParamsV2& p, OPGEN_SITE)
{
    opgen::Require("LoadData.v2", site);
    opgen::RequireWidth("mStep", 8, p.mStep, site);
    opgen::RequireWidth("kStep", 8, p.kStep, site);
    // A square is two fractals down for bytes, and two across for words. Turned, that is the other way round.
    const int64_t down = p.ifTranspose && sizeof(T) == 1 ? 2 : 1, across = p.ifTranspose && sizeof(T) == 4 ? 2 : 1;
    for (int64_t strip = 0; strip < p.kStep / across; strip++) {
        const int64_t first = (p.kStartPosition + strip * across) * p.srcStride + p.mStartPosition;
        const opgen::FractalRun plain{p.mStep, first, 1, strip * p.dstStride, 1, false};
        const opgen::FractalRun turned{p.mStep / down,
                                       first,
                                       down,
                                       strip * down,
                                       across * p.dstStride,
                                       true,
                                       down == 2 ? 1 : p.srcStride,
                                       down == 2 ? 1 : p.dstStride};
        opgen::LoadFractals(opgen::TypeOf<T>(), dst.place, src.place, p.ifTranspose ? turned : plain, site);
    }
}

struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() {}
    LoadData2dTransposeParams(uint16_t first, uint8_t count, uint16_t step, uint16_t gap, uint16_t partGap,
                              uint8_t backwards = 0)
        : startIndex(first), repeatTimes(count), srcStride(step), dstGap(gap), dstFracGap(partGap), addrMode(backwards)
    {
    }
    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t addrMode = 0;
};

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2dTransposeParams& p,
                           OPGEN_SITE)
{
#if __NPU_ARCH__ == 2201
    const bool isModelled = p.addrMode == 0;
#else
    const bool isModelled = false;
#endif
    if (!isModelled) {
        opgen::NotModelled("this form of LoadData", site);
    }
    const int64_t parts = sizeof(T) == 2 ? 1 : 2;
    opgen::LoadFractals(
        opgen::TypeOf<T>(), dst.place, src.place,
        {p.repeatTimes, p.startIndex * parts, p.srcStride * parts, 0, p.dstGap + 1, true, 1, p.dstFracGap + 1}, site);
}

struct MmadParams {
    MmadParams() {}
    MmadParams(uint16_t rows, uint16_t cols, uint16_t depth, uint8_t flag, bool fromTable, bool clears)
        : m(rows), n(cols), k(depth), unitFlag(flag), cmatrixSource(fromTable), cmatrixInitVal(clears)
    {
    }
    MmadParams(uint16_t rows, uint16_t cols, uint16_t depth, bool adds, int32_t, bool, bool, bool)
        : m(rows), n(cols), k(depth), isBias(adds)
    {
    }
    uint16_t m = 0, n = 0, k = 0;
    bool isBias = false;
    uint8_t unitFlag = 0;
    bool cmatrixSource = false, cmatrixInitVal = true, kDirectionAlign = false, disableGemv = false;
};
} // namespace AscendC

namespace opgen {
template <typename C, typename A, typename B>
void Multiply(Local sums, Local a, Local b, const Local* bias, const AscendC::MmadParams& p, Site site)
{
#if __NPU_ARCH__ == 3510
    const bool isVector = p.m == 1 && !p.disableGemv;
#else
    const bool isVector = p.m == 1;
#endif
    MultiplyFractals({std::is_same_v<A, B> ? TypeOf<A>() : Type::Other, TypeOf<C>(), sums, a, b, bias, p.m, p.n, p.k,
                      p.cmatrixInitVal && !p.isBias, p.cmatrixSource, isVector, p.kDirectionAlign, p.unitFlag != 0},
                     site);
}
} // namespace opgen

namespace AscendC {
template <typename C, typename A, typename B>
void Mmad(const LocalTensor<C>& dst, const LocalTensor<A>& a, const LocalTensor<B>& b, const MmadParams& p, OPGEN_SITE)
{
    opgen::Multiply<C, A, B>(dst.place, a.place, b.place, nullptr, p, site);
}
template <typename C, typename A, typename B, typename Bias>
void Mmad(const LocalTensor<C>& dst, const LocalTensor<A>& a, const LocalTensor<B>& b, const LocalTensor<Bias>& bias,
          const MmadParams& p, OPGEN_SITE)
{
    opgen::Multiply<C, A, B>(dst.place, a.place, b.place, &bias.place, p, site);
}

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };
struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
    FixpipeParamsV220() {}
    FixpipeParamsV220(uint16_t cols, uint16_t rows, uint16_t stripPitch, uint32_t toPitch, bool clips,
                      QuantMode_t mode = NoQuant, int64_t = 0, uint16_t matrices = 1, uint16_t matrixPitch = 0,
                      uint16_t toMatrixPitch = 0, uint8_t flag = 0, bool splits = false)
        : nSize(cols),
          mSize(rows),
          srcStride(stripPitch),
          dstStride(toPitch),
          quantPre(mode),
          ndNum(matrices),
          srcNdStride(matrixPitch),
          dstNdStride(toMatrixPitch),
          reluEn(clips),
          unitFlag(flag),
          isChannelSplit(splits)
    {
    }
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};

template <typename T, typename Sum, const FixpipeConfig& config = CFG_ROW_MAJOR>
void Fixpipe(const GlobalTensor<T>& dst, const LocalTensor<Sum>& src, const FixpipeParamsV220& p, OPGEN_SITE)
{
    using opgen::Type;
    const bool isModelled = p.quantPre <= F322BF16 && !p.isChannelSplit && config.format != CO2Layout::COLUMN_MAJOR;
    opgen::StoreFractals(
        dst.place, src.place,
        {opgen::TypeOf<T>(), opgen::TypeOf<Sum>(), p.mSize, p.nSize, p.srcStride, p.dstStride, p.ndNum, p.srcNdStride,
         p.dstNdStride, config.format == CO2Layout::ROW_MAJOR, p.reluEn, p.unitFlag != 0, isModelled,
         p.quantPre == F322F16  ? Type::F16 :
         p.quantPre == F322BF16 ? Type::BF16 :
                                  Type::Other},
        site);
}
} // namespace AscendC
