"""What a valid matrix is, and what to say when it is not."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]


def plain(value: Any) -> Any:
    """Turn a numpy scalar into the Python value that reads well in a message."""
    return value.item() if isinstance(value, np.generic) else value


def as_numbers(values: ArrayLike, name: str) -> Array:
    """Return `values` as a real array that kernels can read, without a copy where possible."""
    sparse = sys.modules.get("scipy.sparse")
    if sparse is not None and sparse.issparse(values):
        raise TypeError(
            f"{name} is a sparse matrix, and its gaps are not zeros. "
            "Sparse input is not supported: pass a dense array with every entry filled in."
        )
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        place = tuple(np.argwhere(np.ma.getmaskarray(values))[0].tolist())
        raise ValueError(f"{name} has a masked entry at {place}; every entry is needed.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(_ragged_message(values, name)) from None
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers.")
    if array.dtype.kind not in "iuf" or array.dtype.char in "eg" or not array.dtype.isnative:
        return _as_floats(array, name)
    return array


def _ragged_message(rows: Any, name: str) -> str:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    odd = next((i for i, length in enumerate(lengths) if length != lengths[0]), None)
    if odd is None:
        return f"{name} must be a table of numbers, but some of its entries are sequences."
    return f"{name} is ragged: row 0 has {lengths[0]} entries, row {odd} has {lengths[odd]}."


def _as_floats(array: Array, name: str) -> Array:
    try:
        return array.astype(np.float32 if array.dtype.itemsize <= 2 else np.float64)
    except TypeError, ValueError:
        for place, value in np.ndenumerate(array):
            try:
                float(value)
            except (TypeError, ValueError) as error:
                where = f"row {place[0]}, column {place[1]}" if len(place) == 2 else place
                raise type(error)(f"{name} must hold numbers; at {where}: {error}") from None
        raise


def as_matrix(values: ArrayLike, name: str) -> Array:
    """Return `values` as a two-dimensional real array."""
    matrix = as_numbers(values, name)
    if matrix.ndim != 2:
        raise ValueError(
            f"{name} must be a matrix, but its shape is {matrix.shape}. Reshape your data to "
            "one row per object; scipy.spatial.distance.squareform unfolds a condensed vector."
        )
    return matrix


def as_vectors(values: ArrayLike, name: str) -> Array:
    """Return `values` as a matrix with at least one column."""
    matrix = as_matrix(values, name)
    if len(matrix) and not matrix.shape[1]:
        raise ValueError(
            f"{name} has 0 feature(s) (shape={matrix.shape}) while a minimum of 1 is required."
        )
    return matrix


def as_square(values: ArrayLike, name: str = "D") -> Array:
    """Return `values` as a square real array."""
    matrix = as_vectors(values, name)
    rows, columns = matrix.shape
    if rows != columns:
        check_finite(matrix[:1000], name)
        raise ValueError(
            f"{name} must be square, with a row and a column per object, but it has {rows} rows "
            f"and {columns} columns (n_samples={rows}, n_features={columns})."
        )
    if not rows:
        raise ValueError(f"{name} is empty.")
    return matrix


def check_finite(block: Array, name: str, first_row: int = 0, columns: Any = None) -> None:
    """Refuse NaN and infinity in `block`, which is cut from the caller's matrix `name`."""
    if np.isfinite(block).all():
        return
    row, column = np.argwhere(~np.isfinite(block))[0]
    found = "NaN" if np.isnan(block[row, column]) else "infinity"
    raise ValueError(
        f"{name} contains {found} at row {first_row + row}, column "
        f"{column if columns is None else columns[column]}; every entry must be finite."
    )


def lacks_upper_half(matrix: Array, is_gap: Callable[[Array], Array]) -> bool:
    """Say whether every entry above the diagonal is a gap."""
    return all(is_gap(matrix[i, i + 1 :]).all() for i in range(len(matrix)))


def _is_half_filled(matrix: Array) -> bool:
    """Say whether all above the diagonal is zero, and most of the last row is not."""
    is_filled = len(matrix) > 5 and 2 * np.count_nonzero(matrix[-1]) > len(matrix)
    return bool(is_filled and lacks_upper_half(matrix, np.logical_not))


def check_both_halves(matrix: Array, name: str) -> None:
    """Refuse a square matrix that holds only one triangle."""
    if _is_half_filled(matrix) or _is_half_filled(matrix.T):
        raise ValueError(
            f"{name} has only zeros on one side of its diagonal, so it seems to hold one triangle. "
            f"Fill in the other by adding the transpose."
        )
