// Serves one request from opgen: describe the host library, or make one call of an operator. See cpu/request.py.
#include <fstream>
#include "operator.h"
#include "trace.h"

namespace opgen {
namespace {
enum Stage { DESCRIBE, INFER, TILE, RUN };

// An input's data, if there is any, comes next in `data`.
void ReadPorts(std::istream& in, Call& call, bool inputs, std::istream& data)
{
    const ops::OpDef& def = DefinitionOf(call.type);
    for (size_t port = 0; port < (inputs ? def.inputs_ : def.outputs_).size(); port++) {
        int count = 0, dtype = 0, format = 0;
        in >> count >> dtype >> format;
        std::vector<gert::Tensor> tensors;
        for (bool hasData = false; count-- > 0;) {
            tensors.push_back(MakeTensor(dtype, format, ReadList<int64_t>(in)));
            if (in >> hasData && hasData) {
                tensors.back().data = AllocateGlobal(tensors.back().GetSize());
                data.read(reinterpret_cast<char*>(tensors.back().data), tensors.back().GetSize());
            } else if (inputs && options.dry) {
                tensors.back().data = ReserveGlobal(tensors.back().GetSize());
            }
        }
        AddPort(call, inputs, tensors);
    }
}

void ReadAttrs(std::istream& in, Call& call)
{
    for (ops::OpAttrDef attr : DefinitionOf(call.type).attrs_) {
        attr.text = ReadText(in);
        attr.ints = ReadList<int64_t>(in);
        const std::string floats = ReadText(in);
        attr.floats.resize(floats.size() / sizeof(float));
        std::memcpy(attr.floats.data(), floats.data(), floats.size());
        AppendAttr(call, attr);
    }
}

std::string Shapes(const std::vector<gert::Tensor>& tensors)
{
    return JsonList(tensors, [](const gert::Tensor& t) {
        return t.GetOriginShape().isUnset_ ?
                   "null" :
                   JsonList(SizesOf(t.GetOriginShape()), [](int64_t n) { return std::to_string(n); });
    });
}

// The caller allocates the outputs. If it does not know their shapes, they are what InferShape says.
bool Infer(Call& call, const std::vector<int64_t>& shapesGiven)
{
    const std::vector<gert::Tensor> given = call.outputs;
    if (FunctionsOf(call.type).inferDataType != nullptr) {
        for (gert::Tensor& output : call.outputs) output.dtype = ge::DT_UNDEFINED;
        if (!InferDataTypes(call)) return false;
        Emit("{\"inferred_dtypes\":" +
             JsonList(call.outputs, [](const gert::Tensor& t) { return std::to_string(t.dtype); }) + "}");
        call.outputs = given;
    }
    if (FunctionsOf(call.type).inferShape != nullptr) {
        for (gert::Tensor& output : call.outputs) {
            output.shape = {};
            output.shape.MutableOriginShape().isUnset_ = true;
        }
        if (!InferShapes(call)) return false;
        Emit("{\"inferred_shapes\":" + Shapes(call.outputs) + "}");
    }
    for (size_t port = 0; port < call.outputPorts.size(); port++) {
        for (size_t i = call.outputPorts[port].start, left = call.outputPorts[port].count; left-- > 0; i++) {
            const gert::Shape& shape = call.outputs[i].GetOriginShape();
            const std::vector<int64_t> sizes = SizesOf(shape);
            if (shapesGiven[port] || shape.isUnset_ || shape.GetDimNum() > gert::Shape::kMaxDimNum ||
                std::any_of(sizes.begin(), sizes.end(), [](int64_t size) { return size < 0; })) {
                call.outputs[i] = given[i];
            }
        }
    }
    return true;
}

void EmitTiling(Call& call)
{
    const uint8_t* bytes = static_cast<const uint8_t*>(call.tiling.GetData());
    Emit("{\"key\":" + std::to_string(call.key) + ",\"blocks\":" + std::to_string(call.blocks) +
         ",\"workspace\":" + std::to_string(WorkspaceBytes(call)) + ",\"tiling\":" +
         JsonList(std::vector<uint8_t>(bytes, bytes + call.tiling.GetDataSize()),
                  [](int byte) { return std::to_string(byte); }) +
         "}");
}

void Serve(std::istream& in)
{
    int stage = DESCRIBE;
    LoadSettings(in);
    if (in >> stage && stage == DESCRIBE) {
        return Describe();
    }
    const std::vector<int64_t> shapesGiven = ReadList<int64_t>(in);
    std::ifstream data(ReadText(in), std::ios::binary);
    std::ofstream results(ReadText(in), std::ios::binary);
    Call call;
    call.type = settings.type;
    ReadPorts(in, call, true, data);
    ReadPorts(in, call, false, data);
    ReadAttrs(in, call);
    if ((!options.skipsInfer && !Infer(call, shapesGiven)) || stage == INFER) {
        return;
    }
    if (stage == RUN && !options.trace && IsSkipped(call)) {
        return Emit("{\"skipped\":true,\"shapes\":" + Shapes(call.outputs) + "}");
    }
    if (!Tile(call)) {
        return;
    }
    EmitTiling(call);
    if (stage == TILE) {
        return;
    }
    AllocateOutputs(call);
    uint8_t* workspace = (options.dry ? ReserveGlobal : AllocateGlobal)(UserWorkspaceBytes(call));
    if (RunKernel(call, settings.kernels[0], workspace) && !options.dry) {
        for (const gert::Tensor& output : call.outputs) {
            results.write(reinterpret_cast<const char*>(output.data), output.GetSize());
        }
        Emit("{\"shapes\":" + Shapes(call.outputs) + ",\"counts\":" + CountsAsJson() + "}");
    }
}
} // namespace
} // namespace opgen

extern "C" int opgen_main()
{
    std::ifstream request(opgen::BesideRequest("request"));
    opgen::Serve(request);
    opgen::Emit("{\"ended\":true}");
    return 0;
}
