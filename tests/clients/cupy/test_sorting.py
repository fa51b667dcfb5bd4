"""Sorting, which CuPy leaves to Thrust, and what is built on it."""

import cupy as cp
import numpy as np
import pytest
from bounds import expect_equal
from cases import ALL, expect_same, values, whole_numbers

LONG = 20_011


@pytest.mark.parametrize("dtype", ALL)
def test_sort(dtype):
    expect_same(lambda xp, a: xp.sort(a), values(dtype, LONG))


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32"])
def test_argsort_is_stable(dtype):
    expect_same(lambda xp, a: xp.argsort(a, kind="stable"), whole_numbers(dtype, LONG))


@pytest.mark.parametrize("axis", [0, 1])
def test_sort_along_an_axis(axis):
    expect_same(lambda xp, a: xp.sort(a, axis), values("int32", (61, 157)))


def test_nans_come_last():
    a = values("float32", LONG)
    a[::13], a[5::17] = np.nan, -np.inf
    expect_same(lambda xp, a: xp.sort(a), a)


def test_lexsort():
    expect_same(lambda xp, keys: xp.lexsort(keys), whole_numbers("int32", (3, 5003)))


def test_partition():
    a, rank = values("float32", LONG), 37
    actual, expected = cp.partition(cp.asarray(a), rank).get(), np.sort(a)
    expect_equal(np.sort(actual[:rank]), expected[:rank])
    assert actual[rank] == expected[rank]
    expect_equal(np.sort(actual), expected)


def test_median():
    expect_same(lambda xp, a: xp.median(a, 1), values("float64", (13, 301)))


def test_unique():
    a = whole_numbers("int32", LONG, low=-3000, high=3000)
    expect_same(lambda xp, a: xp.unique(a, return_inverse=True, return_counts=True), a)


def test_searchsorted_and_membership():
    a, b = np.sort(values("int16")), values("int16", seed=1)
    expect_same(lambda xp, a, b: (xp.searchsorted(a, b, "right"), xp.isin(b, a)), a, b)
