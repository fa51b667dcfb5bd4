"""Reductions and scans, by CUB's kernels and by those that CuPy generates."""

import cupy as cp
import numpy as np
import pytest
from bounds import expect_within, roundoff
from cases import ALL, expect_same, values, whole_numbers

LONG = 70_001
SHAPE = (23, 41, 67)


@pytest.mark.parametrize("dtype", ALL)
def test_sum(dtype):
    expect_same(lambda xp, a: a.sum(), whole_numbers(dtype, LONG, low=-2, high=2))


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float16", "float32", "float64"])
def test_extremes(dtype):
    expect_same(lambda xp, a: (a.min(), a.max(), a.argmin(), a.argmax()), values(dtype, LONG))


@pytest.mark.parametrize("axis", [0, 1, 2, (0, 2), (1, 2)], ids=str)
def test_along_axes(axis):
    expect_same(lambda xp, a: (a.sum(axis), a.max(axis)), whole_numbers("float32", SHAPE))


REDUCTIONS_OF_ROWS = {
    "int8": lambda xp, a: a.sum(1),
    "float64": lambda xp, a: a.argmax(1),
    "complex64": lambda xp, a: xp.nansum(a, 1),
}


@pytest.mark.parametrize("dtype", REDUCTIONS_OF_ROWS)
def test_cub_compiled_for_the_case(dtype, compile_cub):
    compile_cub()
    expect_same(REDUCTIONS_OF_ROWS[dtype], whole_numbers(dtype, (23, 3001)))


def test_strided_argmax():
    expect_same(lambda xp, a: a[::2, :, ::-3].argmax(1), values("int32", SHAPE))


def test_product():
    expect_same(lambda xp, a: a.prod(), values("int64") | 1)


def test_any_all_and_count():
    a = values("uint8", (301, 259))
    expect_same(lambda xp, a: (a.all(0), (a == 7).any(1), xp.count_nonzero(a, axis=1)), a)


def test_nans():
    a = whole_numbers("float32", (301, 59))
    a[::7, 11] = np.nan
    expect_same(lambda xp, a: (xp.nansum(a, 1), xp.nanmax(a, 1), a.max(1), a.min()), a)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_mean_and_variance(dtype):
    a = values(dtype, (47, 301), low=0, high=1)
    exact, device = a.astype(np.longdouble), cp.asarray(a)
    # All terms are positive, so each rounding adds one roundoff to the relative error.
    error = (301 + 4) * roundoff(dtype)
    expect_within(device.mean(1).get(), exact.mean(1), error * exact.mean(1))
    expect_within(device.var(1).get(), exact.var(1), error * exact.var(1) + error**2)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float32", "float64", "complex64"])
def test_cumulative_sum(dtype):
    expect_same(lambda xp, a: a.cumsum(), whole_numbers(dtype, LONG))


@pytest.mark.parametrize("axis", [0, 2])
def test_cumulative_sum_along_an_axis(axis):
    expect_same(lambda xp, a: a.cumsum(axis), whole_numbers("int32", SHAPE))


def test_cumulative_product():
    expect_same(lambda xp, a: a.cumprod(), values("uint64", 20_011) | 1)


def test_differences():
    expect_same(lambda xp, a: xp.diff(a, 2, axis=0), values("int32", (61, 53)))


def test_histograms():
    a = values("float32", LONG)
    edges = np.array([-8, -5, -1, 0, 0.25, 3, 8], "float32")
    expect_same(lambda xp, a, edges: xp.histogram(a, edges)[0], a, edges)


def test_bincount():
    keys, weights = whole_numbers("int32", LONG, low=0, high=300), whole_numbers("float64", LONG)
    expect_same(lambda xp, k, w: (xp.bincount(k), xp.bincount(k, w)), keys, weights)


def test_convolution():
    a, taps = whole_numbers("int32"), whole_numbers("int32", 19, seed=1)
    expect_same(lambda xp, a, taps: xp.convolve(a, taps, "same"), a, taps)


def test_integer_matrix_product():
    a, b = whole_numbers("int32", (67, 131)), whole_numbers("int32", (131, 73), seed=1)
    expect_same(lambda xp, a, b: a @ b, a, b)
