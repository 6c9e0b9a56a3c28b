"""Similarities are refused, and dissimilarities are not, however odd their labels."""

import numpy as np
import pytest
from samples import blobs, needs_real_data, problem, real_sets
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris, make_circles

from mrglvq import MedianRelationalGLVQ, MRGLVQClassifier, NoSkillWarning, to_dissimilarity

FRONTS = pytest.mark.parametrize(
    "train",
    [MedianRelationalGLVQ.train, lambda D, y: MRGLVQClassifier(random_state=0).fit(D, y).model_],
    ids=["java-style", "estimator"],
)


def without_diagonal(S):
    return np.where(np.eye(len(S)), 0, S)


@FRONTS
@pytest.mark.parametrize(("m", "classes"), [(30, 2), (90, 3), (1000, 100)])
def test_a_similarity_with_a_zero_diagonal_is_refused(train, m, classes):
    D, y = problem(m, classes, spread=4)
    with pytest.raises(ValueError, match="share their label with their largest"):
        train(without_diagonal(np.exp(-D)), y)


def test_a_sparse_similarity_is_refused_under_class_weights():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    sets = np.zeros((200, 400), bool)
    sets[np.arange(200)[:, None], 200 * y[:, None] + rng.integers(200, size=(200, 4))] = True
    S = 1 - cdist(sets, sets, "jaccard")
    for matrix in S, without_diagonal(S):
        with pytest.raises(ValueError, match="looks like a similarity"):
            MRGLVQClassifier(class_weight={0: 1, 1: 2}).fit(matrix, y)


def test_a_metric_that_is_a_similarity_but_for_equal_objects_is_refused():
    def closeness(a, b):
        return np.exp(-(gap := abs(a - b).sum())) * (gap > 0)

    with pytest.raises(ValueError, match="The metric looks like a similarity"):
        MRGLVQClassifier(metric=closeness).fit(*blobs(60))


def test_the_advice_leads_to_the_right_model():
    D, y = problem(spread=3)
    S = without_diagonal(20 - D)
    assert MRGLVQClassifier().fit(to_dissimilarity(S), y).score(D, y) > 0.95
    assert MRGLVQClassifier(similarity=True).fit(S, y).score(20 - D, y) > 0.95


def test_random_labels_always_train():
    rng = np.random.default_rng(0)
    for seed in range(500):
        m, classes = rng.integers(6, 80), rng.integers(2, 5)
        X, shares = blobs(m, 2, seed, features=rng.integers(1, 9))[0], rng.dirichlet([2] * classes)
        y = np.append(range(classes), rng.choice(classes, m - classes, p=shares))
        assert MedianRelationalGLVQ.train(cdist(X, X), y).n_prototypes == classes


@FRONTS
def test_rings_opposite_pairs_and_xor_train(train):
    points = blobs(100, 2)[0]
    corners = np.array([[5, 5], [-5, -5], [5, -5], [-5, 5]]).repeat(25, axis=0)
    for X, y in (
        make_circles(200, noise=0.03, factor=0.4, random_state=0),
        (np.vstack([points, points + 1e-3]), np.arange(200) // 100),
        (np.arange(200.0)[:, None], np.arange(200) % 2),
        (np.arange(201.0)[:, None], np.arange(201) % 2),
        (corners + points[:, :2] / 9, np.arange(100) // 50),
    ):
        assert train(cdist(X, X), y).n_objects == len(y)


@needs_real_data
@pytest.mark.parametrize("name", real_sets())
def test_the_real_sets_train_and_their_mirror_images_do_not(name):
    D, y = (real_sets()[name][key] for key in "Dy")
    assert MedianRelationalGLVQ.train(D, y).n_objects == len(y)
    with pytest.raises(ValueError, match="looks like a similarity"):
        MedianRelationalGLVQ.train(without_diagonal(D.max() - D), y)


@FRONTS
def test_a_fit_that_beats_no_constant_guess_warns(train):
    X, y = load_iris(return_X_y=True)
    with pytest.warns(NoSkillWarning, match="largest class gets 33%"):
        train(X @ X.T, y)
