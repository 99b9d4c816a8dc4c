// What `opgen explain` shows of a launch. Every list is capped, so the trace stays small for a huge tensor.
#include "trace.h"
#include <algorithm>
#include "core.h"
#include "cost.h"
#include "kernel_type.h"
#include "level2.h"
#include "report.h"

namespace opgen {
Counts counts;

namespace {
constexpr size_t MAX_EVENTS = 400, MAX_RUNS = 48;

struct Event {
    Unit unit;
    int slot;
    double start, end;
};
// Copies of one length that follow each other.
struct Run {
    uint64_t offset, bytes, count;
};
struct Traffic {
    uint64_t bytes = 0, copies = 0;
    std::vector<Run> runs;
};
struct CoreTrace {
    double cycles = 0, busy[UNITS] = {},
           starting[UNITS] = {}; // the last is the part of `busy` that longer calls would save
    std::map<std::pair<std::string, bool>, Traffic> traffic; // by tensor, and whether it is written
};

std::map<int, CoreTrace> cores;
std::map<std::pair<SiteId, Unit>, double> cyclesByLine;
std::vector<Event> events;
std::vector<std::string> buffers;

CoreTrace& Own() { return cores[PhysicalCore()]; }

std::string Row(std::initializer_list<Text> items)
{
    return JsonList(items, [](const Text& item) { return item.value; });
}

std::string Show(const std::pair<const std::pair<std::string, bool>, Traffic>& entry)
{
    const Traffic& traffic = entry.second;
    const std::string runs =
        JsonList(traffic.runs, [](const Run& run) { return Row({run.offset, run.bytes, run.count}); });
    return Row({Quote(entry.first.first), entry.first.second, traffic.bytes, traffic.copies, runs});
}
} // namespace

int PhysicalCore() { return core->isCube ? soc.cores + BlockIndex() % (soc.cores / 2) : core->index % soc.cores; }

void TraceCall(Unit unit, double start, double end, double starting, Site site)
{
    if (!options.trace) {
        return;
    }
    Own().busy[unit] += end - start;
    Own().starting[unit] += starting;
    cyclesByLine[{IdOf(site), unit}] += end - start;
    if (core->index != 0 || events.size() == MAX_EVENTS) {
        return;
    }
    const auto last = std::find_if(events.rbegin(), events.rend(), [&](const Event& e) { return e.unit == unit; });
    if (last != events.rend() && last->end == start && last->slot == core->slot[unit]) {
        last->end = end;
    } else {
        events.push_back({unit, core->slot[unit], start, end});
    }
}

void TraceTraffic(const Region& region, uint64_t offset, uint64_t bytes, bool write)
{
    if (!options.trace) {
        return;
    }
    // The rows of one call are one tile.
    static std::pair<const Traffic*, Clock> previous;
    static bool listed = false;
    Traffic& traffic = Own().traffic[{region.name, write}];
    std::vector<Run>& runs = traffic.runs;
    traffic.bytes += bytes;
    if (std::exchange(previous, {&traffic, core->issued}) ==
        std::make_pair<const Traffic*>(&traffic, Clock(core->issued))) {
        runs.back().bytes += listed ? bytes : 0;
        return;
    }
    if (runs.size() > 1 && runs.back().count == 1 && runs.back().bytes == runs[runs.size() - 2].bytes && listed) {
        runs.pop_back();
        runs.back().count++;
    }
    traffic.copies++;
    if ((listed = runs.size() < MAX_RUNS)) {
        runs.push_back({offset, bytes, 1});
    }
}

void TraceBuffer(const char* role, Local place, Site site)
{
    if (options.trace && core->index == 0 && place.memory == UB && buffers.size() < 64) {
        buffers.push_back(Row({Quote(role), place.address, place.end, Quote(site.file), site.line}));
    }
}

void TraceBlockEnd()
{
    if (options.trace && (Now() > 0 || (!core->isCube && VectorCores() > 0))) { // not a cube core that only serves
        Own().cycles += Now();
    }
}

void ForgetTrace()
{
    EmptyL2();
    cores.clear();
    cyclesByLine.clear();
    events.clear();
    buffers.clear();
}

void EmitTrace(const std::vector<Region>& regions)
{
    if (!options.trace) {
        return;
    }
    const auto showCore = [](const auto& entry) {
        const auto number = [](double cycles) { return std::to_string(cycles); };
        return Row({entry.second.cycles, JsonList(entry.second.busy, number), JsonList(entry.second.starting, number),
                    JsonList(entry.second.traffic, Show)});
    };
    const auto showLine = [](const auto& entry) {
        const Site site = SiteOf(entry.first.first);
        return Row({Quote(site.file), site.line, static_cast<int>(entry.first.second), entry.second});
    };
    Emit("{\"trace\":{\"cores\":" + JsonList(cores, showCore) + ",\"lines\":" + JsonList(cyclesByLine, showLine) +
         ",\"events\":" +
         JsonList(events, [](const Event& e) { return Row({static_cast<int>(e.unit), e.slot, e.start, e.end}); }) +
         ",\"buffers\":" + JsonList(buffers, [](const std::string& row) { return row; }) + ",\"tensors\":" +
         JsonList(regions, [](const Region& r) { return Row({Quote(r.name), r.bytes, r.elementSize, r.isTensor}); }) +
         ",\"blocks\":" + std::to_string(BlockCount()) + ",\"counts\":" + CountsAsJson() + ",\"l2\":" +
         Row({counts.loadedBytes, counts.storedBytes, counts.missedBytes, counts.dirtiedBytes, counts.readPastL2,
              counts.writtenPastL2}) +
         "}}");
    options.trace = false; // of a program's launches, the first
}

std::string CountsAsJson()
{
    const std::pair<const char*, Text> fields[] = {
        {"gm_bytes_read", counts.bytesRead},        {"gm_bytes_written", counts.bytesWritten},
        {"scalar_accesses", counts.scalarAccesses}, {"largest_copy", counts.largestCopy},
        {"ub_bytes", counts.allocated[UB]},         {"vector_cycles", counts.vectorCycles},
        {"conflict_cycles", counts.conflictCycles}, {"mac_cycles", counts.macCycles},
        {"l1_bytes", counts.allocated[L1]},         {"l0a_bytes", counts.allocated[L0A]},
        {"l0b_bytes", counts.allocated[L0B]},       {"l0c_bytes", counts.allocated[L0C]},
        {"unaligned_bytes", counts.unalignedBytes},
    };
    std::string text;
    for (const auto& [name, value] : fields) {
        text += (text.empty() ? "{" : ",") + Quote(name) + ":" + value.value;
    }
    return text + "}";
}
} // namespace opgen
