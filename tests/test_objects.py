"""Files of objects, from the readers to a model, its exported prototypes and its pictures."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from mrglvq import MRGLVQClassifier, RelationalClassifier, io, plot
from mrglvq.cli import main

RNG, Y = np.random.default_rng(0), np.arange(30) % 2
IDS = [f"s{i}" for i in range(30)]
WORDS = ["".join(RNG.choice(list("ACCG" if y else "TTGA"), 30)) for y in Y]
SERIES = [RNG.normal(5 * y, size=RNG.integers(6, 10)).round(3) + 1e-4 for y in Y]
PADDED = pd.DataFrame(dict(enumerate(map(pd.Series, SERIES)))).T
COUNTS = pd.DataFrame(RNG.poisson(np.array([[30, 2, 5], [2, 30, 5]])[Y]), IDS, [907, 12, 455])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"kind": Y}, IDS)[::-1].to_csv("labels.csv")
    Path("a.fa").write_text("".join(f">{i} x\n{w}\n" for i, w in zip(IDS, WORDS, strict=True)))
    pd.DataFrame({"word": WORDS, "kind": Y}, IDS).to_csv("words.csv")
    PADDED.set_axis(Y + 1).to_csv("ucr.tsv", sep="\t", header=False)
    COUNTS.T.assign(taxonomy="k__Bacteria").to_csv("otu.tsv", sep="\t", index_label="#OTU ID")
    COUNTS.add_prefix("f").assign(kind=Y).to_csv("wide.csv")
    np.save("series.npy", np.stack([np.c_[x[:6], -x[:6]] for x in SERIES]))
    np.save("y.npy", Y)


@pytest.fixture
def run(capsys):
    def call(line, status=0):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        return err if status else out

    return call


@pytest.mark.parametrize("method", ["median", "relational"])
@pytest.mark.parametrize(
    "job",
    [
        "a.fa labels.csv --metric levenshtein --pin s3 --ban s4",
        "words.csv --metric normalized_levenshtein --text-column word --label-column kind",
        "ucr.tsv --metric dtw --window 3 --label-column 1 --pin 3",
        "series.npy y.npy --metric dtw --max-evaluations 500",
        "otu.tsv labels.csv --metric braycurtis --relative",
        "wide.csv --metric euclidean --label-column kind",
    ],
)
def test_from_a_file_to_labels_and_back(job, method, run):
    data = job.split()[0]
    chosen = json.loads(run(f"train {job} --method {method} -o m.json --json"))
    rows = json.loads(run(f"predict m.json {data} --json"))
    assert [row["label"] for row in rows] == (Y + (data == "ucr.tsv")).tolist()
    run(f"inspect m.json --export p{Path(data).suffix}")
    rows = json.loads(run(f"predict m.json p{Path(data).suffix} --json"))
    assert [row["label"] for row in rows] == [row["label"] for row in chosen]
    assert json.loads(run(f"evaluate {job} --json"))["accuracy"] > 0.9
    assert "--pin" not in job or 3 in [row["index"] for row in chosen]


def test_new_series_may_come_without_the_label_column(run):
    run("train ucr.tsv --metric dtw --label-column 1 -o m.json")
    PADDED.to_csv("bare.csv", header=False, index=False)
    assert run("predict m.json bare.csv") == run("predict m.json ucr.tsv")


def test_features_are_matched_by_name(run):
    run("train otu.tsv labels.csv --metric braycurtis --relative -o m.json")
    (3 * COUNTS[[455, 907, 12]]).to_csv("turned.csv")
    assert run("predict m.json turned.csv") == run("predict m.json otu.tsv")
    COUNTS.T[:2].to_csv("fewer.csv")
    assert "'455' is missing" in run("predict m.json fewer.csv", 1)
    (COUNTS * [1, 1, 0]).to_csv("zeros.csv")
    assert run("predict m.json fewer.csv --absent-zero") == run("predict m.json zeros.csv")


@pytest.mark.parametrize("data", ["a.fa", "otu.tsv", "ucr.tsv", "words.csv", "series.npy"])
def test_objects_without_a_metric(data, run):
    assert "--metric" in run(f"train {data} labels.csv -o m.json", 1)


def test_the_label_is_never_a_feature(run):
    job = "--metric euclidean --label-column kind -o m.json"
    assert run(f"train wide.csv ./wide.csv {job}") == run(f"train wide.csv {job}")
    assert "would count as a feature" in run(f"train wide.csv labels.csv {job}", 1)


@pytest.mark.parametrize(
    "job", ["a.fa labels.csv --metric levenshtein", "ucr.tsv --metric dtw --label-column 1"]
)
def test_plots_of_an_evaluation(job, run):
    run(f"evaluate {job} --plots out --plot-format svg")
    assert len(list(Path("out").glob("*.svg"))) == 8


def test_inspecting_objects(run):
    assert "30 x 30" in run("inspect a.fa --metric levenshtein")


def test_fasta_as_it_is_saved():
    text = "\ufeffMy title\r\n\r\n>a Müller\r\nac gt\r\n\r\nNN\r\n; note\r\n> b\tx\r\nTT"
    Path("b.gz").write_bytes(gzip.compress(text.encode()))
    assert io.read_fasta("b.gz")[:2] == (["ACGTNN", "TT"], ["a", "b"])


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (io.read_fasta, ">a\n>b\nAC", "line 1 has no sequence"),
        (io.read_fasta, ">a\nAC\n>a\nAC", "'a' is repeated"),
        (io.read_fasta, ">a\nAC>b\nAC", "below line 1 contains '>'"),
        (io.read_series, "0.5,,1.5\n0.1,0.2,0.3", r"row 1 and column 2 \(line 1\)"),
        (io.read_series, "1,0.5,1.5\n1,0.2,0.3", "--label-column 1"),
        (io.read_series, "#DIV/0!,0.5,1.5\n0.1,0.2,0.3\n0.4,0.2,0.3", "Line 1 could be a header"),
        (io.read_features, "id,a,b,c\nx,1,,2\ny,1,2,3", "'x' and 'b'"),
    ],
)
def test_bad_files(reader, text, message):
    Path("bad").write_text(text)
    with pytest.raises(ValueError, match=message):
        reader("bad")


def test_mothurs_table():
    Path("t").write_text("label\tGroup\tnumOtus\tOtu1\tOtu2\n0.03\tA\t2\t5\t0\n0.03\tB\t2\t1\t7\n")
    table = io.read_features("t")
    assert (table.values.tolist(), *table[1:3]) == ([[5, 0], [1, 7]], ["A", "B"], ["Otu1", "Otu2"])


@pytest.mark.parametrize("kind", [MRGLVQClassifier, RelationalClassifier])
def test_pictures_show_the_prototypes(kind):
    clf, drawn = kind(2, metric="dtw", pinned=[0, 1], random_state=0).fit(SERIES, Y), []
    grid = plot.prototypes(clf, SERIES, Y, figure=Figure()).artists["axes"]
    assert [len(ax.lines) for ax in grid.flat] == [16, 16]
    assert grid[1, 0].lines[-1].get_ydata().tolist() == SERIES[1].tolist()
    plot.explanation(clf, SERIES, 5, draw=lambda _, x, **__: drawn.append(x[0]), figure=Figure())
    assert drawn[0] == SERIES[5][0]
    assert set(drawn) == {SERIES[k][0] for k in (0, 1, 5)}
