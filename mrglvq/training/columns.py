"""Approximate gains in likelihood for one slot, from one pass down each candidate's column.

The EM search asks about few candidates at a time. Where columns lie together in memory, this
is about three times less work than keeping a `GainTable`.
"""

from typing import Any

import numpy as np

from mrglvq.checks import Array
from mrglvq.decision import margin
from mrglvq.dissimilarity.matrix import in_column_order
from mrglvq.jit import fast_kernel, prefetch
from mrglvq.threads import spread_evenly
from mrglvq.training.objective import rough_likelihood
from mrglvq.training.state import OTHER, OTHER_2, OWN, OWN_2, Nearest, State

#: Rows summed in single precision at a time.
_BLOCK = 256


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
    columns: Array, scale: float, incumbent: int, candidates: Array, sides: Array, smallest: Any,
    gains: Array,
) -> None:  # fmt: skip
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


class ColumnGains:
    """Gains for a `State`, from ``columns[c] * scale``, the scaled column of candidate `c`."""

    def __init__(self, state: State, columns: Array, scale: float) -> None:
        real = state.problem.extent.rough_type
        self._state, self._columns = state, columns
        self._scale = np.result_type(columns, real).type(scale)
        self._sides, self._smallest = np.empty((4, columns.shape[1]), real), np.finfo(real).tiny

    @classmethod
    def if_cheap(cls, state: State) -> "ColumnGains | None":
        """Return gains by column, unless they would need a large copy of the matrix."""
        found = in_column_order(state.problem.matrix, state.problem.extent)
        return cls(state, *found) if found else None

    def gains(self, slot: int, candidates: Array) -> Array:
        """Return the approximate gain of each candidate, all of the slot's class, in `slot`."""
        state, problem, n_rows = self._state, self._state.problem, self._sides.shape[1]
        label, incumbent = state.slot_class[slot], state.prototypes[slot]
        _vacate(state.nearest, problem.row_class, problem.weight, slot, label, self._sides)
        gains = np.empty(len(candidates))

        def price(part: slice) -> None:
            _price(
                self._columns, self._scale, incumbent, candidates[part], self._sides,
                self._smallest, gains[part],
            )  # fmt: skip

        spread_evenly(price, len(candidates), n_rows)
        return gains
