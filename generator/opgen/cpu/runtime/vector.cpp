// Elementwise vector calls: their checks, their operands, and how garbage passes through them.
#include "model.h"

namespace opgen {
namespace {
constexpr int SELECT_FROM_FIRST_REPEAT = 0; // SELMODE::VSEL_CMPMASK_SPR
const char* const ROUND_MODES[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                   "CAST_ROUND", "CAST_TRUNC", "CAST_ODD"};

class Execution {
public:
    Execution(const VectorCall& given, Site at) : call(given), site(at), operation(OperationFor(given.api))
    {
        const std::string_view name = call.api;
        compares = name.substr(0, 7) == "Compare";
        selects = name == "Select";
        casts = name == "Cast";
        bitwise = name == "And" || name == "Or" || name == "Not" || name == "Copy";
        // Before 950 these count 16-bit lanes whatever the type, and so leave half of a wider tensor untouched.
        if ((name == "And" || name == "Or") && soc.arch == 2201 && SizeOf(call.dst.type) == 4 &&
            !IsFloat(call.dst.type)) {
            Report("wide-bitwise", site, {call.api});
            call.dst.type = call.src[0].type = call.src[1].type = Type::U16;
        }
        type = call.sources > 0 ? call.src[0].type : call.dst.type;
        widest = compares ? SizeOf(type) : std::max(SizeOf(type), SizeOf(call.dst.type));
    }

