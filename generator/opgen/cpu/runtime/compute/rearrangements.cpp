// Brcb, the gathers, Scatter, the transposes and CreateVecIndex.
#include <bitset>
#include <cstring>
#include <string_view>
#include "../library/footprint.h"
#include "../memories/local.h"
#include "../report.h"
#include "../types.h"

namespace opgen {
namespace {
class Mover {
public:
    Mover(const VectorCall& given, Site at) : call(given), site(at), size(SizeOf(given.dst.type)) {}

    void Brcb()
    {
        if (soc.arch == 2002) {
            UseScratch(call.api, VECTOR, Scratch::HIDDEN, {}, site);
        }
        for (int64_t i = 0; i < call.lanes.count; i++) {
            const uint64_t block = i / 8 * call.dst.repeatStride + i % 8 * call.dst.blockStride;
            Move(block * BLOCK, i * size, BLOCK / size);
        }
        ChargeVector(call.lanes.count / 8);
    }

    // Or Scatter, whose offsets are in the destination.
    void Gather(bool scatters)
    {
        const Local offsets = call.src[1].tensor;
        Aligned(call.api, offsets, BLOCK, site);
        const Cursor table = Check(offsets, 0, call.lanes.count * 4, false);
        const uint64_t limit = size < 4 && (soc.arch == 3002 || soc.arch == 3510) ? size << 16 : 1ull << 32;
        std::vector<bool> taken(scatters ? MEMORIES[UB].extent : 0);
        for (int64_t i = 0; i < call.lanes.count; i++) {
            uint32_t offset, garbage;
            std::memcpy(&offset, table.Bytes() + i * 4, 4);
            std::memcpy(&garbage, table.Garbage() + i * 4, 4);
            if (garbage != 0) {
                const SiteId source = (table + i * 4).GarbageSource(4, site);
                if (scatters) {
                    Fail("garbage-address", site, {call.api});
                }
                Check(call.dst.tensor, i * size, size, true).MarkGarbage(size, source);
                continue;
            }
            if (offset >= limit) {
                Fail("parameter-range", site, {call.api, "byte offset", offset, limit - 1});
            }
            offset += static_cast<uint32_t>(call.scalar);
            if ((offset & (size - 1)) != 0) {
                Aligned(call.api, {offset}, size, site);
            }
            scatters ? Move(offset, i * size) : Move(i * size, offset);
            if (scatters && taken[offset]) { // which of two elements stays is not defined
                (At(call.dst.tensor) + offset).MarkGarbage(size, IdOf(site));
            } else if (scatters) {
                taken[offset] = true;
            }
        }
        ChargeVector(call.lanes.count / 5.0);
    }

