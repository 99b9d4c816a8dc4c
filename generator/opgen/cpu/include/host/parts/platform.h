// What tiling can ask about the chip.
#pragma once

enum class NpuArch : uint32_t {
    DAV_1001 = 1001,
    DAV_2002 = 2002,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3003 = 3003,
    DAV_3102 = 3102,
    DAV_3113 = 3113,
    DAV_3510 = 3510,
    DAV_5102 = 5102,
    DAV_RESV = 0xFFFF
};

namespace platform_ascendc {
enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM };
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_95 = ASCEND950,
    // No modelled chip reports these. One of ascend910_93 reports ASCEND910B.
    ASCEND910_55,
    ASCEND310 = 9,
    ASCEND910_93 = 12,
    KIRINX90 = 20,
    KIRIN9030,
    RESERVED_VERSION = 99999
};

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos*) {}
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAiv() const;
    uint32_t GetCoreNumAic() const;
    uint32_t GetLibApiWorkSpaceSize() const;
    void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const;
    SocVersion GetSocVersion() const;
    NpuArch GetCurNpuArch() const;
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* = nullptr);
};
} // namespace platform_ascendc

// securec.h
#define EOK 0
using errno_t = int;
inline errno_t memset_s(void* to, size_t capacity, int value, size_t count)
{
    return to == nullptr || count > capacity ? 34 : (std::memset(to, value, count), EOK);
}
inline errno_t memcpy_s(void* to, size_t capacity, const void* from, size_t count)
{
    return to == nullptr || from == nullptr || count > capacity ? 34 : (std::memmove(to, from, count), EOK);
}
