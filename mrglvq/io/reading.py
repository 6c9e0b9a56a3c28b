"""One way to read a sheet as a matrix, and choosing the only one that fits."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.io.cells import Row
from mrglvq.io.numbers import Numbers
from mrglvq.io.triangles import blank_matrix


class Hints(NamedTuple):
    """What the user has said about a file. See `mrglvq.io.read_matrix`."""

    square: bool = True
    header: bool | None = None
    ids: bool | None = None
    known_ids: frozenset[str] = frozenset()
    decimal: str | None = None
    ragged: bool = False


class Reading(NamedTuple):
    """Where each cell of a sheet goes.

    Attributes
    ----------
    rows : list of Row
        Only the numbers.
    places : list of (int, int), or (ndarray, ndarray)
        The row and column of each row's first number, or of each number in a list of pairs.
    shape : tuple
        That of the matrix, or of a condensed vector.
    doubt : str
        If the file alone cannot show that this reading is right, what to ask the user.
    """

    rows: list[Row]
    places: list[tuple[int, int]] | tuple[Array, Array]
    shape: tuple[int, ...]
    row_ids: list[str] | None = None
    column_ids: list[str] | None = None
    doubt: str = ""

    def values(self, numbers: Numbers) -> Array:
        """Return the matrix or vector, with NaN where the file has no number."""
        if len(self.shape) == 1:
            return np.concatenate([numbers.of_row(row) for row in self.rows])
        matrix = blank_matrix(self.shape[0], self.shape[1])
        if isinstance(self.places, tuple):
            matrix[self.places] = [numbers.of_cell(row.text, row.line) for row in self.rows]
            return matrix
        for row, (i, j) in zip(self.rows, self.places, strict=True):
            values = numbers.of_row(row)
            matrix[i, j : j + len(values)] = values
        return matrix

    def describe(self, i: int, j: int) -> str:
        """Say where entry `i`, `j` belongs, in the file's own terms."""
        ids, header = self.row_ids or self.column_ids, self.column_ids or self.row_ids
        names = f"row {i + 1} and column {j + 1}"
        if ids and header and (len(ids), len(header)) == self.shape:
            names = f"{ids[i]!r} and {header[j]!r}"
        elif self.row_ids:
            names = f"{self.row_ids[i]!r} and column {j + 1}"
        if isinstance(self.places, tuple) or len(self.shape) == 1:
            return names
        lines = [
            row.line for row, place in zip(self.rows, self.places, strict=True) if place[0] == i
        ]
        return f"{names} (line {lines[0]})" if lines else names


class MisfitError(ValueError):
    """A layout does not account for every cell."""


def is_diagonal(cells: Sequence[str], rows: list[Row]) -> bool:
    """Say whether these cells could be the diagonal: all 0, or all the largest value."""
    if len(set(cells)) > 1 and any(cell.strip("-0.,eE+") for cell in cells):
        return False
    if not cells[0].strip("-0.,eE+") or cells[0].lower() in ("na", "nan"):
        return True
    others = {cell for row in rows[:30] + rows[-30:] for cell in row.cells(30)} - {cells[0], ""}
    with contextlib.suppress(ValueError):
        top, *values = (float(cell.replace(",", ".")) for cell in [cells[0], *others])
        return len(cells) > 2 and bool(values) and top > max(values)
    return False


def the_one(layouts: Iterable[Callable[[], Reading]]) -> Reading:
    """Return the only reading that fits. The likeliest layout comes first, for its error."""
    fitting: list[Reading] = []
    errors = []
    for layout in layouts:
        try:
            reading = layout()
        except MisfitError as error:
            errors.append(error)
        else:
            if not any(
                reading[2:] == other[2:] and reading.rows == other.rows for other in fitting
            ):
                fitting.append(reading)
    if not fitting:
        raise errors[0] if errors else ValueError("It holds no rows of numbers.")
    if doubts := [reading.doubt for reading in fitting if reading.doubt]:
        raise ValueError(doubts[0])
    if len(fitting) > 1:
        ways = (
            f"{r.shape} with {f'the first id {r.row_ids[0]!r}' if r.row_ids else 'no ids'}"
            for r in fitting
        )
        raise ValueError(
            f"It can be read in more than one way: {'; or '.join(ways)}. Settle it with --ids or "
            "--no-ids, and --header or --no-header (ids= and header= in Python)."
        )
    return fitting[0]
