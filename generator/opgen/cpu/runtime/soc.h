// The SoC that is modelled, what it allows, and the options of a run.
#pragma once
#include <map>
#include <string>
#include <vector>
#include "../include/model/abi.h"

namespace opgen {
constexpr uint32_t BLOCK = 32;
constexpr uint32_t REPEAT = 256;

struct Soc {
    std::string name, chip;
    int version, arch, cores, queueBuffers, mallocExtra;
    uint64_t ubReported, ubTotal, ubSafe, l1, l0ab, l0c, l2, biasTable, workspaceHost, workspaceKernel;
    bool splitCores, saturates, vectorInOrder, emptyCopyOk, hasSession;
    std::map<std::string, std::vector<std::string>> apis; // to dtypes, rounding modes or "any"
};
struct Options {
    bool autoSync = true;
    bool reverseBlocks = false;
    bool trace = false;
    bool dry = false;            // nothing is computed or moved, so that tensors may be of any size
    bool skipsInfer = false;     // as an aclnn call may
    bool startsTogether = false; // every launch does, whatever its tiling asks for
    int cubeTiling = 0;          // which of the legal tilings GetTiling gives
    // The harsher arithmetic of `opgen test --harsh`.
    int ulpError = 0;
    bool flushSubnormals = false;
    bool saturateFloat = false;
};
extern Soc soc;
extern Options options;

bool Has(const std::string& api, const std::string& variant);
bool Supported(const char* api, Type type, Site site); // reports if not
} // namespace opgen
