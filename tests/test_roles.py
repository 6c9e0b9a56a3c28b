"""Pinned and banned objects."""

import numpy as np
import pandas as pd
import pytest

from mrglvq import MRGLVQClassifier, RelationalClassifier, evaluate

pytestmark = pytest.mark.filterwarnings("ignore::mrglvq.NoSkillWarning")
WAYS = [
    (MRGLVQClassifier, {}),
    (MRGLVQClassifier, {"search": "em", "prototypes_per_class": 4}),
    (MRGLVQClassifier, {"n_prototypes": "auto", "n_init": 2}),
    (MRGLVQClassifier, {"max_evaluations": 3000, "hold_out": True}),
    (RelationalClassifier, {"n_prototypes": 6}),
    (RelationalClassifier, {"max_evaluations": 3000}),
]


def data(seed, m=150):
    rng, y = np.random.default_rng(seed), np.arange(m) % 3
    return rng.normal(size=(m, 2)).round(int(seed % 2)) + 2 * y[:, None], y  # With many copies.


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("kind", "options"), WAYS)
def test_pinned_are_in_and_banned_are_out(kind, options, seed):
    X, y = data(seed)
    order = np.random.default_rng(seed).permutation(len(y))
    pinned, banned = order[:4], order[4 : 40 * seed + 10]
    clf = kind(metric="euclidean", pinned=pinned, banned=banned, random_state=0, **options)
    chosen = clf.fit(X, y).prototype_indices_.tolist()
    assert set(pinned) <= set(chosen)
    assert not set(banned) & set(chosen)
    assert len(set(chosen)) == len(chosen)


def test_banned_objects_still_count():
    x, y = np.array([[0], [1], [4], [4.5], [5], [6], [7]]), [0, 0, 0, 0, 0, 1, 1]
    clf = MRGLVQClassifier(2, metric="euclidean", banned=[3, 4], random_state=0).fit(x, y)
    assert 2 in clf.prototype_indices_
    assert clf.cell_sizes_.sum() == 7


def test_ids_and_evaluation():
    X, y = data(1)
    X = pd.DataFrame(X, [f"s{i}" for i in range(len(y))])
    clf = MRGLVQClassifier(metric="euclidean", pinned=[f"s{i}" for i in range(20)], random_state=0)
    assert sorted(clf.fit(X, y).prototype_indices_) == list(range(20))
    assert evaluate(clf, X, y).figures()["accuracy"] > 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pinned": [1], "banned": [1]}, "1 is pinned, but banned too"),
        ({"banned": range(0, 150, 3)}, "Every object of class 0 is banned"),
        ({"pinned": [0, 3], "n_prototypes": 3}, "pinned objects need 4"),
        ({"pinned": [0, 3], "prototypes_per_class": 1}, "Class 0 has 2 pinned"),
        ({"pinned": [5], "initial_prototypes": [0, 1, 2]}, "must hold every pinned"),
        ({"pinned": [150]}, "position 150"),
        ({"banned": ["a"]}, "have no ids"),
    ],
)
def test_wishes_that_cannot_be_met(options, message):
    with pytest.raises(ValueError, match=message):
        MRGLVQClassifier(metric="euclidean", **options).fit(*data(1))
