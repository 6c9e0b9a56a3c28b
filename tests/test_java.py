"""The live tests against the jar, and the messages without it."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import brute_force
import joblib
import numpy as np
import psutil
import pytest
from samples import EM_CASES, blobs, needs_real_data, on_a_line, problem, real_sets, start
from scipy.spatial.distance import cdist

from mrglvq import MedianRelationalGLVQ, crosscheck, relational_neural_gas
from mrglvq.jvm import classpath, client, comparison
from mrglvq.jvm.backend import JarLikelihoodWarning
from mrglvq.jvm.comparison import Agreement
from mrglvq.search.problem import Problem

train = MedianRelationalGLVQ.train
ENDLESS = on_a_line(2.2, 0.2, 2.2000000000000006, 0.9), [0, 1, 0, 0], [0, 1]
EASY = on_a_line(0, 1, 2, 10, 11, 12), list("aaabbb")
needs_java = pytest.mark.skipif(shutil.which("java") is None, reason="java is not installed")


@pytest.fixture
def new_jvm():
    client.shutdown()
    yield
    client.shutdown()


@pytest.fixture
def jar(missing):
    try:
        return classpath.find_classpath()
    except classpath.JavaUnavailableError as error:
        missing("java", str(error))


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
def test_java_home_comes_before_the_path(monkeypatch, tmp_path):
    for name in "named", "default":
        script = tmp_path / name / "bin" / "java"
        script.parent.mkdir(parents=True)
        script.write_text(f"#!/bin/sh\necho '    java.home = /opt/{name} jdk' >&2\n")
        script.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "default" / "bin"))
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "named"))
    assert classpath.find_java_home() == "/opt/named jdk"
    monkeypatch.delenv("JAVA_HOME")
    assert classpath.find_java_home() == "/opt/default jdk"


@needs_java
@pytest.mark.skipif(sys.platform != "linux", reason="needs a process's memory maps")
@pytest.mark.usefixtures("new_jvm")
def test_the_java_on_the_path_starts_without_a_word(monkeypatch, capfd):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setattr(client, "find_classpath", list)
    worker = client._Worker()
    loaded = [Path(part.path) for part in psutil.Process(worker._process.pid).memory_maps()]
    worker.end()
    (library,) = [path for path in loaded if path.name == "libjvm.so"]
    assert library.is_relative_to(classpath.find_java_home())
    assert "WARNING" not in capfd.readouterr().err


@pytest.mark.usefixtures("new_jvm")
class TestWhatIsMissing:
    def test_jpype(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "jpype", None)
        with pytest.raises(classpath.JavaUnavailableError, match="pip install jpype1"):
            train(*EASY, backend="java")

    def test_jar(self, monkeypatch, tmp_path):
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("MRGLVQ_CLASSPATH", str(tmp_path))
        with pytest.raises(
            classpath.JavaUnavailableError, match=r"mrglvq-0\.1\.0\.jar .* mvn dependency:get"
        ):
            train(*EASY, backend="java")

    def test_named_path(self, monkeypatch):
        monkeypatch.setenv("MRGLVQ_CLASSPATH", "nowhere.jar")
        with pytest.raises(
            classpath.JavaUnavailableError, match=r"nowhere\.jar, which does not exist"
        ):
            train(*EASY, backend="java")

    def test_java_on_the_path(self, monkeypatch, tmp_path):
        monkeypatch.delenv("JAVA_HOME", raising=False)
        monkeypatch.setenv("PATH", str(tmp_path))
        with pytest.raises(classpath.JavaUnavailableError, match="no java on the PATH"):
            classpath.find_java_home()

    def test_java_in_its_home(self, monkeypatch, tmp_path):
        monkeypatch.setenv("JAVA_HOME", str(tmp_path))
        with pytest.raises(classpath.JavaUnavailableError, match="JAVA_HOME is .* no bin/java"):
            classpath.find_java_home()

    @needs_java
    def test_jvm(self, monkeypatch):
        monkeypatch.setattr(client, "find_classpath", list)
        monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+NoSuchOption")
        with pytest.raises(
            classpath.JavaUnavailableError, match="No JVM could be started.*JAVA_HOME"
        ):
            train(*EASY, backend="java")


@pytest.mark.usefixtures("jar")
class TestBackend:
    @pytest.mark.filterwarnings("ignore::mrglvq.jvm.backend.JarLikelihoodWarning")
    @pytest.mark.parametrize("case", EM_CASES, ids=lambda case: case["name"])
    def test_returns_what_was_recorded(self, case):
        model, recorded = train(case["D"], case["Y"], case["W_init"], backend="java"), case["jar"]
        assert model.prototype_indices.tolist() == recorded["prototypes"]
        assert model.likelihoods == pytest.approx(recorded["likelihoods"])
        table = MedianRelationalGLVQ.confidence(recorded["D_new"], model, backend="java")
        assert table == pytest.approx(np.array(recorded["confidence"]))

    @pytest.mark.filterwarnings("ignore::mrglvq.jvm.backend.JarLikelihoodWarning")
    @pytest.mark.parametrize(("size", "expected"), [((), "ab"), ((2,), "aabb"), (([3, 0],), "ba")])
    def test_three_forms_with_text_labels(self, size, expected):
        model = train(*EASY, *size, backend="java")
        assert "".join(model.prototype_labels) == expected
        assert MedianRelationalGLVQ.classify(EASY[0], model, backend="java").tolist() == EASY[1]
        assert MedianRelationalGLVQ.classify(EASY[0][5], train(*EASY), backend="java") == "b"

    def test_wrong_likelihood_warns_with_both_values(self):
        with pytest.warns(JarLikelihoodWarning, match=r"7\.913298.*7\.645052"):
            model = train(on_a_line(1, 0, 11, 10, 8), [2, 2, 0, 1, 0], [2, 3, 1], backend="java")
        assert model.prototype_indices.tolist() == [4, 3, 0]

    def test_java_exception(self):
        with pytest.raises(ValueError, match="The jar refused.*W_init"):
            train(*problem(kind="asymmetric"), backend="java")

    def test_endless_loop_times_out_and_the_next_call_works(self):
        with pytest.raises(TimeoutError, match="did not finish in 1 s"):
            train(*ENDLESS, backend="java", timeout=1)
        assert train(*EASY, backend="java").n_prototypes == 2

    def test_ctrl_c(self):
        train(*EASY, backend="java")
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            train(*ENDLESS, backend="java", timeout=60)
        assert train(*EASY, backend="java").n_prototypes == 2

    @pytest.mark.usefixtures("new_jvm")
    def test_matrix_too_large_for_the_heap(self, monkeypatch):
        monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Xmx32m")
        with pytest.raises(MemoryError, match="2,000 x 2,000.*-Xmx"):
            train(*problem(2000), backend="java")

    def test_under_joblib(self):
        models = joblib.Parallel(2)(
            joblib.delayed(train)(*EASY, [0, 5], backend="java") for _ in range(4)
        )
        assert {tuple(model.prototype_indices) for model in models} == {(1, 4)}

    def test_beside_a_jvm_of_the_host_and_in_a_forked_child(self):
        code = """
