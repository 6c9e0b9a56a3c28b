"""The swap search: any object may take any slot, judged by the exact gain."""

from collections.abc import Iterator

import numpy as np

from mrglvq.checks import Array
from mrglvq.runtime.jit import fast_kernel
from mrglvq.search.state import State
from mrglvq.search.table import GainTable

#: Swaps priced on one table go ahead while they keep this share of their promised gain.
_STILL_WORTH = 0.5


@fast_kernel
def _best_slots(
    sums: Array,
    column_class: Array,
    slot_class: Array,
    may_leave: Array,
    slots: Array,
    gains: Array,
) -> None:
    """Find for each column the slot, among those that it may take, where it gains most."""
    for c in range(len(gains)):
        gains[c], slots[c] = -1e30, 0
    for k in range(len(slot_class)):
        row, added, leaves, label = sums[k], sums[-1], may_leave[k], slot_class[k]
        for c in range(len(gains)):
            gain, best, slot = row[c] + added[c], gains[c], slots[c]
            wins = (leaves | (column_class[c] == label)) & (gain > best)
            gains[c], slots[c] = gain if wins else best, k if wins else slot


def _may_leave(state: State, change_class: bool) -> Array:
    """Say which slots may change class: every class keeps at least one."""
    return np.asarray(change_class & (np.bincount(state.slot_class)[state.slot_class] > 1))


def offers(state: State, table: GainTable, change_class: bool) -> tuple[Array, Array]:
    """Return each column's best slot, and its approximate gain there."""
    column_class = state.problem.column_class
    slots, gains = np.empty(len(column_class), np.intp), np.empty(len(column_class))
    is_open = ~state.problem.pinned[state.prototypes]
    may_leave, slot_class = _may_leave(state, change_class), np.where(is_open, state.slot_class, -1)
    _best_slots(table.sums(), column_class, slot_class, may_leave & is_open, slots, gains)
    gains[~state.free] = -np.inf
    return slots, gains


def swap_moves(state: State, change_class: bool, least_gain: float) -> Iterator[int]:
    """Swap until nothing gains more than `least_gain`. Yield each slot that moves.

    Bringing the table up to date is the costly step, so each one serves the best offer for
    every slot in turn, as long as the swaps before it have not spoilt it.
    """
    problem, table, swaps_before = state.problem, GainTable(state), -1
    while state.swaps != swaps_before:
        swaps_before = state.swaps
        slots, gains = offers(state, table, change_class)
        hopeful = np.flatnonzero(gains > least_gain)
        hopeful = hopeful[np.argsort(-gains[hopeful], kind="stable")]
        first = np.full(len(state.prototypes), len(hopeful))  # Each slot's best offer.
        np.minimum.at(first, slots[hopeful], np.arange(len(hopeful)))
        candidates = hopeful[np.sort(first[first < len(hopeful)])]
        columns = np.asfortranarray(problem.columns(candidates))
        for c, (candidate, slot) in enumerate(zip(candidates, slots[candidates], strict=True)):
            stays = problem.column_class[candidate] == state.slot_class[slot]
            if not (stays or _may_leave(state, change_class)[slot]):
                continue
            gain = state.gains(slot, candidates[c : c + 1], columns[:, c : c + 1])[0]
            if gain > max(problem.noise, _STILL_WORTH * gains[candidate]):
                state.swap(slot, candidate, columns[:, c])
                yield slot
