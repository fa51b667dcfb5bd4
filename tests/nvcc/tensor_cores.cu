// One tiled matrix product three ways: with nvcuda::wmma, with inline ldmatrix and mma, and with
// fragments that wmma loads and mma multiplies. Then products of other shapes and types.
// nvcc: -arch=sm_80
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "check.h"

using namespace nvcuda;

// Four warps, each with 16 × 16 of a block's tile. All matrices are row-major.
constexpr int kRows = 96, kColumns = 64, kInner = 160, kTile = 32, kPitch = kTile + 8;

enum class Method { Wmma, Mma, Mixed };

using FragmentA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using FragmentB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using Accumulator = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__device__ void mma(float* d, const uint32_t* a, const uint32_t* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// Adds the product of the 16 × 16 matrices at `a` and `b`, which are in shared memory.
template <Method method>
__device__ void step(Accumulator& sum, const half* a, const half* b) {
  uint32_t x[4], y[4];
  if (method == Method::Mma) {
    int lane = threadIdx.x % 32, own = lane % 16 * kPitch + lane / 16 * 8;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                 : "l"(a + own)
                 : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(y[0]), "=r"(y[1]), "=r"(y[2]), "=r"(y[3])
                 : "r"(uint32_t(__cvta_generic_to_shared(b + own)))
                 : "memory");
  } else {
    FragmentA left;
    FragmentB right;
    wmma::load_matrix_sync(left, a, kPitch);
    wmma::load_matrix_sync(right, b, kPitch);
    if (method == Method::Wmma) return wmma::mma_sync(sum, left, right, sum);
    memcpy(x, left.x, sizeof x);
    memcpy(y, right.x, sizeof y);
  }
  mma(sum.x, x, y);
  mma(sum.x + 4, x, y + 2);
}

template <Method method>
__global__ void multiply(const half* a, const half* b, const float* bias, float* c) {
  __shared__ __align__(32) half tile_a[kTile][kPitch], tile_b[kTile][kPitch];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32, y = warp / 2 * 16, x = warp % 2 * 16;
  int top = blockIdx.y * kTile, left = blockIdx.x * kTile;

  Accumulator sum;
  wmma::fill_fragment(sum, 0);
  for (int start = 0; start < kInner; start += kTile) {
    for (int row = warp; row < kTile; row += 4) {
      tile_a[row][lane] = a[(top + row) * kInner + start + lane];
      tile_b[row][lane] = b[(start + row) * kColumns + left + lane];
    }
    __syncthreads();
    for (int k = 0; k < kTile; k += 16) step<method>(sum, &tile_a[y][k], &tile_b[k][x]);
    __syncthreads();
  }
  // As real programs do, this counts on where sm_80 keeps the accumulator's elements.
  for (int i = 0; i < 8; i++) {
    int row = top + y + lane / 4 + (i & 2) * 4, column = left + x + lane % 4 * 2 + (i & 1) + (i & 4) * 2;
    sum.x[i] += bias[row * kColumns + column];
  }
  wmma::store_matrix_sync(c + (top + y) * kColumns + left + x, sum, kColumns, wmma::mem_row_major);
}

// A warp for each tile, straight from global memory.
template <int m, int n, int k, typename Factor, typename T, typename Sum>
__global__ void multiply_plainly(const T* a, const T* b, Sum* c) {
  int top = blockIdx.y * m, left = blockIdx.x * n;
  wmma::fragment<wmma::matrix_a, m, n, k, Factor, wmma::row_major> x;
  wmma::fragment<wmma::matrix_b, m, n, k, Factor, wmma::row_major> y;
  wmma::fragment<wmma::accumulator, m, n, k, Sum> sum;
  wmma::fill_fragment(sum, Sum(0));
  for (int start = 0; start < kInner; start += k) {
    wmma::load_matrix_sync(x, a + top * kInner + start, kInner);
    wmma::load_matrix_sync(y, b + start * kColumns + left, kColumns);
    wmma::mma_sync(sum, x, y, sum);
  }
  wmma::store_matrix_sync(c + top * kColumns + left, sum, kColumns, wmma::mem_row_major);
}

template <typename To, typename From>
std::vector<To> converted(const std::vector<From>& values) {
  std::vector<To> result;
  for (From value : values) result.push_back(To(float(value)));
  return result;
}

// Small integers, so that every sum is exact in any order, even as a half.
struct Problem {
  std::vector<int> a = random_values<int>(kRows * kInner, -4, 4), b = random_values<int>(kInner * kColumns, -4, 4);

  std::vector<int> product(std::vector<int> sums) const {
    for (int row = 0; row < kRows; row++)
      for (int column = 0; column < kColumns; column++)
        for (int k = 0; k < kInner; k++) sums[row * kColumns + column] += a[row * kInner + k] * b[k * kColumns + column];
    return sums;
  }

  template <Method method>
  void check_tiled(const char* name) const {
    auto bias = random_values<int>(kRows * kColumns, -1000, 1000);
    DeviceArray<half> x(converted<half>(a)), y(converted<half>(b));
    DeviceArray<float> addend(converted<float>(bias)), c(kRows * kColumns);
    multiply<method><<<dim3(kColumns / kTile, kRows / kTile), 128>>>(x, y, addend, c);
    expect_equal(name, c.read(), converted<float>(product(bias)));
  }

  template <int m, int n, int k, typename Factor, typename T, typename Sum>
  void check_plain(const char* name) const {
    DeviceArray<T> x(converted<T>(a)), y(converted<T>(b));
    DeviceArray<Sum> c(kRows * kColumns);
    multiply_plainly<m, n, k, Factor, T, Sum><<<dim3(kColumns / n, kRows / m), 32>>>(x, y, c);
    expect_equal(name, converted<float>(c.read()), converted<float>(product(std::vector<int>(kRows * kColumns))));
  }
};

int main() {
  Problem problem;
  problem.check_tiled<Method::Wmma>("wmma");
  problem.check_tiled<Method::Mma>("mma");
  problem.check_tiled<Method::Mixed>("mixed");
  problem.check_plain<32, 8, 16, half, half, half>("half");
  problem.check_plain<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float>("bfloat16");
  problem.check_plain<16, 16, 8, wmma::precision::tf32, float, float>("tf32");
  problem.check_plain<8, 8, 4, double, double, double>("double");
  problem.check_plain<16, 16, 16, signed char, signed char, int>("int8");
  return pass();
}
