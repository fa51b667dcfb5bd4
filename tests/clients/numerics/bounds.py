"""Comparisons with a reference, and the standard bounds on rounding errors."""

import numpy as np


def roundoff(dtype) -> float:
    """The largest relative error of one rounding to nearest."""
    return float(np.finfo(dtype).eps) / 2


def ulp(exact, dtype):
    """The distance between the numbers of `dtype` around `exact`."""
    return np.spacing(np.abs(exact).astype(np.finfo(dtype).dtype))


def expect_equal(actual, expected) -> None:
    np.testing.assert_array_equal(actual, expected, strict=True)


def expect_within(actual, exact, bound) -> None:
    """A NaN is within no bound."""
    actual, exact = np.asarray(actual), np.asarray(exact)
    assert actual.shape == exact.shape and actual.size > 0
    bound = np.broadcast_to(bound, exact.shape)
    assert np.isfinite(bound).all()
    wrong = np.argwhere(~(np.abs(actual - exact) <= bound))
    if len(wrong):
        at = tuple(wrong[0].tolist())
        raise AssertionError(
            f"{len(wrong)} of {exact.size} values are wrong: at {at}, "
            f"{actual[at]} is not within {bound[at]:.3g} of {exact[at]}"
        )
