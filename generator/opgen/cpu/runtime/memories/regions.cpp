// Where the tensors lie in GM, and which one a pointer means.
#include "regions.h"
#include <sys/mman.h>
#include <algorithm>
#include <cstring>
#include <new>
#include "../report.h"
#include "host_pointers.h"
#include "memory.h"

namespace opgen {
namespace {
constexpr uint64_t GUARD = 1 << 20; // unmapped on both sides, for kernels that use raw pointers
constexpr uint64_t SLACK = 4096;    // mapped after the end, so that a small overrun can be reported and survived
std::vector<Region> regions;

uint64_t RoundUp(uint64_t bytes, uint64_t step) { return (bytes + step - 1) / step * step; }

uint64_t Distance(const Region& region, const uint8_t* at)
{
    const uintptr_t address = reinterpret_cast<uintptr_t>(at), start = reinterpret_cast<uintptr_t>(region.data);
    return address < start                ? start - address + 1 :
           address - start < region.bytes ? 0 :
                                            address - start - region.bytes + 1;
}
} // namespace

uint8_t* AllocateGlobal(uint64_t bytes)
{
    void* area = mmap(nullptr, bytes + SLACK + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint8_t* data = static_cast<uint8_t*>(area) + GUARD;
    if (area == MAP_FAILED || mprotect(data, bytes + SLACK, PROT_READ | PROT_WRITE) != 0) {
        throw std::bad_alloc();
    }
    std::memset(data, POISON, bytes + SLACK);
    return data;
}

uint8_t* ReserveGlobal(uint64_t bytes)
{
    void* area = mmap(nullptr, bytes + SLACK, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (area == MAP_FAILED) {
        throw std::bad_alloc();
    }
    return static_cast<uint8_t*>(area);
}

void ReleaseGlobal(uint8_t* data, uint64_t bytes) { munmap(data - GUARD, bytes + SLACK + 2 * GUARD); }

void AddRegion(Region region) { regions.push_back(std::move(region)); }

std::vector<Region>& Regions() { return regions; }

std::vector<Region> TakeRegions() { return std::exchange(regions, {}); }

void NoteType(Global tensor, Type type, uint32_t size)
{
    for (Region& region : regions) {
        if (region.type == Type::Other && Distance(region, tensor.base) == 0 && region.elementSize == 1) {
            region.type = type;
            region.elementSize = size;
        }
    }
}

Region* Locate(const char* api, Global pointer, uint64_t& offset, uint64_t bytes, bool write, Site site)
{
    if (ReportIfTrap(pointer.base)) {
        throw Stop();
    }
    if (pointer.base == nullptr || regions.empty()) {
        Fail("null-global", site, {api});
    }
    const auto nearest = [](const uint8_t* at) {
        return &*std::min_element(regions.begin(), regions.end(),
                                  [&](const Region& a, const Region& b) { return Distance(a, at) < Distance(b, at); });
    };
    Region* region = nearest(pointer.base);
    offset += reinterpret_cast<uintptr_t>(pointer.at) - reinterpret_cast<uintptr_t>(region->data);
    const uint64_t end = offset + bytes, rounded = RoundUp(region->bytes, BLOCK);
    region->reach = std::max(region->reach, end);
    if (end < offset || end > (write || rounded == 0 ? rounded : rounded + soc.mallocExtra)) {
        Report("past-tensor", site,
               {api, write ? "writes" : "reads", static_cast<int64_t>(offset), static_cast<int64_t>(end), region->name,
                region->bytes});
    } else if (write && end > region->bytes) {
        Report("write-in-rounding", site, {api, end - region->bytes, region->name, region->bytes});
    }
    return end >= offset && end <= region->bytes + SLACK ? region : nullptr;
}

void CopyDry(const char* api, Global at, uint64_t bytes, bool write, Site site)
{
    uint64_t offset = 0;
    const auto isReached = [](const Region& region) { return !region.isTensor || region.reach >= region.bytes; };
    if (Locate(api, at, offset, bytes, write, site) == nullptr ||
        std::all_of(regions.begin(), regions.end(), isReached)) {
        throw Stop();
    }
}
} // namespace opgen
