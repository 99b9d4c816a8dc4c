// The UB: bounds, alignment, scalar access, and which of its bits are garbage.
#include "model.h"

namespace opgen {
Core* core = nullptr;
Counts counts;

void ResetLocal()
{
    std::memset(core->ub, POISON, core->touchedEnd);
    std::memset(core->garbage, 0xFF, core->touchedEnd);
    std::fill_n(core->garbageFrom, (core->touchedEnd + BLOCK - 1) / BLOCK, 0);
    core->touchedEnd = 0;
}

bool Touch(const char* api, Unit unit, Local tensor, uint64_t offset, uint64_t bytes, bool write, Site site)
{
    if (tensor.buffer == NO_BUFFER || tensor.buffer >= static_cast<int>(core->buffers.size())) {
        Fail("no-buffer", site, {api});
    }
    const uint64_t address = tensor.address + offset, end = address + bytes;
    const Buffer* buffer = tensor.buffer == RAW_BUFFER ? nullptr : &core->buffers[tensor.buffer];
    const uint64_t start = buffer ? buffer->address : 0, limit = buffer ? buffer->end : soc.ubTotal;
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
    if (end > MAX_UB || end < address) {
        return false;
    }
    core->touchedEnd = std::max(core->touchedEnd, end);
    if (end <= limit && racy.count(owner) == 0 && !CheckOrder(unit, address, bytes, write, site)) {
        racy.insert(owner);
    }
    return true;
}

bool Aligned(const char* api, Local tensor, uint32_t alignment, Site site)
{
    if (tensor.address % alignment != 0) {
        Report("misaligned", site, {api, tensor.address % alignment, alignment});
    }
    return tensor.address % alignment == 0;
}

bool AnyGarbage(const uint8_t* shadow, uint64_t bytes)
{
    // The C library's memcmp uses the widest vectors that the machine has.
    return bytes > 0 && (shadow[0] != 0 || std::memcmp(shadow, shadow + 1, bytes - 1) != 0);
}

SiteId GarbageSource(uint64_t address, uint64_t bytes, Site reader)
{
    if (!AnyGarbage(core->garbage + address, bytes)) {
        return 0;
    }
    while (core->garbage[address] == 0) {
        address++;
    }
    const SiteId source = core->garbageFrom[address / BLOCK];
    return source != 0 ? source : IdOf(reader);
}

void NoteGarbageSource(uint64_t address, uint64_t bytes, SiteId source)
{
    std::fill(core->garbageFrom + address / BLOCK, core->garbageFrom + (address + bytes + BLOCK - 1) / BLOCK, source);
}

void MarkGarbage(uint64_t address, uint64_t bytes, SiteId source)
{
    std::memset(core->garbage + address, source != 0 ? 0xFF : 0, bytes);
    if (source != 0) {
        NoteGarbageSource(address, bytes, source);
    }
}

void UseHiddenScratch(const char* api, Site site)
{
    if (core->allocated > soc.ubSafe) {
        Report("hidden-scratch", site, {api, core->allocated, soc.ubSafe});
    }
}

void AccessLocal(Local tensor, void* value, uint32_t size, bool write, Site site)
{
    const Instruction instruction(SCALAR, site);
    ChargeScalar(false);
    if (!Touch(write ? "SetValue" : "GetValue", SCALAR, tensor, 0, size, write, site)) {
        throw Stop();
    }
    if (write) {
        std::memcpy(core->ub + tensor.address, value, size);
        MarkGarbage(tensor.address, size, 0);
        return;
    }
    std::memcpy(value, core->ub + tensor.address, size);
    // Part of a word of mask bits may be meant, so only a value that is garbage throughout counts.
    if (std::all_of(core->garbage + tensor.address, core->garbage + tensor.address + size,
                    [](uint8_t bits) { return bits == 0xFF; })) {
        Report("garbage-scalar", site);
    }
}

// Accesses through a pointer cannot be followed, so the tensor counts as written from here on.
uint8_t* ExposeLocal(Local tensor)
{
    const uint64_t end = std::min<uint64_t>(tensor.end, MAX_UB), address = std::min(tensor.address, end);
    MarkGarbage(address, end - address, 0);
    core->touchedEnd = std::max(core->touchedEnd, end);
    return core->ub + address;
}
} // namespace opgen
