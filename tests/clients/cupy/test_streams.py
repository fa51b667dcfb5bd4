"""Streams, events, graphs, and each kind of memory."""

import ctypes

import cupy as cp
import cupyx
import numpy as np
import pytest
from bounds import expect_equal
from cases import whole_numbers

A = whole_numbers("float32", 70_001)


def test_an_event_orders_two_streams():
    first, second = (cp.cuda.Stream(non_blocking=True) for _ in range(2))
    with first:
        start, device = first.record(cp.cuda.Event()), cp.asarray(A)
        for _ in range(30):
            device += 1
        end = first.record(cp.cuda.Event())
    second.wait_event(end)
    with second:
        expect_equal((device * 2).get(), (A + 30) * 2)
    assert end.done and cp.cuda.get_elapsed_time(start, end) > 0


def test_the_stream_of_a_thread():
    with cp.cuda.Stream.ptds:
        expect_equal((cp.asarray(A) + 1).get(), A + 1)


def test_a_host_function_sees_an_earlier_copy():
    pinned, seen = cupyx.zeros_pinned(A.shape, A.dtype), []
    with cp.cuda.Stream(non_blocking=True) as stream:
        result = cp.asarray(A) + 1
        result.get(out=pinned, blocking=False)
        stream.launch_host_func(lambda array: seen.append(array.copy()), pinned)
        stream.synchronize()
    expect_equal(np.array(seen), np.array([A + 1]))


def test_a_captured_graph_repeats():
    with cp.cuda.Stream(non_blocking=True) as stream:
        device = cp.asarray(A)
        stream.begin_capture()
        device *= 2
        device += 1
        graph = stream.end_capture()
        for _ in range(3):
            graph.launch()
        expect_equal(device.get(), 8 * A + 7)


@pytest.mark.parametrize("allocator", ["malloc_managed", "malloc_async"])
def test_allocator(allocator):
    with cp.cuda.using_allocator(getattr(cp.cuda, allocator)), cp.cuda.Stream():
        expect_equal(cp.sort(cp.asarray(A)).cumsum().get(), np.sort(A).cumsum())


def test_the_host_reads_managed_memory():
    with cp.cuda.using_allocator(cp.cuda.malloc_managed):
        device = cp.asarray(A) + 1
    cp.cuda.Device().synchronize()
    address = ctypes.cast(device.data.ptr, ctypes.POINTER(ctypes.c_float))
    expect_equal(np.ctypeslib.as_array(address, A.shape), A + 1)


def test_the_drivers_pool_counts_its_memory():
    pool = cp.cuda.MemoryAsyncPool()
    cp.cuda.Device().synchronize()
    before = pool.used_bytes()
    with cp.cuda.using_allocator(pool.malloc):
        device = cp.asarray(A)
    assert pool.total_bytes() >= pool.used_bytes() >= before + A.nbytes
    expect_equal((device + 1).get(), A + 1)
    del device
    cp.cuda.Device().synchronize()
    assert pool.used_bytes() == before


def test_work_goes_on_after_memory_runs_out():
    _, total = cp.cuda.Device().mem_info
    with pytest.raises(cp.cuda.memory.OutOfMemoryError):
        cp.empty(2 * total, "uint8")
    expect_equal((cp.asarray(A) + 1).get(), A + 1)
