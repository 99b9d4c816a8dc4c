// The host's side of Sort, Concat, TopK and CumSum. C++11.
#pragma once
#include "../../model/library_tilings.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(TopkTiling)
#define OPGEN_FIELD(type, name) TILING_DATA_FIELD_DEF(type, name)
OPGEN_TOPK_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD
END_TILING_DATA_DEF
} // namespace optiling

namespace opgen {
// Elsewhere these helpers count 8 elements for a record.
inline bool HasShortRecords(const platform_ascendc::PlatformAscendC& platform)
{
    using platform_ascendc::SocVersion;
    const SocVersion soc = platform.GetSocVersion();
    return soc != SocVersion::ASCEND310P && soc != SocVersion::ASCEND910 && soc != SocVersion::ASCEND310B;
}
} // namespace opgen

namespace AscendC {
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count, uint32_t size)
{
    return opgen::HasShortRecords(platform) ? 0 : 8 * count * size;
}
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count, uint32_t size)
{
    return 8 * count * (opgen::HasShortRecords(platform) ? 1 : size);
}

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t rows, bool,
                                 bool hasIndices, TopKMode mode, bool largest, uint32_t size, uint32_t& most,
                                 uint32_t& least)
{
    const int arch = !opgen::HasShortRecords(platform)                                   ? 2002 :
                     platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND950 ? 3510 :
                                                                                           2201;
    most = least = opgen::TopKScratch(arch, rows, inner, size, mode == TopKMode::TOPK_NSMALL, hasIndices, largest);
    return true;
}
template <typename Tiling>
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC&, int32_t, int32_t, int32_t, uint32_t, bool, TopKMode, bool,
                    Tiling&)
{
    return true;
}

inline void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool alongRows, bool, uint32_t& most,
                                   uint32_t& least)
{
    least = opgen::CumSumScratch(shape.GetDim(0), shape.GetDim(1), size, alongRows);
    most = alongRows ? (shape.GetDim(0) + 15) / 16 * least : least;
}
} // namespace AscendC
