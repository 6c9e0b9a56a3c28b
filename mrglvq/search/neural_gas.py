"""Relational neural gas (Hammer and Hasenfuss, 2007), which places the first prototypes."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks
from mrglvq.checks import Array, Seed
from mrglvq.dissimilarity.direction import diagonal_stands_out
from mrglvq.dissimilarity.frames import as_frame
from mrglvq.dissimilarity.ids import square_ids
from mrglvq.dissimilarity.matrix import measure, take_block
from mrglvq.runtime.jit import fast_kernel, inline
from mrglvq.runtime.memory import check_memory
from mrglvq.runtime.threads import ENTRIES_PER_CALL, slices, spread
from mrglvq.search.problem import Problem

EPOCHS = 30
_FINAL_RANGE, _CAP = 0.01, 1000.0
#: To start a search, a class is represented by a random sample of this many objects, or of
#: this many per prototype if that is more. The search itself sees every object.
_SAMPLE, _SAMPLE_PER_PROTOTYPE = 160, 8


@dataclass(frozen=True)
class NeuralGas:
    """The result of `relational_neural_gas`.

    Attributes
    ----------
    exemplars : ndarray of shape (K,)
        For each prototype, its nearest object. They are distinct.
    assignments : ndarray of shape (m,)
        For each object, its nearest prototype.
    coefficients : ndarray of shape (K, m)
        The prototypes, as convex combinations of the objects.
    quantization_error : float
        The sum of each object's squared distance to its nearest prototype.
    """

    exemplars: Array
    assignments: Array
    coefficients: Array
    quantization_error: float


@fast_kernel
def _symmetrise(block: Array, squares: Array) -> float:
    """Fill `squares` from `block`, made symmetric, non-negative and zero on the diagonal.

    Return the unit that they are in: the largest is 1.
    """
    n, low, high = len(block), 0.0, 0.0
    for i in range(n):
        low = min(low, block[i, i])
        for j in range(i):
            block[i, j] = (block[i, j] + block[j, i]) / 2
            low, high = min(low, block[i, j]), max(high, block[i, j])
    # An entry that stands for "unreachable" must not drown the others, so there is a cap at a
    # multiple of the median of some.
    for i in range(1, n):
        below = 0
        for j in range(1, n):
            below += block[j, j - 1] <= block[i, i - 1]
        if 2 * below >= n and block[i, i - 1] > low and (high - low) / _CAP > block[i, i - 1] - low:
            high = low + _CAP * (block[i, i - 1] - low)
    unit = high - low if high > low else 1.0
    for i in range(n):
        squares[i, i] = 0
        for j in range(i):
            squares[i, j] = squares[j, i] = ((min(block[i, j], high) - low) / unit) ** 2
    return unit


@inline
def _locate(squares: Array, pull: Array, mixed: Array, change: Array, distances: Array) -> None:
    """Add `change` to the prototypes' weights `pull`, and find their distances to all objects."""
    n_prototypes, n = pull.shape
    for i in range(n):
        for k in range(n_prototypes):
            step = change[k, i]
            if step != 0:  # Once the weights are crisp, few of them change.
                pull[k, i] += step
                for j in range(n):
                    mixed[k, j] += step * squares[i, j]
    for k in range(n_prototypes):
        total, spread_within = np.float32(0), np.float32(0)
        for i in range(n):
            total += pull[k, i]
            spread_within += pull[k, i] * mixed[k, i]
        if total > 1e-4:  # A prototype that attracts nothing stays where it is.
            for i in range(n):
                distances[k, i] = (mixed[k, i] - spread_within / (total + total)) / total


@fast_kernel
def _run_epochs(
    squares: Array,
    by_rank: Array,
    pull: Array,
    mixed: Array,
    change: Array,
    distances: Array,
    rank: Array,
) -> None:
    """Apply the pending `change`, rank, and prepare the next one, once per row of `by_rank`."""
    n_prototypes, n = pull.shape
    for epoch in range(len(by_rank)):
        _locate(squares, pull, mixed, change, distances)
        for k in range(n_prototypes):
            for i in range(n):
                rank[i] = 0
            for rival in range(n_prototypes):
                for i in range(n):
                    theirs, ours = distances[rival, i], distances[k, i]
                    rank[i] += (theirs < ours) | ((theirs == ours) & (rival < k))
            for i in range(n):
                change[k, i] = by_rank[epoch, rank[i]] - pull[k, i]


@functools.lru_cache(maxsize=32)
def _weights_by_rank(K: int, epochs: int) -> Array:
    """Return ``exp(-rank / lambda)`` per epoch and rank, and a spare row to finish on."""
    if K == 1:
        return np.ones((2, 1), np.float32)
    ranges = K / 2 * (2 * _FINAL_RANGE / K) ** (np.arange(epochs + 1) / max(epochs - 1, 1))
    weights = np.exp(-np.arange(K) / ranges[:, None])
    return np.where(weights < 1e-5, 0, weights).astype(np.float32)


