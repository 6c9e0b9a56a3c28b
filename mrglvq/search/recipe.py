"""What a search is asked for, and what it returns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.model.rules import NearestRule, Rule
from mrglvq.search.problem import Problem

#: Called after every move.
type Tick = Callable[[], object]


class Recipe(NamedTuple):
    """How to search.

    Attributes
    ----------
    size : int or ndarray of shape (n_classes,)
        A total that the search shares out among the classes, or fixed shares. 0 is the default.
    beta : float, optional
        The sigmoid's steepness; by default it follows from the margins. For the relational
        search, the penalty that goes with `start`.
    start : ndarray, optional
        The columns to start from, in place of neural gas.
    pins : ndarray of shape (n_classes,), optional
        How many objects of each class are pinned.
    """

    size: int | Array
    search: str = "em"
    loss: str = "likelihood"
    beta: float | None = None
    start: Array | None = None
    restarts: int = 1
    n_jobs: int | None = None
    pins: Array | None = None

    @property
    def least_size(self) -> int:
        """The fewest prototypes that hold the pinned objects; 0 if there are none."""
        if self.pins is None or not self.pins.any():
            return 0
        return int(np.maximum(self.pins, self.search != "relational").sum())

    def default_size(self, weight: Array, n_classes: int) -> int:
        """Return the number of prototypes for a user who names none."""
        n_objects = int(np.count_nonzero(weight))
        if self.search == "relational":
            return int(min(max(min(3 * n_classes, 1000), min(n_objects // 4, 200)), n_objects))
        # Small sets get a larger share, but only of the objects that effectively count.
        effective = round(float(weight.sum() ** 2 / (weight**2).sum()))
        wanted = max(3 * n_classes, min(round(n_objects**0.5), 100), min(effective // 4, 16))
        return int(max(n_classes, min(wanted, n_objects // 2)))

    def sized(self, codes: Array, weight: Array) -> Recipe:
        """Return the recipe; if it has no size, with the default for these objects."""
        if np.any(self.size):
            return self
        size = self.default_size(weight / weight.max(), codes.max() + 1)
        return self._replace(size=max(size, self.least_size))

    def shares(self, sizes: Array, weights: Array) -> Array:
        """Return how many prototypes each class starts with, given its size and total weight."""
        if not isinstance(self.size, int):
            return np.minimum(self.size, sizes)
        # Deal them out in rounds, larger classes first, to those with objects left.
        by_size = np.argsort(-weights.round(9), kind="stable")
        rounds, dealt = np.nonzero(np.arange(min(self.size, sizes.max()))[:, None] < sizes[by_size])
        if self.pins is not None:
            dealt = dealt[
                np.argsort(rounds >= np.maximum(self.pins, 1)[by_size[dealt]], kind="stable")
            ]
        return np.bincount(by_size[dealt[: self.size]], minlength=len(sizes))


class Result(NamedTuple):
    """The columns chosen in `problem`, and the objective under `beta`, move by move."""

    problem: Problem
    prototypes: Array
    history: list[float]
    beta: float
    rule: Rule = NearestRule()

    @property
    def codes(self) -> Array:
        """The prototypes' classes."""
        return self.problem.column_class[self.prototypes]
