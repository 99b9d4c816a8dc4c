// What a library call takes of its core, apart from its operands' bytes.
#pragma once
#include "../cost.h"

namespace opgen {
enum class Scratch {
    NONE,
    HIDDEN,               // the end of the UB, whatever the kernel has put there
    GIVEN,                // the caller's tensor if there is one, and otherwise none
    GIVEN_OR_UNALLOCATED, // the caller's tensor if there is one, and otherwise what the pipe has left of the UB
};

struct Footprint {
    Unit unit;
    Scratch scratch;
    enum Placing { MAY_BE_IN_PLACE, APART } placing; // of its destination and its source
    Cost cost;
    bool holdsScalarUnit = false; // until its own unit has finished
};

// One library call. This checks the footprint, and the call's arithmetic runs while it lives.
class LibraryCall {
public:
    LibraryCall(const char* api, const Footprint& stated, Local dst, Local src, Local scratch, Site site);
    ~LibraryCall();

private:
    const Footprint& footprint;
    const Instruction instruction;
};

// A few basic calls have scratch too.
void UseScratch(const char* api, Unit unit, Scratch kind, Local given, Site site);
// For a call whose need is known. It leaves garbage there.
void UseScratchOf(const char* api, uint64_t bytes, Local given, Site site);
} // namespace opgen
