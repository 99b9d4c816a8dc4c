// A Matmul object's calls, and its registration.
#pragma once

#if (__NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510) && !defined(ASCENDC_CUBE_ONLY)
#define OPGEN_HAS_CLIENTS true
#else
#define OPGEN_HAS_CLIENTS false
#endif

namespace opgen {
// What the class has on a cube core, and on the vector core that sends it work.
template <typename A, typename B, typename C, typename Bias, const MatmulConfig& config, bool isClient>
class ProductCalls {
protected:
    template <typename Matrix>
    using InGm = AscendC::GlobalTensor<typename Matrix::T>;
    template <typename Matrix>
    using InUb = AscendC::LocalTensor<typename Matrix::T>;
    int id = -1;

public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    bool isRegistered = false;

    void Init(const TCubeTiling* tiling, AscendC::TPipe* = nullptr, OPGEN_SITE)
    {
        const bool isModelled = !A::ibShare && !B::ibShare && IsPlain(config);
        const ProductKind kind{{KindOf<A>(), KindOf<B>(), KindOf<C>(), KindOf<Bias>()},
                               isClient,
                               config.doNorm,
                               config.intrinsicsCheck,
                               config.isNBatch,
                               config.isBiasBatch,
                               isModelled};
        if (tiling != nullptr) {
            id = OpenProduct(kind, *tiling, isRegistered, site);
        }
    }
    void SetSubBlockIdx(uint8_t) {}
    void SetOrgShape(int m, int n, int k, OPGEN_SITE) { SetPitches(id, m, n, k, k, 0, site); }
    void SetOrgShape(int m, int n, int ka, int kb, int pitch = 0, OPGEN_SITE)
    {
        SetPitches(id, m, n, ka, kb, pitch, site);
    }
    void SetSingleShape(int m, int n, int k, OPGEN_SITE) { SetShare(id, m, n, k, site); }
    void SetTail(int m = -1, int n = -1, int k = -1, OPGEN_SITE) { SetShare(id, m, n, k, site); }
    void SetTensorA(const InGm<A>& a, bool turned = false, OPGEN_SITE) { SetMatrix(id, LEFT, a.place, turned, site); }
    void SetTensorA(const InUb<A>& a, bool turned = false, OPGEN_SITE) { SetMatrix(id, LEFT, a.place, turned, site); }
    void SetTensorB(const InGm<B>& b, bool turned = false, OPGEN_SITE) { SetMatrix(id, RIGHT, b.place, turned, site); }
    void SetTensorB(const InUb<B>& b, bool turned = false, OPGEN_SITE) { SetMatrix(id, RIGHT, b.place, turned, site); }
    void SetBias(const InGm<Bias>& bias, OPGEN_SITE) { SetMatrix(id, BIAS, bias.place, false, site); }
    void SetBias(const InUb<Bias>& bias, OPGEN_SITE) { SetMatrix(id, BIAS, bias.place, false, site); }
    void DisableBias(OPGEN_SITE) { DropBias(id, site); }
    void ClearBias(OPGEN_SITE) { DropBias(id, site); }
    void SetHF32(bool on = false, int32_t = 0, OPGEN_SITE) { UseHf32(id, on, site); }
    void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t>& room, OPGEN_SITE)
    {
        SetProductWorkspace(id, room.place, site);
    }
    template <typename T>
    void SetWorkspace(AscendC::GlobalTensor<T>& room, OPGEN_SITE)
    {
        SetProductWorkspace(id, room.place, site);
    }
    template <typename T>
    void SetWorkspace(__gm__ const T* room, int, OPGEN_SITE)
    {
        uint8_t* start = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(room));
        SetProductWorkspace(id, Global{start, start}, site);
    }

    template <bool sync = true>
    bool Iterate(bool adds = false, OPGEN_SITE)
    {
        return NextBlock(id, adds, sync, site);
    }
    template <bool sync = true>
    void GetTensorC(const InGm<C>& c, uint8_t atomic = 0, bool sequential = false, OPGEN_SITE)
    {
        StoreBlock(id, {c.place, atomic, sequential, sync}, site);
    }
    template <bool sync = true>
    void GetTensorC(const InUb<C>& c, uint8_t atomic = 0, bool sequential = false, OPGEN_SITE)
    {
        StoreBlock(id, {c.place, atomic, sequential, sync}, site);
    }
    template <bool sync = true>
    void IterateAll(const InGm<C>& c, uint8_t atomic = 0, bool sequential = false, bool = false, bool isFake = false,
                    OPGEN_SITE)
    {
        if (!isFake) {
            MultiplyShare(id, {c.place, atomic, sequential, sync}, site);
        }
    }
    template <bool sync = true>
    void IterateAll(const InUb<C>& c, uint8_t atomic = 0, OPGEN_SITE)
    {
        MultiplyShare(id, {c.place, atomic, false, sync}, site);
    }
    void End(OPGEN_SITE) { EndProduct(id, site); }
};
} // namespace opgen

