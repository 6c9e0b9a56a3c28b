"""What a container allows, stopping long work, and messages about waiting and memory."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError

import proclimits
import pytest

from mrglvq.cli import commands, main
from mrglvq.runtime import memory, threads

#: By version of cgroups: its mount, a process's entry, its files, and its word for no limit.
CGROUPS = {
    1: ("cgroup cgroup rw,memory", "4:memory:", "limit_in_bytes", "usage_in_bytes", 2**63 - 4096),
    2: ("cgroup2 cgroup2 rw", "0::", "max", "current", "max"),
}


@pytest.fixture(params=CGROUPS)
def limit_at(request, tmp_path, monkeypatch):
    """Return a function that limits a level above this process, which is in /job/step.

    The limit is 900 MB. Of that, 400 MB are in use and 300 MB hold the cache of files.
    """
    mount, entry, limit_file, usage_file, unlimited = CGROUPS[request.param]
    root, total = tmp_path / "cgroup", "total_" if request.param == 1 else ""
    (root / "job/step").mkdir(parents=True)
    (tmp_path / "mounts").write_text(f"40 36 0:36 / {root} rw - {mount}\n")
    (tmp_path / "entries").write_text(f"{entry}/job/step\n")
    monkeypatch.setattr("proclimits._cgroup._PROC_SELF_MOUNTINFO", tmp_path / "mounts")
    monkeypatch.setattr("proclimits._cgroup._PROC_SELF_CGROUP", tmp_path / "entries")

    def set_limit(limited):
        for level in "", "job", "job/step":
            limit = 900_000_000 if level == limited else unlimited
            cache = f"{total}active_file 200000000\n{total}inactive_file 100000000\n"
            (root / level / f"memory.{limit_file}").write_text(f"{limit}\n")
            (root / level / f"memory.{usage_file}").write_text("700000000\n")
            (root / level / "memory.stat").write_text(cache)
        proclimits.clear_cache()

    yield set_limit
    proclimits.clear_cache()


@pytest.mark.skipif(sys.platform != "linux", reason="needs cgroups")
@pytest.mark.parametrize("level", ["", "job", "job/step", None])
def test_the_memory_limit_of_a_container_or_batch_job(level, limit_at):
    limit_at(level)
    assert memory.has_memory(500_000_000)
    assert memory.has_memory(500_000_001) == (level is None)


@pytest.mark.parametrize(("quota", "count"), [(None, 8), (0.5, 1), (2.5, 3), (12, 8)])
def test_threads_follow_the_quota_and_the_affinity(quota, count, monkeypatch):
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 8)
    monkeypatch.setattr(proclimits, "get_cpu_limit", lambda: quota)
    assert threads.thread_count.__wrapped__() == count


def test_running_out_of_memory_has_a_message(monkeypatch, capsys):
    monkeypatch.setattr(commands, "inspect", lambda _: bytearray(1 << 60))
    with pytest.raises(SystemExit):
        main(["inspect", __file__])
    assert capsys.readouterr().err == "Error: Out of memory.\n"


def test_only_the_first_run_says_that_it_compiles(tmp_path):
    (tmp_path / "x.csv").write_text("0.5,1.5\n2.5,3.25\n")
    command = [sys.executable, "-m", "mrglvq", "inspect", tmp_path / "x.csv", "--metric", "l2"]
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "capture_output": True}
    runs = [subprocess.run(command, check=True, **options) for _ in range(2)]
    assert [run.stderr.count(b"Compiling") for run in runs] == [1, 0]


def test_a_helping_thread_stops_when_its_caller_is_interrupted(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 2)
    began, ended = threading.Event(), threading.Event()

    def task(_):
        if threading.current_thread() is threading.main_thread():
            began.wait(30)
            raise KeyboardInterrupt
        began.set()
        try:
            for _ in range(3000):
                threads.stop_if_abandoned()
                time.sleep(0.01)
        except CancelledError:
            ended.set()

    with pytest.raises(KeyboardInterrupt):
        threads.spread(task, [0, 1], threads.WORTH_A_THREAD)
    assert ended.wait(30)
