import json

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein
from samples import DATA, blobs, problem
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from mrglvq import MedianRelationalGLVQ, MRGLVQClassifier, Reject, load_model, save_model, vector
from mrglvq.io import files

WORDS, LABELS = ["tree", "free", "thrée", "band", "sand", "stand"], [0, 0, 0, 1, 1, 1]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.mark.parametrize("labels", [["é", "b", "type"], [-1, 2**62, 3], [1, 2**70, 3], [0.5, 1, 2]])
def test_java_style_model(labels, path):
    D, y = problem()
    model = MedianRelationalGLVQ.train(D, [labels[k] for k in y], 2)
    save_model(model, path)
    assert load_model(path) == model


@pytest.mark.parametrize(
    "model",
    [
        MRGLVQClassifier("auto", reject=Reject(cost=0.2, per_class=True, outlier_rate=0.1)),
        MRGLVQClassifier(prototypes_per_class={"a": 1, "b": 2, "c": 1}, metric="mahalanobis",
                         reject=0.9),
        vector.GLVQ(), vector.GMLVQ(rank=2), vector.LGMLVQ(), vector.CELVQ(matrix=True),
        vector.LVQ1(),
    ],
    ids=lambda model: type(model).__name__,
)  # fmt: skip
def test_estimators_come_back_whole(model, path):
    names = [f"s{i}" for i in range(90)]
    X, y = problem() if getattr(model, "metric", "") == "precomputed" else blobs(spread=1)
    X, y = pd.DataFrame(X, names, names[: X.shape[1]]), np.array(list("abc"))[y]
    save_model(clf := clone(model).set_params(random_state=0).fit(X, y), path)
    loaded = load_model(path)
    assert loaded.get_params() == clf.get_params()
    assert vars(loaded).keys() == vars(clf).keys()
    pd.testing.assert_frame_equal(loaded.explain(X), clf.explain(X), check_exact=True)
    pd.testing.assert_frame_equal(loaded.prototype_summary(), clf.prototype_summary())


def test_fuzzy_c_means(path):
    X = blobs()[0]
    save_model(model := vector.FuzzyCMeans(random_state=np.random.default_rng(0)).fit(X), path)
    assert load_model(path).memberships(X).tolist() == model.memberships(X).tolist()


def test_a_callable_must_be_supplied_and_strings_are_kept(path):
    save_model(clf := MRGLVQClassifier(2, metric=Levenshtein.distance).fit(WORDS, LABELS), path)
    with pytest.raises(ValueError, match=r"load_model\(path, metric=\.\.\.\)"):
        load_model(path)
    loaded = load_model(path, metric=Levenshtein.distance)
    assert loaded.prototypes_ == clf.prototypes_
    assert loaded.predict(["hand", "spree"]).tolist() == [1, 0]


def test_arbitrary_objects_must_be_supplied(path):
    def metric(a, b):
        return len(a ^ b)

    sets = list(map(set, WORDS))
    save_model(clf := MRGLVQClassifier(2, metric=metric).fit(sets, LABELS), path)
    with pytest.raises(
        ValueError, match=rf"prototypes=.*objects at \{clf.prototype_indices_.tolist()}"
    ):
        load_model(path, metric=metric)
    with pytest.raises(ValueError, match="must be the 2 training objects"):
        load_model(path, metric=metric, prototypes=sets)
    assert (
        load_model(path, metric=metric, prototypes=clf.prototypes_).predict(sets).tolist() == LABELS
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: b"", "is empty"),
        (lambda text: text[:200], "cut short or damaged"),
        (lambda text: b'{"format": "other"}', "not an mrglvq model"),
        (lambda text: b"\x80\x04pickle", "not an mrglvq model"),
        (lambda text: text.replace(b'"version":1', b'"version":2'), "format 2.*Upgrade"),
        (lambda text: text.replace(b'"MRGLVQClassifier"', b'"Popen"'), "damaged"),
        (lambda text: text.replace(b'"type":"array"', b'"type":"eval"'), "damaged"),
        (lambda text: text.replace(b'"model_"', b'"other_"'), "damaged"),
    ],
)
def test_bad_files(damage, message, path):
    path.write_bytes(damage((DATA / "format_1_estimator.json").read_bytes()))
    with pytest.raises(ValueError, match=f"model.json: .*{message}"):
        load_model(path)


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    path.write_text("old")
    with pytest.raises(NotFittedError):
        save_model(MRGLVQClassifier(), path)
    monkeypatch.setattr(files.os, "fsync", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        save_model(MedianRelationalGLVQ.train(*problem()), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


class TestFormat1:
    """The files were trained on the points 0, 1, 2, 10, 11, 12, named p to u."""

    def test_java_style(self):
        model = load_model(DATA / "format_1_java_style.json")
        assert MedianRelationalGLVQ.confidence([3, 1], model).tolist() == ["high", 0.5]
        assert (model.prototype_indices.tolist(), model.n_objects) == ([1, 4], 6)

    def test_estimator(self):
        clf = load_model(DATA / "format_1_estimator.json")
        assert clf.reject == Reject(threshold=0.85)
        assert clf.held_out_.correct.all()
        why = clf.explain(pd.DataFrame({"t": [2, 1], "q": [1, 3]}))
        assert why[["label", "prototype_id", "rejected"]].to_numpy().tolist() == [
            ["low", "q", True],
            ["high", "t", False],
        ]
        assert why["security"].tolist() == pytest.approx([0.8, 0.9])

    def test_vector(self):
        clf = load_model(DATA / "format_1_vector.json")
        assert clf.predict([[3], [9]]).tolist() == ["low", "high"]
        assert clf.relevance_matrix_.tolist() == [[pytest.approx(1)]]


def test_a_file_that_a_json_tool_has_reformatted(tmp_path):
    original = DATA / "format_1_estimator.json"
    tidy = json.dumps(json.loads(original.read_text()), indent=2, sort_keys=True)
    (tmp_path / "m.json").write_text(tidy)
    assert load_model(tmp_path / "m.json").model_ == load_model(original).model_