namespace AscendC {
template <typename A, typename B, typename C, typename Bias = C, const MatmulConfig& config = CFG_NORM>
class MatmulImpl : public opgen::ProductCalls<A, B, C, Bias, config, false> {
public:
    void SetBatchNum(int32_t left, int32_t right)
    {
        batches = {static_cast<uint32_t>(left), static_cast<uint32_t>(right)};
    }
    template <template <typename> class Tensor>
    void IterateBatch(const Tensor<typename C::T>& c, bool adds, uint8_t atomic, bool sequential, uint32_t leftStep = 0,
                      uint32_t rightStep = 0, uint32_t = 0, OPGEN_SITE)
    {
        const opgen::Output output{c.place, atomic, sequential, true};
        adds ? opgen::NotModelled("this form of Matmul", site) : void();
        opgen::MultiplyBatches(this->id, {batches.left, batches.right, 1, leftStep, rightStep}, &output, site);
    }

private:
    opgen::Batches batches{0, 0};
};

template <typename A, typename B, typename C, typename Bias = C, const MatmulConfig& config = CFG_NORM>
class MatmulClient : public opgen::ProductCalls<A, B, C, Bias, config, true> {
public:
    template <bool sync = true, bool = false, template <typename> class Tensor>
    void IterateBatch(const Tensor<typename C::T>& c, uint32_t left, uint32_t right, bool sequential,
                      uint32_t leftStep = 0, uint32_t rightStep = 0, uint32_t = 0, bool adds = false,
                      uint8_t atomic = 0, OPGEN_SITE)
    {
        const opgen::Output output{c.place, atomic, sequential, sync};
        adds ? opgen::NotModelled("this form of Matmul", site) : void();
        opgen::MultiplyBatches(this->id, {left, right, 1, leftStep, rightStep}, &output, site);
    }
    template <bool sync = true, bool = false>
    void IterateNBatch(uint32_t loops, uint32_t left, uint32_t right, bool, uint32_t leftStep = 0,
                       uint32_t rightStep = 0, uint32_t = 0, OPGEN_SITE)
    {
        opgen::MultiplyBatches(this->id, {left, right, loops, leftStep, rightStep}, nullptr, site);
        sync ? WaitIterateBatch(site) : void();
    }
    void WaitIterateAll(OPGEN_SITE) { opgen::AwaitProducts(site); }
    void WaitIterateBatch(OPGEN_SITE) { opgen::AwaitProducts(site); }
};

template <typename A, typename B, typename C, typename Bias = C, const MatmulConfig& config = CFG_NORM>
using Matmul =
    std::conditional_t<OPGEN_HAS_CLIENTS, MatmulClient<A, B, C, Bias, config>, MatmulImpl<A, B, C, Bias, config>>;
} // namespace AscendC

namespace opgen {
inline void InitEach(Site) {}
template <typename Object>
void InitEach(Site, Object& object)
{
    object.isRegistered = true;
}
template <typename Object, typename... Rest>
void InitEach(Site site, Object& object, const TCubeTiling* tiling, Rest&&... rest)
{
    object.isRegistered = true;
    object.Init(tiling, nullptr, site);
    InitEach(site, rest...);
}

template <typename... Pairs>
bool Register(Site site, AscendC::TPipe*, Pairs&&... pairs)
{
    const bool goesOn = RegisterProducts(!OPGEN_HAS_CLIENTS, (sizeof...(pairs) + 1) / 2, site);
    goesOn ? InitEach(site, pairs...) : void();
    return goesOn;
}
} // namespace opgen

#define REGIST_MATMUL_OBJ(pipe, workspace, ...) \
    if (!opgen::Register(OPGEN_HERE, pipe, __VA_ARGS__)) return
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
