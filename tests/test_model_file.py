import copy
import json
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein
from samples import DATA, blobs, problem
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from mrglvq import (
    MedianRelationalGLVQ,
    MRGLVQClassifier,
    Reject,
    RelationalClassifier,
    load_model,
    save_model,
    vector,
)
from mrglvq.runtime import files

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
        MRGLVQClassifier(
            prototypes_per_class={"a": 1, "b": 2, "c": 1}, metric="mahalanobis", reject=0.9
        ),
        RelationalClassifier("auto", class_weight="balanced", hold_out=True),
        vector.GLVQ(),
        vector.GMLVQ(rank=2),
        vector.LGMLVQ(),
        vector.CELVQ(matrix=True),
        vector.LVQ1(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_estimators_come_back_whole(model, path):
    names = [f"s{i}" for i in range(90)]
    X, y = problem() if getattr(model, "metric", "") == "precomputed" else blobs(spread=1)
    X, y = pd.DataFrame(X, names, names[: X.shape[1]]), np.array(list("abc"))[y]
    save_model(clf := clone(model).set_params(random_state=0).fit(X, y), path)
    loaded = load_model(path)
    assert loaded.get_params() == clf.get_params()
    save_model(loaded, again := path.with_name("again.json"))
    assert again.read_text() == path.read_text()
    json.loads(path.read_text(), parse_constant=pytest.fail)
    pd.testing.assert_frame_equal(loaded.explain(X), clf.explain(X), check_exact=True)
    pd.testing.assert_frame_equal(loaded.prototype_summary(), clf.prototype_summary())


def test_fuzzy_c_means(path):
    X = blobs()[0]
    save_model(model := vector.FuzzyCMeans(random_state=np.random.default_rng(0)).fit(X), path)
    assert load_model(path).memberships(X).tolist() == model.memberships(X).tolist()


@pytest.mark.filterwarnings("ignore::mrglvq.model.file.IncompleteModelWarning")
def test_a_callable_must_be_supplied_and_strings_are_kept(path):
    save_model(clf := MRGLVQClassifier(2, metric=Levenshtein.distance).fit(WORDS, LABELS), path)
    with pytest.raises(ValueError, match=r"load_model\(path, metric=\.\.\.\)"):
        load_model(path)
    loaded = load_model(path, metric=Levenshtein.distance)
    assert loaded.prototypes_ == clf.prototypes_
    assert loaded.predict(["hand", "spree"]).tolist() == [1, 0]


@pytest.mark.filterwarnings("ignore::mrglvq.model.file.IncompleteModelWarning")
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
        (lambda text: text.replace(b'"version":1', b'"version":3'), "format 3.*Upgrade"),
        (lambda text: text.replace(b'"MRGLVQClassifier"', b'"Popen"'), "damaged"),
        (lambda text: text.replace(b'"type":"array"', b'"type":"eval"'), "damaged"),
        (lambda text: text.replace(b'"model_"', b'"other_"'), "damaged"),
    ],
)
def test_bad_files(damage, message, path):
    path.write_bytes(damage((DATA / "format_1/estimator.json").read_bytes()))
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
        model = load_model(DATA / "format_1/java_style.json")
        assert MedianRelationalGLVQ.confidence([3, 1], model).tolist() == ["high", 0.5]
        assert (model.prototype_indices.tolist(), model.n_objects) == ([1, 4], 6)

    def test_estimator(self):
        clf = load_model(DATA / "format_1/estimator.json")
        assert clf.reject == Reject(threshold=0.85)
        assert clf.held_out_.correct.all()
        why = clf.explain(pd.DataFrame({"t": [2, 1], "q": [1, 3]}))
        assert why[["label", "prototype_id", "rejected"]].to_numpy().tolist() == [
            ["low", "q", True],
            ["high", "t", False],
        ]
        assert why["security"].tolist() == pytest.approx([0.8, 0.9])

    def test_vector(self):
        clf = load_model(DATA / "format_1/vector.json")
        assert clf.predict([[3], [9]]).tolist() == ["low", "high"]
        assert clf.relevance_matrix_.tolist() == [[pytest.approx(1)]]


@pytest.mark.parametrize(
    ("file", "metric", "new", "distances"),
    [
        ("format_1/sokalmichener", "rogerstanimoto", [1, 1, 0, 0, 0], [2 / 6, 6 / 8]),
        ("format_2/sokalmichener", "rogerstanimoto", [1, 1, 0, 0, 0], [2 / 6, 6 / 8]),
        ("format_2/projected", "projected", [1, 1, 0, 0, 0], [1, 3]),
        ("format_2/nan_euclidean", "nan_euclidean", [1e7 + 1.3], [1, 2]),
    ],
)
def test_a_model_outlives_the_name_or_the_rounding_of_its_metric(
    file, metric, new, distances, path
):
    save_model(migrated := load_model(DATA / f"{file}.json"), path)
    for clf in migrated, load_model(path):
        assert clf.metric == metric
        assert clf.prototype_distances([new])[0] == pytest.approx(distances)
        assert clf.predict([new]).tolist() == ["a"]


