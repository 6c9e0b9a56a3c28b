"""From what the user passes to a model, to the dissimilarities to its prototypes."""

from copy import replace
from typing import Any, NamedTuple

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity import ids
from mrglvq.dissimilarity.frames import Frame, as_frame
from mrglvq.dissimilarity.metric import Metric, Pairs
from mrglvq.dissimilarity.named import METRICS
from mrglvq.dissimilarity.source import Computed, Dissimilarities, Stored
from mrglvq.model.parts import Input, Prototypes


class Caller(NamedTuple):
    """What the front calls its input, the estimator's name if it is one, and its `n_jobs`."""

    name: str = "X"
    estimator: str = ""
    n_jobs: int | None = None

    def wrong_width(self, width: int, needed: object, columns: str) -> ValueError:
        """Return the error for a wrong number of columns, in scikit-learn's words if need be."""
        if self.estimator:
            needs = f"features, but {self.estimator} is expecting {needed} features as input"
        else:
            needs = f"columns, but the model needs {needed}"
        return ValueError(f"{self.name} has {width} {needs} {columns}.")


def read(X: Any, takes: Input, prototypes: Prototypes, caller: Caller) -> Dissimilarities:
    """Check `X`, and return its dissimilarities to the `prototypes`."""
    if takes.metric is not None:
        known = prototypes.objects
        if takes.metric.says("absent_zero") and takes.feature_names is not None:
            X, takes, known = _with_all_features(X, takes, takes.metric, known)
        assert takes.metric is not None
        objects = checked_objects(X, takes, takes.metric, caller)
        pairs = Pairs(takes.metric, objects, known, prototypes.indices)
        return Computed(pairs, caller.n_jobs)
    values, _, header = as_frame(X)
    matrix, maximum = checks.as_matrix(values, caller.name), takes.similarity_maximum
    if maximum is not None and getattr(X, "maximum", None) is not None:
        raise ValueError("The model converts similarities itself; read them without similarity=.")
    is_numbered = header is None and hasattr(X, "columns") and prototypes.ids is not None
    columns = _columns(matrix, header, takes.n_objects, prototypes, caller)
    if is_numbered or (header is not None and prototypes.ids is None):
        numbers = prototypes.ids if is_numbered else prototypes.indices
        ids.check_by_position(header, matrix.shape[1], columns, np.asarray(numbers), caller.name)
    return Stored(matrix, caller.name, columns, maximum)


def _with_all_features(
    X: Any, takes: Input, metric: Metric, known: Array
) -> tuple[Any, Input, Array]:
    """Give the new objects and the prototypes each other's features, as zeros."""
    frame, ours = as_frame(X), np.asarray(takes.feature_names).astype(str)
    if frame.columns is None:
        return X, takes, known
    values, theirs = checks.as_vectors(frame.values, "X"), frame.columns.astype(str)
    ids.check_distinct(theirs, "the features of X")
    if (is_new := ~np.isin(theirs, ours)).all():
        raise ValueError(f"No feature of X is one of the model's, such as {ours[0].item()!r}.")
    used = ~is_new | values.any(axis=0)
    names = np.append(ours, theirs[is_new & used])
    if len(names) > len(ours) and not METRICS[str(metric.measure)].ignores_zeros:
        raise ValueError(
            f"The feature {names[-1].item()!r} is new to the model, and {metric.measure} depends "
            "on the number of features. Leave it out, or train again with it."
        )
    widened = np.zeros((len(values), len(names)), values.dtype)
    widened[:, ids.locate(theirs[used], names, "the features")] = values[:, used]
    takes = replace(takes, n_features=len(names), feature_names=names)
    return (
        Frame(widened, frame.rows, names),
        takes,
        np.pad(known, [(0, 0), (0, len(names) - len(ours))]),
    )


def checked_objects(X: Any, takes: Input, metric: Metric, caller: Caller) -> Any:
    """Return the objects in `X`, with their features in the order of training."""
    frame = as_frame(X)
    objects = metric.checked(X)
    if not isinstance(objects, np.ndarray) or objects.ndim != 2 or takes.n_features is None:
        return objects
    names, header = takes.feature_names, frame.columns
    if header is None and hasattr(X, "columns") and names is not None and names.dtype.kind != "U":
        header = np.arange(objects.shape[1])  # Beside numbered features, these are names too.
    order = ids.feature_order(names, header, caller.name)
    if order is None and metric.is_named and objects.shape[1] != takes.n_features:
        columns = "(the model was trained on objects, and takes their features)"
        raise caller.wrong_width(objects.shape[1], takes.n_features, columns)
    return objects if order is None else objects[:, order]


def _columns(
    matrix: Array,
    header: Array | None,
    n_objects: int | None,
    prototypes: Prototypes,
    caller: Caller,
) -> Array | None:
    """Return the prototypes' columns, or None if there are no others."""
    if header is not None and prototypes.ids is not None:
        return ids.locate(prototypes.ids, header, f"the columns of {caller.name}")
    width, indices = matrix.shape[1], np.asarray(prototypes.indices)
    in_turn = np.arange(len(indices))
    is_full = width > indices.max() if n_objects is None else width == n_objects
    if n_objects is None and is_full and width == len(indices) and (indices != in_turn).any():
        raise ValueError(
            f"The {width} columns of {caller.name} could be the prototypes or all training "
            "objects. Build the model with n_objects to settle it."
        )
    if not is_full and width != len(indices):
        checks.check_finite(matrix[:1], caller.name)
        full = f"at least {indices.max() + 1}" if n_objects is None else n_objects
        columns = f"(a column per training object), or {len(indices)} (a column per prototype)"
        raise caller.wrong_width(width, full, columns)
    return indices if is_full else None
