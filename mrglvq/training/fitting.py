"""Fitting as the estimator does it: preparation, restarts, and cross-validation.

A fold is the same problem with some weights set to zero, so it copies nothing and evaluates no
metric again.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mrglvq import decision
from mrglvq.checks import Array
from mrglvq.dissimilarity.matrix import take_block
from mrglvq.training import fairness
from mrglvq.training.problem import Problem
from mrglvq.training.result import Result
from mrglvq.training.search import Recipe, Tick, search


def prepared(problem: Problem, recipe: Recipe, start: Array | None = None) -> Problem:
    """Return the problem that `recipe` is run on."""
    if recipe.loss != "sigmoid":
        return problem
    # Rows of a sample can be equal by chance, and the user's own start is taken as it is.
    if start is None and len(problem.column_row) == len(problem.rows):
        problem = fairness.without_duplicates(problem)
    return fairness.without_self_matches(problem)


def default_size(n_objects: int, n_classes: int) -> int:
    """Return three prototypes per class or ``sqrt(objects)``, up to 100, whichever is more."""
    wanted = max(3 * n_classes, min(round(n_objects**0.5), 100))
    return int(max(n_classes, min(wanted, n_objects // 2)))


_Run = tuple[np.random.Generator, Array | None]


def _searches(problem: Problem, recipe: Recipe, runs: list[_Run], tick: Tick) -> list[Result]:
    return [search(problem, recipe, generator, start, tick) for generator, start in runs]


def best_of(
    problem: Problem,
    recipe: Recipe,
    generator: np.random.Generator,
    start: Array | None = None,
    restarts: int = 1,
    n_jobs: int | None = None,
    tick: Tick = lambda: None,
) -> Result:
    """Search a prepared problem `restarts` times, the first from `start`, and keep the best."""
    import joblib

    others = generator.spawn(restarts - 1)
    runs: list[_Run] = [(generator, start), *((other, None) for other in others)]
    workers = min(joblib.effective_n_jobs(n_jobs), restarts) if restarts > 1 else 1
    if workers == 1:
        results = _searches(problem, recipe, runs, tick)
    else:
        # One task per worker, so that each receives the matrix once.
        step = -(-restarts // workers)
        groups = joblib.Parallel(n_jobs, prefer="threads")(
            joblib.delayed(_searches)(problem, recipe, runs[first : first + step], int)
            for first in range(0, restarts, step)
        )
        results = [result for group in groups for result in group]
    best = results[0]
    if restarts > 1:  # Each run scales the sigmoid to its own margins; the first one's is used.
        best = max(results, key=lambda result: result.objective(problem, results[0].beta))
    if len(best.prototypes) == len(problem.rows):
        # The prototypes' columns are then all columns, and must not be in another order.
        best = best._replace(prototypes=np.sort(best.prototypes))
    elif recipe.loss == "sigmoid":
        best = best._replace(prototypes=fairness.in_tie_order(problem, best.prototypes))
    return best


class Fold(NamedTuple):
    """A search without some rows, and the dissimilarities from those rows to its prototypes."""

    problem: Problem
    result: Result
    rows: Array
    distances: Array

    @property
    def codes(self) -> Array:
        """The prototypes' classes."""
        return self.problem.column_class[self.result.prototypes]


def deal_folds(
    codes: Array, weight: Array, candidate: Array, n_folds: int, seed: int
) -> list[Array]:
    """Return the rows of stratified folds, none of which takes all of a class's candidates."""
    counts = np.bincount(codes, candidate & (weight > 0))
    rows = np.flatnonzero((weight > 0) & ~(candidate & (counts[codes] == 1)))
    if not len(rows):
        raise ValueError("Cross-validation needs a class with at least two objects.")
    rows = np.random.default_rng(seed).permutation(rows)
    rows = rows[np.lexsort((~candidate[rows], codes[rows]))]
    return [np.sort(rows[k::n_folds]) for k in range(min(n_folds, len(rows)))]


def cross_validate(
    problem: Problem, recipe: Recipe, n_folds: int, seed: int, tick: Tick
) -> Iterator[Fold]:
    """Run `recipe` once without each fold."""
    candidate = problem.row_column >= 0
    for rows in deal_folds(problem.row_class, problem.weight, candidate, n_folds, seed):
        weight = problem.weight.copy()
        weight[rows] = 0
        rest = prepared(problem.weighted(weight), recipe)
        result = best_of(rest, recipe, np.random.default_rng(seed), tick=tick)
        yield Fold(rest, result, rows, take_block(problem.matrix, rows, result.prototypes))


class SizeCurve(NamedTuple):
    """Cross-validated accuracy against the number of prototypes."""

    n_prototypes: Array
    accuracy: Array
    standard_error: Array

    @property
    def choice(self) -> int:
        """The smallest size within one standard error of the best."""
        best = self.accuracy.argmax()
        good = self.accuracy >= self.accuracy[best] - self.standard_error[best] - 1e-12
        return int(self.n_prototypes[good.argmax()])


def size_curve(problem: Problem, recipe: Recipe, n_folds: int, seed: int, tick: Tick) -> SizeCurve:
    """Cross-validate sizes that grow by half, from one per class to four times the default."""
    available = problem.class_sizes()
    n_classes, n_objects = len(available), int(available.sum())
    largest = max(n_classes, min(4 * default_size(len(problem.rows), n_classes), n_objects // 2))
    sizes = np.unique(np.round(n_classes * 1.5 ** np.arange(30)).clip(max=largest).astype(int))

    def accuracies(size: int) -> Iterator[float]:
        for fold in cross_validate(problem, recipe._replace(size=size), n_folds, seed, tick):
            right = fold.codes[decision.winners(fold.distances)] == problem.row_class[fold.rows]
            yield float(np.average(right, weights=problem.weight[fold.rows]))

    scores = np.array([list(accuracies(size)) for size in sizes.tolist()])
    errors = scores.std(axis=1) / np.sqrt(max(scores.shape[1] - 1, 1))
    return SizeCurve(sizes, scores.mean(axis=1), errors)
