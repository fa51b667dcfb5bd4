// Objects that one kernel makes with `new`, another calls and a third deletes; and plain function
// pointers and pointers to members. The host runs the same classes.
#include "check.h"

#define BOTH __host__ __device__

struct Named {
  BOTH virtual ~Named() {}
  BOTH virtual int initial() const = 0;
};

struct Bounds {
  double low, high;
  short sides;
};

struct Shape {
  int* live;
  BOTH explicit Shape(int* live) : live(live) { *live += 1; }
  BOTH virtual ~Shape() { *live -= 1; }
  BOTH virtual int area() const = 0;
  BOTH virtual Bounds widen(Bounds bounds) const { return {bounds.low - area(), bounds.high, 0}; }
  BOTH int twice() const { return 2 * area(); }
};

struct Square : Shape {
  int side;
  BOTH Square(int* live, int side) : Shape(live), side(side) {}
  BOTH int area() const override { return side * side; }
};

// Its second base is reached through thunks.
struct Strip : Named, Shape {
  int count, *widths;
  BOTH Strip(int* live, int count) : Shape(live), count(count), widths(new int[count]) {
    for (int i = 0; i < count; i++) widths[i] = 3 * i + 1;
  }
  BOTH ~Strip() override { delete[] widths; }
  BOTH int initial() const override { return 'S'; }
  BOTH int area() const override {
    int sum = initial();
    for (int i = 0; i < count; i++) sum += widths[i];
    return sum;
  }
  BOTH Bounds widen(Bounds bounds) const override { return {bounds.low, bounds.high + count, 4}; }
};

struct Pair : Shape {
  Shape *left, *right;
  BOTH Pair(int* live, Shape* left, Shape* right) : Shape(live), left(left), right(right) {}
  BOTH ~Pair() override {
    delete left;
    delete right;
  }
  BOTH int area() const override { return left->area() - 2 * right->area(); }
};

BOTH Shape* build(int seed, int* live) {
  if (seed % 3 == 0) return new Square(live, seed);
  if (seed % 3 == 1) return new Strip(live, seed % 7 + 1);
  return new Pair(live, build(seed / 3, live), build(seed / 5, live));
}

BOTH double measure(const Shape* shape, int i) {
  int (Shape::*members[])() const = {&Shape::area, &Shape::twice};
  Bounds bounds = shape->widen({0.5, 0.25, 9});
  return (shape->*members[i % 2])() + bounds.low * 3 + bounds.high * 5 + bounds.sides;
}

__global__ void create(Shape** shapes, int* live) {
  live[threadIdx.x] = 0;
  shapes[threadIdx.x] = build(threadIdx.x, &live[threadIdx.x]);
}
__global__ void use(Shape** shapes, double* out) {
  out[threadIdx.x] = measure(shapes[threadIdx.x], threadIdx.x);
}
__global__ void destroy(Shape** shapes) { delete shapes[threadIdx.x]; }

using Operation = float (*)(float, float);
BOTH float sum(float a, float b) { return a + b; }
BOTH float product(float a, float b) { return a * b; }
__device__ Operation operations[] = {sum, product};
__global__ void apply(Operation operation, float* out) { *out = operation(3, 4.5f); }

int main() {
  const int count = 96;
  DeviceArray<Shape*> shapes(count);
  DeviceArray<int> live(count);
  DeviceArray<double> measures(count);
  std::vector<int> expected_live(count);
  std::vector<double> expected_measures(count);
  for (int i = 0; i < count; i++) expected_measures[i] = measure(build(i, &expected_live[i]), i);

  create<<<1, count>>>(shapes, live);
  use<<<1, count>>>(shapes, measures);
  expect_equal("live", live.read(), expected_live);
  expect_equal("measures", measures.read(), expected_measures);
  destroy<<<1, count>>>(shapes);
  expect_equal("live", live.read(), std::vector<int>(count, 0));

  Operation copied[2];
  DeviceArray<float> results(2);
  CUDA(cudaMemcpyFromSymbol(copied, operations, sizeof copied));
  for (int i = 0; i < 2; i++) apply<<<1, 1>>>(copied[i], results + i);
  expect_equal("results", results.read(), {sum(3, 4.5f), product(3, 4.5f)});
  return pass();
}
