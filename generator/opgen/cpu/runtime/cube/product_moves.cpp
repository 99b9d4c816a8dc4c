// How a Matmul object reads its matrices and writes its sums, and what that waits for.
#include <algorithm>
#include <cstring>
#include "../cost.h"
#include "../level2.h"
#include "../memories/global.h"
#include "../memories/local.h"
#include "../report.h"
#include "../trace.h"
#include "../types.h"
#include "product.h"

namespace opgen {
namespace {
const char* const API = "Matmul";

struct Row {
    std::vector<uint8_t> bytes, shadow;
    SiteId source;

    void Read(const CopyEnd& from, uint64_t offset, uint64_t count, Site site)
    {
        bytes.resize(count);
        shadow.resize(count);
        source = 0;
        if (from.memory == GM) {
            return ReadGlobal(API, from.global, offset, count, bytes.data(), shadow.data(), source, CUBE, site);
        }
        const Cursor at = Reach(API, CUBE, from.local, offset, count, false, site);
        std::memcpy(bytes.data(), at.Bytes(), count);
        std::memcpy(shadow.data(), at.Garbage(), count);
        source = at.GarbageSource(count, site);
    }
};

// The library chooses its own copies, so only their bytes count.
void CountTraffic(Global at, uint64_t bytes, bool write)
{
    if (options.trace) {
        ThroughL2(at, bytes, 1, write);
    }
}

Factor ReadFactor(const Product& product, Role role, int64_t first, int64_t lines, Window from, double& cycles,
                  Site site)
{
    const MatrixKind& kind = product.kind.matrices[role];
    const CopyEnd& at = *product.at[role];
    Factor factor(options.dry ? 0 : lines, product.k, (role == LEFT) != product.transposed[role]);
    const int64_t size = SizeOf(kind.type), top = factor.linesAreRows ? first : 0, left = first - top;
    const int64_t rows = factor.linesAreRows ? lines : product.k, cols = factor.linesAreRows ? product.k : lines;
    const int64_t whole = role == LEFT        ? (factor.linesAreRows ? product.rows : product.ka) :
                          factor.linesAreRows ? product.cols :
                                                product.kb;
    const bool isNz = kind.format == MatrixFormat::NZ;
    const int64_t strip = isNz ? BLOCK / size : cols,
                  height = ((at.memory == GM     ? whole :
                             factor.linesAreRows ? (role == LEFT ? product.m : product.n) :
                                                   product.k) +
                            15) /
                           16 * 16;
    if (isNz && kind.type == Type::F32) {
        NotModelled("this form of Matmul", site);
    }
    const auto place = [&](int64_t row, int64_t col) {
        return (from.offset + (isNz ? (col / strip * height + row) * strip + col % strip : row * from.pitch + col)) *
               size;
    };
    if (options.dry) {
        at.memory == GM ? CopyDry(API, at.global, place(top + rows - 1, left + cols - 1) + size, false, site) : void();
        return factor;
    }
    cycles += rows * cols * size / timing.copyRate;
    Row read;
    for (int64_t col = 0, count = 0; col < cols; col += count) {
        count = std::min(isNz ? strip - (left + col) % strip : cols, cols - col);
        for (int64_t row = 0; row < rows; row++) {
            read.Read(at, place(top + row, left + col), count * size, site);
            at.memory == GM ? CountTraffic(at.global + place(top + row, left + col), count * size, false) : void();
            factor.Put(kind.type, row, col, count, read.bytes.data(), read.shadow.data(), read.source);
        }
    }
    product.usesHf32&& kind.type == Type::F32 ? factor.RoundToHf32() : void();
    return factor;
}

// A client's order leaves by MTE3, behind what that has stored. The library's own loads wait as MTE2 does.
void OrderLoads(const Product& product)
{
    Learn(CUBE, product.kind.isClient ? Finished(MTE3) : core->known[MTE2]);
    Learn(CUBE, soc.splitCores ? Clock() : core->known[MTE3]);
    core->known[CUBE][CUBE] = core->issued[CUBE];
}

void StoreRow(const Sums& sums, int64_t row, Type type, const CopyEnd& to, uint64_t offset, Unit unit, Site site)
{
    const uint32_t size = SizeOf(type);
    std::vector<uint8_t> bytes(sums.cols * size);
    sums.Get(type, row, 0, sums.cols, bytes.data());
    for (int64_t col = 0, count = 0; col < sums.cols; col += count) {
        count = sums.AlikeFrom(row, col, sums.cols);
        if (to.memory == GM) {
            WriteGlobal(API, to.global, offset + col * size, count * size, &bytes[col * size], sums.GarbageAt(row, col),
                        unit, site);
        } else {
            const Cursor at = Reach(API, unit, to.local, offset + col * size, count * size, true, site);
            std::memcpy(at.Bytes(), &bytes[col * size], count * size);
            at.MarkGarbage(count * size, sums.GarbageAt(row, col));
        }
    }
}
} // namespace

void AddProduct(Product& product, int64_t row, int64_t col, Sums& sums, const Window (&from)[ROLES], bool withBias,
                Site site)
{
    OrderLoads(product);
    const Instruction instruction(CUBE, site);
    const Type type = product.kind.matrices[LEFT].type, biasType = product.kind.matrices[BIAS].type;
    double loading = 0;
    const Factor left = ReadFactor(product, LEFT, row, sums.rows, from[LEFT], loading, site);
    const Factor right = ReadFactor(product, RIGHT, col, sums.cols, from[RIGHT], loading, site);
    const uint64_t size = SizeOf(biasType), first = (from[BIAS].offset + col) * size;
    if (options.dry) {
        return withBias && product.at[BIAS]->memory == GM ?
                   CopyDry(API, product.at[BIAS]->global, first + sums.cols * size, false, site) :
                   void();
    }
    if (withBias) {
        Row read;
        read.Read(*product.at[BIAS], first, sums.cols * size, site);
        sums.Put(biasType, 0, 0, sums.cols, read.bytes.data(), read.source);
        sums.RepeatFirstRow();
    }
    sums.Add(left, right, type == Type::I8);
    ChargeCube(type, sums.rows, sums.cols, product.k);
    core->charged = timing.readLatency + std::max(core->charged, loading); // the library overlaps the two
}

void StoreSums(const Product& product, const Sums& sums, const Output& output, Window to, bool isFirst, Site site)
{
    const Type type = product.kind.matrices[RESULT].type;
    const uint64_t size = SizeOf(type);
    const bool toGm = output.to.memory == GM, isPadded = product.kind.matrices[RESULT].format == MatrixFormat::ND_ALIGN;
    const uint64_t padding = isPadded ? -(sums.cols * size) % BLOCK : 0;
    if (options.dry) {
        return toGm ? CopyDry(API, output.to.global, (to.offset + (sums.rows - 1) * to.pitch + sums.cols) * size, true,
                              site) :
                      void();
    }
    // The UB is filled between the vector calls before and after. On ascend310p, GM is written from the UB.
    const Unit unit = !toGm ? VECTOR : soc.arch == 2002 ? MTE3 : FIX;
    Learn(unit, Finished(CUBE));
    Learn(unit, toGm ? Clock() : core->known[MTE2]);
    core->known[unit][unit] = core->issued[unit];
    {
        const Instruction instruction(unit, site);
        if (!toGm && isFirst && soc.arch == 2201) { // the whole tensor is copied from a workspace
            const uint64_t bytes = output.to.local.end - std::min(output.to.local.end, output.to.local.address);
            Reach(API, unit, output.to.local, 0, bytes, true, site).MarkGarbage(bytes, IdOf(site));
        }
        const char atomic = core->atomic;
        const Type atomicType = core->atomicType;
        core->atomic = output.atomic != 0 ? " +><"[output.atomic & 3] : product.kind.isClient ? 0 : atomic;
        core->atomicType = output.atomic != 0 ? type : atomicType;
        toGm ? NoteType(output.to.global, type, size) : void();
        for (int64_t row = 0; row < sums.rows; row++) {
            StoreRow(sums, row, type, output.to, (to.offset + row * to.pitch) * size, unit, site);
            if (toGm && padding > 0) {
                const uint8_t zeros[BLOCK] = {};
                WriteGlobal(API, output.to.global, (to.offset + row * to.pitch + sums.cols) * size, padding, zeros, 0,
                            unit, site);
            }
            toGm ? CountTraffic(output.to.global + (to.offset + row * to.pitch) * size, sums.cols * size, true) :
                   void();
        }
        core->atomic = atomic;
        core->atomicType = atomicType;
        core->charged += sums.rows * sums.cols * size / timing.copyRate;
    }
    core->known[unit][unit] = core->issued[unit];
    if (!toGm) {
        Learn(MTE2, Finished(unit)); // so that a VECIN queue hands it on
        Learn(SCALAR, Finished(CUBE));
    } else if (product.kind.isClient && output.waits) {
        AwaitProducts(site);
    }
}

void AwaitProducts(Site site)
{
    lastSite = site;
    Learn(SCALAR, Finished(FIX));
    WaitUntil(core->freeAt[FIX]);
}
} // namespace opgen
