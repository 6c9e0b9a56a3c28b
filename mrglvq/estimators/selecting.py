"""What the classifiers share whose prototypes are training objects."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.utils import Tags

from mrglvq.checks import Array
from mrglvq.estimators.base import PrototypeClassifier, check_targets, view
from mrglvq.model.parts import SizeCurve
from mrglvq.training.fit import train, training_set
from mrglvq.training.settings import Settings


class SelectingClassifier(Settings, PrototypeClassifier):
    """A classifier that selects a few training objects, and needs the dissimilarities to them.

    Attributes
    ----------
    prototype_indices_ : ndarray of shape (n_prototypes,)
        The prototypes' positions among the training objects.
    prototype_ids_ : ndarray of shape (n_prototypes,) or None
        Their ids, if the training data had any.
    size_curve_ : SizeCurve or None
        Sizes, accuracies and standard errors from ``n_prototypes="auto"``.
    folds_ : ndarray or None
        With `held_out_`, the fold of each training object (or sampled row); -1 for none.
    n_evaluations_ : int
        How many dissimilarities `fit` computed.

    See Also
    --------
    mrglvq.estimators.base.PrototypeClassifier : The other attributes, and the methods.
    """

    prototype_indices_: Array = view("prototype_indices")
    prototype_ids_: Array | None = view("prototype_ids")
    size_curve_: SizeCurve | None = view("record.size_curve")
    folds_: Array | None = view("record.folds")
    n_evaluations_: int = view("record.n_evaluations")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.positive_only = self.metric == "kl"
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        return tags

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Choose the prototypes, and calibrate the model.

        Parameters
        ----------
        X : array-like of shape (m, m), or m objects
            The dissimilarities, or whatever the metric takes.
        y : array-like of shape (m,)
            Labels. With ids on both sides, they are matched to `X` by them.
        sample_weight : array-like of shape (m,), optional
            How much each object counts, also in security and thresholds. An object of weight 0
            is left out altogether.
        groups : array-like of shape (m,), optional
            The subject of each object. A group stays together in all that is tuned or calibrated.

        Returns
        -------
        self
        """
        self._forget()
        data = training_set(self, X, y, sample_weight, groups)
        check_targets(y, data.labels.classes)
        self.model_ = train(self, data)
        return self
