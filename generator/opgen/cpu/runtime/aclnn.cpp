// The aclnn API of an operator, and the tensors and arrays that it takes.
#include "acl.h"
#include "operator.h"

struct aclTensor {
    std::vector<int64_t> sizes, strides;
    int dtype, format;
    uint8_t* data;
    std::string own; // the bytes of a scalar or an array, which live on the host
};
struct aclScalar : aclTensor {};
struct aclIntArray : aclTensor {};
struct aclFloatArray : aclTensor {};
struct aclBoolArray : aclTensor {};
struct aclTensorList {
    std::vector<const aclTensor*> tensors;
};
struct aclOpExecutor {
    opgen::Call call;
    const opgen::KernelBuild* kernel;
    std::vector<std::function<void()>> before, after;
};

namespace opgen {
namespace {
template <typename Kind>
Kind* HostValue(const void* values, std::vector<int64_t> sizes, int dtype)
{
    const size_t bytes = (sizes.empty() ? 1 : sizes[0]) * ge::GetSizeByDataType(static_cast<ge::DataType>(dtype));
    return new Kind{{sizes, {}, dtype, ge::FORMAT_ND, nullptr, std::string(static_cast<const char*>(values), bytes)}};
}

// Copies between a strided view and a packed tensor.
void Restride(const aclTensor view, const gert::Tensor packed, bool toView)
{
    const int size = ge::GetSizeByDataType(packed.dtype);
    for (int64_t i = 0; i < packed.GetShapeSize(); i++) {
        int64_t offset = 0, rest = i;
        for (size_t axis = view.sizes.size(); axis-- > 0; rest /= view.sizes[axis]) {
            offset += rest % view.sizes[axis] * view.strides[axis];
        }
        uint8_t *strided = view.data + offset * size, *dense = packed.data + i * size;
        std::memcpy(toView ? strided : dense, toView ? dense : strided, size);
    }
}

bool IsContiguous(const aclTensor& view)
{
    int64_t expected = 1;
    for (size_t axis = view.strides.size(); axis-- > 0; expected *= view.sizes[axis]) {
        if (view.sizes[axis] > 1 && view.strides[axis] != expected) return false;
    }
    return true;
}

gert::Tensor Bind(const aclTensor& given, aclOpExecutor& executor, bool packs, bool inPlace)
{
    gert::Tensor tensor = MakeTensor(given.dtype, given.format, given.sizes, given.data);
    if (given.data == nullptr || (packs && !IsContiguous(given))) {
        tensor.data = AllocateGlobal(tensor.GetSize());
        std::memcpy(tensor.data, given.own.data(), given.own.size());
    }
    if (given.data != nullptr && given.data != tensor.data) {
        executor.before.push_back(std::bind(Restride, given, tensor, false));
        if (inPlace) executor.after.push_back(std::bind(Restride, given, tensor, true));
    }
    return tensor;
}

std::vector<const aclTensor*> TensorsOf(const ops::OpParamDef& param, const void* handle)
{
    if (handle == nullptr) return {};
    return param.option == ops::DYNAMIC ? static_cast<const aclTensorList*>(handle)->tensors :
                                          std::vector<const aclTensor*>{static_cast<const aclTensor*>(handle)};
}

ops::OpAttrDef AttrFrom(ops::OpAttrDef attr, const Argument& given)
{
    const aclTensor* array = static_cast<const aclTensor*>(given.pointer);
    if (attr.type == "int" || attr.type == "bool" || attr.type == "float") {
        attr.ints = {given.whole};
        attr.floats = {static_cast<float>(given.real)};
    } else if (given.pointer != nullptr && attr.type == "string") { // null leaves the default
        attr.text = static_cast<const char*>(given.pointer);
    } else if (given.pointer != nullptr) {
        attr.floats.resize(array->sizes[0]);
        attr.ints.assign(array->own.begin(), array->own.begin() + array->sizes[0]);
        std::memcpy(attr.type == "list_float" ? static_cast<void*>(attr.floats.data()) : attr.ints.data(),
                    array->own.data(), attr.type == "list_bool" ? 0 : array->own.size());
    }
    return attr;
}

template <typename Params>
size_t IndexOf(const Params& params, const std::string& name)
{
    return std::find_if(params.begin(), params.end(), [&](const ops::OpParamDef& p) { return p.name == name; }) -
           params.begin();
}
} // namespace

aclnnStatus Prepare(std::initializer_list<Argument> arguments, uint64_t* workspaceSize, aclOpExecutor** executor)
{
    if (!deviceSet) return Error(ACLNN_ERR_RUNTIME_ERROR, "call aclrtSetDevice first");
    const ops::OpDef& def = DefinitionOf(settings.type);
    const bool packs =
        std::any_of(def.inputs_.begin(), def.inputs_.end(), [](const ops::OpParamDef& p) { return p.contiguous; });
    const Argument* next = arguments.begin();
    auto made = std::make_unique<aclOpExecutor>();
    Call& call = made->call;
    call.type = settings.type;
    for (const bool inputs : {true, false}) {
        for (const ops::OpParamDef& param : inputs ? def.inputs_ : def.outputs_) {
            const size_t twin = IndexOf(inputs ? def.outputs_ : def.inputs_, param.name);
            const bool inPlace = twin < (inputs ? def.outputs_ : def.inputs_).size();
            std::vector<gert::Tensor> tensors;
            if (inPlace && !inputs) {
                tensors.assign(call.inputs.begin() + call.inputPorts[twin].start,
                               call.inputs.begin() + call.inputPorts[twin].start + call.inputPorts[twin].count);
            } else {
                for (const aclTensor* given : TensorsOf(param, next++->pointer)) {
                    tensors.push_back(Bind(*given, *made, packs && inputs, inPlace));
                    if (given->data != nullptr && IsContiguous(*given) &&
                        !OnDevice(given->data, tensors.back().GetSize())) {
                        return Error(ACLNN_ERR_PARAM_INVALID, param.name + " is not wholly in memory from aclrtMalloc");
                    }
                }
            }
            if (tensors.empty() && param.option != ops::OPTIONAL)
                return Error(ACLNN_ERR_PARAM_NULLPTR, param.name + " is null");
            AddPort(call, inputs, tensors);
        }
        for (size_t i = 0; inputs && i < def.attrs_.size(); i++) {
            AppendAttr(call, AttrFrom(def.attrs_[i], *next++));
        }
    }
    if ((made->kernel = KernelFor(call)) == nullptr)
        return Error(ACLNN_ERR_PARAM_INVALID, call.type + " does not take these dtypes and formats");
    if (!IsSkipped(call) && !Tile(call)) return Error(ACLNN_ERR_INNER_TILING_ERROR, "tiling failed");
    phase = "host";
    *workspaceSize = WorkspaceBytes(call);
    *executor = made.release();
    return ACLNN_SUCCESS;
}

aclnnStatus Enqueue(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor)
{
    if (executor == nullptr) return Error(ACLNN_ERR_PARAM_NULLPTR, "the executor is null");
    const uint64_t needed = WorkspaceBytes(executor->call);
    if (needed > 0 && (workspaceSize < needed || !OnDevice(workspace, needed)))
        return Error(ACLNN_ERR_PARAM_INVALID, "the workspace is too small");
    uint8_t* own =
        needed > soc.workspaceKernel ? static_cast<uint8_t*>(workspace) + soc.workspaceKernel : AllocateGlobal(0);
    stream.push_back([executor = std::shared_ptr<aclOpExecutor>(executor), own] {
        for (const auto& step : executor->before) step();
        const bool finished = RunKernel(executor->call, *executor->kernel, own);
        for (const auto& step : executor->after) step();
        return finished;
    });
    return ACLNN_SUCCESS;
}

} // namespace opgen

