"""Computing dissimilarities between raw objects, with a named metric or the user's own."""

from collections.abc import Callable, Mapping
from copy import replace
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity import named
from mrglvq.dissimilarity.frames import as_frame
from mrglvq.dissimilarity.objects import as_objects, as_series, as_texts, take
from mrglvq.runtime.threads import row_blocks


class MetricError(ValueError):
    """A metric raised an error, or returned something other than a finite number."""


@dataclass(frozen=True)
class Batch:
    """A function that computes a whole block at once. Made by `batch`."""

    function: Callable[..., Any]
    options: Mapping[str, Any] = field(default_factory=dict)


def batch(function: Callable[..., Any], **options: Any) -> Batch:
    """Mark a function as returning a whole matrix, which spares a Python call per pair.

    Parameters
    ----------
    function : callable
        ``function(objects, prototypes, **options)`` has a row per object.
    **options
        Passed on to it.

    Returns
    -------
    Batch
        To pass as `metric`.

    Examples
    --------
    >>> from rapidfuzz import distance, process
    >>> edit_distances = batch(process.cdist, scorer=distance.Levenshtein.distance)
    """
    if not callable(function):
        raise TypeError(f"batch takes a function, not {function!r}.")
    return Batch(function, options)


@dataclass(frozen=True, eq=False)
class Metric:
    """How to compare two objects.

    Attributes
    ----------
    measure : str, Batch, callable or None
        A name in the table, or the user's function. None is a function that a file could not hold.
    options : dict or None
        Its keyword arguments. None stands for some that a file could not hold.
    unit : float
        What vectors are divided by first. It is 1 unless their squares would not fit in a float.
    declared_symmetric : bool
        Whether the user says that the function is.
    """

    measure: str | Batch | Callable[..., Any] | None
    options: Mapping[str, Any] | None = field(default_factory=dict)
    unit: float = 1.0
    declared_symmetric: bool = False

    @classmethod
    def of(cls, metric: Any, options: Mapping[str, Any] | None = None) -> Metric:
        """Check an estimator's `metric` and `metric_params`."""
        if not (isinstance(metric, str | Batch) or callable(metric)):
            raise TypeError(f"metric must be a name or a function, not {metric!r}.")
        measure = named.canonical_name(metric) if isinstance(metric, str) else metric
        return cls(measure, dict(options or {}))

    @property
    def is_symmetric(self) -> bool:
        """Whether one direction may stand for the other."""
        if isinstance(self.measure, str):
            return named.METRICS[self.measure].is_symmetric
        return self.declared_symmetric

    @property
    def takes_vectors(self) -> bool:
        """Whether it is a named metric between rows of numbers, all of one length."""
        return self.takes not in ("anything", "texts", "series")

    def says(self, option: str) -> bool:
        """Say whether one of the options that all metrics between vectors have is on."""
        return self.takes_vectors and bool((self.options or {}).get(option))

    def scaled(self, objects: Any) -> Any:
        """Return the objects as the formula takes them."""
        if self.says("relative"):
            objects = np.ascontiguousarray(objects, float)
            return objects / objects.sum(axis=1, keepdims=True)
        return objects if self.unit == 1 else objects / self.unit

    @property
    def is_named(self) -> bool:
        """Whether it is in the table of named metrics."""
        return isinstance(self.measure, str)

    @property
    def takes(self) -> str:
        """The kind of object, as in the table. A function takes "anything"."""
        return named.METRICS[self.measure].takes if isinstance(self.measure, str) else "anything"

    def checked(self, X: Any) -> Any:
        """Return the objects in `X`, and refuse those that the metric does not take."""
        if not isinstance(self.measure, str):
            return as_objects(X)
        if not self.takes_vectors:
            return as_texts(X) if self.takes == "texts" else as_series(X)
        vectors = checks.as_vectors(as_frame(X).values, "X")
        for rows in row_blocks(*vectors.shape):
            block = vectors[rows]
            if self.takes == "vectors with gaps":
                block = np.where(np.isnan(block), 0, block)
            checks.check_finite(block, "X", rows.start)
        named.check_rows(self.measure, vectors, self.says("relative"))
        return vectors

    def fitted(self, objects: Any) -> Metric:
        """Fix whatever depends on the training `objects`."""
        if not isinstance(self.measure, str):
            return self
        entry, options = named.METRICS[self.measure], self.options or {}
        unit = named.unit_of(objects) if entry.has_powers and not self.says("relative") else 1.0
        learnt = entry.learn(replace(self, unit=unit).scaled(objects)) if entry.learn else {}
        return replace(self, options={**learnt, **options}, unit=unit)


