"""Runs each test with both of tinygrad's compilers: NVRTC, and its own writer of PTX."""

import pytest
from tinygrad import Context, Device

RENDERERS = {"CUDA": "CUDARenderer", "CUDA:PTX": "PTXRenderer"}


@pytest.fixture(autouse=True, params=RENDERERS)
def dev(request):
    with Context(DEV=request.param):
        assert Device.DEFAULT == "CUDA"
        assert type(Device.default.renderer).__name__ == RENDERERS[request.param]
        yield request.param
