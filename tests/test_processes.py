"""Threads, forks, Ctrl-C, read-only installs and memory."""

import os
import shutil
import signal
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from samples import problem

import mrglvq
from mrglvq import MedianRelationalGLVQ, MRGLVQClassifier

SETUP = """
import os, sys, numpy as np, mrglvq
rng = np.random.default_rng(0)
x = rng.normal(size=(1200, 1))
D, y = abs(x - x.T) * rng.uniform(1, 2, (1200, 1200)), rng.integers(3, size=1200)
def run():
    return mrglvq.MedianRelationalGLVQ.train(D, y, 3, random_state=0).prototype_indices.tolist()
"""


def python(code, **options):
    done = subprocess.run(
        [sys.executable, "-c", SETUP + code], capture_output=True, text=True, timeout=200, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_seed_fixes_the_model_whatever_the_thread_count():
    code = "print(run(), mrglvq.MRGLVQClassifier(random_state=0).fit(D, y).prototype_indices_)"
    code += "; print(mrglvq.RelationalClassifier(random_state=0).fit(D, y).predict_proba(D).sum(0))"
    assert len({python(code, env=os.environ | {"NUMBA_NUM_THREADS": n}) for n in "125"}) == 1


def test_several_threads_train_at_once():
    D, y = problem(1000)
    with ThreadPoolExecutor(4) as pool:
        models = list(
            pool.map(lambda _: MedianRelationalGLVQ.train(D, y, 3, random_state=0), range(8))
        )
    assert set(models) == {MedianRelationalGLVQ.train(D, y, 3, random_state=0)}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_trains():
    assert python("a = run()\nif not os.fork(): os._exit(run() != a)\nprint(os.wait()[1])") == "0\n"


def test_heavy_libraries_load_only_on_use():
    assert (
        python("run(); print({'sklearn', 'matplotlib', 'jpype', 'pandas'} & set(sys.modules))")
        == "set()\n"
    )


def test_a_damaged_kernel_cache_costs_only_a_compilation(tmp_path):
    code = "print(mrglvq.diagnose(D).maximum)"
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}}
    expected = python(code, **options)
    damages = [
        ("*.nbc", lambda data: data[:1000] + bytes(len(data) - 3000) + data[-2000:]),
        ("*.nbc", lambda data: data[:100]),
        ("*.nbi", lambda data: b""),
    ]
    for pattern, damage in damages:
        paths = list(tmp_path.rglob(pattern))
        assert paths
        for path in paths:
            path.write_bytes(damage(path.read_bytes()))
        assert python(code, **options) == expected
    assert all(path.stat().st_size for path in paths)
    for path in paths:  # Permissions do not stop root, but a folder in a file's place does.
        path.unlink()
        path.mkdir()
    assert python(code, **options) == expected


def test_other_private_names_in_numba_cost_only_speed():
    change = "import numba.core.ccallback, numba.core.caching as c; del c.FunctionCache\n"
    assert python(change + "print(mrglvq.diagnose(D[:50, :50]).n_objects)") == "50\n"


def test_works_without_compiling():
    code = "D, y = D[:40, :40], y[:40]\n"
    code += "print(run(), mrglvq.MRGLVQClassifier(random_state=0).fit(D, y).prototype_indices_)"
    assert python(code, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}) == python(code)


def test_works_without_a_writable_cache(tmp_path):
    package = shutil.copytree(
        Path(mrglvq.__file__).parent,
        tmp_path / "mrglvq",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    # Permissions do not stop root, but files in the place of the folders do.
    for folder in {path.parent for path in package.rglob("*.py")}:
        (folder / "__pycache__").touch()
    (tmp_path / "home").touch()
    env = os.environ | dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "home")
    )
    assert (
        python("print(len(run()), mrglvq.__file__)", cwd=tmp_path, env=env)
        == f"9 {package / '__init__.py'}\n"
    )
    assert not list(tmp_path.rglob("*.nbi"))


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_interrupts_training_and_the_next_run_is_unharmed():
    code = """
a = run()
try:
    print("ready", flush=True)
    while True: run()
except KeyboardInterrupt:
    print(run() == a)
"""
    with subprocess.Popen(
        [sys.executable, "-c", SETUP + code], stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            child.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.3)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "True\n"
        finally:
            child.kill()


FRONTS = {
    "java-style": lambda D, y: MedianRelationalGLVQ.train(D, y, 3, random_state=0),
    "estimator": lambda D, y: MRGLVQClassifier(9, random_state=0).fit(D, y).model_,
}


def peak_and_model(front, D, y):
    FRONTS[front](D, y)
    tracemalloc.start()
    model = FRONTS[front](D, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / D.nbytes, model


@pytest.mark.parametrize("front", FRONTS)
@pytest.mark.parametrize("kind", ["euclidean", "asymmetric"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_extra_memory_in_core_and_on_disk(front, kind, dtype, tmp_path):
    D, y = problem(3000, kind=kind)
    np.save(tmp_path / "D.npy", D.astype(dtype))
    in_core, model = peak_and_model(front, D.astype(dtype), y)
    on_disk, same_model = peak_and_model(front, np.load(tmp_path / "D.npy", mmap_mode="r"), y)
    assert in_core < 0.6
    assert on_disk < (0.1 if front == "java-style" else 0.5)
    assert model == same_model


def test_a_job_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr("mrglvq.runtime.memory._free_memory", lambda: 10**9)
    clf = MRGLVQClassifier(metric="euclidean", max_evaluations=10**10)
    with pytest.raises(MemoryError, match=r"240\.0 GB .* 1\.0 GB are free.*max_evaluations"):
        clf.fit(np.zeros((100_000, 1)), np.arange(100_000) % 2)
