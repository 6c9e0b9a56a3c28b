import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import DATA, problem
from sklearn.datasets import load_iris

from mrglvq import (
    MedianRelationalGLVQ,
    MedianRelationalGLVQModel,
    MRGLVQClassifier,
    Reject,
    cli,
    evaluate,
    load_model,
    save_model,
)
from mrglvq.cli import output
from mrglvq.io import FileWarning
from mrglvq.jvm import classpath, client

D, Y = problem(120, spread=1.7)
NAMES = [f"{i:03}" for i in range(120)]
FRAME = pd.DataFrame(D, NAMES, NAMES)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("D.csv")
    pd.DataFrame({"kind": Y - 1, "other": "x"}, NAMES).iloc[::-1].to_csv("meta.csv")
    np.savetxt("y.txt", Y - 1, fmt="%d")

    def command(line, status=0):
        with pytest.raises(SystemExit) as end:
            cli.main(line.split())
        out, err = capsys.readouterr()
        assert end.value.code == status, err
        return err if status else out

    return command


def column(text, name):
    return [row[name] for row in csv.DictReader(io.StringIO(text))]


def test_train_and_predict_equal_the_estimator(run):
    listing = run("train D.csv meta.csv -o m.json --label-column kind")
    clf = MRGLVQClassifier(random_state=0).fit(FRAME, Y - 1)
    assert column(listing, "id") == clf.prototype_ids_.tolist()
    assert load_model("m.json").model_ == clf.model_
    FRAME[clf.prototype_ids_[::-1]].to_csv("few.csv")
    np.save("D.npy", D)
    table = run("predict m.json D.csv")
    assert run("predict m.json few.csv") == table
    assert column(table, "id") == NAMES
    assert (
        column(table, "label")
        == column(run("predict m.json D.npy"), "label")
        == list(map(str, clf.predict(D)))
    )
    records = json.loads(run("predict m.json D.csv --json"))
    assert [record["security"] for record in records] == clf.label_security(D).tolist()


def test_rejection(run):
    run("train D.csv y.txt -o m.json --prototypes 3")
    for record in json.loads(run("predict m.json D.csv --threshold 0.8 --json")):
        assert (
            record["rejected"]
            == (record["security"] < 0.8)
            == (record["reason"] == "between classes")
        )
    records = pd.DataFrame(json.loads(run("predict m.json D.csv --target-error 0.05 --json")))
    assert (
        (records["label"] != Y - 1)[~records["rejected"]].mean()
        < 0.06
        < (records["label"] != Y - 1).mean()
    )
    np.savetxt("far.txt", D[:2] + 100.5)
    assert set(column(run("predict m.json far.txt --outlier-rate 0.01"), "reason")) == {
        "far from all prototypes"
    }


@pytest.mark.filterwarnings("ignore:.*taken by position")
def test_models_from_python(run):
    model = MedianRelationalGLVQ.train(D, Y, random_state=0)
    save_model(model, "m.json")
    assert column(run("predict m.json D.csv"), "label") == list(
        map(str, MedianRelationalGLVQ.classify(D, model))
    )
    assert "no cross-validated predictions" in run("predict m.json D.csv --target-error 0.1", 1)


def test_a_model_remembers_that_it_takes_similarities(run):
    (20 - FRAME).to_csv("S.csv")
    assert "--similarity" in run("train S.csv y.txt -o m.json", 1)
    run("train S.csv y.txt -o s.json --similarity")
    run("train D.csv y.txt -o d.json")
    assert column(run("predict s.json S.csv"), "label") == column(
        run("predict d.json D.csv"), "label"
    )


def test_python_converts_for_a_model_that_takes_similarities(run):
    (20 - FRAME).to_csv("S.csv")
    run("train S.csv y.txt -o s.json --similarity")
    run("train D.csv y.txt -o d.json")
    expected = load_model("d.json").predict_proba(D)
    assert load_model("s.json").predict_proba(20 - D) == pytest.approx(expected)
    assert "trained on dissimilarities" in run("predict d.json S.csv --similarity", 1)


def test_a_header_of_numbered_prototypes_is_not_taken_for_an_object(run, tmp_path):
    model = MedianRelationalGLVQModel([0, 5], ["a", "b"], n_objects=9, prototype_ids=["4", "17"])
    save_model(model, "m.json")
    (tmp_path / "new.csv").write_text("17,4\n1,8\n9,2\n")
    assert "--header" in run("predict m.json new.csv", 1)
    assert column(run("predict m.json new.csv --header -o -"), "label") == ["b", "a"]


def test_named_columns_for_a_model_without_ids(run, tmp_path):
    save_model(MedianRelationalGLVQModel([0, 5], ["a", "b"], n_objects=9), "m.json")
    (tmp_path / "new.csv").write_text("p,q\n1.5,8\n")
    with pytest.raises(FileWarning, match="by position"):  # Warnings are errors here.
        run("predict m.json new.csv")


