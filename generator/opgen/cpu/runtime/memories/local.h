// The checks on every access to a local memory.
#pragma once
#include "../core.h"

namespace opgen {
inline Cursor At(Local tensor) { return {&core->memories[tensor.memory], tensor.address}; }

// Checks an access and orders it. Where it returns false, the bytes do not exist.
bool Touch(const char* api, Unit unit, Local tensor, uint64_t offset, uint64_t bytes, bool write, Site site);
// The same for a call that cannot go on without those bytes.
Cursor Reach(const char* api, Unit unit, Local tensor, uint64_t offset, uint64_t bytes, bool write, Site site);
bool Aligned(const char* api, Local tensor, uint32_t alignment, Site site);
// Copies one element, with what is known of it.
void MoveElement(const char* api, Local to, uint64_t toOffset, Local from, uint64_t fromOffset, uint32_t size,
                 Site site);
} // namespace opgen
