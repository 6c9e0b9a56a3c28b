"""Reading tables of features, counts or series, by the rules of the matrix reader."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity.ids import check_distinct
from mrglvq.io import arrays, cells, grid, text
from mrglvq.io.columns import labelled, without_columns
from mrglvq.io.matrices import check_filled, read_values
from mrglvq.io.metadata import Cell
from mrglvq.io.numbers import Numbers
from mrglvq.io.reading import Hints, Reading, the_one
from mrglvq.io.source import Source
from mrglvq.io.table import Objects
from mrglvq.runtime.files import ENCODING, FilePath, naming


def read_features(
    path: FilePath,
    *,
    metadata: FilePath | None = None,
    features: Iterable[object] | None = None,
    samples: str | None = None,
    **options: Any,
) -> Objects:
    """Read a table of features or counts, or a .npy, .npz or .mat file.

    Samples are taken to be rows, unless the ids in `metadata` or the `features` say otherwise.
    The taxonomy column of QIIME, and mothur's columns before the counts, are left out.

    Parameters
    ----------
    path : str or Path
        The file, which may be compressed, a pipe or a spreadsheet.
    metadata : str or Path, optional
        A table that names the samples, such as that of the labels.
    features : list, optional
        For new samples, the names of the features in training.
    samples : {"rows", "columns"}, optional
        Settles it by hand.
    **options
        As in `read_series`.

    Returns
    -------
    Objects
    """
    checks.check_choice(samples or "rows", ("rows", "columns"), "samples")
    known = frozenset(map(str, () if features is None else features))
    with naming(path):
        objects, reading = _read(Source.of(path), Hints(False, known_ids=known), **options)
        if reading is not None:
            check_filled(objects.values, reading)
        rows, header = objects.row_ids or [], objects.column_ids or []
    if samples is None and metadata is not None and header:
        known, rows, header = _cells_in(metadata, {*rows, *header}, options), header, rows
    with naming(path):
        if samples == "columns" or (samples is None and _lies_along(rows, header, known)):
            if objects.labels is not None:
                raise ValueError("With samples in columns, the labels need a file of their own.")
            form = objects.form | {"samples": "columns"}
            objects = Objects(objects.values.T, objects.column_ids, objects.row_ids, form)
        check_distinct(objects.row_ids or (), "the samples")
        check_distinct(objects.column_ids or (), "the features")
    return objects


def read_series(path: FilePath, **options: Any) -> Objects:
    """Read a series per row, of which shorter ones end in blank cells or NaN.

    A .npy, .npz or .mat file may also have the shape (series, time, channels).

    Parameters
    ----------
    path : str or Path
        The file, which may be compressed, a pipe or a spreadsheet.
    **options
        ``label_column``, ``group_column`` and ``id_column`` take a heading or a number from 1;
        the UCR archive has ``label_column=1``. ``missing`` is as in `read_labels`, and
        ``variable``, ``header``, ``ids``, ``decimal`` and ``encoding`` as in `read_matrix`. With
        ``classes``, a model's, the label and group columns are left out only if they are there.

    Returns
    -------
    Objects
    """
    with naming(path):
        objects, reading = _read(Source.of(path), Hints(False, ragged=True), **options)
        if reading is not None:
            is_gap = np.isnan(objects.values)
            is_padding = np.logical_and.accumulate(is_gap[:, ::-1], axis=1)[:, ::-1]
            is_padding[:, 0] = False
            check_filled(np.where(is_padding, 0, objects.values), reading)
        check_distinct(objects.row_ids or (), "the series")
        if options.get("ids") is None and "label" not in objects.form:
            _check_no_labels_in_front(objects.values)
    return objects._replace(column_ids=None)


def _check_no_labels_in_front(values: Array) -> None:
    if values.ndim != 2 or values.shape[1] < 3:
        return
    is_whole = values[:, :4] % 1 == 0
    if is_whole[:, 0].all() and values[:, 0].any() and is_whole[:, 1:].mean() < 0.2:
        raise ValueError(
            "The first numbers are whole, unlike the rest. If they are labels, pass "
            "--label-column 1; if they are data, --no-ids (label_column= and ids= in Python)."
        )


def _cells_in(path: FilePath, names: set[str], options: Mapping[str, Any]) -> frozenset[str]:
    with naming(path):
        if (source := Source.of(path)).kind in arrays.KINDS:
            return frozenset()
        choose = partial(cells.delimiter_of_table, names=names)
        encoding, title = options.get("encoding", ENCODING), options.get("label_sheet")
        rows = cells.read_sheet(source, encoding, choose, title, "--label-sheet").rows
    return frozenset(cell for row in rows for cell in row.cells())


def _lies_along(one: list[str], other: list[str], known: frozenset[str]) -> bool:
    """Say whether the `known` names are those of `one` axis, and not of the other."""
    folded = {name.casefold() for name in known}  # So that an error can name the letter case.
    shares = [
        len(folded.intersection(map(str.casefold, axis))) / max(len(axis), 1)
        for axis in (one, other)
    ]
    if 2 * min(shares) > max(shares):
        raise ValueError(
            "The ids fit both its rows and its columns. Say where the samples are, with --samples "
            "(samples= in Python)."
        )
    return shares[0] > shares[1]


def _read(
    source: Source,
    hints: Hints,
    *,
    label_column: str | int | None = None,
    group_column: str | int | None = None,
    id_column: str | int | None = None,
    classes: Iterable[object] | None = None,
    missing: str = "refuse",
    variable: str | None = None,
    label_sheet: str | None = None,
    encoding: str = ENCODING,
    **layout: Any,
) -> tuple[Objects, Reading | None]:
    hints = hints._replace(**layout)
    columns = {"label": label_column, "group": group_column, "id": id_column}
    wanted = {role: str(name) for role, name in columns.items() if name is not None}
    if source.kind in arrays.KINDS:
        if wanted and classes is None:
            raise ValueError("A file of arrays has no columns of labels; give these as LABELS.")
        values = read_values(source, hints, variable, encoding)[0]
        return Objects(np.atleast_2d(values), None, None, {"file": "array"}), None
    choose = partial(cells.delimiter_of_numbers, decimal=hints.decimal)
    sheet = text.without_margins(cells.read_sheet(source, encoding, choose, variable))
    number, body = wanted.get("label", ""), sheet.rows[len(sheet.rows) > 1 :]
    if classes is not None and number.isdecimal() and not _holds(body, int(number) - 1, classes):
        wanted = {role: name for role, name in wanted.items() if not name.isdecimal()}
    sheet, taken = without_columns(sheet, wanted, optional=classes is not None)
    reading = the_one(grid.layouts(sheet := text.tidied(sheet), hints))
    if hints.header is None:
        _check_no_data_above([row for row in sheet.rows if row.line < reading.rows[0].line], hints)
    values = reading.values(Numbers(reading.rows, hints.decimal, is_typed=not sheet.delimiter))
    form = {"file": "table"} | {role: wanted[role] for role in taken}
    found = {
        role: [Cell(row.line, column[row.line]) for row in reading.rows]
        for role, column in taken.items()
    }
    objects = Objects(values, reading.row_ids, reading.column_ids, form)
    return labelled(objects, found if classes is None else {}, missing), reading


def _check_no_data_above(rows: list[cells.Row], hints: Hints) -> None:
    """Refuse a header or title that could be a first object with a bad cell."""
    for row in rows:
        numbers = list(filter(cells.is_number, row.cells()))
        counts = [int(cell) for cell in numbers if cell.isdecimal()]
        is_odd = len(counts) < len(numbers) or (hints.ragged and counts != sorted(set(counts)))
        if is_odd and not cells.ID_HEADING.fullmatch(row.first):
            raise ValueError(
                f"Line {row.line} could be a header, or an object with a cell that is no number. "
                "Mend the cell, or pass --header (header= in Python)."
            )


def _holds(rows: list[cells.Row], position: int, classes: Iterable[object]) -> bool:
    """Say whether a column holds nothing but these classes, in any spelling of a number."""

    def key(cell: str) -> object:
        return float(cell.replace(",", ".")) if cells.is_number(cell) else cell

    found = {key(row.cells(position + 1)[-1]) for row in rows}
    return found <= {key(str(label)) for label in classes}
