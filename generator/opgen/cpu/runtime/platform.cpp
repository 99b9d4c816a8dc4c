// What tiling can ask about the SoC.
#include "../include/host/cann_host.h"
#include "report.h"
#include "soc.h"

namespace platform_ascendc {
using opgen::soc;
uint32_t PlatformAscendC::GetCoreNumAiv() const { return soc.cores; }
uint32_t PlatformAscendC::GetCoreNumAic() const { return soc.splitCores ? soc.cores / 2 : soc.cores; }
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return soc.workspaceHost; }
SocVersion PlatformAscendC::GetSocVersion() const { return static_cast<SocVersion>(soc.version); }
NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(soc.arch); }
void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const
{
    if (memory != CoreMemType::UB && memory != CoreMemType::L1) {
        opgen::Report("not-modelled", {}, {"GetCoreMemSize for memory other than the UB and L1"});
    }
    bytes = memory == CoreMemType::UB ? soc.ubReported : soc.l1 - (soc.ubTotal - soc.ubReported);
}
} // namespace platform_ascendc

bool fe::PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key, std::string&) const
{
    opgen::Report("not-modelled", {}, {"the platform's setting " + section + "." + key});
    return false;
}
