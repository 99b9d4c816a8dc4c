// Barriers and flags, with which a kernel orders its units.
#include <algorithm>
#include "core.h"
#include "report.h"

namespace opgen {
void Barrier(Unit unit, Site site)
{
    lastSite = site;
    if (unit == EVERY_UNIT) {
        Clock own = core->issued;
        for (int other = MTE1; other < UNITS && IsRemote(MTE1); other++) {
            own[other] = core->known[SCALAR][other];
        }
        for (int other = 0; other < UNITS; other++) {
            Learn(static_cast<Unit>(other), own);
        }
    } else if (unit == SCALAR) {
        Report("scalar-barrier", site);
    } else if (!IsRemote(unit)) {
        core->known[unit][unit] = core->issued[unit];
    }
}

void CompilersBarrier(Unit unit, Site site)
{
    if (unit == VECTOR && soc.arch == 3510) {
        Report("raw-vector-barrier", site);
    }
    Barrier(unit, site);
}

void Flag(bool set, Unit from, Unit to, int id, Site site)
{
    lastSite = site;
    if (from >= UNITS || to >= UNITS) {
        NotModelled("flags between these units", site);
    }
    if (IsRemote(from) || IsRemote(to) || (core->isCube && (from == VECTOR || to == VECTOR))) {
        return; // the library leaves out the other kind of core's flags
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
