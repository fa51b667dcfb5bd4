"""cuda-core: every memory resource, with its default options."""

import numpy as np
import pytest
from cuda import core
from cuda.core import launch
from numpy.testing import assert_array_equal
from support import COUNT, EACH_ELEMENT, X, download, host_view

RESOURCES = {
    "default": lambda device: device.memory_resource,
    "own_pool": lambda device: core.DeviceMemoryResource(
        device, core.DeviceMemoryResourceOptions(max_size=64 << 20)
    ),
    "legacy_pinned": lambda _: core.LegacyPinnedMemoryResource(),
    "pinned": lambda _: core.PinnedMemoryResource(),
    "own_pinned_pool": lambda _: core.PinnedMemoryResource(core.PinnedMemoryResourceOptions()),
    "managed": lambda _: core.ManagedMemoryResource(),
    "virtual": lambda device: core.VirtualMemoryResource(device),
}


@pytest.mark.parametrize("name", RESOURCES)
def test_a_kernel_uses(name, device, stream, affine):
    buffer = RESOURCES[name](device).allocate(X.nbytes, stream=stream)
    buffer.fill(np.int32(11).tobytes(), stream=stream)
    launch(stream, EACH_ELEMENT, affine, buffer, np.int32(2), np.int32(1))
    assert_array_equal(download(buffer, stream)[:COUNT], np.full(COUNT, 23))
    buffer.close(stream)


@pytest.mark.parametrize("name", ["legacy_pinned", "pinned", "managed"])
def test_the_host_shares(name, device, stream, affine):
    buffer = RESOURCES[name](device).allocate(X.nbytes, stream=stream)
    stream.sync()
    host_view(buffer)[:] = X
    launch(stream, EACH_ELEMENT, affine, buffer, np.int32(-1), np.int32(4))
    stream.sync()
    assert_array_equal(np.from_dlpack(buffer).view(np.int32), 4 - X)


def test_a_pool_counts_what_is_in_use(device, stream):
    pool = RESOURCES["own_pool"](device)
    buffer = pool.allocate(1 << 20, stream=stream)
    assert pool.attributes.used_mem_current == 1 << 20
    buffer.close(stream)
    stream.sync()
    assert (pool.attributes.used_mem_current, pool.attributes.used_mem_high) == (0, 1 << 20)


def test_managed_memory_keeps_its_advice(device, stream):
    buffer = RESOURCES["managed"](device).allocate(1 << 16, stream=stream)
    stream.sync()
    buffer.read_mostly = True
    buffer.preferred_location = device
    buffer.prefetch(device, stream=stream)
    stream.sync()
    assert buffer.read_mostly
    assert buffer.preferred_location == buffer.last_prefetch_location == device


def test_virtual_memory_grows_and_keeps_its_contents(device, stream):
    resource = RESOURCES["virtual"](device)
    small = resource.allocate(1 << 20)
    small.fill(5, stream=stream)
    stream.sync()
    large = resource.modify_allocation(small, 3 * small.size)
    assert large.size >= 3 * small.size
    assert (download(large, stream, np.uint8)[: small.size] == 5).all()


def test_exhaustion_is_an_error(device, stream):
    with pytest.raises(core.CUDAOutOfMemoryError):
        device.allocate(1 << 50, stream=stream)
