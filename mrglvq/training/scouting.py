"""Guessing which untried objects would make good prototypes, without calling the metric.

An object's squared dissimilarities to the pool are written as a mix of those of pool members;
the same mix of their columns estimates its own column (the Nyström method). That is exact for
Euclidean distances of low dimension and rough for others. A bad guess costs only the column
that is then computed, because the search never sees an estimate.
"""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from mrglvq.checks import Array
from mrglvq.dissimilarity.matrix import read_only
from mrglvq.threads import slices
from mrglvq.training.problem import Problem
from mrglvq.training.result import Result
from mrglvq.training.state import OWN, State
from mrglvq.training.strata import deal
from mrglvq.training.swap import offers
from mrglvq.training.table import GainTable

_LANDMARKS, _RANK = 256, 64
#: Untried objects looked at in one round, per pool member of the final size.
LOOKS = 8


def _factors(problem: Problem) -> tuple[Array, Array, float]:
    """Return `left`, `right` and `low`: scaled entries are about ``sqrt(left @ right.T) + low``."""
    landmarks = np.arange(len(problem.column_row))[:: -(-len(problem.column_row) // _LANDMARKS)]
    squares = problem.matrix[:, landmarks] * problem.extent.scale
    low = min(float(squares.min()), 0)
    squares -= low
    squares *= squares
    u, s, vt = np.linalg.svd(squares[problem.column_row[landmarks]])
    rank = min(_RANK, np.count_nonzero(s > 1e-6 * s[0]))
    left, right = squares @ u[:, :rank], squares @ vt[:rank].T / s[:rank]
    return left.astype(np.float32), right.astype(np.float32), low


def promising(
    problem: Problem, result: Result, change_class: bool, count: int, looks: int,
    generator: np.random.Generator,
) -> Array:  # fmt: skip
    """Return the rows of `count` objects, out of `looks` untried ones, that promise most."""
    untried = generator.permutation(np.flatnonzero((problem.row_column < 0) & (problem.weight > 0)))
    untried = untried[deal(problem.row_class[untried], looks)]
    if len(untried) <= count:
        return untried
    known, slots = problem.columns(result.prototypes), np.arange(len(result.prototypes))
    state, gains, best = State(problem, result.prototypes, result.beta), [], []
    # One BLAS thread, so that rounding does not depend on the machine's thread count.
    with threadpool_limits(1, "blas"):
        left, right, low = _factors(problem)
        for part in slices(len(untried), max(len(problem.column_row) // 2, 64)):
            guess = np.sqrt(np.clip(left @ right[untried[part]].T, 0, 1)) + np.float32(low)
            rows = np.append(problem.column_row[result.prototypes], untried[part])
            imagined = replace(
                problem,
                matrix=read_only(np.hstack([known, guess], dtype=np.float32)),
                extent=problem.extent._replace(smallest=0.25, largest=0.75),
                column_row=rows,
                self_distance=state.nearest.distance[rows, OWN],
            )
            trial = State(imagined, slots, result.beta)
            slot, gain = offers(trial, GainTable(trial), change_class)
            best.append(slot[len(slots) :])
            gains.append(gain[len(slots) :])
    order = np.argsort(-np.concatenate(gains), kind="stable")
    return untried[order[deal(np.concatenate(best)[order], count)]]
