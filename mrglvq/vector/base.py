"""What the vector classifiers share: checks, first prototypes, calibration and prediction."""

import warnings
from abc import abstractmethod
from collections.abc import Mapping
from copy import replace
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning

from mrglvq import checks
from mrglvq.checks import Array, Labels
from mrglvq.dissimilarity import ids
from mrglvq.dissimilarity.metric import Metric
from mrglvq.estimators.base import PrototypeClassifier, check_targets, view
from mrglvq.model.fitted import Model
from mrglvq.model.parts import Input, Prototypes
from mrglvq.runtime.blas import one_blas_thread
from mrglvq.runtime.threads import free_core
from mrglvq.search.neural_gas import relational_neural_gas
from mrglvq.security.calibration import Calibration
from mrglvq.security.decision import Decision
from mrglvq.security.fitting import Examples
from mrglvq.training import calibrating
from mrglvq.training.data import checked_objects
from mrglvq.training.settings import SecuritySettings, holds_out
from mrglvq.validation.folds import Deck
from mrglvq.validation.out_of_fold import OutOfFold
from mrglvq.vector.optimiser import Solution


def warn_unconverged(estimator: Any) -> None:
    """Say that `estimator` stopped at its limit."""
    warnings.warn(
        f"{type(estimator).__name__} did not converge in max_iter={estimator.max_iter} "
        "iterations. Raise max_iter or tol, or standardise the features.",
        ConvergenceWarning,
        stacklevel=3,
    )


def spread_out(X: Array, K: int, generator: np.random.Generator) -> Array:
    """Place `K` prototypes among the rows of `X`, by neural gas on a sample."""
    if K == 1:
        return np.asarray(X.mean(axis=0, keepdims=True))
    sample = X[generator.permutation(len(X))[: max(256, 6 * K)]]
    gas = relational_neural_gas(cdist(sample, sample), K, random_state=generator)
    return np.asarray(gas.coefficients @ sample)


def checked_vectors(X: Any) -> tuple[Array, Input, float]:
    """Return the vectors, what a model of them takes, and the unit in which to train."""
    vectors, takes = checked_objects(X, Metric("projected"))
    metric = Metric("projected").fitted(vectors)
    return vectors.astype(float, copy=False), replace(takes, metric=metric), metric.unit


@dataclass(eq=False, repr=False)
class VectorClassifier(SecuritySettings, PrototypeClassifier):
    """A classifier whose prototypes are free vectors, under a squared distance.

    Attributes
    ----------
    prototypes_ : ndarray of shape (n_prototypes, n_features)
        In the units of the training data.
    omega_ : ndarray or None
        The learned matrix, or one per prototype.
    loss_curve_ : ndarray of shape (n_iter_,)
        The mean cost after each iteration.
    converged_ : bool
        If False, `fit` also warned.
    """

    prototypes_per_class: int | Mapping[Any, int] = 1
    _: KW_ONLY
    max_iter: int = 1000
    tol: float = 1e-3

    loss_curve_ = view("record.history")
    n_iter_ = view("record.n_iterations")
    converged_ = view("record.converged")

    @property
    def omega_(self) -> Array | None:
        """The learned matrix, or one per prototype."""
        metric = self.model_.input.metric
        return None if metric is None else (metric.options or {}).get("omega")

    @abstractmethod
    def _train(self, X: Array, targets: Array, start: Prototypes, unit: float) -> Solution:
        """Improve the prototypes in `start`. They and `X` are centred, and divided by `unit`."""

    def _targets(self, y: Any, aligned: Any, n_objects: int) -> tuple[Labels, Array]:
        """Return the labels, and targets of shape (n_classes, n_objects)."""
        labels = checks.training_labels(aligned, n_objects, "y")
        check_targets(y, labels.classes)
        return labels, labels.codes == np.arange(len(labels.classes))[:, None]

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn the prototypes, and calibrate the model.

        Parameters
        ----------
        X : array-like of shape (m, n_features)
            The vectors.
        y : array-like of shape (m,)
            Their labels.
        groups : array-like of shape (m,), optional
            The subject of each object. A group stays together in all that is tuned or calibrated.

        Returns
        -------
        self
        """
        self._forget()
        checks.check_parameters(vars(self))
        vectors, takes, _ = checked_vectors(X)
        labels, targets = self._targets(y, ids.aligned(y, X, "y"), len(vectors))
        hold_out, generator = holds_out(self), checks.as_generator(self.random_state)
        model, decision = self._model(vectors, takes, labels, targets, generator)
        if not model.record.converged:
            warn_unconverged(self)
        calibrating.check_skill(Examples(decision, labels.codes, np.ones(len(vectors))))
        subjects = ids.group_codes(groups, X, len(vectors))
        if hold_out or subjects is not None:
            deck, seed = Deck.of_vectors(vectors, labels, subjects), int(generator.integers(2**63))

            def learner(rows: Array) -> tuple[Decision, Calibration]:
                rest = np.delete(np.arange(len(vectors)), rows)
                known = labels._replace(codes=labels.codes[rest]), targets[:, rest]
                fold, _ = self._model(vectors[rest], takes, *known, np.random.default_rng(seed))
                return _decide(fold, vectors[rows]), fold.calibration

            held = OutOfFold(deck.deal(int(self.n_folds), seed), learner)
            if subjects is not None and self.fuzziness == "auto":
                weights = deck.weight, np.ones(len(labels.classes))
                model = calibrating.on_held_out(model, held, labels.codes, *weights, None)
            model = replace(model, held_out=held.verdicts(*labels, deck.weight, deck.units()))
        self.model_ = model.rejecting(self.reject)
        return self

    def _model(
        self, X: Array, takes: Input, labels: Labels, targets: Array, generator: np.random.Generator
    ) -> tuple[Model, Decision]:
        """Return a calibrated model, and its decision on `X`."""
        assert takes.metric is not None
        shares = checks.as_shares(self.prototypes_per_class, labels, "prototypes_per_class")
        unit, codes = takes.metric.unit, np.repeat(np.arange(len(shares)), shares)
        centred = np.ascontiguousarray(X / unit)
        centred -= (centre := centred.mean(axis=0))
        # The products are small. Threads over blocks of objects do better than BLAS's own.
        with free_core(), one_blas_thread():
            W = [spread_out(centred[labels.codes == c], K, generator) for c, K in enumerate(shares)]
            start = Prototypes(labels.classes, codes, objects=np.vstack(W))
            (moved, *omega), history, converged = self._train(centred, targets, start, unit)
        metric = replace(takes.metric, options={"omega": omega[0]} if omega else {})
        prototypes = replace(start, objects=(moved + centre) * unit)
        model = Model(prototypes, input=replace(takes, metric=metric))
        decision = _decide(model, X)
        calibration = calibrating.calibrate(
            Calibration(None if isinstance(self.fuzziness, str) else float(self.fuzziness), True),
            lambda rows: model.decide(decision.distances[rows]),
            labels.codes,
            np.ones(len(X)),
            np.ones(len(shares)),
            len(codes),
        )
        record = calibrating.cells(decision, labels.codes, history)
        record = replace(record, n_iterations=len(history), converged=bool(converged))
        return replace(model, calibration=calibration, record=record), decision


def _decide(model: Model, vectors: Array) -> Decision:
    return model.decide(model.read(vectors).apply(np.asarray))
