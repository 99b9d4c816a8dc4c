// The cube's own calls. L1 and L0C hold strips of columns, and L0A and L0B fractals in the order that Mmad takes them.
#include <algorithm>
#include <cstring>
#include "../../include/model/cube_abi.h"
#include "../cost.h"
#include "../kernel_type.h"
#include "../memories/global.h"
#include "../memories/local.h"
#include "../report.h"
#include "../types.h"
#include "matrices.h"

namespace opgen {
namespace {
constexpr int64_t SIDE = 16, FRACTAL = SIDE * BLOCK, SUM_ROW = SIDE * 4;

int64_t FractalsFor(int64_t size, int64_t each) { return (size + each - 1) / each; }

void Limit(const char* api, const char* name, uint64_t value, uint64_t most, Site site)
{
    if (value > most) {
        Fail("parameter-range", site, {api, name, value, most});
    }
}

void MustLieIn(const char* api, Local tensor, MemoryId wanted, uint32_t alignment, Site site)
{
    if (tensor.buffer != NO_BUFFER && tensor.memory != wanted) {
        Fail("wrong-memory", site, {api, MEMORIES[wanted].name, MEMORIES[tensor.memory].name});
    }
    Aligned(api, tensor, alignment, site);
}

struct Square {
    uint8_t bytes[2 * FRACTAL], shadow[2 * FRACTAL];
};

// Two fractals of bytes lie one above the other, and two of words side by side.
Square Turned(const Square& square, int64_t size)
{
    const int64_t side = size == 1 ? 2 * SIDE : SIDE, width = BLOCK / size;
    const auto at = [&](int64_t row, int64_t col) { return col / width * FRACTAL + row * BLOCK + col % width * size; };
    Square turned;
    for (int64_t row = 0; row < side; row++) {
        for (int64_t col = 0; col < side; col++) {
            std::memcpy(turned.bytes + at(col, row), square.bytes + at(row, col), size);
            std::memcpy(turned.shadow + at(col, row), square.shadow + at(row, col), size);
        }
    }
    return turned;
}

// In a fractal of either side, a row is one line's next 32 bytes.
Factor ReadFractals(const FractalProduct& call, bool isLeft, Site site)
{
    const int64_t size = SizeOf(call.type), width = BLOCK / size, lines = isLeft ? call.m : call.n;
    const int64_t down = FractalsFor(lines, SIDE), deep = FractalsFor(call.k, width);
    const int64_t pitch = call.alignsDepth && size == 4 ? (deep + 1) / 2 * 2 : deep;
    const bool isVector = isLeft && call.isVector, goesAlongDepth = isLeft && soc.arch != 3510;
    Factor factor(lines, call.k, true);
    for (int64_t group = 0; group < down; group++) {
        for (int64_t step = 0; step < deep; step++) {
            const int64_t offset =
                isVector ? step * BLOCK : (goesAlongDepth ? group * pitch + step : step * down + group) * FRACTAL;
            const Cursor at =
                Reach("Mmad", CUBE, isLeft ? call.left : call.right, offset, isVector ? BLOCK : FRACTAL, false, site);
            const int64_t count = std::min(width, call.k - step * width);
            for (int64_t row = 0; row < std::min(SIDE, lines - group * SIDE); row++) {
                const Cursor own = at + row * BLOCK;
                factor.Put(call.type, group * SIDE + row, step * width, count, own.Bytes(), own.Garbage(),
                           own.GarbageSource(count * size, site));
            }
        }
    }
    return factor;
}

// Calls back with each row of each strip of 16 sums.
template <typename Visit>
void EachSumRow(const char* api, Unit unit, Local tensor, int64_t first, int64_t stripPitch, const Sums& sums,
                bool write, Site site, Visit visit)
{
    for (int64_t col = 0; col < sums.cols; col += SIDE) {
        const Cursor strip =
            Reach(api, unit, tensor, first + col / SIDE * stripPitch * SUM_ROW, sums.rows * SUM_ROW, write, site);
        for (int64_t row = 0; row < sums.rows; row++) {
            visit(strip + row * SUM_ROW, row, col, std::min(SIDE, sums.cols - col));
        }
    }
}

void ReadSums(const char* api, Unit unit, Local tensor, int64_t first, int64_t stripPitch, Type type, Sums& sums,
              Site site)
{
    EachSumRow(api, unit, tensor, first, stripPitch, sums, false, site,
               [&](Cursor at, int64_t row, int64_t col, int64_t count) {
                   sums.Put(type, row, col, count, at.Bytes(), 0);
                   for (int64_t i = AnyGarbage(at.Garbage(), 4 * count) ? 0 : count; i < count; i++) {
                       if (const SiteId source = (at + 4 * i).GarbageSource(4, site))
                           sums.Spoil(row * sums.cols + col + i, source);
                   }
               });
}
} // namespace

void CopyToFractals(Type type, Local to, Global from, const ToFractals& shape, Site site)
{
    if (to.memory != L1) {
        NotModelled("this copy between these memories", site);
    }
    if (!RunsCubeCalls(site) || shape.matrices * shape.rows * shape.cols == 0) {
        return;
    }
    const uint64_t size = SizeOf(type), rowBytes = shape.cols * size;
    if (options.dry) {
        return CopyDry("DataCopy", from,
                       ((shape.matrices - 1) * shape.matrixPitch + (shape.rows - 1) * shape.rowPitch) * size + rowBytes,
                       false, site);
    }
    const Instruction instruction(MTE2, site);
    Supported("DataCopy.gm_l1", type, site);
    Limit("DataCopy", "ndNum", shape.matrices, 4095, site);
    Limit("DataCopy", "nValue", shape.rows, 16384, site);
    Limit("DataCopy", "dstNzC0Stride", std::max(shape.stripPitch, shape.toRowPitch), 16384, site);
    Aligned("DataCopy", to, BLOCK, site);
    NoteType(from, type, size);
    std::vector<uint8_t> bytes(rowBytes + BLOCK), shadow(bytes); // a row ends in zeros
    for (uint64_t matrix = 0; matrix < shape.matrices; matrix++) {
        for (uint64_t row = 0; row < shape.rows; row++) {
            const uint64_t offset = (matrix * shape.matrixPitch + row * shape.rowPitch) * size;
            SiteId source = 0;
            ReadGlobal("DataCopy", from, offset, rowBytes, bytes.data(), shadow.data(), source, MTE2, site);
            ChargeCopy(from + offset, rowBytes, false);
            for (uint64_t at = 0; at < rowBytes; at += BLOCK) {
                const uint64_t place =
                    matrix * shape.toMatrixPitch * size + row * shape.toRowPitch * BLOCK + at * shape.stripPitch;
                const Cursor block = Reach("DataCopy", MTE2, to, place, BLOCK, true, site);
                std::memcpy(block.Bytes(), &bytes[at], BLOCK);
                std::memcpy(block.Garbage(), &shadow[at], BLOCK);
                block.NoteGarbageSource(BLOCK, source);
            }
        }
    }
}

void LoadFractals(Type type, Local to, CopyEnd from, const FractalRun& run, Site site)
{
    if (!RunsCubeCalls(site) || options.dry) {
        return;
    }
    if (from.memory == GM) {
        NotModelled("this copy between these memories", site);
    }
    const Instruction instruction(MTE1, site);
    MustLieIn("LoadData", from.local, L1, BLOCK, site);
    MustLieIn("LoadData", to, to.memory == L0B ? L0B : L0A, FRACTAL, site);
    const int64_t parts = run.turns && SizeOf(type) != 2 ? 2 : 1;
    for (int64_t i = 0; i < run.count; i++) {
        Square square;
        SiteId source = 0;
        for (int64_t part = 0; part < parts; part++) {
            const Cursor at = Reach("LoadData", MTE1, from.local,
                                    (run.first + i * run.step + part * run.partStep) * FRACTAL, FRACTAL, false, site);
            std::memcpy(square.bytes + part * FRACTAL, at.Bytes(), FRACTAL);
            std::memcpy(square.shadow + part * FRACTAL, at.Garbage(), FRACTAL);
            source = std::max(source, at.GarbageSource(FRACTAL, site));
        }
        square = run.turns ? Turned(square, SizeOf(type)) : square;
        for (int64_t part = 0; part < parts; part++) {
            const Cursor at =
                Reach("LoadData", MTE1, to, (run.toFirst + i * run.toStep + part * run.toPartStep) * FRACTAL, FRACTAL,
                      true, site);
            std::memcpy(at.Bytes(), square.bytes + part * FRACTAL, FRACTAL);
            std::memcpy(at.Garbage(), square.shadow + part * FRACTAL, FRACTAL);
            at.NoteGarbageSource(FRACTAL, source);
        }
    }
    ChargeLoad(run.count * parts * FRACTAL);
}

void MultiplyFractals(const FractalProduct& call, Site site)
{
    if (!RunsCubeCalls(site) || options.dry || call.m * call.n * call.k == 0) {
        return;
    }
    if (call.type == Type::Other || (call.bias != nullptr && call.bias->memory != BIAS_TABLE)) {
        NotModelled("this form of Mmad", site);
    }
    if (!Supported("Mmad", call.type, site) || call.sumType != (call.type == Type::I8 ? Type::I32 : Type::F32)) {
        Fail("matmul-lacks", site, {std::string(NameOf(call.type)) + " -> " + NameOf(call.sumType), soc.name});
    }
    // By Mmad's page, the hardware orders products of 10 fractals or more, and with unitFlag each against Fixpipe.
    if (FractalsFor(call.m, SIDE) * FractalsFor(call.n, SIDE) >= 10 || (call.clears || call.bias != nullptr)) {
        Barrier(CUBE, site);
    }
    Learn(CUBE, call.hasUnitFlag ? Finished(FIX) : Clock());
    const Instruction instruction(CUBE, site);
    Limit("Mmad", "m, n or k", std::max({call.m, call.n, call.k}), 4095, site);
    MustLieIn("Mmad", call.sums, L0C, SIDE * SUM_ROW, site);
    MustLieIn("Mmad", call.left, L0A, FRACTAL, site);
    MustLieIn("Mmad", call.right, L0B, FRACTAL, site);
    const int64_t height = FractalsFor(call.m, SIDE) * SIDE;
    Sums sums(call.m, call.n);
    if (call.bias != nullptr || (call.fromBiasTable && !call.clears)) {
        const Local table = call.bias != nullptr ? *call.bias : Local{0, soc.biasTable, RAW_BUFFER, BIAS_TABLE};
        const Cursor at = Reach("Mmad", CUBE, table, 0, 4 * call.n, false, site);
        for (int64_t col = 0; col < call.n; col++) {
            sums.Put(call.sumType, 0, col, 1, (at + 4 * col).Bytes(), (at + 4 * col).GarbageSource(4, site));
        }
        sums.RepeatFirstRow();
    } else if (!call.clears) {
        ReadSums("Mmad", CUBE, call.sums, 0, height, call.sumType, sums, site);
    }
    sums.Add(ReadFractals(call, true, site), ReadFractals(call, false, site), call.type == Type::I8);
    EachSumRow("Mmad", CUBE, call.sums, 0, height, sums, true, site,
               [&](Cursor at, int64_t row, int64_t col, int64_t count) {
                   sums.Get(call.sumType, row, col, count, at.Bytes());
                   for (int64_t i = 0, alike = 0; i < count; i += alike) {
                       alike = sums.AlikeFrom(row, col + i, col + count);
                       (at + 4 * i).MarkGarbage(4 * alike, sums.GarbageAt(row, col + i));
                   }
               });
    ChargeCube(call.type, call.m, call.n, call.k);
}

void StoreFractals(Global to, Local from, const FromFractals& call, Site site)
{
    if (!RunsCubeCalls(site) || call.rows * call.cols * call.matrices == 0) {
        return;
    }
    const int64_t size = SizeOf(call.type);
    if (!call.isModelled) {
        NotModelled("this form of Fixpipe", site);
    }
    if (call.type != (call.castTo == Type::Other ? call.sumType : call.castTo) ||
        (call.castTo != Type::Other && call.sumType != Type::F32)) {
        Fail("fixpipe-mode", site, {NameOf(call.sumType), NameOf(call.type)});
    }
    const auto place = [&](int64_t matrix, int64_t row, int64_t col) {
        return call.toRows ? (matrix * call.toMatrixPitch + row * call.toPitch + col) * size :
                             col / SIDE * call.toPitch * BLOCK + (row * SIDE + col % SIDE) * size;
    };
    if (options.dry) {
        return CopyDry("Fixpipe", to, place(call.matrices - 1, call.rows - 1, call.cols - 1) + size, true, site);
    }
    Learn(FIX, call.hasUnitFlag ? Finished(CUBE) : Clock());
    const Instruction instruction(FIX, site);
    Limit("Fixpipe", "nSize", call.cols, 4095, site);
    Limit("Fixpipe", "mSize", call.rows, call.toRows ? 8192 : 65535, site);
    MustLieIn("Fixpipe", from, L0C, SUM_ROW, site);
    NoteType(to, call.type, size);
    std::vector<uint8_t> bytes(call.cols * size);
    for (int64_t matrix = 0; matrix < (call.toRows ? call.matrices : 1); matrix++) {
        Sums sums(call.rows, call.cols);
        ReadSums("Fixpipe", FIX, from, matrix * call.matrixPitch * SIDE * SUM_ROW, call.stripPitch, call.sumType, sums,
                 site);
        for (double& sum : sums.values) sum = call.clipsAtZero && sum < 0 ? 0 : sum;
        for (int64_t row = 0; row < call.rows; row++) {
            for (int64_t col = 0, count = 0; col < call.cols; col += count) {
                count =
                    sums.AlikeFrom(row, col, call.toRows ? call.cols : std::min(call.cols, (col / SIDE + 1) * SIDE));
                sums.Get(call.type, row, col, count, bytes.data());
                WriteGlobal("Fixpipe", to, place(matrix, row, col), count * size, bytes.data(),
                            sums.GarbageAt(row, col), FIX, site);
                ChargeCopy(to + place(matrix, row, col), count * size, true);
            }
        }
    }
}
} // namespace opgen
