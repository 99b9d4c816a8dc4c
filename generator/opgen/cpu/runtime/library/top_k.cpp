// TopK.
#include "../../include/model/library_tilings.h"
#include "../compute/records.h"
#include "../memories/local.h"
#include "../report.h"
#include "../types.h"
#include "footprint.h"

namespace opgen {
namespace {
const char* const API = "TopK";

void CheckSelection(const Selection& call, Site site)
{
    const Rows& from = call.from;
    if (!Supported(API, from.tensor.type, site)) {
        throw Stop();
    }
    const uint64_t longest = call.isSmall                                                            ? 32 :
                             soc.arch == 2002 && from.tensor.type == Type::F16 && !call.givenIndices ? 2048 :
                                                                                                       4096;
    if (from.pitch > longest) {
        Fail("parameter-range", site, {API, "row length", from.pitch, longest});
    }
    if (from.pitch % 32 != 0 || call.count < 1 || static_cast<uint64_t>(call.count) > from.cols ||
        from.cols > from.pitch) {
        Fail("top-k-sizes", site, {call.count, from.cols, from.pitch});
    }
    for (const Local& tensor : {call.values.tensor, call.indices, from.tensor.tensor}) {
        Aligned(API, tensor, BLOCK, site);
    }
}

// In the normal mode each row of results fills whole blocks, and the rest of those is garbage.
Cursor RowOfResults(const Selection& call, Local tensor, uint64_t row, uint32_t size, Site site)
{
    const uint64_t bytes = call.count * size, pitch = call.isSmall ? bytes : (bytes + BLOCK - 1) / BLOCK * BLOCK;
    const Cursor at = Reach(API, VECTOR, tensor, row * pitch, pitch, true, site);
    at.MarkGarbage(pitch, IdOf(site));
    at.MarkGarbage(bytes, 0);
    return at;
}
} // namespace

void SelectTop(const Selection& call, Site site)
{
    if (options.dry) return;
    static constexpr Footprint FOOTPRINT{VECTOR, Scratch::GIVEN_OR_UNALLOCATED, Footprint::APART};
    const Rows& from = call.from;
    const Type type = from.tensor.type;
    const uint32_t size = SizeOf(type);
    const LibraryCall running(API, FOOTPRINT, call.values.tensor, from.tensor.tensor, call.scratch, site);
    CheckSelection(call, site);
    UseScratchOf(API, TopKScratch(soc.arch, from.rows, from.pitch, size, call.isSmall, call.givenIndices, call.largest),
                 call.scratch, site);
    for (uint64_t row = 0; row < from.rows; row++) {
        const Cursor keys =
            Reach(API, VECTOR, from.tensor.tensor, row * from.pitch * size, from.pitch * size, false, site);
        const Cursor given = call.givenIndices ?
                                 Reach(API, VECTOR, *call.givenIndices, call.isSmall * row * from.pitch * 4,
                                       from.pitch * 4, false, site) :
                                 keys;
        Records records = ReadRecords(type, keys, size, call.givenIndices ? &given : nullptr, 4, from.pitch, site);
        const bool isFinished = call.finished && *Reach(API, VECTOR, *call.finished, row, 1, false, site).Bytes() != 0;
        for (Record& record : records) {
            record.key = call.largest ? record.key : -record.key;
            record.index = isFinished ? from.cols : record.index;
        }
        SortRecords(records.begin(), records.end());
        const Cursor values = RowOfResults(call, call.values.tensor, row, size, site);
        WriteRecords(records.data(), call.count, type, values, size, RowOfResults(call, call.indices, row, 4, site), 4);
        for (uint64_t run = 8; run < from.pitch; run *= 4) {
            ChargeVector(from.pitch / RECORDS_A_CYCLE);
        }
    }
}
} // namespace opgen
