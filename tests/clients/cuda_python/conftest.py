import pytest
from cuda.core import Device
from support import KERNELS, X, build, upload


@pytest.fixture(scope="session", autouse=True)
def device():
    device = Device()
    device.set_current()
    return device


@pytest.fixture(scope="session")
def stream(device):
    return device.create_stream()


@pytest.fixture(scope="session")
def affine(device):
    return build(KERNELS).get_kernel("affine")


@pytest.fixture
def data(stream):
    """A copy of `X` on the device."""
    return upload(X, stream)
