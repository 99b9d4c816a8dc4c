// Matrices as the cube computes with them.
#pragma once
#include <vector>
#include "../sites.h"

namespace opgen {
// One side of a product. A line is a row of the left matrix, or a column of the right.
struct Factor {
    Factor(int64_t lineCount, int64_t length, bool inRows)
        : lines(lineCount), depth(length), linesAreRows(inRows), values(lines * depth), garbage(lines)
    {
    }
    int64_t Rows() const { return linesAreRows ? lines : depth; } // as it lies in memory
    int64_t Cols() const { return linesAreRows ? depth : lines; }
    // `shadow` marks the bytes that are garbage, since `source`.
    void Put(Type type, int64_t row, int64_t col, int64_t count, const uint8_t* bytes, const uint8_t* shadow,
             SiteId source);
    void RoundToHf32();

    int64_t lines, depth;
    bool linesAreRows;
    std::vector<float> values;
    std::vector<SiteId> garbage; // by line
};

// What L0C holds: floats, or integers, either of which a double keeps exactly.
struct Sums {
    Sums(int64_t m = 0, int64_t n = 0) : rows(m), cols(n), values(m * n) {}
    void Put(Type type, int64_t row, int64_t col, int64_t count, const uint8_t* bytes, SiteId garbageFrom);
    void Get(Type type, int64_t row, int64_t col, int64_t count, uint8_t* bytes) const;
    void RepeatFirstRow();
    void Spoil(int64_t at, SiteId source);
    SiteId GarbageAt(int64_t row, int64_t col) const { return garbage.empty() ? 0 : garbage[row * cols + col]; }
    int64_t AlikeFrom(int64_t row, int64_t col, int64_t end) const; // how many are garbage in the same way
    void Add(const Factor& left, const Factor& right, bool areIntegers);

    int64_t rows, cols;
    std::vector<double> values;
    std::vector<SiteId> garbage; // by element; empty while there is none
};
} // namespace opgen
