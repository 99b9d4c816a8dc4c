// A small, correct, hand-written operator: y = 2 * x. Tests break it in one way each.
#include "double_it_tiling.h"
#include "register/op_def_registry.h"

namespace optiling {
static ge::graphStatus Tile(gert::TilingContext* context)
{
    const uint32_t size = context->GetInputTensor(0)->GetShapeSize();
    DoubleItTiling data;
    data.set_size(size);
    data.set_share((size + 63) / 64 * 16);
    context->SetBlockDim(4);
    // host hook
    data.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(data.GetDataSize());
    return ge::GRAPH_SUCCESS;
}
}

namespace ops {
static ge::graphStatus Infer(gert::InferShapeContext* context)
{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

class DoubleIt : public OpDef {
public:
    explicit DoubleIt(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").Follow("x");
        SetInferShape(Infer).AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};
OP_ADD(DoubleIt);
}
