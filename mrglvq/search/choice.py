"""Choosing prototypes as the estimators do: preparation, restarts, and the order for ties."""

import numpy as np

from mrglvq.checks import Array
from mrglvq.search import preparation
from mrglvq.search.problem import Problem
from mrglvq.search.recipe import Recipe, Result, Tick
from mrglvq.search.stages import search
from mrglvq.search.state import State


def choose(
    problem: Problem, recipe: Recipe, generator: np.random.Generator, tick: Tick = int
) -> tuple[Result, Recipe]:
    """Search as often as the recipe says. Return the best result, and the recipe with its size."""
    problem = preparation.prepared(problem, recipe)
    recipe = recipe.sized(problem.row_class, problem.weight)
    if recipe.search == "relational":
        from mrglvq.search.relational.search import search as relational_search

        return relational_search(problem, recipe, generator, tick), recipe
    best = search(problem, recipe, generator, tick)
    if recipe.restarts > 1:
        results, beta = [best, *_restarts(problem, recipe, generator)], best.beta
        # Each run scales the sigmoid to its own margins; the first one's is used.
        best = max(results, key=lambda result: State(problem, result.prototypes, beta).objective)
    if len(best.prototypes) == len(problem.rows):
        # The prototypes' columns are then all columns, and must not be in another order.
        best = best._replace(prototypes=np.sort(best.prototypes))
    elif recipe.loss == "sigmoid":
        best = best._replace(prototypes=in_tie_order(problem, best.prototypes))
    return best, recipe


def _searches(problem: Problem, recipe: Recipe, seeds: list[np.random.Generator]) -> list[Result]:
    # The problem is left out of the results, so that it does not travel back from a worker.
    return [search(problem, recipe, seed)._replace(problem=None) for seed in seeds]  # type: ignore[arg-type]


def _restarts(problem: Problem, recipe: Recipe, generator: np.random.Generator) -> list[Result]:
    import joblib

    seeds, afresh = generator.spawn(recipe.restarts - 1), recipe._replace(start=None)
    # One task per worker, so that each receives the matrix once.
    step = -(-len(seeds) // joblib.effective_n_jobs(recipe.n_jobs))
    groups = joblib.Parallel(recipe.n_jobs, prefer="threads")(
        joblib.delayed(_searches)(problem, afresh, seeds[first : first + step])
        for first in range(0, len(seeds), step)
    )
    return [result._replace(problem=problem) for group in groups for result in group]


def in_tie_order(problem: Problem, prototypes: Array) -> Array:
    """Order prototypes so that those that are more often right in a tie win it."""
    prototypes = prototypes[np.argsort(problem.column_class[prototypes], kind="stable")]
    distances = problem.columns(prototypes)
    nearest = distances == distances.min(axis=1, keepdims=True)
    ties = np.flatnonzero(nearest.sum(axis=1) > 1)
    stake = nearest[ties] * problem.weight[ties, None]
    right = stake * (problem.row_class[ties, None] == problem.column_class[prototypes])
    record = (right.sum(axis=0) + 0.5) / (stake.sum(axis=0) + 1)
    order: Array = np.argsort(-record, kind="stable")
    return prototypes[order]
