"""The rules that turn dissimilarities to the prototypes into a decision."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.runtime.blas import one_blas_thread
from mrglvq.security.decision import Decision

#: Added before the logarithm, in units of the typical dissimilarity.
_OFFSET = 0.2
#: A prototype speaks for the classes that gain at least this share of what the best one does.
_SPEAKS = 0.5


@dataclass(frozen=True)
class NearestRule:
    """A class is as far away as its nearest prototype."""

    def decide(self, distances: Array, prototype_codes: Array) -> Decision:
        """Apply the rule to a block with a column per prototype."""
        return Decision(distances, prototype_codes)


class Scale(NamedTuple):
    """Brings dissimilarities to ``t = (d - low) / unit``, between 0 and `cap`."""

    low: float
    unit: float
    cap: float

    def terms(self, distances: Array, dtype: type = float) -> Array:
        """Return ``log(t + 0.2)`` and ``t``, with shape (n, 2, n_columns)."""
        terms: Array = np.empty((len(distances), 2, distances.shape[1]), dtype)
        shifted = np.clip(distances, self.low, self.low + self.cap * self.unit, dtype=float)
        shifted -= self.low
        np.divide(shifted, self.unit, out=terms[:, 1], casting="same_kind")
        np.log(terms[:, 1] + _OFFSET, out=terms[:, 0])
        return terms


@dataclass(frozen=True, eq=False)
class RelationalRule:
    """The logarithm of a class's distance is a weighted sum of two terms per prototype.

    Attributes
    ----------
    means : ndarray of shape (2, n_prototypes)
        The terms of the average training object, which are subtracted.
    weights : ndarray of shape (2, n_prototypes, n_classes)
        What each term adds to each class.
    constants : ndarray of shape (n_classes,)
        The logarithms for the average training object.
    """

    scale: Scale
    means: Array
    weights: Array
    constants: Array

    def decide(self, distances: Array, prototype_codes: Array) -> RelationalDecision:
        """Apply the rule to a block with a column per prototype."""
        return RelationalDecision(distances, prototype_codes, self)

    def speaks_for(self) -> list[Array]:
        """Return, per prototype, the classes that an object's nearness to it helps most."""
        nearness = self.scale.terms(np.full((1, 1), self.scale.low))[0] - self.means
        gains = -np.einsum("tk,tkc->kc", nearness, self.weights)
        gains -= gains.mean(axis=1, keepdims=True)
        return [np.argsort(-row)[: np.count_nonzero(row > _SPEAKS * row.max())] for row in gains]


class RelationalDecision(Decision):
    """The class with the smallest distance wins, and the first on a tie."""

    is_in_units = False

    def __init__(self, distances: Array, prototype_codes: Array, rule: RelationalRule) -> None:
        super().__init__(distances, prototype_codes)
        self._rule = rule

    @cached_property
    def _terms(self) -> Array:
        terms = self._rule.scale.terms(self.distances)
        terms -= self._rule.means
        return terms

    @cached_property
    def logarithms(self) -> Array:
        """Those of the class distances."""
        with one_blas_thread():
            sums = np.tensordot(self._terms, self._rule.weights)
        return np.asarray(sums + self._rule.constants)

    @cached_property
    def class_distances(self) -> Array:
        """A column per class, in units of the winner's."""
        above = self.logarithms - self.logarithms[self.rows, self.code, None]
        return np.asarray(np.exp(np.minimum(above, 700)))

    @cached_property
    def code(self) -> Array:
        """The predicted class."""
        return np.asarray(self.logarithms.argmin(axis=1))

    @cached_property
    def rival(self) -> Array:
        """The second best class."""
        others = self.logarithms.copy()
        others[self.rows, self.code] = np.inf
        return np.asarray(others.argmin(axis=1))

    @cached_property
    def contributions(self) -> Array:
        """A column per prototype: its push for the predicted class, against the rival."""
        by_class = np.ascontiguousarray(self._rule.weights.transpose(2, 0, 1))
        return np.einsum("ntk,ntk->nk", self._terms, by_class[self.rival] - by_class[self.code])  # type: ignore[no-any-return]

    def explanation(self) -> dict[str, Array]:
        """Return the columns of `explain` that depend on the rule, with prototypes by position."""
        logarithms, constants, pushes = self.logarithms, self._rule.constants, self.contributions
        return {
            "prototype": self.winner,
            "distance": self.winner_distance,
            "rival_label": self.rival,
            "margin": logarithms[self.rows, self.rival] - logarithms[self.rows, self.code],
            "constant": constants[self.rival] - constants[self.code],
            "strongest_for": pushes.argmax(axis=1),
            "push_for": pushes.max(axis=1),
            "strongest_against": pushes.argmin(axis=1),
            "push_against": pushes.min(axis=1),
        }


type Rule = NearestRule | RelationalRule
