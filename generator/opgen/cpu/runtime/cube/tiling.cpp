// GetTiling. The library's own choices cannot be known, so each value of options.cubeTiling gives another legal one:
// 0 is the plainest, 1 holds several columns of blocks in L1, 2 goes the other way with uneven shares, 3 leaves cores
// idle.
#include "tiling.h"
#include <algorithm>
#include <array>
#include <tuple>
#include "../report.h"
#include "../operator.h"
#include "../soc.h"
#include "../types.h"

namespace opgen {
namespace {
enum Variant { PLAIN, GROUPED, UNEVEN, IDLE };
using Share = std::array<int64_t, 3>;
std::vector<std::pair<CubeWish, TCubeTiling>> madeTilings;

int64_t Pieces(int64_t size, int64_t each) { return (size + each - 1) / each; }
int64_t Rounded(int64_t size, int64_t step) { return Pieces(size, step) * step; }
int64_t Or(int64_t given, int64_t usual) { return given > 0 ? given : usual; }
int64_t WidthOf(const CubeWish& wish, Role role) { return SizeOf(static_cast<Type>(wish.matrices[role].type)); }
int64_t Used(const Share& part, const Share& share)
{
    return Pieces(part[0], share[0]) * Pieces(part[1], share[1]) * Pieces(part[2], share[2]);
}

int64_t ShareOf(const CubeWish& wish, int axis, int64_t size, int64_t pieces)
{
    const CubeWish::Matrix &own = wish.matrices[axis % 2], &result = wish.matrices[RESULT];
    const bool inBlocks = axis == 2 || own.isNz || result.isNz || (axis == 1 && (!result.inGm || !soc.splitCores));
    const int64_t step =
        Or(wish.shareStep[axis], inBlocks && pieces > 1 ? std::max<int64_t>(16, BLOCK / WidthOf(wish, LEFT)) : 1);
    return Or(wish.share[axis], std::max<int64_t>(Rounded(Pieces(size, pieces), step), axis == 2 ? 1 : 16));
}

bool Allows(const CubeWish& wish, const Share& share)
{
    for (int axis = 0; axis < 2; axis++) {
        if (wish.base[axis] > Rounded(share[axis], 16) || share[axis] < wish.leastShare[axis] ||
            share[axis] > Or(wish.mostShare[axis], INT32_MAX)) {
            return false;
        }
    }
    return true;
}

// The ways to divide the work that a library would weigh, the most even first.
std::vector<Share> Divisions(const CubeWish& wish, const Share& part)
{
    const int64_t cores = Or(wish.cores, soc.cores),
                  layers = wish.splitsDepth && cores > 1 && options.cubeTiling % 2 ? 2 : 1;
    std::vector<Share> found;
    int64_t most = 0, mostOfAny = 0;
    for (int64_t down = 1; down * layers <= cores; down++) {
        for (int64_t across = 1; down * across * layers <= cores; across++) {
            const Share share{ShareOf(wish, 0, part[0], down), ShareOf(wish, 1, part[1], across),
                              ShareOf(wish, 2, part[2], layers)};
            mostOfAny = std::max(mostOfAny, Used(part, share));
            if (Allows(wish, share)) {
                found.push_back(share);
                most = std::max(most, Used(part, share));
            }
        }
    }
    const auto keep = [&](auto test) {
        if (std::any_of(found.begin(), found.end(), test)) {
            found.erase(std::remove_if(found.begin(), found.end(), [&](const Share& s) { return !test(s); }),
                        found.end());
        }
    };
    const int64_t blocks = Pieces(part[0], 128) * Pieces(part[1], 128);
    const int64_t wanted = options.cubeTiling == IDLE ? std::min(blocks, most) : most;
    keep([&](const Share& s) { return 4 * Used(part, s) >= 3 * wanted; });
    keep([&](const Share& s) { return s[0] % Or(wish.base[0], 1) == 0 && s[1] % Or(wish.base[1], 1) == 0; });
    const auto rank = [&](const Share& s) {
        return std::make_tuple(part[0] % s[0] + part[1] % s[1] > 0, -Used(part, s), (s[0] | s[1]) % 16 > 0, s[0] + s[1],
                               s[0]);
    };
    std::stable_sort(found.begin(), found.end(), [&](const Share& a, const Share& b) { return rank(a) < rank(b); });
    return most == 1 && mostOfAny > 1 && wish.base[0] > 0 ? std::vector<Share>() : found; // as the library does
}

void ChooseBlocks(const CubeWish& wish, TCubeTiling& t)
{
    const int64_t width = WidthOf(wish, LEFT), depthStep = std::max<int64_t>(16, BLOCK / width);
    const bool isOdd = options.cubeTiling >= UNEVEN;
    int64_t area = std::min<int64_t>(Or(wish.l0c, soc.l0c), soc.l0c) / 4;
    area = wish.matrices[RESULT].inGm ? area : std::min<int64_t>(area, Or(wish.ub, soc.ubReported) / 12);
    const auto pick = [&](int axis, int64_t share, int64_t usual, int64_t step) {
        const int64_t size = std::min(
            {Rounded(share, step), std::max(usual / step * step, step), Or(wish.mostBase[axis], usual + step)});
        return Or(wish.base[axis], std::max<int64_t>(size, Rounded(std::max(wish.leastBase[axis], 0), step)));
    };
    t.baseM = pick(0, t.singleCoreM, std::min<int64_t>(isOdd ? 80 : 128, area / Or(wish.base[1], 16)), 16);
    t.baseN = pick(1, t.singleCoreN, std::min<int64_t>(isOdd ? 96 : 256, area / t.baseM), depthStep);
    const int64_t row = std::max(t.baseM, t.baseN) * width;
    t.baseK = pick(2, t.singleCoreK, soc.l0ab / 2 / row, depthStep);
    t.dbL0A = t.dbL0B = 2 * row * t.baseK <= static_cast<int64_t>(soc.l0ab) ? 2 : 1;
    t.dbL0C = t.stepM = t.stepN = t.stepKa = t.stepKb = 1;

    // Several blocks of one matrix stay in L1 only if they do so for the whole of K.
    t.iterateOrder = wish.order >= 0 ? wish.order : options.cubeTiling >= UNEVEN;
    const bool holdsRight = t.iterateOrder == 0;
    const int64_t own = holdsRight ? t.baseN : t.baseM, other = holdsRight ? t.baseM : t.baseN;
    const int64_t room = std::min<int64_t>(Or(wish.l1, soc.l1), soc.l1) - 2 * other * t.baseK * width - 4 * t.baseN;
    const int64_t held = std::min(room / (own * Rounded(t.singleCoreK, t.baseK) * width),
                                  Pieces(holdsRight ? t.singleCoreN : t.singleCoreM, own));
    if (held > 1 && options.cubeTiling % 2 == 1) {
        (holdsRight ? t.stepN : t.stepM) = options.cubeTiling == GROUPED ? held : 2;
        (holdsRight ? t.stepKb : t.stepKa) = Pieces(t.singleCoreK, t.baseK);
    }
    t.depthA1 = t.stepM * t.stepKa;
    t.depthB1 = t.stepN * t.stepKb;
    t.shareL1Size = (t.depthA1 * t.baseM + t.depthB1 * t.baseN) * t.baseK * width;
    t.shareL0CSize = t.baseM * t.baseN * 4;
    t.transLength = soc.arch == 2002 ? t.shareL0CSize / 2 : 0;
    t.shareUbSize = 2 * t.transLength;
}
} // namespace

const char* WhyIllegal(const TCubeTiling& t, uint32_t size)
{
    const auto over = [](int64_t bytes, uint64_t room) { return bytes > static_cast<int64_t>(room); };
    const int64_t left = int64_t{t.baseM} * t.baseK * size, right = int64_t{t.baseN} * t.baseK * size;
    return std::min({t.M, t.N, t.Ka, t.Kb}) <= 0                        ? "M, N, Ka, Kb" :
           std::min({t.singleCoreM, t.singleCoreN, t.singleCoreK}) <= 0 ? "singleCoreM, singleCoreN, singleCoreK" :
           std::min({t.baseM, t.baseN, t.baseK}) <= 0 || (t.baseM | t.baseN) % 16 != 0 ? "baseM, baseN, baseK" :
           std::min({t.stepM, t.stepN, t.depthA1, t.depthB1}) <= 0              ? "stepM, stepN, depthA1, depthB1" :
           over(left * std::max(t.dbL0A, 1), soc.l0ab)                          ? "baseM * baseK * dbL0A (L0A)" :
           over(right * std::max(t.dbL0B, 1), soc.l0ab)                         ? "baseN * baseK * dbL0B (L0B)" :
           over(int64_t{4} * t.baseM * t.baseN * std::max(t.dbL0C, 1), soc.l0c) ? "baseM * baseN * dbL0C (L0C)" :
           over(left * t.depthA1 + right * t.depthB1 + (t.isBias ? 2 * t.baseN : 0), soc.l1) ? "depthA1, depthB1 (L1)" :
                                                                                               nullptr;
}

bool ChooseCubeTiling(const CubeWish& wish, TCubeTiling& t)
{
    soc.name.empty() ? StartProgram() : void(); // a main may tile before aclInit
    Share part;
    for (int axis = 0; axis < 3; axis++) {
        part[axis] = wish.part[axis] == -1 ? wish.whole[axis] : wish.part[axis];
        if (part[axis] <= 0 || wish.whole[axis] == 0) {
            return false;
        }
    }
    const std::vector<Share> shares =
        wish.divides ? Divisions(wish, part) : std::vector<Share>(Allows(wish, part), part);
    if (shares.empty()) {
        return false;
    }
    const auto isIdler = [&](const Share& a, const Share& b) { return Used(part, a) < Used(part, b); };
    const Share share = options.cubeTiling == UNEVEN ? shares.back() :
                        options.cubeTiling == IDLE   ? *std::min_element(shares.begin(), shares.end(), isIdler) :
                                                       shares.front();
    t = wish.given;
    t.M = Or(wish.whole[0], part[0]), t.N = Or(wish.whole[1], part[1]), t.Ka = Or(wish.whole[2], part[2]);
    t.Kb = Or(wish.kb, t.Ka);
    t.singleCoreM = share[0], t.singleCoreN = share[1], t.singleCoreK = share[2];
    t.usedCoreNum = std::min(Used(part, share), Or(wish.cores, soc.cores));
    t.batchM = t.batchN = t.singleBatchM = t.singleBatchN = 1;
    ChooseBlocks(wish, t);
    if (WhyIllegal(t, WidthOf(wish, LEFT)) != nullptr) {
        return false;
    }
    madeTilings.emplace_back(wish, t);
    std::string fields = "\"splitsK\":" + std::to_string(wish.splitsDepth) +
                         ",\"transposeA\":" + std::to_string(wish.matrices[LEFT].transposed) +
                         ",\"transposeB\":" + std::to_string(wish.matrices[RIGHT].transposed) +
                         ",\"width\":" + std::to_string(WidthOf(wish, LEFT));
#define OPGEN_FIELD(name) fields += ",\"" #name "\":" + std::to_string(t.name);
    OPGEN_CUBE_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD
    Emit("{\"cube_tiling\":{" + fields + "}}");
    return true;
}

std::vector<CubeWish> WishesFor(const TCubeTiling& t)
{
    std::vector<CubeWish> found;
    for (const auto& [wish, made] : madeTilings) {
        if (std::tie(made.M, made.N, made.Ka, made.baseM, made.baseN, made.baseK) ==
            std::tie(t.M, t.N, t.Ka, t.baseM, t.baseN, t.baseK)) {
            found.push_back(wish);
        }
    }
    return found;
}
} // namespace opgen
