"""Checking the training data, and lining up its labels and weights."""

from copy import replace
from typing import Any, NamedTuple

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array, Labels
from mrglvq.dissimilarity import ids
from mrglvq.dissimilarity.frames import as_frame
from mrglvq.dissimilarity.metric import Metric
from mrglvq.dissimilarity.similarity import subtracted
from mrglvq.model.parts import Input


class TrainingSet(NamedTuple):
    """Checked training data.

    Attributes
    ----------
    values : ndarray or list
        A square matrix of dissimilarities, or the objects of ``input.metric``.
    input : Input
        What a model of these data takes.
    sample_weight, class_weight : ndarray of shape (m,) and (n_classes,)
        Their product is an object's weight in the search.
    is_converted : bool
        Whether the user said that the matrix held similarities.
    roles : ndarray of shape (m,) or None
        Which objects are pinned, and which banned.
    """

    values: Any
    input: Input
    ids: Array | None
    labels: Labels
    sample_weight: Array
    class_weight: Array
    is_converted: bool = False
    groups: Array | None = None
    roles: Array | None = None

    @property
    def weight(self) -> Array:
        """Each object's weight in the search."""
        return np.asarray(self.sample_weight * self.class_weight[self.labels.codes])

    def weighted(self, X: Any, sample_weight: Any, class_weight: Any) -> TrainingSet:
        """Return the data with these weights, which are matched to `X` like labels."""
        weight = self.sample_weight
        if sample_weight is not None:
            given = ids.aligned(sample_weight, X, "sample_weight", self.ids)
            weight = checks.as_weights(given, len(weight), "sample_weight")
        factors = checks.class_factors(class_weight, self.labels, weight)
        return self._replace(sample_weight=weight, class_weight=factors)

    def grouped(self, X: Any, groups: Any) -> TrainingSet:
        """Return the data with these groups, which are matched to `X` like labels."""
        return self._replace(groups=ids.group_codes(groups, X, len(self.values), self.ids))

    def with_fitted_metric(self) -> TrainingSet:
        """Fix what the metric learns from the objects that count."""
        if self.input.metric is None or not self.input.metric.takes_vectors:
            return self
        counted = self.values if self.sample_weight.all() else self.values[self.sample_weight > 0]
        return self._replace(input=replace(self.input, metric=self.input.metric.fitted(counted)))


def _labelled(values: Any, takes: Input, names: Array | None, y: Any, name: str) -> TrainingSet:
    labels = checks.training_labels(y, len(values), name)
    ones = np.ones(len(values)), np.ones(len(labels.classes))
    return TrainingSet(values, takes, names, labels, *ones)


def from_matrix(X: Any, y: Any, similarity: bool = False, names: str = "Xy") -> TrainingSet:
    """Check a square matrix and its labels, which errors call by the two `names`."""
    frame = as_frame(X)
    matrix, maximum = checks.as_square(frame.values, names[0]), None
    checks.check_both_halves(matrix, names[0])
    is_converted = getattr(X, "maximum", None) is not None
    if similarity and is_converted:
        raise ValueError("read_matrix has converted the similarities; leave out one similarity=.")
    if similarity:
        matrix, maximum = subtracted(matrix, name=names[0])
    found = ids.square_ids(frame, names[0])
    y = ids.aligned(y, X, names[1], found)
    data = _labelled(matrix, Input(len(matrix), maximum), found, y, names[1])
    return data._replace(is_converted=similarity or is_converted)


def checked_objects(X: Any, metric: Metric) -> tuple[Any, Input]:
    """Return the objects in `X`, and what a model of them takes."""
    objects = metric.checked(X)
    if not len(objects):
        raise ValueError("X is empty.")
    if not (isinstance(objects, np.ndarray) and objects.ndim == 2):
        return objects, Input(len(objects), metric=metric)
    if (names := as_frame(X).columns) is not None:
        ids.check_distinct(names, "the features of X")
    return objects, Input(len(objects), None, metric, objects.shape[1], names)


def from_objects(X: Any, y: Any, metric: Metric) -> TrainingSet:
    """Check objects and their labels."""
    objects, takes = checked_objects(X, metric)
    takes = replace(takes, form=X.form if hasattr(X, "row_ids") and hasattr(X, "form") else {})
    return _labelled(objects, takes, as_frame(X).rows, ids.aligned(y, X, "y"), "y")