class Pairs(NamedTuple):
    """A metric from `objects` to `prototypes`, which are at these training `positions`.

    With `lower`, both are the same objects, and entries above the diagonal may be left at 0.
    """

    metric: Metric
    objects: Any
    prototypes: Any
    positions: Array | None = None
    lower: bool = False

    @property
    def cost(self) -> float:
        """Roughly, the nanoseconds that a pair takes. A function is taken to be slow."""
        if not self.metric.is_named:
            return 500.0 if isinstance(self.metric.measure, Batch) else 8000.0
        if self.metric.takes_vectors:
            return 2 + float(self.prototypes.shape[1]) / 4
        lengths = [sum(map(len, side[:64])) / len(side[:64]) for side in self[1:3]]
        return float(20 + lengths[0] * lengths[1] / (3 if self.metric.takes == "series" else 40))

    def n_computed(self, rows: Array, columns: Array) -> int:
        """Return how many dissimilarities `block` computes."""
        if self.lower and callable(self.metric.measure):
            return int(rows.sum()) + len(rows)
        return len(rows) * (int(rows[-1]) + 1 if self.lower else len(columns))

    def block(self, rows: Array, columns: Array) -> Array:
        """Return the dissimilarities from the objects at `rows` to the prototypes at `columns`.

        With `lower`, the block ends at the column of the last row.
        """
        measure, options = self.metric.measure, self.metric.options or {}
        columns = columns[: rows[-1] + 1] if self.lower else columns
        if isinstance(measure, str):
            sides = take(self.objects, rows), take(self.prototypes, columns)
            if self.metric.takes_vectors:
                options = {k: v for k, v in options.items() if k not in ("relative", "absent_zero")}
            compute = named.METRICS[measure].compute
            block = np.asarray(compute(*map(self.metric.scaled, sides), **options), float)
        elif isinstance(measure, Batch):
            block = self._at_once(measure, rows, columns)
        else:
            block = self._pair_by_pair(measure, rows, columns)
        if not np.isfinite(block).all():
            i, j = np.argwhere(~np.isfinite(block))[0]
            found = "NaN" if np.isnan(block[i, j]) else "infinity"
            raise MetricError(f"The metric returned {found} {self._place(rows[i], columns[j])}.")
        return block

    def _place(self, row: int, column: int) -> str:
        position = column if self.positions is None else self.positions[column]
        return f"from the object at position {row} to the training object at position {position}"

    def _pair_by_pair(self, function: Any, rows: Array, columns: Array) -> Array:
        values: list[float] = []
        prototypes, options = list(take(self.prototypes, columns)), self.metric.options or {}
        try:
            for row, item in zip(rows.tolist(), take(self.objects, rows), strict=True):
                for prototype in prototypes[: row + 1 if self.lower else None]:
                    values.append(float(function(item, prototype, **options)))
                values += [0.0] * (-len(values) % len(columns))
        except Exception as error:
            i, j = divmod(len(values), len(columns))
            place = self._place(rows[i], columns[j])
            raise MetricError(f"The metric failed {place}: {error!r}") from error
        return np.array(values).reshape(len(rows), len(columns))

    def _at_once(self, measure: Batch, rows: Array, columns: Array) -> Array:
        sides = take(self.objects, rows), take(self.prototypes, columns)
        try:
            options = {**measure.options, **(self.metric.options or {})}
            block = np.asarray(measure.function(*sides, **options), float)
        except Exception as error:
            place = self._place(rows[0], columns[0])
            if len(rows) * len(columns) > 1:  # Halve the block until the error names one pair.
                for half in np.array_split(rows if len(rows) > 1 else columns, 2):
                    self._at_once(measure, *((half, columns) if len(rows) > 1 else (rows, half)))
                place = "on a block"
            raise MetricError(f"The metric failed {place}: {error!r}") from error
        if block.shape != (len(rows), len(columns)):
            raise MetricError(
                f"The batch metric returned shape {block.shape} for {len(rows)} objects and "
                f"{len(columns)} prototypes. It must have a row per object."
            )
        return block
