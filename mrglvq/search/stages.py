"""A whole search: from a recipe and a seed to prototypes."""

from collections.abc import Iterator

import numpy as np

from mrglvq.checks import Array
from mrglvq.search.em import em_moves
from mrglvq.search.neural_gas import initial_prototypes
from mrglvq.search.objective import LIKELIHOOD
from mrglvq.search.problem import Problem
from mrglvq.search.recipe import Recipe, Result, Tick
from mrglvq.search.state import State
from mrglvq.search.strata import draw
from mrglvq.search.swap import swap_moves

#: The sigmoid's steepness, and the least that it may be in units of the mean margin.
_BETA, _BETA_TIMES_MARGIN = 30.0, 3.0
#: The sigmoid starts this many times flatter.
_ANNEALING = 3
#: The least gain worth a swap, per object.
_LEAST_GAIN = {"likelihood": 1e-6, "sigmoid": 5e-5}
#: On a wide matrix, the stages before the last choose among this many candidates, plus two
#: per prototype.
_POOL = 384


def first_prototypes(problem: Problem, recipe: Recipe, generator: np.random.Generator) -> Array:
    """Return the recipe's start, or place its prototypes by neural gas."""
    if recipe.start is not None:
        return recipe.start
    shares = recipe.shares(problem.class_sizes(), np.bincount(problem.row_class, problem.weight))
    start = initial_prototypes(problem, shares, generator)
    for column in (
        np.setdiff1d(np.flatnonzero(problem.pinned), start) if problem.pinned.any() else ()
    ):
        # A pinned object takes the place of the nearest classmate that is not.
        is_mate = problem.column_class[start] == problem.column_class[column]
        slots = np.flatnonzero(is_mate & ~problem.pinned[start])
        start[slots[problem.matrix[problem.column_row[column], start[slots]].argmin()]] = column
    return start


def search(
    problem: Problem, recipe: Recipe, generator: np.random.Generator, tick: Tick = int
) -> Result:
    """Search from the recipe's start, or from neural gas."""
    start = first_prototypes(problem, recipe, generator)
    if recipe.search == "em":
        state = State(problem, start, LIKELIHOOD)
        return _follow(state, em_moves(state), tick)
    beta = LIKELIHOOD
    if recipe.loss == "sigmoid":
        start, beta = _warm_up(problem, recipe, generator, start, tick)
    return refine(problem, recipe, start, beta, tick)


def refine(problem: Problem, recipe: Recipe, start: Array, beta: float, tick: Tick) -> Result:
    """Run one stage of the swap search."""
    state = State(problem, start, beta)
    least_gain = _LEAST_GAIN["likelihood" if beta == LIKELIHOOD else "sigmoid"] * len(problem.rows)
    return _follow(state, swap_moves(state, isinstance(recipe.size, int), least_gain), tick)


def _follow(state: State, moves: Iterator[int], tick: Tick) -> Result:
    history = [state.objective]
    for _ in moves:
        history.append(state.objective)
        tick()
    return Result(state.problem, state.prototypes, history, state.beta)


def _pooled(
    problem: Problem, start: Array, n_prototypes: int, generator: np.random.Generator
) -> tuple[Problem, Array]:
    """Narrow a wide problem to some columns, the `start` among them. Return those too."""
    if len(problem.column_row) <= 4 * (size := _POOL + 2 * n_prototypes):
        return problem, np.arange(len(problem.column_row))
    pool = draw(problem.column_class, problem.eligible, size, generator, including=start)
    return problem.narrowed(pool), pool


def grow(
    problem: Problem, recipe: Recipe, sizes: list[int], generator: np.random.Generator, tick: Tick
) -> Iterator[Array]:
    """Yield prototypes of each of the ascending `sizes`, each set started from the one before."""
    start = first_prototypes(problem, recipe := recipe._replace(size=sizes[0]), generator)
    problem, pool = _pooled(problem, start, sizes[-1], generator)
    found = search(problem, recipe._replace(start=np.searchsorted(pool, start)), generator, tick)
    for size in sizes:
        free = problem.eligible.copy()
        free[found.prototypes] = False
        if len(more := draw(problem.column_class, free, size - len(found.prototypes), generator)):
            found = refine(problem, recipe, np.append(found.prototypes, more), found.beta, tick)
        yield pool[found.prototypes]


def _warm_up(
    problem: Problem, recipe: Recipe, generator: np.random.Generator, start: Array, tick: Tick
) -> tuple[Array, float]:
    """Raise the smooth likelihood, then a flat sigmoid. Return the final steepness too."""
    problem, pool = _pooled(problem, start, len(start), generator)
    start = np.searchsorted(pool, start)
    fixed_shares = recipe._replace(size=np.bincount(problem.column_class[start]))
    start = refine(problem, fixed_shares, start, LIKELIHOOD, tick).prototypes
    spread = np.average(np.abs(State(problem, start, LIKELIHOOD).mu), weights=problem.weight)
    beta = recipe.beta or max(_BETA, _BETA_TIMES_MARGIN / max(float(spread), 1e-15))
    return pool[refine(problem, recipe, start, beta / _ANNEALING, tick).prototypes], beta
