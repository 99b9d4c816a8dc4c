// Brcb, Gather, GatherMask, Broadcast, Transpose and CreateVecIndex.
#include "model.h"

namespace opgen {
namespace {
class Mover {
public:
    Mover(const VectorCall& given, Site at) : call(given), site(at), size(SizeOf(given.dst.type)) {}

    void Brcb()
    {
        if (soc.arch == 2002) {
            UseHiddenScratch(call.api, site);
        }
        for (int64_t i = 0; i < call.lanes.count; i++) {
            const uint64_t block = i / 8 * call.dst.repeatStride + i % 8 * call.dst.blockStride;
            Move(block * BLOCK, i * size, BLOCK / size);
        }
        ChargeVector(call.lanes.count / 8);
    }

    void Gather()
    {
        const Local offsets = call.src[1].tensor;
        Aligned(call.api, offsets, BLOCK, site);
        Check(offsets, 0, call.lanes.count * 4, false);
        for (int64_t i = 0; i < call.lanes.count; i++) {
            uint32_t offset;
            std::memcpy(&offset, core->ub + offsets.address + i * 4, 4);
            if (const SiteId source = GarbageSource(offsets.address + i * 4, 4, site)) {
                Check(call.dst.tensor, i * size, size, true);
                MarkGarbage(call.dst.tensor.address + i * size, size, source);
                continue;
            }
            offset += static_cast<uint32_t>(call.scalar);
            Aligned(call.api, {offset}, size, site);
            Move(i * size, offset);
        }
        ChargeVector(call.lanes.count / 5.0);
    }

    uint64_t GatherMask()
    {
        // Built-in patterns 1 and 2 keep one lane in two, 3 to 6 one in four, and 7 all.
        const int period = call.mode == 7 ? 1 :
                           call.mode > 2  ? 4 :
                                            2,
                  phase = call.mode == 7 ? 0 : call.mode - (call.mode > 2 ? 3 : 1);
        const Operand &src = call.src[0], &pattern = call.extra;
        uint64_t kept = 0;
        for (int repeat = 0; repeat < call.lanes.repeats; repeat++) {
            const uint64_t bits = uint64_t{pattern.repeatStride} * repeat * BLOCK;
            if (call.mode == 0) {
                Check(pattern.tensor, bits, (call.lanes.count + 7) / 8, false);
            }
            for (int64_t lane = 0; lane < call.lanes.count; lane++) {
                if (call.mode == 0 ? core->ub[pattern.tensor.address + bits + lane / 8] >> lane % 8 & 1 :
                                     lane % period == phase) {
                    Move(kept++ * size,
                         BLOCK * (uint64_t{src.repeatStride} * repeat + src.blockStride * (lane * size / BLOCK)) +
                             lane * size % BLOCK);
                }
            }
            ChargeVector((call.lanes.count * size + REPEAT - 1) / REPEAT);
        }
        return kept;
    }

    void Broadcast()
    {
        const uint64_t rows = call.dst.blockStride, cols = call.dst.repeatStride;
        const uint64_t fromRows = call.src[0].blockStride, fromCols = call.src[0].repeatStride;
        for (uint64_t i = 0; i < rows * cols; i++) {
            Move(i * size, ((fromRows == 1 ? 0 : i / cols) * fromCols + (fromCols == 1 ? 0 : i % cols)) * size);
        }
        ChargeVector(2.0 * rows * cols * size / REPEAT);
    }

    void Transpose()
    {
        const uint64_t from = call.src[0].tensor.address, to = call.dst.tensor.address;
        Check(call.dst.tensor, 0, 512, true);
        Check(call.src[0].tensor, 0, 512, false);
        for (uint8_t* memory : {core->ub, core->garbage}) {
            uint16_t square[256];
            std::memcpy(square, memory + from, sizeof(square));
            for (int i = 0; i < 256; i++) {
                std::memcpy(memory + to + 2 * i, square + i % 16 * 16 + i / 16, 2);
            }
        }
        ChargeVector(2);
    }

    void CreateVecIndex()
    {
        const Type type = call.dst.type;
        const uint8_t* first = reinterpret_cast<const uint8_t*>(&call.scalar);
        Check(call.dst.tensor, 0, call.lanes.count * size, true);
        MarkGarbage(call.dst.tensor.address, call.lanes.count * size, 0);
        float start = 0;
        int64_t whole = 0;
        IsFloat(type) ? ToFloats(type, first, &start, 1) : ToInts(type, first, &whole, 1);
        for (int64_t i = 0; i < call.lanes.count; i++, whole++) {
            uint8_t* to = core->ub + call.dst.tensor.address + i * size;
            const float value = start + i;
            IsFloat(type) ? FromFloats(type, &value, to, 1) : FromInts(type, &whole, to, 1);
        }
        ChargeVector((call.lanes.count * size + REPEAT - 1) / REPEAT);
    }

private:
    void Check(Local tensor, uint64_t offset, uint64_t bytes, bool write)
    {
        if (!Touch(call.api, VECTOR, tensor, offset, bytes, write, site)) {
            throw Stop();
        }
    }

    void Move(uint64_t toOffset, uint64_t fromOffset, uint32_t copies = 1)
    {
        Check(call.dst.tensor, toOffset, copies * size, true);
        Check(call.src[0].tensor, fromOffset, size, false);
        const uint64_t to = call.dst.tensor.address + toOffset, from = call.src[0].tensor.address + fromOffset;
        const SiteId source = GarbageSource(from, size, site);
        for (uint32_t i = 0; i < copies; i++) {
            std::memmove(core->ub + to + i * size, core->ub + from, size);
        }
        MarkGarbage(to, copies * size, source);
    }

    const VectorCall& call;
    const Site site;
    const uint32_t size;
};
} // namespace

uint64_t Rearrange(const VectorCall& call, Site site)
{
    const std::string_view name = call.api;
    const Instruction instruction(VECTOR, site);
    Supported(call.api, call.dst.type, site);
    Aligned(call.api, call.dst.tensor, BLOCK, site);
    Aligned(call.api, call.src[0].tensor, BLOCK, site);
    if ((name == "Brcb" || name == "Gather") && call.dst.tensor.address == call.src[0].tensor.address &&
        call.lanes.count > 8) {
        Report("overlap", site, {call.api, 0});
    }
    Mover mover(call, site);
    if (name == "GatherMask") {
        return mover.GatherMask();
    }
    name == "Brcb"      ? mover.Brcb() :
    name == "Gather"    ? mover.Gather() :
    name == "Broadcast" ? mover.Broadcast() :
    name == "Transpose" ? mover.Transpose() :
                          mover.CreateVecIndex();
    return 0;
}
} // namespace opgen
