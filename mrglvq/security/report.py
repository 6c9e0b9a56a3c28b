"""Measuring a classifier that may abstain."""

from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.security.evidence import Sweep, wilson, worth
from mrglvq.security.rejection import THRESHOLD, Thresholds, as_rule
from mrglvq.security.verdicts import Verdicts

_BINS = 10


class Curve(NamedTuple):
    """The accuracy on what is kept, as the threshold rises through every level of security.

    `low` and `high` are a 95% interval at each.
    """

    threshold: Array
    reject_rate: Array
    accuracy: Array
    low: Array
    high: Array


class Reliability(NamedTuple):
    """Mean security, accuracy, count and 95% interval in the occupied ones of ten equal bins."""

    security: Array
    accuracy: Array
    size: Array
    low: Array
    high: Array


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The result of `report`. Print it. A figure over no objects is NaN.

    Attributes
    ----------
    accuracy, kept_accuracy, coverage : float
        Over all objects; over those kept (``Acc_h``); and the share kept.
    prototype_certainty, kept_prototype_certainty : ndarray of shape (n_prototypes,)
        The share of correct labels among the objects that each prototype wins.
    certainty, kept_certainty : float
        Their means over the prototypes that win anything.
    curve : Curve
        The accuracy-reject curve.
    area : float
        The area under it, from 0 to 1.
    reliability : Reliability
        Accuracy against security.
    calibration_error : float
        The mean gap between the two.
    """

    n_objects: int
    thresholds: Thresholds
    accuracy: float
    kept_accuracy: float
    coverage: float
    prototype_labels: Array
    prototype_wins: Array
    prototype_certainty: Array
    kept_prototype_certainty: Array
    certainty: float
    kept_certainty: float
    curve: Curve
    area: float
    reliability: Reliability
    calibration_error: float

    def summary(self) -> str:
        """Return the figures for the whole model, without the table of prototypes."""
        h = self.thresholds.security
        rule = "its class's threshold" if isinstance(h, Mapping) else f"{h:.3g}"
        if self.thresholds.typicality:
            rule += f", or typicality below {self.thresholds.typicality:.3g}"
        everything = "all in most folds" if self.coverage else "all"
        lines = [
            f"{self.n_objects} objects; rejecting "
            + (everything if h == np.inf else f"security below {rule}"),
            f"{'':<10}{'all':>8}{'kept':>8}",
            f"{'share':<10}{_cell(1)}{_cell(self.coverage)}",
            f"{'accuracy':<10}{_cell(self.accuracy)}{_cell(self.kept_accuracy)}",
            f"{'certainty':<10}{_cell(self.certainty)}{_cell(self.kept_certainty)}",
            f"area under the accuracy-reject curve {self.area:.3f}",
            f"expected calibration error {self.calibration_error:.3f}",
        ]
        if not self.thresholds.reached:
            lines.insert(1, "the target error is unreachable")
        return "\n".join(lines)

    def table(self, heading: str = "prototype") -> str:
        """Return the figures for each prototype, under this `heading` for their numbers."""
        rows = zip(
            self.prototype_wins,
            self.prototype_certainty,
            self.kept_prototype_certainty,
            self.prototype_labels,
            strict=True,
        )
        lines = [
            f"{k:>9}{wins:>8}{_cell(certainty, 11)}{_cell(kept)}  {label}"
            for k, (wins, certainty, kept, label) in enumerate(rows)
        ]
        return "\n".join([f"{heading:>9}    wins  certainty    kept  label", *lines])

    def __repr__(self) -> str:
        return f"{self.summary()}\n\n{self.table()}"


def _cell(value: float, width: int = 8) -> str:
    return ("-" if np.isnan(value) else f"{value:.3f}").rjust(width)


def _mean(values: Array) -> float:
    values = values[~np.isnan(values)]
    return float(values.mean()) if len(values) else np.nan


def mean_by_group(group: Array, values: Array, n_groups: int) -> Array:
    """Return the mean of `values` in each group, and NaN for an empty one."""
    with np.errstate(invalid="ignore"):
        return np.bincount(group, values, n_groups) / np.bincount(group, minlength=n_groups)


def _reliability(security: Array, correct: Array, each: float) -> Reliability:
    bins = np.minimum((security * _BINS).astype(int), _BINS - 1)
    size = np.bincount(bins, minlength=_BINS)
    claimed, right = (
        mean_by_group(bins, values, _BINS)[size > 0] for values in (security, correct)
    )
    return Reliability(claimed, right, size[size > 0], *wilson(right, each * size[size > 0]))


def report(
    verdicts: Verdicts,
    prototype_labels: ArrayLike,
    threshold: Thresholds | float | Mapping[Any, float] = THRESHOLD,
    *,
    rejected: Array | None = None,
) -> Report:
    """Measure accuracy, certainty and calibration, with and without rejection.

    Parameters
    ----------
    verdicts : Verdicts
        From `judge`, with the true labels given.
    prototype_labels : array-like of shape (n_prototypes,)
        The prototypes' labels.
    threshold : float, dict or Thresholds
        What to reject.
    rejected : ndarray of bool, of shape (n,), optional
        What was rejected, where the verdicts had thresholds of their own.
    """
    correct, winner, security = verdicts.correct, verdicts.winner, verdicts.security
    if correct is None or not len(correct):
        raise ValueError(
            "A report needs at least one object and its true label; pass y to judge()."
        )
    labels, n = checks.as_labels(prototype_labels, "prototype_labels"), len(correct)
    thresholds = threshold if isinstance(threshold, Thresholds) else as_rule(threshold).thresholds()
    kept = ~(thresholds.rejects(verdicts) if rejected is None else rejected)
    certainty = mean_by_group(winner, correct, len(labels))
    kept_certainty = mean_by_group(winner[kept], correct[kept], len(labels))
    verdicts = replace(verdicts, weight=None)
    levels, _, n_kept, errors = Sweep.of(verdicts)
    accuracy, share = 1 - errors / n_kept, n_kept / n_kept[-1]
    bins = _reliability(security, correct, worth(verdicts)[0])
    curve = levels, 1 - share, accuracy, *wilson(accuracy, n_kept)
    return Report(
        n_objects=n,
        thresholds=thresholds,
        accuracy=_mean(correct),
        kept_accuracy=_mean(correct[kept]),
        coverage=_mean(kept),
        prototype_labels=labels,
        prototype_wins=np.bincount(winner, minlength=len(labels)),
        prototype_certainty=certainty,
        kept_prototype_certainty=kept_certainty,
        certainty=_mean(certainty),
        kept_certainty=_mean(kept_certainty),
        curve=Curve(*(column[::-1] for column in curve)),
        area=float(accuracy @ np.diff(share, prepend=0)),
        reliability=bins,
        calibration_error=float(np.abs(bins.security - bins.accuracy) @ bins.size / n),
    )
