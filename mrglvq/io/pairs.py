"""The layout of a list of pairs: two ids and their dissimilarity on each line."""

import numpy as np

from mrglvq.io.cells import Row, is_number, is_text
from mrglvq.io.reading import Hints, MisfitError, Reading

#: mothur writes three columns. Mash and FastANI write two more, which are no dissimilarities.
_WIDTHS = 3, 5


def body_of(rows: list[Row]) -> list[Row]:
    """Return the rows below any title and header if they could be pairs, and else none."""
    if not rows or rows[-1].width not in _WIDTHS:
        return []
    top = next(
        (i for i, row in enumerate(rows[:20]) if not is_text([*row.cells(3), "x", "x"][2])), 0
    )
    some = [row.cells(3) for row in rows[top : top + 50]]
    seconds = [cells[1] for cells in some if len(cells) > 1]
    drops_data = any(is_number(row.first) and row.width > 1 for row in rows[:top])
    if drops_data or len(some) < 2 or not all(is_text(c) or c.isdecimal() for c in seconds):
        return []
    is_listed = rows[-1].width == 3 or "/" in rows[-1].cells()[-1]
    is_numbered = is_listed and len(some) > 2 and all(c[0].isdecimal() for c in some)
    return rows[top:] if is_numbered or has_names(rows[top:]) else []


def has_names(body: list[Row]) -> bool:
    """Say whether the second cells are words, which no matrix has there."""
    return any(is_text(row.rest.first) for row in body[:50])


def read(body: list[Row], hints: Hints) -> Reading:
    """Place each pair. In a square matrix, one that is listed one way only also goes the other."""
    table, width = [tuple(row.cells()) for row in body], body[-1].width
    for row, cells in zip(body, table, strict=True):
        if len(cells) != width or not (cells[0] and cells[1]):
            raise MisfitError(f"Line {row.line} is not two ids and a number, as the others are.")
    down, across = [cells[0] for cells in table], [cells[1] for cells in table]
    if hints.known_ids and hints.known_ids <= set(down) and not hints.known_ids <= set(across):
        down, across = across, down  # mash dist lists the reference first.
    if not hints.known_ids <= set(across):
        raise MisfitError(
            "It lists pairs, and neither column has all of the prototypes' ids: "
            f"{min(hints.known_ids - set(across))!r} is missing. Pairs need a model with ids."
        )
    row_ids, column_ids = list(dict.fromkeys(down)), list(dict.fromkeys(across))
    if hints.square:
        # A lower triangle by rows names its first object in the second column.
        both = zip(
            *((across, down) if down[0] in across and across[0] not in down else (down, across)),
            strict=True,
        )
        row_ids = column_ids = list(dict.fromkeys(name for pair in both for name in pair))
    i, j = (
        np.array(list(map({name: k for k, name in enumerate(ids)}.get, names)), np.int64)
        for ids, names in ((row_ids, down), (column_ids, across))
    )
    rows = [Row(row.line, cells[2]) for row, cells in zip(body, table, strict=True)]
    keys = i * len(column_ids) + j
    order = np.argsort(keys, kind="stable")
    for place in np.flatnonzero(np.diff(keys[order]) == 0).tolist():
        one, other = order[place : place + 2]
        if rows[one].text != rows[other].text:
            raise MisfitError(
                f"Lines {rows[one].line} and {rows[other].line} give different numbers for "
                f"{down[one]!r} and {across[one]!r}."
            )
    _check_complete(i, j, row_ids, column_ids, hints.square)
    return Reading(rows, (i, j), (len(row_ids), len(column_ids)), row_ids, column_ids)


def _check_complete(
    i: np.ndarray, j: np.ndarray, row_ids: list[str], column_ids: list[str], square: bool
) -> None:
    """Name a missing pair, without building a matrix that the list could never fill."""
    if square:
        i, j = (np.concatenate([a, b, np.arange(len(row_ids))]) for a, b in ((i, j), (j, i)))
    listed = np.unique(i * len(column_ids) + j)
    if len(listed) < len(row_ids) * len(column_ids):
        first = np.append(listed != np.arange(len(listed)), True).argmax()
        row, column = divmod(int(first), len(column_ids))
        raise MisfitError(
            f"The pair {row_ids[row]!r} and {column_ids[column]!r} is missing, and every pair is "
            "needed. Was the list written with a cutoff?"
        )
