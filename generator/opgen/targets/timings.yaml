# The constants of the cost model. Each is [value, basis]. A basis names published timings by their ids in
# benchmarks/published.yaml, or a document, or says "assumed". timings.py explains each constant.
# A SoC has ascend910b's values where its own row gives none, and a chip has its SoC's.

ascend910b:
  is_calibrated: [true, ""]
  launch_us: [2.0, "slice-910b and add-910b-scalar, whose task exceeds the core's time by 2.8 and 0.5; it is weakly known"]
  block_us: [0.03, codebook-1 and codebook-32]
  memory_gb_per_s: [1490, read-910b-large and read-910b-4-passes]
  l2_gb_per_s: [6000, "read-910b-in-l2, less one cold pass"]
  write_back: [1.2, "add-910b-double, add-950-double and gelu-950, which give 1.2, 1.0 and 1.1"]
  copy_rate: [68, L2's bandwidth over 48 cores]
  copy_issue: [21, read-910b-128b]
  row_cycles: [11.5, read-910b-staggered]
  read_latency: [430, "add-910b-scalar: two reads of 8 KiB take 668 cycles"]
  write_latency: [160, "add-910b-scalar: a write of 8 KiB takes 281 cycles"]
  unaligned: [1.28, "read-910b-odd; add-910b-banks shows none at 256 bytes"]
  same_lines: [1.64, read-910b-same]
  vector_start: [22, bank-1 and bank-2]
  two_sources: [1, bank-1]
  bank_conflict: [2, bank-2 and bank-3]
  write_conflict: [1.8, bank-5]
  reduction_start: [60, reduce-3-block]
  ub_access: [11.3, add-910b-scalar]
  gm_access: [50, assumed]
  sync_all: [1000, assumed]
  load_rate: [256, "the guide's L1 to L0A rate"]
  half_macs: [4096, the guide's table for the cube]
  float_macs: [1024, the guide's table for the cube]
  cube_share: [0.78, "cann-bench's gemm baselines at 4096 and 8192 cubed"]
  vector_table:
    - {Exp: [4, 2], Ln: [4, 2], Sqrt: [4, 2], Div: [4, 2], MulAddDst: [2, 2], FusedMulAdd: [2, 2]}
    - the guide's table for vector instructions

Ascend910B4:
  memory_gb_per_s: [670, quant-65536]

ascend910_93: {} # its cores are ascend910b's. Only the bank records may be its own

ascend950:
  launch_us: [1.2, empty-950-1]
  block_us: [0.015, empty-950-32 to empty-950-1024]
  memory_gb_per_s: [1630, read-950-large and read-950-4-passes]
  l2_gb_per_s: [5400, "read-950-in-l2, less one cold pass"]
  copy_rate: [128, "divide-950-1 with add-950-one-core: two reads of 80 KiB take 1,785 cycles, and of 8 KiB 770"]
  read_latency: [600, the same two]
  write_latency: [125, divide-950-1]
  copy_issue: [39, read-950-128b]
  row_cycles: [8.4, read-950-staggered]
  unaligned: [1.02, read-950-odd]
  same_lines: [1.02, read-950-same]
  two_sources: [2, add-950-one-core with add-950-double]
  bank_conflict: [0, "assumed, since two sources already cost 2"]
  write_conflict: [0, assumed]
  ub_access: [10, add-950-scalar]
  float_macs: [256, the guide's table for the cube]
  vector_table:
    - {Exp: [8, 4], Ln: [8, 4], Sqrt: [8, 4], Div: [8, 4], Reciprocal: [8, 4], Rsqrt: [16, 8]}
    - "the guide's table for register instructions; Reciprocal is taken as a Div, and Rsqrt as a Sqrt and a Div"

# No timing of these has been published. A bandwidth of 0 is that of all the cores' copies together.
ascend310b: &unmeasured
  is_calibrated: [false, ""]
  memory_gb_per_s: [0, assumed]
  l2_gb_per_s: [0, assumed]
  write_back: [0, "assumed: a write has paid the whole price already"]
  copy_rate: [17, "the platform file's ddr_rate, whose unit is not documented"]
Ascend310B4: {copy_rate: [8, the same]}
ascend310p: *unmeasured
ascend910: {<<: *unmeasured, copy_rate: [32, the same]}
