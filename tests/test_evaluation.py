"""No leaks between folds, and scores that equal scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from samples import blobs, problem
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_predict, cross_validate
from sklearn.neighbors import KNeighborsClassifier

from mrglvq import MRGLVQClassifier, Reject, RelationalClassifier, batch, evaluate
from mrglvq.evaluation import baselines
from mrglvq.evaluation.scores import score
from mrglvq.vector import GLVQ

EVERY_KIND = pytest.mark.parametrize(
    "clf",
    [MRGLVQClassifier(30, metric="euclidean"), RelationalClassifier(metric="euclidean"), GLVQ(8)],
    ids=lambda clf: type(clf).__name__,
)


def subjects(n_subjects=24, each=8, seed=0):
    """Return samples that show their subject, whose label is only a coin."""
    rng, groups = np.random.default_rng(seed), np.arange(n_subjects).repeat(each)
    return (
        3 * rng.normal(size=(n_subjects, 8))[groups] + rng.normal(size=(len(groups), 8)),
        groups % 2,
        groups,
    )


@EVERY_KIND
def test_groups_stay_together_in_thresholds_and_fuzziness(clf):
    X, y, groups = subjects()
    names = [f"s{i}" for i in range(len(y))]
    clf = clone(clf).set_params(hold_out=True, random_state=0)
    assert clf.fit(X, y).held_out_.accuracy > 0.85
    clf.fit(pd.DataFrame(X, names), y, groups=pd.Series(groups, names).iloc[::-1])
    assert clf.held_out_.accuracy < 0.65
    assert clf.label_security(subjects(seed=1)[0]).mean() < 0.65


def test_groups_choose_the_size_and_pass_through_metadata_routing():
    X, y, groups = subjects()
    clf = MRGLVQClassifier("auto", metric="euclidean", random_state=0)
    assert clf.fit(X, y).size_curve_.accuracy.max() > 0.9
    with sklearn.config_context(enable_metadata_routing=True):
        options = {"cv": GroupKFold(3), "params": {"groups": groups}, "return_estimator": True}
        found = cross_validate(clf.set_fit_request(groups=True), X, y, **options)
    assert max(one.size_curve_.accuracy.max() for one in found["estimator"]) < 0.85


@EVERY_KIND
def test_a_class_in_one_group_is_named(clf):
    X, y, groups = subjects()
    with pytest.raises(ValueError, match="leave class 7 in training"):
        clone(clf).fit(X, np.where(groups == 0, 7, y), groups=groups)


@pytest.mark.parametrize("kind", [MRGLVQClassifier, RelationalClassifier])
def test_copies_share_a_fold_also_with_rounding_noise(kind):
    X, y = blobs(60)
    twice = metrics.pairwise_distances(np.tile(X, (2, 1)))
    folds = kind(hold_out=True, random_state=0).fit(twice, np.tile(y, 2)).folds_
    assert folds[:60].tolist() == folds[60:].tolist()
    assert np.bincount(folds).tolist() == [24] * 5


@pytest.mark.parametrize("cv", [5, StratifiedKFold(5, shuffle=True, random_state=0)])
def test_copies_do_not_lift_the_baselines(cv):
    X, y = np.tile(blobs(80)[0], (2, 1)), np.tile(np.random.default_rng(0).integers(2, size=80), 2)
    result = evaluate(MRGLVQClassifier(random_state=0), cdist(X, X), y, cv=cv)
    assert max(scores.accuracy.value for scores in result.methods.values()) < 0.68


def test_scores_equal_scikit_learns_on_the_same_splits():
    D, y = problem(150)
    y[y == 2] = np.where(np.arange(50) < 20, 2, 0)
    names, cv = [f"s{i}" for i in range(150)], StratifiedKFold(4, shuffle=True, random_state=0)
    clf = RelationalClassifier(random_state=0)
    result = evaluate(clf, pd.DataFrame(D, names, names), pd.Series(y, names).iloc[::-1], cv=cv)
    predicted, chances = (
        cross_val_predict(clf, D, y, cv=cv, method=m) for m in ("predict", "predict_proba")
    )
    neighbour = cross_val_predict(KNeighborsClassifier(1, metric="precomputed"), D, y, cv=cv)
    assert not hasattr(clf, "model_")
    assert list(result.methods) == ["relational", "median", "1-NN", "SVM", "majority"]
    assert (result.predictions["id"].tolist(), result.predictions["label"].tolist()) == (
        names,
        predicted.tolist(),
    )
    assert result.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, predicted))
    assert result.roc_auc == pytest.approx(
        metrics.roc_auc_score(y, chances, multi_class="ovr"), abs=0.01
    )
    assert result.confusion_matrix.tolist() == metrics.confusion_matrix(y, predicted).tolist()
    assert result.precision == pytest.approx(metrics.precision_score(y, predicted, average=None))
    assert result.nearest_neighbour_accuracy == np.mean(neighbour == y)
    assert (result.majority_accuracy, result.methods["majority"].roc_auc.value) == (80 / 150, 0.5)
    assert [result.methods[name].dissimilarities for name in ("relational", "1-NN")] == [28, 112.5]
    assert result.methods["SVM"].accuracy.value > result.nearest_neighbour_accuracy


def test_intervals_cover_the_truth_also_with_groups():
    rng, units, covered = np.random.default_rng(0), np.arange(30).repeat(10), []
    truth = units % 2
    for _ in range(200):
        signal = 2 * truth - 1 + 0.8 * rng.normal(size=30)[units] + 0.6 * rng.normal(size=300)
        scores = score(
            truth, (signal > 0).astype(int), np.column_stack([-signal, signal]), units, 0
        )
        # The normal distribution at 1, and at the square root of 2.
        covered.append(
            [e.low < t < e.high for e, t in zip(scores, [0.8413, 0.8413, 0.9214], strict=False)]
        )
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.045)


def test_a_metric_is_computed_once_and_slow_baselines_are_left_out(monkeypatch):
    (X, y), sizes = blobs(200), []
    counted = batch(lambda a, b: sizes.append(len(a) * len(b)) or cdist(a, b))
    monkeypatch.setattr(baselines, "SVM_OBJECTS", 100)
    result = evaluate(MRGLVQClassifier(metric=counted), X, y, repeats=2)
    assert (sum(sizes), result.confusion_matrix.sum()) == (200**2, 400)
    assert "The SVM is left out" in str(result)
    result = evaluate(MRGLVQClassifier(metric="euclidean", max_evaluations=4000), X, y)
    assert (list(result.methods), result.accuracy > 0.9) == (
        ["median", "relational", "majority"],
        True,
    )
    assert evaluate(GLVQ(), X, y).methods["GLVQ"].dissimilarities == 3


@pytest.mark.filterwarnings("ignore::mrglvq.security.UnreachableTargetWarning")
def test_a_rule_is_scored_on_objects_that_did_not_choose_it():
    rng, errors = np.random.default_rng(0), []
    for seed in range(6):
        clf = MRGLVQClassifier(3, reject=Reject(target_error=0.4), random_state=0)
        errors.append(
            1
            - evaluate(
                clf, problem(150, seed=seed)[0], rng.integers(2, size=150)
            ).report.kept_accuracy
        )
    assert np.nanmean(errors) > 0.43  # On the objects that chose it, it is always below 0.4.
