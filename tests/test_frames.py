"""Names count in every kind of table, or the table is refused."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from samples import blobs, problem
from skbio import DistanceMatrix

from mrglvq import MedianRelationalGLVQ, MRGLVQClassifier, io
from mrglvq.vector import GLVQ

TABLES = {
    "pandas": lambda values, rows, columns: pd.DataFrame(values, rows, columns),
    "polars": lambda values, rows, columns: pl.DataFrame(
        values, list(map(str, columns)), orient="row"
    ).insert_column(0, pl.Series("id", rows)),
    "xarray": lambda values, rows, columns: xr.DataArray(values, {"a": rows, "b": columns}),
    "Table": io.Table,
}
IDS = [f"s{i}" for i in range(90)]
ORDER = np.random.default_rng(0).permutation(90)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("names", [list("abcd"), [463361, 29566, 7, 12]])
@pytest.mark.parametrize(
    "clf",
    [
        MRGLVQClassifier(metric="euclidean"),
        MRGLVQClassifier(metric=lambda a, b: abs(a - b).sum()),
        GLVQ(),
    ],
)
def test_features_are_matched_by_name(table, names, clf):
    X, y = blobs(spread=5)
    clf.fit(table(X, IDS, names), pd.Series(y, IDS).iloc[ORDER])
    assert clf.predict(table(X[:, ::-1], IDS, names[::-1])).tolist() == y.tolist()
    with pytest.raises(ValueError, match=f"'{names[3]}' is missing"):
        clf.predict(table(X[:, :3], IDS, names[:3]))
    with pytest.raises(ValueError, match="'5' is missing from the features that the model"):
        clf.predict(table(X[:, [0, 1, 2, 3, 3]], IDS, [*names, type(names[0])(5)]))


def test_shuffled_default_names_are_refused():
    X, y = blobs()
    clf = MRGLVQClassifier(metric="euclidean").fit(pd.DataFrame(X), y)
    with pytest.raises(ValueError, match="ids or positions"):
        clf.predict(pd.DataFrame(X)[[3, 2, 1, 0]])


@pytest.mark.parametrize("table", [*TABLES.values(), lambda D, ids, _: DistanceMatrix(D, ids)])
def test_a_matrix_keeps_its_ids(table):
    D, y = problem(spread=5)
    labels = xr.DataArray(y[ORDER], {"sample": np.array(IDS)[ORDER]})
    clf = MRGLVQClassifier(3).fit(table(D, IDS, IDS), labels)
    assert clf.prototype_ids_.tolist() == [IDS[i] for i in clf.prototype_indices_]
    shuffled = table(D[np.ix_(ORDER, ORDER)], *[np.array(IDS)[ORDER].tolist()] * 2)
    assert clf.score(shuffled, pd.Series(y, IDS)) == 1
    assert MedianRelationalGLVQ.classify(shuffled, clf.model_).tolist() == y[ORDER].tolist()
    assert clf.explain(shuffled).index.tolist() == np.array(IDS)[ORDER].tolist()


def test_names_that_are_easy_to_overlook():
    (X, y), D = blobs(spread=5), problem(spread=5)[0]
    frame = pd.DataFrame(X)
    assert MRGLVQClassifier(metric="euclidean").fit(frame[[3, 2, 1, 0]], y).score(frame, y) == 1
    along_the_top, labels = pl.DataFrame(D, IDS, orient="row"), pd.Series(y, IDS).iloc[ORDER]
    clf = MRGLVQClassifier(3).fit(along_the_top, labels)
    assert clf.score(along_the_top, labels) == 1
    coordinates = {"id": ("b", np.array(IDS)[ORDER]), "kind": ("b", y[ORDER])}
    assert clf.score(xr.DataArray(D[:, ORDER], coordinates, ["a", "b"]), y) == 1
