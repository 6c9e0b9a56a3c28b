"""Security is the chance of being right, whatever the offset, the scale and the weights."""

import numpy as np
import pandas as pd
import pytest
from samples import blobs, problem
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from mrglvq import MedianRelationalGLVQ, MedianRelationalGLVQModel, MRGLVQClassifier, Reject

CHANGES = {
    "none": lambda D: D,
    "offset": lambda D: D + 1e4,
    "huge offset": lambda D: D + 1e9,
    "offset beside the diagonal": lambda D: D + 1e4 * (D > 0),
    "partly negative": lambda D: D - 30,
    "all negative": lambda D: D - 1e4,
    "saturating": lambda D: 1 - np.exp(-D / 2),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_any_offset_is_calibrated(change):
    X, y = load_digits(return_X_y=True)
    clf = MRGLVQClassifier(random_state=0).fit(change(cdist(X[::2], X[::2])), y[::2])
    report = clf.security_report(change(cdist(X[1::2], X[::2])), y[1::2])
    assert report.calibration_error < 0.045
    assert report.accuracy > 0.75


@pytest.mark.parametrize("is_trained", [True, False])
def test_a_row_does_not_depend_on_the_others(is_trained):
    D, y = problem()
    model = MedianRelationalGLVQ.train(D, y, random_state=0)
    if not is_trained:
        model = MedianRelationalGLVQModel(model.prototype_indices, model.prototype_labels)
    clf, new = MRGLVQClassifier.from_model(model), D[:5].copy()
    new[4, model.prototype_indices[0]] = -0.01
    why = clf.explain(new)
    pd.testing.assert_frame_equal(why[:4], clf.explain(new[:4]))
    assert why["security"][:4].notna().all()
    assert why["security"][4] == pytest.approx(1 if is_trained else np.nan, nan_ok=True)


@pytest.mark.parametrize("class_weight", ["balanced", {1: 30}])
def test_security_ignores_class_weights(class_weight):
    rng = np.random.default_rng(0)
    y = (rng.random(22_000) < 0.07).astype(int)
    X = rng.normal(size=(22_000, 4)) + 0.7 * y[:, None]
    clf = MRGLVQClassifier(6, metric="euclidean", class_weight=class_weight, random_state=0)
    verdicts = clf.fit(X[:2000], y[:2000]).verdicts(X[2000:], y[2000:])
    for label in 0, 1:
        said = verdicts.take(verdicts.label == label)
        assert said.security.mean() == pytest.approx(said.accuracy, abs=0.04)
    assert said.accuracy < 0.3
    assert clf.predict_proba(X).argmax(axis=1).tolist() == clf.predict(X).tolist()


def test_sample_weights_count_in_thresholds():
    rng, y, is_hard = np.random.default_rng(0), np.arange(24_000) % 2, np.arange(24_000) % 8 < 2
    X = rng.normal(size=(24_000, 2)) * np.where(is_hard, 1.6, 0.5)[:, None] + 2 * y[:, None]
    weight = np.where(is_hard, 20, 1)
    clf = MRGLVQClassifier(2, metric="euclidean", reject=Reject(target_error=0.1), random_state=0)
    kept = ~clf.fit(X[:3000], y[:3000], weight[:3000]).rejected(X)
    assert 1 - clf.score(X, y, weight) > 0.15
    assert 1 - clf.score(X[kept], y[kept], weight[kept]) == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("search", ["em", "swap"])
def test_an_entry_at_the_largest_float_changes_nothing(dtype, search):
    X, y = blobs(300, 4, spread=1)
    D, huge = (cdist(X, X).astype(dtype) for _ in range(2))
    D[3, 7], huge[3, 7] = 1e4, np.finfo(dtype).max
    start = [*np.flatnonzero(y == 0)[-3:], *np.unique(y, return_index=True)[1][1:]]
    clf = MRGLVQClassifier(search=search, initial_prototypes=start)
    plain, extreme = (clf.fit(matrix, y).model_ for matrix in (D, huge))
    assert extreme.prototype_indices.tolist() == plain.prototype_indices.tolist() != start
    assert extreme.fuzziness == pytest.approx(plain.fuzziness)
