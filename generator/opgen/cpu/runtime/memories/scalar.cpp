// The scalar unit's loads and stores: GetValue, SetValue and pointers.
#include <algorithm>
#include <cstring>
#include "../cost.h"
#include "../report.h"
#include "global.h"
#include "local.h"

namespace opgen {
void AccessLocal(Local tensor, void* value, uint32_t size, bool write, Site site)
{
    if (options.dry) {
        return static_cast<void>(std::memset(value, 0, size));
    }
    if (tensor.memory != UB) {
        NotModelled("pointers into the cube unit's buffers", site);
    }
    const Instruction instruction(SCALAR, site);
    ChargeScalar(false);
    const Cursor at = Reach(write ? "SetValue" : "GetValue", SCALAR, tensor, 0, size, write, site);
    if (write) {
        std::memcpy(at.Bytes(), value, size);
        at.MarkGarbage(size, 0);
        return;
    }
    std::memcpy(value, at.Bytes(), size);
    // Part of a word of mask bits may be meant, so only a value that is garbage throughout counts.
    if (std::all_of(at.Garbage(), at.Garbage() + size, [](uint8_t bits) { return bits == 0xFF; })) {
        Report("garbage-scalar", site);
    }
}

void AccessGlobal(Global tensor, void* value, uint32_t size, bool write, Site site)
{
    if (options.dry) {
        CopyDry("GetValue", tensor, size, write, site);
        return static_cast<void>(std::memcpy(value, tensor.at, size));
    }
    const Instruction instruction(SCALAR, site);
    ChargeScalar(true);
    uint8_t garbage[16] = {};
    SiteId source = 0;
    if (write) {
        return WriteGlobal("SetValue", tensor, 0, size, static_cast<uint8_t*>(value), 0, SCALAR, site);
    }
    std::memset(value, POISON, size);
    ReadGlobal("GetValue", tensor, 0, std::min<uint32_t>(size, sizeof(garbage)), static_cast<uint8_t*>(value), garbage,
               source, SCALAR, site);
    if (source != 0) {
        Report(source & RACED ? "read-of-other-core" : "garbage-scalar", site);
    }
}

const uint8_t* Peek(Local tensor, uint64_t& bytes)
{
    const uint64_t end = std::min<uint64_t>(tensor.end, MEMORIES[tensor.memory].extent);
    bytes = std::min(bytes, end - std::min(tensor.address, end));
    return At(tensor).Bytes();
}

const uint8_t* Peek(Global tensor, uint64_t& bytes)
{
    uint64_t left = 0;
    for (const Region& region : Regions()) {
        const uint8_t* end = region.data + region.bytes;
        left = tensor.at >= region.data && tensor.at < end ? end - tensor.at : left;
    }
    bytes = std::min(bytes, left);
    return tensor.at;
}

Local LocalAt(uint64_t pointer)
{
    const Memory& ub = core->memories[UB];
    return {pointer - reinterpret_cast<uintptr_t>(ub.bytes), ub.Capacity(), RAW_BUFFER, UB};
}

// Accesses through a pointer cannot be followed, so the tensor counts as written from here on.
uint8_t* ExposeLocal(Local tensor)
{
    if (tensor.memory != UB) {
        NotModelled("pointers into the cube unit's buffers", lastSite);
    }
    Memory& memory = core->memories[UB];
    const uint64_t end = std::min<uint64_t>(tensor.end, memory.kind.extent);
    const Cursor at{&memory, std::min(tensor.address, end)};
    at.MarkGarbage(end - at.address, 0);
    memory.touchedEnd = std::max(memory.touchedEnd, end);
    return at.Bytes();
}
} // namespace opgen
