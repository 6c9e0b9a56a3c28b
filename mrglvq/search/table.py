"""The approximate gain of every possible swap, kept up to date row by row.

A gain is a sum over rows, and a row's term depends only on its `Nearest` record. So after a
swap, each row whose record changed takes back its old terms and adds its new ones. The matrix
is read in place, along its rows, and the arithmetic is in single precision; `State` confirms
each swap in double precision.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.dissimilarity.matrix import is_column_major
from mrglvq.runtime.jit import fast_kernel, inline, kernel
from mrglvq.runtime.memory import check_memory
from mrglvq.runtime.threads import ENTRIES_PER_CALL, WORTH_A_THREAD, slices, spread
from mrglvq.search.objective import LIKELIHOOD, margin, rough_likelihood, rough_sigmoid
from mrglvq.search.state import OTHER, OTHER_2, OWN, OWN_2, Nearest, State

#: Terms summed in single precision before they are carried over to the table.
_CARRY_EVERY = 256
#: Columns per task. A tile's partial sums stay in the processor's cache.
_TILE, _COLUMN_MAJOR_TILE = 2048, 128


class _Terms(NamedTuple):
    """Rows to add to the table, each under one record. A negative weight takes it back."""

    row: Array
    slot: Array
    distance: Array
    weight: Array


class _Tile(NamedTuple):
    """One task's columns and its working memory."""

    columns: slice
    partial: Array
    touched: Array
    scratch: Array

    @classmethod
    def empty(cls, columns: slice, n_slots: int, real: type) -> _Tile:
        sums = np.zeros((n_slots + 4, columns.stop - columns.start), real)
        return cls(columns, sums[3:], np.zeros(n_slots + 1, bool), sums[:3])


@kernel
def _list_terms(new: Nearest, old: Nearest, weight: Array, rebuild: bool, terms: _Terms) -> int:
    """List the terms that lead from `old` to `new`, and bring `old` up to date."""
    n = 0
    for i in range(len(weight)):
        changed = rebuild or new.slot[i, OWN] != old.slot[i, OWN]
        changed |= new.slot[i, OTHER] != old.slot[i, OTHER]
        for place in range(4):
            changed |= new.distance[i, place] != old.distance[i, place]
        if not changed or weight[i] == 0:
            continue
        for sign in range(1 if rebuild else -1, 2, 2):
            terms.row[n], terms.weight[n] = i, sign * weight[i]
            for place in range(4):
                if sign > 0:
                    old.slot[i, place] = new.slot[i, place]
                    old.distance[i, place] = new.distance[i, place]
                terms.slot[n, place] = old.slot[i, place]
                terms.distance[n, place] = old.distance[i, place]
            n += 1
    return n


@inline
def _rough_gains(values: Array, now: Any, beta: Any) -> None:
    """Turn the margins in `values` into gains over the margin `now`."""
    if beta == LIKELIHOOD:
        before = rough_likelihood(now)
        for j in range(len(values)):
            values[j] = rough_likelihood(values[j]) - before
    else:
        before = rough_sigmoid(now, beta)
        for j in range(len(values)):
            values[j] = rough_sigmoid(values[j], beta) - before


@inline
def _carry(partial: Array, touched: Array, table: Array, first: int) -> None:
    for k in range(len(touched)):
        if touched[k]:
            touched[k] = False
            source, target = partial[k], table[k][first:]
            for j in range(len(source)):
                target[j] += source[j]
                source[j] = 0


