// Modelled time.
#pragma once
#include <map>
#include <string>
#include "../include/model/abi.h"

namespace opgen {
// The vector unit's cycles for each repeat.
struct Cost {
    double narrow, wide; // for elements of 16 bits, and for the others
    double Cycles(uint32_t elementSize) const { return elementSize == 2 ? narrow : wide; }
};

// targets/timings.py explains these.
struct Timing {
    double copyRate, copyIssue, rowCycles, readLatency, writeLatency, unaligned, sameLines;
    double vectorStart, twoSources, bankConflict, writeConflict, reductionStart;
    double ubAccess, gmAccess, syncAll, loadRate, halfMacs, floatMacs, cubeShare;
    std::map<std::string, Cost, std::less<>> vectorTable;
};
extern Timing timing;

// One API call on a unit. What is charged while this lives is the call's time.
struct Instruction {
    Instruction(Unit on, Site at);
    ~Instruction();
    const Unit unit;
    const Site site;
};

void ChargeVector(double cycles, double stalls = 0);
// A library call has a cost of its own. That of any other is in the SoC's table.
void ChargeRepeats(const VectorCall& call, const Cost& own, uint32_t size, bool readsDestination, int64_t repeats);
void ChargeCopy(Global at, uint64_t bytes, bool write); // for bytes that lie together in GM
void ChargeLoad(uint64_t bytes);                        // from L1
void ChargeCube(Type type, uint64_t m, uint64_t n, uint64_t k);
void ChargeScalar(bool inGlobalMemory);
void StartClock();
double Now();
void WaitUntil(double time);
void ResumeAfter(double lastArrival);
} // namespace opgen
