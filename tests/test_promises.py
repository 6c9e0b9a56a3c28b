"""An error rate with a confidence level, sets of labels, and calibration on separate objects."""

import numpy as np
import pytest
from mapie.classification import SplitConformalClassifier
from samples import blobs, problem
from sklearn.base import clone

from mrglvq import (
    MedianRelationalGLVQModel,
    MRGLVQClassifier,
    Reject,
    RelationalClassifier,
    load_model,
    save_model,
)
from mrglvq.security import UnreachableTargetWarning, Verdicts
from mrglvq.vector import GLVQ

quiet = pytest.mark.filterwarnings("ignore::mrglvq.security.UnreachableTargetWarning")


def marked(security, correct, **more):
    zeros = np.zeros(len(security), int)
    return Verdicts(zeros, zeros, security, zeros + 1.0, correct, **more)


@quiet
@pytest.mark.parametrize("size", [1, 10])
def test_a_promise_is_broken_in_at_most_one_fit_in_ten(size):
    """Security is uniform and is the chance of being right: a threshold h errs in (1 - h) / 2."""
    rng, group = np.random.default_rng(0), np.arange(1000).repeat(size)[: 600 * size]
    errors = {None: [], 0.9: []}
    for _ in range(300):
        security = rng.random(600)
        held_out = marked(security[group], (rng.random(600) < security)[group], group=group)
        for confidence, found in errors.items():
            h = Reject(target_error=0.15, confidence=confidence).thresholds(held_out).security
            found.append((1 - min(h, 1)) / 2)
    assert 0.2 < np.mean(np.array(errors[None]) > 0.15) < 0.6
    assert np.mean(np.array(errors[0.9]) > 0.15) < 0.1
    assert np.median(errors[0.9]) > 0.15 / 3  # Rejecting everything would keep the promise too.


def test_too_few_objects_for_a_promise():
    rule = Reject(target_error=0.05, confidence=0.9)  # 0.95 ** 45 is just below 0.1.
    assert rule.thresholds(marked(np.linspace(0.5, 1, 45), np.ones(45, bool))).security == 0.5
    with pytest.warns(UnreachableTargetWarning, match="at least 45"):
        assert not rule.thresholds(marked(np.linspace(0.5, 1, 44), np.ones(44, bool))).reached
    with pytest.raises(ValueError, match="goes with a target_error"):
        Reject(threshold=0.5, confidence=0.9)


X, Y = blobs(9000, 4, spread=1)


@pytest.mark.parametrize("error", [0.05, 0.1, 0.3])
@pytest.mark.parametrize(
    "clf", [MRGLVQClassifier(metric="euclidean"), RelationalClassifier(metric="euclidean"), GLVQ()]
)
def test_sets_equal_mapies_and_survive_saving(clf, error, tmp_path):
    clf = clone(clf).set_params(random_state=0).fit(X[:200], Y[:200])
    mapie = SplitConformalClassifier(clf, 1 - error, "lac").conformalize(X[200:503], Y[200:503])
    expected = mapie.predict_set(X[503:])[1][:, :, 0]
    save_model(clf.calibrate(X[200:503], Y[200:503]), tmp_path / "m.json")
    assert load_model(tmp_path / "m.json").predict_set(X[503:], error).tolist() == expected.tolist()


def test_sets_from_folds_hold_for_each_class():
    rows = np.flatnonzero((Y[:4000] > 0) | (np.arange(4000) % 5 == 0))
    clf = MRGLVQClassifier(metric="euclidean", hold_out=True, random_state=0).fit(X[rows], Y[rows])
    plain, each = (
        clf.predict_set(X[4000:], 0.1, per_class=flag)[np.arange(5000), Y[4000:]]
        for flag in (False, True)
    )
    assert plain[Y[4000:] == 0].mean() < 0.8
    held = np.bincount(Y[4000:], each) / np.bincount(Y[4000:])
    assert (abs(held - 0.9) < 3 * np.sqrt(0.09 / np.bincount(Y[rows]) + 0.09 / 1250)).all()


def test_too_few_objects_for_sets():
    clf = GLVQ().fit(X[:100], Y[:100])
    with pytest.raises(ValueError, match="hold_out=True, or call calibrate"):
        clf.predict_set(X[:5])
    with pytest.warns(UnreachableTargetWarning, match="at least 19"):
        assert clf.calibrate(X[100:118], Y[100:118]).predict_set(X[:5], 0.05).all()


def test_calibrate_completes_a_hand_built_model():
    D, y = problem(2000)
    W = np.unique(y, return_index=True)[1]
    clf = MRGLVQClassifier.from_model(MedianRelationalGLVQModel(W, y[W]))
    clf.set_params(reject=Reject(target_coverage=0.6)).calibrate(D[:1000, W] - 9, y[:1000])
    report = clf.security_report(D[1000:, W] - 9, y[1000:])
    assert report.coverage == pytest.approx(0.6, abs=0.05)
    assert report.calibration_error < 0.07
    assert np.median(clf.typicality(D[1000:, W] - 9)) == pytest.approx(0.5, abs=0.03)
    assert MRGLVQClassifier.from_model(clf.model_).thresholds_ == clf.thresholds_


def test_objects_of_equal_security_are_ranked_by_margin():
    rng, y = np.random.default_rng(0), np.arange(2000) % 2
    distances = rng.uniform(1, 2, (2000, 2)) * (y[:, None] != [0, 1])  # All lie on a prototype.
    clf = MRGLVQClassifier.from_model(MedianRelationalGLVQModel([0, 1], [0, 1]))
    rejected = clf.calibrate(distances[:1000], y[:1000]).rejected(
        distances, Reject(target_coverage=0.5)
    )
    assert set(clf.label_security(distances)) == {1}
    assert rejected[1000:].mean() == pytest.approx(0.5, abs=0.05)
    assert distances.max(axis=1)[rejected].max() < distances.max(axis=1)[~rejected].min()


def test_coverage_carries_over_to_a_model_with_crisper_memberships():
    lead, zeros = np.linspace(-0.9, -0.5, 100), np.zeros(100)
    folds, final = (
        Verdicts(zeros, zeros, 1 - 10 ** (-k * (2 + lead)), zeros + 1, zeros == 0, lead=lead)
        for k in (4, 9)
    )
    rejected = Reject(target_coverage=0.5).thresholds(folds).rejects(final)
    assert rejected.tolist() == [True] * 50 + [False] * 50
