// DataCopy and DataCopyPad, and the routes that they take between memories.
#include <algorithm>
#include <cstring>
#include "../cost.h"
#include "../kernel_type.h"
#include "../report.h"
#include "../trace.h"
#include "global.h"
#include "local.h"

namespace opgen {
namespace {
constexpr int64_t MAX_ROWS = 4095;
constexpr int64_t MAX_PADDED_ROW = 2097151;

// The padding and filler around a row that DataCopyPad has brought in.
void Pad(const CopyCall& call, Cursor row, uint64_t rowBytes, Site site)
{
    const uint32_t size = call.elementSize;
    const uint64_t data = call.leftPad * size, dataEnd = data + call.rowBytes;
    const bool repeatsFirst = call.leftPad == 0 && call.rightPad == 0;
    uint8_t *bytes = row.Bytes(), *garbage = row.Garbage();
    for (uint64_t at = 0; at < rowBytes; at++) {
        if (at == data) {
            at = dataEnd - 1;
        } else if (repeatsFirst) {
            bytes[at] = bytes[at % size];
            garbage[at] = garbage[at % size];
        } else {
            bytes[at] = call.usePadValue ? static_cast<uint8_t>(call.padValue >> 8 * (at % size)) : POISON;
            (row + at).MarkGarbage(1, call.usePadValue ? 0 : IdOf(site));
        }
    }
}

void CopyRowIn(const CopyCall& call, const char* api, Unit unit, int64_t row, Site site)
{
    const uint64_t left = call.leftPad * call.elementSize, right = call.rightPad * call.elementSize;
    const uint64_t bytes = (left + call.rowBytes + right + BLOCK - 1) / BLOCK * BLOCK;
    const Cursor to = Reach(api, unit, call.to.local, row * call.to.pitch, bytes, true, site);
    SiteId source = 0;
    ReadGlobal(api, call.from.global, row * call.from.pitch, call.rowBytes, to.Bytes() + left, to.Garbage() + left,
               source, unit, site);
    to.NoteGarbageSource(bytes, source);
    if (call.padded) {
        Pad(call, to, bytes, site);
    }
}

void CopyRowOut(const CopyCall& call, const char* api, Unit unit, int64_t row, Site site)
{
    const uint64_t bytes = call.rowBytes;
    const Cursor from = Reach(api, unit, call.from.local, row * call.from.pitch, bytes, false, site);
    // Garbage goes out as spans of its own, since a later copy may still replace it.
    const uint8_t* garbage = from.Garbage();
    const bool mixed = AnyGarbage(garbage, bytes);
    for (uint64_t first = 0, end = 0; first < bytes; first = end) {
        end = mixed ? first + 1 : bytes;
        while (end < bytes && (garbage[end] != 0) == (garbage[first] != 0)) {
            end++;
        }
        const SiteId source = mixed ? (from + first).GarbageSource(end - first, site) : 0;
        WriteGlobal(api, call.to.global, row * call.to.pitch + first, end - first, from.Bytes() + first, source, unit,
                    site);
    }
}

void CopyRowWithin(const CopyCall& call, const char* api, Unit unit, int64_t row, Site site)
{
    const Cursor to = Reach(api, unit, call.to.local, row * call.to.pitch, call.rowBytes, true, site);
    const Cursor from = Reach(api, unit, call.from.local, row * call.from.pitch, call.rowBytes, false, site);
    to.NoteGarbageSource(call.rowBytes, from.GarbageSource(call.rowBytes, site));
    std::memmove(to.Bytes(), from.Bytes(), call.rowBytes);
    std::memmove(to.Garbage(), from.Garbage(), call.rowBytes);
    unit == VECTOR ? ChargeVector((call.rowBytes + REPEAT - 1) / REPEAT) : ChargeLoad(call.rowBytes);
}

// Before ascend950 this route counts in blocks of 64 bytes.
CopyCall ToBiasTable(CopyCall call)
{
    if (soc.arch != 3510) {
        const int64_t bytes = call.count >= 0 ? (call.count * call.elementSize + 63) / 64 * 64 : 2 * call.rowBytes;
        call.from.pitch += bytes - call.rowBytes;
        call.to.pitch = bytes + 2 * (call.to.pitch - call.rowBytes);
        call.rowBytes = bytes;
        call.count = -1;
    }
    return call;
}

struct Route {
    MemoryId from, to;
    Unit unit;
    void (*copyRow)(const CopyCall& call, const char* api, Unit unit, int64_t row, Site site);
    const char *plainRow, *paddedRow; // of targets/apis.json, for DataCopy and for DataCopyPad
};

constexpr Route ROUTES[] = {
    {GM, UB, MTE2, CopyRowIn, "DataCopy.gm_ub", "DataCopyPad.gm_to_ub"},
    {UB, GM, MTE3, CopyRowOut, "DataCopy.gm_ub", "DataCopyPad.ub_to_gm"},
    {UB, UB, VECTOR, CopyRowWithin, "DataCopy.ub_ub", nullptr},
    {GM, L1, MTE2, CopyRowIn, "DataCopy.gm_l1", nullptr},
    {L1, BIAS_TABLE, MTE1, CopyRowWithin, "DataCopy.l1_bias", nullptr},
};

const Route& RouteOf(const CopyCall& call, Site site)
{
    for (const Route& route : ROUTES) {
        if (route.from == call.from.memory && route.to == call.to.memory && (route.paddedRow || !call.padded)) {
            return route;
        }
    }
    NotModelled("this copy between these memories", site);
}
} // namespace

void Copy(const CopyCall& given, Site site)
{
    const char* api = given.padded ? "DataCopyPad" : "DataCopy";
    const Route& route = RouteOf(given, site);
    const bool forCube = route.from != UB && route.to != UB;
    if (forCube ? !RunsCubeCalls(site) : core->isCube) {
        return;
    }
    const CopyCall call = route.to == BIAS_TABLE ? ToBiasTable(given) : given;
    if (options.dry) {
        const CopyEnd& outside = route.from == GM ? call.from : call.to;
        if (outside.memory == GM && call.rows > 0) {
            CopyDry(api, outside.global, (call.rows - 1) * outside.pitch + call.rowBytes, route.to == GM, site);
        }
        return;
    }
    const Instruction instruction(route.unit, site);
    // Copies move bytes, and bool tensors are copied on every SoC although the pages leave that type out.
    Supported(call.padded ? route.paddedRow : route.plainRow,
              call.type == Type::Bool || call.type == Type::Other ? Type::U8 : call.type, site);
    if (call.count > 0 && call.count * call.elementSize % BLOCK != 0) {
        Report("copy-rounds-down", site,
               {call.count, call.count * call.elementSize, call.rowBytes / call.elementSize, BLOCK / call.elementSize});
    } else if ((call.rows == 0 || call.rowBytes == 0) && !soc.emptyCopyOk) {
        Report("empty-copy", site, {api, soc.name});
    }
    if (call.rows == 0 || call.rowBytes == 0) {
        return;
    }
    if (call.rows > MAX_ROWS || call.rowBytes > MAX_PADDED_ROW) {
        Report("parameter-range", site,
               {api, call.rows > MAX_ROWS ? "blockCount" : "blockLen", call.rows > MAX_ROWS ? call.rows : call.rowBytes,
                call.rows > MAX_ROWS ? MAX_ROWS : MAX_PADDED_ROW});
    }
    if (std::max(call.leftPad, call.rightPad) * call.elementSize > BLOCK) {
        Report("parameter-range", site,
               {api, "padding in bytes", std::max(call.leftPad, call.rightPad) * call.elementSize, BLOCK});
    }
    Aligned(api, call.to.local, BLOCK, site);
    Aligned(api, call.from.local, BLOCK, site);
    if (route.from == GM || route.to == GM) {
        const CopyEnd& outside = route.from == GM ? call.from : call.to;
        counts.largestCopy = std::max<uint64_t>(counts.largestCopy, call.rows * call.rowBytes / call.elementSize);
        const int64_t runs = outside.pitch == call.rowBytes ? 1 : call.rows; // of bytes that lie together in GM
        for (int64_t run = 0; run < runs; run++) {
            ChargeCopy(outside.global + run * outside.pitch, call.rows / runs * call.rowBytes, route.to == GM);
        }
        NoteType(outside.global, call.type, call.elementSize);
    }
    for (int64_t row = 0; row < call.rows; row++) {
        route.copyRow(call, api, route.unit, row, site);
    }
}
} // namespace opgen
