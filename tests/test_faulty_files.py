"""Files that invite a misreading, and the containers that a table can come in."""

import bz2
import gzip
import lzma
import os
import sys
import threading
import zipfile
from compression import zstd

import h5py
import numpy as np
import pandas as pd
import pytest
from samples import DATA, on_a_line
from scipy.io import savemat

from mrglvq import io

FAULTS = DATA / "faults"
TENTHS = on_a_line(0, 0.1, 0.35, 0.8)
PLAIN = [[0, 1, 2, 3], [1, 0, 3, 4], [2, 3, 0, 4], [3, 4, 4, 0]]
TEXT = (FAULTS / "matrix_with_ids.tsv").read_bytes()
IDS = ["s1", "s2", "s3", "s4"]


def matrix(name, **options):
    return io.read_matrix(FAULTS / name, **options)


@pytest.mark.parametrize(
    ("name", "options", "values", "ids"),
    [
        ("thousands_points.csv", {"decimal": ","}, [[0, 1502, 680]], list("BRW")),
        (
            "condensed_lower.txt",
            {"condensed": "lower"},
            on_a_line(0, 1, 3, 4, 20, 21, 23, 26, 40, 42),
            None,
        ),
        ("clustal_identity.pim", {}, [[100, 42.5, 30]], ["seqA", "seqB", "seqC"]),
        ("mash_triangle.txt", {}, TENTHS, ["a.fa", "b.fa", "c.fa", "d.fa"]),
        ("r_unnamed.csv", {}, TENTHS[:3, :3], None),
        ("strict_phylip.txt", {}, [[0, 0.2, 0.3], [0.2, 0, 0.6]], ["AlphaAlpha", "Beta", "Gamma"]),
        ("mixed_ids.tsv", {}, PLAIN, ["101", "205", "309", "Reference"]),
        ("dotted_ids.tsv", {}, TENTHS, ["1.1.1", "1.2.1", "2.1.1", "2.2.1"]),
        ("inf_triangle.csv", {}, on_a_line(0, 1, 8, 9), None),
        ("thousands_spaces.csv", {}, [[0, 1.5, 1310.5]], list("abc")),
        ("new_zeros_above_diagonal.csv", {"square": False}, [[1, 0, 0]], ["n1", "n2", "n3"]),
    ],
)
def test_read_right(name, options, values, ids):
    table = matrix(name, **options)
    assert table.values[: len(values)] == pytest.approx(np.array(values))
    assert table.row_ids == ids


def test_wrapped_phylip_and_mash_pairs():
    numbered, spaced = matrix("dnadist_numeric_names.phy"), matrix("dnadist_spaced_names.phy")
    assert (numbered.row_ids[0], spaced.row_ids[0]) == ("100", "Mouse 1")
    assert numbered.values.tolist() == spaced.values.T.tolist()
    assert (spaced.values.shape, spaced.values[0, 11]) == ((12, 12), 0.140834)
    listed = matrix("mash_pairs.tsv")
    assert (listed.values.shape, listed.row_ids[11], listed.values[11, 0]) == (
        (12, 12),
        "seqL",
        0.148639,
    )


def test_arrays_are_known_by_their_content():
    assert (
        matrix("numpy_without_suffix").values.tolist()
        == np.load(FAULTS / "numpy_without_suffix").tolist()
    )
    assert matrix("with_string.mat", variable="D").values.shape == (4, 4)
    assert matrix("with_string.mat").values.shape == (4, 4)
    with pytest.raises(ValueError, match=r"no plain array 'note'. It holds D \(4, 4\)\. .*cellstr"):
        matrix("with_string.mat", variable="note")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("thousands_points.csv", {}, "line 2, '1.502' could be in thousands.*--decimal"),
        ("dnadist_saturated.phy", {}, "'s1' and 's3' .* is -1"),
        ("condensed_lower.txt", {}, "--condensed lower"),
        ("mega.meg", {}, "MEGA"),
        ("na_in_triangle.txt", {}, r"'g5' and 'g1' \(line 6\)"),
        ("new_row_of_na.csv", {"square": False}, "'n1' and 's1'"),
        ("mash_triangle.txt", {"square": False}, "Line 2 has 0 numbers"),
    ],
)
def test_refused(name, options, message):
    with pytest.raises(ValueError, match=message):
        matrix(name, **options)


def labels(name, against="matrix_with_ids.tsv", **options):
    return io.read_labels(FAULTS / name, matrix(against), **options).tolist()


