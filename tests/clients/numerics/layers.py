"""A network's layers in float64, with bounds on the errors of computing them in float32.

Each function gives the exact result and a bound for each element, to first order in the roundoff.
A sum of n terms may round n times, in any order. An approximate exponential, quotient or root is
within 2 ulps, which is 4 roundoffs.
"""

import numpy as np
from bounds import expect_within, roundoff

ROUNDOFF = roundoff("float32")


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, "float32")


def eighths(*shape, seed=0):
    """From -1 to 1. Every float type holds them, and float32 the sums of their products."""
    return (np.random.default_rng(seed).integers(-8, 9, shape) / 8).astype("float32")


def product(a, b, error_of_a=0.0, error_of_b=0.0):
    a, b = a.astype(float), b.astype(float)
    error_of_a = error_of_a + a.shape[-1] * ROUNDOFF * abs(a)
    return a @ b, error_of_a @ abs(b) + abs(a) @ np.broadcast_to(error_of_b, b.shape)


def softmax(x, error_of_x=0.0):
    """Of each row. An element of minus infinity is left out."""
    shifted = x.astype(float) - x.max(-1, keepdims=True)
    weights = np.exp(shifted)
    weights /= weights.sum(-1, keepdims=True)
    # An exponent's absolute error is the power's relative one. Shifting and scaling it round.
    exponent = np.where(np.isinf(x), 0, error_of_x + 3 * ROUNDOFF * abs(shifted))
    power = exponent.max(-1, keepdims=True) + 4 * ROUNDOFF
    return weights, weights * (2 * power + (x.shape[-1] + 4) * ROUNDOFF)


def layer_norm(x, gain, bias, epsilon):
    x, width = x.astype(float), x.shape[-1]
    scale = gain / np.sqrt(x.var(-1, keepdims=True) + epsilon)
    scaled = (x - x.mean(-1, keepdims=True)) * scale
    error_of_mean = (width + 4) * abs(x).mean(-1, keepdims=True)
    # The root halves the error of the variance. The other steps round at most 16 times.
    roundings = error_of_mean * abs(scale) + (width / 2 + 16) * abs(scaled) + abs(scaled + bias)
    return scaled + bias, roundings * ROUNDOFF


def attention(queries, keys, values, causal, roundoff_of_weights=0.0):
    scores, error = product(queries, keys.swapaxes(-1, -2))
    scale = queries.shape[-1] ** -0.5
    scores, error = scores * scale, (error + 4 * ROUNDOFF * abs(scores)) * scale
    if causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf)
    weights, error = softmax(scores, error)
    return product(weights, values, error + roundoff_of_weights * weights)


class Rings:
    """Points on three rings, and a network with one hidden layer that learns which is on which."""

    POINTS, HIDDEN, CLASSES = 203, 37, 3
    RATE, STEPS = 1.0, 80

    def __init__(self):
        labels = np.arange(self.POINTS) % self.CLASSES
        angle = np.random.default_rng(0).uniform(0, 2 * np.pi, self.POINTS)
        radius = 0.3 + labels + 0.05 * normal(self.POINTS)
        # The constant feature gives the hidden layer its bias.
        features = [radius * np.cos(angle), radius * np.sin(angle), np.ones(self.POINTS)]
        self.inputs = np.stack(features, 1).astype("float32")
        self.targets = np.eye(self.CLASSES, dtype="float32")[labels]
        self.weights = normal(3, self.HIDDEN), normal(self.HIDDEN, self.CLASSES, seed=1) / 10

    def accuracy(self, first, second):
        guesses = (np.tanh(self.inputs @ first) @ second).argmax(1)
        return (guesses == self.targets.argmax(1)).mean()

    def gradients(self, first, second):
        """Of the mean cross-entropy, for both weights."""
        sums, error = product(self.inputs, first)
        # tanh has a slope of at most 1, and is made of an exponential and a quotient, doubled.
        hidden, error_of_hidden = np.tanh(sums), error + 20 * ROUNDOFF
        guesses, error = softmax(*product(hidden, second, error_of_hidden))
        miss = (guesses - self.targets) / self.POINTS
        error_of_miss = (error + 8 * ROUNDOFF * (guesses + self.targets)) / self.POINTS
        back, error = product(miss, second.T, error_of_miss)
        error += abs(back) * (2 * error_of_hidden + 8 * ROUNDOFF)
        return (
            product(self.inputs.T, back * (1 - hidden**2), 0.0, error),
            product(hidden.T, miss, error_of_hidden.T, error_of_miss),
        )

    def expect_training(self, step):
        """`step` does one step of gradient descent on the device, and gives the new weights."""
        weights = self.weights
        assert self.accuracy(*weights) < 0.5
        for _ in range(self.STEPS):
            # Each step is judged from the device's own weights, so errors cannot pile up.
            before, gradients, weights = weights, self.gradients(*weights), step()
            for old, new, (gradient, error) in zip(before, weights, gradients, strict=True):
                exact = old - self.RATE * gradient
                expect_within(new, exact, self.RATE * error + ROUNDOFF * abs(exact))
        assert self.accuracy(*weights) > 0.95
