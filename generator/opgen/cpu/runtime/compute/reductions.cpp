// ReduceSum, WholeReduceMax, BlockReduceMin and their relatives.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <string_view>
#include "../cost.h"
#include "../memories/local.h"
#include "../report.h"
#include "../types.h"
#include "lanes.h"

namespace opgen {
namespace {
enum Order { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

struct Partial {
    float value;
    uint32_t index;
    bool used, garbage;
};

class Folding {
public:
    Folding(const VectorCall& given, Site at) : call(given), site(at), type(given.dst.type), size(SizeOf(type))
    {
        const std::string_view name = call.api;
        kind = name.back() == 'm' ? '+' : name.back() == 'x' ? '>' : '<';
        scope = name[0];
    }

    void Run()
    {
        const Instruction instruction(VECTOR, site);
        if (!Supported(call.api, type, site) && !IsFloat(type)) {
            throw Stop();
        }
        if (!IsFloat(type)) {
            NotModelled("reductions of integers", site);
        }
        Aligned(call.api, call.src[0].tensor, BLOCK, site);
        lanes = Resolve(call.api, call.lanes, size, site);
        if (call.lanes.form != Lanes::COUNT && !core->maskCounts && scope != 'R' &&
            (lanes.repeats > 255 || lanes.repeats < 0)) {
            Report("parameter-range", site, {call.api, "repeat", lanes.repeats, 255});
            lanes.repeats &= 255;
        }
        ChargeVector(lanes.repeats * (scope == 'B' && size == 4 ? 1 : 7));
        core->charged += timing.reductionStart;
        scope == 'R' ? Everything() : scope == 'W' ? EachRepeat() : EachGroup(scope == 'B' ? BLOCK / size : 2);
    }

private:
    bool Replaces(float later, float first) const
    {
        return first == first && (later != later || (kind == '>' ? later > first : later < first));
    }

    Partial Combine(const Partial& a, const Partial& b) const
    {
        if (!a.used || !b.used) {
            return a.used ? a : b;
        }
        Partial result = a;
        if (kind == '+') {
            result.value += b.value;
            if (type != Type::F32) { // each step rounds
                uint16_t bits;
                FromFloats(type, &result.value, reinterpret_cast<uint8_t*>(&bits), 1);
                ToFloats(type, reinterpret_cast<uint8_t*>(&bits), &result.value, 1);
            }
        } else if (Replaces(b.value, a.value)) {
            result = b;
        }
        result.garbage = a.garbage || b.garbage;
        return result;
    }

    Partial Tree(Partial* parts, size_t count) const
    {
        for (size_t step = 1; step < count; step *= 2) {
            for (size_t i = 0; i + step < count; i += 2 * step) {
                parts[i] = Combine(parts[i], parts[i + step]);
            }
        }
        return parts[0];
    }

    void Read(int repeat, Partial* parts)
    {
        alignas(8) uint8_t data[REPEAT] = {}, garbage[REPEAT] = {};
        float values[REPEAT];
        source = MoveRepeat(call.api, call.src[0], lanes, repeat, data, garbage, false, source, site);
        ToFloats(type, data, values, lanes.perRepeat);
        for (uint32_t lane = 0; lane < lanes.perRepeat; lane++) {
            parts[lane] = {values[lane], lane, lanes.On(repeat, lane),
                           source != 0 && AnyGarbage(garbage + lane * size, size)};
        }
    }

    void Write(uint64_t element, const Partial& part, bool index)
    {
        const Cursor to = Reach(call.api, VECTOR, call.dst.tensor, element * size, size, true, site);
        index ? static_cast<void>(std::memcpy(to.Bytes(), &part.index, size)) :
                FromFloats(type, &part.value, to.Bytes(), 1);
        to.MarkGarbage(size, part.garbage ? source : 0);
    }

