"""Costs, summed over objects, with their gradients with respect to the distances.

`distances` has shape (n_prototypes, n), `codes` are the prototypes' classes, and `targets` has
shape (n_classes, n): 1 for an object's class, or probabilities.
"""

import numpy as np
from scipy.special import expit

from mrglvq.checks import Array
from mrglvq.search.objective import margin

_TINY = 1e-100


def glvq(distances: Array, codes: Array, targets: Array, beta: float | None) -> tuple[float, Array]:
    """Return the sum of ``mu``, or with a `beta`, of ``1 / (1 + exp(-beta mu))``."""
    is_own = targets[codes] > 0
    sides = np.where(is_own, distances, np.inf), np.where(is_own, np.inf, distances)
    everyone = np.arange(distances.shape[1])
    friend, foe = (side.argmin(axis=0) for side in sides)
    own, other = distances[friend, everyone], distances[foe, everyone]
    cost, slope = margin(own, other), 2 / (own + other + _TINY) ** 2
    if beta is not None:
        cost = expit(beta * cost)
        slope *= beta * cost * (1 - cost)
    gradient = np.zeros_like(distances)
    gradient[friend, everyone], gradient[foe, everyone] = slope * other, -slope * own
    return float(cost.sum()), gradient


def log_density(distances: Array) -> tuple[Array, Array]:
    """Return ``log sum exp(-d)`` over prototypes, and each one's share of that sum."""
    least = distances.min(axis=0)
    shares = np.exp(np.maximum(least - distances, -700))
    total = shares.sum(axis=0)
    return np.log(total) - least, shares / total


def cross_entropy(distances: Array, codes: Array, targets: Array) -> tuple[float, Array]:
    """Return ``-sum_c t_c log p(c | x)``, where ``p`` is a class's share of ``exp(-d)``."""
    everything, shares = log_density(distances)
    cost, gradient = everything.sum(), -shares
    for code, target in enumerate(targets):
        density, shares = log_density(distances[codes == code])
        cost -= density @ target
        gradient[codes == code] += shares * target
    return float(cost), gradient


def likelihood_ratio(distances: Array, codes: Array, targets: Array) -> tuple[float, Array]:
    """Return the SLVQ cost: ``-log`` of own-class density over other-class density."""
    cost, gradient = 0.0, np.zeros_like(distances)
    for code, target in enumerate(targets):
        rows = np.flatnonzero(target)
        for side, sign in (codes == code, -1), (codes != code, 1):
            density, shares = log_density(distances[np.ix_(side, rows)])
            cost += sign * density @ target[rows]
            gradient[np.ix_(side, rows)] -= sign * shares * target[rows]
    return float(cost), gradient
