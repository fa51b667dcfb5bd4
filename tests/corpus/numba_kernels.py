"""Has Numba compile typical kernels for sm_80, and writes their PTX to the current folder."""

import cmath
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import cuda, types

TILE = 16


def elementary(x):
    i = cuda.grid(1)
    if i < x.size:
        x[i] = math.sin(x[i]) * math.exp(x[i + 1]) + math.log(x[i + 2]) / math.sqrt(x[i + 3])


def special(x):
    i = cuda.grid(1)
    x[i] = math.gamma(x[i]) + math.erf(x[i]) + x[i] ** x[i + 1] + math.atan2(x[i], x[i + 2])


def division(x):
    i = cuda.grid(1)
    x[i] = x[i] // x[i + 1] + x[i] % x[i + 2] + abs(x[i]) ** 3


def bits(x):
    i = cuda.grid(1)
    x[i] = cuda.popc(x[i]) + cuda.clz(x[i + 1]) + cuda.brev(x[i]) + cuda.ffs(x[i] << x[i + 2])


def complex_functions(x):
    i = cuda.grid(1)
    x[i] = cmath.exp(x[i]) / cmath.sqrt(x[i + 1]) + abs(x[i])


def atomics(x):
    i = cuda.grid(1)
    cuda.atomic.add(x, 0, x[i])
    cuda.atomic.max(x, 1, x[i])
    cuda.threadfence()
    cuda.atomic.sub(x, 2, x[i])


def reduction(x):
    partial = cuda.shared.array(32, x.dtype)
    total = x[cuda.grid(1)]
    for distance in (16, 8, 4, 2, 1):
        total += cuda.shfl_down_sync(0xFFFFFFFF, total, distance)
    if cuda.laneid == 0:
        partial[cuda.threadIdx.x // 32] = total
    if cuda.syncthreads_or(cuda.ballot_sync(cuda.activemask(), total > 0)):
        x[cuda.blockIdx.x] = partial[cuda.laneid]


def insertion_sort(x):
    mine = cuda.local.array(TILE, x.dtype)
    start = cuda.grid(1) * TILE
    for count, value in enumerate(x[start : start + TILE]):
        at = count
        while at > 0 and mine[at - 1] > value:
            mine[at] = mine[at - 1]
            at -= 1
        mine[at] = value
    x[start] = mine[TILE // 2]


def report(x):
    print(cuda.grid(1), x[0])
    assert x[0] > 0


def matrix_product(x):
    a = cuda.shared.array((TILE, TILE), x.dtype)
    b = cuda.shared.array((TILE, TILE), x.dtype)
    column, row = cuda.grid(2)
    i, j = cuda.threadIdx.y, cuda.threadIdx.x
    total = 0.0
    for start in range(0, x.shape[0], TILE):
        a[i, j], b[i, j] = x[row, start + j], x[start + i, column]
        cuda.syncthreads()
        for k in range(TILE):
            total += a[i, k] * b[k, j]
        cuda.syncthreads()
    x[row, column] = total


FLOATS = [types.float32[::1], types.float64[::1]]
INTEGERS = [types.int32[::1], types.uint64[:]]

# Each kernel, with the types of its argument.
VARIANTS: list[tuple[Callable[[Any], None], list[Any]]] = [
    (elementary, FLOATS),
    (special, FLOATS),
    (division, FLOATS + INTEGERS),
    (bits, INTEGERS),
    (complex_functions, [types.complex64[::1], types.complex128[::1]]),
    (atomics, FLOATS + INTEGERS),
    (reduction, [types.float32[::1], types.float64[::1], types.int32[::1]]),
    (insertion_sort, [types.int8[::1], types.float32[::1]]),
    (report, FLOATS),
    (matrix_product, [types.float32[:, ::1], types.float64[:, :]]),
]

# Compiled for debugging, these come out as several modules that need linking.
NOT_FOR_DEBUGGING = [division, complex_functions]


def write(kernel: Callable[[Any], None], argument: Any, label: str, **options: bool) -> None:
    ptx, _ = cuda.compile_ptx(kernel, types.void(argument), cc=(8, 0), **options)
    Path(f"{kernel.__name__}-{label}.ptx").write_text(ptx)


def main() -> None:
    for kernel, arguments in VARIANTS:
        for number, argument in enumerate(arguments):
            write(kernel, argument, str(number))
        write(kernel, arguments[0], "fastmath", fastmath=True, lineinfo=True)
        if kernel not in NOT_FOR_DEBUGGING:
            write(kernel, arguments[0], "debug", debug=True, opt=False)


if __name__ == "__main__":
    main()
