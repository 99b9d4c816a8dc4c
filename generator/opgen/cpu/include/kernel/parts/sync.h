// Barriers, flags, and what orders cores.
#pragma once

namespace AscendC {
template <pipe_t pipe>
void PipeBarrier(OPGEN_SITE)
{
    opgen::Barrier(opgen::UnitOf(pipe), site);
}

#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510
inline void Barrier() {} // it holds back the compiler, and orders no unit
#endif

template <HardEvent event>
void SetFlag(int32_t id, OPGEN_SITE)
{
    opgen::Flag(true, opgen::From(event), opgen::To(event), id, site);
}
template <HardEvent event>
void WaitFlag(int32_t id, OPGEN_SITE)
{
    opgen::Flag(false, opgen::From(event), opgen::To(event), id, site);
}

template <pipe_t from, pipe_t to>
struct TQueSync {
    void SetFlag(TEventID id, OPGEN_SITE) { opgen::Flag(true, opgen::UnitOf(from), opgen::UnitOf(to), id, site); }
    void WaitFlag(TEventID id, OPGEN_SITE) { opgen::Flag(false, opgen::UnitOf(from), opgen::UnitOf(to), id, site); }
};

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(uint16_t id, OPGEN_SITE)
{
    opgen::SetCrossFlag(mode, opgen::UnitOf(pipe), id, site);
}
template <uint8_t mode = 0, pipe_t = PIPE_S>
void CrossCoreWaitFlag(uint16_t id, OPGEN_SITE)
{
    opgen::WaitCrossFlag(mode, id, site);
}

template <bool vectorCoresOnly = true>
void SyncAll(OPGEN_SITE)
{
    opgen::SyncAll(vectorCoresOnly, site);
}
template <bool vectorCoresOnly = true>
void SyncAll(const GlobalTensor<int32_t>& marks, const LocalTensor<int32_t>&, int32_t = 0, OPGEN_SITE)
{
    opgen::SyncAllByMarks(marks.place, site);
}

template <typename T, CacheLine lines, DcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& at, OPGEN_SITE)
{
    opgen::Require("DataCacheCleanAndInvalid", site);
    opgen::FlushDataCache(lines == CacheLine::SINGLE_CACHE_LINE ? at.place.at : nullptr);
}

template <typename T>
void SetAtomicAdd(OPGEN_SITE)
{
    opgen::SetAtomic('+', opgen::TypeOf<T>(), site);
}
template <typename T>
void SetAtomicMax(OPGEN_SITE)
{
    opgen::SetAtomic('>', opgen::TypeOf<T>(), site);
}
template <typename T>
void SetAtomicMin(OPGEN_SITE)
{
    opgen::SetAtomic('<', opgen::TypeOf<T>(), site);
}
inline void SetAtomicNone(OPGEN_SITE) { opgen::SetAtomic(0, opgen::Type::Other, site); }
inline void DisableDmaAtomic(OPGEN_SITE) { SetAtomicNone(site); }
} // namespace AscendC

// The compiler's own spellings.
inline void pipe_barrier(pipe_t pipe, OPGEN_SITE) { opgen::CompilersBarrier(opgen::UnitOf(pipe), site); }
inline void set_flag(pipe_t from, pipe_t to, int id, OPGEN_SITE)
{
    opgen::Flag(true, opgen::UnitOf(from), opgen::UnitOf(to), id, site);
}
inline void wait_flag(pipe_t from, pipe_t to, int id, OPGEN_SITE)
{
    opgen::Flag(false, opgen::UnitOf(from), opgen::UnitOf(to), id, site);
}
