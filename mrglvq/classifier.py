"""What every nearest-prototype estimator does once it is fitted."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from mrglvq import checks, decision, security
from mrglvq.checks import Array, Labels
from mrglvq.dissimilarity import ids
from mrglvq.dissimilarity.blocks import Blocks
from mrglvq.model import predicted_labels
from mrglvq.security import Reject, Report, Thresholds, Verdicts
from mrglvq.security.calibration import Calibration
from mrglvq.security.membership import FUZZINESS, NegativeDistanceError
from mrglvq.security.rejection import THRESHOLD, as_rule
from mrglvq.security.report import mean_by_group
from mrglvq.threads import row_blocks

if TYPE_CHECKING:
    import pandas as pd

Rule = Reject | float | Mapping[Any, float] | None


def as_vectors(estimator: BaseEstimator, X: Any, reset: bool, allow_nan: bool = False) -> Array:
    """Check feature vectors, and their number and names against those seen in `fit`."""
    vectors: Array = validate_data(
        estimator, X if checks.is_pandas(X, "DataFrame") else checks.as_numbers(X, "X"),
        reset=reset, ensure_all_finite=False,
    )  # fmt: skip
    for rows in row_blocks(*vectors.shape):
        block = vectors[rows]
        checks.check_finite(
            np.where(np.isnan(block), 0, block) if allow_nan else block, "X", rows.start
        )
    return vectors


def class_labels(y: Any, n_objects: int) -> Labels:
    """Check labels as the Java-style front does, and also by scikit-learn's conventions."""
    flat = checks.as_labels(y, "y")
    if np.asarray(y).ndim == 2:
        column_or_1d(flat[:, None], warn=True)
    if flat.dtype.kind in "fc":
        check_classification_targets(np.unique(flat).repeat(3))
    return checks.training_labels(flat, n_objects, "y")


