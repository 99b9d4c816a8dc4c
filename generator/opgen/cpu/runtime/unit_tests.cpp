// The main of an operator's GoogleTest program. Each failed check becomes a finding on its line.
#include "../include/ut/cases.h"
#include "operator.h"

namespace opgen {
ge::graphStatus TileOn(const Platform& platform, Call& call)
{
    const auto tiling = FunctionsOf(call.type).tiling;
    if (tiling == nullptr || platform.compileInfo == nullptr) {
        ADD_FAILURE() << (tiling == nullptr ? call.type + " has no tiling function" : "compileInfo must not be null");
        return ge::GRAPH_FAILED;
    }
    const Soc chip = soc;
    soc.cores = platform.cores;
    soc.ubReported = platform.ubBytes - (soc.ubTotal - soc.ubReported);
    call.compileInfo = platform.compileInfo;
    call.tiling.Reserve(platform.tilingBytes);
    gert::TilingContext context(call);
    const ge::graphStatus status = tiling(&context);
    soc = chip;
    return status;
}

namespace {
class Listener : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo& started) override { test = &started; }
    void OnTestPartResult(const testing::TestPartResult& result) override
    {
        if (result.failed() && test != nullptr) {
            const bool own = result.file_name() != nullptr && result.file_name()[0] != '/';
            Report("unit-test-fails",
                   own ? Site(result.file_name(), result.line_number()) : Site(test->file(), test->line()),
                   {string(test->test_suite_name()) + "." + test->name(), string(result.summary()).substr(0, 600)});
        }
    }
    const testing::TestInfo* test = nullptr;
};
} // namespace
} // namespace opgen

int main(int count, char** arguments)
{
    opgen::StartProgram();
    testing::InitGoogleTest(&count, arguments);
    testing::UnitTest::GetInstance()->listeners().Append(new opgen::Listener);
    const int status = RUN_ALL_TESTS();
    opgen::Emit("{\"tests\":" + to_string(testing::UnitTest::GetInstance()->test_to_run_count()) + "}");
    return status;
}
