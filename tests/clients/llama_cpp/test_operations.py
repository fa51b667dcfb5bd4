"""Single operations of llama.cpp's CUDA back end against NumPy.

These reach the kernels that other models use, and are stricter than a comparison of logits can be.
"""

from contextlib import closing

import numpy as np
import pytest
from ggml import Graph, Type
from gguf import GGML_QUANT_SIZES, dequantize, quantize

# The largest relative error of one rounding.
HALF, SINGLE = 2.0**-11, 2.0**-24
QUANTISED = """Q4_0 Q4_1 Q5_0 Q5_1 Q8_0 Q2_K Q3_K Q4_K Q5_K Q6_K MXFP4
    IQ1_S IQ1_M IQ2_XXS IQ2_XS IQ2_S IQ3_XXS IQ3_S IQ4_NL IQ4_XS""".split()
DEPTH = 512


@pytest.fixture
def graph():
    with closing(Graph()) as graph:
        yield graph


@pytest.fixture
def random():
    return np.random.default_rng(1)


def assert_within(found, expected, bound):
    excess = np.abs(found.reshape(expected.shape) - expected) / bound
    assert excess.max() <= 1, f"the error is {excess.max():.3g} times the bound"


def weights(graph, random, kind, shape):
    """A tensor of random blocks with values of about 1, and those values."""
    values_in_block, block_size = GGML_QUANT_SIZES[kind]
    if values_in_block == 1:
        data = quantize(random.standard_normal(shape, np.float32), kind)
    else:
        blocks = random.integers(256, size=(8192, block_size), dtype=np.uint8)
        with np.errstate(all="ignore"):
            largest = np.abs(dequantize(blocks, kind)).max(axis=1)
        blocks = blocks[(0.25 < largest) & (largest < 4)]
        data = random.choice(blocks, np.prod(shape) // values_in_block)
    return graph.input(data, kind, shape), dequantize(data, kind).reshape(shape).astype(float)


def activations(random, shape):
    """Values that lose nothing when the back end rounds them to bytes, 32 at a time."""
    values = random.integers(-127, 128, shape)
    values[..., ::32] = 127
    return (values / 128).astype(np.float32)


# One token takes the kernels for vectors, and more than eight those with matrix instructions.
@pytest.mark.parametrize("tokens", [1, 12])
@pytest.mark.parametrize("kind", [*QUANTISED, "F32", "F16", "BF16"])
def test_product(graph, random, kind, tokens):
    tensor, w = weights(graph, random, Type[kind], (64, DEPTH))
    x = activations(random, (tokens, DEPTH))
    found = graph.compute(graph.mul_mat(tensor, x))
    # Scales and sums pass through halves, and `tf32` has as many bits.
    assert_within(found, x @ w.T, 2 * HALF * (abs(x) @ abs(w.T)))


@pytest.mark.parametrize("kind", ["F32", "F16"])
def test_product_through_cublas(graph, random, kind):
    tensor, w = weights(graph, random, Type[kind], (64, DEPTH))
    x = activations(random, (32, DEPTH))
    found = graph.compute(graph.mul_mat(tensor, x))
    assert_within(found, x @ w.T, 2 * HALF * (abs(x) @ abs(w.T)))


@pytest.mark.parametrize("tokens", [1, 12])
def test_mixture_of_experts(graph, random, tokens):
    tensor, w = weights(graph, random, Type.Q4_0, (4, 64, DEPTH))
    x = activations(random, (tokens, 1, DEPTH))
    chosen = np.array([random.permutation(4)[:2] for _ in range(tokens)], np.int32)
    found = graph.compute(graph.mul_mat_id(tensor, x, chosen))
    terms = w[chosen] * x[:, :, None]
    assert_within(found, terms.sum(-1), 2 * HALF * abs(terms).sum(-1))


def softmax(x):
    powers = np.exp(x.astype(float) - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


@pytest.mark.parametrize("tokens", [1, 32])
@pytest.mark.parametrize(
    ("width", "kind"), [(64, "F16"), (128, "F16"), (256, "F16"), (128, "Q8_0")]
)
def test_flash_attention(graph, random, width, kind, tokens):
    heads, keys, scale = 4, 256, width**-0.5
    q = activations(random, (heads, tokens, width))
    k_tensor, k = weights(graph, random, Type[kind], (1, keys, width))
    v_tensor, v = weights(graph, random, Type[kind], (1, keys, width))
    mask = np.where(random.random((tokens, keys)) < 0.5, 0, -np.inf).astype(np.float16)
    found = graph.compute(graph.flash_attn_ext(q, k_tensor, v_tensor, mask, scale, 0.0, 0.0))
    p = softmax(q @ k[0].T * scale + mask).transpose(1, 0, 2)
    # The sum is a half, which is rounded after every 16 keys.
    assert_within(found, p @ v[0], keys / 16 * HALF * (p @ abs(v[0])))


@pytest.mark.parametrize("length", [100, 1024, 20000])
def test_softmax(graph, random, length):
    x = random.standard_normal((3, length), np.float32)
    assert_within(graph.compute(graph.soft_max(x)), softmax(x), 64 * SINGLE * softmax(x))


@pytest.mark.parametrize("length", [100, 4096])
def test_norms(graph, random, length):
    x = random.standard_normal((3, length), np.float32) + 1
    found = graph.compute(graph.add(graph.rms_norm(x, 0.0), graph.norm(x, 0.0)))
    y = x.astype(float)
    expected = y / np.sqrt((y * y).mean(1, keepdims=True))
    expected += (y - y.mean(1, keepdims=True)) / y.std(1, keepdims=True)
    assert_within(found, expected, 64 * SINGLE * (1 + abs(y)))


# CUB sorts the longer rows.
@pytest.mark.parametrize("length", [100, 5000])
def test_sort(graph, random, length):
    x = np.array([random.permutation(length) for _ in range(3)], np.float32)
    found = graph.compute(graph.argsort(x, 0), np.int32)
    assert np.array_equal(found, x.argsort().ravel())


@pytest.mark.parametrize("shape", [(5, 100), (1, 20000)], ids=["rows", "long"])
def test_running_sum(graph, random, shape):
    x = random.integers(-9, 10, shape).astype(np.float32)
    assert np.array_equal(graph.compute(graph.cumsum(x)), x.cumsum(1).ravel())
