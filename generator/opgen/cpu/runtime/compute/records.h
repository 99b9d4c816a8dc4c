// Keys with their indices, as the sorting calls hold them.
#pragma once
#include <vector>
#include "../memories/memory.h"

namespace opgen {
constexpr uint32_t RECORD = 8; // bytes
constexpr double RECORDS_A_CYCLE = 2;

struct Record {
    float key;
    uint32_t keyBits, index;
    SiteId keyGarbage, indexGarbage;
};
using Records = std::vector<Record>;

// The larger key comes first, and NaN before all.
inline bool ComesFirst(const Record& a, const Record& b) { return a.key > b.key || (a.key != a.key && b.key == b.key); }

// A step is in bytes. With no `indices`, they count from 0.
Records ReadRecords(Type type, Cursor keys, uint32_t keyStep, const Cursor* indices, uint32_t indexStep, uint64_t count,
                    Site site);
void WriteRecords(const Record* records, uint64_t count, Type type, Cursor keys, uint32_t keyStep, Cursor indices,
                  uint32_t indexStep);
// Stable. One key that is garbage may go anywhere, and so leaves nothing known.
void SortRecords(Records::iterator first, Records::iterator last);
} // namespace opgen
