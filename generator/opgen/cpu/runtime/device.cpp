// The memory that host code allocates on the device, and launches that may use all of it.
#include "../include/model/direct.h"
#include "operator.h"

namespace opgen {
namespace {
struct Allocation {
    size_t bytes;
    int number;
};
std::map<uint8_t*, Allocation> allocations;
uint64_t tilingKey = 0;
} // namespace

void* AllocateDevice(size_t bytes)
{
    static int made = 0;
    uint8_t* memory = AllocateGlobal(bytes);
    allocations[memory] = {bytes, ++made};
    return memory;
}

bool FreeDevice(void* memory)
{
    const auto found = allocations.find(static_cast<uint8_t*>(memory));
    if (found == allocations.end()) {
        return false;
    }
    ReleaseGlobal(found->first, found->second.bytes);
    allocations.erase(found);
    return true;
}

bool OnDevice(const void* memory, size_t bytes)
{
    uint8_t* start = static_cast<uint8_t*>(const_cast<void*>(memory));
    const auto after = allocations.upper_bound(start);
    return after != allocations.begin() && start + bytes <= std::prev(after)->first + std::prev(after)->second.bytes;
}

void SetTilingKey(uint64_t key) { tilingKey = key; }

bool LaunchNow(const std::function<void()>& kernel, uint32_t blocks, Site site)
{
    if (blocks == 0 || blocks > 65535) {
        Report("launch-blocks", site, {blocks});
        return false;
    }
    for (const auto& [memory, allocation] : allocations) {
        AddRegion({"allocation " + std::to_string(allocation.number), memory, allocation.bytes, 1, false, false});
    }
    const bool finished = Launch({kernel, blocks, tilingKey});
    phase = "host";
    return finished;
}
} // namespace opgen
