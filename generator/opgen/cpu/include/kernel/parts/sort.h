// Sorting. A record has 8 bytes: a key in the low ones, and a uint32 index in the high four.
#pragma once

namespace AscendC {
template <typename T>
struct MrgSortSrcList {
    MrgSortSrcList() {}
    MrgSortSrcList(OPGEN_TENSOR(T) a, OPGEN_TENSOR(T) b, OPGEN_TENSOR(T) c, OPGEN_TENSOR(T) d)
        : src1(a), src2(b), src3(c), src4(d)
    {
    }
    LocalTensor<T> src1, src2, src3, src4;
};

constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    MrgSort4Info() {}
    MrgSort4Info(const uint16_t lengths[4], bool stops, uint16_t valid, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(stops),
          validBit(valid),
          repeatTimes(repeats)
    {
    }
    uint16_t elementLengths[4] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0, repeatTimes = 1;
};

template <typename T>
void Sort32(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) keys, OPGEN_TENSOR(uint32_t) indices, int32_t repeats, OPGEN_SITE)
{
    opgen::CheckRecords("Sort32", opgen::TypeOf<T>(), repeats, site);
    opgen::SortGroups(opgen::Of(dst), keys.place, indices.place, repeats, site);
}

template <typename T>
void MrgSort(OPGEN_TENSOR(T) dst, const MrgSortSrcList<T>& runs, const MrgSort4Info& p, OPGEN_SITE)
{
    const uint16_t* n = p.elementLengths;
    opgen::CheckRecords("MrgSort", opgen::TypeOf<T>(), p.repeatTimes, site);
    opgen::MergeRuns({opgen::Of(dst),
                      {runs.src1.place, runs.src2.place, runs.src3.place, runs.src4.place},
                      {n[0], n[1], n[2], n[3]},
                      p.ifExhaustedSuspension,
                      p.validBit,
                      p.repeatTimes},
                     site);
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth)
{
    first = opgen::MergedFrom(0);
    second = opgen::MergedFrom(1);
    third = opgen::MergedFrom(2);
    fourth = opgen::MergedFrom(3);
}

template <typename T, bool stops = false>
void MrgSort(OPGEN_TENSOR(T) dst, const MrgSortSrcList<T>& runs, const uint16_t lengths[4], uint32_t taken[4],
             uint16_t valid, int32_t repeats, OPGEN_SITE)
{
    opgen::CheckRecords("MrgSort.counted", opgen::TypeOf<T>(), repeats, site);
    MrgSort(dst, runs, MrgSort4Info(lengths, stops, valid, repeats), site);
    for (int run = 0; stops && run < 4; run++) {
        taken[run] = opgen::MergedFrom(run);
    }
}

// Where records have 8 bytes, the keys need no preparing.
template <typename T>
void Concat(LocalTensor<T>& prepared, OPGEN_TENSOR(T) keys, OPGEN_TENSOR(T), int32_t repeats, OPGEN_SITE)
{
    opgen::CheckRecords("Concat", opgen::TypeOf<T>(), repeats, site);
    prepared = keys;
}

template <typename T, bool whole>
void Sort(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) keys, OPGEN_TENSOR(uint32_t) indices, LocalTensor<T>& scratch,
          int32_t repeats, OPGEN_SITE)
{
    opgen::CheckRecords("Sort", opgen::TypeOf<T>(), repeats, site);
    opgen::SortWhole(opgen::Of(dst), keys.place, indices.place, scratch.place, repeats, whole, site);
}

template <typename T>
void Extract(OPGEN_TENSOR(T) keys, OPGEN_TENSOR(uint32_t) indices, OPGEN_TENSOR(T) records, int32_t repeats, OPGEN_SITE)
{
    opgen::CheckRecords("Extract", opgen::TypeOf<T>(), repeats, site);
    opgen::SplitRecords(opgen::Of(keys), indices.place, records.place, repeats, site);
}

// Both count elements of T.
template <typename T>
uint32_t GetSortLen(uint32_t records)
{
    return records * opgen::RecordElements(sizeof(T));
}
template <typename T>
uint32_t GetSortOffset(uint32_t records)
{
    return GetSortLen<T>(records);
}

struct TopKInfo {
    int32_t outter = 1, inner, n;
};

template <typename T, bool hasIndices = false, bool hasFinished = false, bool = false,
          TopKMode mode = TopKMode::TOPK_NORMAL>
void TopK(OPGEN_TENSOR(T) values, OPGEN_TENSOR(int32_t) indices, OPGEN_TENSOR(T) src, OPGEN_TENSOR(int32_t) given,
          OPGEN_TENSOR(bool) finished, OPGEN_TENSOR(uint8_t) scratch, int32_t k, const TopkTiling&,
          const TopKInfo& shape, bool largest = true, OPGEN_SITE)
{
    const opgen::Rows from{opgen::Of(src), uint32_t(shape.outter), uint32_t(shape.n), uint32_t(shape.inner)};
    opgen::SelectTop(
        {opgen::Of(values), indices.place, from, hasIndices ? &given.place : nullptr,
         hasFinished ? &finished.place : nullptr, scratch.place, k, mode == TopKMode::TOPK_NSMALL, largest},
        site);
}
template <typename T, bool a = false, bool b = false, bool c = false, TopKMode mode = TopKMode::TOPK_NORMAL>
void TopK(OPGEN_TENSOR(T) values, OPGEN_TENSOR(int32_t) indices, OPGEN_TENSOR(T) src, OPGEN_TENSOR(int32_t) given,
          OPGEN_TENSOR(bool) finished, int32_t k, const TopkTiling& tiling, const TopKInfo& shape, bool largest = true,
          OPGEN_SITE)
{
    TopK<T, a, b, c, mode>(values, indices, src, given, finished, LocalTensor<uint8_t>(), k, tiling, shape, largest,
                           site);
}
} // namespace AscendC
