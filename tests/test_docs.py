"""The snippets in the README and the manual, and the examples, run as a reader would run them."""

import contextlib
import doctest
import importlib
import inspect
import io
import itertools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import dask
import matplotlib.pyplot as plt
import pytest

from mrglvq.jvm.classpath import JavaUnavailableError, find_classpath

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SHELLS = {"sh": ["bash", "-ec"], "matlab": ["octave-cli", "--norc", "--eval"]}


def snippets(page):
    """Yield language, code and expected output. The `console` ones install; CI runs those."""
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)
    for (language, code), (following, text) in itertools.pairwise([*blocks, ("", "")]):
        if language not in ("text", "console"):
            yield language, code, text if following == "text" else "..."


def output(language, code, namespace):
    if language == "python":
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(code, namespace)
        plt.close("all")
        return printed.getvalue()
    return subprocess.check_output([*SHELLS[language], code], text=True)


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """Work in a folder with the MATLAB files, and with this environment's programs on the path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copytree(ROOT / "matlab_compat", "matlab_compat")


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.usefixtures("reader")
@pytest.mark.parametrize("page", [p for p in PAGES if any(snippets(p))], ids=lambda p: p.name)
def test_snippets_print_what_the_page_says(page, missing, request):
    namespace, flags = {"__name__": "__main__"}, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for language, code, expected in snippets(page):
        if language == "matlab" and shutil.which("octave-cli") is None:
            missing("octave", "octave-cli is not installed")
        if re.search(r'backend="java"|crosscheck', code):
            try:
                find_classpath()
            except JavaUnavailableError as error:
                missing("java", f"The snippets before the jar's passed. {error}")
        with contextlib.ExitStack() as stack:
            if "dask" in code:
                address = request.getfixturevalue("cluster").scheduler.address
                stack.enter_context(dask.config.set(scheduler_address=address))
            printed = output(language, code, namespace)
        assert doctest.OutputChecker().check_output(expected, printed, flags), code + printed


@pytest.mark.parametrize("page", [*PAGES, ROOT / "java/README.md"], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in re.findall(
        r"\]\((?!https:)([^)#]*)(#([^)]*))?\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("module", ["", ".io", ".plot", ".security", ".vector"])
def test_the_reference_has_every_public_name(module):
    words = set(re.findall(r"\w+", (ROOT / "docs/api.md").read_text("utf-8")))
    assert set(importlib.import_module(f"mrglvq{module}").__all__) <= words


@pytest.mark.parametrize("module", ["", ".io", ".plot", ".security", ".vector"])
def test_every_public_signature_can_be_inspected(module):
    """Inspection evaluates annotations, so a name that only mypy imports must be in quotes."""
    package = importlib.import_module(f"mrglvq{module}")
    public = [getattr(package, name) for name in package.__all__]
    for kind in list(filter(inspect.isclass, public)):
        public += [method for _, method in inspect.getmembers(kind, inspect.isfunction)]
    functions = [one for one in public if inspect.isfunction(one) and "mrglvq" in one.__module__]
    assert all(isinstance(inspect.signature(one), inspect.Signature) for one in functions)
    assert functions


def run_example(name, folder):
    script = shutil.copy(ROOT / "examples" / f"{name}.py", folder)
    return subprocess.check_output([sys.executable, "-W", "error", script], text=True)


@pytest.mark.parametrize("name", ["digits", "histograms", "plots", "strings", "time_series"])
def test_examples_classify_far_better_than_chance(name, tmp_path):
    assert float(run_example(name, tmp_path).split("held-out accuracy:")[1]) > 0.8


def test_the_thesis_example_reproduces_its_accuracies(tmp_path):
    rows = [
        line.split(" | ") for line in run_example("thesis", tmp_path).splitlines() if ";" in line
    ]
    accuracies = [row[2] for row in rows if len(row) > 2][:6]  # With the first two features.
    assert len(accuracies) == 6
    assert not any("outside" in cell for cell in accuracies)
    assert len(list(tmp_path.glob("output/thesis_*.png"))) == 2