    void Gatherb()
    {
        Aligned(call.api, call.src[1].tensor, BLOCK, site);
        const Cursor table = Check(call.src[1].tensor, 0, call.lanes.count * 4, false);
        for (int64_t i = 0; i < call.lanes.count; i++) {
            const uint64_t to = BLOCK * (i / 8 * call.dst.repeatStride + i % 8 * call.dst.blockStride);
            uint32_t offset;
            std::memcpy(&offset, table.Bytes() + i * 4, 4);
            if (const SiteId source = (table + i * 4).GarbageSource(4, site)) {
                Check(call.dst.tensor, to, BLOCK, true).MarkGarbage(BLOCK, source);
            } else if (Aligned(call.api, {offset}, BLOCK, site)) {
                for (uint32_t byte = 0; byte < BLOCK; byte += size) {
                    Move(to + byte, uint64_t{offset} + byte);
                }
            }
        }
        ChargeVector(call.lanes.count * BLOCK / 84.0);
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
                if (call.mode == 0 ? At(pattern.tensor).Bytes()[bits + lane / 8] >> lane % 8 & 1 :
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

    void Transpose()
    {
        const Cursor to = Check(call.dst.tensor, 0, 512, true);
        const Cursor from = Check(call.src[0].tensor, 0, 512, false);
        for (const auto& [target, source] :
             {std::pair(to.Bytes(), from.Bytes()), std::pair(to.Garbage(), from.Garbage())}) {
            uint16_t square[256];
            std::memcpy(square, source, sizeof(square));
            for (int i = 0; i < 256; i++) {
                std::memcpy(target + 2 * i, square + i % 16 * 16 + i / 16, 2);
            }
        }
        ChargeVector(2);
    }

    void CreateVecIndex()
    {
        const Type type = call.dst.type;
        const uint8_t* first = reinterpret_cast<const uint8_t*>(&call.scalar);
        const Cursor dst = Check(call.dst.tensor, 0, call.lanes.count * size, true);
        dst.MarkGarbage(call.lanes.count * size, 0);
        float start = 0;
        int64_t whole = 0;
        IsFloat(type) ? ToFloats(type, first, &start, 1) : ToInts(type, first, &whole, 1);
        for (int64_t i = 0; i < call.lanes.count; i++, whole++) {
            uint8_t* to = dst.Bytes() + i * size;
            const float value = start + i;
            IsFloat(type) ? FromFloats(type, &value, to, 1) : FromInts(type, &whole, to, 1);
        }
        ChargeVector((call.lanes.count * size + REPEAT - 1) / REPEAT);
    }

private:
    Cursor Check(Local tensor, uint64_t offset, uint64_t bytes, bool write)
    {
        return Reach(call.api, VECTOR, tensor, offset, bytes, write, site);
    }

    // Each block is checked once in a call. An element never lies across two, nor across the end of a buffer.
    Cursor Checked(Local tensor, uint64_t offset, uint64_t bytes, bool write)
    {
        const uint64_t block = (tensor.address + offset) / BLOCK;
        if (block >= BLOCKS || !checked[write][block] || (tensor.address + offset) % BLOCK + bytes > BLOCK) {
            Check(tensor, offset, bytes, write);
            checked[write][block] = true;
        }
        return At(tensor) + offset;
    }

    void Move(uint64_t toOffset, uint64_t fromOffset, uint32_t copies = 1)
    {
        const Cursor to = Checked(call.dst.tensor, toOffset, copies * size, true);
        const Cursor from = Checked(call.src[0].tensor, fromOffset, size, false);
        size == 4 ? Copy<4>(to, from, copies) :
        size == 2 ? Copy<2>(to, from, copies) :
        size == 1 ? Copy<1>(to, from, copies) :
                    Copy<8>(to, from, copies);
    }

    template <uint32_t SIZE>
    void Copy(Cursor to, Cursor from, uint32_t copies)
    {
        uint64_t garbage = 0;
        std::memcpy(&garbage, from.Garbage(), SIZE);
        const SiteId source = garbage != 0 ? from.GarbageSource(SIZE, site) : 0;
        for (uint32_t i = 0; i < copies; i++) {
            std::memmove(to.Bytes() + i * SIZE, from.Bytes(), SIZE);
            std::memset(to.Garbage() + i * SIZE, 0, SIZE);
        }
        if (source != 0) {
            to.MarkGarbage(copies * SIZE, source);
        }
    }

    static constexpr uint64_t BLOCKS = MEMORIES[UB].extent / BLOCK;
    std::bitset<BLOCKS> checked[2]; // read, and written
    const VectorCall& call;
    const Site site;
    const uint32_t size;
};
} // namespace

// Each source block is a row. A column of 8-bit values fills half a block, one of 32-bit values two.
void TransposeBlocks(Type type, const Local* to, const Local* from, bool toHigh, bool fromHigh, Site site)
{
    if (options.dry) return;
    const char* api = "TransDataTo5HD";
    const Instruction instruction(VECTOR, site);
    Supported(api, type, site);
    const uint32_t size = SizeOf(type);
    uint8_t bytes[16][BLOCK], garbage[16][BLOCK];
    SiteId source = 0;
    for (int row = 0; row < 16; row++) {
        Aligned(api, from[row], BLOCK, site);
        Aligned(api, to[row], BLOCK, site);
        const Cursor block = Reach(api, VECTOR, from[row], 0, BLOCK, false, site);
        source = source != 0 ? source : block.GarbageSource(BLOCK, site);
        std::memcpy(bytes[row], block.Bytes(), BLOCK);
        std::memcpy(garbage[row], block.Garbage(), BLOCK);
    }
    for (uint32_t i = 0; i < 16; i++) {
        const uint32_t count = size == 4 ? 8 : 16, firstRow = size == 4 ? i % 2 * 8 : 0;
        const uint32_t column = size == 4 ? i / 2 : size == 1 && fromHigh ? i + 16 : i;
        const Cursor block = Reach(api, VECTOR, to[i], size == 1 && toHigh ? 16 : 0, count * size, true, site);
        for (uint32_t k = 0; k < count; k++) {
            std::memcpy(block.Bytes() + k * size, &bytes[firstRow + k][column * size], size);
            std::memcpy(block.Garbage() + k * size, &garbage[firstRow + k][column * size], size);
        }
        block.NoteGarbageSource(count * size, source);
    }
    ChargeVector(2);
}

uint64_t Rearrange(const VectorCall& call, Site site)
{
    if (options.dry) return 0;
    const std::string_view name = call.api;
    const Instruction instruction(VECTOR, site);
    Supported(call.api, call.dst.type, site);
    Aligned(call.api, call.dst.tensor, BLOCK, site);
    Aligned(call.api, call.src[0].tensor, BLOCK, site);
    if (name != "GatherMask" && name != "Transpose" && call.sources > 0 &&
        call.dst.tensor.address == call.src[0].tensor.address && call.lanes.count > 8) {
        Report("overlap", site, {call.api, 0});
    }
    Mover mover(call, site);
    if (name == "GatherMask") {
        return mover.GatherMask();
    }
    name == "Brcb"                        ? mover.Brcb() :
    name == "Gather" || name == "Scatter" ? mover.Gather(name == "Scatter") :
    name == "Gatherb"                     ? mover.Gatherb() :
    name == "Transpose"                   ? mover.Transpose() :
                                            mover.CreateVecIndex();
    return 0;
}
} // namespace opgen
