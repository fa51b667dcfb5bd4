// The few names that the test kernels share.

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned u32;
typedef int i32;
typedef unsigned long u64;
typedef long i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;

// The tests define PROCESSOR as the hexadecimal number in the GPU's name, for the host's build too.
#define RDNA (PROCESSOR < 0x1000 ? 0 : PROCESSOR < 0x1030 ? 1 : PROCESSOR < 0x1100 ? 2 : PROCESSOR < 0x1200 ? 3 : 4)
#define WAVE (RDNA ? 32 : 64)

#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define GLOBAL __attribute__((address_space(1)))
#define LDS __attribute__((address_space(3)))
#define SHARED static LDS __attribute__((loader_uninitialized))

#define THREAD __builtin_amdgcn_workitem_id_x()
#define BLOCK __builtin_amdgcn_workgroup_id_x()
#define BLOCK_SIZE __builtin_amdgcn_workgroup_size_x()
#define INDEX (BLOCK * BLOCK_SIZE + THREAD)

#define BARRIER()                                                              \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"),                      \
   __builtin_amdgcn_s_barrier(),                                               \
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
