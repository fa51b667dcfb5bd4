#include "shapes.h"

__device__ Triangle::Triangle(int base, int height) : base(base), height(height) {}
__device__ int Triangle::area() const { return base * height / 2; }

__device__ int total_area(const Shape& a, const Shape& b) { return a.area() + b.area(); }

static __device__ int twice(int x) { return 2 * x; }
static __device__ int negate(int x) { return -x; }
__device__ int (*operations[2])(int) = {twice, negate};
