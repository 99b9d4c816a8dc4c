# In the order to fill them. `function` is a pattern for the function's name, and `steps` are what `opgen hint` says.
# `on_cube` has the prompt and steps for an operator with a Matmul.
fields:
  title: The tiling data
  prompt: Declare what the host must tell the kernel, such as the number of elements and the length of a tile.
  steps:
    - The kernel cannot see shapes. It knows only the fields that you declare here.
    - In a macro definition, a field is TILING_DATA_FIELD_DEF(uint32_t, name);. In a struct, it is a plain member.
    - Three lengths are usually enough, those of the whole tensor, of one core's share and of one tile.
  on_cube:
    prompt: Declare what the host must tell the kernel, such as a TCubeTiling and the sizes of the matrices.
    steps:
      - In a macro definition, write TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);. In a struct, it is a plain member.
      - Add M, N and K, and the number of cores that take tiles.
cube:
  title: TileCube
  function: TileCube
  prompt: Describe the matrices to a Matmul tiling class, and have it fill in the TCubeTiling.
  steps:
    - Make a MatmulApiTiling from the platform. Call SetAType, SetBType, SetCType and SetBiasType as the kernel has them.
    - SetOrgShape takes the whole M, N and K, in that order. SetShape takes those of one tile.
    - Call EnableBias if there is one, and SetMatmulConfigParams(0) for the kernel's Norm template.
    - GetTiling returns 0 on success. It fails for a size of 0.
tiling:
  title: TilingFunc
  function: TilingFunc
  prompt: Read the shape, divide the elements among cores and tiles, and fill in the tiling data.
  steps:
    - context->GetInputShape(0)->GetStorageShape().GetShapeSize() is the number of elements. It may be 0 or 1.
    - Round each core's share up to whole 32-byte blocks, and give what is left to the last core.
    - Choose a tile so that all its buffers fit the UB, however large the tensor is.
    - Call SetBlockDim with at least 1. With macro tiling, end with SaveToBuffer and SetDataSize.
  on_cube:
    prompt: Read M, N and K from the shapes, tile the cube, and set the block dim and the workspace.
    steps:
      - A is M x K and B is K x N. Read them with context->GetInputShape(i)->GetStorageShape().GetDim(axis).
      - Call TileCube. On ascend910b a block is one cube core and two vector cores, so two tiles can share a block.
      - The workspace is GetLibApiWorkSpaceSize() and what you need yourself.
init:
  title: Init
  function: Init
  prompt: Find this core's share, point each GlobalTensor at its memory, and give each queue its buffers.
  steps:
    - GetBlockIdx() says which core this is. The last core's share may be shorter.
    - Call SetGlobalBuffer on each GlobalTensor, with its GM_ADDR cast to a __gm__ pointer.
    - Call pipe.InitBuffer for each queue and TBuf. It takes bytes, not elements.
  on_cube:
    prompt: Point each GlobalTensor at its memory, and give each queue its buffers.
    steps:
      - Call SetGlobalBuffer on each GlobalTensor, with its GM_ADDR cast to a __gm__ pointer.
      - Call pipe.InitBuffer for each queue and TBuf. It takes bytes, not elements.
process:
  title: Process
  function: Process
  prompt: Loop over this core's tiles, and copy in, compute and copy out each one.
  steps:
    - Step through the share a tile at a time, and call CopyIn, Compute and CopyOut in turn.
    - The last tile holds only what is left. Pass its own length.
  on_cube:
    prompt: Loop over this core's tiles of the result, multiply each, and apply any epilogue.
    steps:
      - Start at the tile GetBlockIdx(), and step by the number of cores that take tiles.
      - The last row and the last column of tiles hold only what is left. Pass their own sizes.
      - Before the vector unit reads the sums from GM, call PipeBarrier<PIPE_ALL>. After the last tile, call End.
multiply:
  title: Multiply
  function: Multiply\w*
  prompt: Have the Matmul object compute one tile of the result.
  steps:
    - The tile at (row, col) starts at row * K in A, at col in B and the bias, and at row * N + col in C.
    - Call SetTensorA, SetTensorB and any SetBias before each product.
    - SetTail gives this tile's own sizes, and IterateAll writes it to GM.
    - With Iterate and GetTensorC, the order of the blocks depends on the tiling. IterateAll places them for you.
copyin:
  title: CopyIn
  function: CopyIn
  prompt: Bring one tile of each input from GM into its queue.
  steps:
    - For each input, call AllocTensor, copy into that tensor, and call EnQue.
    - DataCopy moves whole 32-byte blocks. For a tail, round the count up or use DataCopyPad.
compute:
  title: Compute
  function: \w*Compute
  prompt: Take a tile from each input queue, compute the formula with vector calls, and queue the result.
  steps:
    - DeQue each input, and AllocTensor each output.
    - Write one vector call for each step of the formula. Keep intermediate values in a TBuf.
    - For fp16, Cast to float first and back at the end. Reciprocal is only an estimate, so use Div.
    - EnQue each output, and FreeTensor each input.
copyout:
  title: CopyOut
  function: CopyOut
  prompt: Take the finished tile from each output queue, and store it to GM.
  steps:
    - For each output, call DeQue, copy to GM, and call FreeTensor.
    - Store exactly the tile's elements. DataCopyPad can; without it, store the last few with SetValue.
entry:
  title: The entry
  prompt: Get the tiling data, make the kernel object, and call Init and Process.
  steps:
    - GET_TILING_DATA(tilingData, tiling) gives the fields. With a struct, REGISTER_TILING_DEFAULT comes first.
    - Make one TPipe and the kernel object. DTYPE_X is the type of the input x.
    - Call Init, and then Process.
  on_cube:
    prompt: Get the tiling data, register the Matmul object, and call Init and Process.
    steps:
      - GET_TILING_DATA(tilingData, tiling) gives the fields. With a struct, REGISTER_TILING_DEFAULT comes first.
      - Call REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), object, &its tiling) on every core, before any InitBuffer.
      - Call Init, and then Process.
