// Elementwise vector calls, each in its count form and its mask forms.
#pragma once

namespace AscendC {
struct UnaryRepeatParams {
    UnaryRepeatParams() {}
    UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, opgen::U8 dstRepeat, opgen::U8 srcRepeat)
        : dstBlkStride(dstBlock), srcBlkStride(srcBlock), dstRepStride(dstRepeat), srcRepStride(srcRepeat)
    {
    }
    uint16_t dstBlkStride = 1, srcBlkStride = 1;
    opgen::U8 dstRepStride = 8, srcRepStride = 8;
    uint32_t Widest() const { return max(dstRepStride, srcRepStride); } // for the model
};

struct BinaryRepeatParams {
    BinaryRepeatParams() {}
    BinaryRepeatParams(opgen::U8 dstBlock, opgen::U8 aBlock, opgen::U8 bBlock, opgen::U8 dstRepeat, opgen::U8 aRepeat,
                       opgen::U8 bRepeat)
        : dstBlkStride(dstBlock),
          src0BlkStride(aBlock),
          src1BlkStride(bBlock),
          dstRepStride(dstRepeat),
          src0RepStride(aRepeat),
          src1RepStride(bRepeat)
    {
    }
    opgen::U8 dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1, dstRepStride = 8, src0RepStride = 8,
              src1RepStride = 8;
    uint32_t Widest() const { return max(dstRepStride, max(src0RepStride, src1RepStride)); } // for the model
};

struct CopyRepeatParams {
    CopyRepeatParams() {}
    CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat)
    {
    }
    uint16_t dstStride = 1, srcStride = 1, dstRepeatSize = 8, srcRepeatSize = 8;
};
} // namespace AscendC

namespace opgen {
// Either form of a mask parameter: a number of lanes, or two words of bits.
struct Mask {
    Lanes lanes;
    template <typename N, std::enable_if_t<std::is_integral_v<N> || std::is_enum_v<N>, int> = 0>
    Mask(N first) : lanes{Lanes::FIRST, static_cast<int64_t>(first)}
    {
    }
    Mask(const uint64_t* bits) : lanes{Lanes::BITS, 0, {bits[0], bits[1]}} {}
    Lanes Times(int repeats, bool setsMask = true) const
    {
        return {setsMask ? lanes.form : Lanes::REGISTER, lanes.count, {lanes.bits[0], lanes.bits[1]}, repeats};
    }
};

template <typename T>
Operand Of(const AscendC::LocalTensor<T>& tensor, uint32_t blockStride = 1, uint32_t repeatStride = 8)
{
    return {tensor.place, TypeOf<T>(), blockStride, repeatStride};
}
inline Lanes Count(int64_t count) { return {Lanes::COUNT, count}; }

inline VectorCall Unary(const char* api, Lanes lanes, Operand dst, Operand src,
                        const AscendC::UnaryRepeatParams& p = {})
{
    return {api,
            lanes,
            {dst.tensor, dst.type, p.dstBlkStride, p.dstRepStride},
            {{src.tensor, src.type, p.srcBlkStride, p.srcRepStride}},
            1};
}
inline VectorCall Binary(const char* api, Lanes lanes, Operand dst, Operand a, Operand b,
                         const AscendC::BinaryRepeatParams& p = {})
{
    return {
        api,
        lanes,
        {dst.tensor, dst.type, p.dstBlkStride, p.dstRepStride},
        {{a.tensor, a.type, p.src0BlkStride, p.src0RepStride}, {b.tensor, b.type, p.src1BlkStride, p.src1RepStride}},
        2};
}
inline AscendC::UnaryRepeatParams WithoutSecond(const AscendC::BinaryRepeatParams& p)
{
    return {p.dstBlkStride, p.src0BlkStride, p.dstRepStride, p.src0RepStride};
}
template <typename T>
VectorCall WithScalar(VectorCall call, const T& scalar)
{
    call.hasScalar = true;
    call.scalar = BitCast<uint64_t>(scalar);
    return call;
}
template <typename Mode>
VectorCall WithMode(VectorCall call, Mode mode, Operand extra = {})
{
    call.mode = static_cast<int>(mode);
    call.extra = extra;
    return call;
}
} // namespace opgen

