"""Weighing the chosen columns: logistic regression, plus some of a linear discriminant.

The first is better with many classes, and the second with few objects in each or with wrong
labels. Both are linear, and so is their sum.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize

from mrglvq.checks import Array
from mrglvq.runtime.jit import fast_kernel, inline
from mrglvq.runtime.threads import row_blocks, slices, spread
from mrglvq.search.recipe import Tick
from mrglvq.search.relational.penalty import indicators, left_out

#: The logistic penalty in units of the ridge penalty, and the discriminant's share of the sum.
_LOGISTIC_PENALTY, _DISCRIMINANT = 0.4, 0.4
#: Logistic regression takes at most this many steps, and fewer where they cost this much in all.
_STEPS, _EFFORT = 100, 2e11


class Linear(NamedTuple):
    """Scores ``X @ slopes + constants``, the largest of which wins."""

    slopes: Array
    constants: Array


class Objects(NamedTuple):
    """Whitened features, of which the last is the constant; and who the objects are.

    Ridge regression on `X` is a plain product. The original features' slopes are ``back @ slopes``.
    """

    X: Array
    back: Array
    codes: Array
    weight: Array
    groups: Array | None


def weighted_gram(X: Array, weight: Array) -> Array:
    """Return ``X' diag(weight) X``, in double precision."""

    def part(rows: slice) -> Array:
        scaled = X[rows] * np.sqrt(weight[rows, None]).astype(X.dtype)
        return np.asarray(scaled.T @ scaled)

    gram = np.zeros((X.shape[1], X.shape[1]))
    blocks = row_blocks(len(X), 1, 512)
    for first in range(0, len(blocks), 2):  # Two at a time, and always added in the same order.
        for product in spread(part, blocks[first : first + 2], 16 * X.size):
            gram += product
    return gram


def _discriminant(objects: Objects) -> Array:
    """Fit ridge regression, and a discriminant on its predictions for left-out objects."""
    X, _, codes, weight, groups = objects
    totals = np.bincount(codes, weight)
    targets = indicators(codes, weight, len(totals))
    ridge = ((targets * weight[:, None]).T.astype(X.dtype) @ X).T
    # Leaving an object out of the mean too would make its prediction betray its class.
    residuals = left_out(targets - X @ ridge, X[:, :-1], weight, groups)
    predictions, centres = targets - residuals, np.zeros((len(totals), len(totals)))
    np.add.at(centres, codes, predictions * (weight / totals[codes])[:, None])
    within = weighted_gram(predictions - centres[codes], weight) / len(X)
    # The fewer objects per class, the more the covariance is drawn towards a sphere.
    share, sphere = len(totals) / (len(X) + len(totals)), max(within.diagonal().mean(), 1e-9)
    slopes = np.linalg.solve((1 - share) * within + share * sphere * np.eye(len(totals)), centres.T)
    whole: Array = ridge @ slopes
    whole[-1] += (np.log(totals) - np.einsum("ij,ji->i", centres, slopes) / 2) / X[0, -1]
    return whole


@inline
def _to_residuals(scores: Array, code: int, weight: float) -> float:
    """Turn one object's scores into its weighted residuals, and return its loss."""
    top, total, own = scores[0], 0.0, scores[code]
    for c in range(len(scores)):
        top = max(top, scores[c])
    for c in range(len(scores)):
        scores[c] = math.exp(scores[c] - top) if scores[c] > top - 20 else 0
        total += scores[c]
    for c in range(len(scores)):
        scores[c] *= weight / total
    scores[code] -= weight
    return float(weight * (math.log(total) + top - own))


