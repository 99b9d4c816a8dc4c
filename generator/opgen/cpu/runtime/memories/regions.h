// GM, as the tensors in it. Each keeps the spans that were written, by whom and when, which stays small for huge ones.
#pragma once
#include <map>
#include <string>
#include <vector>
#include "../sites.h"

namespace opgen {
struct Span {
    uint64_t end;
    int core, epoch;
    Unit unit;
    uint32_t time;
    SiteId site, garbageFrom;
    bool atomic;
    int clearedBy; // under an atomic copy: the core that wrote these bytes plainly since the last SyncAll, or -1
};
using Spans = std::map<uint64_t, Span>; // by their first byte

struct Region {
    std::string name;
    uint8_t* data;
    uint64_t bytes;
    uint32_t elementSize;
    bool initialised, isOutput;
    bool isTensor = false;    // an input or output, as opposed to workspace or tiling data
    bool isOnlyInput = false; // the OpDef has it as an input, and as no output
    Type type = Type::Other;  // where only the kernel's copies tell it
    uint64_t reach = 0;       // the end of the furthest access
    Spans written;
    std::vector<uint8_t> readFrom;                          // how many reads started in each block, up to the last
    std::map<std::pair<uint64_t, int>, SiteId> scalarLines; // by cache line and core, since the last SyncAll
};

uint8_t* AllocateGlobal(uint64_t bytes);
uint8_t* ReserveGlobal(uint64_t bytes); // zeros that take no memory, and cannot be written
void ReleaseGlobal(uint8_t* data, uint64_t bytes);
void AddRegion(Region region);
std::vector<Region>& Regions();
std::vector<Region> TakeRegions();
void NoteType(Global tensor, Type type, uint32_t size);
// Only notes how far it reaches. It ends the run once the end of every tensor has been reached.
void CopyDry(const char* api, Global at, uint64_t bytes, bool write, Site site);
// The tensor that an access means, and the access's offset in it. Null if it must not be performed.
Region* Locate(const char* api, Global pointer, uint64_t& offset, uint64_t bytes, bool write, Site site);
} // namespace opgen
