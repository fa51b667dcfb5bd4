"""Each way in which a user gives CuPy a kernel."""

import cupy as cp
import cupyx.jit
import cupyx.scipy.ndimage
import numpy as np
import pytest
from bounds import expect_equal
from cases import COUNT, values, whole_numbers

BLOCK = 128
GRID = -(-COUNT // BLOCK)


@pytest.mark.parametrize("dtype", ["int16", "float16", "float64", "complex64"])
def test_elementwise_kernel(dtype):
    kernel = cp.ElementwiseKernel("T a, raw T b", "T c", "c = a * b[_ind.size() - 1 - i] + a")
    a, b = whole_numbers(dtype), whole_numbers(dtype, seed=1)
    expect_equal(kernel(cp.asarray(a), cp.asarray(b)).get(), a * b[::-1] + a)


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_reduction_kernel(axis):
    norm = cp.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "length")
    a = whole_numbers("float32", (131, 173))
    expect_equal(norm(cp.asarray(a), axis=axis).get(), np.sqrt((a * a).sum(axis)))


def test_fusion():
    def function(a, b):
        return ((a - b) * (a + 2)).sum(axis=1)

    a, b = whole_numbers("float64", (53, 67)), whole_numbers("float64", (53, 67), seed=1)
    expect_equal(cp.fuse(function)(cp.asarray(a), cp.asarray(b)).get(), function(a, b))


def test_vectorize():
    def collatz(n):
        return n // 2 if n % 2 == 0 else 3 * n + 1

    a = np.arange(COUNT)
    expect_equal(cp.vectorize(collatz)(cp.asarray(a)).get(), np.vectorize(collatz)(a))


def test_kernel_written_in_python():
    jit = cupyx.jit

    @jit.rawkernel()
    def total(terms, count, result):
        i = jit.grid(1)
        partial = terms[i] if i < count else 0
        for step in range(5):
            partial += jit.shfl_down_sync(0xFFFFFFFF, partial, cp.uint32(1 << step))
        if jit.laneid() == 0:
            jit.atomic_add(result, 0, partial)

    a, result = whole_numbers("int32"), cp.zeros(1, "int32")
    total[GRID, BLOCK](cp.asarray(a), COUNT, result)
    assert result.item() == a.sum()


def test_raw_kernel_with_dynamic_shared_memory():
    source = """extern "C" __global__ void reverse_rows(double* rows, int width) {
        extern __shared__ double row[];
        rows += blockIdx.x * width;
        for (int i = threadIdx.x; i < width; i += blockDim.x) row[i] = rows[i];
        __syncthreads();
        for (int i = threadIdx.x; i < width; i += blockDim.x) rows[i] = row[width - 1 - i];
    }"""
    a = values("float64", (5, 7001))
    kernel, device = cp.RawKernel(source, "reverse_rows"), cp.asarray(a)
    kernel.max_dynamic_shared_size_bytes = a[0].nbytes
    kernel((5,), (BLOCK,), (device, np.int32(7001)), shared_mem=a[0].nbytes)
    expect_equal(device.get(), a[:, ::-1])


def test_raw_kernel_with_a_structure_and_scalars():
    source = """#include <cupy/complex.cuh>
    struct Line { char first; double slope; short count; };
    extern "C" __global__ void draw(bool on, Line line, complex<float> turn, complex<float>* out) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (on && i < line.count) out[i] = turn * float(line.first + line.slope * i);
    }"""
    layout = np.dtype([("first", "i1"), ("slope", "f8"), ("count", "i2")], align=True)
    line, out = np.array([(7, 0.5, COUNT)], layout), cp.zeros(COUNT, "complex64")
    cp.RawKernel(source, "draw")((GRID,), (BLOCK,), (np.True_, line, np.complex64(2 - 1j), out))
    expect_equal(out.get(), ((7 + 0.5 * np.arange(COUNT)) * (2 - 1j)).astype("complex64"))


def test_raw_kernel_that_synchronises_its_grid():
    source = """#include <cooperative_groups.h>
    extern "C" __global__ void rotate(int* ring, int steps) {
        auto grid = cooperative_groups::this_grid();
        while (steps--) {
            int next = ring[(grid.thread_rank() + 45) % grid.size()];
            grid.sync();
            ring[grid.thread_rank()] = next;
            grid.sync();
        }
    }"""
    a = values("int32", 5 * 96)
    kernel, ring = cp.RawKernel(source, "rotate", enable_cooperative_groups=True), cp.asarray(a)
    kernel((5,), (96,), (ring, np.int32(7)))
    expect_equal(ring.get(), np.roll(a, -45 * 7))


def test_raw_module_with_templates_and_constants():
    source = """__constant__ int table[16];
    template <typename T> __global__ void look_up(T* a, int count) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < count) a[i] += table[i % 16];
    }"""
    names = {"int8": "look_up<signed char>", "float64": "look_up<double>"}
    module = cp.RawModule(code=source, name_expressions=list(names.values()))
    table = whole_numbers("int32", 16, seed=1)
    cp.ndarray(16, "int32", module.get_global("table")).set(table)
    for dtype, name in names.items():
        a = whole_numbers(dtype)
        device = cp.asarray(a)
        module.get_function(name)((GRID,), (BLOCK,), (device, np.int32(COUNT)))
        expect_equal(device.get(), a + np.resize(table, COUNT).astype(dtype))


def test_raw_kernel_that_prints(capfd):
    source = r'extern "C" __global__ void say(float x) { printf("%d: %.2f\n", blockIdx.x, x); }'
    cp.RawKernel(source, "say")((3,), (1,), (np.float32(1.25),))
    cp.cuda.Device().synchronize()
    assert sorted(capfd.readouterr().out.splitlines()) == ["0: 1.25", "1: 1.25", "2: 1.25"]


def test_texture():
    runtime, texture = cp.cuda.runtime, cp.cuda.texture
    image = values("float32", (37, 53))
    channel = texture.ChannelFormatDescriptor(32, 0, 0, 0, runtime.cudaChannelFormatKindFloat)
    array = texture.CUDAarray(channel, 53, 37)
    array.copy_from(image)
    sampler = texture.TextureObject(
        texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=array),
        texture.TextureDescriptor([runtime.cudaAddressModeClamp] * 2),
    )
    source = """extern "C" __global__ void frame(cudaTextureObject_t image, float* out) {
        int x = threadIdx.x, y = blockIdx.x;
        out[y * blockDim.x + x] = tex2D<float>(image, x - 1.5f, y - 1.5f);
    }"""
    out = cp.empty((41, 57), "float32")
    cp.RawKernel(source, "frame")((41,), (57,), (sampler, out))
    expect_equal(out.get(), np.pad(image, 2, "edge"))


def test_image_filters():
    image, weights = whole_numbers("float32", (61, 83)), whole_numbers("float32", (3, 3), seed=1)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "symmetric"), (3, 3))
    ndimage, device = cupyx.scipy.ndimage, cp.asarray(image)
    correlation = ndimage.correlate(device, cp.asarray(weights))
    expect_equal(correlation.get(), (windows * weights).sum((2, 3)))
    expect_equal(ndimage.median_filter(device, 3).get(), np.median(windows, (2, 3)))
