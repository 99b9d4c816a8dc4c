// A local memory's bytes, its allocator, and which of its bits are garbage.
#include "memory.h"
#include <algorithm>
#include <cstring>
#include <new>
#include "../report.h"
#include "../trace.h"

namespace opgen {
namespace {
constexpr std::align_val_t HOST_LINE{64}; // GetPhyAddr shows a kernel the alignment
} // namespace

Memory::Memory(const MemoryKind& row)
    : kind(row), bytes(static_cast<uint8_t*>(operator new(2 * row.extent, HOST_LINE))), garbage(bytes + row.extent)
{
    if (Id() == UB) {
        Open();
    }
}

void Memory::Open()
{
    touchedEnd = kind.extent;
    garbageFrom.resize(kind.extent / BLOCK);
    Poison();
}

Memory::~Memory() { operator delete(bytes, HOST_LINE); }

void Memory::Poison()
{
    std::memset(bytes, POISON, touchedEnd);
    std::memset(garbage, 0xFF, touchedEnd);
    std::fill_n(garbageFrom.data(), (touchedEnd + BLOCK - 1) / BLOCK, 0);
    touchedEnd = 0;
}

Local Memory::Allocate(uint64_t count, Site site)
{
    const uint64_t address = allocated;
    allocated += (count + BLOCK - 1) / BLOCK * BLOCK;
    counts.allocated[Id()] = std::max(counts.allocated[Id()], allocated);
    if (allocated > Capacity()) {
        Fail(kind.overflowRule, site, {allocated, Capacity(), soc.name, count, kind.name});
    }
    return {address, allocated, RAW_BUFFER, Id()};
}

Local Memory::Unallocated() const { return {allocated, std::max(allocated, Capacity()), RAW_BUFFER, Id()}; }

bool AnyGarbage(const uint8_t* shadow, uint64_t bytes)
{
    // The C library's memcmp uses the widest vectors that the machine has.
    return bytes > 0 && (shadow[0] != 0 || std::memcmp(shadow, shadow + 1, bytes - 1) != 0);
}

SiteId Cursor::GarbageSource(uint64_t bytes, Site reader) const
{
    if (!AnyGarbage(Garbage(), bytes)) {
        return 0;
    }
    uint64_t first = address;
    while (memory->garbage[first] == 0) {
        first++;
    }
    const SiteId source = memory->garbageFrom[first / BLOCK];
    return source != 0 ? source : IdOf(reader);
}

void Cursor::NoteGarbageSource(uint64_t bytes, SiteId source) const
{
    SiteId* sources = memory->garbageFrom.data();
    std::fill(sources + address / BLOCK, sources + (address + bytes + BLOCK - 1) / BLOCK, source);
}

void Cursor::MarkGarbage(uint64_t bytes, SiteId source) const
{
    std::memset(Garbage(), source != 0 ? 0xFF : 0, bytes);
    if (source != 0) {
        NoteGarbageSource(bytes, source);
    }
}
} // namespace opgen
