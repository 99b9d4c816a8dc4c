// How the host tests of ops-math and ops-nn describe a call, and run tiling or InferShape on it.
#pragma once
#include <gtest/gtest.h>
#include "../host/cann_host.h"

using namespace std; // the repositories' headers do this, and their tests rely on it

namespace opgen {
struct AnyValue {
    template <typename T>
    static AnyValue CreateFrom(const T& value)
    {
        if constexpr (is_same_v<T, string>) {
            return {value};
        } else if constexpr (is_arithmetic_v<T>) {
            static_assert(is_same_v<T, int64_t> || is_same_v<T, float> || is_same_v<T, bool>,
                          "an attribute is int64_t, float or bool");
            return {string(reinterpret_cast<const char*>(&value), sizeof(T))};
        } else {
            AnyValue list{"", static_cast<int64_t>(value.size())};
            for (typename T::value_type item : value) list.bytes += CreateFrom(item).bytes;
            return list;
        }
    }
    string bytes;
    int64_t items = -1;
};

struct TestCall {
    struct TensorDescription {
        TensorDescription(const gert::StorageShape& shape, ge::DataType dtype, ge::Format format, bool known = false,
                          void* values = nullptr)
            : tensor{{dtype, format}, shape, static_cast<uint8_t*>(values), known}
        {
        }
        gert::Tensor tensor;
    };
    struct OpAttr {
        OpAttr(const string&, const AnyValue& given) : value(given) {}
        AnyValue value;
    };
    using Tensors = vector<TensorDescription>;
    using Attrs = vector<OpAttr>;
    using Counts = vector<uint32_t>;

    void Fill(Call& call) const
    {
        call.type = type;
        Add(inputs, inputCounts, call.inputs, call.inputPorts);
        Add(outputs, outputCounts, call.outputs, call.outputPorts);
        for (const OpAttr& attr : attrs) call.attrs.Append(attr.value.bytes, attr.value.items);
    }
    static void Add(const Tensors& given, Counts counts, vector<gert::Tensor>& flat,
                    vector<gert::AnchorInstanceInfo>& ports)
    {
        for (const TensorDescription& one : given) flat.push_back(one.tensor);
        for (uint32_t count : counts.empty() ? Counts(given.size(), 1) : counts) {
            ports.push_back({ports.empty() ? 0 : ports.back().start + ports.back().count, count});
        }
    }
    string type;
    Tensors inputs, outputs;
    Attrs attrs;
    Counts inputCounts, outputCounts;
};

struct Platform {
    void* compileInfo;
    uint64_t cores, ubBytes, tilingBytes;
};
ge::graphStatus TileOn(const Platform& platform, Call& call);
} // namespace opgen

namespace Ops {
namespace Math {
using opgen::AnyValue;
}
namespace NN {
using opgen::AnyValue;
}
} // namespace Ops

#define OPGEN_PLATFORM void *info = nullptr, uint64_t cores = 64, uint64_t ubBytes = 262144, uint64_t tilingBytes = 4096

namespace gert {
struct TilingContextPara : opgen::TestCall {
    TilingContextPara(const string& op, const Tensors& in, const Tensors& out, const Attrs& values, const Counts& ins,
                      const Counts& outs, OPGEN_PLATFORM)
        : TestCall{op, in, out, values, ins, outs}, platform{info, cores, ubBytes, tilingBytes}
    {
    }
    TilingContextPara(const string& op, const Tensors& in, const Tensors& out, const Counts& ins, const Counts& outs,
                      OPGEN_PLATFORM)
        : TilingContextPara(op, in, out, Attrs(), ins, outs, info, cores, ubBytes, tilingBytes)
    {
    }
    TilingContextPara(const string& op, const Tensors& in, const Tensors& out, const Attrs& values, OPGEN_PLATFORM)
        : TilingContextPara(op, in, out, values, Counts(), Counts(), info, cores, ubBytes, tilingBytes)
    {
    }
    TilingContextPara(const string& op, const Tensors& in, const Tensors& out, OPGEN_PLATFORM)
        : TilingContextPara(op, in, out, Attrs(), Counts(), Counts(), info, cores, ubBytes, tilingBytes)
    {
    }
    opgen::Platform platform;
};

struct InfershapeContextPara : opgen::TestCall {
    InfershapeContextPara(const string& op, const Tensors& in, const Tensors& out, const Attrs& values,
                          const Counts& ins = {}, const Counts& outs = {})
        : TestCall{op, in, out, values, ins, outs}
    {
    }
    InfershapeContextPara(const string& op, const Tensors& in, const Tensors& out, const Counts& ins = {},
                          const Counts& outs = {})
        : TestCall{op, in, out, {}, ins, outs}
    {
    }
};
} // namespace gert

