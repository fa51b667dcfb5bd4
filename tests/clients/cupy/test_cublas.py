"""Linear algebra in NVIDIA's cuBLAS, as far as its kernels have PTX."""

import cupy as cp
import cupy.cublas
import pytest
from bounds import expect_equal
from cases import expect_same, whole_numbers


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_vectors(dtype):
    a, b = whole_numbers(dtype), whole_numbers(dtype, seed=1)
    x, y = cp.asarray(a), cp.asarray(b)
    with cp.cuda.Stream():
        assert cupy.cublas.dot(x, y).item() == a @ b
    assert cupy.cublas.asum(x).item() == abs(a).sum()
    cupy.cublas.axpy(3, x, y)
    expect_equal(y.get(), 3 * a + b)


@pytest.mark.parametrize(("left", "right"), [((67, 131), 131), ((8, 8), (8, 8))], ids=str)
def test_product(left, right):
    a, b = whole_numbers("float32", left), whole_numbers("float32", right, seed=1)
    expect_same(lambda xp, a, b: a @ b, a, b)