import os, jpype, mrglvq
train = mrglvq.MedianRelationalGLVQ.train
run = lambda: train([[0, 1], [1, 0]], [0, 1], backend="java").n_prototypes
run()
if not os.fork(): os._exit(run())
jpype.startJVM()
print(os.waitstatus_to_exitcode(os.wait()[1]), run())
"""
        assert (
            subprocess.check_output([sys.executable, "-c", code], text=True, timeout=100) == "2 2\n"
        )


@pytest.mark.usefixtures("jar")
class TestCrosscheck:
    @pytest.mark.parametrize("kind", ["euclidean", "asymmetric", "non-metric"])
    @pytest.mark.parametrize("seed", range(9))
    def test_random_problems(self, kind, seed):
        classes, K = 2 + seed % 3, 1 + seed // 3
        checks = crosscheck(*problem(45, classes, seed, kind), K).checks
        free_run = checks.pop("free run").verdict
        assert {check.verdict for check in checks.values()} == {Agreement.AGREES}
        assert free_run == Agreement.AGREES or (
            free_run == Agreement.KNOWN_FAULT and classes * K > 2
        )

    def test_ties_are_told_apart(self):
        verdicts = {
            crosscheck(problem(40, 2, s, "ties")[0] + 1, problem(40, 2, s)[1], 3, timeout=2)
            .checks["replay"]
            .verdict
            for s in range(8)
        }
        assert Agreement.TIE in verdicts
        assert Agreement.DISAGREES not in verdicts

    def test_known_faults_are_told_apart(self):
        report = crosscheck(on_a_line(1, 0, 11, 10, 8), [2, 2, 0, 1, 0], W_init=[2, 3, 1])
        assert report.verdict == Agreement.KNOWN_FAULT
        assert "ours 7.735711, the jar's 7.645052 (it reports 7.913298)" in str(report)
        assert (
            crosscheck(*ENDLESS[:2], W_init=ENDLESS[2], timeout=1).verdict == Agreement.KNOWN_FAULT
        )
        assert crosscheck(*problem(30, kind="negative"), timeout=1).verdict == Agreement.KNOWN_FAULT

    @pytest.mark.parametrize("kind", ["euclidean", "ties"])
    @pytest.mark.parametrize("fault", ["stops early", "skips a move", "transposes"])
    def test_a_wrong_trainer_disagrees(self, kind, fault, monkeypatch):
        D, y = problem(45, 3, 1, kind)
        D = D + np.arange(45) / 45 * (fault == "transposes")

        em_path = comparison.em_path

        def trainer(posed, W):
            if fault == "transposes":
                return em_path(Problem.of(D.T, posed.row_class), W)
            path = em_path(posed, W)
            return path[:-1] if fault == "stops early" else [path[0], *path[2:]]

        monkeypatch.setattr(comparison, "em_path", trainer)
        report = comparison.compare(Problem.of(D, y.astype(np.int32)), np.array(start(y, 2)), 2)
        assert report.verdict == Agreement.DISAGREES

    @needs_real_data
    @pytest.mark.parametrize("name", real_sets())
    def test_real_sets(self, name):
        data = real_sets()[name]
        report = crosscheck(data["D"], data["y"], 1 if len(data["y"]) > 500 else 3)
        assert report.verdict != Agreement.DISAGREES
        assert report.likelihood == pytest.approx(
            brute_force.likelihood(data["D"], data["y"], report.prototypes)
        )

    @pytest.mark.parametrize("K", [1, 4, 10])
    def test_neural_gas_quantises_as_well_as_the_jars(self, K):
        X = blobs(150, 6)[0]
        D = cdist(X, X)
        ours = [relational_neural_gas(D, K, random_state=s).quantization_error for s in range(200)]
        theirs = [client.call("quantization_error", D, K) for _ in range(200)]
        # The jar cannot be seeded. Five standard errors fail by chance once in a million runs.
        noise = 5 * np.sqrt((np.var(ours) + np.var(theirs)) / 200) + 0.02 * np.mean(theirs)
        assert abs(np.mean(ours) - np.mean(theirs)) < noise
        hasty = relational_neural_gas(D, K, epochs=1, random_state=0).quantization_error
        assert K == 1 or hasty > np.mean(theirs) + noise
