"""Cross-validating a search, and choosing the number of prototypes by it.

A fold is the same problem with some weights set to zero, so it copies nothing and evaluates no
metric again.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.model.parts import SizeCurve
from mrglvq.search.choice import choose
from mrglvq.search.problem import Problem
from mrglvq.search.recipe import Recipe, Result, Tick
from mrglvq.security.calibration import Calibration
from mrglvq.security.decision import Decision
from mrglvq.validation.folds import Deck
from mrglvq.validation.out_of_fold import OutOfFold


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
    ) -> "Validation":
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

        return OutOfFold(self.folds, learner)

    def size_curve(self, recipe: Recipe) -> SizeCurve:
        """Try sizes that grow by half, from one per class to four times the default."""
        problem, available = self.problem, self.problem.class_sizes()
        default = recipe.default_size(len(problem.rows), len(available))
        largest = max(min(len(available), default), min(4 * default, available.sum() // 2))
        steps = np.round(len(available) * 1.5 ** np.arange(30))
        sizes = np.unique(steps.clip(max=largest).clip(recipe.least_size).astype(int))

        def accuracies(size: int) -> Array:
            held = self.run(recipe._replace(size=size))
            weight, right = problem.weight[held.rows], held.code == problem.row_class[held.rows]
            return np.bincount(held.fold, weight * right) / np.bincount(held.fold, weight)

        scores = np.array([accuracies(size) for size in sizes.tolist()])
        errors = scores.std(axis=1) / np.sqrt(max(scores.shape[1] - 1, 1))
        return SizeCurve(sizes, scores.mean(axis=1), errors)
