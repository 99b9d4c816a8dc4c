# Timings that others measured on devices and published, by their source. None is ours.
# `run` gives published.asc its kernel, blocks and numbers. `task_us` has the launch in it, and `loop_us` has not.
# `times` scales a run on a part of the data. A row with no `run` is only the basis of a constant: its kernel is not
# described well enough to write again. The source of the reduce rows names no chip. add-950-double and
# -bypass have tiles 3% shorter than published, which took UB that is usually reserved.

"asc-devkit: examples/01_simd_cpp_api/05_best_practices/00_vector_compute/add_high_performance/README.md":
  add-910b-scalar: {chip: Ascend910B1, run: scalar 1 524288 4096 1 0 0, task_us: 1239689.1, times: 128}
  add-910b-double: {chip: Ascend910B1, run: add 48 67108864 16384 2 0 0, task_us: 264.02}
  add-910b-bypass: {chip: Ascend910B1, run: add 48 67108864 16384 2 1 0, task_us: 187.68}
  add-910b-banks: {chip: Ascend910B1, run: add 48 67108864 16256 2 1 256, task_us: 184.52}
  add-950-scalar: {chip: Ascend950PR_9589, run: scalar 1 524288 4096 1 0 0, task_us: 1228475.435, times: 128}
  add-950-one-core: {chip: Ascend950PR_9589, run: add 1 67108864 4096 1 0 0, task_us: 8924.021}
  add-950-small: {chip: Ascend950PR_9589, run: add 64 67108864 4096 1 0 0, task_us: 310.489}
  add-950-large: {chip: Ascend950PR_9589, run: add 64 67108864 21760 1 0 0, task_us: 251.684}
  add-950-double: {chip: Ascend950PR_9589, run: add 64 67108864 21120 2 0 0, task_us: 247.665}
  add-950-bypass: {chip: Ascend950PR_9589, run: add 64 67108864 21120 2 1 0, task_us: 182.04}

"asc-devkit: examples/02_simd_c_api/02_features/03_c_api/01_data_movement/00_set_l2_cache_mode/README.md":
  add-950-c-double: {chip: Ascend950PR_9589, run: add 64 67108864 20992 2 0 0, task_us: 240.01}
  add-950-c-bypass: {chip: Ascend950PR_9589, run: add 64 67108864 20992 2 1 0, task_us: 172.996}
  read-950-c-4-passes: {chip: Ascend950PR_9589, run: read 64 12288 12288 64 1024 4 1 0, task_us: 690.38}
  read-950-c-in-l2: {chip: Ascend950PR_9589, run: read 64 12288 12288 64 1024 4 4 0, task_us: 350.95}

"asc-devkit: examples/01_simd_cpp_api/05_best_practices/04_memory_access/data_copy/README.md":
  read-910b-128b: {chip: Ascend910B1, run: read 48 12288 12288 1 64 1 1 0, task_us: 564.84}
  read-910b-large: {chip: Ascend910B1, run: read 48 12288 12288 64 1024 1 1 0, task_us: 215.82}
  read-910b-odd: {chip: Ascend910B1, run: read 48 12288 12287 64 1024 1 1 0, task_us: 275.3}
  read-910b-4-passes: {chip: Ascend910B1, run: read 48 12288 12288 64 1024 4 1 0, task_us: 828.06}
  read-910b-in-l2: {chip: Ascend910B1, run: read 48 12288 12288 64 1024 4 4 0, task_us: 365.74}
  read-910b-same: {chip: Ascend910B1, run: read 48 6144 512 128 64 1 1 1, task_us: 539.42}
  read-910b-staggered: {chip: Ascend910B1, run: read 48 6144 512 128 64 1 1 2, task_us: 328.88}
  read-950-128b: {chip: Ascend950PR_9589, run: read 64 12288 12288 1 64 1 1 0, task_us: 884.06}
  read-950-short-rows: {chip: Ascend950PR_9589, run: read 64 12288 12288 64 64 1 1 0, task_us: 208.64}
  read-950-large: {chip: Ascend950PR_9589, run: read 64 12288 12288 64 1024 1 1 0, task_us: 188.52}
  read-950-odd: {chip: Ascend950PR_9589, run: read 64 12288 12287 64 1024 1 1 0, task_us: 192.07}
  read-950-4-passes: {chip: Ascend950PR_9589, run: read 64 12288 12288 64 1024 4 1 0, task_us: 741.58}
  read-950-in-l2: {chip: Ascend950PR_9589, run: read 64 12288 12288 64 1024 4 4 0, task_us: 354.95}
  read-950-same: {chip: Ascend950PR_9589, run: read 64 8192 512 128 64 1 1 1, task_us: 342.29}
  read-950-staggered: {chip: Ascend950PR_9589, run: read 64 8192 512 128 64 1 1 2, task_us: 335.64}

