"""The published search: expectation maximisation, moving one prototype within its cell."""

from collections.abc import Iterator

import numpy as np

from mrglvq.checks import Array
from mrglvq.jit import kernel
from mrglvq.training.columns import ColumnGains
from mrglvq.training.objective import ROUGH_ERROR
from mrglvq.training.state import OWN, State
from mrglvq.training.table import GainTable


@kernel
def _list_cell(slot: int, nearest_slot: Array, column_row: Array, free: Array, out: Array) -> int:
    n = 0
    for c in range(len(column_row)):
        out[n] = c
        n += free[c] & (nearest_slot[column_row[c], OWN] == slot)
    return n


def _best(state: State, slot: int, candidates: Array, bounds: Array) -> tuple[int, Array] | None:
    """Find the candidate with the highest EM gain, given an upper bound on each one's.

    The EM gain is just below the gain in likelihood, so the first batch usually settles it.
    """
    if bounds.max() < 0:
        return None
    problem, noise = state.problem, state.problem.noise
    order = np.argsort(-bounds, kind="stable")
    best, best_gain, done, batch_size = None, 0.0, 0, 1
    while done < len(order) and bounds[order[done]] >= best_gain:
        batch = order[done : done + batch_size]
        batch = candidates[batch[bounds[batch] >= best_gain]]
        columns = problem.columns(batch)
        for c, gain in enumerate(state.gains(slot, batch, columns, em=True).tolist()):
            wins_tie = best is not None and gain >= best_gain - noise and batch[c] < best[0]
            if gain > noise and (gain > best_gain + noise or wins_tie):
                best, best_gain = (int(batch[c]), columns[:, c]), gain
        done, batch_size = done + batch_size, min(4 * batch_size, 64)
    return best


def em_moves(state: State, slot: int = 0) -> Iterator[int]:
    """Visit the slots in turn until a whole round makes no move. Yield each slot that moves."""
    problem = state.problem
    rough = ColumnGains.if_cheap(state) or GainTable(state)
    slack, members = ROUGH_ERROR * len(problem.rows), np.empty(len(problem.column_row), np.intp)
    n_slots, idle = len(state.prototypes), 0
    while idle < n_slots:
        idle += 1
        n = _list_cell(slot, state.nearest.slot, problem.column_row, state.free, members)
        if n and (best := _best(state, slot, members[:n], rough.gains(slot, members[:n]) + slack)):
            state.swap(slot, *best)
            yield slot
            idle = 0
        slot = (slot + 1) % n_slots
