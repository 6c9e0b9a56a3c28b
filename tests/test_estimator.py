import pickle

import brute_force
import numpy as np
import pandas as pd
import pytest
from samples import blobs, needs_real_data, on_a_line, problem, real_sets
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from mrglvq import MedianRelationalGLVQ, MRGLVQClassifier, RelationalClassifier, security
from mrglvq.model.parts import SizeCurve
from mrglvq.runtime import progress


def expected_failures(estimator):
    reason = "It trains on an RBF kernel, which is a similarity, and so is refused."
    return {"check_class_weight_classifiers": reason} if estimator.metric == "precomputed" else {}


@parametrize_with_checks(
    [
        kind(metric=name)
        for kind in (MRGLVQClassifier, RelationalClassifier)
        for name in ("precomputed", "euclidean")
    ],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_conformance(estimator, check):
    check(estimator)


def test_nested_grid_search_in_parallel():
    D, y = problem(spread=3)
    search = GridSearchCV(MRGLVQClassifier(random_state=0), {"n_prototypes": [3, 6]}, cv=3)
    serial, parallel = (cross_val_score(search, D, y, cv=3, n_jobs=n) for n in (None, 2))
    assert serial.tolist() == parallel.tolist()
    assert serial.mean() > 0.9


def test_pipeline_clone_and_pickle():
    X, y = blobs()
    pipeline = clone(make_pipeline(StandardScaler(), MRGLVQClassifier(metric="cityblock"))).fit(
        X, y
    )
    assert pickle.loads(pickle.dumps(pipeline)).score(X, y) == pipeline.score(X, y) > 0.9


@pytest.mark.parametrize("kind", ["euclidean", "asymmetric", "ties"])
@pytest.mark.parametrize("loss", ["auto", "likelihood"])
def test_em_search_gives_the_java_style_model(kind, loss):
    D, y = problem(900, kind=kind)
    clf = MRGLVQClassifier(prototypes_per_class=3, search="em", loss=loss, random_state=4)
    assert clf.fit(D, y).model_ == MedianRelationalGLVQ.train(D, y, 3, random_state=4)


def one_class_in_three_places():
    centres, labels = np.array([0, 20, 40, 10, 30]), np.array([0, 0, 0, 1, 2])
    return on_a_line(*(centres[:, None] + np.linspace(-1, 1, 12)).ravel()), labels.repeat(12)


def test_the_total_goes_to_the_classes_that_need_it():
    D, y = one_class_in_three_places()
    clf = MRGLVQClassifier(5, random_state=0).fit(D, y)
    assert np.bincount(clf.prototype_labels_).tolist() == [3, 1, 1]
    assert clf.score(D, y) == 1


def test_fixed_shares_stay_fixed():
    clf = MRGLVQClassifier(prototypes_per_class={0: 1, 1: 2, 2: 50}).fit(
        *one_class_in_three_places()
    )
    assert np.bincount(clf.prototype_labels_).tolist() == [1, 2, 12]


def test_auto_size_keeps_the_curve():
    clf = MRGLVQClassifier("auto", random_state=0).fit(*one_class_in_three_places())
    sizes, accuracy, _ = clf.size_curve_
    assert len(clf.prototype_indices_) == sizes[sizes >= 5][0]
    assert (accuracy[sizes < 5] < 0.85).all()


@pytest.mark.parametrize(("error", "size"), [(0, 4), (0.01, 8), (0.05, 16)])
def test_a_noisy_curve_leans_to_larger_sizes(error, size):
    sizes, accuracy = np.array([2, 4, 8, 16]), np.array([0.7, 0.899, 0.9, 0.89])
    assert SizeCurve(sizes, accuracy, np.full(4, error)).choice == size


@pytest.mark.parametrize(
    ("m", "classes", "size"), [(4, 3, 3), (10, 2, 5), (60, 5, 15), (400, 2, 20)]
)
def test_default_size(m, classes, size):
    assert len(MRGLVQClassifier().fit(*problem(m, classes)).prototype_indices_) == size


def test_initial_prototypes_are_the_start():
    D = on_a_line(-2, -0.5, -1.5, 1, 1.25, 1.5, 2, 1000, 10000, 100000)
    clf = MRGLVQClassifier(search="em", initial_prototypes=[7, 0]).fit(D, [0] * 3 + [1] * 7)
    assert clf.prototype_indices_.tolist() == [5, 2]


def test_restarts_keep_the_best_with_any_number_of_jobs():
    D, y = problem(300, 6, spread=0.5)

    def fit(seed, **options):
        return MRGLVQClassifier(30, search="em", random_state=seed, **options).fit(D, y).model_

    gains = [fit(seed, n_init=7).likelihoods[-1] - fit(seed).likelihoods[-1] for seed in range(4)]
    assert min(gains) >= 0
    assert max(gains) > 0.1
    assert fit(3, n_init=7) == fit(3, n_init=7, n_jobs=2)


def test_weight_zero_is_the_same_as_leaving_out():
    D, y = problem(120)
    kept = np.flatnonzero(np.arange(120) % 3)
    weighted = MRGLVQClassifier(6, random_state=0).fit(D, y, np.arange(120) % 3 > 0)
    alone = MRGLVQClassifier(6, random_state=0).fit(D[np.ix_(kept, kept)], y[kept])
    assert weighted.prototype_indices_.tolist() == kept[alone.prototype_indices_].tolist()


def test_balanced_class_weight_finds_a_rare_class():
    rng, y = np.random.default_rng(0), np.arange(630) < 30
    X = rng.normal(size=(630, 2)) + y[:, None]
    plain, balanced = (
        MRGLVQClassifier(2, metric="euclidean", class_weight=weight, random_state=0)
        .fit(X, y)
        .predict(X[y])
        .mean()
        for weight in (None, "balanced")
    )
    assert plain < 0.3 < 0.6 < balanced


def test_ties_go_to_the_class_that_is_more_often_right():
    D, y = np.ones((30, 30)) - np.eye(30), np.arange(30) >= 5
    assert MRGLVQClassifier(2, random_state=0).fit(D, y).predict(np.ones((1, 30))).tolist() == [
        True
    ]


def test_all_zero_and_negative_matrices():
    y = np.arange(20) % 2
    assert MRGLVQClassifier().fit(np.zeros((20, 20)), y).predict_proba(
        np.zeros((1, 20))
    ) == pytest.approx(0.5)
    D, y = problem(kind="negative", spread=3)
    clf = MRGLVQClassifier(random_state=0).fit(D, y)
    assert clf.explain(D)["label"].tolist() == y.tolist()
    assert clf.label_security(D).mean() > 0.9


def test_explain_and_summary_by_hand():
    names = list("pqrstuv")
    D = pd.DataFrame(on_a_line(0, 1, 2, 10, 11, 12, 1.5), names, names)
    clf = MRGLVQClassifier.from_model(
        mrglvq_model := MedianRelationalGLVQ.train(D.iloc[:6, :6], list("aaabbb"), [0, 5])
    )
    assert mrglvq_model.prototype_ids.tolist() == ["q", "t"]
    row = clf.explain(pd.DataFrame({"t": [2.0], "q": [6.0]}, ["new"])).loc["new"]
    expected = {"label": "b", "prototype": 4, "prototype_id": "t", "distance": 2, "margin": 0.5}
    expected |= {"rival": 1, "rival_id": "q", "rival_label": "a", "rival_distance": 6}
    assert {name: row[name] for name in expected} == expected
    summary = (
        MRGLVQClassifier(2, random_state=0)
        .fit(D, list("aaabbbb"))
        .prototype_summary()
        .set_index("label")
    )
    assert summary.loc[["a", "b"], ["cell_size", "purity"]].to_numpy().tolist() == [
        [4, 0.75],
        [3, 1],
    ]


class TestIds:
    D, y = problem(30, spread=3)
    order = np.random.default_rng(0).permutation(30)

    @pytest.mark.parametrize("names", [[f"s{i}" for i in range(30)], list(range(100, 130))])
    def test_labels_and_columns_are_aligned_by_name(self, names):
        frame, labels = (
            pd.DataFrame(self.D, names, names),
            pd.Series(self.y, names).iloc[self.order],
        )
        clf = MRGLVQClassifier(3, random_state=0).fit(frame, labels)
        assert clf.prototype_ids_.tolist() == [names[i] for i in clf.prototype_indices_]
        for new in (
            frame,
            frame.iloc[:, self.order],
            frame[clf.prototype_ids_[::-1]],
            self.D[:, clf.prototype_indices_],
        ):
            assert clf.predict(new).tolist() == self.y.tolist()
        assert clf.score(frame, labels) == 1
        with pytest.raises(ValueError, match=f"'{clf.prototype_ids_[0]}' is missing"):
            clf.predict(frame.drop(columns=clf.prototype_ids_[0]))
        with pytest.raises(ValueError, match="missing from the index of y"):
            clf.fit(frame, labels.iloc[1:])

    def test_numbered_frames_are_never_misread(self):
        frame = pd.DataFrame(self.D)
        clf, shuffled = MRGLVQClassifier(3, random_state=0), pd.Series(self.y).iloc[self.order]
        with pytest.raises(ValueError, match="numbered in different orders"):
            clf.fit(frame, shuffled)
        clf.fit(frame, shuffled.loc[frame.index])
        assert (
            clf.predict(frame).tolist()
            == clf.predict(frame[clf.prototype_indices_]).tolist()
            == self.y.tolist()
        )
        shuffled = MRGLVQClassifier(3).fit(frame.iloc[self.order, self.order], shuffled)
        for model, new in (
            (clf, frame[self.order]),
            (clf, frame[clf.prototype_indices_[::-1]]),
            (shuffled, frame),
        ):
            with pytest.raises(ValueError, match="ids or positions"):
                model.predict(new)

    def test_named_columns_in_training_order_only(self):
        with pytest.raises(ValueError, match="same order"):
            MRGLVQClassifier().fit(pd.DataFrame(self.D)[self.order], self.y)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_prototypes": 2}, "each of the 3 classes needs one"),
        ({"n_prototypes": "many"}, "'auto'"),
        ({"n_prototypes": 3, "prototypes_per_class": 1}, "not both"),
        ({"n_prototypes": 9, "initial_prototypes": range(8)}, "do not match n_prototypes=9"),
        ({"search": "em", "loss": "sigmoid"}, "likelihood only"),
        ({"loss": "likelihood", "beta": 3}, "has none"),
        ({"fuzziness": 1}, "above 1"),
        ({"class_weight": {7: 2}}, "names 7"),
        ({"class_weight": {1: 0}}, "class 1 have weight zero"),
        ({"max_evaluations": 100}, "goes with a metric"),
        ({"reject": 70}, "from 0 to 1"),
    ],
)
def test_bad_parameters_leave_no_model(parameters, message):
    D, y = problem()
    clf = MRGLVQClassifier().fit(D, y).set_params(**parameters)
    with pytest.raises(ValueError, match=message):
        clf.fit(D, y)
    with pytest.raises(NotFittedError):
        clf.predict(D)