def test_a_file_that_a_json_tool_has_reformatted(tmp_path):
    original = DATA / "format_1/estimator.json"
    tidy = json.dumps(json.loads(original.read_text()), indent=2, sort_keys=True)
    (tmp_path / "m.json").write_text(tidy)
    assert load_model(tmp_path / "m.json").model_ == load_model(original).model_


def differing(a, b):
    return len(set(a) ^ set(b))


ANSWERS = json.loads((DATA / "format_1/answers.json").read_text())


@pytest.mark.parametrize("name", ANSWERS)
@pytest.mark.filterwarnings("ignore::mrglvq.model.file.IncompleteModelWarning")
def test_format_1_answers_as_it_did_in_release_0_1(name, path):
    supplied = {"metric": differing} if name in ("function", "sets") else {}
    supplied |= {"prototypes": [set("tree"), set("sand")]} if name == "sets" else {}
    migrated, known = load_model(DATA / f"format_1/{name}.json", **supplied), ANSWERS[name]
    save_model(migrated, path)
    for clf in migrated, load_model(path, **supplied):
        if name == "cmeans":
            assert clf.memberships(known["new"]) == pytest.approx(np.array(known["memberships"]))
            assert (clf.labels_.tolist(), clf.n_iter_) == (known["labels_"], known["n_iter_"])
            continue
        tables = {"explain": clf.explain(known["new"]), "summary": clf.prototype_summary()}
        for key, table in tables.items():
            assert table.columns.tolist() == known[key]["columns"]
            for row, expected in zip(table.to_numpy(object), known[key]["data"], strict=True):
                assert [None if cell != cell else cell for cell in row] == [
                    pytest.approx(cell, rel=1e-11) if type(cell) is float else cell
                    for cell in expected
                ]


@pytest.mark.parametrize("other", [lambda a, b: abs(len(a) - len(b)), Levenshtein.similarity])
@pytest.mark.filterwarnings("ignore::mrglvq.model.file.IncompleteModelWarning")
def test_another_metric_is_refused(other, path):
    save_model(MRGLVQClassifier(2, metric=Levenshtein.distance).fit(WORDS, LABELS), path)
    with pytest.raises(ValueError, match="not the metric that the model was trained with"):
        load_model(path, metric=other)


def test_a_failed_refit_cannot_overwrite_a_good_file(path):
    D, y = problem()
    save_model(clf := MRGLVQClassifier().fit(D, y), path)
    with pytest.raises(ValueError, match="labels for"):
        clf.fit(D, y[1:])
    with pytest.raises(NotFittedError):
        save_model(clf, path)
    assert load_model(path).score(D, y) > 0.6


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs signals")
def test_sigterm_leaves_no_draft(path):
    path.write_text("old")
    code = """
import os, signal, sys
from mrglvq.runtime.files import replacing
with replacing(sys.argv[1]) as file:
    os.kill(os.getpid(), signal.SIGTERM)
    file.write("new")
"""
    assert subprocess.run([sys.executable, "-c", code, path]).returncode == -signal.SIGTERM
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def places(data, trail=()):
    """Yield the way to every value, and to the first items of every list."""
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(min(len(data), 2)):
            yield (*trail, key)
            yield from places(data[key], (*trail, key))


DAMAGED = {
    "matrix": MRGLVQClassifier(
        "auto", class_weight="balanced", reject=Reject(cost=0.2, per_class=True)
    ),
    "metric": MRGLVQClassifier(metric="seuclidean", hold_out=True),
    "relational": RelationalClassifier(metric="euclidean"),
    "vector": vector.LGMLVQ(),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_refused_at_load_or_works(name, path):
    names = [f"s{i}" for i in range(30)]
    X, y = problem(30) if name == "matrix" else blobs(30)
    X = pd.DataFrame(X, names, names[: X.shape[1]])
    save_model(clone(DAMAGED[name]).set_params(random_state=0).fit(X, y), path)
    whole, refused = json.loads(path.read_text()), 0
    for *trail, key in places(whole):
        for value in ..., None, "x", -1, 1e30, [], 10**6:
            data = part = copy.deepcopy(whole)
            for step in trail:
                part = part[step]
            part.pop(key) if value is ... else part.__setitem__(key, value)
            path.write_text(json.dumps(data))
            try:
                clf = load_model(path)
            except ValueError:
                refused += 1
                continue
            if not {"ids", "feature_names", "estimator"} & {*trail[:2], key}:  # Other valid facts.
                assert len(clf.explain(X)) == 30, (trail, key, value)
                assert len(clf.prototype_summary())
    assert refused > 300