#define OPGEN_TENSOR(T) const AscendC::LocalTensor<T>&
#define OPGEN_LIST(...) __VA_ARGS__
// Both forms of a call. `describe` builds its VectorCall from `lanes` and `strides`.
#define OPGEN_FORMS(Name, types, parameters, Strides, describe)                                               \
    template <OPGEN_LIST types, bool setsMask = true>                                                         \
    void Name(OPGEN_LIST parameters, const int32_t& count, OPGEN_SITE)                                        \
    {                                                                                                         \
        using namespace opgen;                                                                                \
        const Lanes lanes = Count(count);                                                                     \
        const Strides strides;                                                                                \
        Vector(describe, site);                                                                               \
    }                                                                                                         \
    template <OPGEN_LIST types, bool setsMask = true>                                                         \
    void Name(OPGEN_LIST parameters, opgen::Mask mask, opgen::U8 repeats, const Strides& strides, OPGEN_SITE) \
    {                                                                                                         \
        using namespace opgen;                                                                                \
        OPGEN_FITS(8, "repeatTimes", repeats);                                                                \
        OPGEN_FITS(8, "RepStride", strides.Widest());                                                         \
        const Lanes lanes = mask.Times(repeats, setsMask);                                                    \
        Vector(describe, site);                                                                               \
    }
