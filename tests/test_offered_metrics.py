"""Every metric that users can name, also on the rows that trouble the libraries."""

import decimal
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.metrics import pairwise_distances

from mrglvq import MRGLVQClassifier
from mrglvq.dissimilarity.metric import Metric, MetricError, Pairs
from mrglvq.dissimilarity.named import OFFERED

NAMES = [name for key, metric in OFFERED.items() for name in (key, *metric.aliases)]
#: Our own aliases, and scikit-learn's, as scipy knows them.
IN_SCIPY = {"tanimoto": "jaccard", "manhattan": "cityblock", "l1": "cityblock", "l2": "euclidean"}


def matrix(name, objects, training, **options):
    metric = Metric.of(name, options)
    objects, training = metric.checked(objects), metric.checked(training)
    pairs = Pairs(metric.fitted(training), objects, training)
    return pairs.block(np.arange(len(objects)), np.arange(len(training)))


def example(name):
    """Return some objects, and their matrix from a library or by hand."""
    X = np.random.default_rng(0).random((12, 6))
    takes = Metric.of(name).takes
    if takes == "texts":
        return ["kitten", "sitting"], (1 - np.eye(2)) * (3 if name == "levenshtein" else 3 / 7)
    if takes == "series":
        return [[0, 3], [4, 6]], 5 * (1 - np.eye(2))
    if name == "kl":
        smoothed = 0.999 * X / X.sum(axis=1, keepdims=True) + 0.001 / 6
        return X, entropy(smoothed[:, None], smoothed, axis=2)
    if name == "haversine":
        return [[0, 0], [0, 1]], 1 - np.eye(2)
    if name == "nan_euclidean":
        X[X < 0.1] = np.nan
        return X, pairwise_distances(X, metric=name)
    if takes == "flags":
        X = X > 0.4
    options = {}
    if Metric.of(name).measure == "seuclidean":
        options["V"] = X.var(axis=0, ddof=1)
    if Metric.of(name).measure == "mahalanobis":
        options["VI"] = np.linalg.inv(np.cov(X.T))
    return X, cdist(X, X, IN_SCIPY.get(name, name), **options)


@pytest.mark.parametrize("name", NAMES)
def test_every_name_computes(name):
    objects, expected = example(name)
    found = matrix(name, objects, objects)
    assert found == pytest.approx(expected, rel=1e-9, abs=1e-12)
    assert not Metric.of(name).is_symmetric or (found == found.T).all()


@pytest.mark.parametrize("name", ["kulczynski1", "sokalmichener", "projected"])
def test_other_names_are_neither_taken_nor_listed(name):
    with pytest.raises(ValueError, match=f"There is no metric '{name}'") as error:
        MRGLVQClassifier(metric=name).fit(np.eye(4), [0, 0, 1, 1])
    assert str(error.value).split("The names are ")[1] == ", ".join(sorted(OFFERED)) + "."
    assert name not in OFFERED


def exact_jensenshannon(one, other):
    with decimal.localcontext(prec=60):
        p, q = ([decimal.Decimal(x) / sum(row) for x in row] for row in (one, other))
        pairs = [*zip(p, q, strict=True), *zip(q, p, strict=True)]
        return math.sqrt(sum(a * (2 * a / (a + b)).ln() for a, b in pairs if a) / 2)


COUNTS = arrays(np.int64, 7, elements=st.integers(0, 10**6)).filter(np.any)


@given(COUNTS, COUNTS, st.sampled_from([0, 1, 10**3, 10**6]))
def test_jensenshannon_is_exact_however_close_the_rows(row, change, likeness):
    other = likeness * row + change
    expected = exact_jensenshannon(row.tolist(), other.tolist())
    assert matrix("js", [row], [other])[0, 0] == pytest.approx(expected, rel=1e-8, abs=1e-15)


@given(COUNTS, st.integers(1, 1000))
def test_jensenshannon_is_zero_for_proportional_rows(row, depth):
    assert matrix("js", [row], [depth * row]) == 0
    assert matrix("js", [row], [row / depth]) < 1e-15


def test_jensenshannon_trains_on_samples_of_any_depth():
    profiles = np.random.default_rng(0).random((2, 30))
    y = np.arange(40) % 2
    X = profiles[y] * np.arange(1, 41)[:, None]
    assert MRGLVQClassifier(2, metric="jensenshannon").fit(X, y).score(3 * X, y) == 1


@pytest.mark.parametrize("offset", [0, 1.8e9])
def test_nan_euclidean_by_hand_at_any_offset(offset):
    X = offset + np.array([[0, 0, np.nan, 5], [3, 4, 7, np.nan]])
    assert matrix("nan_euclidean", X, X, squared=True).tolist() == [[0, 50], [50, 0]]
    coded = np.nan_to_num(X, nan=-1)
    assert matrix("nan_euclidean", coded, coded, missing_values=-1)[0, 1] == math.sqrt(50)


def test_nan_euclidean_needs_a_common_feature():
    with pytest.raises(MetricError, match="NaN from the object at position 0"):
        matrix("nan_euclidean", [[1, np.nan]], [[np.nan, 1]])


@pytest.mark.parametrize("seed", range(10))
def test_mahalanobis_ignores_a_direction_in_which_training_never_varied(seed):
    X = np.random.default_rng(seed).integers(5, size=(30, 3))[:, [0, 1, 2, 0]]
    assert matrix("mahalanobis", X + np.array([1, 0, 0, -1]), X).diagonal().max() < 1e-6


@pytest.mark.parametrize("name", ["seuclidean", "mahalanobis"])
def test_variances_are_right_for_many_rows_in_single_precision(name):
    X = np.tile(np.float32([[999, 999], [1001, 999], [999, 1001], [1001, 1001]]), (100_000, 1))
    pairs = Pairs(Metric.of(name).fitted(X), X, X)
    assert pairs.block(np.array([0]), np.array([1])) == pytest.approx(2, rel=1e-5)
