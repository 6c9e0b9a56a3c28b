"""The result of an evaluation, and how it prints."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from mrglvq.checks import Array
from mrglvq.evaluation.scores import Scores
from mrglvq.security import Report

#: With more classes than this, the confusion matrix is not printed.
_PRINTED_CLASSES = 15


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The result of `evaluate`. Print it.

    Attributes
    ----------
    accuracy, balanced_accuracy, roc_auc : float
        The classifier's own scores. Their intervals are in the first entry of `methods`.
    methods : dict of Scores
        By name: the classifier, our other method, and the baselines.
    classes, recall, precision : ndarray of shape (n_classes,)
        A class that was never predicted has a precision of NaN.
    confusion_matrix : ndarray of shape (n_classes, n_classes)
        True classes down and predicted ones across, summed over the repeats.
    report : Report
        On the pooled predictions, with certainties per predicted class. Each fold has chosen its
        thresholds without the objects that they are scored on; the report shows their median.
    notes : list of str
        What was left out, and why.
    predictions : dict of ndarray
        The columns of a table with a row per object and repeat: ``id``, ``repeat``, ``fold``,
        ``true_label``, ``label``, ``security`` and ``rejected``.
    chances : ndarray of shape (n_predictions, n_classes)
        Each class's chance, for the same rows.
    """

    n_folds: int
    repeats: int
    n_groups: int | None
    n_prototypes: int
    accuracy: float
    balanced_accuracy: float
    roc_auc: float
    nearest_neighbour_accuracy: float | None
    majority_accuracy: float
    methods: dict[str, Scores]
    classes: Array
    recall: Array
    precision: Array
    confusion_matrix: Array
    report: Report
    notes: list[str]
    predictions: dict[str, Array]
    chances: Array

    def figures(self) -> dict[str, Any]:
        """Return every attribute by name, except the two with a row per prediction."""
        return {field.name: getattr(self, field.name) for field in fields(self)[:-2]}

    def __repr__(self) -> str:
        title = f"{self.n_folds}-fold cross-validation"
        title += f", {self.repeats} times" * (self.repeats > 1)
        title += f", with each of {self.n_groups} groups held out whole" * bool(self.n_groups)
        lines = [
            f"{title}; 95% intervals",
            f"{'':<12}{'accuracy':<19}{'balanced accuracy':<19}{'ROC AUC':<19}dissimilarities",
        ]
        for name, (*estimates, cost) in self.methods.items():
            lines.append(f"{name:<12}{''.join(f'{e!s:<19}' for e in estimates)}{cost:>15.0f}")
        parts = "\n".join(lines + self.notes), self._by_class(), self.report.summary()
        return "\n\n".join(parts)

    def _by_class(self) -> str:
        is_shown, width = (
            len(self.classes) <= _PRINTED_CLASSES,
            len(str(self.confusion_matrix.max())) + 1,
        )
        names = max(*map(len, map(str, self.classes)), 5)
        lines = [f"{'class':<{names}}  recall  precision" + "  predicted as each class" * is_shown]
        for label, recall, precision, counts in zip(
            self.classes, self.recall, self.precision, self.confusion_matrix, strict=True
        ):
            shares = (
                f"{'-' if np.isnan(x) else f'{x:.3f}':>{w}}"
                for x, w in ((recall, 8), (precision, 11))
            )
            row = " " + "".join(f"{count:>{width}}" for count in counts) if is_shown else ""
            lines.append(f"{label!s:<{names}}{''.join(shares)}{row}")
        return "\n".join(lines)
