"""Finding objects whose rows are equal, up to rounding."""

import numpy as np

from mrglvq.checks import Array
from mrglvq.runtime.threads import row_blocks

#: Entries differ by rounding alone if by less than this share of their usual spread.
_TOLERANCE = 1e-6


def _runs(keys: Array, tolerance: float) -> list[Array]:
    """Return the sets of two or more positions whose keys lie close together."""
    order = np.argsort(keys, kind="stable")
    edges = np.flatnonzero(np.diff(keys[order], prepend=-np.inf, append=np.inf) > tolerance)
    return [np.sort(order[edges[k] : edges[k + 1]]) for k in np.flatnonzero(np.diff(edges) > 1)]


def first_copies(matrix: Array, rows: Array) -> Array:
    """Return, for each of the ascending `rows`, the first of them that it equals."""
    firsts, step = rows.copy(), -(-matrix.shape[1] // 8)
    head = matrix[rows, ::step].astype(float)
    levels = np.unique(head[:: -(-len(rows) // 64)])
    middle = float(levels[(len(levels) - 1) // 2])
    unit = middle - float(levels[len(levels) // 8]) or abs(middle) or 1.0

    def standard(values: Array) -> Array:
        return np.asarray(
            (np.clip(values, middle - 1e3 * unit, middle + 1e3 * unit) - middle) / unit
        )

    # Rows that differ nearly always differ in a mix of a few entries, and else in one of all.
    mix = np.cos(np.arange(1, matrix.shape[1] + 1) ** 2.0)
    with np.errstate(over="ignore"):
        for run in _runs(standard(head) @ mix[: head.shape[1]], _TOLERANCE):
            parts = row_blocks(len(run), len(mix))
            keys = np.concatenate(
                [standard(matrix[rows[run[p]]].astype(float)) @ mix for p in parts]
            )
            for same in (run[close] for close in _runs(keys, 8 * _TOLERANCE)):
                while len(same) > 1:
                    first = standard(matrix[rows[same[0]]].astype(float))
                    gaps = [
                        abs(standard(matrix[row].astype(float)) - first).max() for row in rows[same]
                    ]
                    is_copy = np.array(gaps) <= _TOLERANCE
                    firsts[same[is_copy]], same = rows[same[0]], same[~is_copy]
    return firsts
