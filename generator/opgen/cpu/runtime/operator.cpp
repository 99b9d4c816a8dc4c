// What the framework does around a kernel: infer, tile, lay out the arguments and launch.
#include "operator.h"
#include <dlfcn.h>

namespace platform_ascendc {
using opgen::soc;
uint32_t PlatformAscendC::GetCoreNumAiv() const { return soc.cores; }
uint32_t PlatformAscendC::GetCoreNumAic() const { return soc.splitCores ? soc.cores / 2 : soc.cores; }
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return soc.workspaceHost; }
SocVersion PlatformAscendC::GetSocVersion() const { return static_cast<SocVersion>(soc.version); }
void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const
{
    if (memory != CoreMemType::UB && memory != CoreMemType::L1) {
        opgen::Report("not-modelled", {}, {"GetCoreMemSize for memory other than the UB and L1"});
    }
    bytes = memory == CoreMemType::UB ? soc.ubReported : soc.l1 - (soc.ubTotal - soc.ubReported);
}
} // namespace platform_ascendc

namespace opgen {
namespace {
template <typename T>
std::string Bytes(const std::vector<T>& items)
{
    return std::string(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T));
}

uint8_t* Constant(const char* name, const void* data, uint64_t bytes)
{
    uint8_t* memory = AllocateGlobal(bytes);
    std::memcpy(memory, data, bytes);
    AddRegion({name, memory, bytes, 1, true, false});
    return memory;
}

// The argument for a dynamic tensor, in the layout that ListTensorDesc reads.
uint8_t* TensorList(const gert::Tensor* tensors, size_t count)
{
    std::vector<uint64_t> words(1);
    for (size_t i = 0; i < count; i++) {
        const std::vector<int64_t> sizes = SizesOf(tensors[i].GetStorageShape());
        words.push_back(sizes.size() | uint64_t{i} << 32);
        words.insert(words.end(), sizes.begin(), sizes.end());
    }
    words[0] = words.size() * 8;
    for (size_t i = 0; i < count; i++) {
        words.push_back(reinterpret_cast<uintptr_t>(tensors[i].data));
    }
    return Constant("a tensor list", words.data(), words.size() * 8);
}

void AddArguments(const Call& call, bool inputs, std::vector<uint8_t*>& arguments)
{
    const ops::OpDef& def = DefinitionOf(call.type);
    const std::vector<gert::Tensor>&tensors = inputs ? call.inputs : call.outputs,
          &others = inputs ? call.outputs : call.inputs;
    const std::vector<gert::AnchorInstanceInfo>& ports = inputs ? call.inputPorts : call.outputPorts;
    for (size_t port = 0; port < ports.size(); port++) {
        const ops::OpParamDef& param = (inputs ? def.inputs_ : def.outputs_)[port];
        const gert::Tensor* first = tensors.data() + ports[port].start;
        for (size_t i = 0; i < ports[port].count; i++) {
            const gert::Tensor& tensor = first[i];
            const bool inPlace =
                std::any_of(others.begin(), others.end(), [&](const gert::Tensor& t) { return t.data == tensor.data; });
            const bool cleared = !inputs && !inPlace && (param.cleared || call.clearsOutputs);
            if (cleared) {
                std::memset(tensor.data, 0, tensor.GetSize());
            }
            if (!inputs || !inPlace) {
                AddRegion({param.option == ops::DYNAMIC ? param.name + "[" + std::to_string(i) + "]" : param.name,
                           tensor.data, tensor.GetSize(), static_cast<uint32_t>(ge::GetSizeByDataType(tensor.dtype)),
                           inputs || inPlace || cleared, !inputs, true});
            }
        }
        arguments.push_back(param.option == ops::DYNAMIC ? TensorList(first, ports[port].count) :
                            ports[port].count > 0        ? first->data :
                                                           nullptr);
    }
}

bool Succeeded(const char* function, ge::graphStatus status)
{
    if (status != ge::GRAPH_SUCCESS) {
        Report("host-refuses", {}, {function});
    }
    return status == ge::GRAPH_SUCCESS;
}
} // namespace

