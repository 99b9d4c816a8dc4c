// TPipe, queues and scratch buffers.
#pragma once

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {
using TEventID = int8_t;
// In octal: the unit that sets it, and then the one that waits.
// clang-format off
enum class HardEvent : uint8_t {
    S_V = 001, S_MTE2 = 002, S_MTE3 = 003,
    V_S = 010, V_V = 011, V_MTE2 = 012, V_MTE3 = 013, V_MTE1 = 014, V_M = 015,
    MTE2_S = 020, MTE2_V = 021, MTE2_MTE2 = 022, MTE2_MTE3 = 023, MTE2_MTE1 = 024,
    MTE2_M = 025, MTE2_FIX = 026,
    MTE3_S = 030, MTE3_V = 031, MTE3_MTE2 = 032, MTE3_MTE3 = 033, MTE3_MTE1 = 034,
    MTE1_V = 041, MTE1_MTE2 = 042, MTE1_MTE3 = 043, MTE1_M = 045, MTE1_FIX = 046,
    M_S = 050, M_V = 051, M_MTE2 = 052, M_MTE1 = 054, M_FIX = 056,
    FIX_S = 060, FIX_MTE2 = 062, FIX_MTE3 = 063, FIX_MTE1 = 064, FIX_M = 065, FIX_FIX = 066,
};
// clang-format on
} // namespace AscendC

namespace opgen {
constexpr Unit From(AscendC::HardEvent event) { return static_cast<Unit>(static_cast<int>(event) / 8); }
constexpr Unit To(AscendC::HardEvent event) { return static_cast<Unit>(static_cast<int>(event) % 8); }
constexpr Unit UnitOf(pipe_t pipe)
{
    constexpr Unit BY_PIPE[] = {SCALAR, VECTOR, CUBE, MTE1, MTE2, MTE3, EVERY_UNIT, FIX};
    return BY_PIPE[pipe];
}
} // namespace opgen

namespace AscendC {
template <TPosition from, TPosition to, int32_t depth, auto mask = 0>
class TQueBind {
public:
    template <typename T>
    LocalTensor<T> AllocTensor(OPGEN_SITE)
    {
        return LocalTensor<T>(opgen::Alloc(id, site));
    }
    template <typename T>
    void AllocTensor(LocalTensor<T>& tensor, OPGEN_SITE)
    {
        tensor = AllocTensor<T>(site);
    }
    template <typename T>
    bool EnQue(const LocalTensor<T>& tensor, OPGEN_SITE)
    {
        return EnQue<from, to>(tensor, site);
    }
    template <TPosition source, TPosition target, typename T>
    bool EnQue(const LocalTensor<T>& tensor, OPGEN_SITE)
    {
        opgen::EnQue(id, tensor.place, opgen::Producer(source, target), site);
        return true;
    }
    template <typename T>
    LocalTensor<T> DeQue(OPGEN_SITE)
    {
        return DeQue<from, to, T>(site);
    }
    template <TPosition source, TPosition target, typename T>
    LocalTensor<T> DeQue(OPGEN_SITE)
    {
        return LocalTensor<T>(opgen::DeQue(id, opgen::Consumer(source, target), site));
    }
    template <typename T>
    void DeQue(LocalTensor<T>& tensor, OPGEN_SITE)
    {
        tensor = DeQue<T>(site);
    }
    template <typename T>
    void FreeTensor(LocalTensor<T>& tensor, OPGEN_SITE)
    {
        opgen::Free(id, tensor.place, site);
    }
    int32_t GetTensorCountInQue() { return opgen::Queued(id); }
    bool HasTensorInQue() { return opgen::Queued(id) > 0; }
    bool VacantInQue() { return opgen::Queued(id) < depth; }
    bool HasIdleBuffer() { return opgen::Idle(id) > 0; }
    void FreeAllEvent() {}

    int id = -1;
};

template <TPosition at, int32_t depth, auto mask = 0>
class TQue : public TQueBind<at == TPosition::VECIN ? TPosition::GM : at, at == TPosition::VECOUT ? TPosition::GM : at,
                             depth, mask> {};

template <TPosition from, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<from, TPosition::TSCM, depth, mask>;

template <TPosition at = TPosition::VECCALC>
class TBuf {
public:
    template <typename T>
    LocalTensor<T> Get()
    {
        return LocalTensor<T>(place);
    }
    template <typename T>
    LocalTensor<T> Get(uint32_t count, OPGEN_SITE)
    {
        return GetWithOffset<T>(count, 0, site);
    }
    template <typename T>
    LocalTensor<T> GetWithOffset(uint32_t count, uint32_t byteOffset, OPGEN_SITE)
    {
        return LocalTensor<T>(opgen::Slice(place, byteOffset, uint64_t{count} * sizeof(T), site));
    }
    // A TBuf has these too, and they do nothing.
    template <typename T>
    LocalTensor<T> AllocTensor()
    {
        return Get<T>();
    }
    template <typename T>
    void FreeTensor(LocalTensor<T>&)
    {
    }

    opgen::Local place;
};

class TPipe {
public:
    TPipe(OPGEN_SITE) { opgen::OpenPipe(this, site); }
    ~TPipe() { Destroy(); }
    template <TPosition from, TPosition to, int32_t depth, auto mask>
    bool InitBuffer(TQueBind<from, to, depth, mask>& queue, uint8_t buffers, uint32_t bytes, OPGEN_SITE)
    {
        queue.id = opgen::InitQueue(opgen::MemoryBetween(from, to), opgen::Producer(from, to),
                                    opgen::Consumer(from, to), depth, buffers, bytes, site);
        return true;
    }
    template <TPosition at>
    bool InitBuffer(TBuf<at>& buffer, uint32_t bytes, OPGEN_SITE)
    {
        buffer.place = opgen::InitScratch(opgen::MemoryAt(at), bytes, site);
        return true;
    }
    void Init(OPGEN_SITE) { opgen::OpenPipe(this, site); }
    void Reset() { opgen::ResetPipe(); }
    void Destroy() { opgen::ClosePipe(this); }
    TEventID FetchEventID(HardEvent event) { return opgen::EventId(opgen::From(event), opgen::To(event), false); }
    template <HardEvent event>
    TEventID FetchEventID()
    {
        return FetchEventID(event);
    }
    template <HardEvent event>
    TEventID AllocEventID()
    {
        return opgen::EventId(opgen::From(event), opgen::To(event), true);
    }
    template <HardEvent event>
    void ReleaseEventID(TEventID id)
    {
        opgen::ReleaseEventId(opgen::From(event), opgen::To(event), id);
    }
};

template <typename T, TPosition at>
bool PopStackBuffer(LocalTensor<T>& tensor)
{
    tensor = LocalTensor<T>(opgen::FreeSpace(opgen::MemoryOrUb(at)));
    return true;
}
} // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return static_cast<AscendC::TPipe*>(opgen::CurrentPipe()); }
namespace AscendC {
using ::GetTPipePtr;
}
