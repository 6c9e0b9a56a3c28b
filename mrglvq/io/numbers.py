"""Turning lines of cells into rows of numbers, under one spelling of numbers per file."""

import re
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.dissimilarity.ids import FileWarning
from mrglvq.io import cells
from mrglvq.io.cells import Line

_CHARACTERS_PER_BATCH = 1 << 22
_OPTION = "Name the decimal mark with --decimal (decimal= in Python)."
_THOUSANDS = r"-?[1-9]\d{0,2}(?:[MARK]\d{3})+"


class Row(NamedTuple):
    """A line's first cell, which may be an id, and its other cells as numbers; NaN is a gap."""

    line: int
    first: str
    rest: Array


def _parse_plain(runs: Iterable[str], delimiter: str) -> list[Array]:
    """Parse runs of delimited numbers into an array each. Any other cell gives NaN."""
    import polars as pl

    encoded = [run.encode() for run in runs]
    # As one long column, they parse faster than as thousands of short ones.
    column = pl.read_csv(
        delimiter.encode().join([b"x", *encoded, b"0"]),
        schema={"x": pl.Float64},
        eol_char=delimiter,
        separator="\x1f",
        quote_char=None,
        ignore_errors=True,
        truncate_ragged_lines=True,
    )
    marks = (np.count_nonzero(np.frombuffer(run, np.uint8) == ord(delimiter)) for run in encoded)
    return np.split(column.to_series().to_numpy(), np.cumsum([n + 1 for n in marks]))[:-1]


def _batches(lines: Iterable[Line]) -> Iterator[list[Line]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        if (size := size + len(line.text)) > _CHARACTERS_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _in_thousands(mark: str) -> re.Pattern[str]:
    return re.compile(_THOUSANDS.replace("MARK", mark))


class NumberReader:
    """Reads the body of one file, given its first lines as a `sample`.

    A comma or a dot may be the decimal mark or stand between thousands. Unless `decimal` says
    which, the sample must leave no doubt.
    """

    def __init__(self, delimiter: str, decimal: str | None, sample: list[Line]) -> None:
        self._delimiter = delimiter
        self._joint = "\t" if delimiter == " " else delimiter
        numbers = [
            Line(line.number, cell)
            for line in sample
            for position, cell in enumerate(cells.split(line.text[:2000], delimiter)[:100])
            if cells.is_number(cell) and (position or cell.isdigit() or len(line.text) == len(cell))
        ]
        self._last_dot_counts = False
        self._decimal = decimal or self._decimal_mark(numbers)
        self._grouped = _in_thousands("." if self._decimal == "," else ",") if decimal else None

    def _decimal_mark(self, numbers: list[Line]) -> str:
        marked = {mark: [cell for cell in numbers if mark in cell.text] for mark in ".,"}
        if marked["."] and marked[","]:
            line, cell = marked[","][0]
            raise ValueError(f"Line {line} has {cell!r}, and there are dots too. {_OPTION}")
        mark = "," if marked[","] else "."
        grouped = [cell for cell in marked[mark] if _in_thousands(mark).fullmatch(cell.text)]
        if 10 * len(grouped) <= 9 * len(marked[mark]):
            return mark
        line, cell = max(grouped, key=lambda cell: cell.text.count(mark))
        has_bare = any(mark not in c.text and c.text.strip("0") for c in numbers)
        # 1,250 beside 875 may be either. A dot is taken at its word unless a number has two.
        if has_bare and (mark == "," or cell.count(".") > 1):
            raise ValueError(f"On line {line}, {cell!r} could be in thousands. {_OPTION}")
        if cell.count(".") > 1:
            self._last_dot_counts = True
            warnings.warn(
                f"Line {line} has {cell}: a spreadsheet took the decimal points for marks between "
                "thousands. The last dot of each number is read as its decimal point, which keeps "
                "the ratios between such numbers but perhaps not their scale.",
                FileWarning,
                stacklevel=2,
            )
        return mark

    def value(self, cell: str, line: int) -> float:
        """Return the number in one cell, or NaN for a gap."""
        if cell.lower() in cells.GAPS:
            return np.nan
        text, other = cell.replace("\u2212", "-"), "." if self._decimal == "," else ","
        if self._last_dot_counts and _in_thousands(".").fullmatch(text):
            text = text.replace(".", "", text.count(".") - 1)
        elif self._grouped and self._grouped.fullmatch(text.partition(self._decimal)[0]):
            text = text.replace(other, "")
        if cells.is_number(cell) and other not in text and text.count(self._decimal) < 2:
            return float(text.replace(",", "."))
        hint = f" {_OPTION}" if cells.is_number(cell) else ""
        raise ValueError(f"Line {line} has {cell!r} where a number should be.{hint}")

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        """Yield a row per line."""
        # Two batches at a time, so that one is cut up while polars parses the other.
        with ThreadPoolExecutor(2) as pool:
            pending: deque[Future[list[Row]]] = deque()
            for batch in _batches(lines):
                pending.append(pool.submit(list, self._parse(batch)))
                if len(pending) > 2:
                    yield from pending.popleft().result()
            for future in pending:
                yield from future.result()

    def _cells(self, line: Line) -> list[str]:
        found = cells.split(line.text, self._delimiter)
        while self._delimiter == " " and len(found) > 1 and all(map(cells.is_text, found[:2])):
            found[:2] = [" ".join(found[:2])]  # A name with a space in it.
        return found

    def _cut(self, line: Line) -> tuple[str, str]:
        """Return the first cell, and the others as a run for the fast parser."""
        first, _, rest = line.text.partition(self._delimiter)
        words = line.text.split() if self._delimiter == " " and '"' not in line.text else []
        if words and not any(map(cells.is_text, words[1:2])):
            first, rest = words[0], "\t".join(words[1:])
        elif self._delimiter == " " or '"' in rest or first.count('"') % 2:
            first, *others = self._cells(line)
            return first, self._joint.join(cell.replace(self._joint, "?") for cell in others)
        return (cells.split(first, self._joint) or [""])[0], rest

    def _parse(self, batch: list[Line]) -> Iterator[Row]:
        firsts, runs = zip(*map(self._cut, batch), strict=True)
        runs = tuple(run.rstrip(self._joint + " ") for run in runs)
        if self._decimal == ",":  # A question mark leaves the cell to `value`.
            mark = "," if self._joint == "," else "."
            runs = tuple(run.replace(".", "?").replace(",", mark) for run in runs)
        parsed = _parse_plain(runs, self._joint)
        for line, first, run, rest in zip(batch, firsts, runs, parsed, strict=True):
            blanks = len(run) - len(run.lstrip(self._joint))
            if not run:
                rest = rest[:0]
            elif len(odd := blanks + np.flatnonzero(np.isnan(rest[blanks:]))):
                rest, texts = rest.copy(), self._cells(line)[1:]
                rest[odd] = [self.value(texts[k], line.number) for k in odd]
            yield Row(line.number, first, rest)
