import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from samples import KINDS, blobs, needs_real_data, problem, real_sets
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneGroupOut, StratifiedKFold, cross_val_predict

from mrglvq import MRGLVQClassifier, Reject, RelationalClassifier, plot, security
from mrglvq.search.relational import penalty, selection, weights


def fit(D, y, *size, **options):
    return RelationalClassifier(*size, random_state=0, **options).fit(D, y)


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_selection_agrees_with_brute_force(seed, size):
    rng = np.random.default_rng(seed)
    Z, Y = (
        rng.normal(size=(20, 4)) @ rng.normal(size=(4, 9)) + rng.normal(size=(20, 9)),
        rng.normal(size=(20, 3)),
    )
    gram, cross = Z.T @ Z + np.eye(9), Z.T @ Y

    def explained(columns):
        return np.trace(
            cross[columns].T @ np.linalg.solve(gram[np.ix_(columns, columns)], cross[columns])
        )

    chosen = []
    for slot in [*range(size)] * 2:
        others = chosen[:slot] + chosen[slot + 1 :]
        best = max(
            set(range(9)) - set(others), key=lambda j, others=others: explained([*others, j])
        )
        chosen[slot : slot + 1] = [best]
    assert selection.select(gram, cross, size, np.empty(0, int), int).tolist() == chosen


@pytest.mark.parametrize("groups", [np.arange(24), np.arange(24) % 8, np.arange(24) % 2])
def test_left_out_residuals_equal_refitting(groups):
    rng = np.random.default_rng(0)
    X, Y, ridge = rng.normal(size=(24, 5)), rng.normal(size=(24, 2)), Ridge(3, fit_intercept=False)
    weight = rng.uniform(0.5, 2, 24)
    root = X @ np.linalg.cholesky(np.linalg.inv(X.T * weight @ X + 3 * np.eye(5)))
    options = {"groups": groups, "cv": LeaveOneGroupOut(), "params": {"sample_weight": weight}}
    expected = Y - cross_val_predict(ridge, X, Y, **options)
    assert penalty.left_out(
        Y - ridge.fit(X, Y, weight).predict(X), root, weight, groups
    ) == pytest.approx(expected, abs=1e-4)


def test_the_logistic_part_equals_scikit_learns(monkeypatch):
    X, y = blobs(200, spread=1)
    weight = np.tile([0.5, 1.5], 100)
    monkeypatch.setattr(weights, "_DISCRIMINANT", 0)
    linear, _ = weights.fit_weights(np.column_stack([X, np.ones(200)]), y, weight, None, 5, int)
    known = LogisticRegression(alpha=2, tol=1e-9).fit(X, y, weight)
    assert linear.slopes == pytest.approx(known.coef_.T, abs=0.04)


@pytest.mark.parametrize("kind", KINDS)
def test_any_matrix_at_any_scale_and_offset(kind):
    D, y = problem(240, kind=kind, spread=1.5)
    train, new = D[:160, :160], D[160:, :160]
    clf = fit(train, y[:160])
    assert len(clf.prototype_indices_) == 40
    assert clf.score(new, y[160:]) > np.mean(y[new.argmin(axis=1)] == y[160:]) - 0.03
    assert clf.predict(new[:, clf.prototype_indices_]).tolist() == clf.predict(new).tolist()
    for factor, offset in (1e-200, 0), (7.3, 0), (1e200, 0), (1, -50), (1, 1e4):
        other = fit(train * factor + offset, y[:160])
        assert other.prototype_indices_.tolist() == clf.prototype_indices_.tolist()
        assert other.predict_proba(new * factor + offset) == pytest.approx(
            clf.predict_proba(new), abs=1e-4
        )


def test_contributions_add_up_to_the_margin():
    D, y = problem(120, 4)
    names = [f"s{i}" for i in range(120)]
    clf = fit(pd.DataFrame(D, names, names), np.array(list("abcd"))[y], 10, fuzziness=3)
    why, pushes, shares = clf.explain(D), clf.contributions(D), np.sort(clf.predict_proba(D))
    assert pushes.sum(axis=1) + why["constant"].to_numpy() == pytest.approx(why["margin"])
    assert why["margin"].to_numpy() == pytest.approx(np.log(shares[:, -1] / shares[:, -2]))
    assert (
        why["rival_label"].tolist() == clf.classes_[clf.predict_proba(D).argsort()[:, -2]].tolist()
    )
    for name, slots in (
        ("strongest_for_id", pushes.argmax(axis=1)),
        ("strongest_against_id", pushes.argmin(axis=1)),
        ("prototype_id", D[:, clf.prototype_indices_].argmin(axis=1)),
    ):
        assert why[name].tolist() == clf.prototype_ids_[slots].tolist()


