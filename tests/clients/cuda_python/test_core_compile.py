"""cuda-core: compiling and linking, in each form that it offers."""

import numpy as np
import pytest
from cuda.core import CUDAError, Linker, LinkerOptions, ObjectCode, Program, ProgramOptions, launch
from numpy.testing import assert_allclose, assert_array_equal
from support import (
    CALLEE,
    CALLER,
    EACH_ELEMENT,
    KERNELS,
    ONE_THREAD,
    TRANSFORMED,
    X,
    build,
    download,
    upload,
)


def check_affine(code, stream, data):
    launch(stream, EACH_ELEMENT, code.get_kernel("affine"), data, np.int32(3), np.int32(-5))
    assert_array_equal(download(data, stream), X * 3 - 5)


def check_apply(code, stream, data):
    launch(stream, EACH_ELEMENT, code.get_kernel("apply"), data)
    assert_array_equal(download(data, stream), TRANSFORMED)


@pytest.mark.parametrize("kind", ["ptx", "cubin"])
@pytest.mark.parametrize("option", ["restrict", "debug", "lineinfo", "use_fast_math"])
def test_compile(kind, option, stream, data):
    check_affine(build(KERNELS, kind, **{option: True}), stream, data)


@pytest.mark.parametrize("kind", ["ptx", "cubin"])
def test_load_a_saved_file(kind, stream, data, tmp_path):
    path = tmp_path / f"kernels.{kind}"
    path.write_bytes(build(KERNELS, kind).code)
    check_affine(getattr(ObjectCode, f"from_{kind}")(str(path)), stream, data)


def test_assemble_ptx(device, stream, data):
    ptx = build(KERNELS, "ptx").code.decode()
    program = Program(ptx, "ptx", ProgramOptions(arch=f"sm_{device.arch}"))
    check_affine(program.compile("cubin"), stream, data)


def test_templates(stream):
    source = "template <class T> __global__ void root(T *x) { x[0] = sqrt(x[0]); }"
    types = {"root<float>": np.float32, "root<double>": np.float64}
    code = build(source, names=tuple(types))
    for name, dtype in types.items():
        value = upload(np.array([2], dtype), stream)
        launch(stream, ONE_THREAD, code.get_kernel(name), value)
        assert_allclose(download(value, stream, dtype), np.sqrt(dtype(2)), rtol=0)


@pytest.mark.parametrize("kinds", ["ptx ptx", "cubin cubin", "ptx cubin"])
def test_link(kinds, device, stream, data):
    units = zip([CALLER, CALLEE], kinds.split(), strict=True)
    objects = [build(source, kind, relocatable_device_code=True) for source, kind in units]
    linker = Linker(*objects, options=LinkerOptions(arch=f"sm_{device.arch}"))
    check_apply(linker.link("cubin"), stream, data)


@pytest.mark.parametrize("output", ["cubin", "ptx"])
def test_link_time_optimisation(output, device, stream, data):
    objects = [build(it, "ltoir", link_time_optimization=True) for it in (CALLER, CALLEE)]
    options = LinkerOptions(
        arch=f"sm_{device.arch}", link_time_optimization=True, ptx=output == "ptx"
    )
    check_apply(Linker(*objects, options=options).link(output), stream, data)


def test_link_ltoir_with_ptx(device, stream, data):
    caller = build(CALLER, "ltoir", link_time_optimization=True)
    callee = build(CALLEE, "ptx", relocatable_device_code=True)
    options = LinkerOptions(arch=f"sm_{device.arch}", link_time_optimization=True)
    check_apply(Linker(caller, callee, options=options).link("cubin"), stream, data)


def test_a_missing_kernel_is_an_error():
    with pytest.raises(CUDAError, match="CUDA_ERROR_NOT_FOUND"):
        build(KERNELS).get_kernel("absent")


def test_a_kernel_describes_itself(affine):
    assert [(it.offset, it.size) for it in affine.arguments_info] == [(0, 8), (8, 4), (12, 4)]
    assert affine.attributes.shared_size_bytes == 0
    assert affine.attributes.max_threads_per_block == 1024
    assert affine.occupancy.max_active_blocks_per_multiprocessor(128, 0) >= 1
