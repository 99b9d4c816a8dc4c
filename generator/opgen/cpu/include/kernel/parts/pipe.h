// TPipe, queues and scratch buffers.
#pragma once

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {
using TEventID = int8_t;
// Each is 4 times the unit that sets it, plus the unit that waits.
enum class HardEvent : uint8_t {
    S_V = 1,
    S_MTE2,
    S_MTE3,
    V_S,
    V_V,
    V_MTE2,
    V_MTE3,
    MTE2_S,
    MTE2_V,
    MTE2_MTE2,
    MTE2_MTE3,
    MTE3_S,
    MTE3_V,
    MTE3_MTE2,
    MTE3_MTE3,
};
} // namespace AscendC

namespace opgen {
constexpr Unit From(AscendC::HardEvent event) { return static_cast<Unit>(static_cast<int>(event) / UNITS); }
constexpr Unit To(AscendC::HardEvent event) { return static_cast<Unit>(static_cast<int>(event) % UNITS); }
constexpr Unit UnitOf(pipe_t pipe)
{
    return pipe == PIPE_S    ? SCALAR :
           pipe == PIPE_V    ? VECTOR :
           pipe == PIPE_MTE2 ? MTE2 :
           pipe == PIPE_MTE3 ? MTE3 :
           pipe == PIPE_ALL  ? EVERY_UNIT :
                               NO_UNIT;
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
