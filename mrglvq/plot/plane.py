"""Laying objects and prototypes out on a plane."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import get_tags

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity import ids
from mrglvq.dissimilarity.frames import as_frame
from mrglvq.dissimilarity.metric import Pairs
from mrglvq.dissimilarity.source import Computed, Dissimilarities
from mrglvq.estimators.base import PrototypeClassifier
from mrglvq.model.reading import Caller, checked_objects

_RESOLUTION = 300
#: An embedding uses this many columns of a matrix, or computes this many with a metric.
_COLUMNS, _COMPUTED = 800, 150


class Grid(NamedTuple):
    """Points of the plane, `ys` by `xs`, and their dissimilarities to the prototypes."""

    xs: Array
    ys: Array
    source: Dissimilarities


class Plane(NamedTuple):
    """Coordinates. Only where they are the features is there a `grid` to ask the model about."""

    objects: Array
    prototypes: Array
    axis_names: list[str]
    grid: Grid | None = None


def embed(dissimilarities: Array) -> tuple[Array, Array]:
    """Return classical scaling from any landmarks, and the share that each axis explains."""
    squares = np.asarray(dissimilarities, float) / 2 - min(dissimilarities.min(), 0) / 2
    top = min(squares.max(), 100 * np.median(squares) or np.inf) or 1
    squares = np.square(np.minimum(squares, top) / top)
    squares -= squares.mean(axis=0)
    if squares.shape[1] > 2:
        squares -= squares.mean(axis=1, keepdims=True)
    directions, strengths, _ = np.linalg.svd(squares, full_matrices=False)
    return directions[:, :2] * np.sqrt(strengths[:2]), strengths[:2] / (strengths.sum() or 1)


def lay_out(clf: PrototypeClassifier, X: Any, embedding: ArrayLike | None) -> Plane:
    """Use the features if there are two, and otherwise an embedding."""
    if not isinstance(clf, PrototypeClassifier):
        raise TypeError(
            f"Pass a fitted classifier, not a {type(clf).__name__}. "
            "MRGLVQClassifier.from_model makes one from a Java-style model."
        )
    model, prototypes = clf.fitted_model(), clf.prototypes_
    metric = model.input.metric
    if embedding is not None or metric is None or getattr(prototypes, "shape", ())[1:] != (2,):
        return _embedded(clf, X, embedding)
    objects = checked_objects(X, model.input, metric, Caller())
    everything = np.vstack([objects, prototypes])
    low, high = everything.min(axis=0), everything.max(axis=0)
    margin = np.where(high > low, 0.06 * (high - low), 1)
    xs, ys = np.linspace(low - margin, high + margin, _RESOLUTION).T
    points = np.column_stack([axis.ravel() for axis in np.meshgrid(xs, ys)])
    if get_tags(clf).input_tags.positive_only:  # The margin may reach below zero.
        points = np.maximum(points, 1e-9 * points.max())
    names = model.input.feature_names
    shown = ["feature 0", "feature 1"] if names is None else names.tolist()
    return Plane(objects, prototypes, shown, Grid(xs, ys, model.read(points)))


def _landmarks(clf: PrototypeClassifier, X: Any, distances: Array) -> Array:
    """Return dissimilarities to many objects if they can be had, and else to the prototypes."""
    takes = clf.model_.input
    if takes.metric is None:
        block = np.asarray(as_frame(X).values, float)
        block = block[:, :: -(-block.shape[1] // _COLUMNS)]
        block = block if takes.similarity_maximum is None else takes.similarity_maximum - block
        return block if np.isfinite(block).all() else distances
    if takes.metric.measure == "projected":
        return np.sqrt(distances)
    objects, rows = checked_objects(X, takes, takes.metric, Caller()), np.arange(len(distances))
    columns = rows[:: -(-len(rows) // _COMPUTED)]
    return Computed(Pairs(takes.metric, objects, objects)).fill(
        np.empty((len(rows), len(columns))), rows, columns
    )


def _embedded(clf: PrototypeClassifier, X: Any, embedding: ArrayLike | None) -> Plane:
    distances = clf.prototype_distances(X).astype(float)
    if len(distances) < 3:
        raise ValueError(f"An embedding needs at least 3 objects, not {len(distances)}.")
    if embedding is None:
        objects, shares = embed(_landmarks(clf, X, distances))
        names = [f"principal coordinate {k + 1} ({share:.0%})" for k, share in enumerate(shares)]
    else:
        objects = checks.as_matrix(ids.aligned(embedding, X, "embedding"), "embedding")
        names = ["embedding 1", "embedding 2"]
        if objects.shape != (len(distances), 2):
            raise ValueError(
                f"embedding must have shape {(len(distances), 2)}, not {objects.shape}."
            )
    # A prototype is drawn at the object nearest to it, which in training data is itself.
    nearest, own = distances.argmin(axis=0), clf.model_.prototype_indices
    if len(own) and len(distances) == clf.model_.n_objects:
        is_own = distances[own, np.arange(len(own))] == distances.min(axis=0)
        nearest = np.where(is_own, own, nearest)
    return Plane(objects, objects[nearest], names)
