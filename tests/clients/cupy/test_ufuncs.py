"""Functions of single elements, for every type."""

import math

import cupy as cp
import cupyx.scipy.special
import numpy as np
import pytest
from bounds import expect_equal, expect_within, roundoff, ulp
from cases import ALL, COMPLEX, FLOATS, INTEGERS, expect_same, values, whole_numbers


def with_edges(dtype, seed):
    """The arrays of seeds 0 and 1 start with all pairs of the type's edge values."""
    if np.dtype(dtype).kind == "f":
        info = np.finfo(dtype)
        # CuPy flushes float32 subnormals, on any GPU.
        edges = [0.0, -0.0, 1, -1, 0.5, 2.5, info.max, info.min, np.inf, -np.inf, np.nan]
    else:
        least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
        edges = [0, 1, 2, least, least + 1, most - 1, most]
    array = values(dtype, seed=seed)
    array[: len(edges) ** 2] = np.meshgrid(*[np.array(edges, dtype)] * 2)[seed].ravel()
    return array


def expect_same_ufuncs(names, *arrays):
    expect_same(lambda xp, *arrays: tuple(getattr(xp, name)(*arrays) for name in names), *arrays)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integer_arithmetic(dtype):
    a, b = with_edges(dtype, 0), with_edges(dtype, 1)
    expect_same_ufuncs(["add", "subtract", "multiply", "minimum", "less"], a, b)
    expect_same_ufuncs(["absolute", "sign"], a)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integer_division(dtype):
    bits = 8 * np.dtype(dtype).itemsize
    a = values(dtype) // 2
    b = values(dtype, seed=1) >> whole_numbers(dtype, low=1, high=bits - 1, seed=2)
    b[b == 0] = 3
    expect_same_ufuncs(["floor_divide", "remainder", "gcd"], a, b)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_bits(dtype):
    a, b = with_edges(dtype, 0), with_edges(dtype, 1)
    distance = whole_numbers(dtype, low=0, high=8 * a.itemsize - 1)
    expect_same(lambda xp, a, b, by: (a << by, a >> by, a ^ b), a, b, distance)


@pytest.mark.parametrize("dtype", ["int8", "uint32", "int64"])
def test_integer_power(dtype):
    expect_same_ufuncs(["power"], whole_numbers(dtype), whole_numbers(dtype, low=0, seed=1))


def test_logic():
    a, b = values(bool), values(bool, seed=1)
    expect_same_ufuncs(["logical_and", "logical_or", "logical_xor", "equal", "add"], a, b)
    expect_same_ufuncs(["invert"], a)


@pytest.mark.parametrize("dtype", FLOATS)
def test_float_arithmetic_is_rounded_correctly(dtype):
    a, b = with_edges(dtype, 0), with_edges(dtype, 1)
    expect_same_ufuncs(["add", "subtract", "multiply", "fmod"], a, b)
    expect_same_ufuncs(["sqrt"], a)
    # Dividing by the largest number would give a subnormal.
    expect_same_ufuncs(["divide"], a, np.where(np.abs(b) == np.finfo(dtype).max, 3, b))


@pytest.mark.parametrize("dtype", FLOATS)
def test_float_comparisons(dtype):
    names = ["less", "greater_equal", "not_equal", "maximum", "fmin", "copysign"]
    expect_same_ufuncs(names, with_edges(dtype, 0), with_edges(dtype, 1))


@pytest.mark.parametrize("dtype", FLOATS)
def test_rounding_and_classes(dtype):
    names = ["floor", "ceil", "trunc", "rint", "isnan", "isinf", "signbit"]
    expect_same_ufuncs(names, with_edges(dtype, 0))


@pytest.mark.parametrize("dtype", FLOATS)
def test_parts_of_floats(dtype):
    expect_same(
        lambda xp, a, power: (*xp.frexp(a), *xp.modf(a), xp.ldexp(a, power)),
        values(dtype),
        whole_numbers("int32"),
    )


def allowed_error(exact, dtype, ulps):
    # Halves are computed as float32, so only their last rounding counts.
    return (1 if dtype == "float16" else ulps) * ulp(exact, dtype)


