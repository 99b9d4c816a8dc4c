// Sort32, MrgSort, Sort and Extract.
#include "records.h"
#include <algorithm>
#include <cstring>
#include "../cost.h"
#include "../memories/local.h"
#include "../report.h"
#include "../types.h"

namespace opgen {
namespace {
constexpr uint32_t MAX_REPEATS = 255, MAX_RUN = 4095;

void Spoil(Record& record, SiteId source) { record.keyGarbage = record.indexGarbage = source; }

void WriteTogether(const char* api, const Operand& dst, uint64_t first, const Records& records, Site site)
{
    const Cursor at = Reach(api, VECTOR, dst.tensor, first * RECORD, records.size() * RECORD, true, site);
    std::memset(at.Bytes(), 0, records.size() * RECORD);
    at.MarkGarbage(records.size() * RECORD, 0);
    WriteRecords(records.data(), records.size(), dst.type, at, RECORD, at + 4, RECORD);
}

void CheckMerge(const Merge& merge, int runs, Site site)
{
    const char* api = "MrgSort";
    if (merge.validBits != (1u << runs) - 1 || runs < 2 || runs > 4) {
        Fail("merge-runs", site, {merge.validBits});
    }
    uint64_t total = 0;
    bool even = runs == 4 && !merge.stopsEarly;
    for (int run = 0; run < runs; run++) {
        if (merge.lengths[run] > MAX_RUN) {
            Fail("parameter-range", site, {api, "run length", merge.lengths[run], MAX_RUN});
        }
        Aligned(api, merge.runs[run], RECORD, site);
        even =
            even && merge.lengths[run] == merge.lengths[0] && merge.runs[run].address == merge.runs[0].address + total;
        total += merge.lengths[run] * RECORD;
    }
    if (merge.repeats > 1 && !even) {
        Fail("merge-repeats", site, {merge.repeats});
    }
    Aligned(api, merge.dst.tensor, BLOCK, site);
    const uint64_t start = merge.dst.tensor.address, more = (std::max(merge.repeats, 1u) - 1) * total;
    for (int run = 0; run < runs; run++) {
        const uint64_t from = merge.runs[run].address, bytes = merge.lengths[run] * RECORD;
        if (bytes > 0 && from < start + total + more && start < from + bytes + more) {
            Report("must-be-apart", site, {api});
        }
    }
}

Records MergeOnce(const Merge& merge, int count, uint64_t skipped, Site site)
{
    Records runs[4], merged;
    uint16_t* taken = core->mergedFrom;
    std::fill_n(taken, 4, 0);
    for (int run = 0; run < count; run++) {
        if (const uint32_t length = merge.lengths[run]) {
            const Cursor at = Reach("MrgSort", VECTOR, merge.runs[run], skipped * RECORD, length * RECORD, false, site),
                         indices = at + 4;
            runs[run] = ReadRecords(merge.dst.type, at, RECORD, &indices, RECORD, length, site);
        }
    }
    merged.reserve(runs[0].size() + runs[1].size() + runs[2].size() + runs[3].size());
    for (SiteId spoiled = 0;;) {
        int best = -1;
        for (int run = 0; run < count; run++) {
            if (taken[run] < merge.lengths[run]) {
                const Record& head = runs[run][taken[run]];
                spoiled = spoiled != 0 ? spoiled : head.keyGarbage;
                best = best < 0 || ComesFirst(head, runs[best][taken[best]]) ? run : best;
            }
        }
        if (best < 0) {
            return merged;
        }
        merged.push_back(runs[best][taken[best]++]);
        if (spoiled != 0) {
            Spoil(merged.back(), spoiled);
        }
        if (merge.stopsEarly && taken[best] == merge.lengths[best]) {
            return merged;
        }
    }
}
} // namespace

Records ReadRecords(Type type, Cursor keys, uint32_t keyStep, const Cursor* indices, uint32_t indexStep, uint64_t count,
                    Site site)
{
    Records records(count);
    const uint32_t size = SizeOf(type);
    const bool isClean = !AnyGarbage(keys.Garbage(), count * keyStep) &&
                         !(indices && AnyGarbage(indices->Garbage(), count * indexStep - (indexStep - 4)));
    for (uint64_t i = 0; i < count; i++) {
        Record& record = records[i];
        const Cursor key = keys + i * keyStep;
        size == 2 ? std::memcpy(&record.keyBits, key.Bytes(), 2) : std::memcpy(&record.keyBits, key.Bytes(), 4);
        std::memcpy(&record.key, &record.keyBits, 4);
        record.key = size == 2 ? HalfToFloat(record.keyBits) : record.key;
        record.index = i;
        if (indices != nullptr) {
            std::memcpy(&record.index, indices->Bytes() + i * indexStep, 4);
        }
        if (!isClean) {
            record.keyGarbage = key.GarbageSource(size, site);
            record.indexGarbage = indices ? (*indices + i * indexStep).GarbageSource(4, site) : 0;
        }
    }
    return records;
}

void WriteRecords(const Record* records, uint64_t count, Type type, Cursor keys, uint32_t keyStep, Cursor indices,
                  uint32_t indexStep)
{
    const uint32_t size = SizeOf(type);
    for (uint64_t i = 0; i < count; i++) {
        const Cursor key = keys + i * keyStep, index = indices + i * indexStep;
        size == 2 ? std::memcpy(key.Bytes(), &records[i].keyBits, 2) : std::memcpy(key.Bytes(), &records[i].keyBits, 4);
        std::memcpy(index.Bytes(), &records[i].index, 4);
        if (records[i].keyGarbage != 0 || records[i].indexGarbage != 0) {
            key.MarkGarbage(size, records[i].keyGarbage);
            index.MarkGarbage(4, records[i].indexGarbage);
        }
    }
}

void SortRecords(Records::iterator first, Records::iterator last)
{
    const auto unknown = std::find_if(first, last, [](const Record& record) { return record.keyGarbage != 0; });
    if (const SiteId source = unknown == last ? 0 : unknown->keyGarbage) {
        std::for_each(first, last, [&](Record& record) { Spoil(record, source); });
    } else {
        std::stable_sort(first, last, [](const Record& a, const Record& b) { return ComesFirst(a, b); });
    }
}

void CheckRecords(const char* api, Type type, int32_t repeats, Site site)
{
    if (!Supported(api, type, site)) {
        throw Stop();
    }
    if (soc.arch == 2002) {
        NotModelled("sorting region proposals", site);
    }
    if (repeats < 0 || repeats > static_cast<int32_t>(MAX_REPEATS)) {
        Fail("parameter-range", site, {api, "repeatTime", repeats, MAX_REPEATS});
    }
    if (repeats == 0 && !soc.emptyCopyOk) {
        Report("empty-copy", site, {api, soc.name});
    }
}

void SortGroups(Operand dst, Local keys, Local indices, int32_t repeats, Site site)
{
    if (options.dry) return;
    const char* api = "Sort32";
    const Instruction instruction(VECTOR, site);
    const uint64_t count = 32 * repeats, size = SizeOf(dst.type);
    // The page also speaks of 128 and 256 bytes, but ops-nn's experimental/index/median runs without that.
    for (const Local& tensor : {dst.tensor, keys, indices}) {
        Aligned(api, tensor, BLOCK, site);
    }
    const Cursor from = Reach(api, VECTOR, keys, 0, count * size, false, site);
    const Cursor given = Reach(api, VECTOR, indices, 0, count * 4, false, site);
    Records records = ReadRecords(dst.type, from, size, &given, 4, count, site);
    for (auto group = records.begin(); group != records.end(); group += 32) {
        SortRecords(group, group + 32);
    }
    for (const auto& [source, step] : {std::pair(keys, size), {indices, 4}}) {
        if (repeats > 1 && source.address < dst.tensor.address + count * RECORD &&
            dst.tensor.address < source.address + count * step) {
            Report("must-be-apart", site, {api});
        }
    }
    WriteTogether(api, dst, 0, records, site);
    ChargeVector(count / RECORDS_A_CYCLE);
}

void MergeRuns(const Merge& merge, Site site)
{
    if (options.dry) return;
    const Instruction instruction(VECTOR, site);
    const int runs = __builtin_popcount(merge.validBits);
    CheckMerge(merge, runs, site);
    for (uint64_t repeat = 0, done = 0; repeat < merge.repeats; repeat++) {
        const Records merged = MergeOnce(merge, runs, done, site);
        WriteTogether("MrgSort", merge.dst, done, merged, site);
        ChargeVector(merged.size() / RECORDS_A_CYCLE);
        done += merged.size();
    }
}

// Reading the count waits for the merge. A dry run has merged nothing, and no loop on it would end.
uint16_t MergedFrom(int run)
{
    if (options.dry) {
        throw Stop();
    }
    Learn(SCALAR, Finished(VECTOR));
    return core->mergedFrom[run];
}

uint32_t RecordElements(uint32_t size) { return soc.arch <= 2002 ? 8 : RECORD / size; }

void SplitRecords(Operand keys, Local indices, Local records, int32_t repeats, Site site)
{
    if (options.dry) return;
    const char* api = "Extract";
    const Instruction instruction(VECTOR, site);
    const uint64_t count = 32 * repeats, size = SizeOf(keys.type);
    for (const Local& tensor : {keys.tensor, indices, records}) {
        Aligned(api, tensor, BLOCK, site);
    }
    const Cursor from = Reach(api, VECTOR, records, 0, count * RECORD, false, site), given = from + 4;
    const Records read = ReadRecords(keys.type, from, RECORD, &given, RECORD, count, site);
    const Cursor toKeys = Reach(api, VECTOR, keys.tensor, 0, count * size, true, site);
    const Cursor toIndices = Reach(api, VECTOR, indices, 0, count * 4, true, site);
    toKeys.MarkGarbage(count * size, 0);
    toIndices.MarkGarbage(count * 4, 0);
    WriteRecords(read.data(), count, keys.type, toKeys, size, toIndices, 4);
    ChargeVector(2 * repeats);
    if (size == 2 && soc.arch != 3510) { // the library's code for indices then runs twice as many repeats
        if (indices.address + 8 * count > indices.end) {
            Report("extract-half", site, {2 * count, count});
        }
        const Local past{indices.address + 4 * count, MEMORIES[UB].extent, RAW_BUFFER, UB};
        Reach(api, VECTOR, past, 0, count * 4, true, site).MarkGarbage(count * 4, IdOf(site));
    }
}

void SortWhole(Operand dst, Local keys, Local indices, Local scratch, int32_t repeats, bool merges, Site site)
{
    SortGroups(dst, keys, indices, repeats, site);
    if (options.dry || !merges || repeats < 2) return;
    const char* api = "Sort";
    Barrier(VECTOR, site);
    const Instruction instruction(VECTOR, site);
    const uint64_t count = 32 * repeats;
    Aligned(api, scratch, BLOCK, site);
    if (scratch.address < dst.tensor.address + count * RECORD &&
        dst.tensor.address < scratch.address + count * RECORD) {
        Report("must-be-apart", site, {api});
    }
    const Cursor groups = At(dst.tensor), given = groups + 4;
    Records records = ReadRecords(dst.type, groups, RECORD, &given, RECORD, count, site);
    SortRecords(records.begin(), records.end());
    Reach(api, VECTOR, scratch, 0, count * RECORD, true, site).MarkGarbage(count * RECORD, IdOf(site));
    WriteTogether(api, dst, 0, records, site);
    for (uint64_t run = 32; run < count; run *= 4) {
        ChargeVector(count / RECORDS_A_CYCLE);
    }
}
} // namespace opgen
