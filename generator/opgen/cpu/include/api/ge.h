// A small GE on a CPU: graphs of Data, Const and the operator under test.
#pragma once
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>
#include "../model/abi.h"
#include "../model/ge_types.h"

namespace ge {
class AscendString {
public:
    AscendString(const char* text = "") : text_(text) {}
    const char* GetString() const { return text_.c_str(); }
    bool operator<(const AscendString& other) const { return text_ < other.text_; }

private:
    std::string text_;
};

enum Placement { kPlacementHost, kPlacementDevice };

class TensorDesc {
public:
    TensorDesc() {}
    explicit TensorDesc(Shape shape, Format format = FORMAT_ND, DataType dtype = DT_FLOAT)
        : shape_(shape), format_(format), dtype_(dtype)
    {
    }
    Shape GetShape() const { return shape_; }
    Format GetFormat() const { return format_; }
    DataType GetDataType() const { return dtype_; }
    void SetShape(const Shape& shape) { shape_ = shape; }
    void SetFormat(Format format) { format_ = format; }
    void SetDataType(DataType dtype) { dtype_ = dtype; }
    void SetPlacement(Placement) {}
    void SetRealDimCnt(int64_t) {}
    void SetOriginShape(const Shape&) {}
    void SetOriginFormat(Format) {}

private:
    Shape shape_;
    Format format_ = FORMAT_ND;
    DataType dtype_ = DT_UNDEFINED;
};

class Tensor {
public:
    Tensor() {}
    Tensor(const TensorDesc& desc, const uint8_t* data, size_t bytes) : desc_(desc), data_(data, data + bytes) {}
    Tensor(const TensorDesc& desc, const std::vector<uint8_t>& data) : desc_(desc), data_(data) {}
    TensorDesc GetTensorDesc() const { return desc_; }
    uint8_t* GetData() { return data_.data(); }
    const uint8_t* GetData() const { return data_.data(); }
    size_t GetSize() const { return data_.size(); }

private:
    TensorDesc desc_;
    std::vector<uint8_t> data_;
};

struct AttrValue {
    AttrValue() {}
    AttrValue(int64_t value) : ints{value} {}
    AttrValue(bool value) : ints{value} {}
    AttrValue(float value) : floats{value} {}
    AttrValue(const std::string& value) : text(value) {}
    AttrValue(const std::vector<int64_t>& values) : ints(values) {}
    AttrValue(const std::vector<bool>& values) : ints(values.begin(), values.end()) {}
    AttrValue(const std::vector<float>& values) : floats(values) {}
    AttrValue(const Tensor& value) : tensor(value) {}
    AttrValue(DataType value) : ints{value} {}
    std::vector<int64_t> ints;
    std::vector<float> floats;
    std::string text;
    Tensor tensor;
};

class Operator {
public:
    // A dynamic port's instances are named like x0, x1.
    struct Node {
        std::string type;
        std::map<std::string, std::pair<std::shared_ptr<Node>, uint32_t>> sources;
        std::map<std::string, TensorDesc> inputDescs, outputDescs;
        std::map<std::string, uint32_t> inputCounts, outputCounts;
        std::map<std::string, AttrValue> attrs;
    };
    using OpInt = int64_t;
    using OpFloat = float;
    using OpBool = bool;
    using OpString = std::string;
    using OpTensor = Tensor;
    using OpType = DataType;
    using OpListInt = std::vector<int64_t>;
    using OpListFloat = std::vector<float>;
    using OpListBool = std::vector<bool>;
    explicit Operator(const char* type = "") : node(std::make_shared<Node>()) { node->type = type; }
    std::shared_ptr<Node> node;
};

class Graph {
public:
    explicit Graph(const char* = "") {}
    explicit Graph(const std::string&) {}
    graphStatus AddOp(const Operator&) { return GRAPH_SUCCESS; }
    Graph& SetInputs(const std::vector<Operator>& given) { return inputs = given, *this; }
    Graph& SetOutputs(const std::vector<Operator>& given) { return outputs = given, *this; }
    Graph& SetOutputs(const std::vector<std::pair<Operator, std::vector<size_t>>>& given)
    {
        for (const auto& output : given) outputs.push_back(output.first);
        return *this;
    }
    std::vector<Operator> inputs, outputs;
};

using Options = std::map<AscendString, AscendString>;
Status GEInitialize(const Options& options, OPGEN_SITE);
Status GEFinalize();
inline AscendString GEGetErrorMsgV2() { return ""; }
inline AscendString GEGetWarningMsgV2() { return ""; }
inline graphStatus aclgrphDumpGraph(const Graph&, const char*, size_t) { return GRAPH_SUCCESS; }

class Session {
public:
    explicit Session(const Options& options, OPGEN_SITE);
    Status AddGraph(uint32_t id, const Graph& graph, const Options& = {})
    {
        return graphs_.emplace(id, graph).second ? SUCCESS : FAILED;
    }
    Status RunGraph(uint32_t id, const std::vector<Tensor>& inputs, std::vector<Tensor>& outputs);

private:
    std::map<uint32_t, Graph> graphs_;
};

namespace ir_option {
constexpr const char *SOC_VERSION = "ge.socVersion", *PRECISION_MODE = "ge.exec.precision_mode";
constexpr const char *INPUT_FORMAT = "input_format", *LOG_LEVEL = "log";
} // namespace ir_option

struct ModelBufferData {
    std::shared_ptr<uint8_t> data;
    uint64_t length = 0;
};
graphStatus aclgrphBuildInitialize(Options& options);
graphStatus aclgrphBuildModel(const Graph& graph, const Options& options, ModelBufferData& model);
void aclgrphBuildFinalize();

using SubgraphBuilder = std::function<Graph()>;
struct Clause {
    void End() {}
};
} // namespace ge