@fast_kernel
def _log_loss(
    X: Array, codes: Array, weight: Array, slopes: Array, shares: Array, pull: Array
) -> float:
    """Return the log-loss, and add its gradient to `pull`.

    Four rows go at a time, so that each weight is loaded once for all of them. With few classes,
    this is three times as fast as two matrix products.
    """
    loss, width, last = 0.0, slopes.shape[1], len(X) - 1
    for i in range(0, len(X), 4):
        x0, x1, x2, x3 = X[i], X[min(i + 1, last)], X[min(i + 2, last)], X[min(i + 3, last)]
        for c in range(len(slopes)):
            w = slopes[c]
            s0 = s1 = s2 = s3 = X.dtype.type(0)
            for j in range(width):
                s0, s1, s2, s3 = (
                    s0 + w[j] * x0[j],
                    s1 + w[j] * x1[j],
                    s2 + w[j] * x2[j],
                    s3 + w[j] * x3[j],
                )
            shares[0, c], shares[1, c], shares[2, c], shares[3, c] = s0, s1, s2, s3
        for r in range(4):
            row = min(i + r, last)
            loss += _to_residuals(shares[r], codes[row], weight[row] * (i + r == row))
        for c in range(len(slopes)):
            s0, s1, s2, s3, g = shares[0, c], shares[1, c], shares[2, c], shares[3, c], pull[c]
            if abs(s0) + abs(s1) + abs(s2) + abs(s3) > 1e-7:
                for j in range(width):
                    g[j] += s0 * x0[j] + s1 * x1[j] + s2 * x2[j] + s3 * x3[j]
    return loss


def _logistic(
    objects: Objects, penalty: float, guess: Array, tick: Tick
) -> tuple[Array, list[float]]:
    """Fit multinomial logistic regression. Return the mean log-likelihood step by step too."""
    X, back, codes, weight, _ = objects
    n_classes, history, cost_of = guess.shape[1], [], penalty * back[:-1].T @ back[:-1]
    unit = (3 * n_classes) ** 0.5  # The curvature is then about 1, and few steps are needed.

    def cost(flat: Array) -> tuple[float, Array]:
        slopes = unit * flat.reshape(n_classes, -1)
        rounded, push = slopes.astype(X.dtype), slopes @ cost_of

        def part(rows: slice) -> tuple[float, Array]:
            pull, shares = np.zeros_like(rounded), np.empty((4, n_classes), X.dtype)
            return _log_loss(X[rows], codes[rows], weight[rows], rounded, shares, pull), pull

        blocks = row_blocks(len(X), 1, max(len(X) // 8, 1024))
        losses, pulls = zip(*spread(part, blocks, X.size), strict=True)
        return sum(losses) + (slopes * push).sum() / 2, unit * sum(pulls, push).ravel()

    def watch(intermediate_result: dict[str, float]) -> None:
        history.append(-intermediate_result["fun"] / len(X))
        tick()
        if len(history) > 3 and history[-1] - history[-4] < 3e-4 + 1e-2 * abs(history[-1]):
            raise StopIteration

    steps = int(np.clip(_EFFORT / (X.size * n_classes), 10, _STEPS))
    options = {"maxiter": steps, "maxcor": 5}
    starts = (guess.T.ravel() * share / unit for share in (0.05, 0.3))
    start = min(starts, key=lambda flat: cost(flat)[0])
    found = minimize(cost, start, jac=True, method="L-BFGS-B", callback=watch, options=options)
    return unit * found.x.reshape(n_classes, -1).T, history


def fit_weights(
    X: Array, codes: Array, weight: Array, groups: Array | None, penalty: float, tick: Tick
) -> tuple[Linear, list[float]]:
    """Return scores for the classes. `X` ends in a column of ones, and is overwritten."""
    gram = weighted_gram(X, weight)
    # Single precision may leave the matrix a little short of positive.
    np.einsum("ii->i", gram)[:-1] += max(penalty, 30 * np.finfo(X.dtype).eps * gram.trace())
    # With the constant first, it stays a column of its own.
    factor = cholesky(gram[::-1, ::-1], check_finite=False)
    back = solve_triangular(factor, np.eye(len(gram)), check_finite=False)[::-1, ::-1].copy()
    rounded = back.astype(X.dtype)

    def whiten(rows: slice) -> None:
        for part in slices(len(back), 136):  # Half of `back` is zeros, and is passed over.
            X[rows, part] = X[rows, part.start :] @ rounded[part.start :, part]

    spread(whiten, row_blocks(len(X), 1, 512), 16 * X.size)
    objects = Objects(X, back, codes, weight, groups)
    discriminant = _discriminant(objects)
    logistic, history = _logistic(objects, _LOGISTIC_PENALTY * penalty, discriminant, tick)
    slopes = back @ (logistic + _DISCRIMINANT * discriminant)
    return Linear(slopes[:-1], slopes[-1]), history