@pytest.mark.parametrize("class_weight", [None, {0: 2}])
def test_a_similarity_is_refused(class_weight):
    D, y = problem()
    with pytest.raises(ValueError, match="to_dissimilarity"):
        MRGLVQClassifier(class_weight=class_weight).fit(np.exp(-D), y)


@pytest.mark.parametrize(("verbose", "shown"), [(True, True), (None, False), (False, False)])
def test_progress_bar(verbose, shown, monkeypatch, capsys):
    monkeypatch.setattr(progress, "DELAY", 0)
    MRGLVQClassifier(metric="euclidean", verbose=verbose).fit(*blobs())
    out, err = capsys.readouterr()
    assert (out, "metric" in err, "moves" in err) == ("", shown, shown)


def test_on_a_wide_matrix_the_last_stage_sees_every_candidate():
    D, y = problem(2000)
    clf = MRGLVQClassifier(6, beta=30, random_state=0).fit(D, y)
    W = clf.prototype_indices_.tolist()
    best = max(brute_force.objective(D, y, [*W[1:], c], 30) for c in np.flatnonzero(y == y[W[0]]))
    assert best < brute_force.objective(D, y, W, 30) + 1
    assert clf.score(D, y) > MRGLVQClassifier(6, search="em", random_state=0).fit(D, y).score(D, y)


