"""Completing a square matrix of which a file holds only half."""

import math

import numpy as np

from mrglvq.checks import Array, lacks_upper_half
from mrglvq.io.source import TO_NPY
from mrglvq.runtime.memory import check_memory

#: The order of a condensed vector is judged on the triangles among this many objects.
_SAMPLE = 40


def blank_matrix(rows: int, columns: int, dtype: type = float) -> Array:
    """Return a matrix of NaN, if it fits in memory."""
    check_memory(
        rows * columns * np.dtype(dtype).itemsize, f"A {rows:,} x {columns:,} matrix", TO_NPY
    )
    return np.full((rows, columns), np.nan, dtype)


def condensed_size(length: int) -> int | None:
    """Return the number of objects that have `length` pairs, if there is one."""
    size = (1 + math.isqrt(1 + 8 * length)) // 2
    return size if length and size * (size - 1) == 2 * length else None


def _broken_triangles(vector: Array, size: int, order: str) -> int:
    some = np.unique(np.linspace(0, size - 1, _SAMPLE).astype(int))
    low, high = np.minimum.outer(some, some), np.maximum.outer(some, some)
    if order == "upper":
        places = size * low - low * (low + 1) // 2 + high - low - 1
    else:
        places = high * (high - 1) // 2 + low
    block = np.where(low == high, np.nan, vector[np.where(low == high, 0, places)])
    return int(np.count_nonzero(block[:, :, None] + block < 0.999 * block[:, None, :])) // 2


def unfolded(vector: Array, order: str | None) -> Array:
    """Return the triangle that a condensed vector lists row by row, with NaN elsewhere."""
    if (size := condensed_size(len(vector))) is None:
        hint = " If the first is a heading, pass --header." * bool(condensed_size(len(vector) - 1))
        raise ValueError(
            f"It holds a list of {len(vector)} numbers, which is neither a matrix nor one number "
            f"for every pair of objects.{hint}"
        )
    if order is None:
        upper, lower = (_broken_triangles(vector, size, half) for half in ("upper", "lower"))
        if upper > 4 * lower + 2:
            raise ValueError(
                f"In pdist's order, this list breaks the triangle inequality {upper} times, and "
                f"as the lower triangle by rows, {lower} times. Say which it is with --condensed "
                "upper or --condensed lower (condensed= in Python)."
            )
    square, start = blank_matrix(size, size, np.result_type(vector, np.float32).type), 0
    for i in range(size):
        row = square[i, :i] if order == "lower" else square[i, i + 1 :]
        row[:] = vector[start : (start := start + len(row))]
    return square


def _is_gap(values: Array) -> Array:
    return np.asarray(np.isnan(values) | np.isposinf(values))


def completed(matrix: Array) -> Array:
    """Mirror a triangle whose other half is blank, infinite or zero; a blank diagonal is 0."""
    for is_gap in (_is_gap, np.logical_not)[: 1 + (len(matrix) > 2)]:
        upper, lower = lacks_upper_half(matrix, is_gap), lacks_upper_half(matrix.T, is_gap)
        if upper != lower:
            matrix = _writable(matrix)
            target = matrix if upper else matrix.T
            for i in range(len(matrix)):
                target[i, i + 1 :] = target[i + 1 :, i]
            break
    if _is_gap(matrix.diagonal()).all():
        np.fill_diagonal(matrix := _writable(matrix), 0)
    return matrix


def _writable(matrix: Array) -> Array:
    if matrix.flags.writeable:
        return matrix
    check_memory(matrix.nbytes, "Completing the triangle", "Save the whole square matrix.")
    return np.array(matrix)
