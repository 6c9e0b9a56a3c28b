"""The names on the rows and columns of a table."""

import sys
from typing import Any, NamedTuple

import numpy as np

from mrglvq.checks import Array


class Frame(NamedTuple):
    """Values, and the names along each axis, if there are any."""

    values: Any
    rows: Array | None = None
    columns: Array | None = None


def _names(axis: Any) -> Array | None:
    """Return the names along an axis, or None if it only counts 0, 1, 2, ..."""
    if axis.dtype.kind not in "iu":
        return np.array([str(name) for name in axis])
    return None if np.array_equal(axis, np.arange(len(axis))) else np.array(axis)


def as_frame(table: Any) -> Frame:
    """Take the names off a table. Anything else has none."""
    if isinstance(table, Frame):
        return table
    if hasattr(table, "row_ids"):
        names = (None if ids is None else np.array(ids) for ids in table[1:3])
        return Frame(table.values, *names)
    pandas = sys.modules.get("pandas")
    if pandas is not None and isinstance(table, pandas.Series | pandas.DataFrame):
        return Frame(table.to_numpy(), *map(_names, table.axes))
    return Frame(table.to_numpy() if hasattr(table, "to_numpy") else table)