    void Run()
    {
        const Instruction instruction(VECTOR, site);
        CheckSupport();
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
    void CheckSupport()
    {
        if (casts) {
            return CheckCast();
        }
        Supported(std::strchr(call.api, '.') ? "Power" : call.api, type, site);
        if (compares && type == Type::I32 && soc.arch == 2201 && call.mode != 2) {
            Report("int-compare", site, {call.api, soc.name});
        }
        if (selects && call.mode != SELECT_FROM_FIRST_REPEAT) {
            Require("Select.per_element", site);
            if (soc.arch == 2201 || soc.arch == 2002) {
                UseHiddenScratch(call.api, site);
            }
        }
        if (IsHighLevel(operation)) {
            const Local scratch = call.extra.tensor;
            if (scratch.buffer == NO_BUFFER && soc.ubTotal < core->allocated + REPEAT &&
                CyclesPerRepeat(operation, type) > 4) {
                Report("no-room-for-library", site, {call.api, core->allocated, soc.ubTotal});
            } else if (scratch.buffer != NO_BUFFER && scratch.address < scratch.end && scratch.end <= MAX_UB) {
                Touch(call.api, VECTOR, scratch, 0, std::min<uint64_t>(BLOCK, scratch.end - scratch.address), true,
                      site);
            }
            if (call.dst.tensor.address == call.src[0].tensor.address && CyclesPerRepeat(operation, type) > 4) {
                Report("library-in-place", site, {call.api});
            }
        }
    }

    void CheckCast()
    {
        static uint8_t allowed[32][32]; // a bit for each mode
        uint8_t& modes = allowed[static_cast<int>(type)][static_cast<int>(call.dst.type)];
        const bool scaled = type == Type::I32 && call.dst.type == Type::F16 && core->deqScale != 0;
        if (modes >> call.mode & 1 || scaled) {
            return;
        }
        const std::string row = std::string("Cast.") + NameOf(type) + "." + NameOf(call.dst.type);
        std::string known;
        for (const std::string& mode : soc.apis[row]) {
            known += (known.empty() ? "" : ", ") + mode;
        }
        if (Has(row, ROUND_MODES[call.mode % 7])) {
            modes |= 1 << call.mode;
        } else {
            Report(known.empty() ? "no-such-cast" : "no-such-round-mode", site,
                   {NameOf(type), NameOf(call.dst.type), soc.name, ROUND_MODES[call.mode % 7], known});
        }
    }

    void Charge(int64_t repeats) const
    {
        const double cycles = CyclesPerRepeat(operation, widest == 2 ? Type::F16 : Type::F32);
        ChargeVector(repeats * cycles, repeats * BankStalls(call, ReadsDestination(operation), cycles));
    }

    uint64_t DstBytes(uint64_t count) const { return compares ? (count + 7) / 8 : count * SizeOf(call.dst.type); }
    bool ReusesBits() const { return selects && call.mode == SELECT_FROM_FIRST_REPEAT; }

    void RunCount(int64_t count)
    {
        const uint32_t size = SizeOf(type), perRepeat = REPEAT / widest;
        if (count < 0 || (count == 0 && soc.arch != 2201)) {
            return Report(count < 0 ? "negative-count" : "empty-copy", site, {call.api, soc.name, count});
        }
        if (compares && count % perRepeat != 0 && soc.arch != 3510) {
            Report("compare-rounds-down", site, {call.api, count, count * size, perRepeat});
        }
        const uint64_t dst = call.dst.tensor.address,
                       bitBytes = ((ReusesBits() ? std::min<int64_t>(count, perRepeat) : count) + 7) / 8;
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
            const uint64_t to = dst + DstBytes(done), a = call.src[0].tensor.address + done * size,
                           b = call.src[1].tensor.address + done * size;
            const uint64_t bits = call.extra.tensor.address + (ReusesBits() ? 0 : done / 8);
            SiteId source = call.sources > 0 ? GarbageSource(a, n * size, site) : 0;
            source = source == 0 && call.sources > 1 ? GarbageSource(b, n * size, site) : source;
            source = source == 0 && selects ? GarbageSource(bits, (n + 7) / 8, site) : source;
            source = source == 0 && ReadsDestination(operation) ? GarbageSource(to, DstBytes(n), site) : source;
            const auto in = [&](uint8_t* memory, const uint8_t* constant) {
                return Packed{memory + to, call.sources > 0 ? memory + a : constant,
                              call.sources > 1 ? memory + b : constant, selects ? memory + bits : nullptr, n};
            };
            if (source == 0) {
                std::memset(core->garbage + to, 0, DstBytes(n));
            } else {
                Propagate(in(core->ub, scalars), in(core->garbage, CLEAN));
                NoteGarbageSource(to, DstBytes(n), source);
            }
            Perform(in(core->ub, scalars));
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
            if (ReadsDestination(operation)) {
                source = MoveRepeat(call.api, call.dst, lanes, repeat, data[2], garbage[2], false, source, site);
            }
            const Local bits = compares ? call.dst.tensor : call.extra.tensor;
            const uint64_t offset = ReusesBits() ? 0 : repeat * bitBytes,
                           at = compares || selects ? bits.address + offset : 0;
            if ((compares || selects) && !Touch(call.api, VECTOR, bits, offset, bitBytes, compares, site)) {
                throw Stop();
            }
            source = source == 0 && selects ? GarbageSource(at, bitBytes, site) : source;
            const Packed values{compares ? core->ub + at : data[2], call.sources > 0 ? data[0] : scalars,
                                call.sources > 1 ? data[1] : scalars, core->ub + at, lanes.perRepeat};
            if (source != 0 || compares) {
                Propagate(values, {compares ? core->garbage + at : garbage[2], garbage[0], garbage[1],
                                   core->garbage + at, lanes.perRepeat});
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
        uint8_t spoilt[CHUNK] = {};
        for (uint32_t i = 0; i < values.count; i++) {
            bool a = AnyGarbage(garbage.a + i * size, size), b = AnyGarbage(garbage.b + i * size, size);
            if (selects) {
                a = (garbage.bits[i / 8] >> i % 8 & 1) || (values.bits[i / 8] >> i % 8 & 1 ? a : b);
                b = false;
            }
            spoilt[i] = a || b || (ReadsDestination(operation) && AnyGarbage(garbage.dst + i * dstSize, dstSize));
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
    VectorCall call;
    const Site site;
    const Operation& operation;
    Type type;
    uint32_t widest;
    bool compares, selects, casts, bitwise;
    alignas(8) uint8_t scalars[CHUNK * 8];
};
} // namespace

void Vector(const VectorCall& call, Site site) { Execution(call, site).Run(); }

void SetDeqScale(float scale) { core->deqScale = scale; }
} // namespace opgen
