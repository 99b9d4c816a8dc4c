// OpDef, and the macros that register an operator and its functions. They only record what is declared.
#pragma once

namespace opgen {
struct Functions {
    ge::graphStatus (*inferShape)(gert::InferShapeContext*) = nullptr;
    ge::graphStatus (*inferDataType)(gert::InferDataTypeContext*) = nullptr;
    ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
    ge::graphStatus (*tilingParse)(gert::TilingParseContext*) = nullptr;
    void* (*makeCompileInfo)() = nullptr;
    size_t tilingCapacity = 2048;
    std::set<int32_t> hostInputs;
};
Functions& FunctionsOf(const std::string& type);

template <typename Item>
Item& FindOrAdd(std::deque<Item>& items, const char* name)
{
    for (Item& item : items) {
        if (item.name == name) return item;
    }
    items.emplace_back();
    items.back().name = name;
    return items.back();
}
} // namespace opgen

#define OPGEN_SETTER(Class, Name, parameters, ...) \
    Class& Name parameters                         \
    {                                              \
        __VA_ARGS__;                               \
        return *this;                              \
    }

namespace ops {
enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct OpParamDef {
    OPGEN_SETTER(OpParamDef, ParamType, (Option given), option = given)
    OPGEN_SETTER(OpParamDef, DataType, (std::vector<ge::DataType> given), dtypes = given)
    OPGEN_SETTER(OpParamDef, DataTypeList, (std::vector<ge::DataType> given), dtypes = given, dtypeSet = true)
    OPGEN_SETTER(OpParamDef, Format, (std::vector<ge::Format> given), formats = given)
    OPGEN_SETTER(OpParamDef, FormatList, (std::vector<ge::Format> given), formats = given, formatSet = true)
    OPGEN_SETTER(OpParamDef, UnknownShapeFormat, (std::vector<ge::Format> given), unknownShapeFormats = given.size())
    OPGEN_SETTER(OpParamDef, Follow, (const char* input, FollowType how = FollowType::ALL), follows = input,
                 followType = how)
    OPGEN_SETTER(OpParamDef, AutoContiguous, (), contiguous = true)
    OPGEN_SETTER(OpParamDef, IgnoreContiguous, (), )
    OPGEN_SETTER(OpParamDef, ValueDepend, (Option, DependScope = DependScope::ALL), valueDepend = true)
    OPGEN_SETTER(OpParamDef, Scalar, (), scalar = true)
    OPGEN_SETTER(OpParamDef, ScalarList, (), )
    OPGEN_SETTER(OpParamDef, To, (ge::DataType given), dtypes = {given}, dtypeSet = true)
    OPGEN_SETTER(OpParamDef, To, (const char* input), follows = input, followType = FollowType::DTYPE)
    OPGEN_SETTER(OpParamDef, InitValue, (uint64_t), cleared = true)
    OPGEN_SETTER(OpParamDef, OutputShapeDependOnCompute, (), shapeFromKernel = true)
    OPGEN_SETTER(OpParamDef, Version, (uint32_t), )
    OPGEN_SETTER(OpParamDef, Comment, (const char*), )

    std::string name, follows;
    Option option = REQUIRED;
    FollowType followType = FollowType::ALL;
    std::vector<ge::DataType> dtypes;
    std::vector<ge::Format> formats;
    bool dtypeSet = false, formatSet = false, contiguous = false, valueDepend = false, scalar = false, cleared = false;
    bool shapeFromKernel = false;
    size_t unknownShapeFormats = 0;
};

#define OPGEN_ATTR_TYPE(Name, typeName, Value, ...)    \
    OPGEN_SETTER(OpAttrDef, Name, (), type = typeName) \
    OPGEN_SETTER(OpAttrDef, Name, (Value given), type = typeName, hasDefault = true, __VA_ARGS__)

struct OpAttrDef {
    OPGEN_SETTER(OpAttrDef, AttrType, (Option option), required = option != OPTIONAL)
    OPGEN_SETTER(OpAttrDef, Version, (uint32_t), )
    OPGEN_SETTER(OpAttrDef, Comment, (const char*), )
    OPGEN_ATTR_TYPE(Bool, "bool", bool, ints.assign(1, given))
    OPGEN_ATTR_TYPE(Int, "int", int64_t, ints.assign(1, given))
    OPGEN_ATTR_TYPE(Float, "float", float, floats.assign(1, given))
    OPGEN_ATTR_TYPE(String, "string", const char*, text = given)
    OPGEN_ATTR_TYPE(ListBool, "list_bool", std::vector<bool>, ints.assign(given.begin(), given.end()))
    OPGEN_ATTR_TYPE(ListInt, "list_int", std::vector<int64_t>, ints = given)
    OPGEN_ATTR_TYPE(ListFloat, "list_float", std::vector<float>, floats = given)
    OPGEN_ATTR_TYPE(ListListInt, "list_list_int", std::vector<std::vector<int64_t>>, given.clear())

