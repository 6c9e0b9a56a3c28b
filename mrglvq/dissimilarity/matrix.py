"""Reading a matrix of any layout and type in place: its range, and blocks of it."""

import math
import mmap
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mrglvq.checks import Array, check_finite
from mrglvq.runtime.jit import kernel, prefetch
from mrglvq.runtime.memory import has_memory
from mrglvq.runtime.threads import WORTH_A_THREAD, row_blocks, slices, spread, spread_evenly

#: Sizes of a copy, in bytes.
_TRIFLE, _MODEST_COPY = 1 << 20, 1 << 29


@dataclass(frozen=True)
class Extent:
    """The smallest non-zero and the largest magnitude in a matrix."""

    smallest: float
    largest: float

    @cached_property
    def scale(self) -> float:
        """A power of two, hence exact, that brings every entry into [-1, 1].

        Where that would round the smallest entries, it keeps sums of two finite instead.
        """
        top, bottom = math.frexp(self.largest)[1], math.frexp(self.smallest)[1]
        return math.ldexp(1.0, min(max(-top, min(-900 - bottom, 1021 - top)), 1000))

    @property
    def rough_type(self) -> type[np.floating]:
        """Single precision, unless the scale or a scaled entry is out of its range."""
        fits = 1e-30 < self.scale < 1e30 and self.smallest > 1e-30 * self.largest
        return np.float32 if fits else np.float64

    @property
    def far(self) -> float:
        """A scaled distance beyond every entry, for a prototype that does not exist."""
        return 2 * max(self.largest * self.scale, 1.0)


def read_only(array: Array) -> Array:
    """Return a view that cannot be written, so that kernels compile for one array type."""
    if type(array) is np.ndarray and not array.flags.writeable:
        return array
    view = array.view(np.ndarray)
    view.flags.writeable = False
    return view


def is_column_major(matrix: Array) -> bool:
    """Say whether walking down a column is the shorter step in memory."""
    return abs(matrix.strides[0]) < abs(matrix.strides[1])


def is_mapped(matrix: Array) -> bool:
    """Say whether `matrix` is a view of a memory-mapped file."""
    owner: Any = matrix
    while isinstance(owner, np.ndarray):
        owner = owner.base
    return isinstance(owner, mmap.mmap)


@kernel
def _magnitude_range(bits: Array, magnitude_mask: int) -> tuple[int, int]:
    # Floats of one sign are ordered like their bits, with NaN and infinity on top, and
    # integer minima vectorise. Subtracting one wraps zero round to the top as well.
    integer = bits.dtype.type
    mask = integer(magnitude_mask)
    low, high = mask, integer(0)
    for i in range(bits.shape[0]):
        for j in range(bits.shape[1]):
            magnitude = integer(bits[i, j] & mask)
            high = max(high, magnitude)
            low = min(low, integer(integer(magnitude - 1) & mask))
    return low, high


def measure(matrix: Array, name: str = "D") -> Extent:
    """Find the extent of `matrix` in one pass, and refuse NaN and infinity."""
    if matrix.dtype.kind != "f":
        return Extent(1.0, float(np.iinfo(matrix.dtype).max))
    integer = np.dtype(f"i{matrix.itemsize}")
    bits = read_only(matrix.T if is_column_major(matrix) else matrix).view(integer)
    mask = np.iinfo(integer).max
    blocks = row_blocks(*bits.shape)
    ranges = spread(lambda rows: _magnitude_range(bits[rows], mask), blocks, matrix.size)
    low, high = min(low for low, _ in ranges), max(high for _, high in ranges)
    smallest, largest = np.array([min(low + 1, mask), high], integer).view(matrix.dtype).tolist()
    if not math.isfinite(largest):
        for rows in row_blocks(*matrix.shape):
            check_finite(matrix[rows], name, rows.start)
    return Extent(smallest if largest else 1.0, largest)


@kernel
def _copy_block(matrix: Array, rows: Array, columns: Array, scale: float, out: Array) -> None:
    ahead = max(32 // max(len(columns), 1), 1)
    for i in range(len(rows)):
        coming = rows[min(i + ahead, len(rows) - 1)]
        for j in range(len(columns)):
            prefetch(matrix, coming, columns[j])
            out[i, j] = matrix[rows[i], columns[j]] * scale


def take_block(matrix: Array, rows: Array, columns: Array, scale: float = 1.0) -> Array:
    """Return ``matrix[rows][:, columns] * scale`` in double precision."""
    matrix, block = read_only(matrix), np.empty((len(rows), len(columns)))
    if 4 * block.size < WORTH_A_THREAD:  # Searches ask for many small blocks.
        _copy_block(matrix, rows, columns, scale, block)
        return block

    def copy(part: slice) -> None:
        _copy_block(matrix, rows[part], columns, scale, block[part])

    spread_evenly(copy, len(rows), 4 * len(columns))
    return block


@kernel
def _mirrors(matrix: Array, first: int, last: int) -> bool:
    for j in range(last):
        same, row, column = True, matrix[j][first:last], matrix[first:last, j]
        for i in range(len(row)):
            same &= row[i] == column[i]
        if not same:
            return False
    return True


def is_symmetric(matrix: Array) -> bool:
    """Say whether `matrix` is exactly its own transpose."""
    if matrix.shape[0] != matrix.shape[1] or (matrix[0] != matrix[:, 0]).any():
        return False
    matrix, strips = read_only(matrix), slices(len(matrix), 128)
    return all(spread(lambda rows: _mirrors(matrix, rows.start, rows.stop), strips, matrix.size))


@kernel
def _transpose(matrix: Array, first: int, last: int, scale: float, out: Array) -> None:
    for top in range(0, len(matrix), 32):
        for j in range(first, last):
            # Eight columns share a cache line, so each asks for an eighth of the next 32 rows.
            for i in range(4):
                prefetch(matrix, top + 32 + 4 * (j % 8) + i, j)
            prefetch(out, j, top + 32)
            prefetch(out, j, top + 48)
            target, column = out[j][top : top + 32], matrix[top : top + 32, j]
            for i in range(len(target)):
                target[i] = column[i] * scale


def _transposed(matrix: Array, extent: Extent) -> Array:
    out, strips = np.empty(matrix.shape[::-1], extent.rough_type), slices(matrix.shape[1], 256)
    spread(lambda s: _transpose(matrix, s.start, s.stop, extent.scale, out), strips, out.size)
    return read_only(out)


def in_column_order(matrix: Array, extent: Extent) -> tuple[Array, float] | None:
    """Return an array whose rows, times a factor, are the scaled columns of `matrix`.

    Return None where that takes a copy of more than half the matrix, or of one on disk.
    """
    if is_column_major(matrix):
        return matrix.T, extent.scale
    size = matrix.size * np.dtype(extent.rough_type).itemsize
    may_copy = size <= _TRIFLE or (
        2 * size <= matrix.nbytes and not is_mapped(matrix) and has_memory(2 * size)
    )
    # A copy in single precision is faster to read again and again, until it gets large.
    if not (may_copy and size <= _MODEST_COPY) and is_symmetric(matrix):
        return matrix, extent.scale
    return (_transposed(matrix, extent), 1.0) if may_copy else None
