// What a Matmul object may be, and may be asked for.
#include <algorithm>
#include "../core.h"
#include "../report.h"
#include "../types.h"
#include "product.h"
#include "tiling.h"

namespace opgen {
namespace {
const char* const ROLE_NAMES[] = {"A", "B", "C", "bias"};
constexpr int64_t LONG_ROW = 65535;

bool IsModelled(Role role, const MatrixKind& matrix)
{
    const MatrixFormat other = role == RESULT ? MatrixFormat::ND_ALIGN : MatrixFormat::NZ;
    const bool isVector = role == LEFT && matrix.format == MatrixFormat::VECTOR;
    return (matrix.memory == GM || matrix.memory == UB) && matrix.type != Type::Other &&
           (matrix.format == MatrixFormat::ND || matrix.format == other || isVector);
}

// The first thing that the host told its tiling class otherwise, or null.
const char* Difference(const Product& product, const CubeWish& wish, bool& changesValues)
{
    const MatrixKind* own = product.kind.matrices;
    changesValues = true;
    for (const Role role : {LEFT, RIGHT}) {
        if (SizeOf(static_cast<Type>(wish.matrices[role].type)) != SizeOf(own[role].type)) {
            return role == LEFT ? "SetAType" : "SetBType";
        }
        if (SizeOf(own[role].type) != 2 && wish.matrices[role].transposed != own[role].mayTranspose) {
            return role == LEFT ? "SetAType (isTrans)" : "SetBType (isTrans)";
        }
    }
    changesValues = false;
    const char* const CALLS[] = {"SetAType", "SetBType", "SetCType", "SetBiasType"};
    for (int role = LEFT; role < (product.tiling.isBias ? ROLES : BIAS); role++) {
        const CubeWish::Matrix& asked = wish.matrices[role];
        if (static_cast<Type>(asked.type) != own[role].type || asked.isNz != (own[role].format == MatrixFormat::NZ) ||
            (asked.transposed && !own[role].mayTranspose)) {
            return CALLS[role];
        }
    }
    return nullptr;
}
} // namespace

void CheckKind(const Product& product, Site site)
{
    const MatrixKind* own = product.kind.matrices;
    const bool hasBias = product.tiling.isBias != 0;
    const Type in = own[LEFT].type, out = own[RESULT].type;
    if (soc.arch == 1001) {
        Fail("no-such-call", site, {"Matmul", soc.name});
    }
    const bool quantises = IsFloat(in) != IsFloat(out) || SizeOf(out) == 1 || in != own[RIGHT].type;
    for (int role = LEFT; role < (hasBias ? ROLES : BIAS); role++) {
        if (soc.arch == 3002 && own[role].memory != GM) {
            Fail("matmul-lacks", site, {std::string(ROLE_NAMES[role]) + " outside GM", soc.name});
        }
        if (!product.kind.isModelled || !IsModelled(static_cast<Role>(role), own[role]) || quantises) {
            NotModelled("this form of Matmul", site);
        }
    }
    const std::string row = std::string("Matmul.") + NameOf(in);
    if (!Has(row, NameOf(out)) || (hasBias && !Has(row + ".bias", NameOf(own[BIAS].type)))) {
        const std::string bias = hasBias ? std::string(" + ") + NameOf(own[BIAS].type) : "";
        Fail("matmul-lacks", site,
             {std::string(NameOf(in)) + " x " + NameOf(in) + bias + " -> " + NameOf(out), soc.name});
    }
    if ((soc.arch == 3002 && !product.kind.isNorm) || (soc.arch == 2002 && in == Type::I8 && own[LEFT].mayTranspose)) {
        Report("matmul-lacks", site, {soc.arch == 3002 ? "CFG_MDL" : "int8 ISTRANS (A)", soc.name});
    }
    if (const char* why = WhyIllegal(product.tiling, SizeOf(in))) {
        Fail("matmul-tiling", site, {why});
    }
}

void CheckAgainstHost(const Product& product, Site site)
{
    const std::vector<CubeWish> wishes = WishesFor(product.tiling);
    bool changesValues = false;
    const auto agrees = [&](const CubeWish& wish) { return Difference(product, wish, changesValues) == nullptr; };
    if (!wishes.empty() && std::none_of(wishes.begin(), wishes.end(), agrees)) {
        const char* call = Difference(product, wishes[0], changesValues);
        Report(changesValues ? "matmul-host-differs" : "matmul-host-unlike", site, {call});
    }
    const auto hasTemplate = [&](const CubeWish& wish) { return wish.isNorm == product.kind.isNorm; };
    if (!wishes.empty() && std::none_of(wishes.begin(), wishes.end(), hasTemplate)) {
        Report("matmul-template", site, {product.kind.isNorm ? "Norm" : "MDL", product.kind.isNorm ? 0 : 1});
    }
}

void CheckStart(const Product& product, Site site)
{
    // One fresh matrix will do: CANN's matmul_server_impl.h keeps the other unless the message sets it.
    if (!product.at[LEFT] || !product.at[RIGHT] || !product.isFresh) {
        Fail("matmul-stale", site);
    }
    if (core->openProduct != nullptr && core->openProduct != &product) {
        Report("matmul-not-ended", site);
    }
    if (product.lostBias) {
        Report("matmul-bias-dropped", site);
    }
    if (soc.arch == 2002 && !product.hasLocalWorkspace) {
        Report("matmul-no-local-workspace", site);
    }
    const int64_t pitches[] = {product.transposed[LEFT] ? product.rows : product.ka,
                               product.transposed[RIGHT] ? product.kb : product.cols};
    for (const Role role : {LEFT, RIGHT}) {
        const bool isExcused = soc.arch == 3510 || (soc.arch == 2201 && product.kind.takesLongRows);
        if (pitches[role] >= LONG_ROW && product.kind.matrices[role].format == MatrixFormat::ND && !isExcused) {
            Report("matmul-long-rows", site, {ROLE_NAMES[role], pitches[role]});
        }
    }
}

void CheckOutput(const Product& product, const Output& output, int64_t cols, Site site)
{
    const MatrixKind& result = product.kind.matrices[RESULT];
    const bool needsBlocks = soc.arch == 2002 || (soc.arch == 3510 && output.to.memory == UB);
    if (needsBlocks && result.format == MatrixFormat::ND && cols * SizeOf(result.type) % BLOCK != 0) {
        Report("matmul-ragged-rows", site, {cols * SizeOf(result.type), soc.name});
    }
    if (soc.arch == 3002 && (output.sequential || output.to.memory != GM)) {
        Report("matmul-lacks", site, {output.sequential ? "enSequentialWrite" : "C outside GM", soc.name});
    }
    if (!output.waits && !soc.splitCores) {
        Report("matmul-lacks", site, {"sync = false", soc.name});
    }
}
} // namespace opgen
