"""Kernels and helpers that the tests share."""

import ctypes

import numpy as np
from cuda.core import Buffer, Device, LaunchConfig, ObjectCode, Program, ProgramOptions, Stream

COUNT = 1000
ONE_THREAD = LaunchConfig(grid=1, block=1)
EACH_ELEMENT = LaunchConfig(grid=8, block=128)
X = np.arange(COUNT, dtype=np.int32) - 300

KERNELS = f"""
extern "C" __global__ void affine(int *data, int factor, int offset) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < {COUNT}) data[i] = data[i] * factor + offset;
}}
"""

CALLER = f"""
extern __device__ int transform(int);
extern "C" __global__ void apply(int *data) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < {COUNT}) data[i] = transform(data[i]);
}}
"""
CALLEE = "__device__ int bias = 7; __device__ int transform(int x) { return x * x + bias; }"
TRANSFORMED = X * X + 7


def build(source: str, kind: str = "cubin", names: tuple[str, ...] = (), **options) -> ObjectCode:
    settings = ProgramOptions(arch=f"sm_{Device().arch}", std="c++17", **options)
    return Program(source, "c++", settings).compile(kind, name_expressions=names)


def host_view(buffer: Buffer, dtype: type = np.int32) -> np.ndarray:
    memory = (ctypes.c_byte * buffer.size).from_address(int(buffer.handle))
    return np.frombuffer(memory, dtype)


def borrow(array: np.ndarray) -> Buffer:
    return Buffer.from_handle(array.ctypes.data, array.nbytes, owner=array)


def upload(array: np.ndarray, stream: Stream) -> Buffer:
    buffer = stream.device.allocate(array.nbytes, stream=stream)
    buffer.copy_from(borrow(array), stream=stream)
    stream.sync()
    return buffer


def download(buffer: Buffer, stream: Stream, dtype: type = np.int32) -> np.ndarray:
    array = np.empty(buffer.size, np.uint8)
    buffer.copy_to(borrow(array), stream=stream)
    stream.sync()
    return array.view(dtype)
