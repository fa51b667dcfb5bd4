"""Keeps CuPy from compiling CUB for each reduction, which takes NVRTC seconds every time."""

import cupy as cp
import pytest


@pytest.fixture(autouse=True)
def compile_cub():
    """Gives a function that brings CuPy's default back. Its prebuilt CUB kernels are always on."""
    default = cp._core.get_reduction_accelerators()
    cp._core.set_reduction_accelerators([])
    yield lambda: cp._core.set_reduction_accelerators(default)
    cp._core.set_reduction_accelerators(default)
