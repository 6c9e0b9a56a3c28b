"""Dealing objects into folds."""

import numpy as np

from mrglvq.checks import Array


def deal_folds(
    codes: Array, weight: Array, candidate: Array, n_folds: int, seed: int
) -> list[Array]:
    """Return the rows of stratified folds, none of which takes all of a class's candidates."""
    counts = np.bincount(codes, candidate & (weight > 0))
    rows = np.flatnonzero((weight > 0) & ~(candidate & (counts[codes] == 1)))
    if not len(rows):
        raise ValueError("Cross-validation needs a class with at least two objects.")
    rows = np.random.default_rng(seed).permutation(rows)
    rows = rows[np.lexsort((~candidate[rows], codes[rows]))]
    return [np.sort(rows[k::n_folds]) for k in range(min(n_folds, len(rows)))]
