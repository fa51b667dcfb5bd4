// One kernel for each corner of CUDA's device headers. Never run: it only makes nvcc write their PTX.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>

#include <cassert>
#include <cstdio>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/semaphore>

namespace cg = cooperative_groups;

// A kernel that stores an expression of `a`, `b` and `c`.
#define KERNEL(NAME, TYPE, ...)                                  \
  __global__ void NAME(TYPE* data) {                             \
    TYPE* mine = data + 3 * threadIdx.x;                         \
    [[maybe_unused]] TYPE a = mine[0], b = mine[1], c = mine[2]; \
    *mine = __VA_ARGS__;                                         \
  }
#define MATH(NAME, ...)                    \
  KERNEL(NAME##_float, float, __VA_ARGS__) \
  KERNEL(NAME##_double, double, __VA_ARGS__)

MATH(trigonometry, sin(a) + cos(b) + tan(c) + sinpi(a))
MATH(inverse_trigonometry, asin(a) + acos(b) + atan2(b, c))
MATH(hyperbolic, sinh(a) + tanh(b) + acosh(c))
MATH(exponentials, exp(a) + expm1(b) + log(c) + log1p(a) + pow(b, c))
MATH(roots, sqrt(a) + rsqrt(b) + cbrt(c) + hypot(a, b) / c)
MATH(remainders, fmod(a, b) + remainder(b, c) + round(a) + nextafter(a, c))
MATH(error_functions, erf(a) + erfc(b) + erfinv(c) + normcdf(a))
MATH(gamma, tgamma(a) + lgamma(b))
MATH(bessel, j0(a) + y1(b) + cyl_bessel_i0(c))

KERNEL(rounded_float, float,
       __fadd_ru(a, b) + __fmul_rd(b, c) + __fdiv_rz(a, c) + __fsqrt_ru(a) + __frcp_rd(b) +
           __fmaf_rz(a, b, c) + __saturatef(a))
KERNEL(rounded_double, double,
       __dadd_ru(a, b) + __dmul_rd(b, c) + __ddiv_rz(a, c) + __dsqrt_ru(a) + __drcp_rd(b) +
           __double2float_rd(c) + __ll2double_rz(__double2ll_ru(a)))
KERNEL(bits, int,
       __popc(a) + __clz(b) + __ffs(c) + __brev(a) + __byte_perm(a, b, c) + __mul24(a, b) +
           __mulhi(b, c) + __sad(a, b, c) + __funnelshift_rc(a, b, c) + __fns(a, b, c))
// nvcc 13.4 cannot compile these with -G.
#ifndef __CUDACC_DEBUG__
KERNEL(dot_products, int, __dp4a(a, b, c) + __dp2a_lo(a, b, c))
#endif
KERNEL(packed_integers, unsigned,
       __vaddss4(a, b) + __vsubus2(b, c) + __vcmpgts4(a, c) + __vavgu2(a, b) + __vsadu4(b, c) +
           __vabsdiffs2(a, c) + __vimax3_s16x2(a, b, c) + __viaddmin_s32_relu(a, b, c))
KERNEL(wide_integers, __int128, a / b + b % c + a * c)
KERNEL(halves, __half2,
       h2exp(a) + h2sin(b) / h2sqrt(c) + __hfma2_relu(a, b, c) + __hmax2_nan(a, b) + __hgt2(b, c))
KERNEL(bfloats, __nv_bfloat162,
       h2log(a) + h2rint(b) / h2rsqrt(c) + __hfma2_sat(a, b, c) + __hmin2(a, b) + __hle2(b, c))
KERNEL(eight_bit_floats, float, float(__nv_fp8_e4m3(a)) + float(__nv_fp8_e5m2(b)))
KERNEL(warp_functions, unsigned,
       __shfl_xor_sync(b, a, 1) + __ballot_sync(__activemask(), a) + __match_any_sync(b, c) +
           __reduce_max_sync(b, a) + __syncthreads_count(c))
KERNEL(atomics, unsigned,
       atomicInc(data, a) + atomicMax_block(data, b) + atomicCAS_system(data, b, c))
KERNEL(half_atomics, __half2, atomicAdd(data, a))
KERNEL(cache_hints, int, __ldg(data + a) + __ldcs(data + b) + __ldcv(data + c))
KERNEL(clocks, long long, clock64() + clock())
KERNEL(tile_groups, int,
       cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), a, cg::plus<int>()) +
           cg::inclusive_scan(cg::coalesced_threads(), b) +
           cg::labeled_partition(cg::coalesced_threads(), c).shfl(a, 0))

__global__ void grid_group(int* data) {
  data[cg::this_grid().thread_rank()] = 1;
  cg::this_grid().sync();
  data[0] = data[1];
}

__global__ void standard_atomics(cuda::atomic<float, cuda::thread_scope_device>* sum,
                                 cuda::atomic<short>* flag,
                                 cuda::binary_semaphore<cuda::thread_scope_device>* lock) {
  lock->acquire();
  sum->fetch_add(flag->exchange(1, cuda::memory_order_acq_rel), cuda::memory_order_relaxed);
  lock->release();
}

__global__ void copy_with_barrier(int4* data) {
  __shared__ int4 tile[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const auto block = cg::this_thread_block();
  if (block.thread_rank() == 0) init(&barrier, block.size());
  block.sync();
  cuda::memcpy_async(block, tile, data, cuda::aligned_size_t<16>(sizeof tile), barrier);
  barrier.arrive_and_wait();
  data[threadIdx.x] = tile[63 - threadIdx.x];
}

__global__ void copy_with_pipeline(float* data) {
  __shared__ float tile[64];
  auto pipeline = cuda::make_pipeline();
  pipeline.producer_acquire();
  cuda::memcpy_async(tile + threadIdx.x, data + threadIdx.x, sizeof(float), pipeline);
  pipeline.producer_commit();
  pipeline.consumer_wait();
  data[threadIdx.x] = tile[threadIdx.x];
}

template <typename In, typename Out, int M, int N, int K>
__global__ void tensor_product(const In* left, const In* right, Out* product, int stride) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, M, N, K, In, row_major> a;
  fragment<matrix_b, M, N, K, In, col_major> b;
  fragment<accumulator, M, N, K, Out> c;
  load_matrix_sync(a, left, stride);
  load_matrix_sync(b, right, stride);
  load_matrix_sync(c, product, stride, mem_col_major);
  mma_sync(c, a, b, c);
  store_matrix_sync(product, c, stride, mem_row_major);
}
#define TENSOR_PRODUCT(IN, OUT, ...) \
  template __global__ void tensor_product<IN, OUT, __VA_ARGS__>(const IN*, const IN*, OUT*, int);
TENSOR_PRODUCT(__half, __half, 32, 8, 16)
TENSOR_PRODUCT(__nv_bfloat16, float, 16, 16, 16)
TENSOR_PRODUCT(signed char, int, 8, 32, 16)
TENSOR_PRODUCT(double, double, 8, 8, 4)

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual float area() const { return 0; }
};

struct Square : Shape {
  float side = threadIdx.x;
  __device__ float area() const override { return side * side; }
};

__global__ void objects(Shape** shapes) {
  Shape*& mine = shapes[threadIdx.x];
  assert(mine != nullptr);
  printf("%d: %f\n", threadIdx.x, mine->area());
  delete mine;
  mine = new Square;
}
