"""Dealing objects into folds, so that copies of an object and groups stay together."""

from typing import NamedTuple

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array, Labels
from mrglvq.runtime.threads import row_blocks, spread
from mrglvq.search.problem import Problem


class Deck(NamedTuple):
    """The objects to deal. Each field has an entry per object.

    Attributes
    ----------
    weight : ndarray
        An object of weight 0 is in no fold.
    candidate : ndarray
        Whether it may be a prototype. Every class must keep such an object outside each fold.
    first : ndarray
        The first object that it is a copy of, or itself.
    order : ndarray
        A number that follows from its content, so that the folds do not depend on its position.
    """

    labels: Labels
    weight: Array
    candidate: Array
    first: Array
    order: Array
    groups: Array | None

    @classmethod
    def of_problem(cls, problem: Problem, classes: Array) -> Deck:
        """Describe the rows of a problem."""
        matrix, candidate = problem.matrix, np.zeros(len(problem.rows), bool)
        candidate[problem.column_row[problem.eligible]] = True
        mix = problem.weight[problem.column_row] / len(problem.rows)
        with np.errstate(over="ignore", invalid="ignore"):
            parts = row_blocks(len(matrix), len(mix), 1 << 16)
            sums = np.concatenate(
                spread(
                    lambda rows: np.einsum("ij,j->i", matrix[rows, : len(mix)], mix),
                    parts,
                    matrix.size,
                )
            )
            order = np.round(
                (sums - sums.min()) / (np.ptp(sums) or 1), 7
            )  # Rounding breaks no tie.
        labels, first = Labels(classes, problem.row_class), problem.first_copy
        return cls(labels, problem.weight, candidate, first, order, problem.groups)

    @classmethod
    def of_vectors(cls, X: Array, labels: Labels, groups: Array | None) -> Deck:
        """Describe feature vectors."""
        _, firsts, kind = np.unique(X, axis=0, return_index=True, return_inverse=True)
        return cls(labels, np.ones(len(X)), np.ones(len(X), bool), firsts[kind], kind, groups)

    def among(self, rows: Array) -> Deck:
        """Return the deck of only these rows."""
        weight = np.zeros(len(self.weight))
        weight[rows] = self.weight[rows]
        return self._replace(weight=weight, candidate=self.candidate & (weight > 0))

    def deal(self, n_folds: int, seed: int) -> list[Array]:
        """Return the rows of up to `n_folds` stratified folds."""
        generator = np.random.default_rng(seed)
        fold = (self._by_object if self.groups is None else self._by_group)(n_folds, generator)
        fold[self.weight == 0] = -1
        if fold.max() < 0:
            raise ValueError("Cross-validation needs a class with at least two different objects.")
        return [np.flatnonzero(fold == k) for k in np.unique(fold[fold >= 0])]

    def _by_object(self, n_folds: int, generator: np.random.Generator) -> Array:
        codes, first = self.labels.codes, self.first
        rows = np.unique(first[self.weight > 0])
        rows = generator.permutation(rows[np.argsort(self.order[rows], kind="stable")])
        stands_in = np.bincount(first, self.candidate, len(first)) > 0
        fold = np.full(len(first), -1)
        fold[rows[np.lexsort((~stands_in[rows], codes[rows]))]] = np.arange(len(rows)) % n_folds
        fold = fold[first]
        # A class whose candidates are all in one fold keeps one of them in training for good.
        for code in self._stranded(fold):
            fold[first == first[(self.candidate & (codes == code)).argmax()]] = -1
        return fold

    def _stranded(self, fold: Array) -> Array:
        """Return the classes whose candidates all lie in the same fold."""
        codes, folds = self.labels.codes[self.candidate], fold[self.candidate]
        low, high = np.full((2, len(self.labels.classes)), [[len(fold)], [-1]])
        np.minimum.at(low, codes, folds)
        np.maximum.at(high, codes, folds)
        return np.flatnonzero((low == high) & (low >= 0))

    def units(self) -> Array:
        """Return a code for each set of rows that belong together, as a group or as copies."""
        if self.groups is None:
            return self.first
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        groups = self.groups
        size = int(groups.max()) + 1
        links = coo_array((np.ones(len(groups)), (groups, groups[self.first])), (size, size))
        return np.unique(connected_components(links)[1][groups], return_inverse=True)[1]

    def _by_group(self, n_folds: int, generator: np.random.Generator) -> Array:
        units, codes = self.units(), self.labels.codes
        shares = np.zeros((units.max() + 1, len(self.labels.classes)))
        np.add.at(shares, (units, codes), self.weight / np.bincount(codes, self.weight)[codes])
        loads, fold = np.zeros((n_folds, shares.shape[1])), np.empty(len(shares), int)
        order = generator.permutation(len(shares))
        # Large groups go first, each to the fold that has least of its classes. Sizes are
        # compared coarsely, so that another seed gives other folds.
        sizes = np.round(np.log2(shares.sum(axis=1)[order] + 1e-12))
        for unit in order[np.argsort(-sizes, kind="stable")]:
            fold[unit] = (loads @ (shares[unit] + 1e-9)).argmin()
            loads[fold[unit]] += shares[unit]
        if len(stranded := self._stranded(fold[units])):
            raise ValueError(
                f"Whole groups cannot be held out and leave class "
                f"{checks.plain(self.labels.classes[stranded[0]])!r} in training: its objects are "
                "in one group, or in groups that share an object. Each class needs two groups."
            )
        return fold[units]


def can_hold_out(problem: Problem) -> bool:
    """Say whether there are clearly more different objects than classes."""
    rows = np.unique(problem.first_copy[problem.weight > 0])
    return len(rows) > int(problem.row_class.max()) + 2
