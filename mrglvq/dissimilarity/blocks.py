"""Dissimilarities from new objects to the prototypes, handed out a block of rows at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array, check_finite
from mrglvq.threads import row_blocks, spread


class Blocks(NamedTuple):
    """A matrix with a column per prototype that need never exist as a whole."""

    n_rows: int
    width: int
    read: Callable[[slice], Array]
    thread_safe: bool = True

    @classmethod
    def of_matrix(cls, matrix: Array, name: str, columns: Array | None = None) -> "Blocks":
        """Read `columns` of `matrix`, or all of it, and refuse NaN and infinity there."""

        def read(rows: slice) -> Array:
            block = matrix[rows] if columns is None else matrix[rows, columns]
            check_finite(block, name, rows.start, columns)
            return block

        return cls(len(matrix), matrix.shape[1] if columns is None else len(columns), read)

    def map(self, function: Callable[[Array], Array]) -> Array:
        """Apply `function`, which gives one result per row, to every block."""
        if not self.n_rows:
            return function(np.empty((0, self.width)))
        first, *rest = row_blocks(self.n_rows, self.width, 1 << 18)
        head = function(self.read(first))
        if not rest:
            return head
        out = np.empty((self.n_rows, *head.shape[1:]), head.dtype)
        out[first] = head

        def fill(rows: slice) -> None:
            out[rows] = function(self.read(rows))

        spread(fill, rest, self.n_rows * self.width if self.thread_safe else 0)
        return out
