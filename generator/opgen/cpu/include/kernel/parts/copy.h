// DataCopy and DataCopyPad. The fields keep CANN's widths, so values wrap and braces reject narrowing as they do there.
#pragma once

namespace AscendC {
struct DataCopyParams {
    DataCopyParams() {}
    DataCopyParams(opgen::U16 rows, opgen::U16 length, opgen::U16 gapFrom, opgen::U16 gapTo)
        : blockCount(rows), blockLen(length), srcStride(gapFrom), dstStride(gapTo)
    {
    }
    opgen::U16 blockCount = 1, blockLen = 0;
    union {
        opgen::U16 srcStride = 0;
        opgen::U16 srcGap;
    };
    union {
        opgen::U16 dstStride = 0;
        opgen::U16 dstGap;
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
inline void CheckWidths(const AscendC::DataCopyExtParams&, Site) {}
inline void CheckWidths(const AscendC::DataCopyParams& p, Site site)
{
    OPGEN_FITS(16, "DataCopyParams::blockLen", p.blockLen);
    OPGEN_FITS(16, "DataCopyParams::srcStride", p.blockCount > 1 ? p.srcStride : 0);
    OPGEN_FITS(16, "DataCopyParams::dstStride", p.blockCount > 1 ? p.dstStride : 0);
}

template <typename T>
CopyCall BlockCopy(CopyEnd to, CopyEnd from, const AscendC::DataCopyParams& p)
{
    const int64_t bytes = p.blockLen * 32;
    to.pitch = bytes + p.dstStride * 32;
    from.pitch = bytes + p.srcStride * 32;
    return {TypeOf<T>(), sizeof(T), to, from, p.blockCount, bytes};
}

template <typename T>
CopyCall BlockCopy(CopyEnd to, CopyEnd from, uint32_t count)
{
    CopyCall call = BlockCopy<T>(to, from, AscendC::DataCopyParams(1, count * sizeof(T) / 32, 0, 0));
    call.count = count;
    return call;
}

// In GM a gap counts bytes. In a local memory it counts blocks, and a row takes whole ones.
template <typename T, typename Params, typename Value>
CopyCall PaddedCopy(CopyEnd to, CopyEnd from, const Params& p, const AscendC::DataCopyPadExtParams<Value>& pad)
{
    const int64_t bytes = p.blockLen, toGap = p.dstStride, fromGap = p.srcStride;
    const int64_t row = (bytes + (pad.leftPadding + pad.rightPadding) * sizeof(T) + 31) / 32 * 32;
    to.pitch = to.memory == GM ? bytes + toGap : row + 32 * toGap;
    from.pitch = from.memory == GM ? bytes + fromGap : row + 32 * fromGap;
    CopyCall call{TypeOf<T>(), sizeof(T), to, from, p.blockCount, bytes};
    call.padded = true;
    call.usePadValue = pad.isPad;
    call.leftPad = pad.leftPadding;
    call.rightPad = pad.rightPadding;
    call.padValue = BitCast<uint64_t>(pad.paddingValue);
    return call;
}
} // namespace opgen

namespace AscendC {
#define OPGEN_DATA_COPY(To, From)                                                            \
    template <typename T>                                                                    \
    void DataCopy(const To<T>& dst, const From<T>& src, uint32_t count, OPGEN_SITE)          \
    {                                                                                        \
        opgen::Copy(opgen::BlockCopy<T>(dst.place, src.place, count), site);                 \
    }                                                                                        \
    template <typename T>                                                                    \
    void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& p, OPGEN_SITE) \
    {                                                                                        \
        opgen::CheckWidths(p, site);                                                         \
        opgen::Copy(opgen::BlockCopy<T>(dst.place, src.place, p), site);                     \
    }
OPGEN_DATA_COPY(LocalTensor, GlobalTensor)
OPGEN_DATA_COPY(GlobalTensor, LocalTensor)
OPGEN_DATA_COPY(LocalTensor, LocalTensor)

#define OPGEN_DATA_COPY_PAD(Params, Padding)                                                                     \
    template <typename T>                                                                                        \
    void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& p, const Padding& pad, \
                     OPGEN_SITE)                                                                                 \
    {                                                                                                            \
        opgen::CheckWidths(p, site);                                                                             \
        opgen::Copy(opgen::PaddedCopy<T>(dst.place, src.place, p, pad), site);                                   \
    }                                                                                                            \
    template <typename T>                                                                                        \
    void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& p, OPGEN_SITE)         \
    {                                                                                                            \
        opgen::CheckWidths(p, site);                                                                             \
        opgen::Copy(opgen::PaddedCopy<T>(dst.place, src.place, p, Padding()), site);                             \
    }
OPGEN_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>)
OPGEN_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams)
} // namespace AscendC