using namespace opgen;

aclTensor* aclCreateTensor(const int64_t* dims, uint64_t rank, aclDataType dtype, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t*, uint64_t, void* data)
{
    uint8_t* first =
        data ? static_cast<uint8_t*>(data) + offset * ge::GetSizeByDataType(static_cast<ge::DataType>(dtype)) : nullptr;
    return new aclTensor{{dims, dims + rank}, {strides, strides + (strides ? rank : 0)}, dtype, format, first, {}};
}
aclScalar* aclCreateScalar(void* value, aclDataType dtype) { return HostValue<aclScalar>(value, {}, dtype); }
aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count)
{
    return HostValue<aclIntArray>(values, {static_cast<int64_t>(count)}, ACL_INT64);
}
aclFloatArray* aclCreateFloatArray(const float* values, uint64_t count)
{
    return HostValue<aclFloatArray>(values, {static_cast<int64_t>(count)}, ACL_FLOAT);
}
aclBoolArray* aclCreateBoolArray(const bool* values, uint64_t count)
{
    return HostValue<aclBoolArray>(values, {static_cast<int64_t>(count)}, ACL_BOOL);
}
aclTensorList* aclCreateTensorList(const aclTensor* const* tensors, uint64_t count)
{
    return new aclTensorList{{tensors, tensors + count}};
}
aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return delete tensor, ACLNN_SUCCESS; }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return delete scalar, ACLNN_SUCCESS; }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return delete array, ACLNN_SUCCESS; }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return delete array, ACLNN_SUCCESS; }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return delete array, ACLNN_SUCCESS; }
aclnnStatus aclDestroyTensorList(const aclTensorList* list)
{
    std::for_each(list->tensors.begin(), list->tensors.end(), aclDestroyTensor);
    return delete list, ACLNN_SUCCESS;
}