def test_evaluate_with_groups_pictures_and_predictions(run, tmp_path):
    pd.DataFrame({"kind": Y, "pen": np.arange(120) // 4}, NAMES).iloc[::-1].to_csv("meta.csv")
    line = "evaluate D.csv meta.csv --label-column kind --group-column pen --repeats 2"
    result = json.loads(
        run(f"{line} --json --plots pictures --plot-format pdf --predictions p.csv")
    )
    expected = evaluate(MRGLVQClassifier(random_state=0), D, Y, np.arange(120) // 4, repeats=2)
    for key in [
        "n_folds",
        "n_prototypes",
        "accuracy",
        "nearest_neighbour_accuracy",
        "majority_accuracy",
    ]:
        assert result[key] == getattr(expected, key)
    assert result["balanced_accuracy"] == expected.balanced_accuracy
    assert result["report"]["coverage"] == expected.report.coverage
    written = pd.read_csv("p.csv", dtype={"id": str})
    assert written["id"].tolist() == np.repeat(NAMES, 2).tolist()
    assert (written["label"] == Y.repeat(2)).mean() == pytest.approx(result["accuracy"])
    pictures = [path.read_bytes() for path in (tmp_path / "pictures").glob("*.pdf")]
    assert [b"/CIDFontType2" in pdf and b"/Type3" not in pdf for pdf in pictures] == [True] * 8


def test_calibrate_promise_and_sets(run):
    FRAME.iloc[:50, :50].to_csv("train.csv")
    FRAME.iloc[50:, :50].to_csv("other.csv")
    run("train train.csv meta.csv --label-column kind -o m.json --no-hold-out")
    assert "calibrate" in run("predict m.json other.csv --sets 0.1", 1)
    clf = load_model("m.json").calibrate(D[50:, :50], Y[50:] - 1)
    run("calibrate m.json other.csv meta.csv --label-column kind -o m.json")
    records = json.loads(
        run("predict m.json other.csv --sets 0.1 --target-error 0.3 --confidence 0.9 --json")
    )
    sets = clf.predict_set(D[50:, :50], 0.1)
    assert [record["set"] for record in records] == [clf.classes_[row].tolist() for row in sets]
    rejected = clf.rejected(D[50:, :50], Reject(target_error=0.3, confidence=0.9))
    assert [record["rejected"] for record in records] == rejected.tolist()


def test_inspect(run):
    assert json.loads(run("inspect D.csv --json"))["asymmetry"] == 0
    assert "120 x 120" in run("inspect D.csv")
    run("train D.csv y.txt -o m.json --prototypes-per-class 2")
    assert len(json.loads(run("inspect m.json --json"))["prototypes"]) == 6
    assert "held out accuracy" in run("inspect m.json")


def test_crosscheck(run, missing):
    try:
        classpath.find_classpath()
    except classpath.JavaUnavailableError as error:
        missing("java", str(error))
    checks = json.loads(run("crosscheck D.csv y.txt --json"))["checks"]
    assert checks["replay"]["verdict"] == "agrees"


def test_crosscheck_without_the_jar(run, monkeypatch):
    client.shutdown()
    monkeypatch.setenv("MRGLVQ_CLASSPATH", "nowhere.jar")
    assert "MRGLVQ_CLASSPATH names nowhere.jar" in run("crosscheck D.csv y.txt", 1)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("train nothing.csv y.txt -o old", 2, "does not exist"),
        ("train D.csv meta.csv -o old", 1, "--label-column"),
        ("train D.csv y.txt -o old --prototypes 2", 1, "--prototypes is 2"),
        ("train D.csv y.txt -o old --prototypes some", 2, "whole number"),
        ("train D.csv y.txt -o old --encoding nonsense", 1, "unknown encoding"),
        ("train D.csv y.txt -o nowhere/m.json", 1, "folder does not exist"),
        ("train D.csv y.txt -o D.csv", 2, "one of the inputs"),
        ("predict D.csv D.csv -o old", 1, "not an mrglvq model"),
        ("evaluate D.csv y.txt --threshold 0.5 --target-error 0.1", 2, "only one"),
        ("fit", 2, "No such command"),
    ],
)
def test_a_mistake_is_one_line_and_harms_nothing(run, tmp_path, line, status, message):
    (tmp_path / "old").write_text("kept")
    error = run(line, status)
    assert message in error
    assert error.count("\n") == 1
    assert (tmp_path / "old").read_text() == "kept"


def test_an_interrupted_write_leaves_the_old_file(run, tmp_path, monkeypatch):
    def interrupted(columns, stream, as_json):
        stream.write("half")
        raise KeyboardInterrupt

    run("train D.csv y.txt -o m.json")
    (tmp_path / "old").write_text("kept")
    before = set(tmp_path.iterdir())
    monkeypatch.setattr(output, "write_table", interrupted)
    assert "Interrupted" in run("predict m.json D.csv -o old", 130)
    assert ((tmp_path / "old").read_text(), set(tmp_path.iterdir())) == ("kept", before)


def test_formulas_stay_text_and_minus_one_a_number():
    columns = {"id": ["=1+1", "-5", "@x", "a;=1"], "label": ["-1", "+a", "-b", "=c"]}
    output.write_table(columns, stream := io.StringIO(), as_json=False)
    assert stream.getvalue() == "id,label\n'=1+1,-1\n'-5,'+a\n'@x,'-b\n\"a;=1\",\"'=c\"\n"


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mrglvq", "--help"],
        capture_output=True,
        text=True,
    )
    assert "crosscheck" in done.stdout
    assert "numpy" not in done.stderr


