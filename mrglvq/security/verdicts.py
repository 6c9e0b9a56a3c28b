"""Predictions together with how far each can be trusted."""

from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass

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
    lead : ndarray of shape (n,) or None
        Ranks objects of equal security, by their margin.
    correct : ndarray of shape (n,) or None
        Whether the label is right, if the true ones were given.
    weight : ndarray of shape (n,) or None
        How much each object counts in thresholds, if not all alike.
    group, truth, true_chance : ndarray of shape (n,) or None
        For held-out objects: codes of those that are not independent; the position of the true
        label among the classes; and that class's chance.
    """

    label: Array
    winner: Array
    security: Array
    typicality: Array
    correct: Array | None = None
    weight: Array | None = None
    lead: Array | None = None
    group: Array | None = None
    truth: Array | None = None
    true_chance: Array | None = None

    @classmethod
    def of(cls, fields: Sequence[Array]) -> Verdicts:
        """Return verdicts from the `fields` that `assess` gives."""
        label, winner, security, typicality, lead = fields
        return cls(label, winner, security, typicality, lead=lead)

    def counting(self, weight: Array, group: Array | None) -> Verdicts:
        """Return them with a `weight` and a `group` each, unless those make no difference."""
        is_grouped = group is not None and len(np.unique(group)) < len(group)
        return replace(
            self, weight=weight if np.ptp(weight) else None, group=group if is_grouped else None
        )

    @property
    def accuracy(self) -> float:
        """The share of right labels, if the true ones were given."""
        return float(np.average(np.asarray(self.correct, float), weights=self.weight))

    def against(self, y: ArrayLike) -> Verdicts:
        """Return these verdicts, marked against the true labels `y`, of shape (n,)."""
        return replace(self, correct=self.label == checks.as_truth(y, self.label))

    def take(self, rows: Array) -> Verdicts:
        """Return the verdicts at `rows`, which are positions or a mask."""
        return replace(self, **{k: v[rows] for k, v in vars(self).items() if v is not None})

    @classmethod
    def pooled(cls, parts: Sequence[Verdicts]) -> Verdicts:
        """Join several `parts`, one after the other."""
        names = [name for name, field in vars(parts[0]).items() if field is not None]
        return cls(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in names})


def assess(decision: Decision, calibration: Calibration, classes: Array) -> tuple[Array, ...]:
    """Return label, winner, security, typicality and lead."""
    security, typicality = calibration.security(decision), calibration.typicality(decision)
    return classes[decision.code], decision.winner, security, typicality, decision.lead


def marked(decision: Decision, calibration: Calibration, classes: Array, truth: Array) -> Verdicts:
    """Return the verdicts on objects whose class codes are `truth`."""
    chance = calibration.chances(decision)[decision.rows, truth]
    verdicts = Verdicts.of(assess(decision, calibration, classes))
    return replace(verdicts, correct=decision.code == truth, truth=truth, true_chance=chance)
