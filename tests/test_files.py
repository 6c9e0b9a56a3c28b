import io as streams

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import REAL, needs_real_data, problem
from scipy.io import savemat
from scipy.spatial.distance import squareform

from mrglvq import io
from mrglvq.dissimilarity.matrix import is_mapped

D = np.array([[0, 1.5, 2, 3.25], [1.5, 0, 4, 5], [2, 4, 0, 6.5], [3.25, 5, 6.5, 0]])
IDS = ["001", "NA", "José M", "d"]
CLEAN = "id,001,NA,José M,d\n001,0,1.5,2,3.25\nNA,1.5,0,4,5\nJosé M,2,4,0,6.5\nd,3.25,5,6.5,0\n"
BARE = "0,1.5,2,3.25\n1.5,0,4,5\n2,4,0,6.5\n3.25,5,6.5,0\n"
RESAVED = {
    "as it is": lambda text: text,
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "quotes": lambda text: "".join(
        '"' + line.replace(",", '","') + '"\n' for line in text.splitlines()
    ),
    "padding": lambda text: text.replace(",", " , "),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n,,,\n"),
    "trailing delimiters": lambda text: text.replace("\n", ",,\n"),
    "title": lambda text: "Distances between the samples,,,\n\n" + text,
    "comments": lambda text: "# made 2024, by a script\n" + text + "# end\n",
    "no last line end": str.rstrip,
    "decomposed accents": lambda text: text.replace("é", "e\u0301"),
}
resaved = pytest.mark.parametrize("resave", RESAVED.values(), ids=RESAVED)


@pytest.fixture
def write(tmp_path):
    def save(text, name="file.csv"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save


LAYOUTS = {
    "header and ids": (CLEAN, IDS),
    "blank corner": (CLEAN.removeprefix("id"), IDS),
    "no corner": (CLEAN.removeprefix("id,"), IDS),
    "header only": ("a,b,c,d\n" + BARE, list("abcd")),
    "ids only": (CLEAN.split("\n", 1)[1], IDS),
    "bare": (BARE, None),
    "pandas numbering": (pd.DataFrame(D).to_csv(), list("0123")),
    "columns in another order": (
        pd.DataFrame(D, list("abcd"), list("abcd"))[list("dbca")].to_csv(),
        list("abcd"),
    ),
    "lower, NA in the gaps": (
        ",a,b,c,d\na,NA,NA,NA,NA\nb,1.5,NA,NA,NA\nc,2,4,NA,NA\nd,3.25,5,6.5,NA\n",
        list("abcd"),
    ),
    "as R prints it": (",a,b,c\nb,1.5,,\nc,2,4,\nd,3.25,5,6.5\n", list("abcd")),
    "lower, blank cells": (",a,b,c,d\na,,,,\nb,1.5,,,\nc,2,4,,\nd,3.25,5,6.5,\n", list("abcd")),
    "lower, diagonal": ("a,0\nb,1.5,0\nc,2,4,0\nd,3.25,5,6.5,0\n", list("abcd")),
    "lower, bare": ("1.5\n2,4\n3.25,5,6.5\n", None),
    "lower, bare, diagonal": ("0\n1.5,0\n2,4,0\n3.25,5,6.5,0\n", None),
    "lower, zeros above": ("0,0,0,0\n1.5,0,0,0\n2,4,0,0\n3.25,5,6.5,0\n", None),
    "lower, NA above": ("a,b,c,d\n0,NA,NA,NA\n1.5,0,NA,NA\n2,4,0,NA\n3.25,5,6.5,0\n", list("abcd")),
    "upper, blank cells": (",a,b,c,d\na,,1.5,2,3.25\nb,,,4,5\nc,,,,6.5\nd,,,,\n", list("abcd")),
    "upper, bare": (",1.5,2,3.25\n,,4,5\n,,,6.5\n,,,\n", None),
    "upper, flush left": ("0,1.5,2,3.25\n0,4,5\n0,6.5\n0\n", None),
    "dashes on the diagonal": (CLEAN.replace(",0,", ",-,").replace(",0\n", ",-\n"), IDS),
    "condensed row": ("1.5,2,3.25,4,5,6.5\n", None),
}


@resaved
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_however_it_was_saved(layout, resave, write):
    text, names = LAYOUTS[layout]
    table = io.read_matrix(write(resave(text)))
    assert (table.values.tolist(), table.row_ids, table.column_ids) == (D.tolist(), names, names)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "   4\na    0 1.5 2 3.25\nb    1.5 0 4 5\nc    2 4 0 6.5\nd    3.25 5 6.5 0\n",
            list("abcd"),
        ),
        ("4\na\nb\t1.5\nc\t2\t4\nd\t3.25\t5\t6.5\n", list("abcd")),
        ("4\n7\n8 1.5\n9 2 4\n10 3.25 5 6.5\n", ["7", "8", "9", "10"]),
        ("4\na 1.5 2 3.25\nb 4 5\nc 6.5\nd\n", list("abcd")),
        (
            "4\nE coli 0 1.5\n 2 3.25\nb 1.5 0\n 4 5\nc 2 4\n 0 6.5\nd 3.25 5\n 6.5 0\n",
            ["E coli", *"bcd"],
        ),
        ("1.5\n2\n3.25\n4\n5\n6.5\n", None),
        (BARE.replace(",", "   "), None),
    ],
)
def test_phylip_and_white_space(text, names, write):
    table = io.read_matrix(write(text, "file.dist"))
    assert (table.values.tolist(), table.row_ids) == (D.tolist(), names)


