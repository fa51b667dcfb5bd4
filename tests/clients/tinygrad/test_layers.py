"""Softmax, layer norm, matrix products and attention against NumPy, and training with them."""

import layers
import numpy as np
import pytest
from bounds import expect_equal, expect_within
from layers import Rings, eighths, normal
from tinygrad import Context, Device, Tensor, TinyJit, nn


@pytest.mark.parametrize("shape", [(67, 29), (19, 781), (3, 2000)], ids=str)
def test_softmax(shape):
    x = 2 * normal(*shape)
    expect_within(Tensor(x).softmax().numpy(), *layers.softmax(x))


@pytest.mark.parametrize("width", [333, 1200])
def test_layer_norm(width):
    x, gain, bias = normal(23, width) + 1, normal(width, seed=1), normal(width, seed=2)
    layer = nn.LayerNorm(width, 1e-5)
    layer.weight, layer.bias = Tensor(gain), Tensor(bias)
    expect_within(layer(Tensor(x)).numpy(), *layers.layer_norm(x, gain, bias, 1e-5))


def test_product_without_tensor_cores():
    a, b = normal(77, 131), normal(131, 45, seed=1)
    expect_within((Tensor(a) @ Tensor(b)).numpy(), *layers.product(a, b))


@pytest.fixture
def loaded(monkeypatch):
    """The PTX of the kernels that tinygrad has loaded since the test began."""
    texts, device = [], Device.default
    load = device.runtime

    def watch(program):
        texts.append(program.lib.decode())
        return load(program)

    monkeypatch.setattr(device, "runtime", watch)
    return texts


@pytest.mark.parametrize(
    ("factors", "sums"), [("half", "float"), ("half", "half"), ("float", "float")]
)
def test_product_on_tensor_cores(factors, sums, loaded):
    # Whole numbers this small have exact sums even in halves.
    a, b = np.rint(3 * eighths(144, 176)), np.rint(3 * eighths(176, 80, seed=1))
    left, right = (Tensor(values).cast(factors).realize() for values in (a, b))
    with Context(ALLOW_TF32=1):
        actual = left.matmul(right, dtype=sums).numpy()
    assert any("mma.sync" in text for text in loaded)
    expect_equal(actual.astype("float32"), a @ b)


@pytest.mark.parametrize("causal", [False, True], ids=["full", "causal"])
def test_attention(causal):
    inputs = [normal(3, 75, 24, seed=seed) for seed in range(3)]
    actual = Tensor.scaled_dot_product_attention(*map(Tensor, inputs), is_causal=causal)
    expect_within(actual.numpy(), *layers.attention(*inputs, causal))


def test_convolution_and_pooling():
    images, filters = eighths(2, 3, 20, 28), eighths(5, 3, 3, 3, seed=1)
    windows = np.lib.stride_tricks.sliding_window_view(images, (3, 3), (2, 3))
    maps = np.einsum("ncyxij,fcij->nfyx", windows, filters)
    actual = Tensor(images).conv2d(Tensor(filters)).relu().max_pool2d().numpy()
    expect_equal(actual, maps.clip(0).reshape(2, 5, 9, 2, 13, 2).max((3, 5)))


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "int64"])
def test_integers(dtype):
    a = np.random.default_rng(0).integers(0, 100, (37, 53)).astype(dtype)
    x = Tensor(a)
    expect_equal((x // 7 + x % 5 - (x >> 2)).numpy(), a // 7 + a % 5 - (a >> 2))
    expect_equal(x.argmax(1).numpy(), a.argmax(1).astype("int32"))


def test_training():
    rings = Rings()
    inputs, targets, first, second = (
        Tensor(values).realize() for values in (rings.inputs, rings.targets, *rings.weights)
    )
    optimiser = nn.optim.SGD([first, second], rings.RATE)

    # From its third call, this is a CUDA graph.
    @TinyJit
    def descend():
        optimiser.zero_grad()
        ((inputs @ first).tanh() @ second).cross_entropy(targets).backward()
        optimiser.step()

    def step():
        descend()
        return first.numpy(), second.numpy()

    with Context(TRAINING=1):
        rings.expect_training(step)
