"""Reading a matrix from any supported file."""

import math

from mrglvq import checks
from mrglvq.dissimilarity import ids as id_rules
from mrglvq.dissimilarity.similarity import subtracted
from mrglvq.io import arrays
from mrglvq.io.arrays import Shape, is_vector
from mrglvq.io.layout import read_text
from mrglvq.io.table import Table, completed, condensed_size, unfolded
from mrglvq.runtime.files import ENCODING, FilePath, naming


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
    encoding: str = ENCODING,
) -> Table:
    """Read dissimilarities from a .npy, .npz or .mat file, or from CSV, TSV or PHYLIP text.

    The file may hold the whole matrix, one triangle, or a condensed vector. Where it could be
    read in two ways, the error names the option that settles it.

    Parameters
    ----------
    path : str or Path
        Any suffix but the three above means text.
    square : bool
        False for new objects against training objects; a single row is then one object.
    similarity : bool
        Convert from similarities, by subtracting them from `maximum` or their own largest.
    maximum : float, optional
        New objects need the training table's, so that both are on one scale.
    variable : str, optional
        Which variable of a .npz or .mat file.
    header, ids : bool, optional
        Whether the first row, and the first column, hold ids.
    decimal : {".", ","}, optional
        The decimal mark. The other may then stand between thousands.
    encoding : str
        Of a text file.
    """
    if similarity and not square and maximum is None:
        raise ValueError("To convert new objects, pass the training table's maximum as maximum=.")
    if decimal is not None:
        checks.check_choice(decimal, (".", ","), "decimal")
    with naming(path) as file:
        if file.suffix.lower() in arrays.SUFFIXES:
            if any(option is not None for option in (header, ids, decimal)):
                raise ValueError("--header, --ids and --decimal apply to text files only.")
            suits = [_is_square, _is_condensed] if square else [_is_matrix, is_vector]
            values = arrays.read_array(file, variable, suits, "the matrix", "--variable")
            table = Table(_as_matrix(checks.as_numbers(values, "It"), square, False))
        elif variable is not None:
            raise ValueError("--variable applies to .npz and .mat files only.")
        else:
            table = read_text(file, square, False, header, ids, decimal, encoding)
        table = _squared_up(table) if square else table
        return _converted(table, maximum) if similarity else table


def _is_matrix(shape: Shape) -> bool:
    return len(shape) == 2 and min(shape) > 1


def _is_square(shape: Shape) -> bool:
    return _is_matrix(shape) and shape[0] == shape[1]


def _is_condensed(shape: Shape) -> bool:
    return (
        is_vector(shape) and math.prod(shape) > 1 and condensed_size(math.prod(shape)) is not None
    )


def _as_matrix(values: checks.Array, square: bool, similarity: bool) -> checks.Array:
    if is_vector(values.shape):
        values = unfolded(values.ravel()) if square else values.reshape(1, -1)
    return completed(checks.as_matrix(values, "It"), similarity)


def _squared_up(table: Table) -> Table:
    """Give rows and columns the same ids, in the rows' order."""
    values = checks.as_square(table.values, "The matrix")
    names = table.row_ids or table.column_ids
    if names is None:
        return table
    id_rules.check_distinct(names, "the matrix")
    if table.column_ids not in (None, names):
        assert table.column_ids is not None
        header = [name.casefold() for name in table.column_ids]
        respelt = [name.casefold() for name in names], [_as_r_name(n).casefold() for n in names]
        if header not in respelt or set(table.column_ids) == set(names):
            values = values.take(id_rules.locate(names, table.column_ids, "the header"), axis=1)
    return Table(values, names, names)


def _as_r_name(name: str) -> str:
    """Return what R's ``read.csv`` makes of a column name."""
    name = "".join(char if char.isalnum() or char in "._" else "." for char in name)
    return name if name[0].isalpha() else f"X{name}"


def _converted(table: Table, maximum: float | None) -> Table:
    values, maximum = subtracted(table.values, maximum, "It")
    return table._replace(values=values, maximum=maximum)
