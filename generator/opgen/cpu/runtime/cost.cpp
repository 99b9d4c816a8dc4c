// Modelled time. Each unit works through its calls in order, and a call starts once all that it waits for has finished.
// docs/performance.md gives the source of each constant.
#include "cost.h"
#include <algorithm>
#include "core.h"
#include "trace.h"
#include "types.h"

namespace opgen {
namespace {
constexpr double CALL_CYCLES = 16;  // to start a vector call
constexpr double COPY_CYCLES = 100; // to start a copy to or from GM
constexpr double LOAD_RATE = 256;   // bytes a cycle, from L1 to L0
constexpr double SYNC_ALL_CYCLES = 1000;
constexpr double UNALIGNED_SHARE = 0.7; // of the bandwidth, for a copy that starts off a GM line
constexpr uint64_t GM_LINE = 512;
constexpr uint64_t BANK_GROUPS = 512; // bytes, after which the UB's bank groups come round again
constexpr double UB_ACCESS_CYCLES = 20, GM_ACCESS_CYCLES = 50; // of the scalar unit

double FinishedAt(int unit, uint32_t call)
{
    const bool known = call > core->firstCall[unit] && core->issued[unit] - call < RECENT;
    return known ? core->finishedAt[unit][call % RECENT] : 0;
}
} // namespace

Instruction::Instruction(Unit on, Site at) : unit(on), site(at)
{
    Begin(unit, site);
    core->charged = unit == SCALAR ? 0 : unit == VECTOR || unit == MTE1 || unit == CUBE ? CALL_CYCLES : COPY_CYCLES;
}

Instruction::~Instruction()
{
    double start = std::max(core->freeAt[unit], core->freeAt[SCALAR]);
    for (int other = 0; other < UNITS; other++) {
        start = std::max(start, other == unit ? 0 : FinishedAt(other, core->known[unit][other]));
    }
    core->finishedAt[unit][core->issued[unit] % RECENT] = core->freeAt[unit] = start + core->charged;
    TraceCall(unit, start, core->freeAt[unit], site);
}

void ChargeVector(double cycles, double stalls)
{
    counts.vectorCycles += cycles;
    counts.conflictCycles += stalls;
    core->charged += cycles + stalls;
}

// A repeat reads 8 of the 16 bank groups for each operand, so two operands miss each other only half a round apart.
double BankStalls(const VectorCall& call, bool readsDestination, double cyclesPerRepeat)
{
    const Operand &first = call.src[0], &second = call.sources > 1 ? call.src[1] : readsDestination ? call.dst : first;
    const uint64_t a = first.tensor.address, b = second.tensor.address;
    double cycles = a != b && (a - b) % BANK_GROUPS != BANK_GROUPS / 2 ? 2 : 1;
    for (const Operand* operand : {&call.dst, &first, &second}) {
        cycles = std::max(cycles, operand->blockStride % 8 != 0 || operand->blockStride == 0 ? 1.0 :
                                  operand->blockStride % 16 != 0                             ? 4 :
                                                                                               8);
    }
    return soc.arch == 3510 ? 0 : std::max(cycles - cyclesPerRepeat, 0.0); // 950's banks are laid out otherwise
}

void ChargeCopy(const uint8_t* start, uint64_t bytes)
{
    const double charged =
        (bytes + BLOCK - 1) / BLOCK * BLOCK / (reinterpret_cast<uintptr_t>(start) % GM_LINE == 0 ? 1 : UNALIGNED_SHARE);
    counts.chargedBytes += charged;
    core->charged += charged / soc.copyRate;
}

void ChargeLoad(uint64_t bytes) { core->charged += bytes / LOAD_RATE; }

// The cube takes whole fractals. Vector cores that share one get a part of its time each.
void ChargeCube(Type type, uint64_t m, uint64_t n, uint64_t k)
{
    const uint64_t depth = BLOCK / SizeOf(type);
    const double rate = type == Type::I8 ? 8192 : type != Type::F32 ? 4096 : soc.arch == 3510 ? 256 : 1024;
    const double fractals = (m + 15) / 16 * ((n + 15) / 16) * ((k + depth - 1) / depth);
    counts.macCycles += m * n * k / rate;
    core->charged += fractals * 256 * depth / rate * SubBlockCount();
}

void ChargeScalar(bool inGlobalMemory)
{
    counts.scalarAccesses++;
    core->charged += inGlobalMemory ? GM_ACCESS_CYCLES : UB_ACCESS_CYCLES;
}

void StartClock()
{
    core->firstCall = core->issued;
    std::fill_n(core->freeAt, UNITS, 0);
}

double Now() { return *std::max_element(core->freeAt, core->freeAt + UNITS); }

void WaitUntil(double time) { core->freeAt[SCALAR] = std::max(core->freeAt[SCALAR], time); }

void ResumeAfter(double lastArrival) { std::fill_n(core->freeAt, UNITS, lastArrival + SYNC_ALL_CYCLES); }
} // namespace opgen
