"""The inputs of the cases, and running one function with both CuPy and NumPy."""

import cupy as cp
import numpy as np
from bounds import expect_equal

SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
INTEGERS = SIGNED + UNSIGNED
FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
ALL = ["bool", *INTEGERS, *FLOATS, *COMPLEX]

# Several blocks, the last of them partly filled.
COUNT = 3001


def values(dtype, shape=COUNT, *, low=-8.0, high=8.0, seed=0):
    """Integers from the type's whole range, or floats from `low` to `high`."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return random.random(shape) < 0.5
    if dtype.kind in "iu":
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, True)
    real, imaginary = random.uniform(low, high, shape), random.uniform(low, high, shape)
    return (real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)


def whole_numbers(dtype, shape=COUNT, *, low=-9, high=9, seed=0):
    """Their sums and products are exact in any order, so even floats need no tolerance."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    real, imaginary = (random.integers(low, high + 1, shape) for _ in range(2))
    return (real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)


def expect_same(function, *arrays) -> None:
    """`function` takes the module, then the arrays. It gives an array, or a tuple of them."""
    actual = function(cp, *map(cp.asarray, arrays))
    with np.errstate(all="ignore"):
        expected = function(np, *(array.copy() for array in arrays))
    if not isinstance(expected, tuple):
        actual, expected = (actual,), (expected,)
    for ours, theirs in zip(actual, expected, strict=True):
        expect_equal(ours.get(), np.asarray(theirs))
