"""Calibration and rejection on the real sets, pooling each set's held-out predictions."""

import warnings

import numpy as np
from common import header, row
from problems import folds, real_sets

from mrglvq import MRGLVQClassifier, Reject, security

RULES = {
    "error 5%": Reject(target_error=0.05),
    "error 15%": Reject(target_error=0.15),
    "coverage 50%": Reject(target_coverage=0.5),
    "coverage 80%": Reject(target_coverage=0.8),
    "cost 0.2": Reject(cost=0.2),
}


def calibration_error(parts):
    pooled = security.Verdicts.pooled(parts)
    return security.report(pooled, np.arange(pooled.winner.max() + 1)).calibration_error


def measure(D, y):
    """Return the calibration error at the fitted fuzziness and at 2, and each rule's outcome."""
    fitted, fixed, kept = [], [], []
    for train, test in folds(y):
        clf = MRGLVQClassifier(3 * (y.max() + 1), hold_out=True, random_state=0)
        D2 = D[np.ix_(test, train)]
        fitted.append(clf.fit(D[np.ix_(train, train)], y[train]).verdicts(D2, y[test]))
        fixed.append(security.judge(clf.prototype_distances(D2), clf.prototype_labels_, y=y[test]))
        kept.append([~clf.rejected(D2, rule) for rule in RULES.values()])
    wrong = ~np.concatenate([part.correct for part in fitted])
    outcomes = [
        f"{wrong[k].mean():.1%} of {k.mean():.0%}" if k.any() else "none kept"
        for k in np.hstack(kept)
    ]
    return calibration_error(fitted), calibration_error(fixed), f"{wrong.mean():.1%}", *outcomes


def unseen_class(D, y):
    """Return the share of objects called far, in a class left out of training and in the others."""
    shares = []
    train, test = next(folds(y))
    for absent in range(min(y.max() + 1, 10)):
        seen = train[y[train] != absent]
        clf = MRGLVQClassifier(reject=Reject(outlier_rate=0.05), random_state=0)
        far = clf.fit(D[np.ix_(seen, seen)], y[seen]).rejected(D[:, seen])
        shares.append((far[y == absent].mean(), far[test[y[test] != absent]].mean()))
    return np.mean(shares, axis=0)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # Tiny classes, and unreachable targets.
    header("set", "ECE", "ECE at f = 2", "error", *RULES)
    errors = []
    for name, data in real_sets().items():
        figures = measure(*data)
        errors.append(figures[:2])
        row(name, *(f"{value:.3f}" for value in figures[:2]), *figures[2:])
    row("mean", *(f"{value:.3f}" for value in np.mean(errors, axis=0)), *[""] * (1 + len(RULES)))
    header("outlier_rate=0.05", "far, unseen class", "far, known classes")
    for name, (D, y) in real_sets().items():
        if y.max() > 1:
            row(name, *(f"{share:.0%}" for share in unseen_class(D, y)))
