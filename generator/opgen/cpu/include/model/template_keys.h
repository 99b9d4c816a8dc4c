// Template tiling keys. The host computes a key from them, a scan lists them for opgen, and a kernel drops them.
#pragma once

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define C_DT_FLOAT 0
#define C_DT_FLOAT16 1
#define C_DT_INT8 2
#define C_DT_INT32 3
#define C_DT_UINT8 4
#define C_DT_INT16 6
#define C_DT_UINT16 7
#define C_DT_UINT32 8
#define C_DT_INT64 9
#define C_DT_UINT64 10
#define C_DT_DOUBLE 11
#define C_DT_BOOL 12
#define C_DT_BF16 27
#define C_FORMAT_NCHW 0
#define C_FORMAT_NHWC 1
#define C_FORMAT_ND 2

#if defined(OPGEN_SCAN)
// The macros stay unexpanded, while the preprocessor resolves the values inside them.
#elif defined(OPGEN_KERNEL)
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#else
#include <algorithm>
#include <cstdint>
#include <vector>

namespace opgen {
struct KeyField {
    int bits;
    bool byPosition; // a UINT gives its place among the declared values; the other kinds give the value
    std::vector<int64_t> declared;
};

template <typename... Values>
uint64_t TemplateKey(const std::vector<KeyField>& fields, Values... given)
{
    const std::vector<int64_t> values{static_cast<int64_t>(given)...};
    uint64_t key = 0;
    int shift = 0;
    for (size_t i = 0; i < fields.size() && i < values.size(); shift += fields[i++].bits) {
        const std::vector<int64_t>& declared = fields[i].declared;
        int64_t part = values[i];
        if (fields[i].byPosition) {
            const size_t ranges = declared[0] == ASCENDC_TPL_UI_LIST ? 0 : declared[1];
            std::vector<int64_t> all;
            for (size_t range = 0; range < ranges; range++) {
                for (int64_t value = declared[2 + 2 * range]; value <= declared[3 + 2 * range]; value++)
                    all.push_back(value);
            }
            all.insert(all.end(), declared.begin() + (ranges > 0 ? 2 + 2 * ranges : 1), declared.end());
            part = std::find(all.begin(), all.end(), part) - all.begin();
            if (part == static_cast<int64_t>(all.size())) return ~0ull;
        }
        key |= static_cast<uint64_t>(part) << shift;
    }
    return key;
}
} // namespace opgen

#define ASCENDC_TPL_ARGS_DECL(op, ...) static const std::vector<opgen::KeyField> opgenKeyFields{__VA_ARGS__};
// clang-format off
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) opgen::KeyField{bits, true, {__VA_ARGS__}}
#define ASCENDC_TPL_BOOL_DECL(...) opgen::KeyField{1, false, {}}
#define ASCENDC_TPL_DTYPE_DECL(...) opgen::KeyField{8, false, {}}
// clang-format on
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_SEL(...)
#define GET_TPL_TILING_KEY(...) opgen::TemplateKey(opgenKeyFields, __VA_ARGS__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
#endif
