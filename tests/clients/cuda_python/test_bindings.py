"""cuda-bindings: the driver, the runtime, NVRTC and nvJitLink, called one function at a time."""

import ctypes

import numpy as np
import pytest
from cuda.bindings import driver, nvjitlink, nvrtc, runtime
from numpy.testing import assert_array_equal
from support import CALLEE, CALLER, COUNT, KERNELS, TRANSFORMED, X

SHAPE = (8, 1, 1, 128, 1, 1)
AFFINE_TYPES = (None, ctypes.c_int, ctypes.c_int)


def ok(result):
    status, *values = result
    assert int(status) == 0, status
    return values[0] if len(values) == 1 else values


def compile_to(kind: str, source: str, *options: bytes) -> bytes:
    program = ok(nvrtc.nvrtcCreateProgram(source.encode(), b"kernels.cu", 0, [], []))
    ok(nvrtc.nvrtcCompileProgram(program, 1 + len(options), [b"-arch=sm_80", *options]))
    code = b" " * ok(getattr(nvrtc, f"nvrtcGet{kind}Size")(program))
    ok(getattr(nvrtc, f"nvrtcGet{kind}")(program, code))
    ok(nvrtc.nvrtcDestroyProgram(program))
    return code


def function_in(image, name: bytes):
    return ok(driver.cuModuleGetFunction(ok(driver.cuModuleLoadData(image)), name))


def read(address) -> np.ndarray:
    array = np.empty_like(X)
    ok(driver.cuMemcpyDtoH(array, address, array.nbytes))
    return array


def check_apply(image, address):
    ok(driver.cuLaunchKernel(function_in(image, b"apply"), *SHAPE, 0, 0, ((address,), (None,)), 0))
    assert_array_equal(read(address), TRANSFORMED)


@pytest.fixture
def address():
    address = ok(driver.cuMemAlloc(X.nbytes))
    ok(driver.cuMemcpyHtoD(address, X, X.nbytes))
    yield address
    ok(driver.cuMemFree(address))


@pytest.fixture(scope="module")
def function():
    return function_in(compile_to("PTX", KERNELS), b"affine")


@pytest.mark.parametrize("kind", ["PTX", "CUBIN"])
def test_module(kind, address):
    function = function_in(compile_to(kind, KERNELS), b"affine")
    ok(driver.cuLaunchKernel(function, *SHAPE, 0, 0, ((address, 3, 4), AFFINE_TYPES), 0))
    assert_array_equal(read(address), 3 * X + 4)


def test_library_with_a_variable(address):
    image = compile_to("CUBIN", CALLEE + CALLER)
    library = ok(driver.cuLibraryLoadData(image, [], [], 0, [], [], 0))
    bias, size = ok(driver.cuLibraryGetGlobal(library, b"bias"))
    ok(driver.cuMemcpyHtoD(bias, np.array([-9], np.int32), size))
    config = driver.CUlaunchConfig()
    config.gridDimX, config.gridDimY, config.gridDimZ = SHAPE[:3]
    config.blockDimX, config.blockDimY, config.blockDimZ = SHAPE[3:]
    kernel = ok(driver.cuLibraryGetKernel(library, b"apply"))
    ok(driver.cuLaunchKernelEx(config, kernel, ((address,), (None,)), 0))
    assert_array_equal(read(address), X * X - 9)
    ok(driver.cuLibraryUnload(library))


@pytest.mark.parametrize("kind", ["PTX", "CUBIN"])
def test_the_drivers_linker(kind, address):
    link = ok(driver.cuLinkCreate(0, [], []))
    input_type = getattr(driver.CUjitInputType, f"CU_JIT_INPUT_{kind}")
    for source in (CALLER, CALLEE):
        code = compile_to(kind, source, b"-rdc=true")
        ok(driver.cuLinkAddData(link, input_type, code, len(code), b"unit", 0, [], []))
    image, size = ok(driver.cuLinkComplete(link))
    linked = ctypes.string_at(image, size)
    ok(driver.cuLinkDestroy(link))
    check_apply(linked, address)


@pytest.mark.parametrize(
    ("kind", "compiler_option", "options"),
    [("PTX", b"-rdc=true", []), ("LTOIR", b"-dlto", ["-lto"])],
)
def test_nvjitlink(kind, compiler_option, options, address):
    link = nvjitlink.create(1 + len(options), ["-arch=sm_80", *options])
    for source in (CALLER, CALLEE):
        code = compile_to(kind, source, compiler_option)
        nvjitlink.add_data(link, getattr(nvjitlink.InputType, kind), code, len(code), "unit")
    nvjitlink.complete(link)
    cubin = bytearray(nvjitlink.get_linked_cubin_size(link))
    nvjitlink.get_linked_cubin(link, cubin)
    nvjitlink.destroy(link)
    check_apply(bytes(cubin), address)


def test_graph_node_and_its_update(function, address):
    def parameters(factor):
        node = driver.CUDA_KERNEL_NODE_PARAMS()
        node.func = function
        node.gridDimX, node.gridDimY, node.gridDimZ = SHAPE[:3]
        node.blockDimX, node.blockDimY, node.blockDimZ = SHAPE[3:]
        node.kernelParams = ((address, factor, 1), AFFINE_TYPES)
        return node

    graph = ok(driver.cuGraphCreate(0))
    node = ok(driver.cuGraphAddKernelNode(graph, None, 0, parameters(2)))
    executable = ok(driver.cuGraphInstantiate(graph, 0))
    ok(driver.cuGraphLaunch(executable, 0))
    ok(driver.cuGraphExecKernelNodeSetParams(executable, node, parameters(5)))
    ok(driver.cuGraphLaunch(executable, 0))
    assert_array_equal(read(address), (2 * X + 1) * 5 + 1)


def test_the_runtime_describes_the_drivers_device():
    properties = ok(runtime.cudaGetDeviceProperties(0))
    assert properties.name == ok(driver.cuDeviceGetName(256, 0)).split(b"\0")[0]
    assert properties.totalGlobalMem == ok(driver.cuDeviceTotalMem(0))


def test_the_runtime_captures_a_graph(function):
    stream = ok(runtime.cudaStreamCreate())
    result = np.zeros_like(X)
    ok(runtime.cudaHostRegister(result.ctypes.data, result.nbytes, 0))
    mode = runtime.cudaStreamCaptureMode.cudaStreamCaptureModeRelaxed
    ok(runtime.cudaStreamBeginCapture(stream, mode))
    scratch = ok(runtime.cudaMallocAsync(X.nbytes, stream))
    ok(runtime.cudaMemsetAsync(scratch, 1, X.nbytes, stream))
    arguments = ((driver.CUdeviceptr(scratch), 2, 5), AFFINE_TYPES)
    ok(driver.cuLaunchKernel(function, *SHAPE, 0, stream, arguments, 0))
    kind = runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost
    ok(runtime.cudaMemcpyAsync(result, scratch, X.nbytes, kind, stream))
    ok(runtime.cudaFreeAsync(scratch, stream))
    graph = ok(runtime.cudaStreamEndCapture(stream))
    ok(runtime.cudaGraphLaunch(ok(runtime.cudaGraphInstantiate(graph, 0)), stream))
    ok(runtime.cudaStreamSynchronize(stream))
    ok(runtime.cudaHostUnregister(result.ctypes.data))
    assert_array_equal(result, np.full(COUNT, 0x02020207))


def test_invalid_ptx_is_an_error():
    status, _ = driver.cuModuleLoadData(b".version 8.0\n.target sm_80\n.entry k() { mov; }\0")
    assert status == driver.CUresult.CUDA_ERROR_INVALID_PTX
