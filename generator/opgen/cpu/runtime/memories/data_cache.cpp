// Stores that nobody else sees yet, and loads that see old bytes.
#include "data_cache.h"
#include <algorithm>
#include <cstring>
#include "../core.h"
#include "../report.h"
#include "global.h"

namespace opgen {
namespace {
constexpr size_t MOST_LINES = 1024; // 64 KiB. No chip's cache is that large, so an older line is surely gone

struct Line {
    uint8_t bytes[CACHE_LINE];
    SiteId loadedAt;
};
struct Cache {
    std::map<const uint8_t*, Line> lines;
    std::deque<const uint8_t*> order;
};
struct Stores {
    uint64_t bytes = 0; // a bit for each
    SiteId site = 0;
    int epoch = 0;
    uint32_t time = 0; // on the scalar unit's clock
};
std::map<int, Cache> caches;                                // by core
std::map<std::pair<const uint8_t*, int>, Stores> unflushed; // by line and core

const uint8_t* LineOf(const uint8_t* at) { return at - reinterpret_cast<uintptr_t>(at) % CACHE_LINE; }

uint64_t BitsOf(const uint8_t* line, const uint8_t* start, uint64_t bytes)
{
    const auto below = [](int64_t count) { return count >= 64 ? ~0ull : count <= 0 ? 0 : (1ull << count) - 1; };
    return below(start + bytes - line) & ~below(start - line);
}

void Drop(const uint8_t* line)
{
    caches[core->index].lines.erase(line);
    unflushed.erase({line, core->index});
}

Line& Load(const uint8_t* line, Site site)
{
    Cache& cache = caches[core->index];
    const auto [found, isNew] = cache.lines.try_emplace(line);
    if (isNew) {
        std::memcpy(found->second.bytes, line, CACHE_LINE);
        found->second.loadedAt = IdOf(site);
        cache.order.push_back(line);
    }
    if (cache.order.size() > MOST_LINES) {
        if (cache.order.front() != line) {
            Drop(cache.order.front());
        }
        cache.order.pop_front();
    }
    return found->second;
}

// Two cores at once are a race, which has its own finding.
template <typename Act>
void ForUnflushed(const uint8_t* start, uint64_t bytes, Act act)
{
    for (auto it = unflushed.lower_bound({LineOf(start), 0}); it != unflushed.end() && it->first.first < start + bytes;
         ++it) {
        const int owner = it->first.second;
        if (owner == core->index || it->second.epoch != Epoch() || core->HasHeard(owner, SCALAR, it->second.time)) {
            act(it->first.first, owner, it->second);
        }
    }
}
} // namespace

void NoteScalarLoad(const Region& region, uint64_t offset, uint64_t bytes, Site site)
{
    const uint8_t *at = region.data + offset, *line = LineOf(at);
    const Line& held = Load(line, site);
    if (std::memcmp(held.bytes + (at - line), at, std::min<uint64_t>(bytes, line + CACHE_LINE - at)) != 0) {
        Report("stale-load", site, {region.name, Place(held.loadedAt)});
    }
}

void NoteScalarStore(const Region& region, uint64_t offset, const uint8_t* value, uint64_t bytes, Site site)
{
    const uint8_t *at = region.data + offset, *line = LineOf(at);
    Line& held = Load(line, site);
    if (unflushed.count({line, core->index}) == 0 && std::memcmp(held.bytes, line, CACHE_LINE) != 0) {
        Report("store-to-stale-line", site, {region.name, Place(held.loadedAt)});
    }
    std::memcpy(held.bytes + (at - line), value, std::min<uint64_t>(bytes, line + CACHE_LINE - at));
    Stores& stores = unflushed[{line, core->index}];
    stores = {stores.bytes | BitsOf(line, at, bytes), IdOf(site), Epoch(), core->issued[SCALAR]};
}

void CheckStoresFlushed(const Region& region, uint64_t offset, uint64_t bytes, Unit unit, Site site)
{
    const uint8_t* start = region.data + offset;
    ForUnflushed(start, bytes, [&](const uint8_t* line, int owner, const Stores& stores) {
        if ((unit != SCALAR || owner != core->index) && (stores.bytes & BitsOf(line, start, bytes)) != 0) {
            Report("unflushed-store", SiteOf(stores.site), {region.name, Place(IdOf(site))});
        }
    });
}

void CheckLinesClean(const Region& region, uint64_t offset, uint64_t bytes, Site site)
{
    ForUnflushed(region.data + offset, bytes, [&](const uint8_t*, int, const Stores& stores) {
        Report("copy-into-dirty-line", site, {region.name, Place(stores.site)});
    });
}

void FlushDataCache(const uint8_t* line)
{
    if (line != nullptr) {
        return Drop(LineOf(line));
    }
    for (const auto& held : caches[core->index].lines) {
        unflushed.erase({held.first, core->index});
    }
    caches.erase(core->index);
}
} // namespace opgen
