// An ordinary CUDA program: it renders scene.cu on device 0, shows the picture and saves it.
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "cuda_driver.h"
#include "picture.h"

namespace {

constexpr char kScenePtx[] = {
#embed "scene.ptx" suffix(, 0)
};

constexpr int kWidth = 640, kHeight = 360;
// A block renders a square of pixels, with a thread for each sample.
constexpr int kSamples = 4, kSquare = 4;

void check(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  const char* name = "an unknown error";
  cuGetErrorName(result, &name);
  std::fprintf(stderr, "%s gave %s\n", call, name);
  std::exit(1);
}
#define CHECK(call) check(call, #call)

void render(Picture& picture) {
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr rgb;
  CHECK(cuModuleLoadData(&module, kScenePtx));
  CHECK(cuModuleGetFunction(&kernel, module, "render"));
  CHECK(cuMemAlloc_v2(&rgb, picture.rgb.size()));

  void* parameters[] = {&rgb, &picture.width, &picture.height};
  auto squares = [](int pixels) { return (pixels + kSquare - 1) / kSquare; };
  CHECK(cuLaunchKernel(kernel, squares(picture.width), squares(picture.height), 1, kSamples, kSquare, kSquare,
                       0, nullptr, parameters, nullptr));
  CHECK(cuMemcpyDtoH_v2(picture.rgb.data(), rgb, picture.rgb.size()));
}

}  // namespace

int main(int argc, char** argv) {
  const char* path = argc > 1 ? argv[1] : "raymarch.png";
  CUdevice device;
  CUcontext context;
  char device_name[256];
  CHECK(cuInit(0));
  CHECK(cuDeviceGet(&device, 0));
  CHECK(cuDeviceGetName(device_name, sizeof device_name, device));
  CHECK(cuDevicePrimaryCtxRetain(&context, device));
  CHECK(cuCtxSetCurrent(context));

  Picture picture(kWidth, kHeight);
  auto start = std::chrono::steady_clock::now();
  render(picture);
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  CHECK(cuDevicePrimaryCtxRelease_v2(device));

  picture.show();
  std::printf("%d x %d pixels, %d threads, on %s in %.1f s\n", kWidth, kHeight, kWidth * kHeight * kSamples,
              device_name, elapsed.count());
  if (!picture.save_png(path)) {
    std::perror(path);
    return 1;
  }
  std::printf("Saved as %s\n", path);
}