class PrototypeClassifier(ClassifierMixin, BaseEstimator):
    """Prediction, security, rejection and explanation, from distances to prototypes.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    prototype_labels_ : ndarray of shape (n_prototypes,)
        The label of each prototype.
    fuzziness_ : float
        The fuzziness in use.
    radii_ : ndarray of shape (n_prototypes,) or None
        The typical distance inside each cell. None after negative dissimilarities.
    cell_sizes_, cell_purities_ : ndarray of shape (n_prototypes,)
        How many training objects each prototype wins, and the share with its label.
    held_out_ : Verdicts or None
        Cross-validated verdicts on the training objects, if `reject` or `hold_out` asked for them.
    thresholds_ : Thresholds
        What `reject` comes to; without a rule, a security of 0.7.
    """

    fuzziness: float | str
    reject: Rule
    hold_out: bool
    n_folds: int
    classes_: Array
    prototype_labels_: Array

    @property
    @abstractmethod
    def is_squared(self) -> bool:
        """Whether the distances are squared."""

    @abstractmethod
    def _distances(self, X: Any) -> Blocks:
        """Return the distances from `X` to the prototypes."""

    def _prototype_names(self) -> dict[str, Array]:
        """Return what identifies each prototype, by the suffix of its column in a table."""
        return {"": np.arange(len(self.prototype_labels_))}

    def _forget(self) -> None:
        """Become unfitted, so that a fit that fails does not leave what looks like a model."""
        if hasattr(self, "prototype_labels_"):
            del self.prototype_labels_

    def _wants_held_out(self) -> bool:
        """Check the parameters on security, and say whether they call for cross-validation."""
        if not (isinstance(self.fuzziness, str) and self.fuzziness == "auto"):
            checks.as_real(self.fuzziness, 'fuzziness, unless it is "auto",', above=1)
        checks.as_count(self.n_folds, "n_folds", least=2)
        return (self.reject is not None and as_rule(self.reject).needs_held_out) or self.hold_out

    def _fuzziness_under(self, calibration: Calibration) -> float:
        if not isinstance(self.fuzziness, str):
            return float(self.fuzziness)
        if calibration.fuzziness is None:
            return FUZZINESS
        return (calibration.fuzziness + 1) / 2 if self.is_squared else calibration.fuzziness

    def _finish(
        self, calibration: Calibration, winners: Array, labels: Array, held_out: Verdicts | None
    ) -> None:
        """Set the attributes above, given each training object's winner and true label."""
        n_prototypes = len(self.prototype_labels_)
        self.fuzziness_, self.radii_ = self._fuzziness_under(calibration), calibration.radii
        self.cell_sizes_ = np.bincount(winners, minlength=n_prototypes)
        right = self.prototype_labels_[winners] == labels
        self.cell_purities_ = mean_by_group(winners, right, n_prototypes)
        self.held_out_ = held_out
        self.thresholds_ = self.thresholds(THRESHOLD if self.reject is None else self.reject)

    def _blocks(self, X: Any) -> Blocks:
        check_is_fitted(self, "prototype_labels_")
        return self._distances(X)

    def prototype_distances(self, X: Any) -> Array:
        """Return the distances to the prototypes, with shape (n, n_prototypes)."""
        return self._blocks(X).map(np.array)

    def predict(self, X: Any) -> Array:
        """Return the label of each object's nearest prototype. This never rejects."""
        return predicted_labels(self._blocks(X), self.prototype_labels_)

    def predict_proba(self, X: Any) -> Array:
        """Return fuzzy c-means memberships, with a column for each of `classes_`."""
        blocks = self._blocks(X)
        return security.memberships(
            blocks, self.prototype_labels_, self.fuzziness_, squared=self.is_squared
        )

    def label_security(self, X: Any) -> Array:
        """Return each object's membership of its predicted class."""
        blocks = self._blocks(X)
        return security.label_security(
            blocks, self.prototype_labels_, self.fuzziness_, squared=self.is_squared
        )

    def typicality(self, X: Any) -> Array:
        """Return how usual each object is for its prototype: near 0 is far from everything."""
        return self.verdicts(X).typicality

    def verdicts(self, X: Any, y: ArrayLike | None = None) -> Verdicts:
        """Return label, security and typicality at once, marked against `y` if it is given."""
        return self._judge(self._blocks(X), ids.aligned(y, X, ids.row_ids(X), "y"))

    def _judge(self, distances: Array | Blocks, y: ArrayLike | None = None) -> Verdicts:
        return security.judge(
            distances, self.prototype_labels_, self.fuzziness_, squared=self.is_squared,
            radii=self.radii_, y=y,
        )  # fmt: skip

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy. Labels with ids are matched to `X` by them."""
        y, weight = (ids.aligned(values, X, ids.row_ids(X), "y") for values in (y, sample_weight))
        return float(super().score(X, y, weight))

    def thresholds(self, reject: Rule = None) -> Thresholds:
        """Return what a rule comes to for this model. By default, that is `thresholds_`."""
        check_is_fitted(self, "prototype_labels_")
        if reject is None:
            return self.thresholds_
        return as_rule(reject).thresholds(self.held_out_, self.classes_)

    def rejected(self, X: Any, reject: Rule = None) -> Array:
        """Return whether each object is rejected, under `reject` or the model's own rule."""
        return self.thresholds(reject).rejects(self.verdicts(X))

    def predict_or_reject(self, X: Any, reject: Rule = None) -> Array:
        """Return an object array of labels, with None for each rejected object."""
        verdicts = self.verdicts(X)
        labels = verdicts.label.astype(object)
        labels[self.thresholds(reject).rejects(verdicts)] = None
        return labels

    def security_report(self, X: Any, y: ArrayLike, reject: Rule = None) -> Report:
        """Measure accuracy, certainty and calibration, with and without rejection."""
        return security.report(self.verdicts(X, y), self.prototype_labels_, self.thresholds(reject))

    def explain(self, X: Any, reject: Rule = None) -> "pd.DataFrame":
        """Return a table of why each object gets its label.

        Returns
        -------
        pandas.DataFrame
            ``label``, ``security``, ``typicality``; the winning ``prototype`` and its
            ``distance``; the nearest ``rival`` of another class, with ``rival_label`` and
            ``rival_distance``; the ``margin``, from 0 (a tie) to 1; ids where the training
            objects had them; and under a rule, ``rejected`` and the ``reason``. Security and
            typicality are NaN where dissimilarities are negative.
        """
        import pandas as pd

        blocks, labels = self._blocks(X), self.prototype_labels_
        codes = checks.encode_labels(labels).codes
        ruled = reject is not None or self.reject is not None

        def describe(distances: Array) -> Array:
            try:
                verdicts = self._judge(distances)
                trust = verdicts.security, verdicts.typicality
            except NegativeDistanceError:
                if ruled:
                    raise
                trust = (np.full(len(distances), np.nan),) * 2
            return np.column_stack([*decision.contest(distances, codes), *trust])

        winner, rival, near, far, secure, typical = blocks.map(describe).T
        contest = decision.Contest(winner.astype(np.intp), rival.astype(np.intp), near, far)
        names = self._prototype_names().items()
        table = {"label": labels[contest.winner], "security": secure, "typicality": typical}
        table |= {f"prototype{suffix}": values[contest.winner] for suffix, values in names}
        table |= {"distance": near, "rival_label": labels[contest.rival]}
        table |= {f"rival{suffix}": values[contest.rival] for suffix, values in names}
        table |= {"rival_distance": far, "margin": contest.confidence}
        if ruled:
            reasons = self.thresholds(reject).reasons(
                Verdicts(table["label"], contest.winner, secure, typical)
            )
            table |= {"rejected": reasons != "", "reason": reasons}
        return pd.DataFrame(table, index=X.index if hasattr(X, "iloc") else None)

    def prototype_summary(self) -> "pd.DataFrame":
        """Return each prototype's label, and the size and purity of its cell in training."""
        import pandas as pd

        check_is_fitted(self, "prototype_labels_")
        table = {f"prototype{suffix}": values for suffix, values in self._prototype_names().items()}
        table |= {"label": self.prototype_labels_, "cell_size": self.cell_sizes_}
        return pd.DataFrame(table | {"purity": self.cell_purities_})
