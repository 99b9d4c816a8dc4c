// Accesses to GM: what they find unwritten, and their races within a core and between cores.
#include "global.h"
#include <algorithm>
#include <cstring>
#include "../core.h"
#include "../report.h"
#include "../trace.h"
#include "../types.h"
#include "data_cache.h"

namespace opgen {
namespace {
int epoch = 0;

Spans::iterator FirstOverlap(Spans& spans, uint64_t offset)
{
    auto it = spans.upper_bound(offset);
    return it != spans.begin() && std::prev(it)->second.end > offset ? std::prev(it) : it;
}

// Bytes that no call wrote may still have been written through a raw pointer.
bool Untouched(const uint8_t* data, uint64_t bytes)
{
    return data[0] == POISON && std::memcmp(data, data + 1, bytes - 1) == 0;
}

bool Concurrent(const Span& span)
{
    return span.core != core->index && span.epoch == epoch && !core->HasHeard(span.core, span.unit, span.time);
}

void RecordSpan(Spans& spans, uint64_t offset, const Span& span)
{
    auto it = FirstOverlap(spans, offset);
    while (it != spans.end() && it->first < span.end) {
        const Span old = it->second;
        if (it->first < offset) {
            (it++)->second.end = offset;
        } else {
            it = spans.erase(it);
        }
        if (old.end > span.end) {
            it = spans.emplace_hint(it, span.end, old);
        }
    }
    if (it != spans.begin()) {
        Span& before = std::prev(it)->second;
        const bool sameCall = before.time == span.time || span.unit == SCALAR;
        if (before.end == offset && sameCall && before.core == span.core && before.epoch == span.epoch &&
            before.site == span.site && before.garbageFrom == span.garbageFrom && before.clearedBy == span.clearedBy) {
            before = span;
            return;
        }
    }
    spans.emplace_hint(it, offset, span);
}

// Cores take turns here, so one that waits for another by reading GM over and over would never see it write.
struct {
    const uint8_t* first = nullptr;
    int reads = 0; // near it, since the last write
} polling;

void NotePolling(const uint8_t* at)
{
    constexpr int NEAR = 4096, ENDLESS = 20000;
    if (polling.first == nullptr || std::abs(at - polling.first) > NEAR) {
        polling = {at, 0};
    } else if (++polling.reads == ENDLESS && BlockCount() > 1) {
        Emit("{\"polls\":true}");
    }
}

// A reduction may pass over its input several times before it writes, and gets on all the same.
void NoteRead(std::vector<uint8_t>& readFrom, uint64_t block)
{
    constexpr uint8_t MOST_PASSES = 64;
    readFrom.resize(std::max<uint64_t>(readFrom.size(), block + 1));
    if (readFrom[block] < MOST_PASSES) {
        readFrom[block]++;
        firstTouches = firstTouches + 1;
    }
}

// What some bytes under an atomic copy keep of their past.
struct Kept {
    uint64_t first, last;
    SiteId garbageFrom;
    int clearedBy;
};

// In a workspace, garbage under part of the copy may be padding, which only matters if it is used.
std::vector<Kept> UnderAtomic(Region& region, uint64_t offset, uint64_t end, Site site)
{
    std::vector<Kept> parts;
    uint64_t at = offset;
    const auto gap = [&](uint64_t last) {
        if (at >= last || region.initialised || !Untouched(region.data + at, last - at)) {
            return;
        }
        if (at == offset && (region.isTensor || last == end)) {
            Report("atomic-on-garbage", site, {region.name});
        } else {
            parts.push_back({at, last, IdOf(site), -1});
        }
    };
    for (auto it = FirstOverlap(region.written, offset); it != region.written.end() && it->first < end; ++it) {
        const Span& span = it->second;
        const bool isSettled = span.epoch != epoch || (!span.atomic && span.core != core->index && !Concurrent(span));
        const int clearedBy = isSettled ? -1 : span.atomic ? span.clearedBy : span.core;
        gap(it->first);
        at = std::min(span.end, end);
        if (clearedBy >= 0 && clearedBy != core->index && it->first < region.bytes) {
            Report("clear-without-sync", site, {clearedBy, core->index, region.name});
        }
        parts.push_back({std::max(it->first, offset), at, span.garbageFrom, clearedBy});
    }
    gap(end);
    return parts;
}
} // namespace

int Epoch() { return epoch; }

void ReadGlobal(const char* api, Global from, uint64_t offset, uint64_t bytes, uint8_t* to, uint8_t* garbage,
                SiteId& source, Unit unit, Site site)
{
    Region* region = Locate(api, from, offset, bytes, false, site);
    counts.bytesRead += bytes;
    std::memset(garbage, 0, bytes);
    if (region == nullptr) {
        return;
    }
    NoteRead(region->readFrom, offset / BLOCK);
    NotePolling(region->data + offset);
    CheckStoresFlushed(*region, offset, bytes, unit, site);
    TraceTraffic(*region, offset, bytes, false);
    std::memcpy(to, region->data + offset, bytes);
    const uint64_t end = offset + bytes;
    const auto spoil = [&](uint64_t first, uint64_t last, SiteId why) {
        std::memset(garbage + (first - offset), 0xFF, last - first);
        source = why;
    };
    const auto unwritten = [&](uint64_t first, uint64_t last) {
        if (first < last && !region->initialised && Untouched(region->data + first, last - first)) {
            spoil(first, last, IdOf(site));
        }
    };
    if (end > region->bytes) {
        spoil(std::max(offset, region->bytes), end, IdOf(site));
    }
    uint64_t at = offset;
    for (auto it = FirstOverlap(region->written, offset); it != region->written.end() && it->first < end; ++it) {
        const Span& span = it->second;
        unwritten(at, it->first);
        at = std::min(span.end, end);
        if (Concurrent(span) || span.garbageFrom != 0) {
            spoil(std::max(it->first, offset), at, Concurrent(span) ? IdOf(site) | RACED : span.garbageFrom);
        } else if (span.core == core->index && span.epoch == epoch) {
            CheckOrderAfter(unit, span.unit, span.time, span.site, GM, site);
        }
    }
    unwritten(at, end);
    if (unit == SCALAR && source == 0) {
        NoteScalarLoad(*region, offset, bytes, site);
    }
}

void WriteGlobal(const char* api, Global to, uint64_t offset, uint64_t bytes, const uint8_t* from, SiteId garbageFrom,
                 Unit unit, Site site)
{
    Region* region = Locate(api, to, offset, bytes, true, site);
    counts.bytesWritten += bytes;
    if (region == nullptr || bytes == 0) {
        return;
    }
    const uint64_t end = offset + bytes;
    const bool atomic = core->atomic != 0 && (unit == MTE3 || unit == FIX);
    TraceTraffic(*region, offset, bytes, true);
    polling = {};
    if (region->isOnlyInput && offset < region->bytes) {
        Report("writes-input", site, {api, region->name});
    }
    if (unit == SCALAR) {
        NoteScalarStore(*region, offset, from, bytes, site);
    } else if (atomic) {
        CheckStoresFlushed(*region, offset, bytes, unit, site);
    } else {
        CheckLinesClean(*region, offset, bytes, site);
    }
    auto it = FirstOverlap(region->written, offset);
    firstTouches = firstTouches + (it == region->written.end() || it->first >= end);
    for (; it != region->written.end() && it->first < std::min(end, region->bytes); ++it) {
        const Span& span = it->second;
        const uint64_t first = std::max(it->first, offset), last = std::min({span.end, end, region->bytes});
        const bool same =
            !atomic && !span.atomic && std::memcmp(region->data + first, from + (first - offset), last - first) == 0;
        if (first >= last || (atomic && (span.atomic || Concurrent(span)))) {
            continue;
        }
        if (Concurrent(span)) {
            Report(
                same ? "cores-write-alike" : "cores-overlap", site,
                {span.core, core->index, first / region->elementSize, (last - 1) / region->elementSize, region->name});
        } else if (span.core == core->index && span.epoch == epoch && !same) {
            CheckOrderAfter(unit, span.unit, span.time, span.site, GM, site);
        }
    }
    const std::vector<Kept> kept = atomic ? UnderAtomic(*region, offset, end, site) : std::vector<Kept>();
    if (atomic) {
        Accumulate(region->data + offset, from, bytes);
    } else {
        std::memcpy(region->data + offset, from, bytes);
    }
    if (unit == SCALAR) {
        region->scalarLines.emplace(std::make_pair(offset / CACHE_LINE, core->index), IdOf(site));
    }
    const auto record = [&](const Kept& part) {
        RecordSpan(region->written, part.first,
                   {part.last, core->index, epoch, unit, core->issued[unit], IdOf(site),
                    garbageFrom != 0 ? garbageFrom : part.garbageFrom, atomic, part.clearedBy});
    };
    record({offset, end, 0, -1});
    std::for_each(kept.begin(), kept.end(), record);
}

// A core writes its cached line back whole, over whatever another core has put there meanwhile.
void EndEpoch()
{
    for (Region& region : Regions()) {
        for (const auto& [key, site] : region.scalarLines) {
            const uint64_t start = key.first * CACHE_LINE;
            for (auto it = FirstOverlap(region.written, start);
                 it != region.written.end() && it->first < start + CACHE_LINE; ++it) {
                if (it->second.core != key.second && it->second.epoch == epoch) {
                    Report("shared-cache-line", SiteOf(site), {key.second, it->second.core, start, region.name});
                }
            }
        }
        region.scalarLines.clear();
    }
    epoch++;
}

void CheckOutput(const Region& region)
{
    uint64_t at = 0, missing = 0, first = 0, last = 0;
    const auto gap = [&](uint64_t end) {
        if (at < end && !region.initialised && Untouched(region.data + at, end - at)) {
            first = missing == 0 ? at : first;
            last = missing == 0 ? end : last;
            missing += end - at;
        }
    };
    for (auto it = region.written.begin(); it != region.written.end() && it->first < region.bytes; ++it) {
        gap(it->first);
        at = it->second.end;
        if (const SiteId source = it->second.garbageFrom) {
            Report(source & RACED ? "read-of-other-core" : "garbage-in-output", SiteOf(source),
                   {region.name, it->first / region.elementSize, Place(it->second.site)});
        }
    }
    gap(region.bytes);
    if (missing > 0) {
        const uint32_t size = region.elementSize;
        Report("unwritten-output", {},
               {region.name, (missing + size - 1) / size, region.bytes / size, first / size, (last - 1) / size});
    }
}
} // namespace opgen