@needs_real_data
@pytest.mark.filterwarnings("ignore:The least populated class")
def test_accuracy_and_calibration_on_the_real_sets():
    better_peer = [0.560, 0.787, 0.885, 0.734, 0.787, 0.398, 0.670, 0.868, 0.944, 0.847]
    accuracies, errors = [], []
    for data in real_sets().values():
        D, y = data["D"], data["y"]
        splits = [
            s
            for r in range(3)
            for s in StratifiedKFold(5, shuffle=True, random_state=r).split(D, y)
        ]
        clf = MRGLVQClassifier(3 * len(set(y)), random_state=0)
        parts = [clf.fit(D[np.ix_(a, a)], y[a]).verdicts(D[np.ix_(b, a)], y[b]) for a, b in splits]
        accuracies.append(np.mean([part.correct.mean() for part in parts]))
        pooled = security.Verdicts.pooled(parts)
        errors.append(security.report(pooled, clf.prototype_labels_).calibration_error)
    assert np.mean(accuracies) >= 0.79
    assert (np.array(accuracies) >= np.array(better_peer) - 0.02).all()
    assert np.mean(errors) <= 0.05


def test_when_every_object_is_a_prototype_both_readings_of_the_columns_agree():
    D, y = on_a_line(20, 10, 0, 21, 11, 1), [2, 1, 0, 2, 1, 0]
    clf = MRGLVQClassifier(prototypes_per_class=2).fit(D, y)
    assert clf.predict(D).tolist() == clf.predict(D[:, clf.prototype_indices_]).tolist() == y


@pytest.mark.parametrize("half", [np.tril, np.triu])
def test_one_triangle_is_refused(half):
    D, y = problem()
    with pytest.raises(ValueError, match="one triangle"):
        MRGLVQClassifier().fit(half(D), y)


def test_times_are_refused_as_labels():
    with pytest.raises(TypeError, match="all numbers or all text"):
        MRGLVQClassifier().fit(on_a_line(0, 1), np.array([1, 2], "datetime64[D]"))


def test_the_defaults_take_2000_classes():
    centres, y = np.random.default_rng(0).normal(size=(2000, 8)), np.arange(4000) % 2000
    X = centres[y] + np.random.default_rng(1).normal(0, 0.01, (4000, 8))
    assert (
        MRGLVQClassifier(metric="euclidean", random_state=0).fit(X, y).score(centres, y[:2000]) == 1
    )
