// What the files of `separate_calls.cu` know of one another.
#pragma once

struct Shape {
  __device__ virtual int area() const = 0;
};

struct Triangle : Shape {
  int base, height;
  __device__ Triangle(int base, int height);
  __device__ int area() const override;
};

__device__ int total_area(const Shape& a, const Shape& b);
extern __device__ int (*operations[2])(int);
