"""Telling from the diagonal, and from the labels, that larger entries mean closer."""

import numpy as np

from mrglvq.checks import Array
from mrglvq.runtime.jit import kernel

#: Rows looked at, and how many entries make the end of a row: a few, and at most this many.
_ROWS, _FEW, _MANY = 128, 3, 16
#: The largest entries must share a row's label this far from chance towards always, this much
#: further than the smallest do, and this many standard errors above chance.
_LIFT, _LEAD, _STANDARD_ERRORS = 0.15, 0.15, 3.5


def diagonal_stands_out(matrix: Array, column_row: Array | None = None) -> bool:
    """Say whether objects' entries for themselves stand above the rest of their rows."""
    own = np.arange(len(matrix)) if column_row is None else column_row
    columns = np.arange(0, len(own), -(-len(own) // 32))
    sample, diagonal = matrix[own[columns], : len(own)], matrix[own[columns], columns, None]
    below, above = np.count_nonzero(sample < diagonal), np.count_nonzero(sample > diagonal)
    return bool(below > 9 * above and 4 * below >= sample.size)


@kernel
def _agreement(
    matrix: Array,
    sign: float,
    rows: Array,
    row_class: Array,
    column_row: Array,
    ends: Array,
    out: Array,
) -> None:
    """Find the share with its label among each row's few, and many, least ``sign * entries``."""
    last = len(ends) - 1
    for r in range(len(rows)):
        i = rows[r]
        for place in range(last + 1):
            ends[place] = np.inf
        for j in range(len(column_row)):
            value, place = sign * matrix[i, j], last
            if value < ends[last] and column_row[j] != i and row_class[column_row[j]] >= 0:
                while place and value < ends[place - 1]:
                    ends[place], place = ends[place - 1], place - 1
                ends[place] = value
        for scale in range(2):
            limit, count, same = ends[last if scale else min(last, _FEW - 1)], 0, 0
            for j in range(len(column_row)):  # Entries that tie with the last one count too.
                if sign * matrix[i, j] <= limit and column_row[j] != i:
                    count += row_class[column_row[j]] >= 0
                    same += row_class[column_row[j]] == row_class[i]
            out[scale, r] = same / max(count, 1)


def labels_follow_largest(matrix: Array, row_class: Array, column_row: Array) -> bool:
    """Say whether rows share their label with their largest entries, and not with the smallest.

    Every class counts alike. Chance is then one over their number, however the same few columns
    may dominate the ends of all rows. Objects of class -1 do not count.
    """
    sizes = np.bincount(row_class + 1)[1:]
    by_class = np.argsort(row_class, kind="stable")[len(row_class) - sizes.sum() :]
    rank = np.arange(len(by_class)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    rows = by_class[rank < -(-_ROWS // len(sizes))][: 2 * _ROWS]
    counts, chance = np.bincount(row_class[rows]), 1 / len(sizes)
    weight = 1 / (counts[row_class[rows]] * len(counts))
    ends = np.empty(min(max(len(column_row) // (3 * len(sizes)), 1), _MANY))

    def lift(sign: float) -> float:
        _agreement(
            matrix, sign, rows, row_class, column_row, ends, shares := np.empty((2, len(rows)))
        )
        return float(((shares @ weight).max() - chance) / (1 - chance))

    largest, error = lift(-1.0), float(weight @ weight * chance / (1 - chance)) ** 0.5
    return bool(largest > max(_LIFT, _STANDARD_ERRORS * error) and largest > lift(1.0) + _LEAD)
