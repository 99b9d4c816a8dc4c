// The operands of an elementwise call, and how garbage passes through it.
#include "elementwise.h"
#include <algorithm>
#include <cstring>
#include <string_view>
#include "../memories/local.h"
#include "../report.h"
#include "../types.h"
#include "lanes.h"

namespace opgen {
namespace {
class Execution {
public:
    Execution(const Operation& what, const VectorCall& given, Site at)
        : call(given), site(at), operation(what), type(LaneType(given))
    {
        const std::string_view name = call.api;
        compares = name.substr(0, 7) == "Compare";
        selects = name == "Select";
        casts = name == "Cast";
        shifts = name.substr(0, 5) == "Shift";
        bitwise = name == "And" || name == "Or" || name == "Not" || name == "Copy";
        widest = compares ? SizeOf(type) : std::max(SizeOf(type), SizeOf(call.dst.type));
    }

    void Run()
    {
        for (const Operand* operand : {&call.dst, &call.src[0], &call.src[1], &call.extra}) {
            Aligned(call.api, operand->tensor, BLOCK, site);
        }
        if (call.hasScalar) {
            const uint32_t size = SizeOf(type);
            const uint32_t bytes =
                size * (call.lanes.form == Lanes::COUNT ? std::clamp<int64_t>(call.lanes.count, 1, CHUNK) : CHUNK);
            std::memcpy(scalars, &call.scalar, size);
            for (uint32_t done = size; done < bytes; done *= 2) {
                std::memcpy(scalars + done, scalars, std::min(done, bytes - done));
            }
        }
        if (call.lanes.form == Lanes::COUNT) {
            return RunCount(call.lanes.count);
        }
        RunRepeats(Resolve(call.api, call.lanes, widest, site));
    }

private:
    void Charge(int64_t repeats) const { ChargeRepeats(call, operation.cost, widest, ReadsDestination(), repeats); }

    uint64_t DstBytes(uint64_t count) const { return compares ? (count + 7) / 8 : count * SizeOf(call.dst.type); }
    bool ReadsDestination() const { return operation.kind == Operation::ACCUMULATES; }
    bool ReusesBits() const { return selects && call.mode == SELECT_FROM_FIRST_REPEAT; }

    void RunCount(int64_t count)
    {
        const uint32_t size = SizeOf(type), perRepeat = REPEAT / widest;
        if (count < 0 || (count == 0 && soc.arch != 2201)) {
            return Report(count < 0 ? "negative-count" : "empty-copy", site, {call.api, soc.name, count});
        }
        if (compares && count % perRepeat != 0 && soc.arch != 3510) {
            // 310b's library masks its last repeat (asc-devkit, dav_m300/kernel_operator_vec_cmpsel_impl.h).
            Report(soc.arch == 3002 ? "compare-not-whole" : "compare-rounds-down", site,
                   {call.api, count, count * size, perRepeat});
        }
        const uint64_t bitBytes = ((ReusesBits() ? std::min<int64_t>(count, perRepeat) : count) + 7) / 8;
        bool exists = Touch(call.api, VECTOR, call.dst.tensor, 0, DstBytes(count), true, site);
        for (int i = 0; i < call.sources; i++) {
            exists &= Touch(call.api, VECTOR, call.src[i].tensor, 0, count * size, false, site);
        }
        if (!exists || (selects && !Touch(call.api, VECTOR, call.extra.tensor, 0, bitBytes, false, site))) {
            throw Stop();
        }
        CheckOverlap(count, perRepeat);
        Charge((count + perRepeat - 1) / perRepeat);
        const uint32_t step = ReusesBits() ? perRepeat : CHUNK;
        for (int64_t done = 0; done < count; done += step) {
            const uint32_t n = std::min<int64_t>(step, count - done);
            const Cursor to = At(call.dst.tensor) + DstBytes(done),
                         bits = At(call.extra.tensor) + (ReusesBits() ? 0 : done / 8);
            const Cursor a = At(call.src[0].tensor) + done * size, b = At(call.src[1].tensor) + done * size;
            SiteId source = call.sources > 0 ? a.GarbageSource(n * size, site) : 0;
            source = source == 0 && call.sources > 1 ? b.GarbageSource(n * size, site) : source;
            source = source == 0 && selects ? bits.GarbageSource((n + 7) / 8, site) : source;
            source = source == 0 && ReadsDestination() ? to.GarbageSource(DstBytes(n), site) : source;
            const Packed values{to.Bytes(), call.sources > 0 ? a.Bytes() : scalars,
                                call.sources > 1 ? b.Bytes() : scalars, selects ? bits.Bytes() : nullptr, n};
            if (source == 0) {
                std::memset(to.Garbage(), 0, DstBytes(n));
            } else {
                Propagate(values, {to.Garbage(), call.sources > 0 ? a.Garbage() : CLEAN,
                                   call.sources > 1 ? b.Garbage() : CLEAN, selects ? bits.Garbage() : nullptr, n});
                to.NoteGarbageSource(DstBytes(n), source);
            }
            Perform(values);
        }
    }