"asc-devkit: examples/01_simd_cpp_api/05_best_practices/04_memory_access/bank_conflict_ub/README.md":
  bank-1: {chip: Ascend910B2, run: banks 1 131072 0 65792 1 8, loop_us: 47.8}
  bank-2: {chip: Ascend910B2, run: banks 1 65536 0 16384 1 8, loop_us: 83.34}
  bank-3: {chip: Ascend910B2, run: banks 1 82176 0 65536 1 8, loop_us: 83.34}
  bank-4: {chip: Ascend910B2, run: banks 1 16384 0 65792 1 8, loop_us: 47.78}
  bank-5: {chip: Ascend910B2, run: banks 1 16416 0 65792 1 8, loop_us: 75.02}
  bank-6: {chip: Ascend910B2, run: banks 1 65792 0 65792 1 8, loop_us: 47.8}
  bank-7: {chip: Ascend910B2, run: banks 1 65792 0 65792 0 1, loop_us: 71.68}
  bank-8: {chip: Ascend910B2, run: banks 1 65792 0 65792 0 8, loop_us: 47.78}

"asc-devkit: docs/zh/guide/算子实践参考/SIMD算子性能优化/矢量计算/选择低延迟指令-优化归约操作性能.md":
  reduce-2-whole: {chip: Ascend910B1, run: sums 1 0 2, loop_us: 13}
  reduce-3-block: {chip: Ascend910B1, run: sums 1 3 0, loop_us: 13.94}
  reduce-block-whole: {chip: Ascend910B1, run: sums 1 1 1, loop_us: 8.44}

"asc-devkit: examples/01_simd_cpp_api/05_best_practices/02_reg_compute/gelu_high_performance/README.md":
  gelu-950: {chip: Ascend950PR_9589, run: gelu 64 67108864 8192 2, task_us: 351.525}

"asc-devkit: examples/01_simd_cpp_api/03_basic_api/02_reg_vector_compute/trait/README.md":
  divide-950-1: {chip: Ascend950PR_9589, task_us: 58.168}

"asc-devkit: examples/03_simt_api/03_best_practices/01_execution_conf_optimizations/grid_dim_config/README.md":
  empty-950-1: {chip: Ascend950PR_9589, run: empty 1, task_us: 1.221}
  empty-950-32: {chip: Ascend950PR_9589, run: empty 32, task_us: 1.557}
  empty-950-64: {chip: Ascend950PR_9589, run: empty 64, task_us: 2.173}
  empty-950-128: {chip: Ascend950PR_9589, run: empty 128, task_us: 3.141}
  empty-950-1024: {chip: Ascend950PR_9589, run: empty 1024, task_us: 16.422}

"ops-math: experimental/math/acos_grad_v2/README.md":
  acos-grad-fp16: {chip: Ascend910B1, run: acos 48 1048576 6912 2, warm: true, task_us: 7.9}

"ops-nn: experimental/quant/turbo_quant_compress_latent/README.md":
  codebook-1: {chip: Ascend910B4, task_us: 4.38}
  codebook-32: {chip: Ascend910B4, task_us: 5.32}
  quant-65536: {chip: Ascend910B4, task_us: 124.76}

"cann-learning-hub: skills/examples/as_strided/docs/perf/round_001/summary.txt":
  slice-910b: {chip: Ascend910B3, task_us: 12.924}
