// The cache through which each core's GetValue and SetValue reach GM. Copies go past it.
// GM here always holds the newest bytes, so the cache only tells where a chip's would differ.
#pragma once
#include "regions.h"

namespace opgen {
constexpr uint64_t CACHE_LINE = 64;

void NoteScalarLoad(const Region& region, uint64_t offset, uint64_t bytes, Site site);
void NoteScalarStore(const Region& region, uint64_t offset, const uint8_t* value, uint64_t bytes, Site site);
// For any read, and for any copy to GM.
void CheckStoresFlushed(const Region& region, uint64_t offset, uint64_t bytes, Unit unit, Site site);
void CheckLinesClean(const Region& region, uint64_t offset, uint64_t bytes, Site site);
} // namespace opgen
