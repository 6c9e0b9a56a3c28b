"""Computing dissimilarities between raw objects, with a named metric or the user's own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mrglvq.checks import Array

_SCIPY_NAMES = {"l1": "cityblock", "manhattan": "cityblock", "l2": "euclidean"}
_SKLEARN_ONLY = ("haversine", "nan_euclidean")


class MetricError(ValueError):
    """A metric raised an error, or returned something other than a finite number."""


@dataclass(frozen=True)
class Batch:
    """A function that computes a whole block at once. Made by `batch`."""

    function: Callable[..., Any]
    options: Mapping[str, Any] = field(default_factory=dict)


def batch(function: Callable[..., Any], **options: Any) -> Batch:
    """Mark ``function(objects, prototypes, **options)`` as returning a whole matrix.

    Pass the result as `metric` to spare a Python call per pair.

    Examples
    --------
    >>> from rapidfuzz import distance, process
    >>> edit_distances = batch(process.cdist, scorer=distance.Levenshtein.distance)
    """
    if not callable(function):
        raise TypeError(f"batch takes a function, not {function!r}.")
    return Batch(function, options)


def kl_divergences(objects: Array, prototypes: Array, smoothing: float = 1e-3) -> Array:
    """Return ``KL(object || prototype)`` between histograms.

    Each is scaled to sum to 1, and the share `smoothing` of its mass is spread evenly, so that
    an empty bin does not make the divergence infinite.
    """
    p, q = (
        (1 - smoothing) * counts / counts.sum(axis=1, keepdims=True, dtype=float)
        + smoothing / counts.shape[1]
        for counts in (objects, prototypes)
    )
    log_p, log_q = np.log(np.where(p > 0, p, 1)), np.log(q)
    # Unlike a BLAS product, einsum rounds an entry the same way in any block.
    return np.asarray(
        np.maximum(np.einsum("ik,ik->i", p, log_p)[:, None] - np.einsum("ik,jk->ij", p, log_q), 0)
    )


def check_histograms(counts: Array) -> None:
    """Refuse rows that cannot be scaled to probabilities."""
    if (counts < 0).any():
        row, column = np.argwhere(counts < 0)[0]
        raise ValueError(
            f'Negative values in data: metric="kl" takes counts, but X[{row}, {column}] < 0.'
        )
    if not (filled := counts.any(axis=1)).all():
        raise ValueError(f'metric="kl" takes histograms, but row {filled.argmin()} is all zeros.')


def as_objects(X: Any) -> Any:
    """Return the objects for a callable metric as an array or a list, untouched."""
    if hasattr(X, "to_numpy"):  # A data frame gives its rows, or its one column of objects.
        X = X.to_numpy()
        X = X[:, 0] if X.dtype == object and X.shape[1:] == (1,) else X
    if (
        isinstance(X, str | bytes | Mapping | set)
        or not hasattr(X, "__iter__")
        or hasattr(X, "nnz")
    ):
        raise TypeError(f"X must be a list or dense array of objects, not a {type(X).__name__}.")
    return X if isinstance(X, np.ndarray) and X.dtype.kind in "biufc" else list(X)


def take(objects: Any, positions: Array) -> Any:
    """Return some of the `objects`, in the same kind of container."""
    if isinstance(objects, np.ndarray):
        return objects[positions]
    return [objects[position] for position in positions.tolist()]


def fitted_options(metric: Any, options: Mapping[str, Any] | None, X: Any) -> dict[str, Any]:
    """Fix the options that scipy would otherwise estimate anew from every block."""
    options = dict(options or {})
    if metric == "seuclidean" and "V" not in options:
        variances = np.var(X, axis=0, ddof=1)
        options["V"] = np.where(variances > 0, variances, 1)
    if metric == "mahalanobis" and "VI" not in options:
        options["VI"] = np.linalg.pinv(np.atleast_2d(np.cov(X, rowvar=False)))
    return options


@dataclass(frozen=True)
class Metric:
    """A name, a `Batch` or a function of two objects, with its options."""

    metric: str | Batch | Callable[..., Any]
    options: Mapping[str, Any]

    def __post_init__(self) -> None:
        if not (isinstance(self.metric, str | Batch) or callable(self.metric)):
            raise TypeError(f"metric must be a name or a function, not {self.metric!r}.")

    def block(self, objects: Any, prototypes: Any, rows: Array, columns: Array) -> Array:
        """Return all dissimilarities. Errors name the positions in `rows` and `columns`."""
        if callable(self.metric):
            block = self._pair_by_pair(self.metric, objects, prototypes, rows, columns)
        else:
            block = self._at_once(objects, prototypes, rows, columns)
        if not np.isfinite(block).all():
            i, j = np.argwhere(~np.isfinite(block))[0]
            found = "NaN" if np.isnan(block[i, j]) else "infinity"
            raise MetricError(f"The metric returned {found} {_pair(rows[i], columns[j])}.")
        return block

    def _pair_by_pair(
        self,
        function: Callable[..., Any],
        objects: Any,
        prototypes: Any,
        rows: Array,
        columns: Array,
    ) -> Array:
        values: list[float] = []
        prototypes, options = list(prototypes), self.options
        try:
            for item in objects:
                for prototype in prototypes:
                    values.append(float(function(item, prototype, **options)))
        except Exception as error:
            i, j = divmod(len(values), len(columns))
            raise MetricError(
                f"The metric failed {_pair(rows[i], columns[j])}: {error!r}"
            ) from error
        return np.array(values).reshape(len(rows), len(columns))

    def _at_once(self, objects: Any, prototypes: Any, rows: Array, columns: Array) -> Array:
        if not isinstance(self.metric, Batch):
            return _named(str(self.metric), objects, prototypes, self.options)
        try:
            result = self.metric.function(
                objects, prototypes, **{**self.metric.options, **self.options}
            )
            block = np.asarray(result, float)
        except Exception as error:
            self._narrow_down(objects, prototypes, rows, columns)
            where = _pair(rows[0], columns[0]) if len(rows) == len(columns) == 1 else "on a block"
            raise MetricError(f"The metric failed {where}: {error!r}") from error
        if block.shape != (len(rows), len(columns)):
            raise MetricError(
                f"The batch metric returned shape {block.shape} for {len(rows)} objects and "
                f"{len(columns)} prototypes. It must have a row per object."
            )
        return block

    def _narrow_down(self, objects: Any, prototypes: Any, rows: Array, columns: Array) -> None:
        """Halve a block that failed until the error names one pair."""
        by_rows = len(rows) > 1
        if half := (len(rows) if by_rows else len(columns)) // 2:
            for part in slice(half), slice(half, None):
                i, j = (part, slice(None)) if by_rows else (slice(None), part)
                self._at_once(objects[i], prototypes[j], rows[i], columns[j])


def _pair(row: int, column: int) -> str:
    return f"from the object at position {row} to the training object at position {column}"


def _named(name: str, objects: Array, prototypes: Array, options: Mapping[str, Any]) -> Array:
    if name == "kl":
        with np.errstate(divide="ignore", invalid="ignore"):
            return kl_divergences(objects, prototypes, **options)
    if name in _SKLEARN_ONLY:
        from sklearn.metrics import pairwise_distances

        return np.asarray(pairwise_distances(objects, prototypes, metric=name, **options), float)
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(objects, prototypes, _SCIPY_NAMES.get(name, name), **options))