@given(
    st.integers(2, 60),
    st.sampled_from(",;\t"),
    st.booleans(),
    st.booleans(),
    st.sampled_from([1e-20, 1, 1e7]),
)
def test_what_pandas_writes_is_read_exactly(tmp_path_factory, m, separator, header, index, scale):
    names, values = [f"s {i}" for i in range(m)], problem(m, 2, m, "asymmetric")[0] * scale
    path = tmp_path_factory.mktemp("csv") / "D.csv"
    pd.DataFrame(values, names, names).to_csv(
        path, sep=separator, header=header, index=index, decimal=",."[separator != ";"]
    )
    table = io.read_matrix(path)
    assert (table.values.tolist(), table.row_ids) == (
        values.tolist(),
        names if header or index else None,
    )


NUMBERED = "7,0,1.5,2,3.25\n8,1.5,0,4,5\n9,2,4,0,6.5\n3,3.25,5,6.5,0\n"


@pytest.mark.parametrize("square", [True, False])
@pytest.mark.parametrize(("text", "option"), [("7,8,9,3\n" + BARE, "header"), (NUMBERED, "ids")])
def test_numbers_that_could_be_ids_need_an_option(text, option, square, write):
    with pytest.raises(ValueError, match=f"ids or data.*--{option} or --no-{option}"):
        io.read_matrix(write(text), square=square)
    table = io.read_matrix(write(text), square=square, **{option: True})
    assert (table.values.tolist(), table.row_ids or table.column_ids) == (D.tolist(), list("7893"))


def test_thousands_need_an_option(write):
    path = write("0\t1,250\t875\n1,250\t0\t2,000\n875\t2,000\t0\n")
    with pytest.raises(ValueError, match="could be in thousands.*--decimal"):
        io.read_matrix(path)
    assert [io.read_matrix(path, decimal=mark).values[0, 1] for mark in ".,"] == [1250, 1.25]


def test_new_objects_against_prototypes(write):
    table = io.read_matrix(write("id,p,q\nnew,1,2\n"), square=False)
    assert (table.values.tolist(), table.row_ids, table.column_ids) == (
        [[1, 2]],
        ["new"],
        ["p", "q"],
    )
    assert io.read_matrix(write("1.5,2,3\n"), square=False).values.shape == (1, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows of numbers"),
        (CLEAN.replace("4,0,6.5", "4,0,far"), "Line 4 has 'far'"),
        (CLEAN.replace("4,0,6.5", ",0,6.5"), r"'José M' and 'NA' \(line 4\)"),
        (CLEAN.replace("4,0,6.5", "inf,0,6.5"), r"'José M' and 'NA' \(line 4\)"),
        (CLEAN.replace("4,0,6.5", "4,0"), "Line 4 has 3 numbers"),
        (CLEAN.replace("4,0,6.5", "4,0,6.5,1"), "Line 4 has 5 numbers"),
        (CLEAN.replace("\nd,", "\nNA,"), "'NA' is repeated"),
        (CLEAN.replace("\nd,", "\ne,"), "'e' is missing from the header"),
        (CLEAN.rsplit("d,", 1)[0], "square.*3 rows and 4 columns"),
        ("5\na\nb 1\nc 2 3\n", "announces 5 objects, but 3 follow"),
        ("1,2,3,4\n", "list of 4 numbers"),
        (CLEAN.encode("cp1252"), "--encoding"),
        (CLEAN.encode("utf-16"), "--encoding"),
    ],
)
def test_bad_text_names_cause_and_place(text, message, write):
    with pytest.raises(ValueError, match=f"file.csv: .*{message}"):
        io.read_matrix(write(text))