struct TilingInfo {
    int64_t tilingKey = -1;
    vector<int64_t> workspaceSizes;
    unique_ptr<uint8_t[]> tilingData;
    size_t tilingDataSize = 0, blockNum = 0;
};
const string EMPTY_EXPECT_TILING_DATA = "any tiling data";

inline bool ExecuteTiling(const gert::TilingContextPara& given, TilingInfo& info)
{
    opgen::Call call;
    given.Fill(call);
    if (opgen::TileOn(given.platform, call) != ge::GRAPH_SUCCESS) return false;
    const size_t bytes = call.tiling.GetDataSize();
    info = {static_cast<int64_t>(call.key),
            {call.workspaces, call.workspaces + call.workspaceCount},
            make_unique<uint8_t[]>(bytes),
            bytes,
            call.blocks};
    memcpy(info.tilingData.get(), call.tiling.GetData(), bytes);
    return true;
}

// `data` is the tiling data as int64 words, each with a space after it.
inline void ExecuteTestCase(const gert::TilingContextPara& given, ge::graphStatus status = ge::GRAPH_FAILED,
                            uint64_t key = 0, const string& data = "", const vector<size_t>& workspaces = {})
{
    TilingInfo info;
    ASSERT_EQ(ExecuteTiling(given, info), status == ge::GRAPH_SUCCESS) << "whether tiling succeeds";
    if (status != ge::GRAPH_SUCCESS) return;
    string words;
    for (size_t i = 0; i < info.tilingDataSize / 8; i++)
        words += to_string(reinterpret_cast<int64_t*>(info.tilingData.get())[i]) + " ";
    EXPECT_EQ(static_cast<uint64_t>(info.tilingKey), key);
    EXPECT_EQ(words, data == EMPTY_EXPECT_TILING_DATA ? words : data);
    EXPECT_EQ(vector<size_t>(info.workspaceSizes.begin(), info.workspaceSizes.end()),
              info.workspaceSizes.empty() ? vector<size_t>() : workspaces);
}

inline void ExecuteTestCase(const gert::TilingContextPara& given, ge::graphStatus status, uint64_t key,
                            const vector<size_t>& workspaces)
{
    ExecuteTestCase(given, status, key, EMPTY_EXPECT_TILING_DATA, workspaces);
}

inline void ExecuteTestCase(gert::InfershapeContextPara& given, ge::graphStatus status = ge::GRAPH_FAILED,
                            const vector<vector<int64_t>>& shapes = {})
{
    opgen::Call call;
    given.Fill(call);
    for (gert::Tensor& output : call.outputs) output.shape = {};
    gert::InferShapeContext context(call);
    ASSERT_TRUE(opgen::FunctionsOf(call.type).inferShape != nullptr) << call.type << " has no InferShape";
    ASSERT_EQ(opgen::FunctionsOf(call.type).inferShape(&context), status);
    for (size_t i = 0; status == ge::GRAPH_SUCCESS && i < shapes.size(); i++) {
        const gert::Shape& shape = call.outputs.at(i).GetOriginShape();
        EXPECT_EQ(vector<int64_t>(&shape[0], &shape[0] + shape.GetDimNum()), shapes[i]) << "the shape of output " << i;
    }
}
