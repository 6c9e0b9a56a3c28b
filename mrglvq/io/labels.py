"""Reading labels, and joining them to a matrix's objects."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity.ids import FileWarning, locate
from mrglvq.io import arrays, cells
from mrglvq.io.table import Table
from mrglvq.runtime.files import ENCODING, FilePath, naming

_OPTION = "--label-column"
_HEADING = re.compile(r"labels?|class(es)?|groups?|category|targets?|species|type", re.I)
_Row = tuple[int, list[str]]


def read_labels(
    path: FilePath,
    matrix: Table | None = None,
    *,
    column: str | None = None,
    encoding: str = ENCODING,
) -> Array:
    """Read one label per object from a list, a metadata table, or a .npy, .npz or .mat file.

    Parameters
    ----------
    path : str or Path
        Any suffix but those three means text.
    matrix : Table, optional
        From `read_matrix`. If both sides have ids, labels are joined by them: the table may
        have another order and extra rows. Otherwise they are taken in order, and counted.
    column : str, optional
        The column or variable with the labels, if there is more than one.

    Returns
    -------
    ndarray of shape (m,)
        Integers if every label is written as one, and otherwise text.
    """
    count, names = (None, None) if matrix is None else (len(matrix.values), matrix.row_ids)
    with naming(path) as file:
        if file.suffix.lower() in arrays.SUFFIXES:
            labels = _from_array(file, column, count)
        else:
            labels = _typed(_from_text(file, column, names, count, encoding))
        if count is not None and len(labels) != count:
            raise ValueError(f"It has {len(labels)} labels, but the matrix has {count} objects.")
        return labels


def _from_array(path: Path, name: str | None, count: int | None) -> Array:
    def suits(shape: arrays.Shape) -> bool:
        return arrays.is_vector(shape) and count in (None, math.prod(shape))

    values = np.array(arrays.read_array(path, name, [suits], "the labels", _OPTION))
    if values.dtype == object:  # A MATLAB cell array wraps each label in an array.
        values = np.array(
            [np.ravel(cell).tolist()[0] if np.size(cell) == 1 else None for cell in values.flat],
            object,
        )
    labels = checks.as_labels(values, "The list of labels")
    if labels.dtype.kind in "SU":
        return np.char.strip(np.char.decode(labels) if labels.dtype.kind == "S" else labels)
    return labels.astype(int) if labels.dtype.kind == "f" and not (labels % 1).any() else labels


def _warn(message: str) -> None:
    warnings.warn(message, FileWarning, stacklevel=4)


def _typed(texts: list[str]) -> Array:
    distinct = sorted(set(texts))
    if all(
        re.fullmatch(r"-?(0|[1-9]\d{0,14})([.,]0+)?|-?\d\.\d{6,}e\+\d\d", text) for text in distinct
    ):
        numbers = np.array([float(text.replace(",", ".")) for text in texts])
        if not (numbers % 1).any():
            return numbers.astype(int)
    spellings: dict[str, str] = {}
    for text in distinct:
        if (twin := spellings.setdefault(text.casefold(), text)) != text and len(text) > 2:
            raise ValueError(
                f"The labels {twin!r} and {text!r} differ only in letter case. Spell them alike if "
                "they are one class, and more differently if they are two."
            )
    if gaps := [text for text in distinct if text.lower() in ("na", "nan", "n/a", "#n/a", "null")]:
        _warn(f"The label {gaps[0]!r} is read as a class, not as missing.")
    return np.array(texts)


def _rows(path: Path, names: Sequence[str] | None, column: str | None, encoding: str) -> list[_Row]:
    """Cut the file with the delimiter that gives most lines the same number of cells."""
    with path.open(encoding=encoding) as file:
        lines = list(cells.filled_lines(file))
    if not lines:
        raise ValueError("It is empty.")
    for delimiter in cells.DELIMITERS:
        tail = [cells.split(line.text, delimiter) for line in lines[-50:]]
        if 2 * sum(len(row) > 1 for row in tail) <= len(tail):
            continue
        rows = [(line.number, cells.split(line.text, delimiter)) for line in lines]
        # Spaces also occur inside labels, so they cut only where that brings a name to light.
        wanted = {*(names or ()), column}
        if delimiter != " " or len(rows) == 1 or any(wanted.intersection(row) for _, row in rows):
            return rows
    return [(line.number, cells.split(line.text, "\t")[:1]) for line in lines]


def _cell(row: list[str], position: int) -> str:
    return row[position] if position < len(row) else ""


def _named_column(rows: list[_Row], column: str) -> tuple[int, list[_Row]]:
    """Return the position of the column with this heading, and the rows below that."""
    for spell in str, lambda text: text.lstrip("# ").casefold():
        for i, (number, row) in enumerate(rows[:50]):
            found = [k for k, cell in enumerate(row) if spell(cell) == spell(column)]
            if len(found) > 1:
                raise ValueError(f"Line {number} has {len(found)} columns named {column!r}.")
            below = Counter(len(row) for _, row in rows[i + 1 : i + 50])
            if found and below:
                # R's write.table gives the column of row names no heading.
                return found[0] + (below.most_common(1)[0][0] == len(row) + 1), rows[i + 1 :]
    raise ValueError(f"There is no column {column!r}. {_columns(rows)}")


def _columns(rows: list[_Row]) -> str:
    usual = Counter(len(cells.trimmed(row)) for _, row in rows).most_common(1)[0][0]
    heading = next(row for _, row in rows if len(cells.trimmed(row)) >= usual)
    return f"Its columns are {', '.join(map(repr, heading))}."


def _from_text(
    path: Path, column: str | None, names: Sequence[str] | None, count: int | None, encoding: str
) -> list[str]:
    everything = rows = _rows(path, names, column, encoding)
    if len(rows) == 1 and column is None:
        rows = [(rows[0][0], [cell]) for cell in cells.trimmed(rows[0][1])]
    position = None
    if column is not None:
        position, rows = _named_column(rows, column)
    known = set(names or ())
    rows = [(n, row) for n, row in rows if not _is_comment(row, known)]
    filled = Counter(k for _, row in rows for k, cell in enumerate(row) if cell)
    others = sorted(k for k, n in filled.items() if 2 * n > len(rows) and k != position)
    key = _id_column(rows, others, known) if len(others) + (position is not None) > 1 else None
    if position is None:
        if len(candidates := [k for k in others if k != key]) != 1:
            raise ValueError(
                f"Choose the column with the labels with {_OPTION}. {_columns(everything)}"
            )
        position = candidates[0]
    if names is not None and key is not None:
        rows = [rows[i] for i in locate(names, [_cell(row, key) for _, row in rows], "the table")]
    elif column is None:
        rows = _below_heading(rows, position, count)
    if names is None and count is not None and key is not None:
        keys = [_cell(row, key) for _, row in rows]
        if not any(keys == [str(first + i) for i in range(len(keys))] for first in (0, 1)):
            _warn("The matrix has no ids, so the labels are taken in order, not by their ids.")
    if blank := [number for number, row in rows if not _cell(row, position)]:
        raise ValueError(f"Line {blank[0]} has no label.")
    return [row[position] for _, row in rows]


def _is_comment(row: list[str], known: set[str]) -> bool:
    return row[0] not in known and re.match(r"#( |$|q2:)|#\S*\s", row[0]) is not None


def _id_column(rows: list[_Row], columns: list[int], known: set[str]) -> int | None:
    """Find the column with most of the matrix's ids; failing that, one with no repeats."""
    values = {k: [row[k] for _, row in rows if _cell(row, k)] for k in columns}
    hits = {k: len(known.intersection(values[k])) for k in columns}
    best = [k for k in columns if hits[k] == max(hits.values())]
    # R writes row numbers in front, which numbered ids match just as well.
    if (
        len(best) > 1
        and hits[best[0]]
        and values[best[0]][-len(known) :] != values[best[1]][-len(known) :]
    ):
        raise ValueError(
            f"Columns {best[0] + 1} and {best[1] + 1} both hold the matrix's ids; remove one."
        )
    if hits[best[0]]:
        return best[0]
    return next((k for k in columns if len(set(values[k])) == len(values[k])), None)