@fast_kernel
def _accumulate(
    matrix: Array,
    scale: float,
    row_class: Array,
    row_column: Array,
    self_distance: Array,
    terms: _Terms,
    constants: Array,
    first: int,
    column_class: Array,
    table: Array,
    partial: Array,
    touched: Array,
    scratch: Array,
) -> None:
    """Add `terms` to the columns of `table` from `first` on. Short loops run fastest."""
    beta, smallest, zero, far = constants[0], constants[1], constants[2], constants[3]
    row, width = scratch[0], len(column_class)
    # What a column does to this row in place of its nearest own, or other, prototype.
    for_own, for_other, added_sum = scratch[1], scratch[2], partial[-1]
    for t in range(len(terms.row)):
        i = terms.row[t]
        if t == 0 or i != terms.row[t - 1]:
            source = matrix[i][first:]
            for j in range(width):
                row[j] = source[j] * scale
            if first <= row_column[i] < first + width:
                row[row_column[i] - first] = self_distance[row_column[i]]
        own, own_2 = terms.distance[t, OWN], terms.distance[t, OWN_2]
        other, other_2, label = terms.distance[t, OTHER], terms.distance[t, OTHER_2], row_class[i]
        for j in range(width):
            friend, foe = (row[j], far) if column_class[j] == label else (far, row[j])
            for_own[j] = margin(min(friend, own_2), min(foe, other), smallest)
            for_other[j] = margin(min(friend, own), min(foe, other_2), smallest)
        now = margin(own, other, smallest)
        _rough_gains(for_own, now, beta)
        _rough_gains(for_other, now, beta)
        own_sum, other_sum = partial[terms.slot[t, OWN]], partial[terms.slot[t, OTHER]]
        weight = terms.weight[t]
        for j in range(width):
            # In place of any other prototype, a friend can only help and a foe only harm.
            added = max(for_own[j], zero) + min(for_other[j], zero)
            added_sum[j] += weight * added
            own_sum[j] += weight * (for_own[j] - added)
            other_sum[j] += weight * (for_other[j] - added)
        touched[terms.slot[t, OWN]] = touched[terms.slot[t, OTHER]] = touched[-1] = True
        if (t + 1) % _CARRY_EVERY == 0 or t + 1 == len(terms.row):
            _carry(partial, touched, table, first)


class GainTable:
    """Gains for a `State`: column ``c`` in slot ``k`` gains ``sums[k, c] + sums[-1, c]``.

    The last row is the gain of adding a candidate, and the others correct it for the
    prototype that leaves. Entries that would leave a class without one mean nothing.
    """

    def __init__(self, state: State) -> None:
        problem = state.problem
        (n_rows, n_slots), n_columns = state.distances.shape, len(problem.column_row)
        check_memory(
            12 * n_slots * n_columns,
            f"Training {n_slots:,} prototypes on {n_columns:,} objects",
            "Ask for fewer prototypes.",
        )
        real = problem.extent.rough_type
        self._sums = np.zeros((n_slots + 1, n_columns))
        self._state = state
        self._constants = np.array([state.beta, np.finfo(real).tiny, 0, problem.extent.far], real)
        self._priced = Nearest(np.full((n_rows, 4), -1, np.int32), np.zeros((n_rows, 4)))
        self._terms = _Terms(
            np.empty(2 * n_rows, np.intp),
            np.empty((2 * n_rows, 4), np.int32),
            np.empty((2 * n_rows, 4), real),
            np.empty(2 * n_rows, real),
        )
        # The tiles do not depend on the number of threads, and so neither do the sums.
        widest = _COLUMN_MAJOR_TILE if is_column_major(problem.matrix) else _TILE
        is_small = n_columns <= widest // 4 and n_rows * n_columns < 4 * WORTH_A_THREAD
        n_tiles = 1 if is_small else 2 * -(-n_columns // (2 * widest))
        self._tiles = [
            _Tile.empty(tile, n_slots, real) for tile in slices(n_columns, -(-n_columns // n_tiles))
        ]
        self._swaps = -1

    def gains(self, slot: int, candidates: Array) -> Array:
        """Return the approximate gain of each candidate in `slot`."""
        sums = self.sums()
        return np.asarray(sums[slot, candidates] + sums[-1, candidates])

    def sums(self) -> Array:
        """Return the table, caught up with the swaps that the state has made."""
        if self._swaps != self._state.swaps:
            self._swaps = self._state.swaps
            self._catch_up()
        return self._sums

    def _catch_up(self) -> None:
        state = self._state
        inputs = state.nearest, self._priced, state.problem.weight
        n_terms = _list_terms(*inputs, False, self._terms)
        if n_terms > np.count_nonzero(state.problem.weight):  # Starting afresh is less work.
            self._sums[:] = 0
            n_terms = _list_terms(*inputs, True, self._terms)
        n_columns = self._sums.shape[1]
        for part in slices(n_terms, ENTRIES_PER_CALL * len(self._tiles) // n_columns):
            terms = _Terms(*(field[part] for field in self._terms))
            spread(functools.partial(self._add, terms), self._tiles, len(terms.row) * n_columns)

    def _add(self, terms: _Terms, tile: _Tile) -> None:
        problem = self._state.problem
        _accumulate(
            problem.matrix,
            problem.extent.scale,
            problem.row_class,
            problem.row_column,
            problem.self_distance,
            terms,
            self._constants,
            tile.columns.start,
            problem.column_class[tile.columns],
            self._sums,
            tile.partial,
            tile.touched,
            tile.scratch,
        )
