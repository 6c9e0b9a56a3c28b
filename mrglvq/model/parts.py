"""The parts of a model that only hold facts: its prototypes, its input, and its training."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.dissimilarity.metric import Metric


@dataclass(frozen=True, eq=False)
class Prototypes:
    """One entry per prototype in every field but `classes`, which are the sorted labels.

    Attributes
    ----------
    codes : ndarray
        Each one's position among the classes.
    indices, ids : ndarray or None
        Their positions among the training objects, and their ids. Free vectors have neither.
    objects : ndarray, list or None
        The objects themselves, if there is a metric.
    """

    classes: Array
    codes: Array
    indices: Array | None = None
    ids: Array | None = None
    objects: Any = None


@dataclass(frozen=True, eq=False)
class Input:
    """What a model takes: a matrix or, with a `metric`, objects.

    Attributes
    ----------
    n_objects : int or None
        The number of training objects, and so the width of a full matrix.
    similarity_maximum : float or None
        If given, the matrix holds similarities, which are subtracted from this.
    n_features, feature_names : int and ndarray, or None
        Those of the training vectors.
    probes : ndarray of shape (n_prototypes,) or None
        The dissimilarity from each prototype to the next, by which to recognise the metric.
    form : dict of str
        How the file of training objects was laid out; see `mrglvq.io.Objects`.
    """

    n_objects: int | None = None
    similarity_maximum: float | None = None
    metric: Metric | None = None
    n_features: int | None = None
    feature_names: Array | None = None
    probes: Array | None = None
    form: dict[str, str] = field(default_factory=dict)


class SizeCurve(NamedTuple):
    """Cross-validated accuracy against the number of prototypes."""

    n_prototypes: Array
    accuracy: Array
    standard_error: Array

    @property
    def choice(self) -> int:
        """The most accurate size. A noisy curve leans to larger ones, a precise one to smaller.

        Too few prototypes cost far more than too many, and few objects cannot tell them apart.
        """
        per_doubling = 0.3 * self.standard_error[self.accuracy.argmax()] - 0.002
        merit = self.accuracy + per_doubling * np.log2(self.n_prototypes)
        return int(self.n_prototypes[merit.argmax()])


@dataclass(frozen=True, eq=False)
class Record:
    """What training saw. No prediction depends on it.

    Attributes
    ----------
    history : ndarray
        The objective, step by step.
    cell_sizes, cell_purities : ndarray of shape (n_prototypes,) or None
        How many training objects are nearest to each prototype, and the share with its label.
    folds : ndarray or None
        The fold of each training object (or sampled row); -1 for none.
    assignments : ndarray or None
        For a clustering, each training object's cluster.
    """

    history: Array = field(default_factory=lambda: np.empty(0))
    cell_sizes: Array | None = None
    cell_purities: Array | None = None
    size_curve: SizeCurve | None = None
    folds: Array | None = None
    n_evaluations: int = 0
    n_iterations: int = 0
    converged: bool = True
    assignments: Array | None = None
