// A kernel prints what the host prints from the same source, in its place among the host's lines.
#include <alloca.h>
#include <unistd.h>

#include <string>

#include "check.h"

__constant__ char constant_text[] = "constant";

__host__ __device__ void report(int n, const char* a, const char* b) {
  char* local = static_cast<char*>(alloca(n + 1));
  for (int i = 0; i < n; i++) local[i] = 'a' + i;
  local[n] = 0;
  printf("%d: %s, %-10s, %.3s\n", n, local, a, b);
  printf("%c %hd %lld %5.2f %e %#x %%\n", char('A' + n), short(-n), -(1ll << 40), n / 4.0f, 0.1, n);
  printf("no arguments\n");
}

__global__ void speak(int n) {
  __shared__ char shared_text[7];
  memcpy(shared_text, "shared", 7);
  report(n, constant_text, shared_text);
}

template <typename Body>
std::string output_of(Body body) {
  FILE* file = std::tmpfile();
  int original = dup(1);
  EXPECT(file && original >= 0 && dup2(fileno(file), 1) == 1);
  body();
  std::fflush(stdout);
  EXPECT(dup2(original, 1) == 1);
  std::string text;
  std::rewind(file);
  for (int c; (c = std::fgetc(file)) != EOF;) text += char(c);
  return text;
}

int main() {
  std::string expected = output_of([] {
    for (int n : {3, 20}) {
      printf("host\n");
      report(n, "constant", "shared");
    }
  });
  std::string actual = output_of([] {
    for (int n : {3, 20}) {
      printf("host\n");
      speak<<<1, 1>>>(n);
      CUDA(cudaDeviceSynchronize());
    }
  });
  if (expected.empty() || actual != expected) FAIL("got\n%s\nnot\n%s", actual.c_str(), expected.c_str());
  EXPECT_STATUS(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaGetLastError(), cudaErrorInvalidValue);
  return pass();
}
