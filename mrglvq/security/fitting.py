"""Fitting a calibration to labelled objects."""

from copy import replace
from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.runtime.blas import one_blas_thread
from mrglvq.security.calibration import Calibration
from mrglvq.security.decision import Decision

#: Classes further down an object's ranking have no membership to speak of.
_RIVALS = 40
#: No single object, however wrong its label, costs more log-loss than this probability does.
_FLOOR = 1e-4
#: Beyond this exponent, the fuzziness could not be told from 1.
_LARGEST_POWER = 1e14
#: A ceiling is tried where the nearest prototype is typically this far up to the largest
#: dissimilarity, and kept if it saves this share of the log-loss.
_CROWDED, _SAVING = 0.9, 0.1


class Examples(NamedTuple):
    """A rule's decision on some objects, their true classes, and how much each counts."""

    decision: Decision
    truth: Array
    weight: Array


def median_radii(decision: Decision, origin: float = 0.0) -> Array:
    """Return the median dissimilarity in each cell, leaving out those at the `origin`.

    A prototype that wins fewer than three objects gets the median over all cells.
    """
    apart, n_prototypes = decision.winner_distance > origin, decision.distances.shape[1]
    winner, nearest = decision.winner[apart], decision.winner_distance[apart]
    if not len(nearest):
        return np.full(n_prototypes, origin)
    sizes = np.bincount(winner, minlength=n_prototypes)
    ranked, first = nearest[np.lexsort((nearest, winner))], np.cumsum(sizes) - sizes
    lower, upper = (ranked.take(first + half // 2, mode="clip") for half in (sizes - 1, sizes))
    return np.asarray(np.where(sizes >= 3, lower / 2 + upper / 2, _middle(nearest)))


def _middle(values: Array) -> float:
    ranked = np.sort(values)
    return float(ranked[(len(ranked) - 1) // 2] / 2 + ranked[len(ranked) // 2] / 2)


def _best_power(ratios: Array, truth: Array, weight: Array) -> tuple[float, float]:
    """Return the exponent with the least log-loss, from a grid that closes in, and that loss."""
    logs = np.log(np.maximum(ratios, 1e-300)).astype(np.float32)
    own, ranked = logs[np.arange(len(truth)), truth], -np.sort(-logs, axis=1)[:, :_RIVALS].T.copy()
    # One object's worth of weight goes to the runner-up, so that classes that happen to be
    # separable do not make the memberships crisp.
    outcomes, shares = np.stack([own, ranked[1]]), np.outer([1, 1 / len(truth)], weight)
    # The grid starts from the usual lead of the winner, which an offset can make tiny.
    leads = -ranked[1][(ranked[1] < 0) & (ranked[1] > -600)]
    centre = 1 - np.log(max(_middle(leads), 1 / _LARGEST_POWER)) if len(leads) else 2.5
    for step in 1.5, 0.5, 0.15, 0.05:
        grid = centre + step * np.arange(-2, 3)
        powers = np.exp(grid, dtype=np.float32)[:, None, None]
        totals = np.exp(np.maximum(powers * ranked, -30)).sum(axis=1, keepdims=True)
        fits = np.log(np.exp(np.maximum(powers * outcomes, -30)) / totals + _FLOOR)
        losses = -(fits * shares).sum(axis=(1, 2))
        centre = grid[losses.argmin()]
    return min(float(np.exp(centre)), _LARGEST_POWER), float(losses.min())


def with_fuzziness(
    start: Calibration, examples: Examples, flatter: float = 1.0, may_cap: bool = True
) -> Calibration:
    """Fit the fuzziness, and a ceiling if it helps. Then divide the exponent by `flatter`."""
    decision, truth, weight = examples
    power, loss = _best_power(start.closeness(decision), truth, weight)
    origin, top = start.origin or 0, float(decision.class_distances.max())
    usual = _middle(decision.class_distances.min(axis=1))
    if may_cap and decision.is_in_units and usual - origin > _CROWDED * (top - origin) > 0:
        capped = replace(start, ceiling=top)
        other_power, other_loss = _best_power(capped.closeness(decision), truth, weight)
        if other_loss < (1 - _SAVING) * loss:
            start, power = capped, other_power
    # A few objects that are all right do not show that the plain ratio claims too much.
    power = max(power / flatter, float((decision.code == truth).all()))
    return replace(start, fuzziness=1 + (1 if start.squared else 2) / power)


@one_blas_thread()
def with_priors(start: Calibration, examples: Examples, class_weight: Array) -> Calibration:
    """Undo the `class_weight`, so that each class's chances add up to its true share."""
    decision, truth, weight = examples
    shares, priors = start.memberships(decision), 1 / class_weight
    totals = np.bincount(truth, weight, len(priors))
    # Bayes' rule is the start. One object's worth of doubt keeps small classes close to it.
    doubt = weight.mean()
    for _ in range(10):
        expected = priors * (weight / (shares @ priors) @ shares)
        priors = priors * (totals + doubt) / (expected + doubt)
    return replace(start, priors=priors / priors.max())
