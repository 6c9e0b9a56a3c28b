"""Making the training objects stand in better for new ones. Used with the sigmoid loss."""

from dataclasses import replace

import numpy as np

from mrglvq.checks import Array
from mrglvq.dissimilarity.diagnosis import repeated_rows
from mrglvq.dissimilarity.matrix import take_block
from mrglvq.training.problem import Problem

#: How many classmates are asked for a typical dissimilarity, and which quantile it is.
_CLASSMATES, _QUANTILE = 48, 0.25


def without_duplicates(problem: Problem) -> Problem:
    """Give the weight of objects with the same label and the same row to the first of them."""
    weight = problem.weight.copy()
    for row, first in repeated_rows(problem.matrix, problem.row_class, np.flatnonzero(weight)):
        weight[first], weight[row] = weight[first] + weight[row], 0
    return problem.weighted(weight)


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


def in_tie_order(problem: Problem, prototypes: Array) -> Array:
    """Order prototypes so that those that are more often right in a tie win it."""
    prototypes = prototypes[np.argsort(problem.column_class[prototypes], kind="stable")]
    distances = problem.columns(prototypes)
    nearest = distances == distances.min(axis=1, keepdims=True)
    ties = np.flatnonzero(nearest.sum(axis=1) > 1)
    stake = nearest[ties] * problem.weight[ties, None]
    right = stake * (problem.row_class[ties, None] == problem.column_class[prototypes])
    record = (right.sum(axis=0) + 0.5) / (stake.sum(axis=0) + 1)
    return prototypes[np.argsort(-record, kind="stable")]
