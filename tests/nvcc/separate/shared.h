// What the files of `separate.cu` know of one another.
#pragma once

constexpr int kTile = 64;

extern __constant__ int coefficients[3];
extern __device__ unsigned evaluations;
extern __device__ int* last_entry;
extern __device__ int table[4];
extern __shared__ int tile[kTile];

__device__ int polynomial(int x);
__device__ void fill_tiles(int index);

// Two files instantiate this. They must end up with one kernel and one counter.
template <typename T>
__device__ T counter;

template <typename T>
__global__ void next_count(T* out) {
  *out = ++counter<T>;
}

void launch_next_count(int* out);
void launch_other_own_kernel(int* out);
