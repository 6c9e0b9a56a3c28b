"""The current prototypes and each object's nearest ones: pricing a swap exactly, and making it."""

from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.runtime.jit import kernel, prefetch
from mrglvq.search.objective import em_gain, margin, score
from mrglvq.search.problem import Problem

#: Columns of `Nearest`: the nearest and second nearest prototype on each side.
OWN, OWN_2, OTHER, OTHER_2 = range(4)


class Nearest(NamedTuple):
    """Per object, its two nearest prototypes of its own class and of all others."""

    slot: Array
    distance: Array


@kernel
def _reassign(
    nearest: Nearest,
    mu: Array,
    scores: Array,
    beta: float,
    distances: Array,
    slot_class: Array,
    row_class: Array,
    moved: int,
    column: Array,
    far: float,
) -> None:
    """Put `column` in slot `moved`, and update the objects that this can affect."""
    slot, distance = nearest
    for i in range(len(row_class)):
        prefetch(distances, i + 24, moved)
        distances[i, moved] = column[i]
        was_near = False
        for place in range(4):
            was_near |= slot[i, place] == moved
        if was_near:  # Its successor could be any prototype.
            slots = range(len(slot_class))
            for place in range(4):
                slot[i, place], distance[i, place] = -1, far
        elif column[i] <= distance[i, OWN_2 if slot_class[moved] == row_class[i] else OTHER_2]:
            slots = range(moved, moved + 1)
        else:
            continue
        for k in slots:
            d, first = distances[i, k], OWN if slot_class[k] == row_class[i] else OTHER
            if d <= distance[i, first + 1]:
                place = first + 1
                if d < distance[i, first] or (d == distance[i, first] and k < slot[i, first]):
                    slot[i, place], distance[i, place] = slot[i, first], distance[i, first]
                    place = first
                slot[i, place], distance[i, place] = k, d
        mu[i] = margin(distance[i, OWN], distance[i, OTHER])
        scores[i] = score(mu[i], beta)


@kernel
def _gains(
    nearest: Nearest,
    mu: Array,
    scores: Array,
    beta: float,
    em: bool,
    row_class: Array,
    weight: Array,
    moved: int,
    columns: Array,
    column_class: Array,
    gains: Array,
) -> None:
    slot, distance = nearest
    for i in range(len(row_class)):
        own = distance[i, OWN_2 if slot[i, OWN] == moved else OWN]
        other = distance[i, OTHER_2 if slot[i, OTHER] == moved else OTHER]
        for c in range(len(column_class)):
            friend = column_class[c] == row_class[i]
            new_own = min(own, columns[i, c]) if friend else own
            new_other = other if friend else min(other, columns[i, c])
            if new_own != distance[i, OWN] or new_other != distance[i, OTHER]:
                new = margin(new_own, new_other)
                gain = em_gain(mu[i], new) if em else score(new, beta) - scores[i]
                gains[c] += weight[i] * gain


class State:
    """A set of prototypes under the objective that `beta` selects.

    Attributes
    ----------
    prototypes, slot_class : ndarray of shape (n_slots,)
        The column in each slot, and its class.
    distances : ndarray of shape (n_rows, n_slots)
        Those columns.
    free : ndarray of shape (n_columns,)
        Whether each column may be swapped in.
    swaps : int
        Rises with every change.
    """

    def __init__(self, problem: Problem, prototypes: Array, beta: float) -> None:
        n_rows = len(problem.row_class)
        self.problem, self.beta = problem, beta
        self.prototypes = prototypes.copy()
        self.free = problem.eligible.copy()
        self.free[prototypes] = False
        self.swaps = 0
        self.slot_class = problem.column_class[prototypes]
        self.distances = problem.columns(prototypes)
        self.nearest = Nearest(np.zeros((n_rows, 4), np.int32), np.zeros((n_rows, 4)))
        self.mu, self._scores = np.empty(n_rows), np.empty(n_rows)
        # Every record names slot 0, so moving that slot on the spot fills them all in.
        self.swap(0, prototypes[0], self.distances[:, 0].copy())

    @property
    def objective(self) -> float:
        """The weighted sum of all scores."""
        return float((self._scores * self.problem.weight).sum())

    def gains(self, slot: int, candidates: Array, columns: Array, em: bool = False) -> Array:
        """Price each candidate, whose `columns` are given, as the new prototype in `slot`."""
        problem, gains = self.problem, np.zeros(len(candidates))
        _gains(
            self.nearest,
            self.mu,
            self._scores,
            self.beta,
            em,
            problem.row_class,
            problem.weight,
            slot,
            columns,
            problem.column_class[candidates],
            gains,
        )
        return gains

    def swap(self, slot: int, candidate: int, column: Array) -> None:
        """Make `candidate`, whose `column` is given, the prototype in `slot`."""
        left, self.prototypes[slot] = self.prototypes[slot], candidate
        self.free[left], self.free[candidate] = self.problem.eligible[left], False
        self.swaps += 1
        self.slot_class[slot] = self.problem.column_class[candidate]
        _reassign(
            self.nearest,
            self.mu,
            self._scores,
            self.beta,
            self.distances,
            self.slot_class,
            self.problem.row_class,
            slot,
            np.ascontiguousarray(column),
            self.problem.extent.far,
        )
