"""Laying objects and prototypes out on a plane, and asking the model about every point of it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from sklearn.utils import get_tags

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity import ids
from mrglvq.dissimilarity.source import Dissimilarities, Stored
from mrglvq.estimators.base import PrototypeClassifier

_RESOLUTION, _LANDMARKS, _NEIGHBOURS = 300, 300, 12


class Plane(NamedTuple):
    """Coordinates, and the distances to the prototypes from a grid of `ys` by `xs`."""

    objects: Array
    prototypes: Array
    xs: Array
    ys: Array
    grid: Dissimilarities
    axis_names: list[str]


def embed(dissimilarities: Array) -> Array:
    """Return classical scaling of objects, from their dissimilarities to any set of landmarks."""
    squares = np.asarray(dissimilarities, float) - min(dissimilarities.min(), 0)
    squares = np.square(squares / (squares.max() or 1))
    squares -= squares.mean(axis=0)
    if squares.shape[1] > 2:
        squares -= squares.mean(axis=1, keepdims=True)
    directions, strengths, _ = np.linalg.svd(squares, full_matrices=False)
    return np.asarray(directions[:, :2] * np.sqrt(strengths[:2]))


def _grid(points: Array) -> tuple[Array, Array, Array]:
    low, high = points.min(axis=0), points.max(axis=0)
    margin = np.where(high > low, 0.06 * (high - low), 1)
    xs, ys = np.linspace(low - margin, high + margin, _RESOLUTION).T
    return xs, ys, np.column_stack([axis.ravel() for axis in np.meshgrid(xs, ys)])


def lay_out(clf: PrototypeClassifier, X: Any, embedding: ArrayLike | None) -> Plane:
    """Use the features if there are two, and otherwise an embedding."""
    if not isinstance(clf, PrototypeClassifier):
        raise TypeError(
            f"Pass a fitted classifier, not a {type(clf).__name__}. "
            "MRGLVQClassifier.from_model makes one from a Java-style model."
        )
    prototypes = getattr(clf, "prototypes_", None)
    if (
        embedding is not None
        or not isinstance(prototypes, np.ndarray)
        or prototypes.shape[1:] != (2,)
    ):
        return _embedded(clf, X, embedding)
    objects = checks.as_matrix(X, "X")
    xs, ys, points = _grid(np.vstack([objects, prototypes]))
    if get_tags(clf).input_tags.positive_only:  # The margin may reach below zero.
        points = np.maximum(points, 1e-9 * points.max())
    names = getattr(clf, "feature_names_in_", None)
    asked = points if names is None else type(X)(points, columns=names)
    shown = ["feature 0", "feature 1"] if names is None else list(names)
    grid = Stored(clf.prototype_distances(asked), "The grid")
    return Plane(objects, prototypes, xs, ys, grid, shown)


def _embedded(clf: PrototypeClassifier, X: Any, embedding: ArrayLike | None) -> Plane:
    distances = clf.prototype_distances(X).astype(float)
    if len(distances) < 3:
        raise ValueError(f"An embedding needs at least 3 objects, not {len(distances)}.")
    is_matrix = getattr(clf, "metric", None) == "precomputed"
    if embedding is not None:
        objects = checks.as_matrix(ids.aligned(embedding, X, "embedding"), "embedding")
        if objects.shape != (len(distances), 2):
            raise ValueError(
                f"embedding must have shape {(len(distances), 2)}, not {objects.shape}."
            )
    elif (
        is_matrix
        and np.isfinite(landmarks := np.asarray(X)[:, :: -(-np.shape(X)[1] // _LANDMARKS)]).all()
    ):
        objects = embed(landmarks)
    else:
        objects = embed(np.sqrt(distances) if clf.model_.calibration.squared else distances)
    xs, ys, points = _grid(objects)
    # A point of the plane is no object. It borrows its distances from the objects around it.
    gaps, around = KDTree(objects).query(points, min(_NEIGHBOURS, len(objects)))
    weights = 1 / (gaps**2 + np.ptp(xs) ** 2 / 2500)
    weights = np.maximum(weights - 0.99 * weights[:, -1:], 0)
    weights /= weights.sum(axis=1, keepdims=True)
    grid = Stored(np.einsum("pk,pkw->pw", weights, distances[around]), "The grid")
    # A prototype is drawn at the object nearest to it, which in training data is itself.
    return Plane(
        objects, objects[distances.argmin(axis=0)], xs, ys, grid, ["embedding 1", "embedding 2"]
    )
