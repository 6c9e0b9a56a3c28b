"""Turning cells into numbers, under one spelling for the whole file."""

import contextlib
import re
import struct
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from mrglvq.checks import Array
from mrglvq.io.cells import GAPS, Row, is_number

_OPTION = "Name the decimal mark with --decimal (decimal= in Python)."
_PLAIN = msgspec.json.Decoder(list[float])


def _cells_with(pattern: str, rows: Sequence[Row]) -> Iterator[tuple[int, str]]:
    """Yield the line and the text of the numbers that match `pattern`."""
    whole_cell = re.compile(rf"(?<![^\t]){pattern}(?![^\t])")
    for row in rows:
        yield from ((row.line, m[0]) for m in whole_cell.finditer(row.text) if is_number(m[0]))


def decimal_mark(rows: Sequence[Row]) -> tuple[str, bool]:
    """Return the decimal mark, and whether the other stands between thousands. Refuse any doubt."""
    dots, commas = ([row for row in rows if mark in row.text] for mark in ".,")
    if not (dots or commas):
        return ".", False
    if dots and commas:
        if both := next(_cells_with(r"[^\t]*(\.\d{3},|,\d{3}\.)[^\t]*", commas), None):
            return max(".,", key=both[1].rfind), True
        fewer, other = (",", dots) if len(commas) <= len(dots) else (".", commas)
        odd = next(_cells_with(rf"[^\t]*[{fewer}][^\t]*", commas if other is dots else dots), None)
        if odd is not None:
            raise ValueError(
                f"Line {odd[0]} has {odd[1]!r}, but others use another mark. {_OPTION}"
            )
    mark, marked = (",", commas) if len(commas) > len(dots) else (".", dots)
    grouped = rf"-?[1-9]\d{{0,2}}[{mark}]\d{{3}}"
    proof = _cells_with(rf"(?!{grouped}(\t|$))[^\t.,]*[{mark}][^\t.,]*", marked)
    if next(proof, None) is None and next(_cells_with(r"-?[1-9]\d*", rows), None):
        for line, cell in _cells_with(grouped, marked):
            raise ValueError(f"On line {line}, {cell!r} could be in thousands. {_OPTION}")
    return mark, False


class Numbers:
    """Reads the cells of `rows`, which are all of a file's numbers."""

    def __init__(self, rows: Sequence[Row], decimal: str | None, is_typed: bool = False) -> None:
        if decimal is None:  # A spreadsheet knows its numbers, and writes them with a dot.
            decimal, has_groups = (".", False) if is_typed else decimal_mark(rows)
        else:
            has_groups = True
        self._decimal, self._other = decimal, "." if decimal == "," else ","
        spacer = " \xa0\u202f'" + self._other * has_groups
        self._groups = re.compile(rf"-?[1-9]\d{{0,2}}([{spacer}]\d{{3}})+(?![\d{self._other}])")
        self._spacers = dict.fromkeys(map(ord, spacer))

    def of_cell(self, cell: str, line: int) -> float:
        """Return the number in one cell, or NaN for a gap."""
        if cell.lower() in GAPS:
            return np.nan
        text = cell.replace("\u2212", "-")
        if self._groups.match(text):
            text = text.translate(self._spacers)
        if self._other not in text and is_number(text):
            with contextlib.suppress(ValueError):
                return float(text.replace(",", "."))
        hint = ""
        if is_number(text) and self._other in text:
            hint = f" {_OPTION}"
        elif re.fullmatch(r"[\d.,/: -]+|\d+[-. ]+[A-Za-z]{3}|[A-Za-z]{3}[-. ]\d+", text, re.A):
            hint = " A spreadsheet may have mangled it; export the numbers again from their source."
        raise ValueError(f"Line {line} has {cell!r} where a number should be.{hint}")

    def of_row(self, row: Row) -> Array:
        """Return the numbers in a row, with NaN for gaps."""
        text = row.text.lstrip("\t")
        values = np.full(row.width, np.nan)
        filled = values[len(row.text) - len(text) :]
        if text and self._other not in text:
            # Most files spell numbers as JSON does, and this parser is the fastest.
            with contextlib.suppress(msgspec.MsgspecError, struct.error):
                dotted = text if self._decimal == "." else text.replace(",", ".")
                listed = _PLAIN.decode("[" + dotted.replace("\t", ",") + "]")
                struct.pack_into(f"{len(filled)}d", filled.data, 0, *listed)
                return values
        cells = text.split("\t") if text else []
        known = {cell: self.of_cell(cell, row.line) for cell in dict.fromkeys(cells)}
        filled[:] = [known[cell] for cell in cells]
        return values
