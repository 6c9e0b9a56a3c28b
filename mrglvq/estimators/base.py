"""What every estimator does once it is fitted: it asks its model."""

from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from mrglvq import checks, security
from mrglvq.checks import Array
from mrglvq.dissimilarity import ids
from mrglvq.dissimilarity.frames import as_frame
from mrglvq.dissimilarity.source import Dissimilarities
from mrglvq.model.calibrating import calibrate
from mrglvq.model.fitted import Model
from mrglvq.model.reading import Caller
from mrglvq.security import Report, Thresholds, Verdicts
from mrglvq.security.calibration import FUZZINESS
from mrglvq.security.rejection import RejectLike

if TYPE_CHECKING:
    import pandas as pd


def view(path: str) -> Any:
    """Return an attribute that shows a part of the estimator's model."""
    return property(attrgetter(f"model_.{path}"))


def check_targets(y: Any, classes: Array) -> None:
    """Apply scikit-learn's conventions to labels that are otherwise valid."""
    if np.ndim(as_frame(y).values if hasattr(y, "shape") else np.asarray(y, object)) == 2:
        column_or_1d(classes[:, None], warn=True)
    if classes.dtype.kind == "f":
        check_classification_targets(classes.repeat(3))


class ModelEstimator(BaseEstimator):
    """An estimator whose whole fitted state is one model, in ``model_``."""

    model_: Model

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def fitted_model(self) -> Model:
        """Return ``model_``, or raise scikit-learn's error if there is none yet."""
        check_is_fitted(self)
        return self.model_

    def _forget(self) -> None:
        """Become unfitted, so that a fit that fails does not leave what looks like its model."""
        if hasattr(self, "model_"):
            del self.model_

    def _caller(self) -> Caller:
        return Caller("X", type(self).__name__, getattr(self, "n_jobs", None))

    def _read(self, X: Any) -> Dissimilarities:
        return self.fitted_model().read(X, self._caller())

    @property
    def n_features_in_(self) -> int:
        """The number of features, or for a matrix, of training objects."""
        takes = self.model_.input
        if (count := takes.n_objects if takes.metric is None else takes.n_features) is None:
            raise AttributeError("n_features_in_ is unknown for this model.")
        return count

    @property
    def feature_names_in_(self) -> Array:
        """The features' names, as text."""
        if (names := self.model_.input.feature_names) is None:
            raise AttributeError("The training data had no feature names.")
        return names.astype(str).astype(object)


