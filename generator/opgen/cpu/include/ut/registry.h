// Looking up an operator's registered functions, as a test does.
#pragma once
#include "../host/cann_host.h"

namespace gert {
struct OpImplFunctionsV2 {
    bool IsInputDataDependency(size_t port) const { return hostInputs.count(port) > 0; }
    ge::graphStatus (*infer_shape)(InferShapeContext*);
    ge::graphStatus (*infer_datatype)(InferDataTypeContext*);
    ge::graphStatus (*tiling)(TilingContext*);
    std::set<int32_t> hostInputs;
};

struct OpImplSpaceRegistryV2 {
    const OpImplFunctionsV2* GetOpImpl(const char* type)
    {
        const opgen::Functions& f = opgen::FunctionsOf(type);
        return f.inferShape || f.inferDataType || f.tiling ?
                   &(known[type] = {f.inferShape, f.inferDataType, f.tiling, f.hostInputs}) :
                   nullptr;
    }
    std::map<std::string, OpImplFunctionsV2> known;
};

struct DefaultOpImplSpaceRegistryV2 {
    static DefaultOpImplSpaceRegistryV2& GetInstance()
    {
        static DefaultOpImplSpaceRegistryV2 only;
        return only;
    }
    std::shared_ptr<OpImplSpaceRegistryV2> GetSpaceRegistry() const { return registry; }
    std::shared_ptr<OpImplSpaceRegistryV2> registry = std::make_shared<OpImplSpaceRegistryV2>();
};
} // namespace gert
