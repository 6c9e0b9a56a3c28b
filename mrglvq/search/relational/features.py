"""A problem's entries as standardised terms of the relational rule, a block of rows at a time."""

import numpy as np

from mrglvq.checks import Array
from mrglvq.model.rules import Scale
from mrglvq.runtime.threads import row_blocks, spread
from mrglvq.search.problem import Problem

#: The scale, and each column's mean and spread, are judged on this many rows.
_SAMPLE = 1000
#: Entries beyond this multiple of nearly all others stand for "unreachable", and are capped.
_CAP = 10
#: Beyond this many entries, single precision halves the time and the memory.
_SINGLE = 1_000_000


def scale_of(problem: Problem, rows: Array, columns: Array) -> Scale:
    """Measure dissimilarities from the smallest between two objects, in units of the median."""
    rows, columns = (part[:: -(-len(part) // 400)] for part in (rows, columns))
    entries = problem.entries(rows, columns)[rows[:, None] != problem.column_row[columns]]
    entries.sort()
    low = float(entries[0])
    above = entries[np.searchsorted(entries, low, "right") :] / 2 - low / 2
    if not len(above):
        return Scale(low, abs(low) or 1.0, _CAP)
    middle, high = above[len(above) // 2], above[int(0.99 * (len(above) - 1))]
    return Scale(low, 2 * float(middle), _CAP * min(float(high / middle), 1000))


class Features:
    """The two terms of some `columns`, for the `rows` that have weight.

    An object's entry for itself says nothing about new objects. The smallest other entry of its
    column stands in for it.

    Attributes
    ----------
    weight : ndarray of shape (n_rows,)
        That of each of the `rows`, averaging 1.
    means, spreads : ndarray of shape (2, n_columns)
        What the terms are standardised by.
    """

    def __init__(self, problem: Problem, columns: Array, scale: Scale) -> None:
        self.rows = np.flatnonzero(problem.weight)
        self.weight = problem.weight[self.rows] / problem.weight[self.rows].mean()
        self.dtype = np.float32 if len(self.rows) * len(columns) > _SINGLE else np.float64
        self._problem, self._columns, self._scale = problem, columns, scale
        self._own = problem.column_row[columns]
        some = np.arange(0, len(self.rows), -(-len(self.rows) // _SAMPLE))
        blocks = [some[part] for part in row_blocks(len(some), len(columns), 1 << 17)]
        self._stand_in = np.full(len(columns), np.inf)
        self._stand_in = np.min([self._entries(block).min(axis=0) for block in blocks], axis=0)
        sums = np.zeros((2, 2, len(columns)))
        for block in blocks:
            terms = scale.terms(self._entries(block), self.dtype)
            sums += [np.tensordot(self.weight[block], part, 1) for part in (terms, terms**2)]
        self.means, squares = sums / self.weight[some].sum()
        variances = squares - self.means**2
        self.spreads = np.sqrt(np.where(variances > 1e-6 * squares, variances, np.inf))

    def _entries(self, positions: Array) -> Array:
        rows = self.rows[positions]
        block = self._problem.entries(rows, self._columns)
        places = np.searchsorted(rows, self._own).clip(max=len(rows) - 1)
        (own,) = np.nonzero(rows[places] == self._own)
        block[places[own], own] = self._stand_in[own]
        return block

    def read(self, positions: Array) -> Array:
        """Return the terms at these ascending `positions` among the rows, as (n, 2, n_columns)."""
        terms = self._scale.terms(self._entries(positions), self.dtype)
        terms -= self.means.astype(self.dtype)
        terms *= (1 / self.spreads).astype(self.dtype)
        return terms

    def table(self, positions: Array, merged: bool) -> Array:
        """Return many rows: both terms and a last column of ones, or one `merged` term each."""
        width = len(self._columns)
        table = np.ones((len(positions), width if merged else 2 * width + 1), self.dtype)

        def fill(part: slice) -> None:
            terms = self.read(positions[part])
            if merged:
                table[part] = (terms[:, 0] + terms[:, 1]) / 2
            else:
                table[part, :-1] = terms.reshape(-1, 2 * width)

        spread(fill, row_blocks(len(positions), width, 1 << 16), 8 * table.size)
        return table
