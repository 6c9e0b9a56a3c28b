"""Predictions together with how far each can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.security.calibration import Calibration
from mrglvq.security.decision import Decision


@dataclass(frozen=True, eq=False)
class Verdicts:
    """One entry per object in every field.

    Attributes
    ----------
    label, winner : ndarray of shape (n,)
        The predicted label, and the position of the nearest prototype.
    security, typicality : ndarray of shape (n,)
        Typicality is NaN where no radii were given.
    correct : ndarray of shape (n,) or None
        Whether the label is right, if the true ones were given.
    weight : ndarray of shape (n,) or None
        How much each object counts in thresholds and reports, if not all alike.
    """

    label: Array
    winner: Array
    security: Array
    typicality: Array
    correct: Array | None = None
    weight: Array | None = None

    @property
    def accuracy(self) -> float:
        """The share of right labels, if the true ones were given."""
        return float(np.average(np.asarray(self.correct, float), weights=self.weight))

    def against(self, y: ArrayLike) -> "Verdicts":
        """Return these verdicts, marked against the true labels `y`, of shape (n,)."""
        return replace(self, correct=self.label == checks.as_truth(y, self.label))

    def take(self, rows: Array) -> "Verdicts":
        """Return the verdicts at `rows`, which are positions or a mask."""
        return replace(self, **{k: v[rows] for k, v in vars(self).items() if v is not None})

    @classmethod
    def pooled(cls, parts: Sequence["Verdicts"]) -> "Verdicts":
        """Join several `parts`, one after the other."""
        names = [name for name, field in vars(parts[0]).items() if field is not None]
        return cls(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in names})


def assess(decision: Decision, calibration: Calibration, classes: Array) -> tuple[Array, ...]:
    """Return the leading fields of `Verdicts` for one decision."""
    security, typicality = calibration.security(decision), calibration.typicality(decision)
    return classes[decision.code], decision.winner, security, typicality
