"""The method straight from its definition: slow, and sharing no code with the package."""

import numpy as np


def margins(D, y, W):
    columns, same = np.asarray(D, float)[:, W], y[:, None] == y[W]
    own, other = np.where(same, columns, np.inf).min(1), np.where(same, np.inf, columns).min(1)
    total = abs(own) + abs(other)
    return (own - other) / np.where(total == 0, 1, total)


def likelihood(D, y, W):
    return np.log(4 - margins(D, y, W)).sum()


def objective(D, y, W, beta, weight=1):
    mu = margins(D, y, W)
    return (weight * (1 / (1 + np.exp(beta * mu)) if beta else np.log(4 - mu))).sum()


def swapped(W, slot, candidate):
    return [*W[:slot], candidate, *W[slot + 1 :]]


def em_gain(D, y, W, new_W):
    r, new = (1 - margins(D, y, W)) / 2, (1 - margins(D, y, new_W)) / 2
    gamma = (1 + r) / (3 + 2 * r)
    return (gamma * np.log((1 + new) / (1 + r)) + (1 - gamma) * np.log((2 + new) / (2 + r))).sum()


def em_search(D, y, W):
    W, slot, idle, noise = list(W), 0, 0, 1e-13 * len(y)
    likelihoods = [likelihood(D, y, W)]
    while idle < len(W):
        nearest_own = np.where(y[:, None] == y[W], D[:, W], np.inf).argmin(1)
        cell = [c for c in np.flatnonzero(nearest_own == slot) if c not in W]
        gains = np.array([em_gain(D, y, W, swapped(W, slot, c)) for c in cell])
        idle += 1
        if len(cell) and gains.max() > noise:
            W[slot], idle = int(cell[np.argmax(gains >= gains.max() - noise)]), 0
            likelihoods.append(likelihood(D, y, W))
        slot = (slot + 1) % len(W)
    return W, likelihoods
