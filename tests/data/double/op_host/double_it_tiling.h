#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(DoubleItTiling)
TILING_DATA_FIELD_DEF(uint32_t, size);
TILING_DATA_FIELD_DEF(uint32_t, share)
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(DoubleIt, DoubleItTiling)
}
