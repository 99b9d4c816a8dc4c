// Races within a core. The run is sequential, so each unit keeps a vector clock of what it knows to be finished, and
// each UB block remembers when each unit last read and wrote it.
#include "model.h"

namespace opgen {
const char* NameOf(Unit unit)
{
    static const char* const NAMES[] = {"S", "V", "MTE2", "MTE3"};
    return NAMES[unit];
}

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

bool CheckOrderAfter(Unit unit, Unit earlier, uint32_t time, SiteId where, const char* memory, Site site)
{
    if (time <= core->known[unit][earlier] || (unit == earlier && time == core->issued[unit])) {
        return true;
    }
    const bool automatic = unit == SCALAR || earlier == SCALAR;
    if (automatic && options.autoSync) {
        core->known[unit][earlier] = time;
        return true;
    }
    Report(unit == earlier ? "race-on-unit" : "race-between-units", site,
           {NameOf(unit), NameOf(earlier), Place(where), memory});
    return false;
}

bool CheckOrder(Unit unit, uint64_t address, uint64_t bytes, bool write, Site site)
{
    const uint32_t first = address / BLOCK, end = (address + bytes + BLOCK - 1) / BLOCK, now = core->issued[unit];
    for (int other = 0; other < UNITS; other++) {
        if (core->known[unit][other] >= core->issued[other] - (other == unit)) {
            continue;
        }
        // A scalar load is over before anything later is issued, so only stores count there.
        for (int wrote = write && other != SCALAR ? 0 : 1; wrote < 2; wrote++) {
            const uint32_t* times = core->lastAccess[wrote][other];
            const uint32_t own = other == unit ? now : 0;
            uint32_t latest = 0;
            for (uint32_t block = first; block < end; block++) {
                latest = std::max(latest, times[block] == own ? 0 : times[block]);
            }
            if (!CheckOrderAfter(unit, static_cast<Unit>(other), latest, core->recentSites[other][latest % RECENT],
                                 "UB", site)) {
                return false;
            }
        }
    }
    std::fill(core->lastAccess[write][unit] + first, core->lastAccess[write][unit] + end, now);
    return true;
}

void Barrier(Unit unit, Site site)
{
    lastSite = site;
    if (unit == EVERY_UNIT) {
        std::fill_n(core->known, UNITS, core->issued);
    } else if (unit == SCALAR) {
        Report("scalar-barrier", site);
    } else if (unit != NO_UNIT) {
        core->known[unit][unit] = core->issued[unit];
    }
}

void Flag(bool set, Unit from, Unit to, int id, Site site)
{
    lastSite = site;
    if (from >= UNITS || to >= UNITS) {
        NotModelled("flags of the cube unit", site);
    }
    const std::string event = std::string(NameOf(from)) + "_" + NameOf(to);
    std::deque<SetFlag>& pending = core->flags[{from, to, id}];
    if (id < 0 || id >= soc.queueBuffers) {
        Report("event-id", site, {event, id, soc.queueBuffers - 1});
    }
    if (set) {
        if (!pending.empty()) {
            Report("flag-set-twice", site, {event, id, Place(IdOf(pending.back().site))});
            pending.clear();
        }
        pending.push_back({Finished(from), site});
    } else if (pending.empty()) {
        Fail("flag-never-set", site, {event, id});
    } else {
        Learn(to, pending.front().known);
        pending.pop_front();
    }
}

void CheckFlagsConsumed()
{
    for (const auto& [key, pending] : core->flags) {
        if (!pending.empty()) {
            Report("flag-left-set", pending.front().site, {key[2]});
        }
    }
}

int EventId(Unit from, Unit to, bool reserve)
{
    uint8_t& reserved = core->reservedEvents[from][to];
    const int id = __builtin_ctz(~static_cast<uint32_t>(reserved));
    reserved |= reserve ? 1 << id : 0;
    return id;
}

void ReleaseEventId(Unit from, Unit to, int id) { core->reservedEvents[from][to] &= ~(1u << (id & 7)); }
} // namespace opgen