def test_labels():
    sites = ["gut", "gut", "skin", "skin"]
    assert labels("labels_trailing_tab.tsv", column="site") == sites
    assert labels("labels_second_id_column.tsv", column="site") == sites
    assert (
        labels("labels_second_id_column.tsv", column="site", id_column="paired_with") == sites[::-1]
    )
    assert labels("labels_thousands.csv") == ["1", "1,000", "100", "1,000"]
    assert labels("labels_two_line_note.csv", column="state") == ["well", "well", "sick", "sick"]
    assert labels("labels_spaced.txt") == ["early", "early", "late", "late"]
    with pytest.raises(ValueError, match="'s1' .* no id matches"):
        labels("labels_no_id_matches.csv", column="state")
    with pytest.raises(ValueError, match="All 4 labels differ"):
        labels("labels_spaced.txt", "matrix_plain.txt")


def test_row_numbers_never_stand_in_for_ids(tmp_path):
    (path := tmp_path / "y.csv").write_text('"","animal","y"\n1,4,a\n2,3,a\n3,2,b\n4,7,b\n')
    with pytest.raises(ValueError, match="'1' is missing from column 2"):
        io.read_labels(path, io.Table(np.array(PLAIN), list("1234")), column="y")


def test_objects_without_a_label(tmp_path):
    (path := tmp_path / "y.csv").write_text("id,region\ns1,EU\ns2,NA\ns3,EU\ns4,NA\n")
    with pytest.raises(ValueError, match="Line 3 has no label, but 'NA'.* the 2 such"):
        labels(path)
    assert labels(path, missing="class") == ["EU", "NA", "EU", "NA"]
    path.write_text("id,dose\ns1,NA\ns3,5\ns4,7\n")
    assert labels(path, missing="mask") == [None, None, 5, 7]


def test_a_late_number_counts_for_the_whole_file(tmp_path):
    rows = [["1.250"] * 80 for _ in range(80)]
    rows[79][78] = "875"
    (path := tmp_path / "D.tsv").write_text("\n".join(map("\t".join, rows)))
    with pytest.raises(ValueError, match="could be in thousands"):
        io.read_matrix(path)
    rows[79][77] = "0.5"
    path.write_text("\n".join(map("\t".join, rows)))
    assert io.read_matrix(path).values[79, 76:79].tolist() == [1.25, 0.5, 875]


def test_pairs_of_new_objects_in_either_order(tmp_path):
    (path := tmp_path / "new.tsv").write_text("p\tx\t1\nq\tx\t2\np\ty\t3\nq\ty\t4\n")
    table = io.read_matrix(path, square=False, known_ids=["p", "q"])
    assert (table.values.tolist(), table.row_ids) == ([[1, 2], [3, 4]], ["x", "y"])
    with pytest.raises(ValueError, match="Pairs need a model with ids"):
        io.read_matrix(path, square=False, known_ids=[0, 3])


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_compressed_text_and_a_pipe(module, tmp_path):
    (path := tmp_path / "D").write_bytes(data := module.compress(TEXT))
    assert io.read_matrix(path).values.tolist() == PLAIN
    path.write_bytes(data[:-12])
    with pytest.raises(ValueError, match="cut short or damaged"):
        io.read_matrix(path)
    if hasattr(os, "mkfifo"):
        os.mkfifo(pipe := tmp_path / "pipe")
        threading.Thread(target=pipe.write_bytes, args=(data,)).start()
        assert io.read_matrix(pipe).row_ids == IDS


def test_a_qiime_artifact(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "D.qza", "w") as archive:
        archive.writestr("1f/metadata.yaml", "type: DistanceMatrix")
        archive.writestr("1f/data/distance-matrix.tsv", TEXT)
    assert io.read_matrix(path).values.tolist() == PLAIN


def test_a_spreadsheet(tmp_path, monkeypatch):
    values = np.array(PLAIN) * 1.0
    values[0, 1] = 1.502
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame(values, IDS, IDS).to_excel(book, sheet_name="D", startrow=2, startcol=1)
        pd.DataFrame({"dose": [2, 2, 1, 1]}, IDS[::-1]).to_excel(book, sheet_name="samples")
    with pytest.raises(ValueError, match="'D', 'samples'; choose with --variable"):
        io.read_matrix(path)
    table = io.read_matrix(path, variable="D")
    assert (table.values.tolist(), table.row_ids) == (values.tolist(), IDS)
    assert io.read_labels(path, table, sheet="samples").tolist() == [1, 1, 2, 2]
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(ImportError, match="pip install python-calamine"):
        io.read_matrix(path)


