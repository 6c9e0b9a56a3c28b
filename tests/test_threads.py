"""Work in several of the user's threads, and the settings of the process that it touches."""

import csv
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import joblib
import numpy as np
import pytest
from samples import blobs
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

from mrglvq import MRGLVQClassifier, RelationalClassifier, batch, vector
from mrglvq.dissimilarity import workers
from mrglvq.dissimilarity.metric import Metric, Pairs
from mrglvq.io import cells
from mrglvq.model.file import dumps
from mrglvq.runtime import blas, threads


def blas_threads():
    return {entry["num_threads"] for entry in threadpool_info() if entry["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def three_blas_threads():
    """Set a limit as a user would, which also claims the setting for the main thread."""
    with threadpool_limits(3, "blas"):
        yield


def test_the_limit_lasts_until_the_last_thread_leaves():
    first, second = blas.one_blas_thread(), blas.one_blas_thread()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        one.submit(first.__enter__).result()
        other.submit(second.__enter__).result()
        one.submit(first.__exit__, None, None, None).result()
        assert other.submit(blas_threads).result() == {1}
        other.submit(second.__exit__, None, None, None).result()
        assert blas_threads() == {3}
        with threadpool_limits(2, "blas"):  # No thread of ours still claims the setting.
            assert blas_threads() == {2}


def test_an_error_lifts_the_limit():
    with pytest.raises(KeyboardInterrupt), blas.one_blas_thread(), blas.one_blas_thread():
        raise KeyboardInterrupt
    assert blas_threads() == {3}


class PerThreadLibrary(threading.local):
    user_api, internal_api, filepath, num_threads = "blas", "mkl", "libmkl_rt.so", 8

    def set_num_threads(self, count):
        self.num_threads = count


def test_a_setting_per_thread_reaches_the_helpers(monkeypatch):
    library, both_busy = PerThreadLibrary(), threading.Barrier(2, timeout=30)
    controller = SimpleNamespace(lib_controllers=[library])
    monkeypatch.setattr(blas, "get_cached_controller", lambda: controller)
    monkeypatch.setattr(threads, "thread_count", lambda: 2)

    def look(_):
        both_busy.wait()
        return library.num_threads

    with blas.one_blas_thread():
        assert threads.spread(look, [0, 1], threads.WORTH_A_THREAD) == [1, 1]
    assert threads.spread(look, [0, 1], threads.WORTH_A_THREAD) == [8, 8]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("estimator", "n_objects", "n_features"),
    [
        (RelationalClassifier(metric="euclidean", class_weight="balanced"), 900, 8),
        (RelationalClassifier(metric="mahalanobis"), 60, 150),
        (MRGLVQClassifier(metric="euclidean", max_evaluations=200_000), 3000, 8),
        (vector.GMLVQ(max_iter=5), 1000, 64),
        (vector.FuzzyCMeans(10, max_iter=3), 5000, 40),
    ],
    ids=["relational", "mahalanobis", "sampled", "GMLVQ", "c-means"],
)
def test_fits_in_threads_equal_those_in_turn(estimator, n_objects, n_features):
    X, y = blobs(n_objects, 7, spread=1, features=n_features)

    def fit(seed):
        fitted = clone(estimator).set_params(random_state=seed).fit(X, y)
        return hash(dumps(fitted.model_))

    with threadpool_limits(1, "blas"):
        in_turn = [fit(seed) for seed in range(4)]
    in_threads = joblib.Parallel(4, backend="threading")(map(joblib.delayed(fit), range(4)))
    assert blas_threads() == {3}
    assert in_threads == in_turn
    assert fit(0) == in_turn[0]


def test_workers_keep_the_objects_of_each_job_until_it_ends():
    X, everyone = np.arange(8.0)[:, None], np.arange(8)
    pairs = Pairs(Metric.of("cityblock"), X, X)

    def deliver(job):
        list(job.blocks(everyone, everyone, 8))
        return job._token

    with joblib.parallel_config("threading"):
        running = workers.Workers(pairs, 2)
        first = deliver(running)
        ended = deliver(workers.Workers(pairs, 2))
        assert {first, ended} <= set(workers._kept)
        last = deliver(workers.Workers(pairs, 2))
    assert {first, ended, last} & set(workers._kept) == {first, last}


def test_the_users_function_keeps_the_users_blas():
    seen = set()

    def gaps(objects, prototypes):
        seen.update(blas_threads())
        return abs(np.subtract.outer(objects, prototypes))

    x = np.arange(40.0)
    RelationalClassifier(metric=batch(gaps)).fit(x, x < 20).predict(x)
    assert seen == {3}


def test_no_more_threads_work_than_there_are_cores(monkeypatch):
    cores = threading.Semaphore(1)
    monkeypatch.setattr(threads, "_cores", lambda: cores)
    monkeypatch.setattr(threads, "thread_count", lambda: 2)

    def try_for_a_core():
        with threads.free_core(wait=False) as is_free:
            return is_free

    def worker(_):
        time.sleep(0.01)  # Long enough for a helper to join in.
        return threading.current_thread()

    with ThreadPoolExecutor(1) as other:
        with threads.free_core(), threads.free_core():
            assert not other.submit(try_for_a_core).result()
            workers = threads.spread(worker, range(5), threads.WORTH_A_THREAD)
        assert other.submit(try_for_a_core).result()
    assert set(workers) == {threading.current_thread()}


def test_a_reader_keeps_its_long_cells_when_another_ends():
    limit, long = csv.field_size_limit(), "A" * 200_000
    first_began, second_began, first_ended = (threading.Event() for _ in range(3))

    def short_lines():
        first_began.set()
        second_began.wait(0.2)
        yield "a,b\n"

    def long_lines():
        second_began.set()
        first_ended.wait(30)
        yield f"{long},b\n"

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(cells.split, short_lines(), ",")
        first.add_done_callback(lambda _: first_ended.set())
        first_began.wait(30)
        second = pool.submit(cells.split, long_lines(), ",")
        assert second.result()[0].cells() == [long, "b"]
    assert csv.field_size_limit() == limit
