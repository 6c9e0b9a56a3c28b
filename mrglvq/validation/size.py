"""Cross-validating a search, and choosing the number of prototypes by it.

A fold is the same problem with some weights set to zero, so it copies nothing and evaluates no
metric again.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.model.parts import SizeCurve
from mrglvq.search.choice import choose, in_tie_order
from mrglvq.search.preparation import prepared
from mrglvq.search.problem import Problem
from mrglvq.search.recipe import Recipe, Result, Tick
from mrglvq.search.stages import grow
from mrglvq.security.calibration import Calibration
from mrglvq.security.decision import Decision
from mrglvq.validation.folds import Deck
from mrglvq.validation.out_of_fold import OutOfFold

#: Each size is at most this many times the one before.
_GROWTH = 1.7
#: Sizes are compared on as many folds as hold this many objects.
_ENOUGH = 1500


class Validation(NamedTuple):
    """The folds of a problem, its independent units, and the seed of the searches."""

    problem: Problem
    folds: list[Array]
    units: Array
    seed: int
    tick: Tick

    @classmethod
    def of(
        cls, problem: Problem, classes: Array, n_folds: int, seed: int, tick: Tick
    ) -> Validation:
        """Deal the folds."""
        deck = Deck.of_problem(problem, classes)
        return cls(problem, deck.deal(n_folds, seed), deck.units(), seed, tick)

    def run(
        self, recipe: Recipe, calibrate: Callable[[Result], Calibration] = lambda _: Calibration()
    ) -> OutOfFold:
        """Search once without each fold. No search starts from what a held-out object chose."""

        def learner(rows: Array) -> tuple[Decision, Calibration]:
            rest, generator = self.problem.without(rows), np.random.default_rng(self.seed)
            result, _ = choose(rest, recipe._replace(start=None, restarts=1), generator, self.tick)
            distances = self.problem.entries(rows, result.prototypes)
            return result.rule.decide(distances, result.codes), calibrate(result)

        # Much of a median search is serial. A very large one keeps all threads and memory busy.
        size = self.problem.matrix.size
        return OutOfFold(self.folds, learner, size * (recipe.search != "relational" and size < 1e8))

    def size_curve(self, recipe: Recipe) -> SizeCurve:
        """Try sizes from one per class to about four times the default."""
        problem, available = self.problem, self.problem.class_sizes()
        default = recipe.default_size(problem.weight, len(available))
        largest = max(min(len(available), default), min(4 * default, 3 * available.sum() // 5))
        smallest = max(min(len(available), largest), recipe.least_size)
        count = 1 + math.ceil(math.log(max(largest / smallest, 1), _GROWTH))
        sizes = np.unique(np.geomspace(smallest, max(largest, smallest), count).round().astype(int))
        folds = self.folds[: np.searchsorted(np.cumsum(list(map(len, self.folds))), _ENOUGH) + 1]
        rows = np.concatenate(folds)
        codes = np.hstack([list(self._predictions(recipe, sizes.tolist(), fold)) for fold in folds])
        weight, right = problem.weight[rows], codes == problem.row_class[rows]
        accuracy = np.average(right, axis=1, weights=weight)
        # The standard error of a mean over independent units, such as groups.
        units = np.unique(self.units[rows], return_inverse=True)[1]
        offsets = weight * (right - accuracy[:, None]) / weight.sum()
        errors = [math.hypot(*np.bincount(units, offset)) for offset in offsets]
        return SizeCurve(sizes, accuracy, np.array(errors))

    def _predictions(self, recipe: Recipe, sizes: list[int], rows: Array) -> Iterator[Array]:
        """Yield the classes that a model of each size gives to some held-out rows."""
        if recipe.search != "swap":
            for size in sizes:
                held = self._replace(folds=[rows]).run(recipe._replace(size=size))
                yield held.code[np.searchsorted(held.rows, rows)]
            return
        recipe, generator = recipe._replace(start=None), np.random.default_rng(self.seed)
        rest = prepared(self.problem.without(rows), recipe)
        for chosen in grow(rest, recipe, sizes, generator, self.tick):
            chosen = in_tie_order(rest, chosen)
            yield rest.column_class[chosen[rest.entries(rows, chosen).argmin(axis=1)]]
