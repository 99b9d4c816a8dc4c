// SoftMax, Sum, CumSum, and the reductions of a matrix by a pattern.
#include <cmath>
#include <string_view>
#include "../../include/model/library_tilings.h"
#include "../memories/local.h"
#include "../report.h"
#include "../types.h"
#include "footprint.h"

namespace opgen {
namespace {
// A row or a column, as floats.
struct Line {
    std::vector<float> values;
    SiteId garbage = 0;
};

Line ReadLine(const char* api, const Operand& from, uint64_t first, uint64_t count, uint64_t step, Site site)
{
    const uint32_t size = SizeOf(from.type);
    const Cursor start = Reach(api, VECTOR, from.tensor, first * size, ((count - 1) * step + 1) * size, false, site);
    Line line{std::vector<float>(count)};
    for (uint64_t i = 0; i < count; i++) {
        const Cursor at = start + i * step * size;
        line.garbage = line.garbage != 0 ? line.garbage : at.GarbageSource(size, site);
        ToFloats(from.type, at.Bytes(), &line.values[i], 1);
    }
    return line;
}

void WriteLine(const char* api, const Operand& to, uint64_t first, const Line& line, Site site)
{
    const uint64_t size = SizeOf(to.type), bytes = line.values.size() * size;
    const Cursor at = Reach(api, VECTOR, to.tensor, first * size, bytes, true, site);
    FromFloats(to.type, line.values.data(), at.Bytes(), line.values.size());
    at.MarkGarbage(bytes, line.garbage);
}

// Pairwise, with each partial sum rounded to the type.
float SumOf(std::vector<float> values, Type type)
{
    for (size_t count = values.size(); count > 1; count = (count + 1) / 2) {
        for (size_t i = 0; i < count; i += 2) {
            const float sum = i + 1 < count ? values[i] + values[i + 1] : values[i];
            values[i / 2] = type == Type::F16 ? HalfToFloat(FloatToHalf(sum)) : sum;
        }
    }
    return values[0];
}

float ExtremeOf(const std::vector<float>& values, bool largest)
{
    float best = values[0];
    for (const float value : values) {
        best = std::isnan(value) || (largest ? value > best : value < best) ? value : best;
    }
    return best;
}

void CheckMatrix(const char* api, Local to, const Rows& from, bool rowsAreBlocks, Site site)
{
    Supported(api, from.tensor.type, site);
    if (!IsFloat(from.tensor.type) || from.tensor.type == Type::F64) {
        NotModelled("reductions of integers", site);
    }
    if (from.rows == 0 || from.cols == 0) {
        Fail("empty-reduction", site, {api});
    }
    if (from.cols > from.pitch) {
        Fail("parameter-range", site, {api, "row length", from.cols, from.pitch});
    }
    Aligned(api, to, BLOCK, site);
    Aligned(api, from.tensor.tensor, BLOCK, site);
    Aligned(api, {rowsAreBlocks ? from.pitch * SizeOf(from.tensor.type) : 0}, BLOCK, site);
}
} // namespace

void SoftMax(Local to, Operand sum, Operand max, Rows from, Local scratch, Site site)
{
    if (options.dry) return;
    static constexpr Footprint FOOTPRINT{VECTOR, Scratch::GIVEN_OR_UNALLOCATED, Footprint::MAY_BE_IN_PLACE, {24, 12}};
    const char* api = "SoftMax";
    const Type type = from.tensor.type;
    const LibraryCall running(api, FOOTPRINT, to, from.tensor.tensor, scratch, site);
    CheckMatrix(api, to, from, true, site);
    for (uint64_t row = 0; row < from.rows; row++) {
        Line line = ReadLine(api, from.tensor, row * from.pitch, from.cols, 1, site);
        const float largest = ExtremeOf(line.values, true);
        for (float& value : line.values) value = std::exp(value - largest);
        const float total = SumOf(line.values, Type::F32);
        for (float& value : line.values) value /= total;
        WriteLine(api, {to, type}, row * from.pitch, line, site);
        const Line padding{std::vector<float>(from.pitch - from.cols), IdOf(site)};
        WriteLine(api, {to, type}, row * from.pitch + from.cols, padding, site);
        for (const auto& [kept, value] : {std::pair(sum, total), std::pair(max, largest)}) {
            const uint32_t perBlock = BLOCK / SizeOf(kept.type);
            if (kept.tensor.buffer != NO_BUFFER) {
                WriteLine(api, kept, row * perBlock, {std::vector<float>(perBlock, value), line.garbage}, site);
            }
        }
    }
    ChargeVector(FOOTPRINT.cost.Cycles(SizeOf(type)) * from.rows * from.pitch * SizeOf(type) / REPEAT);
}

void AccumulateMatrix(Local to, const Local* lastRow, Rows from, bool alongRows, Local scratch, Site site)
{
    if (options.dry) return;
    static constexpr Footprint FOOTPRINT{VECTOR, Scratch::GIVEN_OR_UNALLOCATED, Footprint::MAY_BE_IN_PLACE, {8, 6}};
    const char* api = "CumSum";
    const Type type = from.tensor.type;
    const uint32_t size = SizeOf(type), longest = 255 * BLOCK / size; // it transposes with a repeat for each block
    const LibraryCall running(api, FOOTPRINT, to, from.tensor.tensor, scratch, site);
    CheckMatrix(api, to, from, true, site);
    if (alongRows && soc.arch != 3510 && from.cols > longest) {
        Fail("parameter-range", site, {api, "row length", from.cols, longest});
    }
    UseScratchOf(api, CumSumScratch(from.rows, from.cols, size, alongRows), scratch, site);
    std::vector<Line> totals(alongRows ? 1 : from.cols);
    for (uint64_t row = 0; row < from.rows; row++) {
        for (uint64_t col = 0; col < from.cols; col++) { // element by element, so that garbage spoils only what follows
            Line term = ReadLine(api, from.tensor, row * from.cols + col, 1, 1, site);
            Line& total = totals[alongRows ? 0 : col];
            if ((alongRows ? col : row) > 0) {
                term.values[0] += total.values[0];
                term.garbage = total.garbage != 0 ? total.garbage : term.garbage;
            }
            WriteLine(api, {to, type}, row * from.cols + col, total = term, site);
            if (lastRow != nullptr && row + 1 == from.rows) {
                WriteLine(api, {*lastRow, type}, col, total, site);
            }
        }
    }
    ChargeVector(FOOTPRINT.cost.Cycles(size) * from.rows * from.cols * size / REPEAT);
}

void FoldMatrix(const char* api, Local to, Rows from, bool alongRows, Local scratch, Site site)
{
    if (options.dry) return;
    static constexpr Footprint FOOTPRINT{VECTOR, Scratch::GIVEN_OR_UNALLOCATED, Footprint::APART, {7, 7}};
    const std::string_view name = api;
    const Type type = from.tensor.type;
    const LibraryCall running(api, FOOTPRINT, to, from.tensor.tensor, scratch, site);
    CheckMatrix(api, to, from, name == "Sum" || soc.arch != 3510, site);
    Line result;
    std::vector<SiteId> garbage;
    for (uint64_t i = 0; i < (alongRows ? from.rows : from.cols); i++) {
        const Line line = alongRows ? ReadLine(api, from.tensor, i * from.pitch, from.cols, 1, site) :
                                      ReadLine(api, from.tensor, i, from.rows, from.pitch, site);
        const bool adds = name.find("Sum") != name.npos;
        result.values.push_back(adds ? SumOf(line.values, type) :
                                       ExtremeOf(line.values, name.find("Max") != name.npos));
        garbage.push_back(line.garbage);
    }
    WriteLine(api, {to, type}, 0, result, site);
    for (size_t i = 0; i < garbage.size(); i++) {
        (At(to) + i * SizeOf(type)).MarkGarbage(SizeOf(type), garbage[i]);
    }
    ChargeVector(FOOTPRINT.cost.Cycles(SizeOf(type)) * from.rows * from.pitch * SizeOf(type) / REPEAT);
}
} // namespace opgen
