"""Scores of out-of-fold predictions, with intervals that allow for groups."""

from typing import NamedTuple

import numpy as np
from scipy import stats
from sklearn import metrics

from mrglvq.checks import Array
from mrglvq.security.evidence import wilson


class Estimate(NamedTuple):
    """A score and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.2f}-{self.high:.2f})"


class Scores(NamedTuple):
    """One method's scores, and the mean number of dissimilarities that it needs per prediction.

    With more than two classes, `roc_auc` is the mean over each class against the rest.
    """

    accuracy: Estimate
    balanced_accuracy: Estimate
    roc_auc: Estimate
    dissimilarities: float


def _estimate(value: float, influence: Array, units: Array) -> Estimate:
    """Add an interval, given how far each prediction moves the score.

    The variance is that between independent `units`. It gives the number of objects for which a
    plain share would vary as much, and so Wilson's interval.
    """
    sums = np.bincount(np.unique(units, return_inverse=True)[1], influence)
    variance = sums @ sums * len(sums) / max(len(sums) - 1, 1)
    size = value * (1 - value) / variance if variance > 1e-18 else len(sums)
    z = stats.t.ppf(0.975, max(len(sums) - 1, 1))
    return Estimate(float(value), *map(float, wilson(np.array(value), np.array(size), z)))


def _auc(is_member: Array, scores: Array) -> tuple[float, Array]:
    """Return the area under one ROC curve, and each prediction's influence on it (DeLong)."""
    area, ranks = metrics.roc_auc_score(is_member, scores), stats.rankdata(scores)
    influence = np.empty(len(scores))
    for side, sign in (is_member, 1), (~is_member, -1):
        others_below = (ranks[side] - stats.rankdata(scores[side])) / np.count_nonzero(~side)
        influence[side] = sign * (others_below - others_below.mean()) / np.count_nonzero(side)
    return area, influence


def score(truth: Array, predicted: Array, chances: Array, units: Array, cost: float) -> Scores:
    """Score class codes, and `chances` with a column per class."""
    right, present = predicted == truth, np.unique(truth)
    accuracy, sizes = metrics.accuracy_score(truth, predicted), np.bincount(truth)
    recalls = np.zeros(len(sizes))
    recalls[present] = metrics.recall_score(truth, predicted, labels=present, average=None)
    shortfall = (right - recalls[truth]) / sizes[truth] / len(present)
    areas, influences = zip(*(_auc(truth == c, chances[:, c]) for c in present), strict=True)
    return Scores(
        _estimate(accuracy, (right - accuracy) / len(right), units),
        _estimate(recalls[present].mean(), shortfall, units),
        _estimate(float(np.mean(areas)), np.mean(influences, axis=0), units),
        cost,
    )
