// What each unit of a core waits for, and the races where it does not.
#pragma once
#include <array>
#include "sites.h"

namespace opgen {
// For each unit, the number of its operations that are known to be finished.
using Clock = std::array<uint32_t, UNITS>;

struct SetFlag {
    Clock known;
    Site site;
};

struct Memory;

void Begin(Unit unit, Site site);
bool IsRemote(Unit unit); // it belongs to the cube core that serves this vector core
Clock Finished(Unit unit);
void Learn(Unit unit, const Clock& finished);
// These return false if they report a race.
bool CheckOrder(Memory& memory, Unit unit, uint64_t address, uint64_t bytes, bool write, Site site);
bool CheckOrderAfter(Unit unit, Unit earlier, uint32_t time, SiteId where, MemoryId memory, Site site);
void CheckFlagsConsumed();
const char* NameOf(Unit unit);
} // namespace opgen
