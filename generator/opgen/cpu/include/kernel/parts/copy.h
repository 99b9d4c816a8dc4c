// DataCopy and DataCopyPad. The fields keep CANN's widths, so values wrap and braces reject narrowing as they do there.
#pragma once

namespace AscendC {
struct DataCopyParams {
    DataCopyParams() {}
    DataCopyParams(uint16_t rows, uint16_t length, uint16_t gapFrom, uint16_t gapTo)
        : blockCount(rows), blockLen(length), srcStride(gapFrom), dstStride(gapTo)
    {
    }
    uint16_t blockCount = 1, blockLen = 0;
    union {
        uint16_t srcStride = 0;
        uint16_t srcGap;
    };
    union {
        uint16_t dstStride = 0;
        uint16_t dstGap;
    };
};

struct DataCopyExtParams {
#if __NPU_ARCH__ == 3510
    using Gap = int64_t;
#else
    using Gap = uint32_t;
#endif
    DataCopyExtParams() {}
    DataCopyExtParams(uint16_t rows, uint32_t bytes, Gap gapFrom, Gap gapTo, uint32_t reserved)
        : blockCount(rows), blockLen(bytes), srcStride(gapFrom), dstStride(gapTo), rsv(reserved)
    {
    }
    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    Gap srcStride = 0, dstStride = 0;
    uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() {}
    DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
        : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value)
    {
    }
    bool isPad = false;
    uint8_t leftPadding = 0, rightPadding = 0;
    T paddingValue{};
};
using DataCopyPadParams = DataCopyPadExtParams<uint64_t>;
} // namespace AscendC

namespace opgen {
template <typename T>
CopyCall BlockCopy(CopyCall::Direction direction, Local local, Local source, Global global,
                   const AscendC::DataCopyParams& p)
{
    const int64_t bytes = p.blockLen * 32, from = bytes + p.srcStride * 32, to = bytes + p.dstStride * 32;
    const bool out = direction == CopyCall::OUT;
    return {direction == CopyCall::WITHIN ? "DataCopy.ub_ub" : "DataCopy.gm_ub",
            TypeOf<T>(),
            sizeof(T),
            local,
            source,
            global,
            direction,
            p.blockCount,
            bytes,
            out ? from : to,
            out ? to : from};
}

template <typename T>
CopyCall BlockCopy(CopyCall::Direction direction, Local local, Local source, Global global, uint32_t count)
{
    CopyCall call =
        BlockCopy<T>(direction, local, source, global, AscendC::DataCopyParams(1, count * sizeof(T) / 32, 0, 0));
    call.count = count;
    return call;
}

template <typename T, typename Params, typename Value = T>
void PaddedCopy(bool in, Local local, Global global, const Params& p, const AscendC::DataCopyPadExtParams<Value>& pad,
                Site site)
{
    const int64_t row = (p.blockLen + (pad.leftPadding + pad.rightPadding) * sizeof(T) + 31) / 32 * 32;
    const int64_t ubGap = in ? p.dstStride : p.srcStride, gmGap = in ? p.srcStride : p.dstStride;
    Copy({in ? "DataCopyPad.gm_to_ub" : "DataCopyPad.ub_to_gm",
          TypeOf<T>(),
          sizeof(T),
          local,
          {},
          global,
          in ? CopyCall::IN : CopyCall::OUT,
          p.blockCount,
          p.blockLen,
          row + 32 * ubGap,
          p.blockLen + gmGap,
          -1,
          true,
          pad.isPad,
          pad.leftPadding,
          pad.rightPadding,
          BitCast<uint64_t>(pad.paddingValue)},
         site);
}
} // namespace opgen

namespace AscendC {
#define OPGEN_DATA_COPY(Extent)                                                                            \
    template <typename T>                                                                                  \
    void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, Extent extent, OPGEN_SITE)        \
    {                                                                                                      \
        opgen::Copy(opgen::BlockCopy<T>(opgen::CopyCall::IN, dst.place, {}, src.place, extent), site);     \
    }                                                                                                      \
    template <typename T>                                                                                  \
    void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, Extent extent, OPGEN_SITE)        \
    {                                                                                                      \
        opgen::Copy(opgen::BlockCopy<T>(opgen::CopyCall::OUT, src.place, {}, dst.place, extent), site);    \
    }                                                                                                      \
    template <typename T>                                                                                  \
    void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, Extent extent, OPGEN_SITE)         \
    {                                                                                                      \
        opgen::Copy(opgen::BlockCopy<T>(opgen::CopyCall::WITHIN, dst.place, src.place, {}, extent), site); \
    }
OPGEN_DATA_COPY(uint32_t)
OPGEN_DATA_COPY(const DataCopyParams&)

#define OPGEN_DATA_COPY_PAD(Params, Padding)                                                                     \
    template <typename T>                                                                                        \
    void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& p, const Padding& pad, \
                     OPGEN_SITE)                                                                                 \
    {                                                                                                            \
        opgen::PaddedCopy<T>(true, dst.place, src.place, p, pad, site);                                          \
    }                                                                                                            \
    template <typename T>                                                                                        \
    void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& p, OPGEN_SITE)         \
    {                                                                                                            \
        opgen::PaddedCopy<T>(false, src.place, dst.place, p, Padding(), site);                                   \
    }
OPGEN_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>)
OPGEN_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams)

template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, T value, OPGEN_SITE)
{
    opgen::FillGlobal(dst.place, count, sizeof(T), &value, site);
}
template <typename T>
void Fill(const GlobalTensor<T>& dst, uint64_t count, T value, OPGEN_SITE)
{
    InitGlobalMemory(dst, count, value, site);
}
template <typename T>
void InitOutput(GlobalTensor<T> dst, uint32_t count, T value = 0, OPGEN_SITE)
{
    InitGlobalMemory(dst, count, value, site);
}
} // namespace AscendC
