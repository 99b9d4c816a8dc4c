// Accesses to a local memory: their bounds, alignment and order.
#include "local.h"
#include <algorithm>
#include <cstring>
#include <set>
#include "../report.h"

namespace opgen {
bool Touch(const char* api, Unit unit, Local tensor, uint64_t offset, uint64_t bytes, bool write, Site site)
{
    if (tensor.buffer == NO_BUFFER || tensor.buffer >= static_cast<int>(core->buffers.size())) {
        Fail("no-buffer", site, {api});
    }
    Memory& memory = core->memories[tensor.memory];
    if (memory.garbageFrom.empty()) {
        memory.Open();
    }
    if (core->isCube && tensor.memory == UB) {
        NotModelled("this use of the UB on a cube core", site);
    }
    const uint64_t address = tensor.address + offset, end = address + bytes;
    const Buffer* buffer = tensor.buffer == RAW_BUFFER ? nullptr : &core->buffers[tensor.buffer];
    const uint64_t start = buffer ? buffer->place.address : 0, limit = buffer ? buffer->place.end : memory.Capacity();
    if (bytes == 0) {
        return true;
    }
    // A queue or TBuf that is too small, or that lacks synchronisation, is one fault however many calls use it.
    static std::set<int> tooSmall, racy;
    const int owner = buffer && buffer->queue >= 0 ? core->queues[buffer->queue].first : tensor.buffer;
    if (end > limit) {
        if (tooSmall.insert(owner).second) {
            Report("past-buffer", site, {api, write ? "writes" : "reads", address - start, end - start, limit - start});
        }
    } else if (end > (tensor.end + BLOCK - 1) / BLOCK * BLOCK) {
        Report("past-local-tensor", site, {api, write ? "writes" : "reads", end - tensor.end});
    }
    if (buffer && buffer->state == Buffer::FREE) {
        Report("used-after-free", site, {api});
    }
    if (end > memory.kind.extent || end < address) {
        return false;
    }
    memory.touchedEnd = std::max(memory.touchedEnd, end);
    if (end <= limit && racy.count(owner) == 0 && !CheckOrder(memory, unit, address, bytes, write, site)) {
        racy.insert(owner);
    }
    return true;
}

Cursor Reach(const char* api, Unit unit, Local tensor, uint64_t offset, uint64_t bytes, bool write, Site site)
{
    if (!Touch(api, unit, tensor, offset, bytes, write, site)) {
        throw Stop();
    }
    return At(tensor) + offset;
}

bool Aligned(const char* api, Local tensor, uint32_t alignment, Site site)
{
    if (tensor.address % alignment != 0) {
        Report("misaligned", site, {api, tensor.address % alignment, alignment, MEMORIES[tensor.memory].name});
    }
    return tensor.address % alignment == 0;
}

void MoveElement(const char* api, Local to, uint64_t toOffset, Local from, uint64_t fromOffset, uint32_t size,
                 Site site)
{
    const Cursor target = Reach(api, VECTOR, to, toOffset, size, true, site);
    const Cursor element = Reach(api, VECTOR, from, fromOffset, size, false, site);
    const SiteId source = element.GarbageSource(size, site);
    std::memmove(target.Bytes(), element.Bytes(), size);
    target.MarkGarbage(size, source);
}
} // namespace opgen