    // A call reads a repeat and then writes it, so it goes wrong where an earlier repeat writes what a later one reads.
    void CheckOverlap(int64_t count, uint32_t perRepeat)
    {
        const uint64_t dst = call.dst.tensor.address, size = SizeOf(type);
        for (int i = 0; i < call.sources && count > perRepeat; i++) {
            const uint64_t src = call.src[i].tensor.address;
            for (int64_t done : {int64_t{perRepeat}, (count - 1) / perRepeat * perRepeat}) {
                if (dst + DstBytes(done) > src + done * size && dst < src + count * size) {
                    Report("overlap", site, {call.api, static_cast<int64_t>(dst - src)});
                }
            }
        }
    }

    void RunRepeats(const LaneSet& lanes)
    {
        bool dense = lanes.Full() && lanes.repeats > 0 && SizeOf(type) > 1;
        for (const Operand* operand : {&call.dst, &call.src[0], &call.src[1]}) {
            const bool used = operand->tensor.buffer != NO_BUFFER && !(compares && operand == &call.dst);
            dense &= !used || (operand->blockStride == 1 &&
                               operand->repeatStride * BLOCK == lanes.perRepeat * SizeOf(operand->type));
        }
        if (dense && (!compares || lanes.inLast == lanes.perRepeat)) {
            return RunCount(int64_t{lanes.repeats - 1} * lanes.perRepeat + lanes.inLast);
        }
        Charge(lanes.repeats);
        const uint32_t bitBytes = lanes.perRepeat / 8;
        for (int repeat = 0; repeat < lanes.repeats; repeat++) {
            alignas(8) uint8_t data[3][REPEAT] = {}, garbage[3][REPEAT] = {};
            SiteId source = 0;
            for (int i = 0; i < call.sources; i++) {
                source = MoveRepeat(call.api, call.src[i], lanes, repeat, data[i], garbage[i], false, source, site);
            }
            if (ReadsDestination()) {
                source = MoveRepeat(call.api, call.dst, lanes, repeat, data[2], garbage[2], false, source, site);
            }
            const Local bits = compares ? call.dst.tensor : call.extra.tensor;
            const uint64_t offset = ReusesBits() ? 0 : repeat * bitBytes;
            const Cursor at =
                compares || selects ? Reach(call.api, VECTOR, bits, offset, bitBytes, compares, site) : At({});
            source = source == 0 && selects ? at.GarbageSource(bitBytes, site) : source;
            const Packed values{compares ? at.Bytes() : data[2], call.sources > 0 ? data[0] : scalars,
                                call.sources > 1 ? data[1] : scalars, at.Bytes(), lanes.perRepeat};
            if (source != 0 || compares) {
                Propagate(values, {compares ? at.Garbage() : garbage[2], garbage[0], garbage[1], at.Garbage(),
                                   lanes.perRepeat});
            }
            Perform(values);
            if (!compares) {
                MoveRepeat(call.api, call.dst, lanes, repeat, data[2], garbage[2], true, source, site);
            }
        }
    }

    void Perform(const Packed& data) { casts ? Convert(call, data) : Compute(operation, call, data); }

    void Propagate(const Packed& values, const Packed& garbage)
    {
        const uint32_t size = SizeOf(type), dstSize = SizeOf(call.dst.type);
        if (bitwise) { // a known 0 decides an And, and a known 1 an Or
            const uint8_t flip = call.api[0] == 'A' ? 0 : 0xFF;
            for (uint32_t i = 0; i < values.count * size; i++) {
                const uint8_t a = garbage.a[i], b = garbage.b[i];
                garbage.dst[i] =
                    call.sources == 1 ? a : (a & b) | (a & (values.b[i] ^ flip)) | (b & (values.a[i] ^ flip));
            }
            return;
        }
        if (shifts) { // the garbage moves with the bits
            return Perform({garbage.dst, garbage.a, values.b, nullptr, values.count});
        }
        uint8_t spoilt[CHUNK] = {};
        for (uint32_t i = 0; i < values.count; i++) {
            bool a = AnyGarbage(garbage.a + i * size, size), b = AnyGarbage(garbage.b + i * size, size);
            if (selects) {
                a = (garbage.bits[i / 8] >> i % 8 & 1) || (values.bits[i / 8] >> i % 8 & 1 ? a : b);
                b = false;
            }
            spoilt[i] = a || b || (ReadsDestination() && AnyGarbage(garbage.dst + i * dstSize, dstSize));
        }
        std::memset(garbage.dst, 0, DstBytes(values.count));
        for (uint32_t i = 0; i < values.count; i++) {
            if (compares) {
                garbage.dst[i / 8] |= spoilt[i] << i % 8;
            } else if (spoilt[i]) {
                std::memset(garbage.dst + i * dstSize, 0xFF, dstSize);
            }
        }
    }

    static constexpr uint8_t CLEAN[CHUNK * 8] = {};
    const VectorCall& call;
    const Site site;
    const Operation& operation;
    const Type type;
    uint32_t widest;
    bool compares, selects, casts, bitwise, shifts;
    alignas(8) uint8_t scalars[CHUNK * 8];
};
} // namespace

void RunElementwise(const Operation& operation, const VectorCall& call, Site site)
{
    Execution(operation, call, site).Run();
}
} // namespace opgen
