"""Guessing which untried objects would make good prototypes, without calling the metric.

An object's squared dissimilarities to the pool are written as a mix of those of pool members;
the same mix of their columns estimates its own column (the Nyström method). That is exact for
Euclidean distances of low dimension and rough for others. A bad guess costs only the column
that is then computed, because the search never sees an estimate.
"""

from copy import replace

import numpy as np

from mrglvq.checks import Array
from mrglvq.dissimilarity.matrix import Extent, read_only
from mrglvq.runtime.blas import one_blas_thread
from mrglvq.runtime.threads import slices
from mrglvq.search.problem import Problem
from mrglvq.search.recipe import Result
from mrglvq.search.state import State
from mrglvq.search.strata import deal
from mrglvq.search.swap import offers
from mrglvq.search.table import GainTable

_LANDMARKS, _RANK = 256, 64
#: Untried objects looked at in one round, per pool member of the final size.
LOOKS = 8


def _factors(problem: Problem) -> tuple[Array, Array, float, float]:
    """Return `left`, `right`, `low` and `unit`.

    Entries are about ``unit * sqrt(left @ right.T) + low``.
    """
    landmarks = np.arange(len(problem.column_row))[:: -(-len(problem.column_row) // _LANDMARKS)]
    squares = problem.matrix[:, landmarks] / 2
    low = min(float(squares.min()), 0)
    squares -= low
    # An entry that stands for "unreachable" must not drown the others.
    unit = min(float(squares.max()), 100 * float(np.median(squares[::16])) or np.inf) or 1.0
    squares = np.square(np.minimum(squares, unit, out=squares) / unit, out=squares)
    u, s, vt = np.linalg.svd(squares[problem.column_row[landmarks]])
    rank = min(_RANK, np.count_nonzero(s > 1e-6 * s[0]))
    left, right = squares @ u[:, :rank], squares @ vt[:rank].T / s[:rank]
    return left.astype(np.float32), right.astype(np.float32), 2 * low, 2 * unit


def promising(
    result: Result, change_class: bool, count: int, looks: int, generator: np.random.Generator
) -> Array:
    """Return the rows of `count` objects, out of `looks` untried ones, that promise most."""
    problem = result.problem
    untried = generator.permutation(
        np.flatnonzero((problem.row_column < 0) & problem.eligible_rows)
    )
    untried = untried[deal(problem.row_class[untried], looks)]
    if len(untried) <= count:
        return untried
    known, slots = problem.columns(result.prototypes), np.arange(len(result.prototypes))
    own, gains, best = problem.row_class[:, None] == result.codes, [], []
    with one_blas_thread():
        left, right, low, unit = _factors(problem)
        known = np.clip((known / problem.extent.scale) / unit, -1, 1)
        for part in slices(len(untried), max(len(problem.column_row) // 2, 64)):
            guess = np.sqrt(np.clip(left @ right[untried[part]].T, 0, 1)) + np.float32(low / unit)
            rows = np.append(problem.column_row[result.prototypes], untried[part])
            imagined = replace(
                problem,
                matrix=read_only(np.hstack([known, guess], dtype=np.float32)),
                extent=Extent(0.25, 0.75),
                column_row=rows,
                self_distance=np.where(own[rows], known[rows], 1).min(axis=1),
            )
            trial = State(imagined, slots, result.beta)
            slot, gain = offers(trial, GainTable(trial), change_class)
            best.append(slot[len(slots) :])
            gains.append(gain[len(slots) :])
    order = np.argsort(-np.concatenate(gains), kind="stable")
    return untried[order[deal(np.concatenate(best)[order], count)]]
