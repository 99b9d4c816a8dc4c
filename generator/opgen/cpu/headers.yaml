# The model's header that stands in for each of CANN's, by the side that may include it.
# {} stands for each of the library's maths headers.
kernel:
  kernel/kernel_operator.h:
    - kernel_operator.h
    - kernel_operator_intf.h
    - kernel_operator_dump_tensor_intf.h
    - kernel_operator_dump_tensor_intf_impl.h
    - kernel_operator_list_tensor_intf.h
    - kernel_tiling/kernel_tiling.h
    - kernel_tensor.h
    - kernel_tpipe.h
    - kernel_utils.h
    - kernel_log.h
    - kernel_type.h
    - kernel_basic_intf.h
    - kernel_vec_intf.h
    - basic_api/kernel_basic_intf.h
    - basic_api/kernel_operator_list_tensor_intf.h
    - adv_api/pad/broadcast.h
    - lib/pad/broadcast.h
    - adv_api/math/{}.h
    - lib/math/{}.h
    - adv_api/math/cumsum.h
    - lib/math/cumsum.h
    - adv_api/sort/topk.h
    - lib/sort/topk.h
  kernel/matmul.h:
    - lib/matmul_intf.h
    - lib/matmul/matmul.h
    - lib/matmul/matmul_intf.h
    - adv_api/matmul_intf.h
    - adv_api/matmul/matmul.h
    - adv_api/matmul/matmul_intf.h
  kernel/repository.h: [op_kernel/math_util.h, op_kernel/platform_util.h]
  model/template_keys.h: &keys
    - graph/c_types.h
    - ascendc/host_api/tiling/template_argument.h
    - tiling/template_argument.h
host:
  model/template_keys.h: *keys
  model/library_tilings.h: [kernel_tiling/kernel_tiling.h]
  host/cann_host.h:
    - register/op_def.h
    - register/op_def_registry.h
    - register/op_impl_registry.h
    - register/tilingdata_base.h
    - tiling/platform/platform_ascendc.h
    - tiling/tiling_api.h
    - lib/matmul/matmul_tiling.h
    - lib/matmul/bmm_tiling.h
    - adv_api/matmul/matmul_tiling.h
    - adv_api/matmul/bmm_tiling.h
    - platform/platform_ascendc.h
    - platform/soc_spec.h
    - graph/types.h
    - graph/utils/type_utils.h
    - exe_graph/runtime/infer_datatype_context.h
    - exe_graph/runtime/infer_shape_context.h
    - exe_graph/runtime/shape.h
    - exe_graph/runtime/storage_shape.h
    - exe_graph/runtime/tiling_context.h
    - exe_graph/runtime/tiling_parse_context.h
    - securec.h
  host/std_names.h: [platform/platform_info.h, platform/platform_infos_def.h]
  host/repository.h:
    - log/log.h
    - op_common/log/log.h
    - util/math_util.h
    - util/platform_util.h
    - util/shape_util.h
    - op_host/util/math_util.h
    - op_host/util/platform_util.h
    - op_host/util/shape_util.h
    - op_common/op_host/util/math_util.h
    - op_common/op_host/util/platform_util.h
    - op_common/op_host/util/shape_util.h
    - op_host/tiling_util.h
    - op_host/tiling_base_util.h
    - op_host/tiling_base_class.h
    - op_common/op_host/tiling_base_class.h
    - infershape_broadcast_util.h
    - infershape_elewise_util.h
    - infershape_reduce_util.h
    - op_host/infershape_reduce_util.h
    - op_host/infershape_broadcast_util.h
    - op_host/infershape_elewise_util.h
example:
  api/acl.h:
    - acl/acl.h
    - acl/acl_base.h
    - acl/acl_mdl.h
    - acl/acl_rt.h
    - aclnn/acl_meta.h
    - aclnn/aclnn_base.h
  api/array_ops.h: [array_ops.h]
  api/ge.h:
    - ge_api.h
    - ge_api_types.h
    - ge_error_codes.h
    - ge_ir_build.h
    - graph.h
    - tensor.h
    - types.h
    - ge/ge_api.h
    - ge/ge_api_types.h
    - ge/ge_ir_build.h
    - graph/graph.h
    - graph/operator.h
    - graph/operator_reg.h
    - graph/tensor.h
    - graph/types.h
ut:
  ut/tikicpulib.h: [tikicpulib.h]
  ut/data_utils.h: [data_utils.h]
  ut/cases.h:
    - any_value.h
    - infershape_case_executor.h
    - infershape_context_faker.h
    - tiling_case_executor.h
    - tiling_context_faker.h
  ut/registry.h: [base/registry/op_impl_space_registry_v2.h]
