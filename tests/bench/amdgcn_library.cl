// The few functions of OpenCL's library that the kernels call, since ROCm's library is not at hand.
#define get_local_id(axis) __builtin_amdgcn_workitem_id_x()
#define get_group_id(axis) __builtin_amdgcn_workgroup_id_x()
#define min(a, b) ((a) < (b) ? (a) : (b))
#define fma(a, b, c) __builtin_elementwise_fma(a, b, c)
#define barrier(flags)                                   \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
  __builtin_amdgcn_s_barrier();                          \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")
