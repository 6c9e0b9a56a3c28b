"""The data of an evaluation, and our own classifiers as they run on one fold of it."""

from copy import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from mrglvq.checks import Array
from mrglvq.dissimilarity.metric import Metric, Pairs
from mrglvq.dissimilarity.objects import take
from mrglvq.dissimilarity.source import Computed
from mrglvq.estimators.base import PrototypeClassifier
from mrglvq.estimators.median import MRGLVQClassifier
from mrglvq.estimators.relational import RelationalClassifier
from mrglvq.estimators.selecting import SelectingClassifier
from mrglvq.model.fitted import Model
from mrglvq.runtime.progress import Progress
from mrglvq.search.problem import BANNED, Problem
from mrglvq.search.sampling import affordable_shape
from mrglvq.security.decision import Decision
from mrglvq.training import fit
from mrglvq.training.data import TrainingSet
from mrglvq.training.posed import Posed
from mrglvq.validation.folds import Deck

#: Where the matrix is not computed, copies are recognised by this many columns.
_LANDMARKS = 32
_SHARED = "metric", "metric_params", "class_weight", "n_folds", "max_evaluations", "max_memory"


def contenders(clf: PrototypeClassifier) -> dict[str, Any]:
    """Return `clf` by name, followed by our methods that it is not, under the same metric."""
    if not isinstance(clf, PrototypeClassifier):
        raise TypeError(f"evaluate takes a classifier of mrglvq, not a {type(clf).__name__}.")
    given = {"metric": "euclidean", **clf.get_params(deep=False)}
    shared = {
        name: given[name]
        for name in (*_SHARED, "n_jobs", "random_state", "similarity", "symmetric")
        if name in given
    }
    ours = {"median": MRGLVQClassifier, "relational": RelationalClassifier}
    name = next((name for name, kind in ours.items() if isinstance(clf, kind)), type(clf).__name__)
    return {name: clone(clf)} | {
        other: kind(**shared) for other, kind in ours.items() if other != name
    }


class Study(NamedTuple):
    """Checked data; the same as a matrix, if the budget allows one; and the deck to deal."""

    data: TrainingSet
    as_matrix: TrainingSet | None
    deck: Deck

    @classmethod
    def of(cls, settings: SelectingClassifier, data: TrainingSet) -> Study:
        """Compute the dissimilarities, once."""
        m, metric, as_matrix = len(data.values), data.input.metric, data
        if metric is not None:
            is_whole = (
                affordable_shape(m, 1, settings.max_evaluations, settings.max_memory, 1).columns
                == m
            )
            columns = (
                np.arange(m) if is_whole else np.flatnonzero(data.weight)[:: -(-m // _LANDMARKS)]
            )
            block = _compute(settings, data, metric, columns)
            if not is_whole:
                problem = Problem.of(block, data.labels.codes, data.weight, columns)
                deck = Deck.of_problem(replace(problem, groups=data.groups), data.labels.classes)
                is_free = True if data.roles is None else data.roles != BANNED
                return cls(data, None, deck._replace(candidate=(data.weight > 0) & is_free))
            as_matrix = data._replace(values=block, input=replace(data.input, metric=None))
        problem = Posed.of_matrix(as_matrix).problem
        return cls(data, as_matrix, Deck.of_problem(problem, data.labels.classes))

    def run(self, clf: Any, train: Array, test: Array) -> tuple[Model, Decision]:
        """Fit on some rows, and decide on others."""
        if not isinstance(clf, SelectingClassifier):
            labels, groups, vectors = self.data.labels, self.data.groups, self.data.values
            known = labels.classes[labels.codes[train]], None if groups is None else groups[train]
            model = clone(clf).fit(vectors[train], *known).model_
            return model, model.decide(model.read(vectors[test]).apply(np.asarray))
        data, weight = self.as_matrix or self.data, np.zeros(len(self.data.values))
        weight[train] = 1  # No part of the matrix is copied: the other rows only have no weight.
        data = data._replace(sample_weight=weight).weighted(None, None, clf.class_weight)
        model = fit.train(_for_fold(clf), data)
        if self.as_matrix is not None:
            return model, model.decide(data.values[np.ix_(test, model.prototype_indices)])
        source = replace(model, input=replace(model.input, feature_names=None)).read(
            take(data.values, test)
        )
        return model, model.decide(source.apply(np.asarray))


def _compute(
    settings: SelectingClassifier, data: TrainingSet, metric: Metric, columns: Array
) -> Array:
    source, rows = (
        Computed(Pairs(metric, data.values, data.values), settings.n_jobs),
        np.arange(len(data.values)),
    )
    with Progress(settings.verbose) as progress:
        out = np.empty((len(rows), len(columns)))
        return source.fill(out, rows, columns, progress.expect(out.size))


def _for_fold(clf: SelectingClassifier) -> SelectingClassifier:
    """Return settings without starting prototypes, which a test object may have helped find."""
    settings: SelectingClassifier = clone(clf)
    if (start := getattr(clf, "initial_prototypes", None)) is not None:
        is_sized = getattr(clf, "prototypes_per_class", None) is not None
        settings.set_params(initial_prototypes=None, n_prototypes=None if is_sized else len(start))
    return settings