    void Everything()
    {
        if (lanes.repeats < 1) {
            return Report("empty-reduction", site, {call.api});
        }
        std::vector<Partial> partials;
        for (int repeat = 0; repeat < lanes.repeats; repeat++) {
            Partial parts[REPEAT / 2];
            Read(repeat, parts);
            partials.push_back(Tree(parts, lanes.perRepeat));
            partials.back().index += repeat * lanes.perRepeat;
        }
        const bool inSequence = kind == '+' && soc.arch == 2201 && call.lanes.form == Lanes::COUNT;
        if (inSequence) {
            for (size_t i = 1; i < partials.size(); i++) {
                partials[0] = Combine(partials[0], partials[i]);
            }
        } else {
            UseWork(partials.size() * (kind == '+' ? 1 : 2));
            Tree(partials.data(), partials.size());
        }
        Aligned(call.api, call.dst.tensor, call.mode != 0 ? 2 * size : size, site);
        Write(0, partials[0], false);
        std::memcpy(&core->accumulator, At(call.dst.tensor).Bytes(), size);
        if (call.mode != 0) {
            Write(1, partials[0], true);
        }
    }

    void UseWork(uint64_t elements)
    {
        const Local work = call.extra.tensor;
        if ((soc.arch != 3510 || kind == '+') && Aligned(call.api, work, BLOCK, site) &&
            Touch(call.api, VECTOR, work, 0, elements * size, true, site)) {
            At(work).MarkGarbage(elements * size, IdOf(site));
        }
    }

    void EachRepeat()
    {
        const bool paired = call.mode == VALUE_INDEX || call.mode == INDEX_VALUE;
        if (kind != '+' && !paired) {
            Require("WholeReduce.only_value", site);
        }
        Aligned(call.api, call.dst.tensor, paired ? 2 * size : size, site);
        for (int repeat = 0; repeat < lanes.repeats; repeat++) {
            Partial parts[REPEAT / 2];
            Read(repeat, parts);
            const Partial result = Tree(parts, lanes.perRepeat);
            const uint64_t at = uint64_t{call.dst.repeatStride} * repeat * (paired ? 2 : 1);
            Write(at, result, call.mode == INDEX_VALUE || call.mode == ONLY_INDEX);
            if (paired) {
                Write(at + 1, result, call.mode == VALUE_INDEX);
            }
        }
    }

    // The usual repeat of a BlockReduce, in loops that vectorise. It gives up on garbage.
    bool FoldCleanBlocks(int repeat)
    {
        float values[64];
        uint8_t garbage[REPEAT];
        if (MoveRepeat(call.api, call.src[0], lanes, repeat, reinterpret_cast<uint8_t*>(values), garbage, false, 0,
                       site) != 0) {
            return false;
        }
        for (int count = 32; count >= 8; count /= 2) {
            for (int i = 0; i < count; i++) {
                const float a = values[2 * i], b = values[2 * i + 1];
                values[i] = kind == '+' ? a + b : Replaces(b, a) ? b : a;
            }
        }
        const uint64_t offset = uint64_t{call.dst.repeatStride} * repeat * BLOCK;
        const Cursor to = Reach(call.api, VECTOR, call.dst.tensor, offset, BLOCK, true, site);
        FromFloats(type, values, to.Bytes(), 8);
        to.MarkGarbage(BLOCK, 0);
        return true;
    }

    void EachGroup(uint32_t group)
    {
        const uint32_t results = lanes.perRepeat / group;
        Aligned(call.api, call.dst.tensor, std::min(results * size, BLOCK), site);
        for (int repeat = 0; repeat < lanes.repeats; repeat++) {
            if (scope == 'B' && type == Type::F32 && lanes.FullIn(repeat) && FoldCleanBlocks(repeat)) {
                continue;
            }
            Partial parts[REPEAT / 2];
            Read(repeat, parts);
            for (uint32_t i = 0; i < results; i++) {
                Partial result = Tree(parts + i * group, group);
                if (!result.used && soc.vectorInOrder) { // 310b and 950 write the identity for a masked block
                    result = {kind == '+' ? 0 : kind == '>' ? -INFINITY : INFINITY, 0, true, false};
                }
                if (result.used) {
                    Write(uint64_t{call.dst.repeatStride} * repeat * results + i, result, false);
                }
            }
        }
    }

    const VectorCall& call;
    const Site site;
    const Type type;
    const uint32_t size;
    char kind, scope; // + > <, and the first letter of Reduce, Whole, Block or Pair
    LaneSet lanes;
    SiteId source = 0;
};
} // namespace

void Reduce(const VectorCall& call, Site site)
{
    if (options.dry) return;
    Folding(call, site).Run();
    LeaveMask(call.lanes);
}

uint64_t Accumulator() { return core->accumulator; }
} // namespace opgen