def test_named_encoding(write):
    assert io.read_matrix(write(CLEAN.encode("utf-16")), encoding="utf-16").row_ids == IDS


class TestArrays:
    @pytest.mark.parametrize(
        "values", [D, squareform(D), np.tril(D), np.where(np.tri(4), np.nan, D)]
    )
    @pytest.mark.parametrize("suffix", [".npy", ".npz", ".MAT"])
    def test_square_triangle_and_condensed(self, values, suffix, tmp_path):
        path, content = tmp_path / f"D{suffix}", {"D": values, "y": np.array([1.0, 1, 2, 2])}
        with path.open("wb") as file:
            {
                ".npy": lambda: np.save(file, values),
                ".npz": lambda: np.savez(file, **content),
                ".MAT": lambda: savemat(file, content),
            }[suffix]()
        table = io.read_matrix(path)
        assert table.values.tolist() == D.tolist()
        assert is_mapped(table.to_frame().to_numpy()) == (suffix == ".npy" and values is D)
        assert suffix == ".npy" or repr(io.read_labels(path, table).tolist()) == "[1, 1, 2, 2]"

    def test_choosing_variables_and_matlab_text(self, tmp_path):
        savemat(
            path := tmp_path / "a.mat",
            {
                "A": D,
                "S": 9 - D,
                "cells": np.array(list("xxyy"), object),
                "chars": ["ab", "ab", "c", "c"],
            },
        )
        with pytest.raises(ValueError, match=r"Several .* A \(4, 4\), S \(4, 4\).*--variable"):
            io.read_matrix(path)
        table = io.read_matrix(path, variable="S", similarity=True)
        assert (table.values.tolist(), table.maximum) == (D.tolist(), 9)
        assert io.read_labels(path, table, column="cells").tolist() == list("xxyy")
        assert io.read_labels(path, table, column="chars").tolist() == ["ab", "ab", "c", "c"]

    @pytest.mark.parametrize("save", [np.save, np.savez])
    def test_nothing_is_unpickled(self, save, write):
        save(buffer := streams.BytesIO(), D.astype(object))
        with pytest.raises(ValueError, match="ever unpickled"):
            io.read_matrix(write(buffer.getvalue(), "D.npy" if save is np.save else "D.npz"))

    @pytest.mark.parametrize(
        ("name", "data", "message"),
        [
            ("a.mat", b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM" + bytes(400), "damaged"),
            ("a.mat", b"# Created by Octave".ljust(200), "In Octave"),
            ("a.npz", b"PK\x03\x04", "damaged"),
        ],
    )
    def test_unreadable(self, name, data, message, write):
        with pytest.raises(ValueError, match=message):
            io.read_matrix(write(data, name))


def test_too_large_is_refused_before_reading(write, monkeypatch):
    monkeypatch.setattr("mrglvq.runtime.memory._free_memory", lambda: 10**9)
    path = write("0.5,1.5\n" * 100)
    with path.open("r+b") as file:
        file.truncate(4 * 10**9)
    with pytest.raises(MemoryError, match=r"needs [\d.,]+ GB.*\.npy"):
        io.read_matrix(path)


class TestLabels:
    NAMED, UNNAMED = io.Table(D, IDS, IDS), io.Table(D)
    METADATA = "#SampleID,site,Group\nd,x,b\nextra,x,\nNA,y,a\n001,y,a\nJosé M,x,b\n1,x,c\n"

    @resaved
    @pytest.mark.parametrize(
        ("text", "table", "column"),
        [
            (METADATA, NAMED, "group"),
            ("d,b\nNA,a\n001,a\nJosé M,b\n", NAMED, None),
            ("class,sample\nb,d\na,NA\na,001\nb,José M\n", NAMED, None),
            ("site,kind\nd,x,b\nNA,x,a\n001,y,a\nJosé M,y,b\n", NAMED, "kind"),
            ("a\na\nb\nb\n", NAMED, None),
            ("Label\na\na\nb\nb\n", UNNAMED, None),
            ("habitat\na\na\nb\nb\n", UNNAMED, "habitat"),
            (",x\n1,a\n2,a\n3,b\n4,b\n", UNNAMED, None),
            ("sex,kind\nf,a\nm,a\nf,b\nm,b\n", NAMED, "kind"),
        ],
    )
    def test_lists_and_tables_however_they_were_saved(self, text, table, column, resave, write):
        if text.startswith("a\n") and resave is RESAVED["title"]:
            text = "label\n" + text  # Above a bare list, a title could be one more label.
        assert io.read_labels(write(resave(text)), table, column=column).tolist() == list("aabb")

    @pytest.mark.parametrize(
        ("text", "expected"),
        [
            ("-1\n-1\n1\n1\n", [-1, -1, 1, 1]),
            ("1.0 1.0 2.0 2.0\n", [1, 1, 2, 2]),
            ("1.000000000000000000e+00\n" * 4, [1] * 4),
            ("01\n01\n1\n1\n", ["01", "01", "1", "1"]),
            ("E coli\nE coli\nB sub\nB sub\n", ["E coli", "E coli", "B sub", "B sub"]),
        ],
    )
    def test_types(self, text, expected, write):
        assert repr(io.read_labels(write(text), self.UNNAMED).tolist()) == repr(expected)

    @pytest.mark.parametrize(
        ("text", "column", "message"),
        [
            (METADATA, None, "--label-column.*'#SampleID', 'site', 'Group'"),
            (METADATA, "grope", "no column 'grope'"),
            (METADATA.replace("001", "01"), "Group", "'001' is missing"),
            (METADATA.replace("extra", "NA"), "Group", "'NA' is repeated"),
            (METADATA.replace("NA,y,a", "NA,y,"), "Group", "Line 4 has no label"),
            ("id,kind\nw,a\nx,a\ny,b\nz,b\n", "kind", "'001' .* missing"),
            ("habitat\na\na\nb\nb\n", None, "If 'habitat' is a heading"),
            ("label\na\na\nb\n", None, "3 labels, but the matrix has 4"),
            ("cat\nCat\ndog\ndog\n", None, "differ only in letter case"),
        ],
    )
    def test_refusals(self, text, column, message, write):
        with pytest.raises(ValueError, match=message):
            io.read_labels(write(text), self.NAMED, column=column)


@needs_real_data
class TestOtherPeoplesFiles:
    FILES = REAL / "files"

    @pytest.mark.parametrize(
        ("name", "same_as", "labels", "options"),
        [
            ("AuraSonar.mat", "aural_sonar", "AuraSonar.mat", {"similarity": True}),
            ("catcortex.npy", "catcortex", "catcortex-labels.npy", {}),
            ("mice.braycurtis.dist", "mice_braycurtis", None, {}),
        ],
    )
    def test_equal_to_the_prepared_sets(self, name, same_as, labels, options):
        table = io.read_matrix(self.FILES / name, **options)
        with np.load(REAL / f"{same_as}.npz") as known:
            assert np.allclose(table.values, known["D"], atol=1e-6)
            if labels:
                assert len(
                    set(zip(io.read_labels(self.FILES / labels, table), known["y"], strict=True))
                ) == len(set(known["y"]))

    @pytest.mark.parametrize(
        ("name", "options"),
        [
            ("forearm_only_unweighted_unifrac_dm.txt", {"sep": "\t", "index_col": 0}),
            ("latinr_R_write_csv_distance_matrix.csv", {}),
            (
                "mice_simple.braycurtis_sq.dist",
                {"sep": "\t", "index_col": 0, "header": None, "skiprows": 1},
            ),
        ],
    )
    def test_equal_to_pandas_told_the_layout(self, name, options):
        table, known = io.read_matrix(self.FILES / name), pd.read_csv(self.FILES / name, **options)
        assert np.allclose(table.values, known)
        assert table.row_ids == list(known.index if options else known.columns)

    def test_qiime_metadata(self):
        table = io.read_matrix(self.FILES / "forearm_only_unweighted_unifrac_dm.txt")
        labels = io.read_labels(
            self.FILES / "costello_timeseries_map.txt", table, column="HOST_INDIVIDUAL"
        )
        assert labels.tolist() == [name[:2] for name in table.row_ids]

    def test_triangle_that_went_through_a_spreadsheet(self):
        with pytest.raises(ValueError, match=r"Line \d+ has '1\.\d+\.\d+'.*mangled"):
            io.read_matrix(self.FILES / "bio720_lower_triangle_distance_matrix.csv")

    @pytest.mark.parametrize(
        ("name", "first", "last", "entry"),
        [
            (
                "orange_conferences.dst",
                "JETAI - J of Experimental and Theoretical AI",
                "AIL - AI and Law",
                0.88,
            ),
            ("kmerdb_k18.csv.mash", "NC_045512", "MN908947", 0.0001),
            ("skbio_strict_square.dist", "catcatcatc", "superlizar", 0.2),
            ("pyseer_distances.tsv.gz", "sample_1", "sample_20", 0.0115761),
        ],
    )
    def test_the_others(self, name, first, last, entry):
        values, ids, *_ = io.read_matrix(self.FILES / name)
        assert (ids[0], ids[-1], values[0, 1], values[1, 0]) == (first, last, entry, entry)


@pytest.mark.parametrize(
    "text",
    [
        "Title,,\n,,,\n" + "".join(f",,{line}\n" for line in CLEAN.splitlines()),
        CLEAN.replace("José M,d", "JOSÉ M,D"),
    ],
    ids=["empty columns on the left", "a header in capitals"],
)
def test_a_spreadsheet_tidied_by_hand(write, text):
    table = io.read_matrix(write(text))
    assert table.row_ids == table.column_ids == IDS
    assert table.values.tolist() == D.tolist()


def test_an_id_in_another_letter_case_is_pointed_out(write):
    labels = write("001,x\nNA,x\nJosé M,y\nD,y\n", "labels.csv")
    with pytest.raises(ValueError, match="'d' is missing.* 'D', in another letter case"):
        io.read_labels(labels, io.read_matrix(write(CLEAN)))


def test_strict_phylip_names_may_end_in_a_number(write):
    table = io.read_matrix(write("3\nStrain 1  \nStrain 2  4\nStrain 3  5 6\n"))
    assert table.row_ids == ["Strain 1", "Strain 2", "Strain 3"]
    assert table.values.tolist() == [[0, 4, 5], [4, 0, 6], [5, 6, 0]]


@pytest.mark.parametrize("delimiter", " \t,")
def test_a_list_of_pairs(write, delimiter):
    text = "B A 1\nC A 2\nC B 3\nD A 4\nD B 5\nD C 6\n".replace(" ", delimiter)
    table = io.read_matrix(write(text))
    assert (table.row_ids, table.values[1].tolist()) == (list("ABCD"), [1, 0, 3, 5])
    with pytest.raises(ValueError, match="pair 'B' and 'D' is missing"):
        io.read_matrix(write(text.replace(f"D{delimiter}B{delimiter}5\n", "")))


@pytest.mark.parametrize(
    ("text", "ids"), [("1.5\n2\n3\n", None), (",new\na,1.5\nb,2\nc,3\n", list("abc"))]
)
def test_one_new_object_in_a_column(write, text, ids):
    table = io.read_matrix(write(text), square=False)
    assert (table.values.tolist(), table.column_ids) == ([[1.5, 2, 3]], ids)


@pytest.mark.parametrize(
    ("text", "message"),
    [("diagnosis\nill\nill\nill\n", "class of one"), ("2,x\n0,x\n1,y\n3,y\n", "taken in order")],
)
def test_labels_that_may_be_out_of_step_with_the_matrix(write, text, message):
    with pytest.warns(io.FileWarning, match=message):
        io.read_labels(write(text), io.Table(D))


def test_phylip_names_that_are_not_padded_are_not_cut_at_ten_characters(write):
    table = io.read_matrix(write("3\nHomo sapiens 0 1 2\nHomo erectus 1 0 3\nPan 2 3 0\n"))
    assert table.row_ids == ["Homo sapiens", "Homo erectus", "Pan"]
    with pytest.raises(ValueError, match="put a tab after each"):
        io.read_matrix(write("3\nStrain 1\nStrain 2 1.25\nStrain 3 1.5 2.75\n"))


def test_the_ids_need_not_come_first(write):
    table = io.read_matrix(write("a,b,c,id\n0,1,2,a\n1,0,3,b\n2,3,0,c\n"))
    assert (table.row_ids, table.values[2].tolist()) == (list("abc"), [2, 3, 0])
    with pytest.raises(ValueError, match="Line 6 is for 'Total', which has no column"):
        io.read_matrix(write(CLEAN + "Total,1,2,3,4\n"))
    with pytest.raises(ValueError, match="Line 2 ends in 'ok'"):
        io.read_matrix(write(CLEAN.replace("\n", ",ok\n")))
