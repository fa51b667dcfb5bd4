"""Making, selecting and rearranging elements."""

import numpy as np
import pytest
from cases import COUNT, expect_same, values, whole_numbers

SHAPE = (19, 31, 43)

REARRANGEMENTS = {
    "slices": lambda xp, a: a[3:17:2, ::-1, None, 5::7].copy(),
    "transpose": lambda xp, a: xp.ascontiguousarray(a.transpose(2, 0, 1)),
    "fortran_order": lambda xp, a: xp.asfortranarray(a).ravel("K"),
    "concatenate": lambda xp, a: xp.concatenate([a[:, i : 2 * i] for i in range(1, 13)], 1),
    "tile": lambda xp, a: xp.tile(a[0], (3, 2)),
    "repeat": lambda xp, a: xp.repeat(a[0], 3, 1),
    "roll": lambda xp, a: xp.roll(a, (5, -7), (0, 2)),
    "pad": lambda xp, a: xp.pad(a, 3, "reflect"),
    "triangle": lambda xp, a: xp.tril(a, 2),
    "diagonal": lambda xp, a: a.diagonal(1, 1, 2).copy(),
    "where": lambda xp, a: xp.where(a > 0, a, a[::-1]),
    "clip": lambda xp, a: a.clip(-2, 3),
    "nonzero": lambda xp, a: xp.nonzero(a > 6),
    "argwhere": lambda xp, a: xp.argwhere(a > 6),
}


@pytest.mark.parametrize("name", REARRANGEMENTS)
def test_rearrangement(name):
    expect_same(REARRANGEMENTS[name], values("float32", SHAPE))


def test_creation():
    expect_same(
        lambda xp: (
            xp.arange(-7, 9001, 3),
            xp.linspace(0, 750, COUNT),
            xp.eye(67, 59, 3, "int16"),
            xp.full(COUNT, 2 - 3j, "complex64"),
            xp.zeros(COUNT, "uint8"),
        )
    )


@pytest.mark.parametrize("dtype", ["bool", "float16", "int64", "complex128"])
def test_gather_and_mask(dtype):
    indices = whole_numbers("int64", (71, 29), low=-COUNT, high=COUNT - 1)
    mask = values(bool, seed=1)
    expect_same(lambda xp, a, at, mask: (a[at], a[mask]), values(dtype), indices, mask)


def test_indices_on_several_axes():
    rows, columns = (whole_numbers("int32", 101, low=0, high=high) for high in (18, 42))
    expect_same(lambda xp, a, i, j: a[i, :, j], values("float64", SHAPE), rows, columns)


def test_assignment():
    def assign(xp, a, indices, source):
        a[indices] = source
        a[a < -100] = 7
        return a

    indices = np.random.default_rng(0).permutation(COUNT)[:1777]
    expect_same(assign, values("int16"), indices, values("int16", 1777, seed=1))


@pytest.mark.parametrize("dtype", ["int32", "uint64", "float16", "float32", "float64"])
def test_atomic_sums(dtype):
    def add_at(xp, sums, indices, terms):
        xp.add.at(sums, indices, terms)
        return sums

    indices = whole_numbers("int64", low=0, high=52, seed=1)
    expect_same(add_at, np.zeros(53, dtype), indices, whole_numbers(dtype))


@pytest.mark.parametrize("dtype", ["int32", "float32"])
def test_atomic_maxima(dtype):
    def maximum_at(xp, peaks, indices, terms):
        xp.maximum.at(peaks, indices, terms)
        return peaks

    indices = whole_numbers("int64", low=0, high=52, seed=1)
    expect_same(maximum_at, np.zeros(53, dtype), indices, values(dtype))


def test_packing_bits():
    expect_same(lambda xp, a: (xp.unpackbits(a), xp.packbits(a > 99)), values("uint8"))
