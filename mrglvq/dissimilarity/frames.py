"""The names on the rows and columns of a table, whichever library it comes from."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from mrglvq.checks import Array


class Frame(NamedTuple):
    """Values, and the names along each axis, if there are any."""

    values: Any
    rows: Array | None = None
    columns: Array | None = None


def _names(axis: Iterable[Any] | None) -> Array | None:
    """Return the names along an axis, or None if it only counts 0, 1, 2, ..."""
    if axis is None:
        return None
    names = np.asarray(axis, None if hasattr(axis, "dtype") else object)
    if names.dtype.kind == "O" and set(map(type, names.flat)) == {int}:
        names = names.astype(int)
    if names.dtype.kind not in "iu" or names.ndim > 1:
        return np.array([str(name) for name in axis])
    return None if np.array_equal(names, np.arange(len(names))) else names


def as_frame(table: Any) -> Frame:
    """Take the names off a data frame, a series, a labelled array or a `Table`.

    Anything else is returned as the values, with no names.
    """
    if isinstance(table, Frame):
        return table
    if hasattr(table, "row_ids"):
        return Frame(table.values, _names(table.row_ids), _names(table.column_ids))
    if table is None or isinstance(table, np.ndarray | list | tuple):
        return Frame(table)
    if hasattr(table, "ids") and hasattr(table, "redundant_form"):  # scikit-bio
        return Frame(table.redundant_form(), _names(table.ids), _names(table.ids))
    if hasattr(table, "dims") and hasattr(table, "indexes"):  # xarray
        if hasattr(table, "data_vars"):
            raise TypeError("Pass one DataArray of the Dataset, or the result of its to_dataframe.")
        return Frame(table.values, *(_names(_coordinate(table, dim)) for dim in table.dims[:2]))
    return _from_data_frame(table)


def _coordinate(array: Any, dimension: str) -> Any:
    """Return the names along a dimension: its index, or else its one coordinate with no repeats."""
    if dimension in array.indexes:
        return array.indexes[dimension]
    along = [c.values for c in array.coords.values() if c.dims == (dimension,)]
    if len(along := [names for names in along if len(set(names)) == len(names)]) > 1:
        raise ValueError(
            f"Several coordinates could name {dimension!r}; choose one with swap_dims."
        )
    return along[0] if along else None


def _from_data_frame(table: Any) -> Frame:
    import narwhals.stable.v2 as nw

    frame = nw.from_native(table, pass_through=True, allow_series=True)
    if isinstance(frame, nw.Series):
        return Frame(np.asarray(table), _names(nw.maybe_get_index(frame)))
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("The data frame is lazy; pass the result of its collect.")
    if not isinstance(frame, nw.DataFrame):
        return Frame(table)
    rows, columns = _names(nw.maybe_get_index(frame)), frame.columns
    # Where a library has no index, ids come as a first column of text beside numbers.
    if rows is None and len(columns) > 1 and frame[:, 0].dtype == nw.String:
        ids, rest = frame[:, 0], frame[:, 1:]
        if rest[:, 0].dtype.is_numeric() and ids.n_unique() == len(ids):
            return Frame(rest.to_numpy(), _names(ids.to_list()), _names(columns[1:]))
    return Frame(np.asarray(table), rows, _names(columns))
