"""What a container allows, and what the command line says about waiting and memory."""

import os
import subprocess
import sys

import pytest

from mrglvq.cli import commands, main
from mrglvq.runtime import memory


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
