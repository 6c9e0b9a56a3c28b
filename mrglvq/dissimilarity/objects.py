"""Objects that are not vectors: any for a function, and texts and series for the named metrics."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity.frames import as_frame


def as_objects(X: Any) -> Any:
    """Return the objects for a function as an array or a list, untouched."""
    values = as_frame(X).values
    is_array = isinstance(values, np.ndarray)
    if values is not X and is_array and values.shape[1:] == (1,) and values.dtype == object:
        values = values[:, 0]  # A data frame gives its rows, or its one column of objects.
    is_single = isinstance(values, str | bytes | Mapping | set)
    if is_single or not hasattr(values, "__iter__") or hasattr(values, "nnz"):
        raise TypeError(f"X must be a list or dense array of objects, not a {type(X).__name__}.")
    return values if is_array and values.dtype.kind in "biufc" else list(values)


def take(objects: Any, positions: Array) -> Any:
    """Return some of the `objects`, in the same kind of container."""
    if isinstance(objects, list):
        return [objects[position] for position in positions.tolist()]
    return objects[positions]


def as_texts(X: Any) -> list[str]:
    """Return a list of strings."""
    texts = as_objects(X)
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"The metric takes text, but object {position} of X is {text!r:.60}.")
    return list(map(str, texts))


def _one_series(values: Any, position: int) -> Array:
    name = f"Series {position} of X"
    series = np.asarray(checks.as_numbers(values, name), float)
    if series.ndim not in (1, 2):
        raise ValueError(
            f"{name} has shape {series.shape}, not (time,) or (time, channels). X is a list of "
            "series, also if there is only one."
        )
    series = series[:, 0] if series.shape[1:] == (1,) else series
    if series.size and np.isfinite(series).all():
        return series
    has_value = ~np.isnan(series).all(axis=tuple(range(1, series.ndim)))
    if not has_value.any():
        raise ValueError(f"{name} is empty.")
    series = series[: len(series) - has_value[::-1].argmax()]
    if len(gaps := np.argwhere(~np.isfinite(series))):
        raise ValueError(
            f"{name} has NaN or infinity at time {gaps[0, 0]}. Only its end may be blank."
        )
    return series


def as_series(X: Any) -> list[Array]:
    """Return arrays of shape (time,) or (time, channels), without the NaN that pads their ends."""
    objects = as_objects(X)
    is_table = isinstance(objects, np.ndarray) and objects.ndim == 2 and objects.size
    if is_table and np.isfinite(objects).all():
        return list(np.asarray(checks.as_numbers(objects, "X"), float))
    series = [_one_series(values, position) for position, values in enumerate(objects)]
    for position, one in enumerate(series):
        if one.shape[1:] != series[0].shape[1:]:
            raise ValueError(
                f"Series {position} of X has shape {one.shape}, and series 0 {series[0].shape}. "
                "All must have the same channels, on the last axis: (time, channels)."
            )
    return series
