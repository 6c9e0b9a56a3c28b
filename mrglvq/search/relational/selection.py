"""Choosing the columns that predict the classes best together, under ridge regression."""

import numpy as np
from scipy.linalg.blas import dger

from mrglvq.checks import Array
from mrglvq.search.recipe import Tick

#: Swaps are tried up to this many ``prototypes ** 2 * columns``. Many prototypes gain little.
_SWAP_LIMIT = 2e7


class Selection:
    """Some columns in slots, and what every other column could still add.

    With ``gram = Z'Z + penalty`` and ``cross = Z'Y``, both reduced by the chosen columns, column
    `j` lowers the error by ``|cross[j]|^2 / gram[j, j]``. Adding or removing one is an update of
    rank 1.
    """

    def __init__(self, gram: Array, cross: Array, n_slots: int) -> None:
        self.columns = np.full(n_slots, -1)
        self._gram, self._cross, self._left = gram, cross.copy(), gram.diagonal().copy()
        self._chosen_gram = np.zeros((n_slots, len(gram)))
        # Side by side: the inverse of the chosen block, and that times their gram and cross.
        self._solved = np.zeros((n_slots, n_slots + len(gram) + cross.shape[1]))
        self._inverse, self._by_column, self._by_class = np.split(
            self._solved, [n_slots, n_slots + len(gram)], axis=1
        )

    def _without(self, slot: int) -> tuple[Array, Array]:
        if self.columns[slot] < 0:
            return self._cross, self._left
        back = self._by_column[slot] / self._inverse[slot, slot]
        cross = self._cross + np.outer(back, self._by_class[slot])
        return cross, self._left + back * self._by_column[slot]

    def _add_outer(self, down: Array, across: Array) -> None:
        dger(1.0, across, down, a=self._solved[: len(down)].T, overwrite_a=True)

    def best_for(self, slot: int) -> int:
        """Return the column that does most in `slot`. It may be the one that is there."""
        cross, left = self._without(slot)
        gains = np.einsum("jc,jc->j", cross, cross) / np.maximum(left, 1e-300)
        others = np.delete(self.columns, slot)
        gains[others[others >= 0]] = -1
        return int((gains >= gains.max() * (1 - 1e-9)).argmax())  # Rounding breaks no tie.

    def put(self, slot: int, column: int) -> None:
        """Make `column` the one in `slot`."""
        self._cross, self._left = self._without(slot)
        if self.columns[slot] >= 0:
            self._add_outer(
                -self._inverse[:, slot] / self._inverse[slot, slot], self._solved[slot].copy()
            )
        self.columns[slot] = column
        used, left = np.count_nonzero(self.columns >= 0), self._left[column]
        step = -self._by_column[:, column]
        step[slot], self._chosen_gram[slot] = 1, self._gram[column]
        reduced, cross = step[:used] @ self._chosen_gram[:used], self._cross[column] / left
        self._add_outer(step[:used], np.concatenate([step / left, reduced / left, cross]))
        self._cross = self._cross - np.outer(reduced, cross)
        self._left = self._left - reduced * reduced / left


def select(gram: Array, cross: Array, size: int, pinned: Array, tick: Tick) -> Array:
    """Return `size` columns: the `pinned`, then others one by one, each then offered a swap."""
    selection, slots = Selection(gram, cross, size), list(range(len(pinned), size))
    for slot, column in enumerate(pinned.tolist()):
        selection.put(slot, column)
    for slot in slots + slots * (size * size * len(gram) <= _SWAP_LIMIT):
        if (column := selection.best_for(slot)) != selection.columns[slot]:
            selection.put(slot, column)
            tick()
    return selection.columns