def _below_heading(rows: list[_Row], position: int, count: int | None) -> list[_Row]:
    """Drop a heading, and any title above it. Neither can be a label that occurs again."""
    texts = [_cell(row, position) for _, row in rows]
    tally = Counter(texts)
    numeric = all(map(cells.is_number, texts[len(texts) // 2 :]))
    leading = next((i for i, text in enumerate(texts) if text and tally[text] > 1), 1)
    for i in reversed(range(min(leading, 10))):
        is_extra = count is not None and len(texts) - i - 1 == count
        automatic = is_extra and (texts[i] in ("x", "y", "V1") or len(rows[i][1]) > 1)
        if _HEADING.fullmatch(texts[i]) or (numeric and not cells.is_number(texts[i])) or automatic:
            return rows[i + 1 :]
    if count is not None and 0 < (extra := len(texts) - count) <= max(leading, 1):
        raise ValueError(
            f"It has {len(texts)} labels, but the matrix has {count} objects. "
            f"If {texts[extra - 1]!r} is a heading, name it with {_OPTION}."
        )
    if not numeric and [text for text, n in tally.items() if n == 1] == texts[:1] and len(rows) > 3:
        _warn(f"{texts[0]!r} is read as a class of one. If it is a heading, a label is missing.")
    return rows
