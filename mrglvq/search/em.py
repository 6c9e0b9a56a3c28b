"""The published search: expectation maximisation, moving one prototype within its cell."""

import functools
from collections.abc import Iterator

import numpy as np

from mrglvq.checks import Array
from mrglvq.search.columns import ColumnGains, list_cell
from mrglvq.search.objective import ROUGH_ERROR
from mrglvq.search.state import State
from mrglvq.search.table import GainTable


def _next_cell(state: State, table: GainTable, slot: int, visits: int) -> tuple[int, Array, Array]:
    """Answer as `ColumnGains.next_cell` does, from a table."""
    cell = np.empty(len(state.free), np.intp)
    cell = cell[: list_cell(slot, state.nearest.slot, state.problem.column_row, state.free, cell)]
    return 0, cell, table.gains(slot, cell)


def _best(state: State, slot: int, candidates: Array, rough: Array) -> tuple[int, Array] | None:
    """Find the candidate with the highest EM gain, given each one's rough gain in likelihood.

    The EM gain is just below the gain in likelihood, so the first batch usually settles it.
    """
    problem, noise = state.problem, state.problem.noise
    order, slack = (-rough).argsort(kind="stable"), ROUGH_ERROR * len(problem.rows)
    best, best_gain, done, batch_size = None, 0.0, 0, 1
    while done < len(order) and rough[order[done]] + slack >= best_gain:
        batch = order[done : done + batch_size]
        batch = candidates[batch[rough[batch] + slack >= best_gain] if done else batch]
        columns = problem.columns(batch)
        for c, gain in enumerate(state.gains(slot, batch, columns, em=True).tolist()):
            wins_tie = best is not None and gain >= best_gain - noise and batch[c] < best[0]
            if gain > noise and (gain > best_gain + noise or wins_tie):
                best, best_gain = (int(batch[c]), columns[:, c]), gain
        done, batch_size = done + batch_size, min(4 * batch_size, 64)
    return best


def em_moves(state: State, slot: int = 0) -> Iterator[int]:
    """Visit the slots in turn until a whole round makes no move. Yield each slot that moves."""
    by_column, n_slots, idle = ColumnGains.if_cheap(state), len(state.prototypes), 0
    next_cell = (
        by_column.next_cell if by_column else functools.partial(_next_cell, state, GainTable(state))
    )
    pinned = state.problem.pinned[state.prototypes].tolist()
    while idle < n_slots:
        passed, candidates, rough = next_cell(slot, n_slots - idle)
        slot, idle = (slot + passed) % n_slots, idle + passed + 1
        if not pinned[slot] and (best := _best(state, slot, candidates, rough)):
            state.swap(slot, *best)
            yield slot
            idle = 0
        slot = (slot + 1) % n_slots
