// What the framework does before a launch: infer, tile and choose the kernel.
#include "operator.h"

namespace opgen {
namespace {
template <typename T>
std::string Bytes(const std::vector<T>& items)
{
    return std::string(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T));
}

struct {
    bool watched, sawRank, sawSize, oddRank;
    uint32_t axes[gert::Shape::kMaxDimNum + 1]; // by rank: a bit for each axis that was read
} shapeUse;

void NoteOddRank()
{
    if (!std::exchange(shapeUse.oddRank, true)) {
        Emit("{\"odd_rank\":true}");
    }
}

// InferShape may well look at one axis of any rank. Tiling that never learns of an axis assumes its size.
template <typename Function, typename Context>
ge::graphStatus Watched(Function function, Context& context)
{
    shapeUse = {true, false, false, shapeUse.oddRank, {}};
    const ge::graphStatus status = function(&context);
    const bool knowsEnough = shapeUse.sawSize || (shapeUse.sawRank && !std::is_same_v<Context, gert::TilingContext>);
    for (size_t rank = 1; rank <= gert::Shape::kMaxDimNum && !knowsEnough; rank++) {
        if (shapeUse.axes[rank] != 0 && shapeUse.axes[rank] != (1u << rank) - 1) {
            NoteOddRank();
        }
    }
    shapeUse.watched = false;
    return status;
}

bool Succeeded(const char* function, ge::graphStatus status)
{
    if (status != ge::GRAPH_SUCCESS) {
        Report("host-refuses", {}, {function});
    }
    return status == ge::GRAPH_SUCCESS;
}
} // namespace

void NoteAxisRead(size_t axis, size_t rank)
{
    if (shapeUse.watched && axis >= rank) {
        NoteOddRank();
    } else if (axis < rank && rank <= gert::Shape::kMaxDimNum) {
        shapeUse.axes[rank] |= 1u << axis;
    }
}

void NoteRankRead() { shapeUse.sawRank = true; }
void NoteSizeRead() { shapeUse.sawSize = true; }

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
    if (!Succeeded(phase, Watched(FunctionsOf(call.type).inferShape, context))) {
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
    if (functions.tiling == nullptr) {
        Report("no-tiling", {}, {call.type});
        return false;
    }
    gert::TilingContext context(call);
    if (!Succeeded(phase, Watched(functions.tiling, context))) {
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
} // namespace opgen
