import numpy as np
import pandas as pd
import polars as pl
import pytest
from rapidfuzz import distance, process
from samples import blobs
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.metrics import pairwise_distances

from mrglvq import MRGLVQClassifier, batch
from mrglvq.dissimilarity.metric import MetricError

WORDS = ["tree", "free", "three", "trees", "spree", "band", "sand", "stand", "brand", "hands"]
LABELS = [0] * 5 + [1] * 5


def lopsided(series, prototype):
    return 3 * max(len(series) - len(prototype), 0) + abs(np.mean(series) - np.mean(prototype))


def test_an_asymmetric_callable_on_ragged_series_equals_its_matrix():
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    series = [rng.normal(label, size=rng.integers(3, 9)) for label in y]
    D = np.array([[lopsided(a, b) for b in series] for a in series])
    raw = MRGLVQClassifier(4, metric=lopsided, random_state=0).fit(series, y)
    assert raw.model_ == MRGLVQClassifier(4, random_state=0).fit(D, y).model_
    assert raw.prototype_distances(series).tolist() == D[:, raw.prototype_indices_].tolist()


def test_evaluations_are_counted_exactly():
    calls = []

    def metric(a, b):
        calls.append((a, b))
        return distance.Levenshtein.distance(a, b)

    clf = MRGLVQClassifier("auto", metric=metric, hold_out=True).fit(WORDS, LABELS)
    assert clf.n_evaluations_ == len(calls) == len(set(calls)) == 100
    for method in clf.predict, clf.predict_proba, clf.explain, clf.predict_or_reject:
        calls.clear()
        method(["a", "b", "c"])
        assert calls == [(word, prototype) for word in "abc" for prototype in clf.prototypes_]


def test_a_batch_function_equals_the_pairwise_one():
    metrics = (
        distance.Levenshtein.distance,
        batch(process.cdist, scorer=distance.Levenshtein.distance),
    )
    one, other = (
        MRGLVQClassifier(2, metric=metric, random_state=0).fit(WORDS, LABELS) for metric in metrics
    )
    assert one.model_ == other.model_
    assert other.predict(["grand", "thee"]).tolist() == [1, 0]


def test_a_batch_similarity_is_refused():
    with pytest.raises(ValueError, match="looks like a similarity"):
        MRGLVQClassifier(metric=batch(process.cdist)).fit(WORDS, LABELS)


@pytest.mark.parametrize("as_batch", [False, True])
@pytest.mark.parametrize(
    ("outcome", "message"), [(lambda: 1 / 0, "failed"), (lambda: np.nan, "returned NaN")]
)
def test_a_failure_names_both_positions(as_batch, outcome, message):
    def metric(a, b):
        return outcome() if (a, b) == ("stand", "three") else float(a != b)

    whole = batch(lambda objects, prototypes: [[metric(a, b) for b in prototypes] for a in objects])
    with pytest.raises(
        MetricError, match=f"{message} from the object at position 7 to .* position 2"
    ):
        MRGLVQClassifier(metric=whole if as_batch else metric).fit(WORDS, LABELS)


@pytest.mark.parametrize(
    "name", ["manhattan", "l2", "cosine", "chebyshev", "haversine", "nan_euclidean"]
)
def test_named_metrics(name):
    X, y = blobs(features=2)
    clf = MRGLVQClassifier(metric=name).fit(X, y)
    assert clf.prototype_distances(X) == pytest.approx(
        pairwise_distances(X, clf.prototypes_, metric=name), abs=1e-6
    )


@pytest.mark.parametrize("name", ["seuclidean", "mahalanobis"])
def test_estimated_options_are_fixed_at_fit(name):
    X, y = blobs()
    options = (
        {"V": X.var(axis=0, ddof=1)} if name == "seuclidean" else {"VI": np.linalg.inv(np.cov(X.T))}
    )
    clf = MRGLVQClassifier(metric=name).fit(X, y)
    assert clf.prototype_distances(X[:1]) == pytest.approx(
        cdist(X[:1], clf.prototypes_, name, **options)
    )


