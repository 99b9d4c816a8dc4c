// Lays out a kernel's arguments as the framework does, and launches it.
#include <dlfcn.h>
#include "launch.h"
#include "operator.h"

namespace opgen {
namespace {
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
            if (cleared && !options.dry) {
                std::memset(tensor.data, 0, tensor.GetSize());
            }
            if (!inputs || !inPlace) {
                AddRegion({param.option == ops::DYNAMIC ? param.name + "[" + std::to_string(i) + "]" : param.name,
                           tensor.data, tensor.GetSize(), static_cast<uint32_t>(ge::GetSizeByDataType(tensor.dtype)),
                           inputs || inPlace || cleared, !inputs, true, inputs});
            }
        }
        arguments.push_back(param.option == ops::DYNAMIC ? TensorList(first, ports[port].count) :
                            ports[port].count > 0        ? first->data :
                                                           nullptr);
    }
}
} // namespace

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
                output.data = (options.dry ? ReserveGlobal : AllocateGlobal)(output.GetSize());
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
    const bool finished =
        Launch({[&] { entry(arguments.data(), call.key); }, call.blocks, call.key, workspace, arguments.back(),
                call.tiling.GetDataSize(), call.scheduleMode == 1, WorkspaceBytes(call)});
    TakeRegions();
    return finished;
}
} // namespace opgen
