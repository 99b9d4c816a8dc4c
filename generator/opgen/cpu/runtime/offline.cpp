// A graph that is built into an offline model, and run through acl. The model's bytes only name the graph.
#include "acl.h"
#include "ge.h"
#include "operator.h"

struct aclDataBuffer {
    void* data;
    size_t bytes;
};
struct aclmdlDataset {
    std::vector<aclDataBuffer*> buffers;
};
struct aclmdlDesc {
    std::vector<ge::Tensor> inputs, outputs; // for their sizes
};

namespace {
struct OfflineModel {
    ge::Graph graph;
    aclmdlDesc desc;
    std::string bytes;
    bool loaded = false;
};
std::deque<OfflineModel> models;
bool building = false;

OfflineModel* Loaded(uint32_t id) { return id < models.size() && models[id].loaded ? &models[id] : nullptr; }

size_t SizeAt(const std::vector<ge::Tensor>& tensors, size_t i)
{
    return i < tensors.size() ? tensors[i].GetSize() : 0;
}

bool Holds(const aclmdlDataset* dataset, const std::vector<ge::Tensor>& tensors)
{
    bool holds = dataset != nullptr && dataset->buffers.size() == tensors.size();
    for (size_t i = 0; holds && i < tensors.size(); i++) {
        const aclDataBuffer& buffer = *dataset->buffers[i];
        holds = buffer.bytes >= tensors[i].GetSize() && opgen::OnDevice(buffer.data, buffer.bytes);
    }
    return holds;
}
} // namespace

namespace ge {
graphStatus aclgrphBuildInitialize(Options&) { return opgen::StartProgram(), building = true, GRAPH_SUCCESS; }
void aclgrphBuildFinalize() { building = false; }

graphStatus aclgrphBuildModel(const Graph& graph, const Options&, ModelBufferData& buffer)
{
    if (!building) return opgen::Error(GRAPH_FAILED, "call aclgrphBuildInitialize first");
    OfflineModel model = {graph, {}, "offline model " + std::to_string(models.size())};
    for (const Operator& input : graph.inputs) {
        const TensorDesc desc =
            input.node->inputDescs.count("x") ? input.node->inputDescs["x"] : input.node->outputDescs["y"];
        const size_t bytes =
            opgen::MakeTensor(desc.GetDataType(), desc.GetFormat(), desc.GetShape().GetDims()).GetSize();
        model.desc.inputs.emplace_back(desc, std::vector<uint8_t>(bytes));
    }
    if (!Evaluate(graph, model.desc.inputs, model.desc.outputs, false)) return GRAPH_FAILED;
    buffer.length = model.bytes.size();
    buffer.data.reset(new uint8_t[buffer.length], std::default_delete<uint8_t[]>());
    std::memcpy(buffer.data.get(), model.bytes.data(), buffer.length);
    models.push_back(model);
    return GRAPH_SUCCESS;
}
} // namespace ge

aclError aclmdlLoadFromMem(const void* model, size_t bytes, uint32_t* id)
{
    if (!opgen::deviceSet) return opgen::Error(ACL_ERROR_INVALID_PARAM, "call aclrtSetDevice first");
    for (*id = 0; *id < models.size(); ++*id) {
        if (models[*id].bytes == std::string(static_cast<const char*>(model), bytes)) {
            return models[*id].loaded = true, ACL_SUCCESS;
        }
    }
    return opgen::Error(ACL_ERROR_INVALID_PARAM, "this is no model from aclgrphBuildModel");
}

aclError aclmdlExecute(uint32_t id, const aclmdlDataset* inputs, aclmdlDataset* outputs)
{
    const OfflineModel* model = Loaded(id);
    if (model == nullptr) return opgen::Error(ACL_ERROR_INVALID_PARAM, "no such model is loaded");
    for (size_t i = 0; outputs != nullptr && i < outputs->buffers.size(); i++) {
        aclDataBuffer& buffer = *outputs->buffers[i];
        if (buffer.data == nullptr && buffer.bytes == 0) { // which leaves the allocation to acl
            buffer.bytes = SizeAt(model->desc.outputs, i);
            aclrtMalloc(&buffer.data, buffer.bytes, ACL_MEM_MALLOC_HUGE_FIRST);
        }
    }
    if (!Holds(inputs, model->desc.inputs) || !Holds(outputs, model->desc.outputs)) {
        return opgen::Error(ACL_ERROR_INVALID_PARAM,
                            "each input and output needs a large enough buffer from aclrtMalloc");
    }
    std::vector<ge::Tensor> fed = model->desc.inputs, results;
    for (size_t i = 0; i < fed.size(); i++) {
        std::memcpy(fed[i].GetData(), inputs->buffers[i]->data, fed[i].GetSize());
    }
    if (!ge::Evaluate(model->graph, fed, results, true)) return ACLNN_ERR_RUNTIME_ERROR;
    for (size_t i = 0; i < results.size(); i++) {
        const aclDataBuffer& buffer = *outputs->buffers[i];
        aclrtMemcpy(buffer.data, buffer.bytes, results[i].GetData(), results[i].GetSize(), ACL_MEMCPY_HOST_TO_DEVICE);
    }
    return ACL_SUCCESS;
}

aclError aclmdlUnload(uint32_t id)
{
    return Loaded(id) ? models[id].loaded = false, ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclmdlDesc* aclmdlCreateDesc() { return new aclmdlDesc; }
aclError aclmdlDestroyDesc(aclmdlDesc* desc) { return delete desc, ACL_SUCCESS; }
aclError aclmdlGetDesc(aclmdlDesc* desc, uint32_t id)
{
    return Loaded(id) ? *desc = models[id].desc, ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}
size_t aclmdlGetNumInputs(aclmdlDesc* desc) { return desc->inputs.size(); }
size_t aclmdlGetNumOutputs(aclmdlDesc* desc) { return desc->outputs.size(); }
size_t aclmdlGetInputSizeByIndex(aclmdlDesc* desc, size_t index) { return SizeAt(desc->inputs, index); }
size_t aclmdlGetOutputSizeByIndex(aclmdlDesc* desc, size_t index) { return SizeAt(desc->outputs, index); }

aclDataBuffer* aclCreateDataBuffer(void* data, size_t bytes) { return new aclDataBuffer{data, bytes}; }
aclError aclDestroyDataBuffer(const aclDataBuffer* buffer) { return delete buffer, ACL_SUCCESS; }
void* aclGetDataBufferAddr(const aclDataBuffer* buffer) { return buffer->data; }
size_t aclGetDataBufferSizeV2(const aclDataBuffer* buffer) { return buffer->bytes; }

aclmdlDataset* aclmdlCreateDataset() { return new aclmdlDataset; }
aclError aclmdlDestroyDataset(const aclmdlDataset* dataset) { return delete dataset, ACL_SUCCESS; }
aclError aclmdlAddDatasetBuffer(aclmdlDataset* dataset, aclDataBuffer* buffer)
{
    return dataset->buffers.push_back(buffer), ACL_SUCCESS;
}
size_t aclmdlGetDatasetNumBuffers(const aclmdlDataset* dataset) { return dataset->buffers.size(); }
aclDataBuffer* aclmdlGetDatasetBuffer(const aclmdlDataset* dataset, size_t index)
{
    return index < dataset->buffers.size() ? dataset->buffers[index] : nullptr;
}