def test_kl_divergence_runs_from_object_to_prototype():
    counts, y = np.random.default_rng(0).integers(1, 20, (20, 5)), np.arange(20) % 2
    clf = MRGLVQClassifier(metric="kl", metric_params={"smoothing": 0}).fit(counts, y)
    expected = [[entropy(p, q) for q in clf.prototypes_] for p in counts]
    assert clf.prototype_distances(counts) == pytest.approx(np.array(expected), abs=1e-12)
    assert np.isfinite(
        MRGLVQClassifier(metric="kl").fit(np.eye(20), y).prototype_distances(np.eye(20))
    ).all()
    with pytest.raises(ValueError, match=r"X\[0, 0\] < 0"):
        clf.predict(-counts)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_data_frame_gives_its_rows_or_its_one_column_of_objects(frame):
    words = frame({"word": ["a", "ab", "abcdefg", "abcdefgh"]})
    clf = MRGLVQClassifier(2, metric=lambda a, b: abs(len(a) - len(b))).fit(words, [0, 0, 1, 1])
    assert clf.predict(["xyzxyzxyz", "x"]).tolist() == [1, 0]
    points = frame({"x": [0, 1, 8, 9], "y": [0, 1, 8, 9]})
    clf.set_params(metric=lambda a, b: abs(a - b).sum()).fit(points, [0, 0, 1, 1])
    assert clf.predict(np.array([[7, 7], [2, 0]])).tolist() == [1, 0]


@pytest.mark.parametrize("name", ["dice", "jaccard", "rogerstanimoto", "sokalsneath", "yule"])
def test_boolean_metrics_take_counts_as_present_or_absent(name):
    counts, y = np.random.default_rng(0).poisson(1, (30, 20)) * 5, np.arange(30) % 2
    clf = MRGLVQClassifier(metric=name).fit(counts, y)
    expected = cdist(counts > 0, clf.prototypes_ > 0, name)
    assert clf.prototype_distances(counts) == pytest.approx(expected)


@pytest.mark.parametrize(("alias", "name"), [("mahal", "mahalanobis"), ("SE", "seuclidean")])
def test_an_alias_is_the_same_metric(alias, name):
    X, y = blobs()
    one, other = (MRGLVQClassifier(metric=m, random_state=0).fit(X, y) for m in (alias, name))
    assert one.prototype_distances(X[:1]) == pytest.approx(other.prototype_distances(X)[:1])


@pytest.mark.parametrize("name", ["mahalanobis", "seuclidean"])
def test_a_feature_in_other_units_changes_nothing(name):
    X, y = blobs(spread=1)
    plain, scaled = (
        MRGLVQClassifier(metric=name, random_state=0).fit(Z, y).prototype_distances(Z)
        for Z in (X, X * [1e9, 1, 1, 1e-6])
    )
    assert scaled == pytest.approx(plain, abs=1e-6)


@pytest.mark.parametrize("name", ["euclidean", "sqeuclidean", "cosine", "mahalanobis", "cityblock"])
@pytest.mark.parametrize("scale", [2.0**-565, 2.0**565])
def test_extreme_scales_change_nothing(name, scale):
    X, y = blobs(spread=1)
    plain, scaled = (
        MRGLVQClassifier(metric=name, random_state=0).fit(Z, y).predict_proba(Z)
        for Z in (X, X * scale)
    )
    assert scaled == pytest.approx(plain)


@pytest.mark.parametrize("name", ["cosine", "braycurtis", "correlation", "jensenshannon", "kl"])
def test_an_empty_row_is_named(name):
    X, y = blobs()
    clf = MRGLVQClassifier(metric=name).fit(X := abs(X), y)
    X[17] = 0
    for call in lambda: clf.predict(X), lambda: clf.fit(X, y):
        with pytest.raises(ValueError, match="Row 17 of X is (all zeros|constant)"):
            call()
