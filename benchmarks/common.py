"""Timing, tables, and running the peers in environments of their own."""

import pickle
import platform
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
OUTPUT = HERE / "output"
#: Each peer's Python and packages. None of them runs on the releases that we require.
ENVIRONMENTS = {
    "aeon": (sys.executable, ["aeon==1.7.0"]),
    "pdml": (sys.executable, ["proto-dist-ml==1.0.1", "numpy==2.3.5", "scikit-learn"]),
    "lvq": (
        "python3.11",
        [
            "sklvq==0.1.2",
            "sklearn-lvq==1.1.1",
            "numpy==1.23.5",
            "scipy==1.10.1",
            "scikit-learn==1.3.2",
        ],
    ),
}


def once(function, *arguments, **options):
    """Return the seconds that a call takes, and its result."""
    began = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - began, result


def seconds(function, *arguments, repeats=5, **options):
    """Return the median seconds of `repeats` calls, after one that warms up."""
    return float(
        np.median([once(function, *arguments, **options)[0] for _ in range(repeats + 1)][1:])
    )


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def row(*cells):
    """Print a line of a Markdown table."""
    texts = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


class Peer:
    """Calls the functions of ``peers.py`` in one of the `ENVIRONMENTS`, made on first use."""

    def __init__(self, name):
        folder = HERE / f".venv-{name}"
        python = folder / ("Scripts" if platform.system() == "Windows" else "bin") / "python"
        if not (folder / "ready").exists():
            print(f"Installing the peers in {folder}", file=sys.stderr)
            interpreter, packages = ENVIRONMENTS[name]
            subprocess.run([interpreter, "-m", "venv", "--clear", folder], check=True)
            subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
            (folder / "ready").touch()
        self._process = subprocess.Popen(
            [python, HERE / "peers.py"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def __call__(self, function, *arguments):
        # Pickled arrays do not cross numpy versions; their bytes do.
        packed = [
            (a.tobytes(), a.dtype.str, a.shape) if isinstance(a, np.ndarray) else a
            for a in arguments
        ]
        pickle.dump((function, packed), self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)
