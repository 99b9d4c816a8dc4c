// Modelled time.
#pragma once
#include "../include/model/abi.h"

namespace opgen {
// The vector unit's cycles for each repeat, on 910b.
struct Cost {
    double narrow, wide; // for elements of 16 bits, and for the others
    double Cycles(uint32_t elementSize) const { return elementSize == 2 ? narrow : wide; }
};

// One API call on a unit. What is charged while this lives is the call's time.
struct Instruction {
    Instruction(Unit on, Site at);
    ~Instruction();
    const Unit unit;
    const Site site;
};

void ChargeVector(double cycles, double stalls = 0);
double BankStalls(const VectorCall& call, bool readsDestination, double cyclesPerRepeat); // for each repeat
void ChargeCopy(const uint8_t* start, uint64_t bytes);
void ChargeLoad(uint64_t bytes); // from L1
void ChargeCube(Type type, uint64_t m, uint64_t n, uint64_t k);
void ChargeScalar(bool inGlobalMemory);
void StartClock();
double Now();
void WaitUntil(double time);
void ResumeAfter(double lastArrival);
} // namespace opgen
