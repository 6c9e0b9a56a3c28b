import io
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from samples import blobs, problem
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA

from mrglvq import MedianRelationalGLVQ, MRGLVQClassifier, evaluate, plot
from mrglvq.plot import plane, style
from mrglvq.vector import GLVQ, GMLVQ


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.subplots()
    figure.savefig(io.BytesIO(), format="png")


def test_two_features_give_exact_regions(ax):
    X, y = blobs(features=2)
    X, y = pd.DataFrame(X, columns=["$width", "height$"]), np.array(["_a", r"$\b$", "c"])[y]
    clf = GLVQ().fit(X, y)
    drawn = plot.decision_regions(clf, X, y, ax=ax)
    left, _, _, top = drawn.artists["regions"].get_extent()
    corner = clf.predict(pd.DataFrame([[left, top]], columns=X.columns))[0]
    assert drawn.ax is ax
    assert clf.classes_[drawn.artists["regions"].get_array()[-1, 0]] == corner
    assert (
        np.vstack([points.get_offsets() for points in drawn.artists["prototypes"]]).tolist()
        == clf.prototypes_.tolist()
    )
    assert len(drawn.artists["legend"].get_texts()) == 4


@pytest.mark.parametrize("source", ["two features", "four features", "matrix", "prototype columns"])
def test_security_map_rings_exactly_the_rejected(ax, source):
    X, y = blobs(spread=1, features=2 if source == "two features" else 4)
    clf = GMLVQ() if "features" in source else MRGLVQClassifier(random_state=0)
    X = X if "features" in source else cdist(X, X)
    clf.fit(X, y)
    X = X[:, clf.prototype_indices_] if source == "prototype columns" else X
    artists = plot.security_map(clf, X, y, reject=0.8, ax=ax).artists
    assert len(artists["rejected"].get_offsets()) == (clf.label_security(X) < 0.8).sum() > 0
    assert artists["colorbar"].ax.get_ylabel() == "label security"
    assert len(artists["boundaries"]) == (3 if source == "two features" else 0)
    assert ("%" in ax.get_xlabel(), len(ax.images)) == (
        (False, 1) if source == "two features" else (True, 0)
    )


def test_embedding_of_planar_distances_keeps_their_shape():
    X = blobs(features=2)[0]
    points, shares = plane.embed(cdist(X, X))
    assert np.ptp(pdist(points) / pdist(X)) < 1e-8
    assert shares == pytest.approx(PCA().fit(X).explained_variance_ratio_)


def test_many_classes_are_told_apart_by_shape_and_name(ax):
    assert len({(style.colour(code), style.marker(code)) for code in range(70)}) == 70
    D, y = problem(200, 20)
    clf = MRGLVQClassifier(20, random_state=0).fit(D, y)
    names = {text.get_text() for text in plot.decision_regions(clf, D, ax=ax).artists["names"]}
    assert len(names) > 8
    assert names <= {f"{index}: {y[index]}" for index in clf.prototype_indices_}


def test_curves_show_the_figures(ax):
    D, y = problem()
    model = MedianRelationalGLVQ.train(D, y, 2, random_state=0)
    report = MRGLVQClassifier.from_model(model).security_report(D, y)
    for draw, source, values in [
        (plot.accuracy_reject_curve, report, report.curve.accuracy),
        (plot.reliability_diagram, report, report.reliability.accuracy),
        (plot.training_curve, model, model.likelihoods),
    ]:
        assert draw(source, ax=ax).artists["curve"].get_ydata().tolist() == values.tolist()


def test_an_embedding_with_ids_is_matched_by_them(ax):
    X, y = blobs(features=2)
    names = [f"s{i}" for i in range(len(y))]
    D, places = pd.DataFrame(cdist(X, X), names, names), pd.DataFrame(X, names)
    clf = MRGLVQClassifier(3, random_state=0).fit(D, y)
    drawn = plot.decision_regions(clf, D, embedding=places.iloc[::-1], ax=ax).artists
    assert drawn["objects"][0].get_offsets().tolist() == X[clf.predict(D) == 0].tolist()


@pytest.mark.parametrize("metric", ["kl", "precomputed"])
def test_regions_of_two_bin_histograms_and_of_negative_dissimilarities(metric, ax):
    X, y = np.array([[0, 9], [1, 8], [9, 1], [7, 0]]), [0, 0, 1, 1]
    data = X if metric == "kl" else cdist(X, X) - 5
    clf = MRGLVQClassifier(2, metric=metric).fit(data, y)
    drawn = plot.decision_regions(clf, data, y, ax=ax).artists
    assert [len(points.get_offsets()) for points in drawn["objects"]] == [2, 2]
    assert metric != "kl" or np.unique(drawn["regions"].get_array()).tolist() == [0, 1]


def test_pictures_of_an_evaluation(ax):
    D, y = problem()
    result = evaluate(clf := MRGLVQClassifier(random_state=0), D, y)
    counts = plot.confusion_matrix(result, ax=ax).artists["counts"]
    assert sum(int(text.get_text()) for text in counts) == 90
    curves = plot.roc_curves(result, ax=Figure().subplots()).artists["curves"]
    areas = [np.trapezoid(line.get_ydata(), line.get_xdata()) for line in curves]
    assert np.mean(areas) == pytest.approx(result.roc_auc)
    clf.set_params(n_prototypes="auto").fit(D, y)
    drawn = plot.size_curve(clf, ax=Figure().subplots()).artists
    assert drawn["choice"].get_offsets()[0, 0] == len(clf.prototype_indices_)


@pytest.mark.parametrize("draw", [plot.training_curve, plot.prototypes])
def test_saved_figures_have_truetype_fonts(draw, tmp_path):
    figure = draw(MRGLVQClassifier(metric="euclidean").fit(*blobs())).ax.figure
    figure.savefig(tmp_path / "a.pdf")
    plt.savefig(tmp_path / "a.eps")
    with PdfPages(tmp_path / "pages.pdf") as pages:
        pages.savefig(figure)
    plt.close(figure)
    assert b"/CIDFontType2" in (tmp_path / "a.pdf").read_bytes()
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()
    assert b"/FontType 42" in (tmp_path / "a.eps").read_bytes()
    assert b"/Type3" in (tmp_path / "pages.pdf").read_bytes()  # The user's setting holds there.


def test_plots_without_matplotlib_say_what_to_install():
    code = "import sys; sys.modules['matplotlib'] = None; import mrglvq.plot"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "Run: pip install matplotlib" in done.stderr
