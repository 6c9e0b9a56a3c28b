"""Cross-validating on a matrix, beside the two baselines that need no training."""

from dataclasses import dataclass

import numpy as np

from mrglvq import checks, security
from mrglvq.checks import Array
from mrglvq.estimators.median import MRGLVQClassifier
from mrglvq.security import Report
from mrglvq.security.calibration import Calibration
from mrglvq.security.decision import Decision
from mrglvq.validation.out_of_fold import OutOfFold


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Accuracies on the same folds, and the security report on the pooled predictions.

    Every fold has its own prototypes, so the report's certainties are per predicted class.
    """

    n_folds: int
    n_prototypes: int
    accuracy: float
    nearest_neighbour_accuracy: float
    majority_accuracy: float
    report: Report

    def __repr__(self) -> str:
        return (
            f"Accuracy in {self.n_folds}-fold cross-validation\n"
            f"{f'{self.n_prototypes} prototypes':<20}{self.accuracy:.3f}\n"
            f"{'1-NN':<20}{self.nearest_neighbour_accuracy:.3f}\n"
            f"{'majority class':<20}{self.majority_accuracy:.3f}\n\n"
            f"{self.report.summary()}\n\n{self.report.table('class')}"
        )


def evaluate(clf: MRGLVQClassifier, D: Array, y: Array) -> Evaluation:
    """Fit `clf` on all of `D`, with held-out predictions, and measure those."""
    held_out = clf.set_params(hold_out=True).fit(D, y).held_out_
    assert held_out is not None
    assert held_out.correct is not None
    assert clf.folds_ is not None
    folds, codes = clf.folds_, checks.encode_labels(y).codes
    D = -D if clf.similarity else D

    def nearest(rows: Array) -> tuple[Decision, Calibration]:
        rest = np.delete(np.arange(len(D)), rows)
        return Decision(D[np.ix_(rows, rest)], codes[rest]), Calibration()

    def largest(rows: Array) -> tuple[Decision, Calibration]:
        sizes = np.bincount(np.delete(codes, rows))
        return Decision(np.tile(-sizes, (len(rows), 1)), np.arange(len(sizes))), Calibration()

    parts = [np.flatnonzero(folds == fold) for fold in range(folds.max() + 1)]
    neighbour, majority = (
        OutOfFold(parts, f).code == codes[folds >= 0] for f in (nearest, largest)
    )
    by_class = security.Verdicts(
        **vars(held_out) | {"winner": np.searchsorted(clf.classes_, held_out.label)}
    )
    return Evaluation(
        int(folds.max() + 1),
        len(clf.prototype_labels_),
        float(held_out.correct.mean()),
        float(neighbour.mean()),
        float(majority.mean()),
        security.report(by_class, clf.classes_, clf.thresholds_),
    )
