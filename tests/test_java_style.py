import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest
from samples import EM_CASES, on_a_line, problem
from scipy import sparse

from mrglvq import MedianRelationalGLVQ, MedianRelationalGLVQModel, diagnose, to_dissimilarity

train, classify, confidence = (
    getattr(MedianRelationalGLVQ, name) for name in ("train", "classify", "confidence")
)
D, Y = on_a_line(0, 1, 2, 10, 11, 12), [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("case", EM_CASES, ids=lambda case: case["name"])
def test_predictions_match_those_recorded_from_the_jar(case):
    jar = case["jar"]
    W = jar["prototypes"]
    model = MedianRelationalGLVQModel(W, np.array(case["Y"])[W], jar["likelihoods"])
    for D2 in np.array(jar["D_new"]), np.array(jar["D_new"])[:, W]:
        assert classify(D2, model).tolist() == jar["classify"]
        assert confidence(D2, model) == pytest.approx(np.array(jar["confidence"]))
    assert train(case["D"], case["Y"], case["W_init"]).likelihoods[0] == pytest.approx(
        jar["likelihoods"][0]
    )


def test_one_row_and_no_rows():
    model = train(D, Y, [1, 4])
    assert classify(D[5], model) == 1
    assert confidence([3, 1], model).tolist() == [1, 0.5]
    assert MedianRelationalGLVQ.label_security([1, 2], model) == pytest.approx(0.8)
    assert classify(D[:0], model).shape == (0,)


def test_first_prototype_wins_a_tie_and_extremes_are_finite():
    model = MedianRelationalGLVQModel([4, 1], [9, 5], n_objects=6)
    D2 = [[2, 2], [0, 0], [-1, 3], [1.5e308, 0.5e308]]
    assert confidence(D2, model).tolist() == [[9, 0], [9, 0], [9, 1], [5, 0.5]]


def test_only_the_prototypes_columns_are_read():
    model, D2 = train(D, Y, [1, 4]), np.full((2, 6), np.nan)
    D2[:, model.prototype_indices] = [[1, 2], [2, 1]]
    assert classify(D2, model).tolist() == [0, 1]
    D2[1, 4] = np.inf
    with pytest.raises(ValueError, match="infinity at row 1, column 4"):
        classify(D2, model)


@pytest.mark.parametrize(
    "pair", [("cat", "dog"), (-1, 7), (2**62, 2**62 + 1), (5, 2**70), (0.5, 2.0), (False, True)]
)
@pytest.mark.parametrize("column", [False, True])
def test_labels_of_any_kind_come_back_unchanged(pair, column):
    labels = [pair[k] for k in Y]
    model = train(D, [[label] for label in labels] if column else labels)
    assert classify(D, model).tolist() == confidence(D, model)[:, 0].tolist() == labels


@pytest.mark.parametrize(
    ("K", "expected"),
    [(2, "aabb"), (2.0, "aabb"), (9, "aaabbb"), ({"b": 2, "a": 1}, "abb"), ([2, 1], "aab")],
)
def test_prototypes_per_class(K, expected):
    model = train(D, list("bbbaaa"), K=K)
    assert "".join(model.prototype_labels) == expected
    assert len(set(model.prototype_indices)) == len(expected)


def test_class_memberships():
    members = MedianRelationalGLVQ.getClassMemberships([5, 2, 5, -1])
    assert [indices.tolist() for indices in members] == [[3], [1], [0, 2]]


def test_model_is_immutable_also_after_pickling():
    original = train(D, Y, [0, 5])
    for model in original, pickle.loads(pickle.dumps(original)):
        assert model == original
        with pytest.raises(dataclasses.FrozenInstanceError):
            model.n_objects = 3
        with pytest.raises(ValueError, match="read-only"):
            model.prototype_indices[0] = 3


def test_getters_and_repr():
    model = MedianRelationalGLVQModel([4, 1], [9, 5], [1.0, 2.5])
    assert (model.getNumberOfPrototypes(), model.getNumberOfEpochs()) == (2, 1)
    assert model.getPrototypeIndices().tolist() == [4, 1]
    assert model.getPrototypeLabels().tolist() == [9, 5]
    assert model.getLikelihoods().tolist() == [1.0, 2.5]
    assert "prototype_indices=[4, 1]" in repr(model)


def test_hand_built_model_refuses_to_guess_the_columns():
    with pytest.raises(ValueError, match="n_objects"):
        classify([[0, 1]], MedianRelationalGLVQModel([1, 0], [0, 1]))
    assert classify([[0, 1]], MedianRelationalGLVQModel([1, 0], [0, 1], n_objects=5)).tolist() == [
        0
    ]


def with_entry(value):
    matrix = D.copy()
    matrix[4, 2] = value
    return matrix


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((with_entry(np.nan), Y), "NaN at row 4, column 2"),
        ((np.asfortranarray(with_entry(-np.inf), np.float32), Y), "infinity at row 4, column 2"),
        ((D[:5], Y), "square.* 5 rows and 6 columns"),
        ((D[0], Y), "must be a matrix"),
        (([[0, 1], [1]], [0, 1]), "row 1 has 1"),
        (([[0, "far"], [1, 0]], [0, 1]), "row 0, column 1"),
        ((D * 1j, Y), "Complex"),
        ((np.ma.masked_greater(D, 11), Y), r"masked entry at \(0, 5\)"),
        ((sparse.csr_array(D), Y), "gaps are not zeros"),
        ((np.exp(-D), Y), r"similarity.*mrglvq\.to_dissimilarity"),
        ((D, Y[:5]), "5 labels for 6 objects"),
        ((D, [0, 0, np.nan, 1, 1, 1]), "missing label .* position 2"),
        ((D, ["a", "a", np.nan, "b", "b", "b"]), "missing label .* position 2"),
        ((D, ["a", None, "a", "b", "b", "b"]), "missing label .* position 1"),
        ((D, pd.Series([0, 0, 0, None, 1, 1], dtype="Int64")), "missing label .* position 3"),
        ((D, [0, 0, 0, "1", 1, 1]), "all numbers or all text.* position 3"),
        ((D, ["a"] * 6), "only one class, 'a'"),
        ((D, Y, 0), "K must be .* at least 1, not 0"),
        ((D, Y, 1.5), "whole number"),
        ((D, Y, {0: 1}), "no number for class 1"),
        ((D, Y, {0: 1, 1: 1, 2: 1}), "names 2"),
        ((D, Y, [0, 6]), r"W_init\[1\] = 6 is out of range"),
        ((D, Y, [-1, 0]), r"W_init\[0\] = -1 is out of range"),
        ((D, Y, [0, 3.5]), r"W_init\[1\] = 3.5 is not a whole"),
        ((D, Y, [0, 3, 0]), r"W_init\[2\] = 0 repeats W_init\[0\]"),
        ((D, Y, [0, 1]), "leaves out class 1"),
    ],
)
def test_bad_input_names_cause_and_place(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        train(*arguments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"K": 1, "W_init": [0, 3]}, "not both"),
        ({"backend": "jvm"}, "one of 'python', 'java'"),
        ({"timeout": 3}, 'goes with backend="java"'),
        ({"backend": "java", "random_state": 0}, "cannot be seeded"),
        ({"backend": "java", "K": {0: 1, 1: 2}}, "one K for all classes"),
    ],
)
def test_options_are_refused_rather_than_ignored(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        train(D, Y, **options)


def test_to_dissimilarity():
    X = np.array([[0, 0], [3, 4], [6, 8]])
    assert to_dissimilarity(X @ X.T, "kernel") == pytest.approx(on_a_line(0, 5, 10))
    assert to_dissimilarity([[1, 0.25]], "one-minus").tolist() == [[0, 0.75]]
    assert to_dissimilarity(np.uint8([[3, 9]]), maximum=5).tolist() == [[2, -4]]
    assert classify(D, train(to_dissimilarity(np.exp(-D / 5)), Y)).tolist() == Y


def test_diagnosis():
    found = diagnose([[0, 1, 3], [0, 1, 3], [1, 1, 0]])
    assert (found.duplicates, found.diagonal_maximum) == (1, 1)
    assert found.asymmetry == pytest.approx(10 / 20)
    assert diagnose(problem()[0]).triangle_violations == 0
