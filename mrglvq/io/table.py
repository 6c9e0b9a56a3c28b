"""A matrix with ids, and completing one of which a file holds only half."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mrglvq.checks import Array, lacks_upper_half
from mrglvq.runtime.memory import check_memory
from mrglvq.runtime.threads import row_blocks

if TYPE_CHECKING:
    import pandas as pd

TO_NPY = "Save it as a float32 .npy file, which is read from disk as it is needed."


class Table(NamedTuple):
    """What `read_matrix` found.

    Attributes
    ----------
    values : ndarray of shape (n, m)
        A memory map for a .npy file.
    row_ids, column_ids : list of str or None
        As the file spells them.
    maximum : float or None
        For converted similarities, what they were subtracted from.
    """

    values: Array
    row_ids: list[str] | None = None
    column_ids: list[str] | None = None
    maximum: float | None = None

    def to_frame(self) -> "pd.DataFrame":
        """Return a DataFrame over the same memory, so that a model keeps the ids."""
        import pandas as pd

        return pd.DataFrame(self.values, self.row_ids, self.column_ids, copy=False)


def blank_square(size: int, dtype: type = float) -> Array:
    """Return a square of NaN, if it fits in memory."""
    needed = size * size * np.dtype(dtype).itemsize
    check_memory(needed, f"A {size:,} x {size:,} matrix", TO_NPY)
    return np.full((size, size), np.nan, dtype)


def condensed_size(length: int) -> int | None:
    """Return the number of objects that have `length` pairs, if there is one."""
    size = (1 + math.isqrt(1 + 8 * length)) // 2
    return size if length and size * (size - 1) == 2 * length else None


def unfolded(vector: Array) -> Array:
    """Return the upper triangle that a condensed vector, as from ``pdist``, lists."""
    size = condensed_size(len(vector))
    if size is None:
        raise ValueError(
            f"It holds a list of {len(vector)} numbers, which is neither a matrix nor one "
            "number for every pair of objects."
            + (
                " If the first is a heading, pass --header."
                if condensed_size(len(vector) - 1)
                else ""
            )
        )
    square, start = blank_square(size, np.result_type(vector, np.float32).type), 0
    for i in range(size - 1):
        square[i, i + 1 :] = vector[start : (start := start + size - 1 - i)]
    return square


def completed(matrix: Array, similarity: bool) -> Array:
    """Mirror a triangle whose other half is blank or zero, and fill a blank diagonal."""
    if matrix.shape[0] != matrix.shape[1] or len(matrix) < 2:
        return matrix
    for is_gap in (np.isnan, np.logical_not)[: 1 + (len(matrix) > 2)]:
        upper, lower = lacks_upper_half(matrix, is_gap), lacks_upper_half(matrix.T, is_gap)
        if upper != lower:
            matrix = _writable(matrix)
            target = matrix if upper else matrix.T
            for i in range(len(matrix)):
                target[i, i + 1 :] = target[i + 1 :, i]
            break
    if np.isnan(matrix.diagonal()).all():
        matrix = _writable(matrix)
        np.fill_diagonal(matrix, np.nanmax(matrix) if similarity else 0)
    return matrix


def _writable(matrix: Array) -> Array:
    if matrix.flags.writeable:
        return matrix
    check_memory(matrix.nbytes, "Completing the triangle", "Save the whole square matrix.")
    return np.array(matrix)


def first_gap(matrix: Array) -> tuple[int, int] | None:
    """Return the row and column of the first entry that is not a finite number."""
    for rows in row_blocks(*matrix.shape):
        if not (finite := np.isfinite(matrix[rows])).all():
            row, column = np.argwhere(~finite)[0]
            return rows.start + int(row), int(column)
    return None
