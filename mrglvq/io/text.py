"""From a sheet of cells to a matrix, by the one layout that accounts for all of them."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from mrglvq.checks import Array
from mrglvq.io import grid, pairs, phylip
from mrglvq.io.cells import Row, Sheet, is_text
from mrglvq.io.numbers import Numbers
from mrglvq.io.reading import Hints, Reading, the_one


def _is_comment(row: Row, is_spaced: bool) -> bool:
    """Say whether a row that starts with # is neither data nor a header such as #SampleID's."""
    if not row.text.startswith("#") or (grid.is_data(row) and not (is_spaced and row.first == "#")):
        return False
    return row.width == 1 or row.first == "#" or row.first.startswith("# ")


def without_margins(sheet: Sheet) -> Sheet:
    """Drop comments, and a spreadsheet's empty margin."""
    if sheet.rows and sheet.rows[0].text.lower().startswith("#mega"):
        raise ValueError("MEGA's own format is not read. Export the matrix from MEGA as CSV.")
    if broken := next((row for row in sheet.rows if "\n" in row.text), None):
        raise ValueError(f"A quoted cell that ends on line {broken.line} runs over several lines.")
    rows = [row for row in sheet.rows if not _is_comment(row, sheet.delimiter == " ")]
    blanks = [len(head := row.text[:50]) - len(head.lstrip("\t")) for row in rows]
    lower = blanks[len(rows) // 2 :]
    # An upper triangle also starts with blanks, but with more in each row.
    if len(set(lower)) == 1 and lower[0] and (len(lower) > 1 or min(blanks) == lower[0]):
        rows = [Row(row.line, row.text.removeprefix("\t" * lower[0])) for row in rows]
    return sheet._replace(rows=rows)


def tidied(sheet: Sheet) -> Sheet:
    """Put the ids first, without the counter that Clustal puts before them."""
    rows = sheet.rows
    if rows and all(row.first == f"{i}:" for i, row in enumerate(rows, start=1)):
        rows = [row.rest for row in rows]
    return sheet._replace(rows=rows if sheet.delimiter == " " else _ids_in_front(rows))


def _ids_in_front(rows: list[Row]) -> list[Row]:
    """Move the only column of text to the front, if it stands behind numbers."""
    places = [k for k, cell in enumerate(rows[-1].cells() if rows else []) if is_text(cell)]
    if len(places) != 1 or not (k := places[0]) or len(rows) < 3:
        return rows
    if len({row.first for row in rows}) < len(rows) and k == 1 and rows[-1].width == 3:
        return rows  # These are pairs.
    table = [row.cells() for row in rows]
    names = [cells[k] for cells in table[1:] if len(cells) > k and is_text(cells[k])]
    if len(set(names)) < len(rows) - 1 or len(table[0]) <= k:
        return rows
    moved = ([cells[k], *cells[:k], *cells[k + 1 :]] for cells in table)
    return [Row(row.line, "\t".join(cells)) for row, cells in zip(rows, moved, strict=True)]


def _layouts(sheet: Sheet, hints: Hints) -> list[Callable[[], Reading]]:
    listed = pairs.body_of(sheet.rows) if hints.ids is not False else []
    count = phylip.count_line(sheet.rows) if hints.ids is not False else None
    if count is not None and is_text(sheet.rows[count + 1].first):
        return list(phylip.layouts(sheet, count, hints))
    if listed and pairs.has_names(listed):
        return [partial(pairs.read, listed, hints)]
    counted = [] if count is None else list(phylip.layouts(sheet, count, hints))
    return [
        *grid.layouts(sheet, hints),
        *counted,
        *[partial(pairs.read, listed, hints)] * bool(listed),
    ]


def read_values(sheet: Sheet, hints: Hints) -> tuple[Array, Reading]:
    """Return the matrix or condensed vector, with NaN for gaps, and how it was read."""
    reading = the_one(_layouts(tidied(without_margins(sheet)), hints))
    sheet.rows.clear()  # The reading has its own copy of the numbers.
    values = reading.values(Numbers(reading.rows, hints.decimal, is_typed=not sheet.delimiter))
    if hints.square and isinstance(reading.places, tuple):
        i, j = reading.places
        is_listed = np.zeros(values.shape, bool)
        is_listed[i, j] = True
        values[j, i] = np.where(is_listed[j, i], values[j, i], values[i, j])
        np.fill_diagonal(values, np.where(is_listed.diagonal(), values.diagonal(), 0))
    return values, reading


def is_numbering(names: list[str], prefixes: str = "") -> bool:
    """Say whether `names` only count from 0 or 1, after one of the `prefixes`."""
    bare = [re.sub(f"^[{prefixes}]", "", name) for name in names] if prefixes else names
    return any(bare == list(map(str, range(first, first + len(names)))) for first in (0, 1))
