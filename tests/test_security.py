import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from samples import blobs, problem
from sklearn.model_selection import cross_validate

from mrglvq import (
    MedianRelationalGLVQ,
    MedianRelationalGLVQModel,
    MRGLVQClassifier,
    Reject,
    security,
)
from mrglvq.security import Verdicts, memberships


@pytest.mark.parametrize(
    ("distances", "labels", "options", "expected"),
    [
        ([0, 1, 2], "abc", {}, [1, 0, 0]),
        ([0, 0, 2], "abc", {}, [0.5, 0.5, 0]),
        ([0, 0, 0], "abb", {}, [0.5, 0.5]),
        ([1, 2, 2], "abc", {}, [2 / 3, 1 / 6, 1 / 6]),
        ([1, 4, 4], "abc", {"squared": True}, [2 / 3, 1 / 6, 1 / 6]),
        ([1, 2, 2], "abc", {"fuzziness": 3}, [0.5, 0.25, 0.25]),
        ([1, 2, 2], "abc", {"fuzziness": 1.0001}, [1, 0, 0]),
        ([2, 2, 2, 1], "aaab", {}, [0.2, 0.8]),
        ([1, 2], "ba", {}, [0.2, 0.8]),
        ([-6e-15, 1, 2], "abc", {}, [1, 0, 0]),
        ([-6e-15, 0, 2], "abc", {}, [0.5, 0.5, 0]),
    ],
)
@pytest.mark.parametrize("scale", [1, 1e-150, 1e150])
def test_memberships_by_hand(distances, labels, options, expected, scale):
    row = np.array(distances) * scale
    assert memberships(row, list(labels), **options) == pytest.approx(expected)
    assert security.label_security([row], list(labels), **options) == pytest.approx([max(expected)])


def test_memberships_per_prototype():
    assert security.prototype_memberships([[2, 1, 2]])[0] == pytest.approx([1 / 6, 2 / 3, 1 / 6])


