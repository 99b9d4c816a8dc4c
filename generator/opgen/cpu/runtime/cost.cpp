// Modelled time on one core. Each unit works through its calls in order, and a call starts once all that it waits for
// has finished. What the cores share is counted in level2.cpp.
#include "cost.h"
#include <algorithm>
#include "core.h"
#include "level2.h"
#include "trace.h"
#include "types.h"

namespace opgen {
Timing timing;

namespace {
constexpr uint64_t BANK_GROUPS = 512;  // bytes, after which the UB's bank groups come round again
constexpr uint64_t BANK_LAYER = 65536; // bytes, after which each group's next bank is used

double FinishedAt(int unit, uint32_t call)
{
    const bool known = call > core->firstCall[unit] && core->issued[unit] - call < RECENT;
    return known ? core->finishedAt[unit][call % RECENT] : 0;
}

// A repeat reads 8 of the 16 bank groups for each operand, so two operands miss each other only half a round apart.
double CyclesInBanks(const Operand& dst, const Operand& first, const Operand& second)
{
    const uint64_t a = first.tensor.address, b = second.tensor.address, to = dst.tensor.address;
    double cycles = a != b && (a - b) % BANK_GROUPS != BANK_GROUPS / 2 ? timing.bankConflict : 1;
    for (const Operand* source : {&first, &second}) {
        const uint64_t from = source->tensor.address;
        if (source->blockStride == 0 && source->repeatStride % 8 != 0 && a != b) { // half of its repeats collide
            cycles = std::max(cycles, (1 + timing.bankConflict) / 2);
        } else if (source->blockStride == 1 && from / BANK_LAYER == to / BANK_LAYER && (to - from) % REPEAT != 0) {
            cycles = std::max(cycles, timing.writeConflict);
        }
    }
    for (const Operand* operand : {&dst, &first, &second}) {
        const uint32_t stride = operand->blockStride;
        cycles =
            std::max(cycles, stride % 8 != 0 || stride == 0 ? 1 : timing.bankConflict * (stride % 16 != 0 ? 2 : 4));
    }
    return cycles;
}
} // namespace

Instruction::Instruction(Unit on, Site at) : unit(on), site(at)
{
    Begin(unit, site);
    core->charged = 0;
}

Instruction::~Instruction()
{
    double start = std::max(core->freeAt[unit], core->freeAt[SCALAR]);
    for (int other = 0; other < UNITS; other++) {
        start = std::max(start, other == unit ? 0 : FinishedAt(other, core->known[unit][other]));
    }
    const bool reads = unit == MTE2, writes = unit == MTE3 || unit == FIX;
    const double starting = unit == SCALAR  ? 0 :
                            reads || writes ? std::max(timing.copyIssue - core->charged, 0.0) :
                                              timing.vectorStart;
    core->freeAt[unit] = start + starting + core->charged;
    const double end = core->freeAt[unit] + (reads ? timing.readLatency : writes ? timing.writeLatency : 0);
    core->finishedAt[unit][core->issued[unit] % RECENT] = end;
    core->doneAt = std::max(core->doneAt, end);
    TraceCall(unit, start, core->freeAt[unit], starting, site);
}

void ChargeVector(double cycles, double stalls)
{
    counts.vectorCycles += cycles;
    counts.conflictCycles += stalls;
    core->charged += cycles + stalls;
}

void ChargeRepeats(const VectorCall& call, const Cost& own, uint32_t size, bool readsDestination, int64_t repeats)
{
    const Operand &first = call.src[0], &second = call.sources > 1 ? call.src[1] : readsDestination ? call.dst : first;
    const auto row = timing.vectorTable.find(call.api);
    const Cost& cost = own.wide > 0 || row == timing.vectorTable.end() ? own : row->second;
    const double cycles = std::max(cost.Cycles(size), &first == &second ? 1 : timing.twoSources);
    const double stalls = call.sources == 0 ? 0 : std::max(CyclesInBanks(call.dst, first, second) - cycles, 0.0);
    ChargeVector(repeats * cycles, repeats * stalls);
}

void ChargeCopy(Global at, uint64_t bytes, bool write)
{
    const bool isUnaligned = reinterpret_cast<uintptr_t>(at.at) % (L2_LINE / 2) != 0 && bytes > L2_LINE;
    const double factor = isUnaligned ? timing.unaligned : 1, charged = (bytes + BLOCK - 1) / BLOCK * BLOCK * factor;
    counts.unalignedBytes += isUnaligned ? bytes : 0;
    const bool isCrowded = options.trace && ThroughL2(at, bytes, factor, write);
    core->charged += std::max(charged / timing.copyRate, timing.rowCycles) * (isCrowded ? timing.sameLines : 1);
}

void ChargeLoad(uint64_t bytes) { core->charged += bytes / timing.loadRate; }

// The cube takes whole fractals. Vector cores that share one get a part of its time each.
void ChargeCube(Type type, uint64_t m, uint64_t n, uint64_t k)
{
    const uint64_t depth = BLOCK / SizeOf(type);
    const double rate = type == Type::F32 ? timing.floatMacs : timing.halfMacs * (type == Type::I8 ? 2 : 1);
    const double fractals = (m + 15) / 16 * ((n + 15) / 16) * ((k + depth - 1) / depth);
    counts.macCycles += m * n * k / rate;
    core->charged += fractals * 256 * depth / (rate * timing.cubeShare) * SubBlockCount();
}

void ChargeScalar(bool inGlobalMemory)
{
    counts.scalarAccesses++;
    core->charged += inGlobalMemory ? timing.gmAccess : timing.ubAccess;
}

void StartClock()
{
    core->firstCall = core->issued;
    core->doneAt = 0;
    std::fill_n(core->freeAt, UNITS, 0);
}

double Now() { return std::max(core->doneAt, *std::max_element(core->freeAt, core->freeAt + UNITS)); }

void WaitUntil(double time) { core->freeAt[SCALAR] = std::max(core->freeAt[SCALAR], time); }

void ResumeAfter(double lastArrival) { std::fill_n(core->freeAt, UNITS, lastArrival + timing.syncAll); }
} // namespace opgen
