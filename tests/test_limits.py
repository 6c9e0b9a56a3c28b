"""What a container allows, stopping long work, and messages about waiting and memory."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError

import pytest

from mrglvq.cli import commands, main
from mrglvq.runtime import memory, threads


@pytest.mark.parametrize(("limit", "fits"), [("600000000", False), ("max", True)])
def test_a_containers_memory_limit(limit, fits, tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text(limit + "\n")
    (tmp_path / "memory.stat").write_text("anon 400000000\nfile 100\n")
    monkeypatch.setattr(memory, "_CGROUP", tmp_path)
    assert memory.has_memory(300_000_000) == fits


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
