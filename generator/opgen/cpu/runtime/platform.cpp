// What tiling can ask about the SoC.
#include "../include/host/cann_host.h"
#include "operator.h"
#include "report.h"
#include "soc.h"

namespace platform_ascendc {
using opgen::soc;
PlatformAscendC* PlatformAscendCManager::GetInstance(const char*)
{
    static PlatformAscendC platform(nullptr);
    soc.name.empty() ? opgen::StartProgram() : void(); // a main may ask before aclInit
    return &platform;
}
uint32_t PlatformAscendC::GetCoreNumAiv() const { return soc.cores; }
uint32_t PlatformAscendC::GetCoreNumAic() const { return soc.splitCores ? soc.cores / 2 : soc.cores; }
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return soc.workspaceHost; }
SocVersion PlatformAscendC::GetSocVersion() const { return static_cast<SocVersion>(soc.version); }
NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(soc.arch); }
void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const
{
    const uint64_t sizes[] = {soc.l0ab, soc.l0ab,      soc.l0c, soc.l1 - (soc.ubTotal - soc.ubReported),
                              soc.l2,   soc.ubReported};
    if (memory == CoreMemType::HBM) {
        opgen::Report("not-modelled", {}, {"the size of the HBM"});
    }
    bytes = memory == CoreMemType::HBM ? 0 : sizes[static_cast<int>(memory)];
}
} // namespace platform_ascendc

bool fe::PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key, std::string&) const
{
    opgen::Report("not-modelled", {}, {"the platform's setting " + section + "." + key});
    return false;
}

// As the chip's configuration file has them, with nothing set aside.
void fe::PlatFormInfos::GetLocalMemSize(const LocalMemType& memory, uint64_t& bytes)
{
    platform_ascendc::PlatformAscendC(this).GetCoreMemSize(static_cast<platform_ascendc::CoreMemType>(memory), bytes);
    bytes = memory == LocalMemType::UB ? opgen::soc.ubTotal : memory == LocalMemType::L1 ? opgen::soc.l1 : bytes;
}