def _squared(block: Array) -> tuple[Array, float]:
    squares = np.empty(block.shape, np.float32)
    return squares, _symmetrise(block, squares)


def _settle(squares: Array, start: Array, epochs: int) -> tuple[Array, Array]:
    """Run from the weights `start`. Return the final weights and squared distances."""
    K, n = start.shape
    pull, mixed, distances = np.zeros((3, K, n), np.float32)
    by_rank, rank = _weights_by_rank(K, epochs), np.empty(n, np.int32)
    for part in slices(len(by_rank), 16 * ENTRIES_PER_CALL // (K * n * (n + K))):
        _run_epochs(squares, by_rank[part], pull, mixed, start, distances, rank)
    return pull, distances


def _exemplars(distances: Array) -> Array:
    nearest: Array = distances.argmin(axis=1)
    taken = np.zeros(distances.shape[1], bool)
    for k, row in enumerate(distances):
        if taken[nearest[k]]:
            nearest[k] = np.where(taken, np.inf, row).argmin()
        taken[nearest[k]] = True
    return nearest


def _random_weights(K: int, n: int, generator: np.random.Generator) -> Array:
    return 1 - generator.random((K, n), np.float32)


def relational_neural_gas(
    D: ArrayLike, K: int, *, epochs: int = EPOCHS, random_state: Seed = None
) -> NeuralGas:
    """Cluster objects from their dissimilarities alone.

    Parameters
    ----------
    D : array-like of shape (m, m)
        Dissimilarities. They are symmetrised, and shifted if some are negative.
    K : int
        The number of prototypes, at most `m`.
    epochs : int
        How many steps the neighbourhood range takes to fall from ``K / 2`` to 0.01.
    random_state : int or numpy.random.Generator, optional
        Fixes the result.

    Examples
    --------
    >>> x = np.array([0, 1, 2, 10, 11, 12])
    >>> gas = relational_neural_gas(abs(x[:, None] - x), 2, random_state=0)
    >>> sorted(gas.exemplars.tolist()), round(gas.quantization_error, 3)
    ([1, 4], 4.0)
    """
    matrix, K = checks.as_square(as_frame(D).values), checks.as_count(K, "K")
    square_ids(as_frame(D), "D")
    if len(matrix) < K:
        raise ValueError(f"K is {K}, but there are only {len(matrix)} objects.")
    check_memory(12 * matrix.size, f"Neural gas on {len(matrix):,} objects", "Use a sample.")
    scale, everyone = measure(matrix).scale, np.arange(len(matrix))
    checks.check_both_halves(matrix, "D")
    if diagonal_stands_out(matrix):
        raise ValueError("D looks like a similarity matrix; see mrglvq.to_dissimilarity(S).")
    start = _random_weights(K, len(matrix), checks.as_generator(random_state))
    squares, unit = _squared(take_block(matrix, everyone, everyone, scale))
    pull, distances = _settle(squares, start, checks.as_count(epochs, "epochs"))
    exemplars, pull = _exemplars(distances), np.maximum(pull, 0, dtype=float)
    idle = pull.sum(axis=1) < 1e-4
    pull[idle, exemplars[idle]] = 1
    error = float(distances.min(axis=0).sum(dtype=float)) * (unit / scale) * (unit / scale)
    return NeuralGas(exemplars, distances.argmin(axis=0), pull / pull.sum(axis=1)[:, None], error)


def initial_prototypes(problem: Problem, shares: Array, generator: np.random.Generator) -> Array:
    """Return ``shares[c]`` columns of each class ``c``, class by class."""
    tasks, classes = [], np.where(problem.eligible, problem.column_class, -1)
    for code, K in enumerate(shares.tolist()):
        (members,) = (classes == code).nonzero()
        if len(members) > (limit := max(_SAMPLE, _SAMPLE_PER_PROTOTYPE * K)):
            members = np.sort(generator.choice(members, limit, replace=False))
        tasks.append((members, _random_weights(K, len(members), generator)))

    def place(task: tuple[Array, Array]) -> Array:
        members, start = task
        if len(members) <= len(start):
            return members
        rows = problem.column_row[members]
        squares, _ = _squared(take_block(problem.matrix, rows, members, problem.extent.scale))
        # Ordered by their content, the objects meet the same random weights however they came.
        order = squares.sum(axis=1, dtype=float).argsort(kind="stable")
        if len(start) == 1:  # A lone prototype settles at the mean, and this object is nearest.
            return np.asarray(members[order[:1]])
        distances = _settle(squares.take(order, axis=0).take(order, axis=1), start, EPOCHS)[1]
        return np.asarray(members[order[_exemplars(distances)]])

    work = sum(start.size * len(members) for members, start in tasks)
    return np.concatenate(spread(place, tasks, 4 * work))
