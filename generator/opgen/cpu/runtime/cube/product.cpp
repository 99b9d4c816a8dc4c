// The calls of a Matmul object.
#include "product.h"
#include <algorithm>
#include "../core.h"
#include "../kernel_type.h"
#include "../launch.h"
#include "../memories/regions.h"
#include "../report.h"
#include "../trace.h"
#include "../types.h"

namespace opgen {
namespace {
constexpr int IDLE_OBJECT = -2; // a MatmulImpl does nothing on a vector core

// Null for one that does nothing.
Product* Find(int id, Site site)
{
    lastSite = site;
    if (id != IDLE_OBJECT && (id < 0 || id >= static_cast<int>(core->objects.size()))) {
        Fail("matmul-unregistered", site);
    }
    return id == IDLE_OBJECT ? nullptr : core->objects[id].get();
}

void Start(Product& product, Site site)
{
    CheckStart(product, site);
    core->openProduct = &product;
    product.isFresh = false;
    product.addsBias = product.at[BIAS].has_value();
}

// A client forgets its bias with each order that it sends.
void Finish(Product& product)
{
    if (product.kind.isClient && product.addsBias) {
        product.at[BIAS].reset();
        product.lostBias = true;
    }
    product.addsBias = false;
    product.blocks.clear();
    product.done = 0;
}

// Within a group of `step` columns of blocks, order 0 goes row by row. Order 1 is the same with rows for columns.
std::vector<std::pair<int64_t, int64_t>> BlockOrder(const Product& product)
{
    const TCubeTiling& t = product.tiling;
    const bool byRows = t.iterateOrder == 0;
    const int64_t base = byRows ? t.baseN : t.baseM, size = byRows ? product.n : product.m;
    const int64_t group = base * (byRows ? t.stepN : t.stepM);
    std::vector<std::pair<int64_t, int64_t>> blocks;
    for (int64_t first = 0; first < size; first += group) {
        for (int64_t other = 0; other < (byRows ? product.m : product.n); other += byRows ? t.baseM : t.baseN) {
            for (int64_t own = first; own < std::min(first + group, size); own += base) {
                blocks.emplace_back(byRows ? other : own, byRows ? own : other);
            }
        }
    }
    return blocks;
}

// A matrix in the UB holds just the share.
Window Plain(const Product& p, Role role)
{
    const bool inGm = role == BIAS || p.at[role]->memory == GM;
    const int64_t m = inGm ? p.rows : p.m, n = inGm ? p.cols : p.n;
    const int64_t k = !inGm ? p.k : role == LEFT ? p.ka : p.kb;
    const int64_t row = role == LEFT ? (p.transposed[LEFT] ? m : k) : p.transposed[RIGHT] ? k : n;
    const int64_t step = inGm ? 1 : BLOCK / SizeOf(p.kind.matrices[role].type);
    if (row % step != 0 && soc.arch != 3510) { // only there does an example show how such rows lie
        NotModelled("this form of Matmul", lastSite);
    }
    return {0, (row + step - 1) / step * step};
}

int64_t Padded(const Product& product, int64_t cols)
{
    const MatrixKind& result = product.kind.matrices[RESULT];
    const int64_t step = result.format == MatrixFormat::ND_ALIGN ? BLOCK / SizeOf(result.type) : 1;
    return (cols + step - 1) / step * step;
}

int64_t ResultPitch(const Product& p) { return Padded(p, p.resultPitch > 0 ? p.resultPitch : p.cols); }

// In parts, so that a share of any size takes little memory.
void MultiplyAt(Product& product, const Window (&at)[ROLES], const Output& output, bool isFirst, Site site)
{
    constexpr int64_t PART = 512;
    CheckOutput(product, output, product.n, site);
    for (int64_t row = 0; row < product.m; row += PART) {
        for (int64_t col = 0; col < product.n; col += PART) {
            Sums sums(std::min(PART, product.m - row), std::min(PART, product.n - col));
            AddProduct(product, row, col, sums, at, product.addsBias, site);
            const Window to{at[RESULT].offset + row * at[RESULT].pitch + col, at[RESULT].pitch};
            StoreSums(product, sums, output, to, isFirst && row + col == 0, site);
        }
    }
}

// The matrices of a batch lie one after another, or side by side in longer rows.
Window InBatch(BatchLayout layout, int64_t index, int64_t step, int64_t cols, int64_t b, int64_t heads)
{
    if (layout == BatchLayout::BSNGD || layout == BatchLayout::SBNGD) {
        return {index * cols, (layout == BatchLayout::SBNGD ? b : 1) * heads * cols};
    }
    return {index * step, cols};
}
} // namespace

bool RegisterProducts(bool cubeOnly, int objects, Site site)
{
    lastSite = site;
    InferKernelType(cubeOnly ? KernelType::CUBE_ONLY : KernelType::MIXED_2, site);
    if (soc.splitCores && (CubeCores() == 0 || (!cubeOnly && VectorCores() == 0))) {
        Fail("matmul-kernel-type", site);
    }
    if (objects > 4) {
        Report("parameter-range", site, {"REGIST_MATMUL_OBJ", "count", objects, 4});
    }
    if (CurrentLaunch().workspaceBytes < soc.workspaceHost) {
        Report(cubeOnly ? "matmul-workspace-unused" : "matmul-workspace", site,
               {CurrentLaunch().workspaceBytes, soc.workspaceHost});
    }
    if (!cubeOnly && !core->buffers.empty()) {
        Report("matmul-registered-late", site);
    }
    core->products = cubeOnly ? 0 : objects;
    core->isServing = !cubeOnly && core->isCube;
    return !soc.splitCores || core->isCube == cubeOnly;
}

int OpenProduct(const ProductKind& kind, const TCubeTiling& t, bool isRegistered, Site site)
{
    lastSite = site;
    if (kind.isClient && !isRegistered) {
        Fail("matmul-unregistered", site);
    }
    if (!kind.isClient && soc.splitCores && !RunsCubeCalls(site)) {
        return IDLE_OBJECT;
    }
    Product& product = *core->objects.emplace_back(std::make_shared<Product>());
    product.kind = kind;
    product.tiling = t;
    product.m = t.singleCoreM, product.n = t.singleCoreN, product.k = t.singleCoreK;
    product.rows = t.M, product.cols = t.N, product.ka = t.Ka, product.kb = t.Kb;
    CheckKind(product, site);
    CheckAgainstHost(product, site);
    const uint64_t left = t.baseM * t.baseK * SizeOf(kind.matrices[LEFT].type), right = left / t.baseM * t.baseN;
    const std::pair<MemoryId, uint64_t> taken[] = {{L1, left * t.depthA1 + right * t.depthB1},
                                                   {L0A, left * t.dbL0A},
                                                   {L0B, right * t.dbL0B},
                                                   {L0C, 4 * t.baseM * t.baseN * t.dbL0C}};
    for (const auto& [memory, bytes] : taken) {
        counts.allocated[memory] = std::max(counts.allocated[memory], bytes);
    }
    return core->objects.size() - 1;
}

void SetPitches(int id, int m, int n, int ka, int kb, int ofResult, Site site)
{
    if (Product* product = Find(id, site)) {
        product->rows = m, product->cols = n, product->ka = ka, product->kb = kb, product->resultPitch = ofResult;
    }
}

void SetShare(int id, int m, int n, int k, Site site)
{
    Product* product = Find(id, site);
    if (product == nullptr) {
        return;
    }
    const TCubeTiling& t = product->tiling;
    product->m = m == -1 ? product->m : m, product->n = n == -1 ? product->n : n, product->k = k == -1 ? product->k : k;
    const auto text = [](int64_t a, int64_t b, int64_t c) {
        return std::to_string(a) + " x " + std::to_string(b) + " x " + std::to_string(c);
    };
    if (std::min({product->m, product->n, product->k}) <= 0 || m > t.singleCoreM || n > t.singleCoreN ||
        k > t.singleCoreK) {
        Fail("matmul-tail", site,
             {text(product->m, product->n, product->k), text(t.singleCoreM, t.singleCoreN, t.singleCoreK)});
    }
}

void SetMatrix(int id, Role role, CopyEnd at, bool transposed, Site site)
{
    Product* product = Find(id, site);
    if (product == nullptr) {
        return;
    }
    const MatrixKind& kind = product->kind.matrices[role];
    if (role == BIAS && product->tiling.isBias == 0) {
        Fail("matmul-no-bias", site);
    }
    if (at.memory != kind.memory) {
        Fail("matmul-position", site);
    }
    at.memory == GM ? NoteType(at.global, kind.type, SizeOf(kind.type)) : void();
    if (!product->blocks.empty() && (role != BIAS || product->done == product->blocks.size())) {
        Finish(*product); // a loop of Iterate may end before one returns false
    }
    product->at[role] = at;
    if (role == BIAS) {
        product->lostBias = false;
        return;
    }
    if (transposed != kind.mayTranspose && (transposed || SizeOf(kind.type) != 2)) {
        Fail("matmul-transpose", site,
             {role == LEFT ? "A" : "B", transposed ? "true" : "false", transposed ? "false" : "true"});
    }
    product->transposed[role] = transposed;
    product->isFresh = true;
}

void DropBias(int id, Site site)
{
    if (Product* product = Find(id, site)) {
        product->at[BIAS].reset();
        product->lostBias = false;
    }
}

void SetProductWorkspace(int id, CopyEnd at, Site site)
{
    Product* product = Find(id, site);
    if (product != nullptr && at.memory == GM) {
        product->workspace = at.global;
    } else if (product != nullptr) {
        const uint64_t bytes = at.local.end - at.local.address;
        product->hasLocalWorkspace = bytes >= static_cast<uint64_t>(product->tiling.shareUbSize);
        if (soc.arch != 2002 && !product->kind.isClient) {
            Report("matmul-lacks", site, {"SetLocalWorkspace", soc.name});
        }
    }
}

void UseHf32(int id, bool on, Site site)
{
    if (Product* product = Find(id, site)) {
        product->usesHf32 = on;
        if (on && (!soc.splitCores || product->kind.isClient)) {
            Report("matmul-lacks", site, {soc.splitCores ? "SetHF32 (MIX)" : "SetHF32", soc.name});
        }
    }
}

bool NextBlock(int id, bool adds, bool waits, Site site)
{
    Product* product = Find(id, site);
    if (product == nullptr) {
        return false;
    }
    const TCubeTiling& t = product->tiling;
    if (product->blocks.empty()) {
        if (!waits && soc.arch == 2201 && product->kind.isClient && !product->workspace) {
            Report("matmul-no-workspace", site, {"Iterate<false>"});
        }
        if (!waits && !soc.splitCores) {
            Report("matmul-lacks", site, {"sync = false", soc.name});
        }
        if (!product->kind.isNorm && t.stepM * t.stepN > 1) {
            NotModelled("the order of blocks under CFG_MDL", site);
        }
        Start(*product, site);
        product->blocks = BlockOrder(*product);
        product->done = 0;
    } else if (product->done == product->blocks.size()) {
        Finish(*product);
        return false;
    }
    const auto [row, col] = product->blocks[product->done++];
    Sums fresh(std::min<int64_t>(t.baseM, product->m - row), std::min<int64_t>(t.baseN, product->n - col));
    if (!adds || fresh.rows != product->sums.rows || fresh.cols != product->sums.cols) {
        for (size_t i = 0; adds && i < fresh.values.size(); i++) fresh.Spoil(i, IdOf(site));
        product->sums = std::move(fresh);
    }
    AddProduct(*product, row, col, product->sums, {Plain(*product, LEFT), Plain(*product, RIGHT), {}, {}},
               product->addsBias && !adds, site);
    product->isStored = false;
    return true;
}

void StoreBlock(int id, const Output& output, Site site)
{
    Product* product = Find(id, site);
    if (product == nullptr) {
        return;
    }
    // After one Iterate<false>, each GetTensorC takes the next block.
    const bool movesOn = product->isStored && !output.waits && product->done < product->blocks.size();
    if (movesOn ? !NextBlock(id, false, true, site) : product->done == 0) {
        Fail("matmul-no-block", site);
    }
    const auto [row, col] = product->blocks[product->done - 1];
    const int64_t pitch = ResultPitch(*product),
                  own = soc.arch == 2002 ? product->tiling.baseN : Padded(*product, product->sums.cols);
    CheckOutput(*product, output, product->sums.cols, site);
    const bool isAlone = output.sequential || (!output.waits && output.to.memory == UB); // as the workspace holds it
    StoreSums(*product, product->sums, output, isAlone ? Window{0, own} : Window{row * pitch + col, pitch}, isAlone,
              site);
    product->isStored = true;
}

void MultiplyShare(int id, const Output& output, Site site)
{
    Product* product = Find(id, site);
    if (product == nullptr) {
        return;
    }
    if (output.sequential && (product->m > product->tiling.baseM || product->n > product->tiling.baseN)) {
        NotModelled("this form of Matmul", site);
    }
    Start(*product, site);
    const bool isDense = output.sequential || (output.to.memory == UB && product->resultPitch == 0);
    MultiplyAt(*product,
               {Plain(*product, LEFT),
                Plain(*product, RIGHT),
                {0, isDense ? Padded(*product, product->n) : ResultPitch(*product)},
                {}},
               output, true, site);
    Finish(*product);
}

void MultiplyBatches(int id, const Batches& batches, const Output* given, Site site)
{
    Product* product = Find(id, site);
    if (product == nullptr) {
        return;
    }
    const TCubeTiling& t = product->tiling;
    const MatrixKind* own = product->kind.matrices;
    const BatchLayout layout = own[LEFT].layout;
    const int64_t count = std::max(batches.left, batches.right), m = product->m, n = product->n, k = product->k;
    if (soc.arch == 3002) {
        Fail("matmul-lacks", site, {"IterateBatch", soc.name});
    }
    if (layout == BatchLayout::NONE || !product->kind.isNorm || std::min(batches.left, batches.right) == 0 ||
        count % batches.left + count % batches.right != 0 || (given == nullptr && !product->kind.isNBatch)) {
        Fail("matmul-batches", site);
    }
    if (given == nullptr && !product->workspace) {
        Fail("matmul-no-workspace", site, {"IterateNBatch"});
    }
    const bool foldsGroups = t.CLayoutInfoG < std::max(t.ALayoutInfoG, t.BLayoutInfoG);
    const auto isDense = [&](Role role) { return own[role].layout >= BatchLayout::BNGS1S2; };
    if (foldsGroups || own[LEFT].format != MatrixFormat::ND || own[RIGHT].format != MatrixFormat::ND ||
        (batches.loops > 1 && !(isDense(LEFT) && isDense(RIGHT) && isDense(RESULT)))) {
        NotModelled("this form of Matmul", site);
    }
    Start(*product, site);
    const Output output = given != nullptr ? *given : Output{*product->workspace, 0, false, false};
    for (int64_t i = 0; i < count * batches.loops; i++) {
        const Window at[] = {
            InBatch(layout, i / (count / batches.left), batches.leftStep > 0 ? batches.leftStep : m * k,
                    product->transposed[LEFT] ? m : k, t.ALayoutInfoB, t.ALayoutInfoN * t.ALayoutInfoG),
            InBatch(own[RIGHT].layout, i / (count / batches.right), batches.rightStep > 0 ? batches.rightStep : n * k,
                    product->transposed[RIGHT] ? k : n, t.BLayoutInfoB, t.BLayoutInfoN * t.BLayoutInfoG),
            InBatch(own[RESULT].layout, i, m * Padded(*product, n), Padded(*product, n), t.CLayoutInfoB,
                    t.CLayoutInfoN * t.CLayoutInfoG),
            {product->kind.hasBiasForEach ? i * n : 0, 0},
        };
        MultiplyAt(*product, at, output, i == 0, site);
    }
    Finish(*product);
}

void EndProduct(int id, Site site)
{
    if (Product* product = Find(id, site); product != nullptr && core->openProduct == product) {
        core->openProduct = nullptr;
        Finish(*product);
    }
}
} // namespace opgen
