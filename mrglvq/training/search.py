"""A whole search: from a recipe and a seed to prototypes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.training.em import em_moves
from mrglvq.training.neural_gas import initial_prototypes
from mrglvq.training.objective import LIKELIHOOD
from mrglvq.training.problem import Problem
from mrglvq.training.result import Result
from mrglvq.training.state import State
from mrglvq.training.strata import draw
from mrglvq.training.swap import swap_moves

#: The sigmoid's steepness, and the least that it may be in units of the mean margin.
_BETA, _BETA_TIMES_MARGIN = 30.0, 3.0
#: The sigmoid starts this many times flatter.
_ANNEALING = 3
#: The least gain worth a swap, per object.
_LEAST_GAIN = {"likelihood": 1e-6, "sigmoid": 5e-5}
#: On a wide matrix, the stages before the last choose among this many candidates, plus two
#: per prototype.
_POOL = 384

Tick = Callable[[], object]


class Recipe(NamedTuple):
    """How to search.

    Attributes
    ----------
    size : int or ndarray of shape (n_classes,)
        A total that the search shares out among the classes, or fixed shares.
    beta : float, optional
        The sigmoid's steepness; by default it follows from the margins.
    """

    size: int | Array
    search: str = "em"
    loss: str = "likelihood"
    beta: float | None = None

    def shares(self, sizes: Array, weights: Array) -> Array:
        """Return how many prototypes each class starts with, given its size and total weight."""
        if not isinstance(self.size, int):
            return np.minimum(self.size, sizes)
        # Deal them out in rounds, larger classes first, to those with objects left.
        by_size = np.argsort(-weights.round(9), kind="stable")
        dealt = np.nonzero(np.arange(min(self.size, sizes.max()))[:, None] < sizes[by_size])[1]
        return np.bincount(by_size[dealt[: self.size]], minlength=len(sizes))


def first_prototypes(problem: Problem, recipe: Recipe, generator: np.random.Generator) -> Array:
    """Place the recipe's prototypes by neural gas."""
    shares = recipe.shares(problem.class_sizes(), np.bincount(problem.row_class, problem.weight))
    return initial_prototypes(problem, shares, generator)


def search(
    problem: Problem,
    recipe: Recipe,
    generator: np.random.Generator,
    start: Array | None = None,
    tick: Tick = lambda: None,
) -> Result:
    """Search from `start`, or from neural gas. Call `tick` after every move."""
    if start is None:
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
    return Result(state.prototypes, history, state.beta)


def _warm_up(
    problem: Problem, recipe: Recipe, generator: np.random.Generator, start: Array, tick: Tick
) -> tuple[Array, float]:
    """Raise the smooth likelihood, then a flat sigmoid. Return the final steepness too."""
    pool, size = np.arange(len(problem.column_row)), _POOL + 2 * len(start)
    if len(pool) > 4 * size:
        pool = draw(problem.column_class, problem.eligible, size, generator, including=start)
        problem, start = problem.narrowed(pool), np.searchsorted(pool, start)
    fixed_shares = recipe._replace(size=np.bincount(problem.column_class[start]))
    start = refine(problem, fixed_shares, start, LIKELIHOOD, tick).prototypes
    spread = np.average(np.abs(State(problem, start, LIKELIHOOD).mu), weights=problem.weight)
    beta = recipe.beta or max(_BETA, _BETA_TIMES_MARGIN / max(float(spread), 1e-5))
    return pool[refine(problem, recipe, start, beta / _ANNEALING, tick).prototypes], beta
