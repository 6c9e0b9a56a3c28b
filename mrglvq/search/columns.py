"""Approximate gains in likelihood for one slot, from one pass down each candidate's column.

The EM search asks about few candidates at a time. Where columns lie together in memory, this
is about three times less work than keeping a `GainTable`.
"""

from typing import Any

import numpy as np

from mrglvq.checks import Array
from mrglvq.dissimilarity.matrix import in_column_order
from mrglvq.runtime.jit import fast_kernel, prefetch
from mrglvq.runtime.threads import WORTH_A_THREAD, spread_evenly
from mrglvq.search.objective import ROUGH_ERROR, margin, rough_likelihood
from mrglvq.search.state import OTHER, OTHER_2, OWN, OWN_2, Nearest, State

#: Rows summed in single precision at a time.
_BLOCK = 256
#: Slots per kernel call.
_VISITS = 64


@fast_kernel
def list_cell(slot: int, nearest_slot: Array, column_row: Array, free: Array, out: Array) -> int:
    """Write the candidates in a slot's cell to `out`, and return their number."""
    n = 0
    for c in range(len(column_row)):
        out[n] = c
        n += free[c] & (nearest_slot[column_row[c], OWN] == slot)
    return n


@fast_kernel
def _vacate(
    nearest: Nearest, row_class: Array, weight: Array, slot: int, label: int, out: Array
) -> None:
    """Describe each row without `slot`: the side that a candidate joins, and the opposite one."""
    for i in range(len(row_class)):
        own = nearest.distance[i, OWN_2 if nearest.slot[i, OWN] == slot else OWN]
        other = nearest.distance[i, OTHER_2 if nearest.slot[i, OTHER] == slot else OTHER]
        out[0, i], out[1, i], out[2, i] = (
            (own, other, 1) if row_class[i] == label else (other, own, -1)
        )
        out[3, i] = weight[i]


@fast_kernel
def _price(
    columns: Array,
    scale: float,
    incumbent: int,
    candidates: Array,
    sides: Array,
    smallest: Any,
    gains: Array,
) -> None:
    real, before = sides.dtype.type, 0.0
    for c in range(-1, len(candidates)):
        whole_column, likelihood = columns[candidates[c] if c >= 0 else incumbent], 0.0
        for first in range(0, len(whole_column), _BLOCK):
            for i in range(first, first + _BLOCK, 64 // columns.itemsize):
                prefetch(columns, candidates[min(c + 1, len(candidates) - 1)], i)
            column, total = whole_column[first : first + _BLOCK], real(0)
            joined, opposite = sides[0][first:], sides[1][first:]
            sign, weight = sides[2][first:], sides[3][first:]
            for i in range(len(column)):
                mu = margin(min(real(column[i] * scale), joined[i]), opposite[i], smallest)
                total += weight[i] * rough_likelihood(sign[i] * mu)
            likelihood += total
        if c >= 0:
            gains[c] = likelihood - before
        else:
            before = likelihood


@fast_kernel
def _visit(
    slot: int,
    visits: int,
    nearest: Nearest,
    prototypes: Array,
    slot_class: Array,
    free: Array,
    row_class: Array,
    weight: Array,
    column_row: Array,
    columns: Array,
    scale: float,
    sides: Array,
    smallest: Any,
    cell: Array,
    gains: Array,
) -> tuple[int, int, bool]:
    """Price cell after cell, until one may gain or is large enough for several threads.

    Return how many slots were passed over, the last cell's size, and whether it is priced.
    """
    for passed in range(visits):
        k = (slot + passed) % len(prototypes)
        n = list_cell(k, nearest.slot, column_row, free, cell)
        if n:
            _vacate(nearest, row_class, weight, k, slot_class[k], sides)
            if n * len(row_class) >= WORTH_A_THREAD:
                return passed, n, False
            _price(columns, scale, prototypes[k], cell[:n], sides, smallest, gains[:n])
            for c in range(n):
                if gains[c] + ROUGH_ERROR * len(row_class) >= 0:
                    return passed, n, True
    return visits - 1, 0, True


class ColumnGains:
    """Gains for a `State`, from ``columns[c] * scale``, the scaled column of candidate `c`."""

    def __init__(self, state: State, columns: Array, scale: float) -> None:
        real, n_columns = state.problem.extent.rough_type, len(state.free)
        scale, sides = (
            np.result_type(columns, real).type(scale),
            np.empty((4, columns.shape[1]), real),
        )
        self._state, self._pricing = state, (columns, scale, sides, np.finfo(real).tiny)
        self._cell, self._gains = np.empty(n_columns, np.intp), np.empty(n_columns)

    @classmethod
    def if_cheap(cls, state: State) -> ColumnGains | None:
        """Return gains by column, unless they would need a large copy of the matrix."""
        found = in_column_order(state.problem.matrix, state.problem.extent)
        return cls(state, *found) if found else None

    def next_cell(self, slot: int, visits: int) -> tuple[int, Array, Array]:
        """Pass over fewer than `visits` slots, from `slot` on, that cannot gain.

        Return their number, and the next slot's candidates with their approximate gains.
        """
        state, problem = self._state, self._state.problem
        passed, n, priced = _visit(
            slot,
            min(visits, _VISITS),
            state.nearest,
            state.prototypes,
            state.slot_class,
            state.free,
            problem.row_class,
            problem.weight,
            problem.column_row,
            *self._pricing,
            self._cell,
            self._gains,
        )
        cell, gains = self._cell[:n], self._gains[:n]
        if not priced:
            columns, scale, sides, smallest = self._pricing
            incumbent = state.prototypes[(slot + passed) % len(state.prototypes)]

            def price(part: slice) -> None:
                _price(columns, scale, incumbent, cell[part], sides, smallest, gains[part])

            spread_evenly(price, n, len(problem.rows))
        return passed, cell, gains
