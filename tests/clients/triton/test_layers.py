"""Softmax, layer norm, matrix products and attention against NumPy, and training with them."""

import kernels
import layers
import numpy as np
import pytest
import triton
import triton.language as tl
from bounds import expect_equal, expect_within
from device import Array, blank
from layers import Rings, eighths, normal

ROUNDOFFS = {"float32": 2.0**-24, "float16": 2.0**-11, "bfloat16": 2.0**-8}
# A half that is subnormal has this absolute error.
UNDERFLOW = 2.0**-25


@pytest.mark.parametrize("dtype", ROUNDOFFS)
@pytest.mark.parametrize(("width", "warps"), [(29, 1), (781, 4), (3001, 16)])
def test_softmax(width, warps, dtype):
    x, y = Array(2 * normal(19, width), dtype), blank((19, width), dtype)
    kernels.softmax[(19,)](x, y, width, triton.next_power_of_2(width), num_warps=warps)
    exact, error = layers.softmax(x.get())
    underflow = UNDERFLOW if dtype == "float16" else 0
    expect_within(y.get(), exact, error + ROUNDOFFS[dtype] * exact + underflow)


@pytest.mark.parametrize("dtype", ROUNDOFFS)
@pytest.mark.parametrize("width", [333, 1200])
def test_layer_norm(width, dtype):
    x, y = Array(normal(23, width) + 1, dtype), blank((23, width), dtype)
    gain, bias = normal(width, seed=1), normal(width, seed=2)
    block = triton.next_power_of_2(width)
    kernels.layer_norm[(23,)](x, Array(gain), Array(bias), y, width, 1e-5, block)
    exact, error = layers.layer_norm(x.get(), gain, bias, 1e-5)
    expect_within(y.get(), exact, error + ROUNDOFFS[dtype] * abs(exact) + UNDERFLOW)


def multiply(a, b, c, precision="ieee", tile=32, **options):
    """Gives the kernel's PTX."""
    height, width = c.shape
    depth = int(np.prod(a.shape)) // height
    grid = triton.cdiv(height, tile), triton.cdiv(width, tile)
    return kernels.product[grid](a, b, c, height, width, depth, tile, precision, **options).asm[
        "ptx"
    ]


def test_product_without_tensor_cores():
    a, b, c = normal(77, 131), normal(131, 45, seed=1), blank((77, 45))
    assert "mma." not in multiply(Array(a), Array(b), c)
    expect_within(c.get(), *layers.product(a, b))


@pytest.mark.parametrize(
    ("factors", "sums"),
    [
        ("float16", "float32"),
        ("float16", "float16"),
        ("bfloat16", "float32"),
        ("float32", "float32"),
        ("float64", "float64"),
        ("int8", "int32"),
    ],
)
@pytest.mark.parametrize(("height", "depth", "width"), [(77, 131, 67), (144, 176, 80)])
def test_product_on_tensor_cores(height, depth, width, factors, sums):
    # Whole numbers this small have exact sums even in halves.
    a, b = np.rint(3 * eighths(height, depth)), np.rint(3 * eighths(depth, width, seed=1))
    c = blank((height, width), sums)
    ptx = multiply(Array(a, factors), Array(b, factors), c, "tf32", 64)
    # Where the sizes are multiples of 16, Triton fetches the next tiles ahead.
    assert "mma.sync" in ptx and (depth % 16 or "cp.async" in ptx)
    expect_equal(c.get(), (a @ b).astype(sums))


def test_product_of_transposed_halves():
    a, b, c = (
        normal(176, 144).astype("float16"),
        normal(80, 176).astype("float16"),
        blank((144, 80)),
    )
    ptx = multiply(Array(a), Array(b), c, tile=64, A_TRANSPOSED=True, B_TRANSPOSED=True)
    assert "ldmatrix" in ptx
    expect_within(c.get(), *layers.product(a.T, b.T))


def test_product_in_tf32():
    a, b, c = normal(77, 131), normal(131, 45, seed=1), blank((77, 45))
    assert ".tf32" in multiply(Array(a), Array(b), c, "tf32")
    # Each factor keeps 10 bits of its fraction.
    expect_within(c.get(), *layers.product(a, b, abs(a) / 2**10, abs(b) / 2**10))


def test_tiles_beyond_the_shared_memory_are_refused():
    a, b = Array(eighths(128, 128)), Array(eighths(128, 128))
    with pytest.raises(triton.OutOfResources, match="shared memory"):
        multiply(a, b, blank((128, 128)), "tf32", 128, num_stages=4, num_warps=8)


@pytest.mark.parametrize("dtype", ROUNDOFFS)
@pytest.mark.parametrize("causal", [False, True], ids=["full", "causal"])
def test_attention(causal, dtype):
    heads, length, size = shape = 3, 147, 32
    inputs, result = [eighths(*shape, seed=seed) for seed in range(3)], blank(shape)
    tile = 32 if dtype == "float32" else 64
    arrays = (Array(values, dtype) for values in inputs)
    kernels.attention[triton.cdiv(length, tile), heads](*arrays, result, length, size, tile, causal)
    expect_within(result.get(), *layers.attention(*inputs, causal, ROUNDOFFS[dtype]))


@triton.jit
def activate(a, b, factor):
    return 2 * tl.sigmoid(2 * a) - 1


@triton.jit
def through_activation(a, b, factor):
    return a * (1 - b * b)


@triton.jit
def difference(a, b, factor):
    return (a - b) * factor


@triton.jit
def descend(a, b, factor):
    return a - b * factor


def update(rule, a, b, factor=0.0):
    count = int(np.prod(a.shape))
    kernels.update[(triton.cdiv(count, 128),)](a, b, count, factor, rule)


def test_training():
    rings = Rings()
    inputs, targets, first, second = map(Array, (rings.inputs, rings.targets, *rings.weights))
    hidden, back = (blank((rings.POINTS, rings.HIDDEN)) for _ in range(2))
    miss, first_slope, second_slope = (blank(like.shape) for like in (targets, first, second))

    def step():
        multiply(inputs, first, hidden)
        update(activate, hidden, hidden)
        multiply(hidden, second, miss)
        kernels.softmax[(rings.POINTS,)](miss, miss, rings.CLASSES, 4, num_warps=1)
        update(difference, miss, targets, 1 / rings.POINTS)
        multiply(hidden, miss, second_slope, A_TRANSPOSED=True)
        multiply(miss, second, back, B_TRANSPOSED=True)
        update(through_activation, back, hidden)
        multiply(inputs, back, first_slope, A_TRANSPOSED=True)
        update(descend, first, first_slope, rings.RATE)
        update(descend, second, second_slope, rings.RATE)
        return first.get(), second.get()

    rings.expect_training(step)
