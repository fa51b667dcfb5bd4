"""The operations of Triton's that the layers do not use."""

import numpy as np
import pytest
import triton
import triton.language as tl
from bounds import expect_equal
from device import Array, blank
from layers import eighths


@triton.jit
def order(source, ordered, sums, peaks):
    at = tl.program_id(0) * 256 + tl.arange(0, 256)
    row = tl.load(source + at)
    tl.store(ordered + at, tl.sort(row))
    tl.store(sums + at, tl.cumsum(row))
    tl.store(peaks + tl.program_id(0), tl.argmax(row, 0))


@pytest.mark.parametrize("dtype", ["int64", "float32"])
def test_sort_scan_and_argmax(dtype):
    a = np.random.default_rng(0).integers(-999, 999, (7, 256)).astype(dtype)
    ordered, sums, peaks = blank(a.shape, dtype), blank(a.shape, dtype), blank(7, "int64")
    order[(7,)](Array(a), ordered, sums, peaks)
    expect_equal(ordered.get(), np.sort(a))
    expect_equal(sums.get(), a.cumsum(1))
    expect_equal(peaks.get(), a.argmax(1))


@triton.jit
def add_rows(source, sums):
    column = tl.arange(0, 256)
    tl.atomic_add(sums + column, tl.load(source + tl.program_id(0) * 256 + column))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_atomic_sums(dtype):
    a, sums = eighths(29, 256), Array(np.zeros(256), dtype)
    add_rows[(29,)](Array(a, dtype), sums)
    expect_equal(sums.get().astype("float32"), a.sum(0))


@triton.jit
def count_under_lock(source, lock, counts):
    own = tl.histogram(tl.load(source + tl.program_id(0) * 256 + tl.arange(0, 256)), 64)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    bins = counts + tl.arange(0, 64)
    tl.store(bins, tl.load(bins) + own)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


def test_histogram_under_a_lock():
    a = np.random.default_rng(0).integers(0, 64, 29 * 256)
    counts = Array(np.zeros(64), "int32")
    count_under_lock[(29,)](Array(a, "int32"), Array(np.zeros(1), "int32"), counts)
    expect_equal(counts.get(), np.bincount(a).astype("int32"))