Functions& FunctionsOf(const std::string& type)
{
    static std::map<std::string, Functions> all;
    return all[type];
}

std::deque<Definition>& Definitions()
{
    static std::deque<Definition> all;
    return all;
}

std::map<std::string, const optiling::TilingDef*>& TilingClasses()
{
    static std::map<std::string, const optiling::TilingDef*> all;
    return all;
}

void TilingBufferTooShort(size_t needed, size_t capacity) { Report("tiling-too-long", {}, {needed, capacity}); }

const ops::OpDef& DefinitionOf(const std::string& type)
{
    return std::find_if(Definitions().begin(), Definitions().end(),
                        [&](const Definition& d) { return d.def.core_.type == type; })
        ->def;
}

gert::Tensor MakeTensor(int dtype, int format, const std::vector<int64_t>& sizes, uint8_t* data)
{
    gert::Tensor tensor;
    tensor.dtype = static_cast<ge::DataType>(dtype);
    tensor.format = static_cast<ge::Format>(format);
    tensor.data = data;
    for (int64_t size : sizes) {
        tensor.shape.MutableOriginShape().AppendDim(size);
        tensor.shape.MutableStorageShape().AppendDim(size);
    }
    return tensor;
}

std::vector<int64_t> SizesOf(const gert::Shape& shape)
{
    return {&shape[0], &shape[0] + std::min<size_t>(shape.GetDimNum(), 25)};
}

void AddPort(Call& call, bool isInput, const std::vector<gert::Tensor>& tensors)
{
    std::vector<gert::Tensor>& flat = isInput ? call.inputs : call.outputs;
    std::vector<gert::AnchorInstanceInfo>& ports = isInput ? call.inputPorts : call.outputPorts;
    const bool onHost = isInput && (DefinitionOf(call.type).inputs_[ports.size()].valueDepend ||
                                    FunctionsOf(call.type).hostInputs.count(ports.size()));
    ports.push_back({flat.size(), tensors.size()});
    for (const gert::Tensor& tensor : tensors) {
        flat.push_back(tensor);
        flat.back().onHost = onHost;
    }
}

void AppendAttr(Call& call, const ops::OpAttrDef& value)
{
    const bool floats = value.type.find("float") != std::string::npos,
               bools = value.type.find("bool") != std::string::npos;
    const std::string bytes = value.type == "string" ? value.text :
                              floats                 ? Bytes(value.floats) :
                              bools                  ? std::string(value.ints.begin(), value.ints.end()) :
                                                       Bytes(value.ints);
    call.attrs.Append(
        bytes, value.type[0] == 'l' ? static_cast<int64_t>(floats ? value.floats.size() : value.ints.size()) : -1);
}

bool InferShapes(Call& call)
{
    phase = "InferShape";
    gert::InferShapeContext context(call);
    if (!Succeeded(phase, FunctionsOf(call.type).inferShape(&context))) {
        return false;
    }
    for (gert::Tensor& output : call.outputs) {
        output.shape.MutableStorageShape() = output.GetOriginShape();
    }
    return true;
}

bool InferDataTypes(Call& call)
{
    phase = "InferDataType";
    gert::InferDataTypeContext context(call);
    return Succeeded(phase, FunctionsOf(call.type).inferDataType(&context));
}

static bool AllEmpty(const std::vector<gert::Tensor>& tensors)
{
    return std::all_of(tensors.begin(), tensors.end(), [](const gert::Tensor& t) { return t.GetShapeSize() == 0; });
}

bool IsSkipped(const Call& call)
{
    return !call.outputs.empty() && AllEmpty(call.outputs) && !DefinitionOf(call.type).core_.launchesEmpty;
}

