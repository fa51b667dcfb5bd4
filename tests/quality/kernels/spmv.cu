// A sparse matrix in compressed rows times a vector, with one thread for each row.
//! launch 4 128
//! in i32[501] steps 4 32
//! in i32[16032] 0 500
//! in f32[16032] -1 1
//! in f32[500] -1 1
//! out f32[500]
//! i32 500
#include "dialect.h"

KERNEL spmv(const int *__restrict__ starts, const int *__restrict__ columns, const float *__restrict__ values,
            const float *__restrict__ x, float *__restrict__ y, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows)
    return;
  float sum = 0;
  for (int i = starts[row]; i < starts[row + 1]; i++)
    sum += values[i] * x[columns[i]];
  y[row] = sum;
}