@pytest.mark.parametrize("diagonal", [0, np.nan])
def test_similarity_is_believed_without_a_diagonal(run, diagonal):
    pd.DataFrame(np.where(np.eye(120), diagonal, 20 - D), NAMES, NAMES).to_csv("S.csv")
    (20 - FRAME).to_csv("new.csv")
    assert "--similarity" in run("train S.csv y.txt -o s.json", 1)
    run("train S.csv y.txt -o s.json --similarity")
    assert (np.array(column(run("predict s.json new.csv"), "label"), int) == Y - 1).mean() > 0.85


def test_a_similarity_above_the_training_maximum(run):
    matrix, labels, new = (
        DATA / "faults" / f"identity_{name}" for name in ("triangle.txt", "labels.csv", "new.csv")
    )
    run(f"train {matrix} {labels} -o m.json --similarity")
    records = json.loads(run(f"predict m.json {new} --json"))
    assert [record["label"] for record in records] == ["x", "y"]
    assert min(record["security"] for record in records) > 0.8


def test_rounding_noise_below_zero_keeps_the_hold_out(run):
    np.save("noisy.npy", D - 4e-16 * np.eye(120))
    run("train noisy.npy y.txt -o m.json")
    assert len(load_model("m.json").held_out_.correct) == 120


@pytest.mark.filterwarnings("ignore::mrglvq.model.file.IncompleteModelWarning")
def test_a_model_trained_on_objects_takes_objects(run):
    X, y = load_iris(return_X_y=True)
    save_model(clf := MRGLVQClassifier(4, metric="euclidean", random_state=0).fit(X, y), "m.json")
    np.savetxt("X.csv", X, delimiter=",")
    np.savetxt("D2.csv", clf.prototype_distances(X), delimiter=",")
    expected = list(map(str, clf.predict(X)))
    assert column(run("predict m.json X.csv"), "label") == expected
    assert column(run("predict m.json D2.csv --precomputed"), "label") == expected
    assert (MedianRelationalGLVQ.classify(X, clf.model_) == y).mean() > 0.95
    save_model(clf.set_params(metric=lambda a, b: abs(a - b).sum()).fit(X, y), "f.json")
    assert "under a Python function" in run("predict f.json X.csv", 1)
    with pytest.raises(ValueError, match="model.precomputed"):
        MedianRelationalGLVQ.classify(X, clf.model_)


@pytest.mark.skipif(not Path("/dev/stdout").exists(), reason="needs /dev/stdout")
def test_output_to_a_stream_does_not_wipe_the_log(run, tmp_path):
    run("train D.csv y.txt -o m.json")
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as stream:
        line = "-m mrglvq predict m.json D.csv -o /dev/stdout"
        subprocess.run([sys.executable, *line.split()], stdout=stream, check=True)
    assert log.read_text() == "earlier\n" + run("predict m.json D.csv")


@pytest.mark.parametrize(
    ("line", "absent"),
    [("train D.csv y.txt -o m.json", "sklearn pandas"), ("predict m.json D.csv", "sklearn numba")],
)
def test_commands_start_without_the_heavy_libraries(run, line, absent):
    run("train D.csv y.txt -o m.json")
    command = [sys.executable, "-X", "importtime", "-m", "mrglvq", *line.split()]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "numpy" in imported
    assert not set(absent.split()) & set(imported)


def test_objects_without_a_label_are_left_out_and_keep_their_columns(run, tmp_path, capsys):
    np.save("D.npy", D)
    (tmp_path / "some.txt").write_text("\n".join(["NA"] * 30 + [f"c{k}" for k in Y[30:]]))
    assert "the 30 such objects" in run("train D.npy some.txt -o m.json", 1)
    with pytest.raises(SystemExit):
        cli.main(["train", "D.npy", "some.txt", "-o", "m.json", "--unlabelled", "drop"])
    assert "Left out 30 of 120" in capsys.readouterr().err
    assert load_model("m.json").prototype_indices_.min() >= 30
    assert (
        np.mean(np.char.add("c", Y.astype(str)) == column(run("predict m.json D.npy"), "label"))
        > 0.8
    )
