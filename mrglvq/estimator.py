"""The scikit-learn front."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from mrglvq import checks, decision, security
from mrglvq.checks import Array, Labels, Seed
from mrglvq.classifier import PrototypeClassifier, Rule, as_vectors, class_labels
from mrglvq.dissimilarity import ids
from mrglvq.dissimilarity.blocks import Blocks
from mrglvq.dissimilarity.evaluator import Evaluator
from mrglvq.dissimilarity.metric import (
    Batch,
    Metric,
    as_objects,
    check_histograms,
    fitted_options,
    take,
)
from mrglvq.model import MedianRelationalGLVQModel, prototype_blocks
from mrglvq.security import Verdicts
from mrglvq.security.calibration import Calibration
from mrglvq.training import fitting, options
from mrglvq.training.problem import Problem
from mrglvq.training.progress import Progress
from mrglvq.training.sampling import Sample, affordable_shape


class MRGLVQClassifier(PrototypeClassifier):
    """Classify by the nearest of a few training objects, chosen for accuracy.

    Parameters
    ----------
    n_prototypes : int or "auto", optional
        A total that the search shares out among the classes. "auto" takes the smallest size
        within one standard error of the best in cross-validation. The default is three per
        class or ``sqrt(m)`` (up to 100), whichever is more, but at most half the objects.
    prototypes_per_class : int or dict, optional
        Fixed shares, in place of `n_prototypes`. A smaller class gives all its objects.
    metric : str, callable or batch, default "precomputed"
        "precomputed" takes matrices whose rows are objects and whose columns are training
        objects. Otherwise a scipy or scikit-learn name, "kl", a function
        ``metric(object, prototype)`` on any objects, or the result of `mrglvq.batch`.
    metric_params : dict, optional
        Keyword arguments for the metric.
    search : {"swap", "em"}
        Any object may take any slot; or the published search of `MedianRelationalGLVQ.train`.
    loss : {"auto", "sigmoid", "likelihood"}
        "auto" is the sigmoid for the swap search and the likelihood for EM.
    beta : float, optional
        The sigmoid's steepness. By default 30, or more where margins are small.
    initial_prototypes : array-like of int, optional
        Indices to start from, in place of neural gas. They set the size too.
    n_init : int
        The number of searches, of which the best is kept.
    class_weight : dict or "balanced", optional
        Multiplies the sample weights.
    fuzziness : float or "auto"
        For memberships. "auto" fits it so that security is close to the chance of being right.
    squared : bool
        Whether the dissimilarities are squared distances. It affects security only.
    reject : Reject, float or dict, optional
        The rule for `rejected`, `predict_or_reject` and `explain`. A number is a threshold.
    hold_out : bool
        Keep cross-validated predictions, so that a target error can be chosen after `fit`.
    n_folds : int
        The number of folds, wherever cross-validation is needed.
    max_evaluations, max_memory : int, optional
        Budgets for a metric, in dissimilarities and in bytes. By default the whole matrix is
        computed for up to 4,000 objects, and a sample of it beyond.
    n_jobs : int, optional
        joblib workers for the metric and for restarts.
    verbose : bool, optional
        Whether long fits show progress. By default they do on a terminal.
    random_state : int or numpy.random.Generator, optional
        Fixes the model.

    Attributes
    ----------
    model_ : MedianRelationalGLVQModel
        The prototypes, as the Java-style front takes them. Its ``likelihoods`` are the
        objective after each move of the last stage.
    prototype_indices_ : ndarray of shape (n_prototypes,)
        Their positions among the training objects.
    prototype_ids_ : ndarray of shape (n_prototypes,) or None
        Their ids, if the training data had any.
    prototypes_ : ndarray, list or None
        The objects themselves, if there is a metric.
    size_curve_ : SizeCurve or None
        Sizes, accuracies and standard errors from ``n_prototypes="auto"``.
    folds_ : ndarray or None
        With `held_out_`, the fold of each training object (or sampled row); -1 for none.
    n_evaluations_ : int
        How many dissimilarities `fit` computed.

    See Also
    --------
    mrglvq.classifier.PrototypeClassifier : The other attributes, and the methods.

    Examples
    --------
    >>> words = ["tree", "free", "three", "band", "sand", "stand"]
    >>> differing = lambda word, prototype: len(set(word) ^ set(prototype))
    >>> clf = MRGLVQClassifier(2, metric=differing, random_state=0).fit(words, [0, 0, 0, 1, 1, 1])
    >>> clf.predict(["hand", "spree"])
    array([1, 0])
    """

    metric_params_: dict[str, Any]

    def __init__(
        self,
        n_prototypes: int | str | None = None,
        *,
        prototypes_per_class: int | Mapping[Any, int] | None = None,
        metric: str | Batch | Callable[..., Any] = "precomputed",
        metric_params: Mapping[str, Any] | None = None,
        search: str = "swap",
        loss: str = "auto",
        beta: float | None = None,
        initial_prototypes: ArrayLike | None = None,
        n_init: int = 1,
        class_weight: Mapping[Any, float] | str | None = None,
        fuzziness: float | str = "auto",
        squared: bool = False,
        reject: Rule = None,
        hold_out: bool = False,
        n_folds: int = 5,
        max_evaluations: int | None = None,
        max_memory: int | None = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.prototypes_per_class = prototypes_per_class
        self.metric = metric
        self.metric_params = metric_params
        self.search = search
        self.loss = loss
        self.beta = beta
        self.initial_prototypes = initial_prototypes
        self.n_init = n_init
        self.class_weight = class_weight
        self.fuzziness = fuzziness
        self.squared = squared
        self.reject = reject
        self.hold_out = hold_out
        self.n_folds = n_folds
        self.max_evaluations = max_evaluations
        self.max_memory = max_memory
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.positive_only = self.metric == "kl"
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        return tags

    @property
    def is_squared(self) -> bool:
        """Whether the distances are squared."""
        return self.squared

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Choose the prototypes.

        Parameters
        ----------
        X : array-like of shape (m, m), or m objects
            The dissimilarities, or whatever the metric takes.
        y : array-like of shape (m,)
            Labels. A Series is matched to a DataFrame's rows by id.
        sample_weight : array-like of shape (m,), optional
            An object of weight 0 is left out altogether.
        """
        self._forget()
        data = self._checked(X, reset=True)
        names = ids.square_ids(X, "X") if self.metric == "precomputed" else ids.row_ids(X)
        labels = class_labels(ids.aligned(y, X, names, "y"), len(data))
        weight = options.weights(
            labels, ids.aligned(sample_weight, X, names, "sample_weight"), self.class_weight
        )
        plan = options.Plan.from_parameters(vars(self), labels, weight)
        hold_out, generator = self._wants_held_out(), checks.as_generator(self.random_state)
        with Progress(self.verbose) as progress:
            if self.metric == "precomputed":
                self.metric_params_, self.n_evaluations_ = {}, 0
                source: Problem | Sample = self._problem(data, labels, weight)
            else:
                source = self._sample(data, labels, weight, plan, generator, progress)
            fit = plan.carry_out(source, generator, progress.moved)
            self.folds_: Array | None = None
            held_out = self._held_out(fit, labels, generator, progress) if hold_out else None
        objects = fit.positions, len(data)
        self._adopt(fit.result.model(fit.searched, labels.classes, names, objects))
        self.size_curve_, self.prototypes_ = fit.curve, None
        if isinstance(source, Sample):
            self.n_evaluations_ = source.evaluations
            self.prototypes_ = take(data, self.prototype_indices_)
        rows = np.flatnonzero(fit.typical)
        winners = decision.winners(fit.problem.columns(fit.result.prototypes))[rows]
        calibration = Calibration(self.model_.fuzziness, self.model_.radii)
        self._finish(calibration, winners, labels.classes[fit.problem.row_class[rows]], held_out)
        return self

    @classmethod
    def from_model(cls, model: MedianRelationalGLVQModel) -> Self:
        """Return a fitted estimator with the prototypes of a Java-style model.

        It has seen no training objects, so its cells are empty.
        """
        clf = cls()
        clf._adopt(model)
        clf.metric_params_, clf.n_evaluations_ = {}, 0
        clf.size_curve_ = clf.prototypes_ = clf.folds_ = None
        nobody = np.empty(0, np.intp)
        clf._finish(Calibration(model.fuzziness, model.radii), nobody, clf.classes_[nobody], None)
        return clf

    def _adopt(self, model: MedianRelationalGLVQModel) -> None:
        self.model_, self.classes_ = model, np.unique(model.prototype_labels)
        self.prototype_indices_, self.prototype_ids_ = model.prototype_indices, model.prototype_ids
        self.prototype_labels_ = model.prototype_labels

    def _checked(self, X: Any, reset: bool) -> Any:
        """Return the matrix to train on, or the objects as the metric takes them."""
        if self.metric == "precomputed":
            matrix = checks.as_square(X, "X")
            self.n_features_in_ = len(matrix)
            return matrix
        if not isinstance(self.metric, str):
            return as_objects(X)
        vectors = as_vectors(self, X, reset, allow_nan=self.metric == "nan_euclidean")
        if self.metric == "kl":
            check_histograms(vectors)
        return vectors

    def _problem(self, matrix: Array, labels: Labels, weight: Array) -> Problem:
        # scikit-learn's conformance check of class_weight trains every pairwise estimator on an
        # RBF kernel that has collapsed to the identity. That one similarity has to pass.
        excused = isinstance(self.class_weight, Mapping) and (
            matrix[0, 0] == 1 and 0 <= np.median(matrix[0]) < 1e-16
        )
        columns = np.arange(len(matrix)) if excused else None
        return Problem.of(matrix, labels.codes, weight, columns, "X")

    def _sample(
        self,
        objects: Any,
        labels: Labels,
        weight: Array,
        plan: options.Plan,
        generator: np.random.Generator,
        progress: Progress,
    ) -> Sample:
        counted = (
            objects[weight > 0] if isinstance(objects, np.ndarray) and not weight.all() else objects
        )
        self.metric_params_ = fitted_options(self.metric, self.metric_params, counted)
        recipe = plan.recipe_for(weight)
        shape = affordable_shape(
            len(objects), int(np.sum(recipe.size)), self.max_evaluations, self.max_memory
        )
        metric = Metric(self.metric, self.metric_params_)
        evaluator = Evaluator(
            metric, objects, objects, None, self.n_jobs, progress.expect(shape.rows * shape.columns)
        )
        return Sample(evaluator, labels.codes, weight, shape, recipe, plan.start, generator)

    def _held_out(
        self, fit: options.Fit, labels: Labels, generator: np.random.Generator, progress: Progress
    ) -> Verdicts:
        parts, rows, seed = [], [], int(generator.integers(2**63))
        for fold in fitting.cross_validate(
            fit.problem, fit.recipe, int(self.n_folds), seed, progress.moved
        ):
            calibration, typical = fold.result.calibration(fold.problem), fit.typical[fold.rows]
            rows.append(fold.rows[typical])
            verdicts = security.judge(
                fold.distances[typical], labels.classes[fold.codes],
                self._fuzziness_under(calibration), squared=self.squared, radii=calibration.radii,
                y=labels.classes[fit.problem.row_class[rows[-1]]],
            )  # fmt: skip
            parts.append(verdicts)
        self.folds_ = np.full(len(fit.problem.rows), -1)
        for number, held in enumerate(rows):
            self.folds_[held] = number
        return Verdicts.pooled(parts, rows)

    def _distances(self, X: Any) -> Blocks:
        if self.metric == "precomputed":
            return prototype_blocks(X, self.model_, "X", type(self).__name__)
        objects, metric = self._checked(X, reset=False), Metric(self.metric, self.metric_params_)
        evaluator = Evaluator(
            metric, objects, self.prototypes_, self.prototype_indices_, self.n_jobs
        )
        return evaluator.blocks()

    def _prototype_names(self) -> dict[str, Array]:
        named = {} if self.prototype_ids_ is None else {"_id": self.prototype_ids_}
        return {"": self.prototype_indices_, **named}
