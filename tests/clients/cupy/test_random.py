"""Both of CuPy's interfaces to random numbers, against the distributions of NumPy's.

The two draw different numbers. The `cccl` suite holds cuRAND's generators to the exact ones.
"""

import cupy as cp
import numpy as np
import pytest
from bounds import expect_equal

DRAWN, DRAWN_BY_NUMPY = 20_011, 1_000_000


def slack(count):
    """A sample strays further from its distribution function once in 10⁹ times.

    This is the Dvoretzky-Kiefer-Wolfowitz inequality.
    """
    return np.sqrt(np.log(2e9) / (2 * count))


def expect_same_distribution(actual, expected):
    assert actual.shape == (DRAWN,)
    actual, expected = np.sort(actual), np.sort(expected)
    points = np.concatenate([actual, expected[::100]])
    ours, theirs = (np.searchsorted(it, points, "right") / it.size for it in (actual, expected))
    assert np.abs(ours - theirs).max() <= slack(actual.size) + slack(expected.size)


COMMON = {
    "uniform": (-2, 5),
    "standard_normal": (),
    "exponential": (3,),
    "gamma": (2.5, 2),
    "beta": (0.7, 3),
    "chisquare": (4,),
    "poisson": (31,),
    "binomial": (200, 0.3),
    "geometric": (0.2,),
}
LEGACY = {
    **COMMON,
    "randint": (-5, 1000),
    "lognormal": (0.5, 1),
    "laplace": (1, 2),
    "standard_t": (5,),
    "weibull": (1.5,),
    "choice": (77,),
}
MODERN = {**COMMON, "integers": (-5, 1000), "hypergeometric": (30, 50, 20)}


@pytest.mark.parametrize("name", LEGACY)
def test_random_state(name):
    actual = getattr(cp.random.RandomState(1), name)(*LEGACY[name], size=DRAWN)
    expected = getattr(np.random.RandomState(1), name)(*LEGACY[name], size=DRAWN_BY_NUMPY)
    expect_same_distribution(actual.get(), expected)


def generator(bits="XORWOW", seed=1):
    # The default of 256,000 states would take most of the suite's time to seed.
    return cp.random.Generator(getattr(cp.random, bits)(seed, size=2560))


@pytest.mark.parametrize("name", MODERN)
def test_generator(name):
    actual = getattr(generator(), name)(*MODERN[name], size=DRAWN)
    expected = getattr(np.random.default_rng(1), name)(*MODERN[name], size=DRAWN_BY_NUMPY)
    expect_same_distribution(actual.get(), expected)


@pytest.mark.parametrize("bits", ["XORWOW", "MRG32k3a", "Philox4x3210"])
def test_bit_generator(bits):
    first, again, other = (generator(bits, seed).random(DRAWN).get() for seed in (1, 1, 2))
    expect_same_distribution(first, np.random.default_rng(1).random(DRAWN_BY_NUMPY))
    expect_equal(again, first)
    assert (other != first).all()


def test_default_generator():
    actual = cp.random.default_rng(1).standard_normal(DRAWN, "float32").get()
    expect_same_distribution(actual, np.random.default_rng(1).standard_normal(DRAWN_BY_NUMPY))


def test_permutation():
    actual = cp.random.RandomState(1).permutation(DRAWN).get()
    expect_equal(np.sort(actual), np.arange(DRAWN))
    # The correlation of a random order with any other has a variance of 1 / (n - 1).
    assert abs(np.corrcoef(actual, np.arange(DRAWN))[0, 1]) < 6 / np.sqrt(DRAWN - 1)