def test_matlab_version_7_3(tmp_path):
    values = np.arange(9.0).reshape(3, 3)
    with h5py.File(path := tmp_path / "a.mat", "w", userblock_size=512) as file:
        file["D"] = values.T
        for k, word in enumerate(["ab", "ab", "é"]):
            file[f"#refs#/{k}"] = np.array([[ord(letter)] for letter in word], np.uint16)
            file[f"#refs#/{k}"].attrs["MATLAB_class"] = np.bytes_("char")
        cells = [[file[f"#refs#/{k}"].ref for k in range(3)]]
        file.create_dataset("Y", data=cells, dtype=h5py.ref_dtype).attrs["MATLAB_class"] = (
            np.bytes_("cell")
        )
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    table = io.read_matrix(path)
    assert table.values.tolist() == values.tolist()
    assert io.read_labels(path, table).tolist() == ["ab", "ab", "é"]


@pytest.mark.parametrize(
    ("text", "ids", "expected"),
    [
        ("age\tg\tnote\ns1\t30\ta\tok\ns2\t41\ta\t\ns3\t30\tb\t\ns4\t41\tb\t\n", IDS, "aabb"),
        ("age\tg\tnote\ns1\t30\ta\t\ns2\t41\ta\t\ns3\t30\tb\t\ns4\t41\tb\t\n", IDS, "col.names=NA"),
        ('"SampleID" "g"\n"1" "s4" "b"\n"2" "s2" "a"\n"3" "s3" "b"\n"4" "s1" "a"\n', IDS, "aabb"),
        ('"","rank","g"\n1,3,a\n2,4,a\n3,1,b\n4,2,b\n', "1234", "both hold"),
        ('"","age","g"\n1,3,a\n2,30,a\n3,41,b\n4,52,b\n', "1234", "aabb"),
        ("#SampleID\tg\n#Example file\ns1\ta\ns2\ta\ns3\tb\ns4\tb\n", IDS, "aabb"),
    ],
)
def test_tables_from_r_and_qiime(text, ids, expected, tmp_path):
    (path := tmp_path / "y.txt").write_text(text)
    try:
        found = "".join(io.read_labels(path, io.Table(np.eye(4), list(ids)), column="g"))
    except ValueError as error:
        found = str(error)
    assert expected in found


@pytest.mark.parametrize("labels", [[0, 0, 1, 1], [1, 2, 2, 3], list("aabb")])
def test_a_pandas_series_beside_numbered_objects(labels, tmp_path):
    pd.Series(labels).to_csv(path := tmp_path / "y.csv")
    assert io.read_labels(path, io.Table(np.eye(4), list("3210"))).tolist() == labels[::-1]


@pytest.mark.parametrize(
    ("text", "square", "ids"),
    [
        (",101,102,103\n101,,,\n102,1.5,,\n103,4.5,3.5,\n", True, ["101", "102", "103"]),
        ("     a   b\nb  1.5\nc  4.0 2.5\n", True, list("abc")),
        ("7\t8\t0.1\t0\t9/10\n7\t9\t0.2\t0\t9/10\n8\t9\t0.3\t0\t9/10\n", True, list("789")),
        ('"V1" "V2" "V3"\n"1" 9 8 1\n"2" 1 1 8\n', False, ["1", "2"]),
        ("strain,101,102,103\n201,9,8,1\n202,1,1,8\n", False, ["201", "202"]),
    ],
)
def test_small_tables_with_three_columns(text, square, ids, tmp_path):
    (path := tmp_path / "D.txt").write_text(text)
    table = io.read_matrix(path, square=square)
    assert (table.row_ids, table.values.shape[1]) == (ids, 3)


@pytest.mark.parametrize("packer", [gzip, bz2, lzma, zstd])
@pytest.mark.parametrize("where", [0.001, 0.9])
def test_a_compressed_file_is_read_or_called_damaged(packer, where, tmp_path):
    D, path = np.random.default_rng(0).random((200, 200)).round(4), tmp_path / "matrix"
    packed = packer.compress("\n".join(",".join(map(str, row)) for row in D).encode())
    path.write_bytes(packed)
    assert io.read_matrix(path).values.tolist() == D.tolist()
    middle = int(where * len(packed))
    for damaged in packed[:middle], packed[:middle] + b"\xff" * 5000 + packed[middle + 4000 :]:
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="matrix: It is cut short or damaged"):
            io.read_matrix(path)


@pytest.mark.parametrize("packer", [gzip, bz2, lzma, zstd])
@pytest.mark.parametrize("save", [np.save, np.savez, lambda file, D: savemat(file, {"D": D})])
def test_a_compressed_array_is_read_from_its_unpacked_bytes(packer, save, tmp_path):
    D = np.random.default_rng(0).random((200, 200))
    path = tmp_path / "matrix"
    with path.open("wb") as file:
        save(file, D)
    path.write_bytes(packer.compress(path.read_bytes()))
    assert io.read_matrix(path).values.tolist() == D.tolist()
