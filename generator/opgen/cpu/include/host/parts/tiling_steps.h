// The base class of a tiling that is written as a row of steps. A checkout's own headers register such classes.
#pragma once

#ifndef ASCENDC_EXTERN_C
#define ASCENDC_EXTERN_C
#endif

namespace Ops {
namespace Base {
struct AiCoreParams {
    uint64_t ubSize = 0, numBlocks = 0, aicNum = 0, l1Size = 0, l0aSize = 0, l0bSize = 0, l0cSize = 0;
};
struct CompileInfoCommon {
    uint32_t aivNum, aicNum;
    uint64_t ubSize, l1Size, l0aSize, l0bSize, l0cSize, l2CacheSize;
    int64_t coreNum;
    int32_t socVersion;
    uint32_t rsvd;
};

class TilingBaseClass {
    using Step = ge::graphStatus (TilingBaseClass::*)();

public:
    explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
    virtual ~TilingBaseClass() {}
    virtual void Reset(gert::TilingContext* context) { context_ = context; }
    ge::graphStatus DoTiling()
    {
        using Self = TilingBaseClass;
        const Step steps[] = {&Self::GetShapeAttrsInfo, &Self::GetPlatformInfo,  &Self::Accept,    &Self::DoOpTiling,
                              &Self::DoLibApiTiling,    &Self::GetWorkspaceSize, &Self::PostTiling};
        for (Step step : steps) {
            if (const ge::graphStatus failure = (this->*step)()) return failure;
        }
        return context_->SetTilingKey(GetTilingKey());
    }

protected:
    virtual ge::graphStatus GetShapeAttrsInfo() = 0;
    virtual ge::graphStatus GetPlatformInfo() = 0;
    virtual bool IsCapable() = 0;
    virtual ge::graphStatus DoOpTiling() = 0;
    virtual ge::graphStatus DoLibApiTiling() = 0;
    virtual ge::graphStatus GetWorkspaceSize() = 0;
    virtual ge::graphStatus PostTiling() = 0;
    virtual uint64_t GetTilingKey() const = 0;
    virtual void DumpTilingInfo() {}

    gert::TilingContext* context_;
    std::unique_ptr<platform_ascendc::PlatformAscendC> ascendcPlatform_;
    AiCoreParams aicoreParams_;
    uint32_t blockDim_ = 0;
    uint64_t workspaceSize_ = 0, tilingKey_ = 0;

private:
    // This status tells a registry to try its next class.
    ge::graphStatus Accept() { return IsCapable() ? ge::GRAPH_SUCCESS : ge::GRAPH_PARAM_INVALID; }
};
} // namespace Base
} // namespace Ops
