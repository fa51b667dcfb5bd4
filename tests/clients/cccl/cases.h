// The `main` of each program here. It runs the case that its argument names, or else lists them all.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "../../nvcc/check.h"

using Cases = std::map<std::string, std::function<void()>>;

Cases cases();

int main(int count, char** arguments) {
  if (count == 2) {
    cases().at(arguments[1])();
    return pass();
  }
  for (const auto& [name, run] : cases()) std::puts(name.c_str());
}

// Many of any algorithm's tiles, the last of them partly filled.
constexpr int kCount = 100003;

// Their sums are exact in any order, so even floats need no tolerance.
template <typename T>
std::vector<T> whole_numbers(size_t count, int low, int high) {
  auto values = random_values<int>(count, low, high);
  return {values.begin(), values.end()};
}

struct IsOdd {
  __host__ __device__ bool operator()(int value) const { return value & 1; }
};
