"""How much a set of marked verdicts proves: what it is worth, intervals, and a promised error."""

import math
from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.security.verdicts import Verdicts

#: Testing for a promise starts afresh where these shares of the objects are kept, in this many
#: steps in all. One early error then does not end it.
_STARTS, _STEPS = np.array([0.15, 0.4, 0.7]), 100


def worth(verdicts: Verdicts) -> Array:
    """Return weights that add up to as many independent objects as the verdicts are worth.

    Unequal weights are worth less (Kish), and so are groups whose errors come together.
    """
    weight = np.ones(len(verdicts.label)) if verdicts.weight is None else verdicts.weight
    weight = weight * (weight.sum() / np.square(weight).sum())
    if verdicts.group is None:
        return np.asarray(weight)
    group = np.unique(verdicts.group, return_inverse=True)[1]
    n_groups, surprise = (
        group.max() + 1,
        weight * (np.asarray(verdicts.correct) - verdicts.accuracy),
    )
    effect = size = len(group) / n_groups  # With nothing to measure, a group counts as one object.
    apart = np.square(surprise).sum()
    if apart > 1e-12 and n_groups > 1:
        together = np.square(np.bincount(group, surprise)).sum() * n_groups / (n_groups - 1)
        effect = np.clip(together / apart, 1, max(size, 1))
    return np.asarray(weight / effect)


class Sweep(NamedTuple):
    """Every level from the most secure down, and the worth of what is kept, and wrong, at each."""

    security: Array
    lead: Array
    kept: Array
    errors: Array

    @classmethod
    def of(cls, verdicts: Verdicts) -> Sweep:
        """Rank marked verdicts by their security, and equal ones by their lead."""
        lead = np.zeros(len(verdicts.label)) if verdicts.lead is None else verdicts.lead
        order, weight = np.lexsort((-lead, -verdicts.security)), worth(verdicts)
        security, lead = verdicts.security[order], lead[order]
        is_last = np.append((security[1:] != security[:-1]) | (lead[1:] != lead[:-1]), True)
        sums = (
            np.cumsum(w[order]) for w in (weight, np.where(np.asarray(verdicts.correct), 0, weight))
        )
        return cls(*(column[is_last] for column in (security, lead, *sums)))


def wilson(share: Array, size: Array, z: float = 1.96) -> tuple[Array, Array]:
    """Return Wilson's interval for a `share` of `size` objects; by default at 95%."""
    middle = (share + z * z / (2 * size)) / (1 + z * z / size)
    half = (
        z
        * np.sqrt(np.maximum(share * (1 - share), 0) / size + (z / (2 * size)) ** 2)
        / (1 + z * z / size)
    )
    return np.maximum(middle - half, 0), np.minimum(middle + half, 1)


def objects_needed(error: float, confidence: float | None) -> int:
    """Return how many right predictions in a row it takes to show a target `error`."""
    if confidence is None:
        return math.ceil(1 / error - 1e-9) - 1
    return math.ceil(math.log1p(-confidence) / math.log1p(-error))


def promised_level(kept: Array, errors: Array, error: float, confidence: float) -> int | None:
    """Return the most lenient level whose error is at most `error` with this `confidence`.

    A fixed sequence of levels is tested from strict to lenient, each by a binomial test. Each of
    a few starts adds its share to the level of the test, and a failure loses what there is.
    """
    from scipy.special import betainc

    share, last = (1 - confidence) / len(_STARTS), len(kept) - 1
    counts = np.maximum(_STARTS * kept[-1], objects_needed(error, 1 - share))
    starts = np.minimum(np.searchsorted(kept, counts), last)
    steps = np.minimum(np.searchsorted(kept, np.linspace(0, kept[-1], _STEPS + 1)), last)
    allowed, best = 0.0, None
    for level in np.unique([*starts, *steps]).tolist():
        allowed += share * np.count_nonzero(starts == level)
        right = max(kept[level] - errors[level], 1e-9)
        if allowed and betainc(right, errors[level] + 1, 1 - error) <= allowed * (1 + 1e-12):
            best = level
        else:
            allowed = 0.0
    return best
