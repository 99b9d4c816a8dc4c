# In the order to fill them. `function` is a pattern for the function's name, and `steps` are what `opgen hint` says.
fields:
  title: The tiling data
  prompt: Declare what the host must tell the kernel, such as the number of elements and the length of a tile.
  steps:
    - The kernel cannot see shapes. It knows only the fields that you declare here.
    - In a macro definition, a field is TILING_DATA_FIELD_DEF(uint32_t, name);. In a struct, it is a plain member.
    - Three lengths are usually enough, those of the whole tensor, of one core's share and of one tile.
tiling:
  title: TilingFunc
  function: TilingFunc
  prompt: Read the shape, divide the elements among cores and tiles, and fill in the tiling data.
  steps:
    - context->GetInputShape(0)->GetStorageShape().GetShapeSize() is the number of elements. It may be 0 or 1.
    - Round each core's share up to whole 32-byte blocks, and give what is left to the last core.
    - Choose a tile so that all its buffers fit the UB, however large the tensor is.
    - Call SetBlockDim with at least 1. With macro tiling, end with SaveToBuffer and SetDataSize.
init:
  title: Init
  function: Init
  prompt: Find this core's share, point each GlobalTensor at its memory, and give each queue its buffers.
  steps:
    - GetBlockIdx() says which core this is. The last core's share may be shorter.
    - Call SetGlobalBuffer on each GlobalTensor, with its GM_ADDR cast to a __gm__ pointer.
    - Call pipe.InitBuffer for each queue and TBuf. It takes bytes, not elements.
process:
  title: Process
  function: Process
  prompt: Loop over this core's tiles, and copy in, compute and copy out each one.
  steps:
    - Step through the share a tile at a time, and call CopyIn, Compute and CopyOut in turn.
    - The last tile holds only what is left. Pass its own length.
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
