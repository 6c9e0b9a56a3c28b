"""The whole relational search: the penalty, the prototypes, and their weights."""

import numpy as np
from scipy.linalg import solve

from mrglvq.checks import Array
from mrglvq.model.rules import RelationalRule, Scale
from mrglvq.runtime.blas import one_blas_thread
from mrglvq.runtime.memory import check_memory
from mrglvq.runtime.threads import free_core, row_blocks
from mrglvq.search.problem import Problem
from mrglvq.search.recipe import Recipe, Result, Tick
from mrglvq.search.relational.features import Features, scale_of
from mrglvq.search.relational.penalty import best_penalty, indicators
from mrglvq.search.relational.selection import select
from mrglvq.search.relational.weights import fit_weights, weighted_gram
from mrglvq.search.strata import draw

#: Prototypes are chosen from this many candidates, or from this many for each if that is more.
_POOL, _POOL_PER_PROTOTYPE = 700, 2.5
#: The penalty is tuned on this many objects, with at least this many of each class that it takes.
_TUNING, _TUNING_PER_CLASS = 400, 16
#: Chosen columns need less of the penalty than all of them do, above all with many classes.
_WEIGHING = 0.2


def _penalty(problem: Problem, features: Features, generator: np.random.Generator) -> float:
    """Return the ridge penalty per column. Like a prior, it suits any number of objects."""
    codes = problem.row_class[features.rows]
    some = np.arange(len(codes))
    if len(some) > _TUNING:
        # Of many classes it takes a few, since thinning them all would leave nothing to learn.
        order = generator.permutation(codes.max() + 1)
        room = np.cumsum(np.minimum(np.bincount(codes)[order], _TUNING_PER_CLASS)) <= _TUNING
        some = draw(codes, np.isin(codes, order[room]), _TUNING, generator)
    weight, codes = features.weight[some], np.unique(codes[some], return_inverse=True)[1]
    groups = None if problem.groups is None else problem.groups[features.rows[some]]
    return best_penalty(features.table(some, merged=True), codes, weight, groups)


def _normal_equations(
    problem: Problem, features: Features, penalty: float, size: int, tick: Tick
) -> tuple[Array, Array]:
    """Return the Gram matrix and the targets by which to select `size` of the features."""
    codes, weight, width = (
        problem.row_class[features.rows],
        features.weight,
        features.means.shape[1],
    )
    targets = indicators(codes, weight, codes.max() + 1) * weight[:, None]
    gram, cross = np.zeros((width, width)), np.zeros((width, targets.shape[1]))
    for rows in row_blocks(len(codes), 1, 1024):
        Z = features.table(np.arange(rows.start, rows.stop), merged=True)
        gram += weighted_gram(Z, weight[rows])
        cross += Z.T @ targets[rows].astype(Z.dtype)
        tick()
    # Half of the target is what all columns together predict, which has less noise than labels.
    diagonal = np.einsum("ii->i", gram)
    diagonal += penalty * width
    cross -= penalty * width / 2 * solve(gram, cross, assume_a="pos", check_finite=False)
    diagonal -= penalty * (width - size)
    return gram, cross


def _weigh(problem: Problem, columns: Array, scale: Scale, penalty: float, tick: Tick) -> Result:
    features = Features(problem, columns, scale)
    X, rows = features.table(np.arange(len(features.rows)), merged=False), features.rows
    groups = None if problem.groups is None else problem.groups[rows]
    codes, total = problem.row_class[rows], _WEIGHING * penalty * 2 * len(columns)
    (slopes, constants), history = fit_weights(X, codes, features.weight, groups, total, tick)
    weights = -slopes.reshape(2, len(columns), -1) / features.spreads[:, :, None]
    rule = RelationalRule(scale, features.means, weights, -constants)
    return Result(problem, columns, history, penalty, rule)


def search(problem: Problem, recipe: Recipe, generator: np.random.Generator, tick: Tick) -> Result:
    """Choose and weigh prototypes, or only weigh the recipe's start."""
    rows, pool = np.flatnonzero(problem.weight), np.flatnonzero(problem.eligible)
    size, scale = min(int(recipe.size), len(pool)), scale_of(problem, rows, pool)
    width = min(max(_POOL, int(_POOL_PER_PROTOTYPE * size)), len(pool))
    check_memory(
        24 * width**2 + 96 * size**2 + 24 * len(rows) * (size + 2 * int(problem.row_class.max())),
        f"Weighing {size:,} prototypes on {len(rows):,} objects",
        "Ask for fewer prototypes.",
    )
    with free_core(), one_blas_thread():
        if recipe.start is not None and recipe.beta is not None:
            return _weigh(problem, recipe.start, scale, recipe.beta, tick)
        if width < len(pool):
            pinned = np.flatnonzero(problem.pinned)
            pool = draw(problem.column_class, problem.eligible, width, generator, including=pinned)
        features = Features(problem, pool, scale)
        penalty = _penalty(problem, features, generator)
        gram, cross = _normal_equations(problem, features, penalty, size, tick)
        columns = np.sort(
            pool[select(gram, cross, size, np.flatnonzero(problem.pinned[pool]), tick)]
        )
        return _weigh(problem, columns, scale, penalty, tick)
