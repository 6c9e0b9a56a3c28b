"""What a user would otherwise write. Each returns predictions, and the dissimilarities it needs."""

import numpy as np
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def neighbour(D, y, D2):
    return KNeighborsClassifier(1, metric="precomputed").fit(D, y).predict(D2), len(y)


def svm(D, y, D2):
    """Use the kernel ``exp(-g D / median)``, with `g` and `C` chosen on three inner folds."""
    D, machine = (D + D.T) / 2, SVC(kernel="precomputed")  # Its solver needs symmetry.
    searches = {
        width: GridSearchCV(machine, {"C": [3, 100]}, cv=3).fit(np.exp(-D / width), y)
        for width in np.median(D) / np.array([1, 4])
    }
    width = max(searches, key=lambda width: searches[width].best_score_)
    best = searches[width].best_estimator_
    return best.predict(np.exp(-D2 / width)), len(best.support_)


def ridge(D, y, D2):
    """Regress on the logarithms of all columns, without the diagonal's zeros."""
    D = D + np.diag(np.full(len(y), np.inf))
    np.fill_diagonal(D, D.min(axis=0))
    offset = np.median(D) / 2
    model = make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(-2, 5, 15)))
    return model.fit(np.log(D + offset), y).predict(np.log(D2 + offset)), len(y)
