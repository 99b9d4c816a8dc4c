// DataCopy and DataCopyPad.
#include "model.h"

namespace opgen {
namespace {
constexpr int64_t MAX_ROWS = 4095;
constexpr int64_t MAX_PADDED_ROW = 2097151;

// The padding and filler around a row that DataCopyPad has brought in.
void Pad(const CopyCall& call, uint64_t row, uint64_t rowEnd, Site site)
{
    const uint32_t size = call.elementSize;
    const uint64_t data = row + call.leftPad * size, dataEnd = data + call.rowBytes;
    const bool repeatsFirst = call.leftPad == 0 && call.rightPad == 0;
    for (uint64_t at = row; at < rowEnd; at++) {
        if (at == data) {
            at = dataEnd - 1;
        } else if (repeatsFirst) {
            core->ub[at] = core->ub[data + (at - row) % size];
            core->garbage[at] = core->garbage[data + (at - row) % size];
        } else {
            core->ub[at] = call.usePadValue ? static_cast<uint8_t>(call.padValue >> 8 * ((at - row) % size)) : POISON;
            MarkGarbage(at, 1, call.usePadValue ? 0 : IdOf(site));
        }
    }
}

void CopyRowIn(const CopyCall& call, const char* api, int64_t row, Site site)
{
    const uint64_t left = call.leftPad * call.elementSize, right = call.rightPad * call.elementSize;
    const uint64_t bytes = (left + call.rowBytes + right + BLOCK - 1) / BLOCK * BLOCK,
                   address = call.local.address + row * call.localPitch;
    if (!Touch(api, MTE2, call.local, row * call.localPitch, bytes, true, site)) {
        throw Stop();
    }
    SiteId source = 0;
    ReadGlobal(api, call.global, row * call.otherPitch, call.rowBytes, core->ub + address + left,
               core->garbage + address + left, source, MTE2, site);
    NoteGarbageSource(address, bytes, source);
    if (call.padded) {
        Pad(call, address, address + bytes, site);
    }
}

void CopyRowOut(const CopyCall& call, const char* api, int64_t row, Site site)
{
    const uint64_t address = call.local.address + row * call.localPitch, bytes = call.rowBytes;
    if (!Touch(api, MTE3, call.local, row * call.localPitch, bytes, false, site)) {
        throw Stop();
    }
    // Garbage goes out as spans of its own, since a later copy may still replace it.
    const uint8_t* garbage = core->garbage + address;
    const bool mixed = AnyGarbage(garbage, bytes);
    for (uint64_t first = 0, end = 0; first < bytes; first = end) {
        end = mixed ? first + 1 : bytes;
        while (end < bytes && (garbage[end] != 0) == (garbage[first] != 0)) {
            end++;
        }
        const SiteId source = mixed ? GarbageSource(address + first, end - first, site) : 0;
        WriteGlobal(api, call.global, row * call.otherPitch + first, end - first, core->ub + address + first, source,
                    MTE3, site);
    }
}

void CopyRowWithin(const CopyCall& call, const char* api, int64_t row, Site site)
{
    const uint64_t to = call.local.address + row * call.localPitch, from = call.source.address + row * call.otherPitch;
    if (!Touch(api, VECTOR, call.local, row * call.localPitch, call.rowBytes, true, site) ||
        !Touch(api, VECTOR, call.source, row * call.otherPitch, call.rowBytes, false, site)) {
        throw Stop();
    }
    NoteGarbageSource(to, call.rowBytes, GarbageSource(from, call.rowBytes, site));
    std::memmove(core->ub + to, core->ub + from, call.rowBytes);
    std::memmove(core->garbage + to, core->garbage + from, call.rowBytes);
    ChargeVector((call.rowBytes + REPEAT - 1) / REPEAT);
}
} // namespace

void Copy(const CopyCall& call, Site site)
{
    const char* api = call.padded ? "DataCopyPad" : "DataCopy";
    const Instruction instruction(call.direction == CopyCall::IN  ? MTE2 :
                                  call.direction == CopyCall::OUT ? MTE3 :
                                                                    VECTOR,
                                  site);
    // Copies move bytes, and bool tensors are copied on every SoC although the pages leave that type out.
    Supported(call.api, call.type == Type::Bool || call.type == Type::Other ? Type::U8 : call.type, site);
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
    Aligned(api, call.local, BLOCK, site);
    Aligned(api, call.source, BLOCK, site);
    if (call.direction != CopyCall::WITHIN) {
        counts.largestCopy = std::max<uint64_t>(counts.largestCopy, call.rows * call.rowBytes / call.elementSize);
        const int64_t runs = call.otherPitch == call.rowBytes ? 1 : call.rows; // of bytes that lie together in GM
        for (int64_t run = 0; run < runs; run++) {
            ChargeCopy(call.global.at + run * call.otherPitch, call.rows / runs * call.rowBytes);
        }
        NoteType(call.global, call.type, call.elementSize);
    }
    for (int64_t row = 0; row < call.rows; row++) {
        (call.direction == CopyCall::IN  ? CopyRowIn :
         call.direction == CopyCall::OUT ? CopyRowOut :
                                           CopyRowWithin)(call, api, row, site);
    }
}

void FillGlobal(Global to, uint64_t count, uint32_t size, const void* value, Site site)
{
    const Instruction instruction(MTE3, site);
    std::vector<uint8_t> data(count * size);
    ChargeCopy(to.at, data.size());
    for (uint64_t at = 0; at < data.size(); at += size) {
        std::memcpy(&data[at], value, size);
    }
    WriteGlobal("InitGlobalMemory", to, 0, data.size(), data.data(), 0, MTE3, site);
    Learn(SCALAR, Finished(MTE3)); // the call waits for its copies
}

void SetAtomic(char op, Type type, Site site)
{
    if (op != 0) {
        Supported(op == '+' ? "SetAtomicAdd" : "SetAtomicMax", type, site);
    }
    core->atomic = op;
    core->atomicType = type;
}
} // namespace opgen