    std::string name, type, text;
    std::vector<int64_t> ints;
    std::vector<float> floats;
    bool required = true, hasDefault = false;
};

struct OpAICoreConfig {
    OpAICoreConfig(const char* = nullptr) {}
    OpParamDef& Input(const char* tensor) { return opgen::FindOrAdd(inputs, tensor); }
    OpParamDef& Output(const char* tensor) { return opgen::FindOrAdd(outputs, tensor); }
    OPGEN_SETTER(OpAICoreConfig, DynamicCompileStaticFlag, (bool), )
    OPGEN_SETTER(OpAICoreConfig, DynamicFormatFlag, (bool), )
    OPGEN_SETTER(OpAICoreConfig, DynamicRankSupportFlag, (bool), )
    OPGEN_SETTER(OpAICoreConfig, DynamicShapeSupportFlag, (bool), )
    OPGEN_SETTER(OpAICoreConfig, NeedCheckSupportFlag, (bool), )
    OPGEN_SETTER(OpAICoreConfig, PrecisionReduceFlag, (bool), )
    OPGEN_SETTER(OpAICoreConfig, ExtendCfgInfo, (const char* key, const char* value), extras[key] = value)

    std::string name;
    std::deque<OpParamDef> inputs, outputs;
    std::map<std::string, std::string> extras;
};

struct OpAICoreDef {
    OPGEN_SETTER(OpAICoreDef, SetTiling, (ge::graphStatus(*function)(gert::TilingContext*)),
                 opgen::FunctionsOf(type).tiling = function)
    OPGEN_SETTER(OpAICoreDef, AddConfig, (const char* soc), opgen::FindOrAdd(configs, soc))
    OPGEN_SETTER(OpAICoreDef, AddConfig, (const char* soc, OpAICoreConfig& config),
                 (opgen::FindOrAdd(configs, soc) = config).name = soc)
    OPGEN_SETTER(OpAICoreDef, LaunchWithZeroEleOutputTensors, (bool launches), launchesEmpty = launches)

    bool launchesEmpty = false;
    std::string type;
    std::deque<OpAICoreConfig> configs;
};

class OpDef {
public:
    explicit OpDef(const char* type) { core_.type = type; }
    OpParamDef& Input(const char* name) { return opgen::FindOrAdd(inputs_, name); }
    OpParamDef& Output(const char* name) { return opgen::FindOrAdd(outputs_, name); }
    OpAttrDef& Attr(const char* name) { return opgen::FindOrAdd(attrs_, name); }
    OpAICoreDef& AICore() { return core_; }
    OPGEN_SETTER(OpDef, SetInferShape, (ge::graphStatus(*function)(gert::InferShapeContext*)),
                 opgen::FunctionsOf(core_.type).inferShape = function)
    OPGEN_SETTER(OpDef, SetInferDataType, (ge::graphStatus(*function)(gert::InferDataTypeContext*)),
                 opgen::FunctionsOf(core_.type).inferDataType = function)
    OPGEN_SETTER(OpDef, SetInferShapeRange, (ge::graphStatus(*)(gert::InferShapeRangeContext*)), )

    std::deque<OpParamDef> inputs_, outputs_;
    std::deque<OpAttrDef> attrs_;
    OpAICoreDef core_;
};
} // namespace ops

namespace opgen {
struct Definition {
    ops::OpDef def;
    const char* file;
    int line;
};
std::deque<Definition>& Definitions();
} // namespace opgen

namespace gert {
class OpImplRegisterV2 {
public:
    explicit OpImplRegisterV2(const char* type) : to_(&opgen::FunctionsOf(type)) {}
    OPGEN_SETTER(OpImplRegisterV2, InferShape, (ge::graphStatus(*function)(InferShapeContext*)),
                 to_->inferShape = function)
    OPGEN_SETTER(OpImplRegisterV2, InferShapeRange, (ge::graphStatus(*)(InferShapeRangeContext*)), )
    OPGEN_SETTER(OpImplRegisterV2, InferDataType, (ge::graphStatus(*function)(InferDataTypeContext*)),
                 to_->inferDataType = function)
    OPGEN_SETTER(OpImplRegisterV2, InferOutDataTypeSameWithFirstInput, (), to_->inferDataType = LikeFirstInput)
    OPGEN_SETTER(OpImplRegisterV2, Tiling, (ge::graphStatus(*function)(TilingContext*), size_t capacity = 2048),
                 to_->tiling = function, to_->tilingCapacity = capacity)
    OPGEN_SETTER(OpImplRegisterV2, InputsDataDependency, (std::initializer_list<int32_t> ports),
                 to_->hostInputs.insert(ports))
    OPGEN_SETTER(OpImplRegisterV2, TilingInputsDataDependency, (std::initializer_list<int32_t> ports),
                 to_->hostInputs.insert(ports))
    template <typename Info>
    OPGEN_SETTER(
        OpImplRegisterV2, TilingParse, (ge::graphStatus(*function)(TilingParseContext*)), to_->tilingParse = function,
        to_->makeCompileInfo = []() -> void* { return new Info(); })

private:
    static ge::graphStatus LikeFirstInput(InferDataTypeContext* context)
    {
        for (size_t i = 0; i < context->GetComputeNodeOutputNum(); i++) {
            context->SetOutputDataType(i, context->GetInputDataType(0));
        }
        return ge::GRAPH_SUCCESS;
    }
    opgen::Functions* to_;
};
} // namespace gert

#define OPGEN_JOIN_NOW(a, b) a##b
#define OPGEN_JOIN(a, b) OPGEN_JOIN_NOW(a, b)
#define OP_ADD(Type, ...) \
    static const bool opgenAdded##Type = (opgen::Definitions().push_back({Type(#Type), __FILE__, __LINE__}), true)
#define IMPL_OP(Type) static gert::OpImplRegisterV2 OPGEN_JOIN(opgenImpl, __COUNTER__) = gert::OpImplRegisterV2(#Type)
#define IMPL_OP_INFERSHAPE(Type) IMPL_OP(Type)
#define IMPL_OP_OPTILING(Type) IMPL_OP(Type)
