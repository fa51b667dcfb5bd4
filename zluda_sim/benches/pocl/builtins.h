// The part of OpenCL's library that the kernels use, for an AMD GPU.

typedef unsigned uint;

#define get_local_id(dimension) __builtin_amdgcn_workitem_id_x()
#define get_group_id(dimension) __builtin_amdgcn_workgroup_id_x()
#define get_global_id(dimension) (get_group_id(0) * __builtin_amdgcn_workgroup_size_x() + get_local_id(0))

#define barrier(flags)                                                         \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"),                      \
   __builtin_amdgcn_s_barrier(),                                               \
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define atomic_add(place, value) __atomic_fetch_add(place, value, __ATOMIC_RELAXED)

#define fma __builtin_fmaf
#define sqrt __builtin_elementwise_sqrt
#define rotate __builtin_rotateleft32