// The clauses are chained with dots. Each closes the function that the one before left open, adds its members, and
// opens another. Types and defaults are dropped, since the OpDef has them too.
// clang-format off
#define OPGEN_CLAUSE(name, ...) End(); } __VA_ARGS__ void After##name() { ge::Clause()
#define REG_OP(Type)                                                \
    namespace op {                                                  \
    class Type : public Operator {                                  \
    public:                                                         \
        using Self = Type;                                          \
        explicit Type(const std::string& = "") : Operator(#Type) {} \
        void First() { ge::Clause()
#define INPUT(x, ...)                                                 \
    OPGEN_CLAUSE(Input##x,                                            \
        Self& set_input_##x(Operator& from, uint32_t index = 0)       \
            { return node->sources[#x] = {from.node, index}, *this; } \
        graphStatus update_input_desc_##x(const TensorDesc& desc)     \
            { return node->inputDescs[#x] = desc, GRAPH_SUCCESS; })
#define OPTIONAL_INPUT INPUT
#define DYNAMIC_INPUT(x, ...)                                                                                        \
    OPGEN_CLAUSE(Input##x,                                                                                           \
        Self& create_dynamic_input_##x(uint32_t count, bool = true) { return node->inputCounts[#x] = count, *this; } \
        Self& create_dynamic_input_byindex_##x(uint32_t count, size_t) { return create_dynamic_input_##x(count); }   \
        Self& set_dynamic_input_##x(uint32_t i, Operator& from)                                                      \
            { return node->sources[#x + std::to_string(i)] = {from.node, 0}, *this; }                                \
        graphStatus update_dynamic_input_desc_##x(uint32_t, const TensorDesc&) { return GRAPH_SUCCESS; })
#define OUTPUT(y, ...)                                             \
    OPGEN_CLAUSE(Output##y,                                        \
        graphStatus update_output_desc_##y(const TensorDesc& desc) \
            { return node->outputDescs[#y] = desc, GRAPH_SUCCESS; })
#define DYNAMIC_OUTPUT(y, ...)                                                                                         \
    OPGEN_CLAUSE(Output##y,                                                                                            \
        Self& create_dynamic_output_##y(uint32_t count, bool = true) { return node->outputCounts[#y] = count, *this; } \
        graphStatus update_dynamic_output_desc_##y(uint32_t i, const TensorDesc& desc)                                 \
            { return node->outputDescs[#y + std::to_string(i)] = desc, GRAPH_SUCCESS; })
#define REQUIRED_ATTR(a, Type) \
    OPGEN_CLAUSE(Attr##a, Self& set_attr_##a(const Op##Type& value) { return node->attrs[#a] = value, *this; })
#define ATTR(a, Type, ...) REQUIRED_ATTR(a, Type)
// Subgraphs only compile. GE itself runs the operators that have them.
#define GRAPH(g) OPGEN_CLAUSE(Graph##g, Self& set_subgraph_builder_##g(const SubgraphBuilder&) { return *this; })
#define DYNAMIC_GRAPH(g)                                              \
    OPGEN_CLAUSE(Graph##g,                                            \
        Self& create_dynamic_subgraph_##g(uint32_t) { return *this; } \
        Self& set_dynamic_subgraph_builder_##g(uint32_t, const SubgraphBuilder&) { return *this; })
#define OP_END_FACTORY_REG(Type) End(); } }; }
// clang-format on
