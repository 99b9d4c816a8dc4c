# Surviving mutants that can change no result: each reason, with patterns for the changed line. Model-labelled.
# A mutant that opgen catches counts as caught, whatever is written here.
It only changes how many cores share the work, or how long a tile is within the UB. The kernel takes any.:
  - ^const uint64_t (blockLength|tileLength|elementBytes|steps|pitch) =
  - ^blocks = static_cast
  - ^while \((used|blocks) <=? cores && 
  - ^end_ = Least\(steps \* \(GetBlockIdx\(\) - 1\) # core 0 takes it all
  - ^start_ = steps \* GetBlockIdx\(\) \* GetBlockNum\(\) # it survives only where there is one core
  - ^no cut\.groupLength = std::min<uint64_t>\(cut\.groupLength, fitting
  - CutByColumns\(cut, reduced, room, rowsAreNear - 1\) # one row a copy; far rows start at 2^29 elements
  - pitch < MAX_PITCH
  - fitting > MIN_COLUMNS
  - ^no group = std::min\(std::max\(CeilDiv\(results, cores\), MIN_COLUMNS
  - ^2\) / GROUP_ALIGN \* GROUP_ALIGN;
  - ^const uint64_t cores = std::min\(room\.cores, std::max
It chooses between two strategies or loops that are each right for this shape.:
  - ^const uint32_t bypassesL2 =
  - std::min\(cores, cut\.pieces\) >= \d \* cut\.groups
  - ^const bool byRows = lastAxisReduced \|\| layout\.rank == 1
  - ^merges = merges && \(FromEnd\(inputs\[k\], i\) (!= 1\) ==|== 1\) !=) # axes stay apart
  - ^no cut\.strategy = SHARED_ROW
  - tile_\.rows == 1 \|\| \(tile_\.rows <= runs && tile_\.pitch % 64 == 0
  - tiling_->pieces >= 1\) \{
A further turn of the loop is empty.:
  - offset <= end_
  - done <= tile_\.rows
  - i <= shape\.size\(\); i\+\+ # FromEnd gives 1 there, and such an axis is skipped
The field is reserved, or is a gap or a stride that has no second row to apply to.:
  - DataCopyExtParams( bytes)?\(1, count \* sizeof\(\w+\), [01], [01], [01]\)
  - sizeof\(T\) / 32, 1\);
  - 'gmGap = tile\.rows > 1 \? .* : 1;'
  - stride = tile\.rows >= 1 \?
It only adds memory that nothing uses, or moves a buffer to another bank.:
  - GetWorkspaceSizes\((2\)\[0\] = 0|1\)\[0\] = 1);
  - ^no pipe\.InitBuffer\(bankGapBuf_
  - InitBuffer\(mask\d?Buf_, tileLength_ \+ sizeof\(uint8_t\)
  - uint64_t rest\[3\]
The value is replaced before it is read.:
  - ubBytes = [01], sharedBytes = [01];
  - ^uint32_t blocks = 1, key = 0;
It concerns a platform that none of the operator's chips is.:
  - ubBytes < UB_RESERVED
  - ^if \(cores == 1 \|\| ubBytes # it survives only on a SoC of many cores
It asks for all cores at once where there is no need.:
  - sharedBytes >= 0\) \{
At the boundary both branches give the same value, or a later Select replaces it.:
  - CompareScalar\(mask\d?, x2?, 0\.0f, CMPMODE::[LG]E
  - '^return a <= b \? a : b;'
