#include "kernel_operator.h"
using namespace AscendC;
// file hook

extern "C" __global__ __aicore__ void double_it(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    GET_TILING_DATA(data, tiling);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    TBuf<TPosition::VECCALC> spare;
    pipe.InitBuffer(in, 2, 1024);
    pipe.InitBuffer(out, 2, 1024);
    pipe.InitBuffer(spare, 1024);
    GlobalTensor<DTYPE_X> source, target;
    source.SetGlobalBuffer((__gm__ DTYPE_X*)x);
    target.SetGlobalBuffer((__gm__ DTYPE_X*)y);
    const uint32_t begin = data.share * GetBlockIdx();
    const uint32_t end = min(begin + data.share, data.size);
    LocalTensor<float> t = spare.Get<float>();
    for (uint32_t at = begin; at < end; at += 256) {
        const uint32_t n = min(end - at, 256u);
        const DataCopyExtParams bytes(1, n * sizeof(float), 0, 0, 0);
        LocalTensor<float> a = in.AllocTensor<float>();
        DataCopyPad(a, source[at], bytes, {});
        in.EnQue(a);
        a = in.DeQue<float>();
        LocalTensor<float> b = out.AllocTensor<float>();
        Add(b, a, a, n);
        out.EnQue(b);
        in.FreeTensor(a);
        b = out.DeQue<float>();
        DataCopyPad(target[at], b, bytes);
        out.FreeTensor(b);
    }
    // end hook
}
