"""A network's layers, written in Triton."""

import triton
import triton.language as tl


@triton.jit
def softmax(source, target, width, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at, inside = tl.program_id(0) * width + column, column < width
    x = tl.load(source + at, inside, float("-inf")).to(tl.float32)
    weights = tl.exp(x - tl.max(x))
    tl.store(target + at, weights / tl.sum(weights), inside)


@triton.jit
def layer_norm(source, gain, bias, target, width, epsilon, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at, inside = tl.program_id(0) * width + column, column < width
    x = tl.load(source + at, inside, 0).to(tl.float32)
    centred = tl.where(inside, x - tl.sum(x) / width, 0)
    scaled = centred * tl.rsqrt(tl.sum(centred * centred) / width + epsilon)
    result = scaled * tl.load(gain + column, inside) + tl.load(bias + column, inside)
    tl.store(target + at, result, inside)


@triton.jit
def tile(matrix, rows, columns, height, width, TRANSPOSED: tl.constexpr = False):
    rows, columns = rows[:, None], columns[None, :]
    at = columns * height + rows if TRANSPOSED else rows * width + columns
    return tl.load(matrix + at, (rows < height) & (columns < width), 0)


@triton.jit
def store_tile(matrix, rows, columns, height, width, values):
    rows, columns = rows[:, None], columns[None, :]
    tl.store(matrix + rows * width + columns, values, (rows < height) & (columns < width))


@triton.jit
def product(
    a,
    b,
    c,
    height,
    width,
    depth,
    TILE: tl.constexpr,
    PRECISION: tl.constexpr,
    A_TRANSPOSED: tl.constexpr = False,
    B_TRANSPOSED: tl.constexpr = False,
):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros([TILE, TILE], c.dtype.element_ty)
    for start in range(0, depth, 32):
        terms = start + tl.arange(0, 32)
        left = tile(a, rows, terms, height, depth, A_TRANSPOSED)
        right = tile(b, terms, columns, depth, width, B_TRANSPOSED)
        total = tl.dot(left, right, total, PRECISION, out_dtype=total.dtype)
    store_tile(c, rows, columns, height, width, total)


@triton.jit
def attention(
    queries,
    keys,
    values,
    target,
    length,
    SIZE: tl.constexpr,
    TILE: tl.constexpr,
    CAUSAL: tl.constexpr,
):
    """Takes a tile of keys at a time, and rescales its sums whenever their peak rises."""
    head, features = tl.program_id(1) * length * SIZE, tl.arange(0, SIZE)
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    query = tile(queries + head, rows, features, length, SIZE)
    peak = tl.full([TILE], float("-inf"), tl.float32)
    norm, total = tl.zeros([TILE], tl.float32), tl.zeros([TILE, SIZE], tl.float32)
    for start in range(0, length, TILE):
        others = start + tl.arange(0, TILE)
        key = tile(keys + head, others, features, length, SIZE)
        scores = tl.dot(query, tl.trans(key), input_precision="ieee") * SIZE**-0.5
        seen = others[None, :] <= (rows[:, None] if CAUSAL else length - 1)
        scores = tl.where(seen, scores, float("-inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights, fade = tl.exp(scores - new_peak[:, None]), tl.exp(peak - new_peak)
        value = tile(values + head, others, features, length, SIZE)
        total = tl.dot(weights.to(value.dtype), value, total * fade[:, None], "ieee")
        peak, norm = new_peak, norm * fade + tl.sum(weights, 1)
    store_tile(target + head, rows, features, length, SIZE, total / norm[:, None])


@triton.jit
def update(a, b, count, factor, RULE: tl.constexpr):
    """Replaces each element of `a` by what the rule makes of it, `b`'s element and the factor."""
    at = tl.program_id(0) * 128 + tl.arange(0, 128)
    inside = at < count
    tl.store(a + at, RULE(tl.load(a + at, inside), tl.load(b + at, inside), factor), inside)
