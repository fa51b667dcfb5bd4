"""Has Triton compile typical kernels for sm_80, and writes their PTX to the current folder."""

from pathlib import Path
from typing import Any

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

BLOCK = tl.constexpr(512)
TILE = tl.constexpr(64)


@triton.jit
def activation(source, target, n):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(source + at, mask=at < n).to(tl.float32)
    tl.store(target + at, x * (1 + tl.erf(x * 0.7071)) + tl.sigmoid(x) + tl.sin(x), mask=at < n)


@triton.jit
def softmax(source, target, n):
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * n + column
    x = tl.load(source + at, mask=column < n, other=float("-inf"), eviction_policy="evict_first")
    weights = tl.exp((x - tl.max(x)).to(tl.float32))
    tl.store(target + at, weights / tl.sum(weights), mask=column < n, cache_modifier=".cs")


@triton.jit
def normalise(source, target, n):
    row = source + tl.program_id(0) * n
    squares = tl.zeros([BLOCK], tl.float32)
    for start in range(0, n, BLOCK):
        x = tl.load(row + start + tl.arange(0, BLOCK), eviction_policy="evict_last")
        squares += x.to(tl.float32) * x
    tl.store(target + tl.program_id(0), tl.rsqrt(tl.sum(squares) / n))


@triton.jit
def dropout(source, target, n):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, tl.where(tl.rand(n, at) > 0.5, tl.load(source + at), tl.randn(n, at)))


@triton.jit
def order(source, target, n):
    at = tl.arange(0, TILE)
    x = tl.load(source + at)
    tl.store(target + at, tl.sort(x) + tl.cumsum(x) + tl.argmax(x, 0))


@triton.jit
def histogram(source, target, n):
    counts = tl.histogram(tl.load(source + tl.arange(0, BLOCK)), TILE)
    tl.atomic_add(target + tl.arange(0, TILE), counts, sem="relaxed")


@triton.jit
def scatter(source, target, n):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(target + at % n, tl.load(source + at), mask=at < n)


@triton.jit
def locked_sum(source, target, n):
    while tl.atomic_cas(target, 0, 1) == 1:
        pass
    at = 1 + tl.arange(0, TILE)
    tl.store(target + at, tl.load(target + at) + tl.load(source + at))
    tl.debug_barrier()
    tl.atomic_xchg(target, 0)


@triton.jit
def report(source, target, n):
    x = tl.load(source + tl.arange(0, TILE))
    tl.device_assert(x < n, "too large")
    tl.device_print("x", x)


@triton.jit
def matrix_product(source, target, n):
    rows, columns = tl.arange(0, TILE)[:, None], tl.arange(0, TILE)[None, :]
    total = tl.zeros([TILE, TILE], target.dtype.element_ty)
    for k in range(0, n, TILE):
        a = tl.load(source + rows * n + k + columns)
        b = tl.load(source + (k + rows) * n + columns)
        total = tl.dot(a, b, total, out_dtype=total.dtype)
    tl.store(target + rows * n + columns, total)


@triton.jit
def attention(source, target, n):
    tile = tl.arange(0, TILE)[:, None] * TILE + tl.arange(0, TILE)[None, :]
    queries = tl.load(source + tile)
    peak = tl.full([TILE], float("-inf"), tl.float32)
    norm = tl.zeros([TILE], tl.float32)
    total = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, n, TILE * TILE):
        scores = tl.dot(queries, tl.trans(tl.load(source + start + tile)))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights, fade = tl.exp2(scores - new_peak[:, None]), tl.exp2(peak - new_peak)
        values = tl.load(source + n + start + tile)
        total = tl.dot(weights.to(values.dtype), values, total * fade[:, None])
        peak, norm = new_peak, norm * fade + tl.sum(weights, 1)
    tl.store(target + tile, total / norm[:, None])


def same(*types: str) -> list[tuple[str, str]]:
    return [(name, name) for name in types]


# Each kernel, with the element types of its source and target.
VARIANTS: list[tuple[Any, list[tuple[str, str]]]] = [
    (activation, same("fp32", "fp16", "bf16", "fp8e5")),
    (softmax, same("fp32", "fp16", "bf16")),
    (normalise, same("fp32", "bf16")),
    (dropout, same("fp32", "fp16")),
    (order, same("i32", "i64", "fp32", "fp64")),
    (histogram, same("i32")),
    (scatter, same("i64", "fp32", "fp16", "bf16", "fp64")),
    (locked_sum, [("i16", "i32")]),
    (report, same("i32", "fp32")),
    (matrix_product, [*same("fp16", "fp32"), ("fp16", "fp32"), ("bf16", "fp32"), ("i8", "i32")]),
    (attention, same("fp16", "bf16")),
]


def main() -> None:
    # What Triton assumes of aligned arguments, and needs for vector loads and asynchronous copies.
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(3)}
    for kernel, variants in VARIANTS:
        for source, target in variants:
            signature = {"source": f"*{source}", "target": f"*{target}", "n": "i32"}
            compiled = triton.compile(
                ASTSource(kernel, signature, attrs=aligned),
                target=GPUTarget("cuda", 80, 32),
                options={"debug": kernel is report},
            )
            Path(f"{kernel.__name__}-{source}-{target}.ptx").write_text(compiled.asm["ptx"])


if __name__ == "__main__":
    main()