# CUDA's manual allows these functions at most 4 ulps from the rounded result.
MATHS_ULPS = 4.5
DOMAINS = {
    **dict.fromkeys(["sin", "cos"], (-60_000, 60_000)),
    **dict.fromkeys(["exp", "exp2", "expm1", "sinh", "cosh", "tanh"], (-10, 10)),
    **dict.fromkeys(["log", "log2", "log10", "log1p"], (0.001, 50)),
    **dict.fromkeys(["arcsin", "arccos", "arctanh"], (-0.999, 0.999)),
    **dict.fromkeys(["arctan", "arcsinh", "cbrt"], (-50, 50)),
    **dict.fromkeys(["power", "arctan2", "hypot"], (0.1, 6)),
    "tan": (-1.5, 1.5),
    "arccosh": (1, 50),
}


@pytest.mark.parametrize("name", DOMAINS)
def test_real_function(name):
    low, high = DOMAINS[name]
    reference = getattr(np, name)
    for dtype in FLOATS:
        arrays = [values(dtype, low=low, high=high, seed=seed) for seed in range(reference.nin)]
        exact = reference(*(array.astype(np.longdouble) for array in arrays))
        actual = getattr(cp, name)(*map(cp.asarray, arrays)).get()
        assert actual.dtype == dtype
        expect_within(actual, exact, allowed_error(exact, dtype, MATHS_ULPS))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_sine_of_huge_angles(dtype):
    angles = np.geomspace(1e5, np.finfo(dtype).max / 2, 1001).astype(dtype)
    exact = np.sin(angles.astype(np.longdouble))
    expect_within(cp.sin(cp.asarray(angles)).get(), exact, MATHS_ULPS * ulp(exact, dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("name", "reference"), [("erf", math.erf), ("erfc", math.erfc)])
def test_error_function(name, reference, dtype):
    a = values(dtype, low=-4, high=4)
    exact = np.array([reference(value) for value in a.tolist()])
    actual = getattr(cupyx.scipy.special, name)(cp.asarray(a)).get()
    # CUDA's manual allows 5 ulps, and the C library's manual as many for the reference.
    expect_within(actual, exact, 10 * ulp(exact, dtype))


@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_arithmetic(dtype):
    a, b = whole_numbers(dtype), whole_numbers(dtype, seed=1)
    expect_same_ufuncs(["add", "multiply", "equal"], a, b)
    expect_same_ufuncs(["conjugate", "square"], a)


@pytest.mark.parametrize("name", ["divide", "absolute", "sqrt", "exp", "log", "sin", "cosh"])
def test_complex_function(name):
    reference = getattr(np, name)
    for dtype in COMPLEX:
        arrays = [values(dtype, low=1, high=5, seed=seed) for seed in range(reference.nin)]
        exact = reference(*(array.astype(np.clongdouble) for array in arrays))
        actual = getattr(cp, name)(*map(cp.asarray, arrays)).get()
        # Each part is at worst the product of two real functions. An ulp is two roundoffs.
        expect_within(actual, exact, (4 * MATHS_ULPS + 1) * roundoff(dtype) * np.abs(exact))


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.parametrize("dtype", ALL)
def test_conversions(dtype):
    a = values(dtype, low=0, high=127)
    # NumPy rounds to a half once, and CuPy by way of float32.
    half = ["float16"] if a.real.itemsize <= 2 or dtype == "float32" else []
    for target in ["int8", "uint64", "float32", "float64", *half]:
        expect_same(lambda xp, a, target=target: a.astype(target), a)


def test_every_half_converts_both_ways():
    halves = np.arange(1 << 16).astype("uint16").view("float16")
    expect_same(lambda xp, a: (a.astype("float32"), a.astype("float32").astype("float16")), halves)


def test_broadcasting_promotion_and_strides():
    a, b = whole_numbers("int16", (13, 1, 37)), whole_numbers("float32", (37, 29))
    expect_same(lambda xp, a, b: a[::-1] * b.T[::2] + 3, a, b)


def test_output_in_place():
    a = values("float64", (53, 59))
    device = cp.asarray(a)
    cp.negative(device[1::2, ::3], out=device[1::2, ::3])
    a[1::2, ::3] *= -1
    expect_equal(device.get(), a)
