"""Reading one label per object."""

import math
import re
from functools import partial

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.io import arrays, cells
from mrglvq.io.metadata import Cell, Wanted, read_column
from mrglvq.io.source import Source
from mrglvq.io.table import Objects, Table
from mrglvq.runtime.files import ENCODING, FilePath, naming

#: What programs write for a missing label, and QIIME's terms for one. "none" is often a class.
_MISSING = re.compile(
    r"|na|nan|n/a|#n/a|<na>|null|#[a-z/0]+[!?]|missing(: .*)?|not (applicable|collected|provided)",
    re.I,
)
#: 1.000 and 1,000 could be a thousand.
_WHOLE = re.compile(r"-?(0|[1-9]\d{0,14})([.,](0{1,2}|0{4,}))?|-?\d\.\d{6,}e\+\d\d")


def read_labels(
    path: FilePath,
    matrix: Table | Objects | None = None,
    *,
    column: str | None = None,
    id_column: str | None = None,
    sheet: str | None = None,
    missing: str = "refuse",
    encoding: str = ENCODING,
) -> Array:
    """Read one label per object from a list, a metadata table, or a .npy, .npz or .mat file.

    Parameters
    ----------
    path : str or Path
        The file, which may be compressed, a pipe or a spreadsheet.
    matrix : Table or Objects, optional
        The objects, as from `read_matrix`. If both sides have ids, labels are joined by them: the
        table may have another order and extra rows. Otherwise they are taken in order, and counted.
    column : str, optional
        The column or variable with the labels, if there is more than one.
    id_column : str, optional
        The column with the ids, if more than one could be.
    sheet : str, optional
        Which sheet of a spreadsheet.
    missing : {"refuse", "mask", "class"}
        What to do about an object with no row, a blank or "NA": raise an error; return a masked
        array; or take "NA" and the like for classes.
    encoding : str
        Of a text file.

    Returns
    -------
    ndarray of shape (m,)
        Integers if every label is written as one, and otherwise text.
    """
    labels = _read(path, matrix, column, id_column, sheet, missing, encoding)
    if len(known := np.ma.compressed(labels)) > 2 and len(np.unique(known)) == len(known):
        raise ValueError(
            f"{path}: All {len(known)} labels differ, starting with {checks.plain(known[0])!r}, so "
            "they seem to be or to include ids. Choose the column with --label-column."
        )
    return labels


def read_groups(
    path: FilePath,
    matrix: Table | Objects | None = None,
    *,
    column: str,
    id_column: str | None = None,
    sheet: str | None = None,
    missing: str = "refuse",
    encoding: str = ENCODING,
) -> Array:
    """Read each object's subject, for ``groups=``. Unlike labels, these may all differ.

    Parameters
    ----------
    path, matrix, column, id_column, sheet, missing, encoding
        As in `read_labels`.

    Returns
    -------
    ndarray of shape (m,)
    """
    return _read(path, matrix, column, id_column, sheet, missing, encoding)


def _read(
    path: FilePath,
    matrix: Table | Objects | None,
    column: str | None,
    id_column: str | None,
    sheet: str | None,
    missing: str,
    encoding: str,
) -> Array:
    checks.check_choice(missing, ("refuse", "mask", "class"), "missing")
    count, ids = (None, None) if matrix is None else (len(matrix.values), matrix.row_ids)
    with naming(path):
        source = Source.of(path)
        if source.kind in arrays.KINDS:
            values = _from_array(source, column, count)
            places = [f"Entry {k + 1}" for k in range(len(values))]
        else:
            choose = partial(cells.delimiter_of_table, names={*(ids or ()), column or "\t"})
            rows = cells.read_sheet(source, encoding, choose, sheet, "--label-sheet").rows
            found = read_column(rows, Wanted(column, id_column, ids, count, missing == "mask"))
            values, places = [cell.text for cell in found], [f"Line {cell.line}" for cell in found]
        if count is not None and len(values) != count:
            raise ValueError(f"It has {len(values)} labels, but the matrix has {count} objects.")
        return _labels(values, places, missing, is_typed=source.kind in arrays.KINDS)


def as_labels(found: list[Cell], missing: str) -> Array:
    """Return the labels in these cells."""
    places = [f"Line {cell.line}" for cell in found]
    return _labels([cell.text for cell in found], places, missing, is_typed=False)


def _from_array(source: Source, name: str | None, count: int | None) -> list[object]:
    def suits(shape: arrays.Shape) -> bool:
        return arrays.is_vector(shape) and count in (None, math.prod(shape))

    values = np.array(arrays.read_array(source, name, [suits], "the labels", "--label-column"))
    if not arrays.is_vector(values.shape):
        raise ValueError(f"It must hold one label per object, but has shape {values.shape}.")
    # A MATLAB cell array wraps each label in an array.
    items = [np.ravel(cell).tolist()[0] if np.size(cell) == 1 else "" for cell in values.flat]
    items = [item.decode() if isinstance(item, bytes) else item for item in items]
    return [item.strip() if isinstance(item, str) else item for item in items]


def _labels(
    values: list[object] | list[str], places: list[str], missing: str, is_typed: bool
) -> Array:
    """Refuse or mask the missing labels, and give the others their type."""
    absent = np.array(
        [
            value != value
            or value == ""
            or (missing != "class" and bool(_MISSING.fullmatch(str(value))))
            for value in values
        ]
    )
    if absent.all() or (absent.any() and missing != "mask"):
        k = absent.argmax()
        word = f", but {values[k]!r}. If that is a class, pass --unlabelled class" * bool(values[k])
        raise ValueError(
            f"{places[k]} has no label{word}. --unlabelled drop leaves out the {absent.sum()} such "
            "objects (missing= in Python)."
        )
    present = [value for value, is_absent in zip(values, absent, strict=True) if not is_absent]
    labels = _typed(checks.as_labels(np.array(present, object), "The list of labels"), is_typed)
    if missing != "mask":
        return labels
    return np.ma.masked_array(labels[np.maximum(np.cumsum(~absent) - 1, 0)], absent)


def _typed(labels: Array, is_typed: bool) -> Array:
    distinct = np.unique(labels).tolist()
    if labels.dtype.kind == "U" and not is_typed and all(map(_WHOLE.fullmatch, distinct)):
        numbers = np.char.replace(labels, ",", ".").astype(float)
        labels = labels if (numbers % 1).any() else numbers
    if labels.dtype.kind == "f" and not (labels % 1).any():
        return labels.astype(int)
    spellings: dict[str, str] = {}
    for text in distinct if labels.dtype.kind == "U" and not is_typed else ():
        if (twin := spellings.setdefault(text.casefold(), text)) != text and len(text) > 2:
            raise ValueError(
                f"The labels {twin!r} and {text!r} differ only in letter case. Spell them alike if "
                "they are one class, and more differently if they are two."
            )
    return labels