@given(
    arrays(float, (6, 5), elements=st.sampled_from([0, 1, 1 + 2e-16]) | st.floats(0, 1e300)),
    arrays(int, 5, elements=st.integers(-2, 2)),
    st.floats(1.0001, 1e18),
)
def test_the_most_probable_class_is_the_predicted_one(distances, labels, fuzziness):
    u = memberships(distances, labels, fuzziness)
    assert np.unique(labels)[u.argmax(axis=1)].tolist() == labels[distances.argmin(axis=1)].tolist()
    assert u.sum(axis=1) == pytest.approx(np.ones(6))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [0, 1], 1), "above 1, not 1"),
        (([1, 2], [0, 1], np.nan), "above 1, not nan"),
        (([1, 2], [0, 1], "auto"), "fit_fuzziness"),
        (([-0.1, 2], [0, 1]), "Add one constant"),
        (([-1e-150, 2e-150], [0, 1]), "Add one constant"),
        (([1, np.nan], [0, 1]), "NaN at row 0, column 1"),
        (([1, 2, 3], [0, 1]), "3 columns and there are 2"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        memberships(*arguments)


@pytest.mark.parametrize("squared", [False, True])
def test_fitting_recovers_the_fuzziness_that_drew_the_labels(squared):
    rng = np.random.default_rng(0)
    distances = rng.uniform(1, 2, (20_000, 3))
    weights = distances ** -(2 / 0.25)
    y = (rng.random((20_000, 1)) > np.cumsum(weights / weights.sum(1, keepdims=True), 1)).sum(1)
    fitted = security.fit_fuzziness(distances ** (1 + squared), [0, 1, 2], y, squared=squared)
    assert fitted == pytest.approx(1.25, abs=0.015)


def test_fronts_and_their_default_fuzziness():
    D, y = problem(300, 5)
    model = MedianRelationalGLVQ.train(D, y, random_state=0)
    distances, labels = D[:, model.prototype_indices], model.prototype_labels
    for given_value, used in ((), 2), (("auto",), model.fuzziness):
        expected = security.label_security(distances, labels, used)
        assert (
            MedianRelationalGLVQ.label_security(D, model, *given_value).tolist()
            == expected.tolist()
        )
    plain, squared = (MRGLVQClassifier(squared=s, random_state=0).fit(D, y) for s in (False, True))
    assert squared.fuzziness_ - 1 == pytest.approx((plain.fuzziness_ - 1) / 2)
    assert squared.fuzziness_ == squared.model_.fuzziness
    assert squared.predict_proba(D) == pytest.approx(plain.predict_proba(D))
    with pytest.raises(ValueError, match="needs a model that was trained"):
        MedianRelationalGLVQ.label_security(
            [1, 2], MedianRelationalGLVQModel([0, 5], [0, 1]), "auto"
        )


def verdicts(levels, correct, winner=None, label=None):
    zeros = np.zeros(len(levels), int)
    fields = (
        zeros if label is None else label,
        zeros if winner is None else winner,
        levels,
        np.ones(len(levels)),
    )
    return Verdicts(*map(np.array, fields), np.array(correct, bool))


class TestRules:
    #: 20 right, then every other one of 10 wrong.
    HELD_OUT = verdicts(np.linspace(0.99, 0.7, 30), [1] * 20 + [0, 1] * 4 + [0, 0])

    @pytest.mark.parametrize(
        ("rule", "kept"),
        [
            (Reject(threshold=0.795), 20),
            (Reject(target_error=0.05), 20),
            (Reject(target_error=0.09), 22),
            (Reject(target_error=0.5), 30),
            (Reject(target_coverage=0.4), 12),
            (Reject(cost=0.3), 20),
            (Reject(cost=0.6), 28),
        ],
    )
    def test_by_hand(self, rule, kept):
        assert rule.thresholds(self.HELD_OUT).rejects(self.HELD_OUT).tolist() == [False] * kept + [
            True
        ] * (30 - kept)

    def test_unreachable_target(self):
        with pytest.warns(security.UnreachableTargetWarning, match="0.01 is unreachable"):
            thresholds = Reject(target_error=0.01).thresholds(self.HELD_OUT)
        assert not thresholds.reached
        assert set(thresholds.reasons(self.HELD_OUT)) == {"no threshold is safe"}

    def test_per_class(self):
        held_out = verdicts([0.9, 0.8, 0.6, 0.5], [1, 0, 1, 1], label=list("aabb"))
        thresholds = Reject(cost=0.2, per_class=True).thresholds(held_out, list("abc"))
        assert thresholds.security == pytest.approx({"a": 0.85, "b": 0, "c": 0.85})
        assert Reject(threshold={"a": 0, "b": 0.55}).thresholds().rejects(held_out).tolist() == [
            0,
            0,
            0,
            1,
        ]

    @pytest.mark.parametrize(
        "options", [{}, {"threshold": 0.5, "cost": 0.1}, {"target_error": 5}, {"threshold": np.nan}]
    )
    def test_bad_rules(self, options):
        with pytest.raises(ValueError, match="Give one of|must be a number"):
            Reject(**options)


class TestRejectingEstimator:
    X, y = blobs(9000, 3, spread=1.4)

    def fit(self, rule, rows=slice(2000)):
        clf = MRGLVQClassifier(6, metric="euclidean", reject=rule, random_state=0)
        return clf.fit(self.X[rows], self.y[rows] - 1)

    def on_new_objects(self, rule):
        """Average over three training sets: one model's coverage varies by about 0.02."""
        models = [self.fit(rule, slice(first, 6000, 3)) for first in range(3)]
        reports = [clf.security_report(self.X[6000:], self.y[6000:] - 1) for clf in models]
        return np.mean([(r.accuracy, r.kept_accuracy, r.coverage) for r in reports], axis=0)

    @pytest.mark.parametrize("per_class", [False, True])
    def test_targets_hold_on_new_objects(self, per_class):
        accuracy, kept, _ = self.on_new_objects(Reject(target_error=0.1, per_class=per_class))
        assert accuracy < 0.85
        assert kept == pytest.approx(0.9, abs=0.025)
        coverage = self.on_new_objects(Reject(target_coverage=0.6, per_class=per_class))[2]
        assert coverage == pytest.approx(0.6, abs=0.04)

    def test_a_rejection_is_never_a_label(self):
        clf = self.fit(0.8)
        answers, rejected = clf.predict_or_reject(self.X), clf.label_security(self.X) < 0.8
        assert set(answers) == {None, -1, 0, 1}
        assert (
            [answer is None for answer in answers]
            == rejected.tolist()
            == clf.rejected(self.X).tolist()
        )
        assert set(clf.predict(self.X[rejected])) == {-1, 0, 1}
        with pytest.raises(ValueError, match="hold_out=True"):
            clf.rejected(self.X, Reject(target_error=0.1))

    def test_under_cross_validation_on_a_matrix(self):
        clf = MRGLVQClassifier(reject=Reject(target_coverage=0.5), random_state=0)
        scores = cross_validate(
            clf, *problem(600), scoring=lambda clf, X, y: 1 - clf.rejected(X).mean()
        )
        assert scores["test_score"].mean() == pytest.approx(0.5, abs=0.08)

    def test_an_unseen_class_is_far_and_a_midpoint_is_between(self):
        rng, centres = np.random.default_rng(0), np.array([[0, 0], [4, 0], [30, 0]])
        X, y = centres.repeat(300, axis=0) + rng.normal(size=(900, 2)), np.arange(900) // 300
        clf = MRGLVQClassifier(
            2, metric="euclidean", reject=Reject(threshold=0.7, outlier_rate=0.02), random_state=0
        )
        clf.fit(X[y < 2], y[y < 2])
        assert set(clf.explain(X[y == 2])["reason"]) == {"far from all prototypes"}
        assert clf.explain([clf.prototypes_.mean(axis=0), [0, 0]])["reason"].tolist() == [
            "between classes",
            "",
        ]
        assert (clf.explain(X[y < 2])["reason"] == "far from all prototypes").mean() < 0.05


class TestReport:
    VERDICTS = verdicts([0.95, 0.85, 0.65, 0.55], [1, 1, 0, 1], winner=[0, 0, 0, 1])

    def test_by_hand(self):
        report = security.report(self.VERDICTS, list("abb"))
        assert (report.accuracy, report.kept_accuracy, report.coverage) == (0.75, 1, 0.5)
        assert report.prototype_certainty == pytest.approx([2 / 3, 1, np.nan], nan_ok=True)
        assert report.kept_prototype_certainty == pytest.approx([1, np.nan, np.nan], nan_ok=True)
        assert (report.certainty, report.kept_certainty) == pytest.approx((5 / 6, 1))
        assert report.curve.reject_rate.tolist() == [0, 0.25, 0.5, 0.75]
        assert report.curve.accuracy == pytest.approx([0.75, 2 / 3, 1, 1])
        assert report.area == pytest.approx((0.75 + 2 / 3 + 2) / 4)
        assert report.calibration_error == pytest.approx((0.05 + 0.15 + 0.65 + 0.45) / 4)
        assert "accuracy     0.750   1.000" in str(report)

    def test_everything_rejected(self):
        report = security.report(self.VERDICTS, list("abb"), threshold=1)
        assert report.coverage == 0
        assert np.isnan([report.kept_accuracy, report.kept_certainty]).all()
        assert "accuracy     0.750       -" in str(report)

    def test_labels_of_another_kind(self):
        with pytest.raises(TypeError, match="numbers never equal text"):
            security.judge([[1, 2]], [0, 1], y=["0"])
