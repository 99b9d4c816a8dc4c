// Runs a GE graph for examples. Shapes and dtypes of outputs come from the operator's own infer functions.
#include "ge.h"
#include "operator.h"

namespace ge {
namespace {
using Node = Operator::Node;
bool initialised = false;

struct Failure {
    std::string why;
};

std::vector<std::string> Instances(const ops::OpParamDef& param, const std::map<std::string, uint32_t>& counts)
{
    if (param.option != ops::DYNAMIC) return {param.name};
    std::vector<std::string> names;
    for (uint32_t i = 0; counts.count(param.name) && i < counts.at(param.name); i++) {
        names.push_back(param.name + std::to_string(i));
    }
    return names;
}

gert::Tensor ToDevice(const Tensor& given)
{
    const TensorDesc desc = given.GetTensorDesc();
    gert::Tensor tensor = opgen::MakeTensor(desc.GetDataType(), desc.GetFormat(), desc.GetShape().GetDims());
    if (given.GetSize() < tensor.GetSize()) throw Failure{"an input has fewer bytes than its shape and dtype need"};
    tensor.data = opgen::AllocateGlobal(tensor.GetSize());
    std::memcpy(tensor.data, given.GetData(), tensor.GetSize());
    return tensor;
}

class Run {
public:
    Run(const Graph& given, const std::vector<Tensor>& fed, bool runsKernels)
        : graph(given), inputs(fed), launches(runsKernels)
    {
    }

    const std::vector<Tensor>& Outputs(Node& node)
    {
        if (done.count(&node) == 0) {
            done[&node] = node.type == "Data"  ? std::vector<Tensor>{Fed(node)} :
                          node.type == "Const" ? std::vector<Tensor>{node.attrs["value"].tensor} :
                                                 Compute(node);
        }
        return done[&node];
    }

private:
    Tensor Fed(const Node& node) const
    {
        const size_t at = std::find_if(graph.inputs.begin(), graph.inputs.end(),
                                       [&](const Operator& op) { return op.node.get() == &node; }) -
                          graph.inputs.begin();
        return at < inputs.size() && at < graph.inputs.size() ? inputs[at] : throw Failure{"a Data node has no input"};
    }

    void AddInputs(Node& node, const ops::OpDef& def, opgen::Call& call)
    {
        for (const ops::OpParamDef& param : def.inputs_) {
            std::vector<gert::Tensor> tensors;
            for (const std::string& name : Instances(param, node.inputCounts)) {
                if (node.sources.count(name)) {
                    tensors.push_back(ToDevice(Outputs(*node.sources[name].first).at(node.sources[name].second)));
                } else if (param.option != ops::OPTIONAL) {
                    throw Failure{"input " + name + " is not connected"};
                }
            }
            opgen::AddPort(call, true, tensors);
        }
        for (ops::OpAttrDef attr : def.attrs_) {
            if (const auto given = node.attrs.find(attr.name); given != node.attrs.end()) {
                attr.ints = given->second.ints;
                attr.floats = given->second.floats;
                attr.text = given->second.text;
            } else if (attr.required) {
                throw Failure{"attribute " + attr.name + " is not set"};
            }
            opgen::AppendAttr(call, attr);
        }
    }

    std::vector<Tensor> Compute(Node& node)
    {
        if (node.type != opgen::settings.type) {
            opgen::Report("not-modelled", {}, {"the graph node " + node.type});
            throw Failure{"unknown node"};
        }
        const ops::OpDef& def = opgen::DefinitionOf(node.type);
        const opgen::Functions& functions = opgen::FunctionsOf(node.type);
        opgen::Call call;
        call.type = node.type;
        AddInputs(node, def, call);
        for (const ops::OpParamDef& param : def.outputs_) {
            std::vector<gert::Tensor> tensors;
            for (const std::string& name : Instances(param, node.outputCounts)) {
                const TensorDesc& desc = node.outputDescs[name];
                tensors.push_back(opgen::MakeTensor(desc.GetDataType(), desc.GetFormat(), desc.GetShape().GetDims()));
            }
            opgen::AddPort(call, false, tensors);
        }
        if ((functions.inferDataType && !opgen::InferDataTypes(call)) ||
            (functions.inferShape && !opgen::InferShapes(call)))
            throw Failure{"inference failed"};
        const opgen::KernelBuild* kernel = opgen::KernelFor(call);
        if (kernel == nullptr) throw Failure{node.type + " does not take these dtypes and formats"};
        if (!opgen::IsSkipped(call) && !opgen::Tile(call)) throw Failure{"tiling failed"};
        opgen::AllocateOutputs(call);
        if (launches && !opgen::RunKernel(call, *kernel, opgen::AllocateGlobal(opgen::UserWorkspaceBytes(call))))
            throw Failure{"the kernel did not finish"};
        opgen::phase = "host";
        std::vector<Tensor> results;
        for (const gert::Tensor& t : call.outputs) {
            results.emplace_back(TensorDesc(Shape(opgen::SizesOf(t.GetOriginShape())), t.format, t.dtype), t.data,
                                 t.GetSize());
        }
        return results;
    }

    const Graph& graph;
    const std::vector<Tensor>& inputs;
    const bool launches;
    std::map<const Node*, std::vector<Tensor>> done;
};

bool HasSession(const char* what, opgen::Site site)
{
    opgen::StartProgram();
    if (!opgen::soc.hasSession) opgen::Report("no-session", site, {what, opgen::soc.name});
    return opgen::soc.hasSession;
}
} // namespace

bool Evaluate(const Graph& graph, const std::vector<Tensor>& inputs, std::vector<Tensor>& outputs, bool launches)
{
    try {
        Run run(graph, inputs, launches);
        outputs.clear();
        for (const Operator& op : graph.outputs) {
            const std::vector<Tensor>& results = run.Outputs(*op.node);
            outputs.insert(outputs.end(), results.begin(), results.end());
        }
        return true;
    } catch (const Failure& failure) {
        std::fprintf(stderr, "%s\n", failure.why.c_str());
        return false;
    }
}

Status GEInitialize(const Options&, opgen::Site site)
{
    initialised = HasSession("GEInitialize or ge::Session", site);
    return initialised ? SUCCESS : FAILED;
}

Status GEFinalize() { return initialised = false, SUCCESS; }

Session::Session(const Options&, opgen::Site site) { HasSession("ge::Session", site); }

Status Session::RunGraph(uint32_t id, const std::vector<Tensor>& inputs, std::vector<Tensor>& outputs)
{
    if (!initialised || graphs_.count(id) == 0)
        return std::fputs("call GEInitialize and AddGraph first\n", stderr), FAILED;
    return Evaluate(graphs_.at(id), inputs, outputs, true) ? SUCCESS : FAILED;
}
} // namespace ge
