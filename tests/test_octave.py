import csv
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import EM_CASES, problem
from scipy.io import loadmat, savemat

from mrglvq import MedianRelationalGLVQ, load_model

GLVQ = "de.citec.ml.mrglvq.MedianRelationalGLVQ"


@pytest.fixture
def octave(missing, tmp_path):
    """Run code with variables in, and return the variables out. Every path is an awkward one."""
    if shutil.which("octave-cli") is None:
        missing("octave", "octave-cli is not installed")
    awkward = tmp_path / 'it\'s a "folder" $HOME !x'
    (temporary := awkward / "tmp").mkdir(parents=True)
    (awkward / "python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (awkward / "python").chmod(0o755)
    files = shutil.copytree(Path(__file__).parents[1] / "matlab_compat", awkward / "compat")

    def run(code, **variables):
        savemat(tmp_path / "in.mat", variables)
        before = "addpath(getenv('FILES')); load('in.mat');"
        (tmp_path / "job.m").write_text(f"{before}\n{code}\nclear model; save('-v7', 'out.mat');")
        env = os.environ | {
            "FILES": str(files),
            "TMPDIR": str(temporary),
            "MRGLVQ_PYTHON": str(awkward / "python"),
        }
        done = subprocess.run(
            ["octave-cli", "--norc", "job.m"], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        assert not list(temporary.iterdir())
        return loadmat(tmp_path / "out.mat", squeeze_me=True)

    return run


def test_the_lines_of_the_java_library(octave):
    case = EM_CASES[-1]
    out = octave(
        f"""
        model = {GLVQ}.train(D, Y); one = model.getNumberOfPrototypes();
        model = {GLVQ}.train(D, Y, 2); two = model.getPrototypeLabels;
        model = {GLVQ}.train(D, Y, W_init);
        W = model.getPrototypeIndices(); L = model.getLikelihoods();
        epochs = model.getNumberOfEpochs();
        narrow = {GLVQ}.classify(D(:, model.getPrototypeIndicesOneBased()), model);
        wide = {GLVQ}.classify(D, model);
        members = {GLVQ}.getClassMemberships([5 2 5]);
        model = {GLVQ}ModelImpl(jar_W, Y(jar_W + 1), 0);
        C = {GLVQ}.confidence(D_new, model); C1 = {GLVQ}.confidence(D_new(1, :)', model);
        security = {GLVQ}.labelSecurity([1 2], {GLVQ}ModelImpl([0 7], [1 2]));
        """,
        D=case["D"],
        Y=np.array(case["Y"], float)[:, None],
        W_init=np.array(case["W_init"], float),
        jar_W=case["jar"]["prototypes"],
        D_new=case["jar"]["D_new"],
    )
    assert (out["one"], out["two"].tolist()) == (3, [0, 0, 1, 1, 2, 2])
    assert out["W"].tolist() == case["expected"]["prototypes"]
    assert out["L"] == pytest.approx(case["expected"]["likelihoods"])
    assert out["epochs"] == len(out["L"]) - 1
    assert out["narrow"].tolist() == out["wide"].tolist()
    assert [np.ravel(indices).tolist() for indices in out["members"]] == [[1], [0, 2]]
    assert out["C"] == pytest.approx(np.array(case["jar"]["confidence"]))
    assert out["C1"] == pytest.approx(out["C"][0])
    assert out["security"] == pytest.approx(0.8)


def test_a_model_with_text_labels_survives_into_a_new_session(octave, tmp_path):
    D, y = problem(30, 2, spread=5)
    names = "names = {'é''s', 'b c'}; Y = names(y + 1)';"
    octave(
        f"{names} model = {GLVQ}.train(D, Y, 2, 0); save('-v7', 'm.mat', 'model');"
        f"{GLVQ}.saveModel(model, 'é m.json');",
        D=D,
        y=y,
    )
    assert octave(
        f"{names} load('m.mat'); same = isequal({GLVQ}.classify(D, model), Y);", D=D, y=y
    )["same"]
    assert load_model(tmp_path / "é m.json") == MedianRelationalGLVQ.train(
        D, np.array(["é's", "b c"])[y], 2, random_state=0
    )


def test_errors_arrive_with_their_message(octave):
    out = octave(
        f"""
        try, {GLVQ}.train([0 NaN; 1 0], [1 2]); catch e, bad = e.message; end
        model = {GLVQ}.train([0 1; 1 0], [1 2]);
        try, {GLVQ}.classify(model, [0 1]); catch e, swapped = e.message; end
        setenv('MRGLVQ_PYTHON', 'no such python');
        try, {GLVQ}.train([0 1; 1 0], [1 2]); catch e, absent = e.message; end
        clear e
        """
    )
    assert "NaN at row 0, column 1" in out["bad"]
    assert "(D2, model)" in out["swapped"]
    assert "setenv('MRGLVQ_PYTHON'" in out["absent"]


def test_python_the_command_line_and_octave_agree(octave, tmp_path):
    D, y = problem(80, kind="asymmetric")
    savemat(tmp_path / "train.mat", {"D": D[:60, :60], "Y": y[:60]})
    savemat(tmp_path / "new.mat", {"D2": D[60:, :60]})
    for line in "train train.mat train.mat -o m.json", "predict m.json new.mat":
        printed = subprocess.check_output(
            [sys.executable, "-m", "mrglvq", *line.split()], cwd=tmp_path, text=True
        )
    rows, clf = list(csv.DictReader(io.StringIO(printed))), load_model(tmp_path / "m.json")
    out = octave(
        f"load('new.mat'); model = {GLVQ}.loadModel('m.json');"
        f"Y2 = {GLVQ}.classify(D2, model); S = {GLVQ}.labelSecurity(D2, model, 'auto');"
        f"{GLVQ}.saveModel(model, 'again.json');"
    )
    assert (tmp_path / "again.json").read_text() == (tmp_path / "m.json").read_text()
    assert (
        out["Y2"].tolist()
        == clf.predict(D[60:, :60]).tolist()
        == [int(row["label"]) for row in rows]
    )
    assert out["S"].tolist() == clf.label_security(D[60:, :60]).tolist()
    assert out["S"] == pytest.approx([float(row["security"]) for row in rows], abs=1e-6)


def test_getters_as_functions_and_a_tilde(octave, tmp_path):
    out = octave(
        f"""
        setenv('HOME', pwd()); {GLVQ}.saveModel({GLVQ}ModelImpl([4 1], [7 8], [1 2]), '~/m.json');
        model = {GLVQ}.loadModel('~/m.json');
        W = getPrototypeIndices(model); Y = getPrototypeLabels(model);
        counts = [getNumberOfPrototypes(model), getNumberOfEpochs(model)];
        """
    )
    assert [out[name].tolist() for name in ("W", "Y", "counts")] == [[4, 1], [7, 8], [2, 1]]
    assert (tmp_path / "m.json").exists()


def test_an_undefined_category_is_an_error(octave, tmp_path):
    """Octave has no categorical arrays, so a small class stands in for MATLAB's."""
    (folder := tmp_path / "@categorical").mkdir()
    for name, body in {
        "categorical(x)": "class(struct('x', {x}), 'categorical')",
        "subsref(c, s)": "c",
        "ismissing(c)": "cellfun(@isempty, c.x)",
        "cellstr(c)": "regexprep(c.x, '^$', '<undefined>', 'emptymatch')",
    }.items():
        (folder / f"{name.split('(')[0]}.m").write_text(f"function y = {name}\ny = {body};\nend\n")
    out = octave(
        f"""
        D = abs((1:3)' - (1:3));
        n = getNumberOfPrototypes({GLVQ}.train(D, categorical({{'a', 'a', 'b'}})));
        try, {GLVQ}.train(D, categorical({{'a', '', 'b'}})); catch e, said = e.message; end
        clear e
        """
    )
    assert (out["n"], out["said"]) == (2, "The label at position 1 is undefined.")


def test_as_matlab_runs_it_under_tcsh(octave, missing, tmp_path):
    """Hide that this is Octave, and send the command to tcsh as MATLAB's system would."""
    if shutil.which("tcsh") is None:
        missing("octave", "tcsh is not installed")
    (tmp_path / "exist.m").write_text(
        "function y = exist(varargin)\n"
        "y = builtin('exist', varargin{:}) * ~strcmp(varargin{1}, 'OCTAVE_VERSION');\nend\n"
    )
    (tmp_path / "system.m").write_text(
        "function [status, output] = system(command)\nsetenv('COMMAND', command);\n"
        "[status, output] = builtin('system', 'tcsh -f -c \"$COMMAND\" 2>&1');\nend\n"
    )
    code = "confirm_recursive_rmdir(false);"
    code += f"n = getNumberOfPrototypes({GLVQ}.train([0 1; 1 0], [1 2]));"
    out = octave(code + "command = getenv('COMMAND');")
    assert (out["n"], "mrglvq.matlab" in out["command"]) == (2, True)


def test_a_relational_model_from_the_command_line(octave, tmp_path):
    D, y = problem(80)
    savemat(tmp_path / "train.mat", {"D": D, "Y": y})
    for line in (
        "train train.mat train.mat -o m.json --method relational",
        "predict m.json train.mat",
    ):
        command = [sys.executable, "-m", "mrglvq", *line.split()]
        printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    rows, clf = list(csv.DictReader(io.StringIO(printed))), load_model(tmp_path / "m.json")
    out = octave(
        f"model = {GLVQ}.loadModel('m.json'); Y2 = {GLVQ}.classify(D, model);"
        f"S = {GLVQ}.labelSecurity(D, model, 'auto');",
        D=D,
    )
    assert out["Y2"].tolist() == clf.predict(D).tolist() == [int(row["label"]) for row in rows]
    assert out["S"] == pytest.approx(clf.label_security(D))
    assert [int(row["strongest_for"]) for row in rows] == clf.explain(D)["strongest_for"].tolist()
