"""The input of a search: objects to classify (rows) against possible prototypes (columns)."""

from copy import replace
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mrglvq.checks import Array
from mrglvq.dissimilarity.duplicates import first_copies
from mrglvq.dissimilarity.matrix import Extent, measure, read_only, take_block
from mrglvq.search.objective import NOISE

PINNED, BANNED = 1, -1


@dataclass(frozen=True)
class Problem:
    """A matrix with labels. Every column is one of the rows' objects.

    Attributes
    ----------
    matrix : ndarray of shape (n_rows, n_columns) or wider
        Read in place, in the caller's type and layout.
    row_class, weight : ndarray of shape (n_rows,)
        Class codes from 0, and weights that average 1.
    column_row : ndarray of shape (n_columns,)
        The row of each column's object.
    self_distance : ndarray of shape (n_columns,)
        What the search takes for that object's scaled dissimilarity to itself.
    groups : ndarray of shape (n_rows,), optional
        Codes of the subjects, whose rows stay together in all tuning.
    roles : ndarray of shape (n_rows,), optional
        PINNED for an object that is a prototype if it has weight, BANNED for one that never is.
    """

    matrix: Array
    extent: Extent
    row_class: Array
    weight: Array
    column_row: Array
    self_distance: Array
    groups: Array | None = None
    roles: Array | None = None
    _found: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        matrix: Array,
        codes: Array,
        weight: Array | None = None,
        column_row: Array | None = None,
        name: str = "D",
    ) -> Problem:
        """Check `matrix` and pose the problem. Without `column_row`, it is square."""
        extent = measure(matrix, name)
        if column_row is None:
            column_row = np.arange(len(matrix))
        weight = np.ones(len(matrix)) if weight is None else weight / weight.mean()
        diagonal = matrix[column_row, np.arange(len(column_row))].astype(float) * extent.scale
        return cls(read_only(matrix), extent, codes, weight, column_row, diagonal)

    @cached_property
    def rows(self) -> Array:
        """The indices of all rows."""
        return np.arange(len(self.row_class))

    @cached_property
    def column_class(self) -> Array:
        """The class code of each column."""
        return self.row_class[self.column_row]

    @cached_property
    def row_column(self) -> Array:
        """The column of each row's object, or -1."""
        columns = np.full(len(self.row_class), -1)
        columns[self.column_row] = np.arange(len(self.column_row))
        return columns

    @cached_property
    def eligible_rows(self) -> Array:
        """Whether each object may become a prototype: it has weight, and is not banned."""
        return np.asarray((self.weight > 0) & (self.roles is None or self.roles != BANNED))

    @cached_property
    def eligible(self) -> Array:
        """The same for each column."""
        return np.asarray(self.eligible_rows[self.column_row])

    @cached_property
    def pinned(self) -> Array:
        """Whether each column has to be a prototype."""
        return np.asarray(
            self.eligible & (self.roles is not None and self.roles[self.column_row] == PINNED)
        )

    @property
    def first_copy(self) -> Array:
        """The first row that equals each row. It is found once, for all weights."""
        if "first_copy" not in self._found:
            self._found["first_copy"] = first_copies(self.matrix, self.rows)
        return self._found["first_copy"]

    @property
    def noise(self) -> float:
        """The gain that rounding alone can produce."""
        return NOISE * len(self.row_class)

    def columns(self, columns: Array, rows: Array | None = None) -> Array:
        """Return these columns, scaled, for all rows or the given ones."""
        block = take_block(
            self.matrix, self.rows if rows is None else rows, columns, self.extent.scale
        )
        own = self.column_row[columns]
        i, k = (own, self.rows[: len(own)]) if rows is None else np.nonzero(rows[:, None] == own)
        block[i, k] = self.self_distance[columns[k]]
        return block

    def weighted(self, weight: Array) -> Problem:
        """Return the problem under other weights. A weight of 0 takes an object out."""
        return replace(self, weight=weight / weight.mean())

    def without(self, rows: Array) -> Problem:
        """Return the problem with these rows taken out."""
        weight = self.weight.copy()
        weight[rows] = 0
        return self.weighted(weight)

    def entries(self, rows: Array, columns: Array) -> Array:
        """Return a block of the matrix as the user gave it."""
        return take_block(self.matrix, rows, columns)

    def narrowed(self, columns: Array) -> Problem:
        """Return the problem with a copy of only these columns."""
        return replace(
            self,
            matrix=read_only(take_block(self.matrix, self.rows, columns)),
            column_row=self.column_row[columns],
            self_distance=self.self_distance[columns],
        )

    def class_sizes(self) -> Array:
        """Return the number of possible prototypes in each class."""
        return np.bincount(self.column_class[self.eligible], minlength=self.row_class.max() + 1)
