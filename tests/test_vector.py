import numpy as np
import pandas as pd
import pytest
import skfuzzy
from samples import blobs
from scipy.optimize import approx_fprime
from sklearn.base import clone
from sklearn.datasets import load_iris, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from mrglvq import Reject, security
from mrglvq.vector import CELVQ, GLVQ, GMLVQ, LGMLVQ, LVQ1, FuzzyCMeans, costs
from mrglvq.vector.optimiser import mean_cost

CLASSIFIERS = [GLVQ(), GMLVQ(), LGMLVQ(), CELVQ(), CELVQ(matrix=True), CELVQ(cost="slvq"), LVQ1()]
every_classifier = pytest.mark.parametrize("model", CLASSIFIERS, ids=repr)
CODES = np.array([0, 0, 1, 2])
COSTS = {
    "identity": lambda d, t: costs.glvq(d, CODES, t == t.max(axis=0), None),
    "sigmoid": lambda d, t: costs.glvq(d, CODES, t == t.max(axis=0), 3),
    "cross-entropy": lambda d, t: costs.cross_entropy(d, CODES, t),
    "slvq": lambda d, t: costs.likelihood_ratio(d, CODES, t),
}


@parametrize_with_checks([*CLASSIFIERS, GLVQ(2), FuzzyCMeans()])
def test_scikit_learn_conformance(estimator, check):
    check(estimator)


@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize("omega", [[], [(3, 3)], [(2, 3)], [(4, 2, 3)]], ids=str)
def test_gradients_match_finite_differences(cost, omega):
    rng = np.random.default_rng(0)
    X, targets, shapes = rng.normal(size=(25, 3)), rng.dirichlet([1, 1, 1], 25).T, [(4, 3), *omega]

    def evaluate(flat):
        parts = [
            part.reshape(shape) for part, shape in zip(np.split(flat, [12]), shapes, strict=False)
        ]
        return mean_cost(COSTS[cost], X, targets, parts)

    flat = rng.normal(size=sum(map(np.prod, shapes)))
    assert evaluate(flat)[1] == pytest.approx(
        approx_fprime(flat, lambda p: evaluate(p)[0]), abs=1e-5
    )


def test_costs_by_hand():
    distances, targets, e = (
        np.array([[1.0], [2], [3], [4]]),
        np.array([[1], [0], [0]]),
        np.exp(-np.arange(1, 5)),
    )
    values = [cost(distances, targets)[0] for cost in COSTS.values()]
    expected = (
        -0.5,
        1 / (1 + np.exp(1.5)),
        -np.log(e[:2].sum() / e.sum()),
        -np.log(e[:2].sum() / e[2:].sum()),
    )
    assert values == pytest.approx(expected)


@every_classifier
def test_several_prototypes_solve_xor_and_a_seed_fixes_them(model):
    corners = np.array([[3, 3], [-3, -3], [3, -3], [-3, 3]]).repeat(30, axis=0)
    X, y = corners + 0.6 * np.random.default_rng(0).normal(size=(120, 2)), np.arange(120) // 60
    one, other = (
        clone(model).set_params(prototypes_per_class=2, random_state=0).fit(X, y) for _ in range(2)
    )
    assert one.score(X, y) > 0.97
    assert one.prototypes_.tolist() == other.prototypes_.tolist()


@every_classifier
def test_security_is_under_the_learned_distance(model):
    X, y = blobs(150, spread=1)
    clf = (
        clone(model)
        .set_params(fuzziness=2, reject=Reject(target_coverage=0.8), random_state=0)
        .fit(X, y)
    )
    omegas = np.broadcast_to(np.eye(4) if clf.omega_ is None else clf.omega_, (3, 4, 4))
    distances = np.array(
        [
            np.linalg.norm((X - w) @ o.T, axis=1)
            for w, o in zip(clf.prototypes_, omegas, strict=True)
        ]
    ).T
    assert clf.predict_proba(X) == pytest.approx(security.memberships(distances, [0, 1, 2]))
    assert clf.security_report(X, y).coverage == pytest.approx(0.8, abs=0.12)


@every_classifier
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "trouble", ["unscaled", "tiny", "constant feature", "duplicates", "all equal"]
)
def test_awkward_data_gives_finite_results(model, trouble):
    X, y = load_wine(return_X_y=True)
    X = {
        "unscaled": X * 1e4,
        "tiny": X * 1e-60,
        "constant feature": np.column_stack([X, np.full(len(X), 0.1)]),
        "duplicates": X[np.arange(len(X)) % 4],
        "all equal": np.ones_like(X),
    }[trouble]
    clf = clone(model).set_params(prototypes_per_class=2, random_state=0).fit(X, y)
    assert np.isfinite(clf.prototypes_).all()
    assert np.isfinite(clf.predict_proba(X)).all()
    assert trouble in ("duplicates", "all equal") or clf.score(X, y) > 0.55


@pytest.mark.parametrize("model", [*CLASSIFIERS, FuzzyCMeans()], ids=repr)
def test_says_when_it_did_not_converge_and_refuses_nan(model):
    X, y = blobs(spread=1)
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        assert not clone(model).set_params(max_iter=1).fit(X, y).converged_
    X[7, 2] = np.nan
    with pytest.raises(ValueError, match="NaN at row 7, column 2"):
        clone(model).fit(X, y)


@pytest.mark.parametrize("rank", [None, 2])
def test_relevances_find_the_feature_and_the_projection_keeps_distances(rank):
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    X = rng.normal(size=(400, 5))
    X[:, 3] += 4 * y
    clf = GMLVQ(rank=rank).fit(X, y)
    assert clf.relevance_matrix_[3, 3] > 0.8
    assert np.trace(clf.relevance_matrix_) == pytest.approx(1)
    assert clf.transform(X).shape == (400, rank or 5)
    projected = np.square(clf.transform(X) - clf.transform(clf.prototypes_)[0]).sum(axis=1)
    assert projected == pytest.approx(clf.prototype_distances(X)[:, 0])


def test_celvq_learns_probabilistic_targets():
    X = np.linspace(-2, 2, 50)[:, None]
    p = 1 / (1 + np.exp(-3 * X[:, 0] + 1))
    clf = CELVQ(tol=1e-10).fit(X, pd.DataFrame({"yes": p, "no": 1 - p}))
    assert clf.classes_.tolist() == ["no", "yes"]
    assert clf.class_probabilities(X)[:, 1] == pytest.approx(p, abs=1e-3)
    with pytest.raises(ValueError, match="Row 0 of y"):
        clf.fit(X, np.column_stack([p, p]))


def test_fuzzy_c_means_agrees_with_scikit_fuzzy():
    X, start = load_iris().data, np.random.default_rng(0).dirichlet([1, 1, 1], 150)
    centres, U, *_ = skfuzzy.cmeans(X.T, 3, 2, error=1e-10, maxiter=1000, init=start.T)
    ours = FuzzyCMeans(3, initial_memberships=start, tol=1e-10).fit(X)
    assert ours.cluster_centers_ == pytest.approx(centres, abs=1e-6)
    assert ours.memberships(X) == pytest.approx(U.T, abs=1e-6)


@every_classifier
@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_extreme_scales(model, scale):
    X, y = blobs()
    assert clone(model).fit(X * scale, y).score(X * scale, y) > 0.9