bool Tile(Call& call)
{
    phase = "tiling";
    const Functions& functions = FunctionsOf(call.type);
    call.tiling.Reserve(std::max<size_t>(
        functions.tilingCapacity, TilingClasses().count(call.type) ? TilingClasses()[call.type]->GetDataSize() : 0));
    if (functions.tilingParse != nullptr) {
        gert::TilingParseContext context(call);
        call.compileInfo = functions.makeCompileInfo();
        if (!Succeeded("TilingParse", functions.tilingParse(&context))) {
            return false;
        }
    }
    gert::TilingContext context(call);
    if (!Succeeded(phase, functions.tiling(&context))) {
        return false;
    }
    if (call.tiling.GetDataSize() > call.tiling.GetCapacity()) {
        TilingBufferTooShort(call.tiling.GetDataSize(), call.tiling.GetCapacity());
        return false;
    }
    if ((call.blocks == 0 && !AllEmpty(call.outputs)) || call.blocks > 65535) {
        Report("block-count", {}, {call.blocks});
        return false;
    }
    return true;
}

const KernelBuild* KernelFor(const Call& call)
{
    for (const KernelBuild& kernel : settings.kernels) {
        bool fits = true;
        for (size_t i = 0; i < kernel.dtypes.size(); i++) {
            const bool isInput = i < call.inputPorts.size();
            const gert::AnchorInstanceInfo& port =
                isInput ? call.inputPorts[i] : call.outputPorts[i - call.inputPorts.size()];
            for (size_t k = port.start; k < port.start + port.count; k++) {
                const gert::Tensor& tensor = (isInput ? call.inputs : call.outputs)[k];
                fits &= tensor.dtype == kernel.dtypes[i] &&
                        (tensor.format == kernel.formats[i] || kernel.formats[i] == ge::FORMAT_ND);
            }
        }
        if (fits) {
            return &kernel;
        }
    }
    return nullptr;
}

uint64_t WorkspaceBytes(const Call& call) { return call.workspaceCount > 0 ? call.workspaces[0] : 0; }

uint64_t UserWorkspaceBytes(const Call& call)
{
    return std::max(WorkspaceBytes(call), soc.workspaceKernel) - soc.workspaceKernel;
}

void AllocateOutputs(Call& call)
{
    const ops::OpDef& def = DefinitionOf(call.type);
    for (size_t port = 0; port < call.outputPorts.size(); port++) {
        const size_t twin = std::find_if(def.inputs_.begin(), def.inputs_.end(),
                                         [&](const ops::OpParamDef& p) { return p.name == def.outputs_[port].name; }) -
                            def.inputs_.begin();
        for (size_t i = 0; i < call.outputPorts[port].count; i++) {
            gert::Tensor& output = call.outputs[call.outputPorts[port].start + i];
            if (twin < call.inputPorts.size() && i < call.inputPorts[twin].count) {
                output = call.inputs[call.inputPorts[twin].start + i];
            } else {
                output.data = AllocateGlobal(output.GetSize());
            }
        }
    }
}

// `workspace` is the part after the system's own.
bool RunKernel(Call& call, const KernelBuild& kernel, uint8_t* workspace)
{
    if (call.blocks == 0) {
        return true;
    }
    if (std::count(kernel.keys.begin(), kernel.keys.end(), call.key) == 0) {
        Report("unknown-key", {}, {call.key, JsonList(kernel.keys, [](uint64_t key) { return std::to_string(key); })});
        return false;
    }
    void* library = dlopen(kernel.path.c_str(), RTLD_NOW);
    if (library == nullptr) {
        Report("does-not-load", {}, {dlerror()});
        return false;
    }
    std::vector<uint8_t*> arguments;
    AddArguments(call, true, arguments);
    AddArguments(call, false, arguments);
    AddRegion({"the user's part of the workspace", workspace, UserWorkspaceBytes(call), 1, false, false});
    arguments.push_back(workspace);
    arguments.push_back(Constant("the tiling data", call.tiling.GetData(), (call.tiling.GetDataSize() + 7) / 8 * 8));
    const auto entry = reinterpret_cast<void (*)(uint8_t**, uint64_t)>(dlsym(library, "opgen_entry"));
    const bool finished = Launch({[&] { entry(arguments.data(), call.key); }, call.blocks, call.key, workspace,
                                  arguments.back(), call.tiling.GetDataSize()});
    TakeRegions();
    return finished;
}
} // namespace opgen
