// Races within a core. The run is sequential, so each unit keeps a vector clock of what it knows to be finished, and
// each block of a local memory remembers when each unit last read and wrote it.
#include "sync.h"
#include <algorithm>
#include "core.h"
#include "report.h"

namespace opgen {
const char* NameOf(Unit unit)
{
    static const char* const NAMES[] = {"S", "V", "MTE2", "MTE3", "MTE1", "M", "FIX"};
    return NAMES[unit];
}

bool IsRemote(Unit unit) { return unit >= MTE1 && soc.splitCores && !core->isCube; }

Clock Finished(Unit unit)
{
    Clock clock = core->known[unit];
    for (int other = VECTOR; other < UNITS; other++) { // the scalar unit issues everything, so its waits hold for all
        clock[other] = std::max(clock[other], core->known[SCALAR][other]);
    }
    clock[unit] = core->issued[unit];
    return clock;
}

void Learn(Unit unit, const Clock& finished)
{
    for (int other = 0; other < UNITS; other++) {
        core->known[unit][other] = std::max(core->known[unit][other], finished[other]);
    }
}

void Begin(Unit unit, Site site)
{
    lastSite = site;
    Clock given = core->known[SCALAR];
    given[SCALAR] = 0; // its own stores may still be on their way
    if (unit == SCALAR || (unit == VECTOR && (options.autoSync || soc.vectorInOrder))) {
        given[unit] = core->issued[unit];
    }
    Learn(unit, given);
    core->recentSites[unit][++core->issued[unit] % RECENT] = IdOf(site);
}

bool CheckOrderAfter(Unit unit, Unit earlier, uint32_t time, SiteId where, MemoryId memory, Site site)
{
    if (time <= core->known[unit][earlier] || (unit == earlier && time == core->issued[unit])) {
        return true;
    }
    if (IsRemote(earlier)) {
        Report("product-not-awaited", site, {Place(where)});
        return false;
    }
    const bool automatic = unit == SCALAR || earlier == SCALAR;
    if (automatic && options.autoSync) {
        core->known[unit][earlier] = time;
        return true;
    }
    Report(unit == earlier ? "race-on-unit" : "race-between-units", site,
           {NameOf(unit), NameOf(earlier), Place(where), MEMORIES[memory].name});
    return false;
}

bool CheckOrder(Memory& memory, Unit unit, uint64_t address, uint64_t bytes, bool write, Site site)
{
    const uint32_t first = address / BLOCK, end = (address + bytes + BLOCK - 1) / BLOCK, now = core->issued[unit];
    for (int other = 0; other < UNITS; other++) {
        if (core->known[unit][other] >= core->issued[other] - (other == unit)) {
            continue;
        }
        // A scalar load is over before anything later is issued, so only stores count there.
        for (int wrote = write && other != SCALAR ? 0 : 1; wrote < 2; wrote++) {
            if (memory.lastAccess[wrote][other].empty()) {
                continue;
            }
            const uint32_t* times = memory.lastAccess[wrote][other].data();
            const uint32_t own = other == unit ? now : 0;
            uint32_t latest = 0;
            for (uint32_t block = first; block < end; block++) {
                latest = std::max(latest, times[block] == own ? 0 : times[block]);
            }
            if (!CheckOrderAfter(unit, static_cast<Unit>(other), latest, core->recentSites[other][latest % RECENT],
                                 memory.Id(), site)) {
                return false;
            }
        }
    }
    memory.lastAccess[write][unit].resize(memory.kind.extent / BLOCK);
    std::fill_n(memory.lastAccess[write][unit].data() + first, end - first, now);
    return true;
}
} // namespace opgen
