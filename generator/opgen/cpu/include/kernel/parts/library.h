// The high-level library. runtime/library/ has each call's footprint and arithmetic.
#pragma once

// A maths function may be given scratch, a count, both or neither.
#define OPGEN_MATH_FORMS(Name, parameters, describe)                                                                 \
    template <typename T, auto... options>                                                                           \
    void Name(OPGEN_TENSOR(T) dst, OPGEN_LIST parameters, OPGEN_TENSOR(uint8_t) scratch, uint32_t count, OPGEN_SITE) \
    {                                                                                                                \
        using namespace opgen;                                                                                       \
        Maths(WithMode(describe, 0, Of(scratch)), site);                                                             \
    }                                                                                                                \
    template <typename T, auto... options>                                                                           \
    void Name(OPGEN_TENSOR(T) dst, OPGEN_LIST parameters, uint32_t count, OPGEN_SITE)                                \
    {                                                                                                                \
        using namespace opgen;                                                                                       \
        Maths(describe, site);                                                                                       \
    }                                                                                                                \
    template <typename T, auto... options>                                                                           \
    void Name(OPGEN_TENSOR(T) dst, OPGEN_LIST parameters, OPGEN_TENSOR(uint8_t) scratch = {}, OPGEN_SITE)            \
    {                                                                                                                \
        using namespace opgen;                                                                                       \
        const uint32_t count = a.GetSize();                                                                          \
        Maths(WithMode(describe, 0, Of(scratch)), site);                                                             \
    }
#define OPGEN_MATH(Name) OPGEN_MATH_FORMS(Name, (OPGEN_TENSOR(T) a), Unary(#Name, Count(count), Of(dst), Of(a)))
#define OPGEN_MATH_OF_TWO(Name) \
    OPGEN_MATH_FORMS(Name, (OPGEN_TENSOR(T) a, OPGEN_TENSOR(T) b), Binary(#Name, Count(count), Of(dst), Of(a), Of(b)))

namespace AscendC {
OPGEN_MATH(Tanh)
OPGEN_MATH(Sinh)
OPGEN_MATH(Cosh)
OPGEN_MATH(Sin)
OPGEN_MATH(Cos)
OPGEN_MATH(Tan)
OPGEN_MATH(Asin)
OPGEN_MATH(Acos)
OPGEN_MATH(Atan)
OPGEN_MATH(Asinh)
OPGEN_MATH(Acosh)
OPGEN_MATH(Atanh)
OPGEN_MATH(Erf)
OPGEN_MATH(Erfc)
OPGEN_MATH(Log)
OPGEN_MATH(Log2)
OPGEN_MATH(Log10)
OPGEN_MATH(Floor)
OPGEN_MATH(Ceil)
OPGEN_MATH(Round)
OPGEN_MATH(Trunc)
OPGEN_MATH(Frac)
OPGEN_MATH(Sign)
OPGEN_MATH(Lgamma)
OPGEN_MATH(Sigmoid)
OPGEN_MATH(Gelu)
OPGEN_MATH(Silu)
OPGEN_MATH_OF_TWO(Power)
OPGEN_MATH_OF_TWO(Fmod)
OPGEN_MATH_OF_TWO(Xor)
OPGEN_MATH_FORMS(Power, (OPGEN_TENSOR(T) a, const T& b), WithScalar(Unary("Power", Count(count), Of(dst), Of(a)), b))
OPGEN_MATH_FORMS(Power, (const T& b, OPGEN_TENSOR(T) a),
                 WithScalar(Unary("Power.of_scalar", Count(count), Of(dst), Of(a)), b))

template <typename T>
void ArithProgression(OPGEN_TENSOR(T) dst, T first, T step, int32_t count, OPGEN_SITE)
{
    CreateVecIndex(dst, T(0), count, site);
    PipeBarrier<PIPE_V>(site);
    Muls(dst, dst, step, count, site);
    PipeBarrier<PIPE_V>(site);
    Adds(dst, dst, first, count, site);
}
template <typename T>
void Arange(OPGEN_TENSOR(T) dst, T first, T step, int32_t count, OPGEN_SITE)
{
    ArithProgression(dst, first, step, count, site);
}

template <typename T, bool = false>
void Swish(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, uint32_t count, const T& beta, OPGEN_SITE)
{
    opgen::Maths(opgen::WithScalar(opgen::Unary("Swish", opgen::Count(count), opgen::Of(dst), opgen::Of(src)), beta),
                 site);
}

template <typename T, int32_t rank, int32_t axis, bool reusesSource = false>
void Broadcast(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, const uint32_t* to, const uint32_t* from,
               OPGEN_TENSOR(uint8_t) scratch = {}, OPGEN_SITE)
{
    static_assert(rank == 1 || rank == 2, "Broadcast takes one or two dimensions");
    const opgen::Matrix target{dst.place, rank == 2 ? to[0] : 1, to[rank - 1]};
    const opgen::Matrix source{src.place, rank == 2 ? from[0] : 1, from[rank - 1]};
    opgen::Broadcast(opgen::TypeOf<T>(), target, source, scratch.place, site);
}
template <typename T, int32_t rank, int32_t axis, bool reusesSource = false>
void BroadCast(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, const uint32_t* to, const uint32_t* from,
               OPGEN_TENSOR(uint8_t) scratch = {}, OPGEN_SITE)
{
    Broadcast<T, rank, axis>(dst, src, to, from, scratch, site);
}

template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, T value, OPGEN_SITE)
{
    opgen::FillGlobal(dst.place, count, sizeof(T), &value, site);
}
template <typename T>
void Fill(const GlobalTensor<T>& dst, uint64_t count, T value, OPGEN_SITE)
{
    InitGlobalMemory(dst, count, value, site);
}
template <typename T>
void InitOutput(GlobalTensor<T> dst, uint32_t count, T value = 0, OPGEN_SITE)
{
    InitGlobalMemory(dst, count, value, site);
}
} // namespace AscendC
