// The contexts of infer and tiling functions: views of one call of the operator.
#pragma once

namespace fe {
enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM };
class PlatFormInfos {
public:
    void GetLocalMemSize(const LocalMemType& memory, uint64_t& bytes);
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
};
} // namespace fe

namespace opgen {
template <typename Items>
auto At(Items& items, size_t index) -> decltype(&items[0])
{
    return index < items.size() ? &items[index] : nullptr;
}
} // namespace opgen

namespace gert {
class TilingData {
public:
    void* GetData() { return words_.data(); }
    size_t GetCapacity() const { return capacity_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    template <typename T>
    ge::graphStatus Append(const T& value)
    {
        if (size_ + sizeof(T) > capacity_) return ge::GRAPH_FAILED;
        std::memcpy(static_cast<char*>(GetData()) + size_, &value, sizeof(T));
        size_ += sizeof(T);
        return ge::GRAPH_SUCCESS;
    }
    // For the model. No constructor runs on this memory, so it starts as garbage.
    void Reserve(size_t capacity)
    {
        capacity_ = capacity;
        words_.assign(capacity / 8 + 1, 0xFDFDFDFDFDFDFDFD);
    }

private:
    std::vector<uint64_t> words_;
    size_t capacity_ = 0, size_ = 0;
};

struct ComputeNodeInfo {
    const char* GetNodeName() const { return type.c_str(); }
    const char* GetNodeType() const { return type.c_str(); }
    size_t GetInputsNum() const { return inputs.size(); }
    size_t GetOutputsNum() const { return outputs.size(); }
    size_t GetIrInputsNum() const { return inputPorts.size(); }
    size_t GetIrOutputsNum() const { return outputPorts.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t port) const { return opgen::At(inputPorts, port); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t port) const { return opgen::At(outputPorts, port); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return opgen::At(inputs, index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return opgen::At(outputs, index); }
    const RuntimeAttrs* GetAttrs() const { return &attrs; }

    std::string type;
    // Tensors are stored flat: an absent optional one takes no place, and a dynamic one takes several.
    std::vector<Tensor> inputs, outputs;
    std::vector<AnchorInstanceInfo> inputPorts, outputPorts;
    RuntimeAttrs attrs;
};
} // namespace gert

namespace opgen {
struct Call : gert::ComputeNodeInfo {
    fe::PlatFormInfos platform;
    void* compileInfo = nullptr;
    gert::TilingData tiling;
    uint64_t key = 0;
    uint32_t blocks = 0, scheduleMode = 0;
    size_t workspaces[16] = {};
    size_t workspaceCount = 0;
    bool clearsOutputs = false;
};

inline const gert::Tensor* Itself(const gert::Tensor* tensor) { return tensor; }
inline const gert::StorageShape* BothShapes(const gert::Tensor* tensor) { return tensor ? &tensor->shape : nullptr; }
inline const gert::Shape* OriginShape(const gert::Tensor* tensor)
{
    return tensor ? &tensor->GetOriginShape() : nullptr;
}
inline std::nullptr_t Nothing(const gert::Tensor*) { return nullptr; }
inline ge::DataType DataTypeOf(const gert::Tensor* tensor) { return tensor ? tensor->dtype : ge::DT_UNDEFINED; }
} // namespace opgen

// An input by flat index, and by its place in the definition.
#define OPGEN_INPUT_GETTERS(Result, What, view)                                                        \
    Result GetInput##What(size_t index) const { return opgen::view(opgen::At(call_->inputs, index)); } \
    Result GetRequiredInput##What(size_t port) const { return opgen::view(Instance(port, 0)); }        \
    Result GetOptionalInput##What(size_t port) const { return opgen::view(Instance(port, 0)); }        \
    Result GetDynamicInput##What(size_t port, size_t item) const { return opgen::view(Instance(port, item)); }

namespace gert {
class ExtendedKernelContext {
public:
    explicit ExtendedKernelContext(opgen::Call& call) : call_(&call) {}
    OPGEN_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc, Itself)
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return opgen::At(call_->outputs, index); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t port) const { return opgen::At(call_->inputPorts, port); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t port) const { return opgen::At(call_->outputPorts, port); }
    const ComputeNodeInfo* GetComputeNodeInfo() const { return call_; }
    size_t GetComputeNodeInputNum() const { return call_->inputs.size(); }
    size_t GetComputeNodeOutputNum() const { return call_->outputs.size(); }
    const char* GetNodeName() const { return call_->type.c_str(); }
    const char* GetNodeType() const { return call_->type.c_str(); }
    const RuntimeAttrs* GetAttrs() const { return &call_->attrs; }

protected:
    const Tensor* Instance(size_t port, size_t item) const
    {
        const AnchorInstanceInfo* place = GetIrInputInstanceInfo(port);
        return place != nullptr && item < place->count ? &call_->inputs[place->start + item] : nullptr;
    }
    template <typename T, typename U>
    static ge::graphStatus Set(T& field, U value)
    {
        field = value;
        return ge::GRAPH_SUCCESS;
    }
    opgen::Call* call_;
};

class InferShapeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    OPGEN_INPUT_GETTERS(const Shape*, Shape, OriginShape)
    OPGEN_INPUT_GETTERS(const Tensor*, Tensor, Itself)
    Shape* GetOutputShape(size_t index)
    {
        return index < call_->outputs.size() ? &call_->outputs[index].shape.MutableOriginShape() : nullptr;
    }
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    OPGEN_INPUT_GETTERS(ge::DataType, DataType, DataTypeOf)
    ge::DataType GetOutputDataType(size_t index) const { return opgen::DataTypeOf(opgen::At(call_->outputs, index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype)
    {
        return index < call_->outputs.size() ? Set(call_->outputs[index].dtype, dtype) : ge::GRAPH_FAILED;
    }
};

// Only a graph's compiler infers ranges, so such a function is built and never run.
template <typename T>
class Range {
public:
    Range(T* least = nullptr, T* most = nullptr) : min_(least), max_(most) {}
    T* GetMin() { return min_; }
    T* GetMax() { return max_; }
    const T* GetMin() const { return min_; }
    const T* GetMax() const { return max_; }
    void SetMin(T* least) { min_ = least; }
    void SetMax(T* most) { max_ = most; }

private:
    T *min_, *max_;
};
using TensorRange = Range<Tensor>;

class InferShapeRangeContext : public ExtendedKernelContext {
public:
    OPGEN_INPUT_GETTERS(const Range<Shape>*, ShapeRange, Nothing)
    OPGEN_INPUT_GETTERS(const TensorRange*, TensorRange, Nothing)
    Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }
};

class TilingParseContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    fe::PlatFormInfos* GetPlatformInfo() const { return &call_->platform; }
    const char* GetCompiledJson() const { return "{}"; }
    template <typename T>
    T* GetCompiledInfo()
    {
        return static_cast<T*>(call_->compileInfo);
    }
};

class TilingContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;
    OPGEN_INPUT_GETTERS(const StorageShape*, Shape, BothShapes)
    OPGEN_INPUT_GETTERS(const Tensor*, Tensor, Itself)
    const StorageShape* GetOutputShape(size_t index) const
    {
        return opgen::BothShapes(opgen::At(call_->outputs, index));
    }
    fe::PlatFormInfos* GetPlatformInfo() const { return &call_->platform; }
    const void* GetCompileInfo() const { return call_->compileInfo; }
    template <typename T>
    const T* GetCompileInfo() const
    {
        return static_cast<const T*>(call_->compileInfo);
    }
    int32_t GetDeterministic() const { return 0; }

    ge::graphStatus SetTilingKey(uint64_t key) { return Set(call_->key, key); }
    uint64_t GetTilingKey() const { return call_->key; }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return Set(call_->blocks, blocks); }
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
    uint32_t GetBlockDim() const { return call_->blocks; }
    ge::graphStatus SetScheduleMode(uint32_t mode) { return Set(call_->scheduleMode, mode); }
    ge::graphStatus SetLocalMemorySize(uint32_t) { return ge::GRAPH_SUCCESS; }
    ge::graphStatus SetNeedAtomic(bool clears) { return Set(call_->clearsOutputs, clears); }
    size_t* GetWorkspaceSizes(size_t count)
    {
        call_->workspaceCount = std::min<size_t>(count, 16);
        return count <= 16 ? call_->workspaces : nullptr;
    }
    size_t GetWorkspaceNum() const { return call_->workspaceCount; }
    TilingData* GetRawTilingData() { return &call_->tiling; }
    template <typename T>
    T* GetTilingData()
    {
        if (sizeof(T) > call_->tiling.GetCapacity()) return nullptr;
        call_->tiling.SetDataSize(sizeof(T));
        return static_cast<T*>(call_->tiling.GetData());
    }
};
} // namespace gert
