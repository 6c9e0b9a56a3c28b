"""Metric evaluations and restarts on joblib's processes, and on a Dask cluster on loopback."""

import os
import signal
from pathlib import Path

import joblib
import numpy as np
import pytest
from samples import blobs

from mrglvq import MRGLVQClassifier
from mrglvq.dissimilarity.metric import MetricError

X, Y = blobs(300)


def witnessed_metric(folder, fatal_object=None):
    """Return a metric that leaves each process's id in `folder`, and may kill one process."""
    folder, seen = Path(folder), set()

    def metric(a, b):
        if os.getpid() not in seen:
            seen.add(os.getpid())
            (folder / str(os.getpid())).touch()
        if a[0] == fatal_object and not (folder / "killed").exists():
            (folder / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return float(np.abs(a - b).sum())

    return metric


def fit(metric, objects=X, **options):
    return MRGLVQClassifier(6, metric=metric, n_init=3, random_state=0, **options).fit(objects, Y)


@pytest.mark.parametrize("budget", [None, 20_000])
def test_local_processes_give_the_same_model(budget, tmp_path):
    clf = fit(witnessed_metric(tmp_path), n_jobs=2, max_evaluations=budget)
    alone = fit("cityblock", max_evaluations=budget)
    assert clf.model_ == alone.model_
    assert clf.predict(X).tolist() == alone.predict(X).tolist()
    assert str(os.getpid()) not in {path.name for path in tmp_path.iterdir()}


def test_an_error_on_a_worker_names_the_pair():
    with pytest.raises(MetricError, match="position 250 to the training object at position 0"):
        fit(lambda a, b: 1 / (a - 250), list(range(300)), n_jobs=2)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
class TestDask:
    def test_same_model_and_the_objects_travel_once(self, cluster, tmp_path):
        log = tmp_path / "arrivals"

        def arrive(vector):
            with log.open("a") as file:
                file.write(".")
            return vector

        class Traveller(np.ndarray):
            def __reduce_ex__(self, protocol):
                return arrive, (np.asarray(self),)

        (witnesses := tmp_path / "witnesses").mkdir()
        with joblib.parallel_config(backend="dask"):
            clf = fit(
                witnessed_metric(witnesses), [X[0].view(Traveller), *X[1:]], max_evaluations=30_000
            )
        assert clf.model_ == fit("cityblock", max_evaluations=30_000).model_
        assert {int(path.name) for path in witnesses.iterdir()} == set(
            cluster.run(os.getpid).values()
        )
        assert len(log.read_text()) == 2

    def test_same_model_when_a_worker_is_killed(self, cluster, tmp_path):
        with joblib.parallel_config(backend="dask"):
            clf = fit(witnessed_metric(tmp_path, fatal_object=X[150, 0]), max_evaluations=60_000)
        assert (tmp_path / "killed").exists()
        assert clf.model_ == fit("cityblock", max_evaluations=60_000).model_
