// The memories that a kernel can reach. Each core has its own of each local one; regions.h has the GM that they share.
#pragma once
#include <vector>
#include "../sites.h"
#include "../soc.h"

namespace opgen {
constexpr uint8_t POISON = 0xFD; // what fresh memory holds: NaN as half, -4e37 as float

struct MemoryKind {
    const char* name;
    // The rest is for a local memory.
    uint64_t Soc::*capacity;
    uint32_t extent;          // the capacity on the largest SoC; a run survives an overrun up to here
    const char* overflowRule; // for buffers that do not fit
};

// In the order of MemoryId.
inline constexpr MemoryKind MEMORIES[] = {
    {"UB", &Soc::ubTotal, 256 * 1024, "ub-overflow"},
    {"L1", &Soc::l1, 1024 * 1024, "cube-overflow"},
    {"L0A", &Soc::l0ab, 64 * 1024, "cube-overflow"},
    {"L0B", &Soc::l0ab, 64 * 1024, "cube-overflow"},
    {"L0C", &Soc::l0c, 256 * 1024, "cube-overflow"},
    {"bias table", &Soc::biasTable, 4 * 1024, "cube-overflow"},
    {"GM"},
};
static_assert(std::size(MEMORIES) == NO_MEMORY);

// One local memory of one core.
struct Memory {
    explicit Memory(const MemoryKind& row);
    Memory(const Memory&) = delete;
    ~Memory();

    MemoryId Id() const { return static_cast<MemoryId>(&kind - MEMORIES); }
    uint64_t Capacity() const { return soc.*kind.capacity; }
    Local Allocate(uint64_t count, Site site);
    Local Unallocated() const;
    void Poison();
    void Open(); // before the first access; most kernels never touch the cube's memories

    const MemoryKind& kind;
    uint8_t* const bytes;
    uint8_t* const garbage;                     // the bits that hold nothing meaningful
    std::vector<SiteId> garbageFrom;            // for each block, the call that first read them
    std::vector<uint32_t> lastAccess[2][UNITS]; // for each block, on the unit's clock; [is a write]
    uint64_t touchedEnd = 0;                    // so that Poison need not cover it all
    uint64_t allocated = 0;
};

bool AnyGarbage(const uint8_t* shadow, uint64_t bytes);

// A byte of a local memory, and those that follow it.
struct Cursor {
    Memory* memory;
    uint64_t address;

    Cursor operator+(uint64_t offset) const { return {memory, address + offset}; }
    uint8_t* Bytes() const { return memory->bytes + address; }
    uint8_t* Garbage() const { return memory->garbage + address; }
    SiteId GarbageSource(uint64_t bytes, Site reader) const; // 0 if all is meaningful
    void MarkGarbage(uint64_t bytes, SiteId source) const;   // a source of 0 marks them meaningful
    void NoteGarbageSource(uint64_t bytes, SiteId source) const;
};
} // namespace opgen