class PrototypeClassifier(ClassifierMixin, ModelEstimator):
    """Prediction, security, rejection and explanation.

    Every method takes new objects as `X`: a matrix with a row per object and a column per
    training object or per prototype; or, if the classifier has a metric, the objects themselves.

    Attributes
    ----------
    model_ : Model
        The fitted model. The other attributes are views of it.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    prototype_labels_ : ndarray of shape (n_prototypes,)
        The label of each prototype.
    prototypes_ : ndarray, list or None
        The objects or vectors themselves; None for a precomputed matrix.
    fuzziness_ : float
        The fuzziness in use.
    radii_ : ndarray of shape (n_prototypes,) or None
        The typical dissimilarity inside each prototype's cell.
    cell_sizes_, cell_purities_ : ndarray of shape (n_prototypes,)
        How many training objects are nearest to each prototype, and the share with its label.
    held_out_ : Verdicts or None
        Verdicts from cross-validation, if anything called for it, or from `calibrate`.
    thresholds_ : Thresholds
        Those of `reject`; without a rule, a security of 0.7.
    """

    reject: RejectLike
    classes_: Array = view("prototypes.classes")
    prototype_labels_: Array = view("prototype_labels")
    prototypes_: Any = view("prototypes.objects")
    radii_: Array | None = view("radii")
    held_out_: Verdicts | None = view("held_out")
    thresholds_: Thresholds = view("thresholds")

    @property
    def fuzziness_(self) -> float:
        """The fuzziness in use."""
        return self.model_.fuzziness or FUZZINESS

    @property
    def cell_sizes_(self) -> Array:
        """How many training objects are nearest to each prototype."""
        return self.model_.summary()["cell_size"]

    @property
    def cell_purities_(self) -> Array:
        """The share of them that has the prototype's label."""
        return self.model_.summary()["purity"]

    def prototype_distances(self, X: Any) -> Array:
        """Return the dissimilarities to the prototypes.

        Parameters
        ----------
        X : matrix with n rows, or n objects
            The new objects.

        Returns
        -------
        ndarray of shape (n, n_prototypes)
        """
        return self._read(X).apply(np.array)

    def predict(self, X: Any) -> Array:
        """Return each object's label. This never rejects.

        Parameters
        ----------
        X : matrix with n rows, or n objects
            The new objects.

        Returns
        -------
        ndarray of shape (n,)
        """
        return self.fitted_model().labels(self._read(X))

    def predict_proba(self, X: Any) -> Array:
        """Return each object's fuzzy c-means memberships. They follow any class weights.

        Parameters
        ----------
        X : matrix with n rows, or n objects
            The new objects.

        Returns
        -------
        ndarray of shape (n, n_classes)
            Rows sum to 1, and the columns follow `classes_`.
        """
        return self.fitted_model().answer(self._read(X), self.model_.calibration.memberships)

    def label_security(self, X: Any) -> Array:
        """Return the chance that each object's label is right, whatever the class weights.

        Parameters
        ----------
        X : matrix with n rows, or n objects
            The new objects.

        Returns
        -------
        ndarray of shape (n,)
        """
        return self.fitted_model().answer(self._read(X), self.model_.calibration.security)

    def typicality(self, X: Any) -> Array:
        """Return how usual each object is for its nearest prototype.

        Parameters
        ----------
        X : matrix with n rows, or n objects
            The new objects.

        Returns
        -------
        ndarray of shape (n,)
            1 on the prototype, 0.5 at the usual distance, and near 0 far from everything.
        """
        return self.fitted_model().answer(self._read(X), self.model_.calibration.typicality)

    def verdicts(self, X: Any, y: ArrayLike | None = None) -> Verdicts:
        """Return label, nearest prototype, security and typicality in one pass.

        Parameters
        ----------
        X : matrix with n rows, or n objects
            The new objects.
        y : array-like of shape (n,), optional
            Their true labels, to mark the verdicts against.
        """
        verdicts = self.fitted_model().verdicts(self._read(X))
        return verdicts if y is None else verdicts.against(ids.aligned(y, X, "y"))

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the share of right labels.

        Parameters
        ----------
        X : matrix with n rows, or n objects
            The new objects.
        y, sample_weight : array-like of shape (n,)
            Their true labels and, optionally, weights. With ids, they are matched to `X`.
        """
        predicted, weight = self.predict(X), ids.aligned(sample_weight, X, "sample_weight")
        right = predicted == checks.as_truth(ids.aligned(y, X, "y"), predicted)
        if weight is not None:
            weight = checks.as_weights(weight, len(right), "sample_weight")
        return float(np.average(right, weights=weight))

    def thresholds(self, reject: RejectLike = None) -> Thresholds:
        """Return the security and the typicality below which a rule rejects.

        Parameters
        ----------
        reject : Reject, float or dict, optional
            The rule. By default it is the model's own, and the result is `thresholds_`.
        """
        return self.fitted_model().thresholds_for(reject)

    def rejected(self, X: Any, reject: RejectLike = None) -> Array:
        """Return whether each object is rejected.

        Parameters
        ----------
        X : matrix with n rows, or n objects
            The new objects.
        reject : Reject, float or dict, optional
            A rule in place of the model's own.

        Returns
        -------
        ndarray of bool, of shape (n,)
        """
        return self.thresholds(reject).rejects(self.verdicts(X))

    def predict_or_reject(self, X: Any, reject: RejectLike = None) -> Array:
        """Return each object's label, or None if it is rejected.

        Parameters
        ----------
        X, reject
            As in `rejected`.

        Returns
        -------
        ndarray of objects, of shape (n,)
        """
        verdicts = self.verdicts(X)
        labels = verdicts.label.astype(object)
        labels[self.thresholds(reject).rejects(verdicts)] = None
        return labels

    def predict_set(self, X: Any, error: float = 0.1, *, per_class: bool = False) -> Array:
        """Return the labels that cannot be ruled out. It needs `held_out_`.

        Parameters
        ----------
        X : matrix with n rows, or n objects
            The new objects.
        error : float
            The share of sets that may miss the true label. This is exact after `calibrate` on
            objects like the new ones, and approximate from cross-validation.
        per_class : bool
            Hold that share within each true class too.

        Returns
        -------
        ndarray of bool, of shape (n, n_classes)
            The columns follow `classes_`. A set may be empty.
        """
        return self.fitted_model().sets(self._read(X), error, per_class)

    def calibrate(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: Any = None
    ) -> Self:
        """From now on, take thresholds and sets from these objects, which training did not see.

        A model with no fuzziness or radii, such as one built by hand, gets them here too.

        Parameters
        ----------
        X : matrix with n rows, or n objects
            The objects.
        y, sample_weight, groups : array-like of shape (n,)
            Their true labels and, optionally, weights and subjects.

        Returns
        -------
        self
        """
        model = calibrate(self.fitted_model(), X, y, sample_weight, groups, self._caller())
        self.model_ = model.rejecting(self.reject)
        return self

    def security_report(self, X: Any, y: ArrayLike, reject: RejectLike = None) -> Report:
        """Measure accuracy, certainty and calibration, with and without rejection.

        Parameters
        ----------
        X, reject
            As in `rejected`.
        y : array-like of shape (n,)
            The true labels.
        """
        return security.report(self.verdicts(X, y), self.prototype_labels_, self.thresholds(reject))

    def explain(self, X: Any, reject: RejectLike = None) -> "pd.DataFrame":  # noqa: UP037
        """Return a table of why each object gets its label.

        Parameters
        ----------
        X, reject
            As in `rejected`.

        Returns
        -------
        pandas.DataFrame with n rows
            ``label``, ``security``, ``typicality``; the nearest ``prototype`` and its
            ``distance``; the nearest ``rival`` of another class, with ``rival_label`` and
            ``rival_distance``; the ``margin``, from 0 (a tie) to 1; ids where the training
            objects had them; and under a rule, ``rejected`` and the ``reason``.
        """
        import pandas as pd

        table = self.fitted_model().explain(self._read(X), reject)
        return pd.DataFrame(table, index=X.index if hasattr(X, "iloc") else as_frame(X).rows)

    def prototype_summary(self) -> "pd.DataFrame":  # noqa: UP037
        """Return a table of the prototypes.

        Returns
        -------
        pandas.DataFrame with a row per prototype
            Its position (and id) among the training objects, its ``label``, and the ``cell_size``
            and ``purity`` of the training objects that are nearest to it.
        """
        import pandas as pd

        return pd.DataFrame(self.fitted_model().summary())
