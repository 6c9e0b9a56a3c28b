"""Training from a metric within a budget of evaluations, without the whole matrix.

The budget buys one block: a stratified sample of rows, reweighted to stand for all objects,
against a pool of candidates. The pool starts as a random sample, and then grows by the
objects that promise to improve on the prototypes found so far. No entry is computed twice.
"""

import math
from typing import NamedTuple

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity.evaluator import Evaluator
from mrglvq.memory import check_memory
from mrglvq.training import scouting
from mrglvq.training.fitting import prepared
from mrglvq.training.problem import Problem
from mrglvq.training.search import Recipe, Tick, refine, search
from mrglvq.training.strata import draw, in_proportion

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
    n_objects: int, n_prototypes: int, max_evaluations: int | None, max_memory: int | None
) -> Shape:
    """Return the block that the budgets allow. Either one replaces the default."""
    limits = []
    if max_evaluations is not None:
        limits.append(checks.as_count(max_evaluations, "max_evaluations"))
    if max_memory is not None:
        limits.append(checks.as_count(max_memory, "max_memory") // _BYTES_PER_ENTRY)
    default = min(max(FULL_MATRIX_LIMIT**2, int(_SHARE * n_objects**2)), _CEILING)
    budget = min(*limits or [default], n_objects**2)
    columns = max(math.isqrt(budget // _ROWS_PER_CANDIDATE), budget // n_objects)
    columns = max(columns, min(_CANDIDATES_PER_PROTOTYPE * n_prototypes, math.isqrt(budget)))
    if columns < min(n_prototypes, n_objects):
        raise ValueError(
            f"A budget of {budget:,} dissimilarities is too small for {n_prototypes:,} prototypes. "
            f"It takes max_evaluations={n_prototypes**2} and "
            f"max_memory={_BYTES_PER_ENTRY * n_prototypes**2} at the very least."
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
    start : ndarray or None
        Columns to start the next search from.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        codes: Array,
        weight: Array,
        shape: Shape,
        recipe: Recipe,
        start: Array | None,
        generator: np.random.Generator,
    ) -> None:
        self.all_weights, self.is_whole = weight, shape.columns == len(codes)
        totals = np.bincount(codes, weight)
        needed = recipe.shares(np.bincount(codes[weight > 0]), totals)
        self.positions, self.typical = np.arange(len(codes)), weight > 0
        if shape.rows < len(codes):
            self.positions = draw(codes, weight > 0, shape.rows, generator, needed, start)
            sizes = np.bincount(codes[weight > 0])
            self.typical = in_proportion(codes[self.positions], sizes, generator.spawn(1)[0])
        self._codes, self._weight = codes[self.positions], weight[self.positions]
        self._weight *= (totals / np.bincount(self._codes, self._weight))[self._codes]
        self._evaluator, self._block = evaluator, np.zeros((len(self.positions), shape.columns))
        self._pool = np.empty(0, np.intp)
        first = None if start is None else np.searchsorted(self.positions, start)
        if self.is_whole:
            self._add(self.positions)
        else:
            size = max(int(_ROUNDS[0] * shape.columns), needed.sum())
            self._add(draw(self._codes, self._weight > 0, size, generator, needed, first))
        self.start = None if first is None else np.searchsorted(self._pool, first)
        if checks.looks_like_similarity(self._block[self._pool[:512], : len(self._pool[:512])]):
            raise ValueError(
                "The metric looks like a similarity: it is larger from an object to itself than "
                "to others. Return a dissimilarity, such as 1 minus the similarity."
            )

    @property
    def evaluations(self) -> int:
        """The number of dissimilarities computed so far."""
        return self._evaluator.evaluations

    def _add(self, rows: Array) -> None:
        out = self._block[:, len(self._pool) : len(self._pool) + len(rows)]
        self._evaluator.fill(out, self.positions, self.positions[rows])
        self._pool = np.append(self._pool, rows)
        self.problem = Problem.of(self._block, self._codes, self._weight, self._pool)

    def grow(self, recipe: Recipe, generator: np.random.Generator, tick: Tick) -> None:
        """Spend the rest of the budget on the most promising candidates, round by round."""
        result = None
        for share in _ROUNDS[1:]:
            room = int(share * self._block.shape[1]) - len(self._pool)
            if room <= 0:
                continue
            problem = prepared(self.problem, recipe)
            if result is None or recipe.search == "em":
                result = search(problem, recipe, generator, self.start, tick)
            else:
                result = refine(problem, recipe, result.prototypes, result.beta, tick)
            self.start = result.prototypes
            looks = scouting.LOOKS * self._block.shape[1]
            change_class = isinstance(recipe.size, int)
            self._add(scouting.promising(problem, result, change_class, room, looks, generator))
