import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import blobs
from scipy.spatial.distance import cdist

from mrglvq import MRGLVQClassifier, Reject, batch
from mrglvq.search import strata
from mrglvq.search.sampling import affordable_shape


@pytest.mark.parametrize(
    "options",
    [{}, {"search": "em"}, {"n_prototypes": "auto", "reject": Reject(cost=0.2), "n_init": 2}],
)
def test_budget_is_kept_and_nothing_is_computed_twice(options):
    X, y = blobs(1000)
    times = np.zeros((1000, 1000), int)

    def metric(rows, columns):
        times[np.ix_(rows, columns)] += 1
        return cdist(X[rows], X[columns])

    clf = MRGLVQClassifier(metric=batch(metric), max_evaluations=30_000, random_state=0, **options)
    clf.fit(np.arange(1000), y)
    assert times.max() == 1
    assert 25_000 < clf.n_evaluations_ == times.sum() <= 30_000
    assert clf.prototypes_.tolist() == clf.prototype_indices_.tolist()
    assert y[clf.prototype_indices_].tolist() == clf.prototype_labels_.tolist()
    assert clf.score(np.arange(1000), y) > 0.9


def test_a_sample_is_nearly_as_accurate_as_the_whole_matrix():
    X, y = blobs(12_000, 4, spread=1.0, features=10, per_class=3)
    whole, sampled = (
        MRGLVQClassifier(20, metric="euclidean", max_evaluations=budget, random_state=0)
        .fit(X[:3000], y[:3000])
        .score(X[3000:], y[3000:])
        for budget in (None, 3000**2 // 10)
    )
    assert sampled > whole - 0.01


def test_a_tiny_class_and_the_initial_prototypes_survive_sampling():
    X, y = blobs(20_000, 2)
    X[-2:], y[-2:] = [[50] * 4, [51] * 4], 2
    start = [int(np.flatnonzero(y == label)[-1]) for label in range(3)]
    for options in {"n_prototypes": 6}, {"initial_prototypes": start}:
        clf = MRGLVQClassifier(
            metric="euclidean", max_evaluations=20_000, random_state=0, **options
        )
        assert clf.fit(X, y).predict(X[-2:]).tolist() == [2, 2]


@pytest.mark.parametrize(
    ("m", "entries"), [(4000, 16e6), (4001, 16e6), (20_000, 20e6), (10**6, 50e6)]
)
def test_default_budget(m, entries):
    shape = affordable_shape(m, 50, None, None, 50)
    assert 0.99 * entries < shape.rows * shape.columns <= entries


def test_too_small_a_budget():
    with pytest.raises(ValueError, match="too small for 9 prototypes.*max_evaluations=81"):
        MRGLVQClassifier(9, metric="euclidean", max_evaluations=80).fit(*blobs())


def peak_memory(job):
    job()
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_memory_budget_and_streamed_prediction():
    X, y = blobs(30_000)
    clf = MRGLVQClassifier(40, metric="euclidean", max_memory=60_000_000, random_state=0)
    assert peak_memory(lambda: clf.fit(X, y)) < 60_000_000
    many = np.tile(X, (20, 1))
    assert peak_memory(lambda: clf.predict(many)) < len(many) * 8 + 16_000_000


@given(st.lists(st.integers(1, 200), min_size=1, max_size=8), st.integers(8, 300))
def test_a_draw_has_its_size_and_every_group(sizes, size):
    codes = np.repeat(np.arange(len(sizes)), sizes)
    drawn = strata.draw(codes, codes >= 0, size, np.random.default_rng(0))
    assert len(set(drawn)) == min(size, len(codes))
    assert set(codes[drawn]) == set(codes)


def test_targets_hold_although_the_sample_favours_small_classes():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 60_000, p=[0.92, 0.06, 0.02])
    X = rng.normal(size=(60_000, 3)) + 2 * np.eye(3)[y]
    clf = MRGLVQClassifier(9, metric="euclidean", max_evaluations=500_000, random_state=0)
    clf.set_params(reject=Reject(target_coverage=0.8)).fit(X[:40_000], y[:40_000])
    report = clf.security_report(X[40_000:], y[40_000:])
    assert report.coverage == pytest.approx(0.8, abs=0.04)
    assert clf.held_out_.correct.mean() == pytest.approx(report.accuracy, abs=0.015)


def test_thinning_a_sample_to_the_true_proportions():
    codes = np.repeat([0, 1, 2], [50, 30, 20])
    marked = strata.in_proportion(codes, np.array([1000, 100, 1]), np.random.default_rng(0))
    assert np.bincount(codes[marked]).tolist() == [50, 5, 1]