def test_in_clear_classes_a_prototype_speaks_for_its_own():
    summary = fit(*problem(120, 3, spread=6), 3).prototype_summary()
    assert summary["speaks_for"].tolist() == [[label] for label in summary["label"]]


def test_a_metric_a_memory_map_and_a_matrix_give_one_model(tmp_path):
    X, y = blobs(150, spread=1)
    np.save(tmp_path / "D.npy", D := cdist(X, X))
    expected, mapped = fit(D, y).predict_proba(D), np.load(tmp_path / "D.npy", mmap_mode="r")
    assert fit(mapped, y).predict_proba(mapped).tolist() == expected.tolist()
    assert fit(X, y, metric="euclidean", n_jobs=2).predict_proba(X) == pytest.approx(expected)


def test_within_a_budget_with_rejection_and_a_picture():
    X, y = blobs(9000, 4, spread=1, features=8, per_class=3)
    options = {"metric": "euclidean", "max_evaluations": 300_000}
    clf = fit(X[:6000], y[:6000], reject=Reject(target_error=0.1), **options)
    median = MRGLVQClassifier(len(clf.prototypes_), random_state=0, **options).fit(
        X[:6000], y[:6000]
    )
    report = clf.security_report(X[6000:], y[6000:])
    assert clf.n_evaluations_ <= 300_000
    assert report.accuracy > median.score(X[6000:], y[6000:])
    assert report.kept_accuracy == pytest.approx(0.9, abs=0.03)
    assert report.calibration_error < 0.04
    assert clf.typicality(X[:5] + 50).max() < 0.01
    assert plot.security_map(clf, X[:200], ax=Figure().subplots()).artists["prototypes"]


def test_a_rare_class_under_balanced_weights():
    rng = np.random.default_rng(0)
    y = (rng.random(22_000) < 0.03).astype(int)
    X = rng.normal(size=(22_000, 4)) + y[:, None]
    clf = fit(X[:2000], y[:2000], metric="euclidean", class_weight="balanced")
    verdicts = clf.verdicts(X[2000:], y[2000:])
    said = verdicts.take(verdicts.label == 1)
    assert verdicts.correct[y[2000:] == 1].mean() > 0.6
    assert said.security.mean() == pytest.approx(said.accuracy, abs=0.05)


def test_auto_size_an_unreachable_entry_and_tiny_problems():
    D, y = problem(spread=5)
    assert len(fit(D, y, "auto").prototype_indices_) <= 5
    D[3, :3] = D[7, 40:] = np.finfo(float).max
    assert fit(D, y).score(D, y) > 0.97
    for m, classes in itertools.product([3, 4, 6], [2, 3]):
        D, y = problem(m, classes, spread=9)
        assert np.isfinite(fit(D, y).predict_proba(D)).all()
    assert fit(np.zeros((9, 9)), np.arange(9) > 2).predict(np.zeros((1, 9))).tolist() == [True]


@needs_real_data
@pytest.mark.filterwarnings("ignore:The least populated class")
def test_accuracy_and_calibration_on_the_real_sets():
    better_of_svm_and_ridge = [0.711, 0.9, 0.918, 0.823, 0.963, np.nan, 0.791, 0.978, 0.956, 0.926]
    reports = []
    for data in real_sets().values():
        D, y = data["D"], data["y"]
        splits = [
            s
            for r in range(3)
            for s in StratifiedKFold(5, shuffle=True, random_state=r).split(D, y)
        ]
        parts = [fit(D[np.ix_(a, a)], y[a]).verdicts(D[np.ix_(b, a)], y[b]) for a, b in splits]
        reports.append(security.report(security.Verdicts.pooled(parts), np.arange(len(y))))
    accuracies = np.array([report.accuracy for report in reports])
    assert accuracies.mean() >= 0.865
    assert np.nanmin(accuracies - better_of_svm_and_ridge) >= -0.04
    assert np.mean([report.calibration_error for report in reports]) <= 0.04
