"""Placing rows of numbers by their lengths: a rectangle, a square, a triangle or a list."""

from collections import Counter

import numpy as np

from mrglvq.io.cells import GAPS, Row
from mrglvq.io.reading import MisfitError, Reading, is_diagonal

type _Names = list[str] | None


def _usual_width(rows: list[Row], widths: list[int]) -> int:
    """Return the width of most rows, and refuse a row that is wider."""
    counts = Counter(widths)
    usual = max(counts, key=lambda width: (counts[width], width))
    for row, width in zip(rows, widths, strict=True):
        if width > usual:
            raise MisfitError(f"Line {row.line} has {width} numbers, but most have {usual}.")
    return usual


def _header(names: _Names, has_ids: bool, width: int) -> _Names:
    """Return the header without its corner."""
    if names is not None and has_ids and len(names) == width + 1:
        names = names[1:]
    if names is not None and (len(names) != width or not all(names)):
        raise MisfitError(
            f"The header has {sum(map(bool, names))} names, but the numbers are for {width}. "
            "If it is a title, pass --no-header."
        )
    return names


def rectangle(rows: list[Row], ids: _Names, names: _Names) -> Reading:
    """Take every row as it is."""
    width = _usual_width(rows, [row.width for row in rows])
    places = [(i, 0) for i in range(len(rows))]
    return Reading(rows, places, (len(rows), width), ids, _header(names, ids is not None, width))


def square(rows: list[Row], ids: _Names, names: _Names) -> Reading:
    """Take the rows as a square matrix, one of its triangles, or a condensed vector."""
    widths, n = [row.width for row in rows], len(rows)
    if ids is None and (n == 1 or set(widths) == {1}):
        if names is not None and (len(names) > 1 or widths[0] > 1):
            raise MisfitError("It has a header, and only one row or column of numbers.")
        return Reading(rows, [], (sum(widths),))
    steps, top, size = set(np.diff(widths).tolist()), 0, n
    if steps == {1} and widths[0] == 1:
        if ids and names and names[-n:][1:] == ids[:-1] and names[-n] not in ids:
            ids = names = [names[-n], *ids]  # R prints no first row and no last column.
        ends = [row.text.rpartition("\t")[2] for row in rows]
        size = _triangle_size(ends, rows, ids, names)
        top = size - n
    places = [(top + i, 0) for i in range(n)]
    if steps == {-1} and widths[-1] <= 1:
        size = _triangle_size([row.first for row in rows], rows, ids, names) if widths[-1] else n
        places = [(i, size - width) for i, width in enumerate(widths)]
    elif steps != {1} or widths[0] > 1:
        size = _full_size(rows, widths, ids)
    return Reading(rows, places, (size, size), ids, _header(names, ids is not None, size))


def _full_size(rows: list[Row], widths: list[int], ids: _Names) -> int:
    """Return the size of a matrix whose rows are whole, except perhaps the last."""
    n, size = len(rows), _usual_width(rows, widths)
    # An upper triangle without its diagonal may have lost its last, empty row.
    is_upper = size == n + 1 and not ids and all(c.lower() in GAPS for c in rows[-1].cells()[:n])
    if size != n and not is_upper:
        hint = " If it is one column with decimal commas, pass --decimal ,." * (size == 2)
        raise MisfitError(
            f"The matrix must be square, but it has {n} rows and {size} columns.{hint}"
        )
    for row, width in zip(rows[:-1], widths, strict=False):
        if width < size:
            raise MisfitError(f"Line {row.line} has {width} numbers, but most have {size}.")
    return size


def _triangle_size(edge: list[str], rows: list[Row], ids: _Names, names: _Names) -> int:
    """Return the size of a triangle whose `edge` is the diagonal, or lies beside it."""
    n = len(rows)
    if (n > 2 and is_diagonal(edge, rows)) or (names is not None and len(ids or names) == n):
        return n
    if names is not None and len(ids or names) == n + 1:
        return n + 1
    if is_diagonal(edge, rows):
        return n
    if ids is not None:
        raise MisfitError(
            f"The {n} ids have a triangle for {n + 1} objects, or one with an uneven diagonal. "
            "Add the missing id on a line of its own, or a header."
        )
    return n + 1