#define OPGEN_UNARY(Name)                                                                          \
    OPGEN_FORMS(Name, (typename T), (OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src), UnaryRepeatParams, \
                Unary(#Name, lanes, Of(dst), Of(src), strides))
#define OPGEN_BINARY(Name)                                                                                           \
    OPGEN_FORMS(Name, (typename T), (OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) a, OPGEN_TENSOR(T) b), BinaryRepeatParams, \
                Binary(#Name, lanes, Of(dst), Of(a), Of(b), strides))
#define OPGEN_WITH_SCALAR(Name)                                                                                     \
    OPGEN_FORMS(Name, (typename T), (OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, const T& scalar), UnaryRepeatParams, \
                WithScalar(Unary(#Name, lanes, Of(dst), Of(src), strides), scalar))
#define OPGEN_COMPARE_SCALAR(Name)                                                                                  \
    OPGEN_FORMS(Name, (typename T, typename U), (OPGEN_TENSOR(U) dst, OPGEN_TENSOR(T) src, T scalar, CMPMODE mode), \
                UnaryRepeatParams,                                                                                  \
                WithMode(WithScalar(Unary("CompareScalar", lanes, Of(dst), Of(src), strides), scalar), mode))

namespace AscendC {
OPGEN_UNARY(Exp)
OPGEN_UNARY(Ln)
OPGEN_UNARY(Abs)
OPGEN_UNARY(Reciprocal)
OPGEN_UNARY(Sqrt)
OPGEN_UNARY(Rsqrt)
OPGEN_UNARY(Relu)
OPGEN_UNARY(Not)
OPGEN_BINARY(Add)
OPGEN_BINARY(Sub)
OPGEN_BINARY(Mul)
OPGEN_BINARY(Div)
OPGEN_BINARY(Max)
OPGEN_BINARY(Min)
OPGEN_BINARY(And)
OPGEN_BINARY(Or)
OPGEN_BINARY(FusedMulAdd)
OPGEN_BINARY(AddRelu)
OPGEN_BINARY(SubRelu)
OPGEN_WITH_SCALAR(Adds)
OPGEN_WITH_SCALAR(Muls)
OPGEN_WITH_SCALAR(Maxs)
OPGEN_WITH_SCALAR(Mins)
OPGEN_WITH_SCALAR(LeakyRelu)
OPGEN_WITH_SCALAR(ShiftLeft)
OPGEN_WITH_SCALAR(ShiftRight)
OPGEN_COMPARE_SCALAR(CompareScalar)
OPGEN_COMPARE_SCALAR(Compares)

OPGEN_FORMS(Axpy, (typename T, typename U), (OPGEN_TENSOR(T) dst, OPGEN_TENSOR(U) src, const U& scalar),
            UnaryRepeatParams, WithScalar(Unary("Axpy", lanes, Of(dst), Of(src), strides), scalar))
OPGEN_FORMS(MulAddDst, (typename T, typename U), (OPGEN_TENSOR(T) dst, OPGEN_TENSOR(U) a, OPGEN_TENSOR(U) b),
            BinaryRepeatParams, Binary("MulAddDst", lanes, Of(dst), Of(a), Of(b), strides))
OPGEN_FORMS(Cast, (typename T, typename U), (OPGEN_TENSOR(T) dst, OPGEN_TENSOR(U) src, const RoundMode& mode),
            UnaryRepeatParams, WithMode(Unary("Cast", lanes, Of(dst), Of(src), strides), mode))
OPGEN_FORMS(Compare, (typename T, typename U),
            (OPGEN_TENSOR(U) dst, OPGEN_TENSOR(T) a, OPGEN_TENSOR(T) b, CMPMODE mode), BinaryRepeatParams,
            WithMode(Binary("Compare", lanes, Of(dst), Of(a), Of(b), strides), mode))
OPGEN_FORMS(Select, (typename T, typename U),
            (OPGEN_TENSOR(T) dst, OPGEN_TENSOR(U) bits, OPGEN_TENSOR(T) a, OPGEN_TENSOR(T) b, SELMODE mode),
            BinaryRepeatParams, WithMode(Binary("Select", lanes, Of(dst), Of(a), Of(b), strides), mode, Of(bits)))
OPGEN_FORMS(Select, (typename T, typename U),
            (OPGEN_TENSOR(T) dst, OPGEN_TENSOR(U) bits, OPGEN_TENSOR(T) a, T scalar, SELMODE mode), BinaryRepeatParams,
            WithMode(WithScalar(Unary("Select", lanes, Of(dst), Of(a), WithoutSecond(strides)), scalar), mode,
                     Of(bits)))

template <typename T, bool = true>
void Compare(OPGEN_TENSOR(T), OPGEN_TENSOR(T), CMPMODE, opgen::Mask, const BinaryRepeatParams&, OPGEN_SITE)
{
    opgen::NotModelled("Compare into the mask register", site);
}
template <typename T, SELMODE, typename U>
void Select(OPGEN_TENSOR(T), OPGEN_TENSOR(U), OPGEN_TENSOR(T), uint8_t, const BinaryRepeatParams&, OPGEN_SITE)
{
    opgen::NotModelled("Select from the mask register", site);
}

template <typename T>
void Duplicate(OPGEN_TENSOR(T) dst, const T& scalar, const int32_t& count, OPGEN_SITE)
{
    opgen::Vector(opgen::WithScalar({"Duplicate", opgen::Count(count), opgen::Of(dst)}, scalar), site);
}
template <typename T, bool setsMask = true>
void Duplicate(OPGEN_TENSOR(T) dst, const T& scalar, opgen::Mask mask, opgen::U8 repeats, uint16_t blockStride,
               opgen::U8 repeatStride, OPGEN_SITE)
{
    OPGEN_FITS(8, "repeatTimes", repeats);
    OPGEN_FITS(8, "dstRepeatStride", repeatStride);
    opgen::Vector(opgen::WithScalar(
                      {"Duplicate", mask.Times(repeats, setsMask), opgen::Of(dst, blockStride, repeatStride)}, scalar),
                  site);
}
template <typename T, bool setsMask = true>
void Copy(OPGEN_TENSOR(T) dst, OPGEN_TENSOR(T) src, opgen::Mask mask, opgen::U8 repeats, const CopyRepeatParams& p,
          OPGEN_SITE)
{
    OPGEN_FITS(8, "repeatTimes", repeats);
    opgen::Vector({"Copy",
                   mask.Times(repeats, setsMask),
                   opgen::Of(dst, p.dstStride, p.dstRepeatSize),
                   {opgen::Of(src, p.srcStride, p.srcRepeatSize)},
                   1},
                  site);
}

inline void SetMaskCount(OPGEN_SITE) { opgen::SetMaskCounts(true, site); }
inline void SetMaskNorm(OPGEN_SITE) { opgen::SetMaskCounts(false, site); }
inline void ResetMask() { opgen::SetMask(~0ull, ~0ull); }
template <typename T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low)
{
    opgen::SetMask(high, low);
}
template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t length)
{
    const auto first = [](int lanes) { return lanes >= 64 ? ~0ull : lanes <= 0 ? 0 : (1ull << lanes) - 1; };
    mode == MaskMode::COUNTER ? opgen::SetMask(0, length) : opgen::SetMask(first(length - 64), first(length));
}
struct AscendCUtils {
    template <typename T, bool sets = true, typename... Lanes>
    static void SetMask(Lanes... lanes)
    {
        if (sets) SetVectorMask<T>(lanes...);
    }
};
inline void SetDeqScale(half scale) { opgen::SetDeqScale(scale); }
} // namespace AscendC
