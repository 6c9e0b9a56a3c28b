"""Training from a metric within a budget of evaluations, without the whole matrix.

The budget buys one block: a stratified sample of rows, reweighted to stand for all objects,
against a pool of candidates. The pool starts as a random sample, and then grows by the
objects that promise to improve on the prototypes found so far. No entry is computed twice.
"""

import math
from collections.abc import Callable
from copy import replace
from typing import NamedTuple

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity.source import Computed
from mrglvq.runtime.memory import check_memory
from mrglvq.search import candidates
from mrglvq.search.preparation import prepared
from mrglvq.search.problem import BANNED, PINNED, Problem
from mrglvq.search.recipe import Recipe, Tick
from mrglvq.search.stages import refine, search
from mrglvq.search.strata import draw, in_proportion

#: By default, the whole matrix is computed for up to this many objects. Beyond it, the budget
#: is the same number of entries or a share of the matrix, whichever is more, up to a ceiling.
FULL_MATRIX_LIMIT, _SHARE, _CEILING = 4000, 0.05, 50_000_000
#: The block in double precision, and twice as much for the search.
_BYTES_PER_ENTRY = 24
_ROWS_PER_CANDIDATE, _CANDIDATES_PER_PROTOTYPE = 25, 8
#: The size of the pool after each round, as a share of its final size.
_ROUNDS = 0.3, 0.5, 0.7, 0.85, 1.0


class Shape(NamedTuple):
    """The size of the block."""

    rows: int
    columns: int


def affordable_shape(
    n_objects: int,
    n_prototypes: int,
    max_evaluations: int | None,
    max_memory: int | None,
    least: int,
) -> Shape:
    """Return the block that the budgets allow. Either one replaces the default.

    It should suit `n_prototypes`, and must hold the `least` that will do.
    """
    limits = []
    if max_evaluations is not None:
        limits.append(checks.as_count(max_evaluations, "max_evaluations"))
    if max_memory is not None:
        limits.append(checks.as_count(max_memory, "max_memory") // _BYTES_PER_ENTRY)
    default = min(max(FULL_MATRIX_LIMIT**2, int(_SHARE * n_objects**2)), _CEILING)
    default = max(default, least**2)
    budget = min(*limits or [default], n_objects**2)
    columns = max(math.isqrt(budget // _ROWS_PER_CANDIDATE), budget // n_objects)
    columns = max(columns, min(_CANDIDATES_PER_PROTOTYPE * n_prototypes, math.isqrt(budget)))
    if columns < min(least, n_objects):
        raise ValueError(
            f"A budget of {budget:,} dissimilarities is too small for {least:,} prototypes. "
            f"It takes max_evaluations={least**2} and "
            f"max_memory={_BYTES_PER_ENTRY * least**2} at the very least."
        )
    check_memory(
        _BYTES_PER_ENTRY * budget,
        f"Training on {budget:,} dissimilarities",
        "Lower max_evaluations or max_memory.",
    )
    return Shape(min(n_objects, budget // columns), columns)


class Sample:
    """A block of the metric that grows by columns.

    Attributes
    ----------
    positions : ndarray of shape (n_rows,)
        The training objects in the rows.
    typical : ndarray of shape (n_rows,)
        Marks rows in which small classes are no more common than among all objects.
    problem : Problem
        The block so far.
    """

    def __init__(
        self,
        source: Computed,
        codes: Array,
        weight: Array,
        shape: Shape,
        tick: Callable[[int], object],
    ) -> None:
        self._source, self._shape, self._tick = source, shape, tick
        self._codes, self._weight, self._pool = codes, weight, np.empty(0, np.intp)
        self.positions, self.typical = np.arange(len(codes)), weight > 0

    def begin(
        self, recipe: Recipe, generator: np.random.Generator, roles: Array | None
    ) -> Array | None:
        """Draw the rows and the first columns. Return the recipe's start among the columns."""
        codes, counted, start = self._codes, self._weight > 0, recipe.start
        sizes, totals = np.bincount(codes[counted]), np.bincount(codes, self._weight)
        eligible = counted if roles is None else counted & (roles != BANNED)
        needed = np.maximum(recipe.shares(np.bincount(codes[eligible]), totals), 1)
        if roles is not None and start is None:  # The sample must hold a whole possible model.
            pinned = np.flatnonzero(counted & (roles == PINNED))
            start = draw(codes, eligible, needed.sum(), generator, needed, pinned)
        if self._shape.rows < len(codes):
            self.positions = draw(codes, counted, self._shape.rows, generator, needed, start)
            self.typical = in_proportion(codes[self.positions], sizes, generator.spawn(1)[0])
            self._codes, weight = codes[self.positions], self._weight[self.positions]
            self._weight = weight * (totals / np.bincount(self._codes, weight))[self._codes]
        self._roles = None if roles is None else roles[self.positions]
        self._block = np.zeros((len(self.positions), self._shape.columns))
        first = None if start is None else np.searchsorted(self.positions, start)
        if self._shape.columns == len(codes):
            self._add(self.positions)
        else:
            # Guesses at good candidates are for the nearest-prototype rule.
            share = 1 if recipe.search == "relational" else _ROUNDS[0]
            size = max(int(share * self._shape.columns), needed.sum())
            self._add(draw(self._codes, eligible[self.positions], size, generator, needed, first))
        return None if first is None or recipe.start is None else np.searchsorted(self._pool, first)

    def _add(self, rows: Array) -> None:
        out = self._block[:, len(self._pool) : len(self._pool) + len(rows)]
        self._source.fill(out, self.positions, self.positions[rows], self._tick)
        self._pool = np.append(self._pool, rows)
        problem = Problem.of(self._block, self._codes, self._weight, self._pool)
        self.problem = replace(problem, roles=self._roles)

    def grow(self, recipe: Recipe, generator: np.random.Generator, tick: Tick) -> Recipe:
        """Spend the rest of the budget on the most promising candidates, round by round.

        Return the recipe that starts from the best prototypes so far.
        """
        result = None
        for share in _ROUNDS[1:]:
            room = int(share * self._shape.columns) - len(self._pool)
            if room <= 0:
                continue
            problem = prepared(self.problem, recipe)
            if result is None or recipe.search == "em":
                result = search(problem, recipe, generator, tick)
            else:
                result = refine(problem, recipe, result.prototypes, result.beta, tick)
            recipe = recipe._replace(start=result.prototypes)
            looks, change_class = (
                candidates.LOOKS * self._shape.columns,
                isinstance(recipe.size, int),
            )
            self._add(candidates.promising(result, change_class, room, looks, generator))
        return recipe
