"""Named metrics against other libraries, and what their models remember."""

import joblib
import numpy as np
import pandas as pd
import pytest
from dtaidistance import dtw as reference
from dtaidistance import dtw_ndim
from scipy.spatial.distance import cdist

from mrglvq import MRGLVQClassifier, RelationalClassifier, evaluate, load_model, save_model
from mrglvq.dissimilarity import dtw
from mrglvq.dissimilarity.metric import Metric, Pairs
from mrglvq.dissimilarity.named import METRICS
from mrglvq.dissimilarity.source import Computed
from mrglvq.model.file import IncompleteModelWarning

KINDS = MRGLVQClassifier, RelationalClassifier


def matrix(name, A, B, **options):
    metric = Metric.of(name, options)
    return Computed(Pairs(metric, metric.checked(A), metric.checked(B))).read(slice(0, len(A)))


def walks(rng, count, lengths, *channels):
    return [rng.normal(size=(n, *channels)).cumsum(axis=0) for n in rng.choice(lengths, count)]


@pytest.mark.parametrize("window", [None, 1, 4])
@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("lengths", [[20], range(1, 25)])
@pytest.mark.parametrize("cells", [50, 1 << 23])
def test_dtw_equals_dtaidistance(window, channels, lengths, cells, monkeypatch):
    monkeypatch.setattr(dtw, "_CELLS_PER_CALL", cells)
    rng, library = np.random.default_rng(0), dtw_ndim if channels else reference
    A, B = walks(rng, 5, lengths, *channels), walks(rng, 37, lengths, *channels)
    expected = np.array([[library.distance(a, b, window=window) for b in B] for a in A])
    assert matrix("dtw", A, B, window=window) == pytest.approx(expected, rel=1e-12)
    assert matrix("dtw", B, A, window=window) == pytest.approx(expected.T, rel=1e-12)


@pytest.mark.parametrize(
    ("series", "message"),
    [
        ([[1, np.nan, 2]], "Series 0 of X has NaN or infinity at time 1"),
        ([[1, 2], [np.nan]], "Series 1 of X is empty"),
        ([1.0, 2.0], "a list of series"),
        ([np.ones((4, 2)), np.ones((2, 4))], "same channels"),
        ([np.ones((4, 2))], "2 channels, but the prototypes have 1"),
    ],
)
def test_bad_series(series, message):
    with pytest.raises(ValueError, match=message):
        matrix("dtw", series, [[1, 2]])


def test_by_hand():
    assert matrix("dtw", [[0, 3, np.nan]], [[0, 0, 3], [4, 6]]).tolist() == [[0, 5]]
    assert matrix("levenshtein", ["kitten", ""], ["sitting"]).tolist() == [[3], [7]]
    assert matrix("normalised_levenshtein", ["kitten"], ["sitting"]).tolist() == [[3 / 7]]
    with pytest.raises(TypeError, match="object 1 of X is None"):
        matrix("levenshtein", ["a", None], ["b"])


@pytest.mark.parametrize("name", ["euclidean", "sqeuclidean", "cosine", "jaccard"])
@pytest.mark.parametrize("shape", [(3, 200, 7), (200, 3, 70), (40, 40, 2048)])
def test_kernels_equal_scipy(name, shape):
    X = np.random.default_rng(0).normal(size=(shape[0] + shape[1], shape[2]))
    A, B = np.split(X > 0.5 if name == "jaccard" else X, shape[:1])
    assert matrix(name, A, B) == pytest.approx(cdist(A, B, name), rel=1e-11)


@pytest.mark.parametrize(
    "name", ["braycurtis", "canberra", "correlation", "cosine", "mahalanobis", "yule"]
)
def test_symmetric_metrics_are_so_to_the_last_bit(name):
    X = np.random.default_rng(0).random((37, 9)) - 0.2
    X = X > 0.2 if name == "yule" else X
    block = Pairs(Metric.of(name).fitted(X), X, X).block(np.arange(37), np.arange(37))
    assert METRICS[name].is_symmetric
    assert (block == block.T).all()


def test_a_symmetric_function_is_called_once_per_pair():
    calls, x = [], np.random.default_rng(0).normal(size=120)

    def gap(a, b):
        calls.append(1)
        return abs(a - b)

    half = MRGLVQClassifier(metric=gap, symmetric=True, random_state=0).fit(x, x > 0)
    assert len(calls) == half.n_evaluations_ == 120 * 121 // 2 + 3  # Three pairs are checked.
    whole = MRGLVQClassifier(random_state=0).fit(abs(x[:, None] - x), x > 0)
    assert half.prototype_indices_.tolist() == whole.prototype_indices_.tolist()
    with pytest.raises(ValueError, match="not symmetric between objects 0 and 1"):
        half.set_params(metric=lambda a, b: abs(a - b) * (1 + (a > b))).fit(x, x > 0)


def test_the_multiprocessing_backend_starts_its_workers_once(monkeypatch):
    backend, starts = joblib.parallel.MultiprocessingBackend, []
    configure = backend.configure

    def counted(*arguments, **options):
        starts.append(1)
        return configure(*arguments, **options)

    monkeypatch.setattr(backend, "configure", counted)
    X = np.random.default_rng(0).normal(size=(60, 2))
    clf = MRGLVQClassifier(metric="cityblock", random_state=0)
    expected = clf.fit(X, X[:, 0] > 0).prototype_indices_.tolist()
    with joblib.parallel_config("multiprocessing"):
        assert clf.set_params(n_jobs=2).fit(X, X[:, 0] > 0).prototype_indices_.tolist() == expected
    assert len(starts) == 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("metric", ["dtw", "levenshtein"])
def test_a_model_is_one_file(kind, metric, tmp_path):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = [x + 9 * label for x, label in zip(walks(rng, 60, range(5, 9), 2), y, strict=True)]
    if metric == "levenshtein":
        X = ["".join(rng.choice(list("ACGG" if label else "TTUA"), 20)) for label in y]
    clf = kind(metric=metric, random_state=0).fit(X[:40], y[:40])
    save_model(clf, tmp_path / "m.json")
    assert (load_model(tmp_path / "m.json").predict_proba(X) == clf.predict_proba(X)).all()
    assert clf.score(X[40:], y[40:]) > 0.9
    assert evaluate(clf, X, y).figures()["accuracy"] > 0.9


def test_saving_a_function_says_so(tmp_path):
    clf = MRGLVQClassifier(metric=lambda a, b: abs(a - b)).fit([0, 1, 5, 6], [0, 0, 1, 1])
    with pytest.warns(IncompleteModelWarning, match="cannot hold this model's metric"):
        save_model(clf, tmp_path / "m.json")


def test_relative_counts_with_absent_features():
    X = pd.DataFrame([[4, 0], [8, 0], [0, 1], [0, 9]], columns=["a", "b"])
    options = {"relative": True, "absent_zero": True}
    clf = MRGLVQClassifier(2, metric="cityblock", metric_params=options).fit(X, [0, 0, 1, 1])
    new = pd.DataFrame({"c": [1], "a": [3]})  # The shares of a, b and c are 3/4, 0 and 1/4.
    assert clf.prototype_distances(new).tolist() == [[0.5, 2]]
    with pytest.raises(ValueError, match="'b' is missing"):
        clf.set_params(metric_params=None).fit(X, [0, 0, 1, 1]).predict(new)
