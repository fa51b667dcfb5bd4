"""cuda-core: launches, streams and events."""

import numpy as np
import pytest
from cuda.core import CUDAError, EventOptions, LaunchConfig, host_launch, launch
from cuda.pathfinder import find_nvidia_header_directory
from numpy.testing import assert_array_equal
from support import COUNT, EACH_ELEMENT, ONE_THREAD, X, build, download, upload


def test_scalar_arguments(stream):
    source = """extern "C" __global__ void
    widen(double *out, signed char a, double b, short c, float d, bool e, long long f) {
        out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f;
    }"""
    values = [np.int8(-3), np.float64(0.1), np.int16(-999), np.float32(2.5), True, np.int64(2**40)]
    out = upload(np.zeros(len(values)), stream)
    launch(stream, ONE_THREAD, build(source).get_kernel("widen"), out, *values)
    assert_array_equal(download(out, stream, np.float64), np.array(values, np.float64))


def test_three_dimensions(stream):
    source = """extern "C" __global__ void place(int (*out)[6][20]) {
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        int z = blockIdx.z * blockDim.z + threadIdx.z;
        out[z][y][x] = 10000 * z + 100 * y + x;
    }"""
    z, y, x = np.indices((4, 6, 20))
    out = upload(np.zeros(z.size, np.int32), stream)
    shape = LaunchConfig(grid=(4, 3, 2), block=(5, 2, 2))
    launch(stream, shape, build(source).get_kernel("place"), out)
    assert_array_equal(download(out, stream), (10000 * z + 100 * y + x).ravel())


def test_dynamic_shared_memory(stream, data):
    source = """extern "C" __global__ void reverse(int *data) {
        extern __shared__ int staged[];
        staged[threadIdx.x] = data[threadIdx.x];
        __syncthreads();
        data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
    }"""
    shape = LaunchConfig(grid=1, block=COUNT, shmem_size=X.nbytes)
    launch(stream, shape, build(source).get_kernel("reverse"), data)
    assert_array_equal(download(data, stream), X[::-1])


def test_cooperative_launch(stream, data):
    source = """#include <cooperative_groups.h>
    extern "C" __global__ void reverse(int *data) {
        auto grid = cooperative_groups::this_grid();
        int value = data[grid.thread_rank()];
        grid.sync();
        data[grid.size() - 1 - grid.thread_rank()] = value;
    }"""
    shape = LaunchConfig(grid=4, block=COUNT // 4, is_cooperative=True)
    headers = [find_nvidia_header_directory(it) for it in ("cudart", "cccl")]
    code = build(source, include_path=headers)
    launch(stream, shape, code.get_kernel("reverse"), data)
    assert_array_equal(download(data, stream), X[::-1])


def test_an_event_orders_two_streams(device, stream, affine, data):
    other = device.create_stream()
    start = stream.record(options=EventOptions(timing_enabled=True))
    launch(stream, EACH_ELEMENT, affine, data, np.int32(2), np.int32(1))
    other.wait(stream.record())
    launch(other, EACH_ELEMENT, affine, data, np.int32(3), np.int32(0))
    end = other.record(options=EventOptions(timing_enabled=True))
    assert_array_equal(download(data, other), (X * 2 + 1) * 3)
    assert end.is_done and end - start > 0


def test_host_functions_run_in_order(stream):
    calls: list[str] = []
    host_launch(stream, lambda: calls.append("first"))
    host_launch(stream, lambda: calls.append("second"))
    stream.sync()
    assert calls == ["first", "second"]


def test_too_large_a_block_is_an_error(stream, affine, data):
    with pytest.raises(CUDAError, match="CUDA_ERROR_INVALID_VALUE"):
        launch(stream, LaunchConfig(grid=1, block=1025), affine, data, np.int32(1), np.int32(0))
