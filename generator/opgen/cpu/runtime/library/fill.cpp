// InitGlobalMemory, which CANN 9 calls Fill.
#include <cstring>
#include "../core.h"
#include "../memories/global.h"
#include "../report.h"
#include "footprint.h"

namespace opgen {
void FillGlobal(Global to, uint64_t count, uint32_t size, const void* value, Site site)
{
    // It costs what its copy does, and waits for that.
    static constexpr Footprint FOOTPRINT{MTE3, Scratch::NONE, Footprint::MAY_BE_IN_PLACE, {}, true};
    const char* api = "InitGlobalMemory";
    if (core->isCube) { // as the library does
        return;
    }
    if (options.dry) {
        return CopyDry(api, to, count * size, true, site);
    }
    uint64_t bits = 0;
    std::memcpy(&bits, value, size);
    if (bits != core->lastFill.value && core->known[VECTOR][MTE3] < core->lastFill.time) {
        Report("fills-share-a-buffer", site, {Place(core->lastFill.site)});
    }
    const LibraryCall running(api, FOOTPRINT, {}, {}, {}, site);
    core->lastFill = {bits, core->issued[MTE3], IdOf(site)};
    std::vector<uint8_t> data(count * size);
    ChargeCopy(to, data.size(), true);
    for (uint64_t at = 0; at < data.size(); at += size) {
        std::memcpy(&data[at], value, size);
    }
    WriteGlobal(api, to, 0, data.size(), data.data(), 0, FOOTPRINT.unit, site);
}
} // namespace opgen
