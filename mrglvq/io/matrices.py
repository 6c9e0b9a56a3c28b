"""Reading a matrix from any supported file."""

import math
from collections.abc import Iterable
from functools import partial

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity.ids import check_distinct, locate
from mrglvq.dissimilarity.similarity import subtracted
from mrglvq.io import arrays, cells, text, triangles
from mrglvq.io.arrays import Shape, is_vector
from mrglvq.io.reading import Hints, Reading
from mrglvq.io.source import Source
from mrglvq.io.table import Table
from mrglvq.runtime.files import ENCODING, FilePath, naming
from mrglvq.runtime.threads import row_blocks


def read_matrix(
    path: FilePath,
    *,
    square: bool = True,
    similarity: bool = False,
    maximum: float | None = None,
    variable: str | None = None,
    header: bool | None = None,
    ids: bool | None = None,
    decimal: str | None = None,
    condensed: str | None = None,
    known_ids: Iterable[object] = (),
    encoding: str = ENCODING,
) -> Table:
    """Read dissimilarities from text, a spreadsheet, or a .npy, .npz, .mat or .qza file.

    The file may hold the whole matrix, one triangle, a condensed vector or a list of pairs. Where
    it could be read in two ways, the error names the option that settles it.

    Parameters
    ----------
    path : str or Path
        The file, which may be compressed or a pipe.
    square : bool
        False for new objects against training objects. Nothing is then mirrored, and a single
        row or column is one object.
    similarity : bool
        Convert from similarities, by subtracting them from `maximum` or their own largest.
    maximum : float, optional
        New objects need the training table's, so that both are on one scale.
    variable : str, optional
        Which variable of a .npz or .mat file, or which sheet of a spreadsheet.
    header, ids : bool, optional
        Whether the first row, and the first column, hold ids.
    decimal : {".", ","}, optional
        The decimal mark. The other may then stand between thousands.
    condensed : {"upper", "lower"}, optional
        Which triangle a condensed vector lists, row by row. ``pdist`` gives the upper.
    known_ids : list, optional
        For new objects, the prototypes' ids. They tell a header of numbers from an object, and
        which side of a pair is the new one.
    encoding : str
        Of a text file.

    Returns
    -------
    Table
    """
    if similarity and not square and maximum is None:
        raise ValueError("To convert new objects, pass the training table's maximum as maximum=.")
    checks.check_choice(decimal or ".", (".", ","), "decimal")
    checks.check_choice(condensed or "upper", ("upper", "lower"), "condensed")
    hints = Hints(square, header, ids, frozenset(map(str, known_ids)), decimal)
    with naming(path):
        values, reading = read_values(Source.of(path), hints, variable, encoding)
        if square:
            table = _square_table(values, reading, condensed)
        else:
            table = _new_objects(values, reading, hints)
        if similarity:
            values, maximum = subtracted(table.values, maximum, "It")
            table = table._replace(values=values, maximum=maximum)
        return table


def read_values(
    source: Source, hints: Hints, variable: str | None, encoding: str
) -> tuple[Array, Reading | None]:
    """Return a file's numbers as they stand, and for a table of cells, how it was read."""
    if source.kind not in arrays.KINDS:
        choose = partial(cells.delimiter_of_numbers, decimal=hints.decimal)
        sheet = cells.read_sheet(source, encoding, choose, variable)
        return text.read_values(sheet, hints)
    if any(option is not None for option in (hints.header, hints.ids, hints.decimal)):
        raise ValueError("--header, --ids and --decimal apply to text files only.")
    suits = [_is_square, _is_condensed] if hints.square else [_is_matrix, is_vector]
    values = arrays.read_array(source, variable, suits, "the matrix", "--variable")
    return checks.as_numbers(values, "It"), None


def _is_matrix(shape: Shape) -> bool:
    return len(shape) > 1 and min(shape) > 1


def _is_square(shape: Shape) -> bool:
    return len(shape) == 2 and shape[0] == shape[1] > 1


def _is_condensed(shape: Shape) -> bool:
    return is_vector(shape) and triangles.condensed_size(math.prod(shape)) is not None


def check_filled(values: Array, reading: Reading, lower_first: bool = False) -> None:
    """Name the first entry that is not a finite number. A triangle's lies in its own half."""
    for rows in row_blocks(*values.shape):
        if not (finite := np.isfinite(values[rows])).all():
            i, j = np.argwhere(~finite)[0].tolist()
            i += rows.start
            place = (j, i) if lower_first and i < j else (i, j)
            raise ValueError(
                f"There is no finite number for {reading.describe(*place)}; every entry is needed."
            )


def _square_table(values: Array, reading: Reading | None, condensed: str | None) -> Table:
    if values.ndim == 1 or is_vector(values.shape):
        values = triangles.unfolded(values.ravel(), condensed)
    if len(values := checks.as_square(values, "The matrix")) < 2:
        raise ValueError("It holds only one object.")
    is_lower = reading is not None and checks.lacks_upper_half(values, np.isnan)
    values = triangles.completed(values)
    if reading is None:
        return Table(values)
    check_filled(values, reading, is_lower)
    names, order = _object_ids(reading.row_ids, reading.column_ids)
    values = values if order is None else values.take(order, axis=1)
    if values.min() == -1 and not values.diagonal().any() and set(values[values < 0]) == {-1}:
        i, j = np.argwhere(values < 0)[0].tolist()
        raise ValueError(
            f"The entry for {reading.describe(i, j)} is -1, which PHYLIP writes for a distance "
            "too large to estimate. Put a large number in its place."
        )
    return Table(values, names, names)


def _object_ids(
    rows: list[str] | None, header: list[str] | None
) -> tuple[list[str] | None, Array | None]:
    """Return the objects' ids and, if the header has them in another order, their columns."""
    if rows and header and set(rows) != set(header):
        # Programs number an axis that has no names: R with 1, 2, ... down and V1, V2, ... across.
        header = None if text.is_numbering(header, "VX") else header
        rows = None if text.is_numbering(rows) and not set(rows) & set(header or ()) else rows
    if names := rows or header:
        check_distinct(names, "the matrix")
    if not (rows and header) or rows == header:
        return names, None
    folded = [name.casefold() for name in header]
    respelt = [name.casefold() for name in rows], [_as_r_name(name).casefold() for name in rows]
    if folded in respelt and set(header) != set(rows):
        return rows, None
    return rows, locate(rows, header, "the header")


def _as_r_name(name: str) -> str:
    """Return what R's ``read.csv`` makes of a column name."""
    name = "".join(char if char.isalnum() or char in "._" else "." for char in name)
    return name if name[0].isalpha() else f"X{name}"


def _new_objects(values: Array, reading: Reading | None, hints: Hints) -> Table:
    if reading is None:
        return Table(
            checks.as_matrix(values.reshape(1, -1) if is_vector(values.shape) else values, "It")
        )
    check_filled(values, reading)
    rows, header = reading.row_ids, reading.column_ids
    if values.shape[1] == 1:  # One new object, written as a column.
        return Table(values.T, header, rows)
    if (
        header
        and header[0] == "V1"
        and text.is_numbering(header, "V")
        and "V1" not in hints.known_ids
    ):
        header = header if hints.known_ids & set(header) else None
    if (
        header is None
        and rows
        and len(rows) == values.shape[1]
        and set() < hints.known_ids <= set(rows)
    ):
        header = rows  # As in a PHYLIP file.
    return Table(values, rows, header)
