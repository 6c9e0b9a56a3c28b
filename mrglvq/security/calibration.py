"""Fitting the fuzziness and the cell radii to labelled objects."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks, decision
from mrglvq.checks import Array
from mrglvq.security.membership import NegativeDistanceError, as_blocks, closeness, non_negative

#: Beyond this many objects, in all and per prototype, more of them hardly change the fit.
_ENOUGH, _ENOUGH_PER_CELL = 1000, 20
#: Classes further down an object's ranking have no membership to speak of.
_RIVALS = 40
#: No single object, however wrong its label, costs more log-loss than this probability does.
_FLOOR = 1e-4
#: How much flatter memberships are made, per ``sqrt(prototypes / objects)``, when the objects
#: also chose the prototypes and so flatter them.
_OPTIMISM = 0.6


class Calibration(NamedTuple):
    """What a model needs for security and typicality. Negative distances give it neither.

    The fuzziness is for use with ``squared=False``.
    """

    fuzziness: float | None = None
    radii: Array | None = None


def _best_power(distances: Array, codes: Array, truth: Array, weight: Array) -> float:
    """Find the exponent with the least log-loss, on a grid that closes in on it."""
    ratios = closeness(distances, codes)
    logs = np.log(np.maximum(ratios, 1e-300)).astype(np.float32)
    own, ranked = logs[np.arange(len(truth)), truth], -np.sort(-logs, axis=1)[:, :_RIVALS].T.copy()
    # One object's worth of weight goes to the runner-up, so that classes that happen to be
    # separable do not make the memberships crisp.
    outcomes = np.stack([own, ranked[1]])
    shares = np.outer([1, 1 / len(truth)], weight)
    centre = 2.5
    for step in 1.5, 0.5, 0.15, 0.05:
        grid = centre + step * np.arange(-2, 3)
        powers = np.exp(grid, dtype=np.float32)[:, None, None]
        totals = np.exp(np.maximum(powers * ranked, -30)).sum(axis=1, keepdims=True)
        fits = np.log(np.exp(np.maximum(powers * outcomes, -30)) / totals + _FLOOR)
        centre = grid[(fits * shares).sum(axis=(1, 2)).argmax()]
    return float(np.exp(centre))


def _fuzziness(power: float, squared: bool) -> float:
    return 1 + (1 if squared else 2) / power


def fit_fuzziness(
    distances: ArrayLike, prototype_labels: ArrayLike, y: ArrayLike, *, squared: bool = False
) -> float:
    """Return the fuzziness whose memberships best predict the labels `y`, by log-loss.

    Use objects that did not choose the prototypes. The other parameters are those of
    `memberships`.
    """
    blocks, codes = as_blocks(distances, prototype_labels)
    classes = checks.training_labels(prototype_labels, None, "prototype_labels").classes
    labels = checks.encode_labels(y, blocks.n_rows, "y")
    known = {label: code for code, label in enumerate(classes.tolist())}
    if unknown := [label for label in labels.classes.tolist() if label not in known]:
        raise ValueError(f"y has the label {unknown[0]!r}, which no prototype has.")
    truth = np.array([known[label] for label in labels.classes.tolist()])[labels.codes]
    power = _best_power(blocks.map(np.asarray), codes, truth, np.ones(len(truth)))
    return _fuzziness(power, squared)


def cell_radii(distances: ArrayLike) -> Array:
    """Return the median distance to each prototype from the objects that it wins.

    Distances of zero are left out. A prototype that wins fewer than three objects gets the
    median over all cells.

    Examples
    --------
    >>> cell_radii([[0, 9], [1, 9], [2, 9], [4, 9], [9, 5]])
    array([2., 3.])
    """
    matrix = checks.as_matrix(distances, "distances")
    checks.check_finite(matrix, "distances")
    winner = decision.winners(matrix)
    nearest = non_negative(matrix)[np.arange(len(winner)), winner].astype(float)
    winner, nearest = winner[nearest > 0], nearest[nearest > 0]
    if not len(nearest):
        return np.zeros(matrix.shape[1])
    sizes = np.bincount(winner, minlength=matrix.shape[1])
    ranked, first = nearest[np.lexsort((nearest, winner))], np.cumsum(sizes) - sizes
    lower, upper = (ranked.take(first + half // 2, mode="clip") for half in (sizes - 1, sizes))
    return np.asarray(np.where(sizes >= 3, (lower + upper) / 2, np.median(nearest)))


def calibrate(
    read: Callable[[Array], Array], codes: Array, truth: Array, weight: Array
) -> Calibration:
    """Fit both on the training objects, whose class codes are `truth`.

    `read` returns the distances to the prototypes for some of them.
    """
    rows = np.flatnonzero(weight)
    step = max(len(rows) // max(_ENOUGH, _ENOUGH_PER_CELL * len(codes)), 1)
    few = rows[np.argsort(truth[rows], kind="stable")][::step]
    distances = read(few)
    try:
        radii = cell_radii(distances)
    except NegativeDistanceError:
        return Calibration()
    power = _best_power(distances, codes, truth[few], weight[few])
    power /= 1 + _OPTIMISM * np.sqrt(len(codes) / len(rows))
    return Calibration(_fuzziness(float(power), squared=False), radii)
