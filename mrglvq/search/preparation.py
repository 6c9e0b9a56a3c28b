"""Making the training objects stand in better for new ones. The published search does not."""

from copy import replace

import numpy as np

from mrglvq.dissimilarity.matrix import take_block
from mrglvq.search.problem import BANNED, PINNED, Problem
from mrglvq.search.recipe import Recipe

#: How many classmates are asked for a typical dissimilarity, and which quantile it is.
_CLASSMATES, _QUANTILE = 48, 0.25


def without_duplicates(problem: Problem) -> Problem:
    """Give the weight of objects with the same label and the same row to the first of them."""
    rows, first = np.flatnonzero(problem.weight), problem.first_copy
    if (first[rows] == rows).all():
        return problem
    roles = np.zeros(len(first), int) if problem.roles is None else problem.roles
    rows = rows[np.argsort(roles[rows] == BANNED, kind="stable")]  # A banned copy comes last.
    keys = first[rows] * (problem.row_class.max() + 1) + problem.row_class[rows]
    keys = np.where(roles[rows] == PINNED, -1 - rows, keys)
    _, leaders, kind = np.unique(keys, return_index=True, return_inverse=True)
    return problem.weighted(np.bincount(rows[leaders][kind], problem.weight[rows], len(first)))


def without_self_matches(problem: Problem) -> Problem:
    """Replace each object's distance to itself by one to a fairly near classmate.

    A prototype always classifies itself correctly, which says nothing about new objects. Left
    in, that free point draws prototypes to outliers.
    """
    own = problem.self_distance.copy()
    for code in range(problem.row_class.max() + 1):
        members = np.flatnonzero((problem.column_class == code) & problem.eligible)
        if len(members) < 2:
            continue
        step = -(-len(members) // _CLASSMATES)
        mates = members[::step]
        block = take_block(problem.matrix, problem.column_row[members], mates, problem.extent.scale)
        block[np.arange(0, len(members), step), np.arange(len(mates))] = np.inf
        own[members] = np.sort(block, axis=1)[:, int((len(mates) - 1) * _QUANTILE)]
    return replace(problem, self_distance=own)


def prepared(problem: Problem, recipe: Recipe) -> Problem:
    """Return the problem that `recipe` is run on."""
    if recipe.loss == "likelihood":
        return problem
    # Rows of a sample can be equal by chance, and the user's own start is taken as it is.
    if (recipe.start is None or recipe.search == "relational") and len(problem.column_row) == len(
        problem.rows
    ):
        problem = without_duplicates(problem)
    return without_self_matches(problem) if recipe.loss == "sigmoid" else problem
