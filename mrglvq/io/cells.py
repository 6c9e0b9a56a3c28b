"""Splitting text, or a spreadsheet, into rows of cells."""

import contextlib
import csv
import itertools
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mrglvq.io.source import Source, optional

#: In order of preference. A space stands for any run of white space.
DELIMITERS = ("\t", ";", ",", "|", " ")
#: What programs and people put in a cell that has no number.
GAPS = frozenset(["", "na", "nan", "n/a", "#n/a", "null", "none", "-", "--", "."])
ID_HEADING = re.compile(
    r"#?\s*((sample|object|row|otu|feature)[ _.-]?(ids?|names?)?|ids?|names?|index|unnamed: 0)",
    re.I,
)
_NUMBER = re.compile(
    r"[-+\u2212]?(\d+([.,\xa0\u202f']\d{3})*([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|[-+]?inf(inity)?",
    re.I | re.ASCII,
)
#: Beyond this many characters, a line's plain remainder needs no splitting.
_LONG = 1000
#: The csv module has one limit on cells for the whole process, so readers raise it in turn.
_CELL_LIMIT = threading.Lock()


@dataclass(slots=True)
class Row:
    """The cells of a line, without quotes, padding or empty ones at the end.

    They are joined by tabs, since a list of strings would take eight times the memory.
    `opening` is how the line began, for formats of fixed width, and `padding` counts the empty
    cells at its end.
    """

    line: int
    text: str
    opening: str = ""
    padding: int = 0
    _width: int = field(default=-1, compare=False)

    @property
    def first(self) -> str:
        """The first cell."""
        return self.text[: end if (end := self.text.find("\t")) >= 0 else None]

    @property
    def rest(self) -> Row:
        """The row without its first cell."""
        return Row(self.line, self.text.partition("\t")[2], _width=self._width - 1)

    @property
    def width(self) -> int:
        """The number of cells."""
        if self._width < 0:
            self._width = self.text.count("\t") + 1 if self.text else 0
        return self._width

    def cells(self, limit: int | None = None) -> list[str]:
        """Return the cells, or the first `limit` of them."""
        return self.text.split("\t", limit or -1)[:limit] if self.text else []


class Sheet(NamedTuple):
    """The rows that hold anything. Where numbers are not text, there is no `delimiter`."""

    rows: list[Row]
    delimiter: str


def is_number(cell: str) -> bool:
    """Say whether `cell` is a number, in any country's spelling."""
    return _NUMBER.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    """Say whether `cell` is neither a number nor a gap."""
    return cell.lower() not in GAPS and not is_number(cell)


def _joined(cells: Iterable[str]) -> str:
    text = "\t".join([cell.strip().replace("\t", " ") for cell in cells])
    return text if text.isascii() else unicodedata.normalize("NFC", text)


@contextlib.contextmanager
def _cells_of_any_size() -> Iterator[None]:
    with _CELL_LIMIT:
        limit = csv.field_size_limit(2**31 - 1)
        try:
            yield
        finally:
            csv.field_size_limit(limit)


def split(lines: Iterable[str], delimiter: str) -> list[Row]:
    """Return the rows that hold anything."""
    current = ["", ""]  # The line, and the part of it that is kept from the csv module.

    def heads() -> Iterator[str]:
        for line in lines:
            head, tail = line.replace("\t", " ").strip() + "\n" if delimiter == " " else line, ""
            if len(head) > _LONG and head.count('"') % 2 == 0:
                plain = max(head.rfind('"'), 0 if delimiter == " " else head.rfind(" "), 1)
                if (cut := head.find(delimiter, plain)) > 0 and head[cut:].isascii():
                    head, tail = head[:cut], head[cut:].rstrip("\n")
            current[:] = line, tail
            yield head

    rows = []
    reader = csv.reader(heads(), delimiter=delimiter, skipinitialspace=True)
    with _cells_of_any_size():
        for cells in reader:
            line, tail = current
            tail = (
                "\t".join(["", *tail.split()])
                if delimiter == " "
                else tail.replace(delimiter, "\t")
            )
            if text := (whole := _joined(cells) + tail).rstrip("\t"):
                rows.append(Row(reader.line_num, text, line[:11], len(whole) - len(text)))
    return rows


def _sample(lines: list[str], delimiter: str, width: int) -> list[list[str]]:
    """Split the last lines, which are clear of titles."""
    last = [line for line in lines[-200:] if line[:50].strip() and line[0] != "#"][-40:]
    return [row.cells() for row in split([line[:width] for line in last], delimiter)]


def delimiter_of_numbers(lines: list[str], decimal: str | None = None) -> str:
    """Return the first delimiter that yields numbers and cuts none apart; else the best."""
    scores = {}
    for delimiter in DELIMITERS:
        if delimiter == decimal and not any('"' in line for line in lines[:200]):
            continue
        rows = _sample(lines, delimiter, 500)
        found = [cell for row in rows for cell in row[1:]]
        broken = sum(
            is_text(c) and bool(re.fullmatch(r"[-\d.eE]*[,;|\s][-\d.eE,;|\s]*", c)) for c in found
        )
        numbers = sum(map(is_number, found))
        if 2 * numbers > len(rows) - 2 and numbers and not broken:
            return delimiter
        scores[delimiter] = numbers - 2 * broken, sum(is_number(row[0]) for row in rows)
    return max(scores, key=scores.__getitem__)


def delimiter_of_table(lines: list[str], names: set[str]) -> str:
    """Return the delimiter that brings `names` to light, and makes most rows equally wide."""

    def score(delimiter: str) -> tuple[bool, int]:
        rows = [row.cells() for row in split(lines[:200], delimiter)]
        cut = [row for row in rows if len(row) > 1]
        is_named = any(names.intersection(row) for row in cut)
        # Spaces also occur inside labels.
        if 2 * len(cut) <= len(rows) or (delimiter == " " and not is_named and len(rows) > 1):
            return False, 0
        return is_named, 1 if delimiter == " " else 1 + Counter(map(len, cut)).most_common(1)[0][1]

    best = max(DELIMITERS, key=score)
    if any(score(best)):
        return best
    # One column, which may be padded with delimiters.
    padded = (
        d for d in DELIMITERS[:-1] if any(line.rstrip("\n ").endswith(d) for line in lines[:200])
    )
    return next(padded, "\t")


def _cell_text(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _read_workbook(source: Source, name: str | None, option: str) -> Sheet:
    calamine = optional("python_calamine", "python-calamine", "a spreadsheet")
    try:
        with source.open() as stream:
            book = calamine.CalamineWorkbook.from_filelike(stream)
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False)
            for title in book.sheet_names
        }
    except calamine.CalamineError as error:
        raise ValueError(f"It is damaged, or not a spreadsheet ({error}).") from None
    filled = [title for title, sheet in sheets.items() if sheet.height]
    if option == "--variable" and len(filled) > 1:  # A sheet of notes is no matrix.
        filled = [
            t for t in filled if float in map(type, itertools.chain(*sheets[t].to_python(nrows=50)))
        ]
    if (name not in sheets) if name is not None else len(filled) > 1:
        raise ValueError(f"Its sheets are {', '.join(map(repr, filled))}; choose with {option}.")
    table = sheets[name or filled[0]].to_python(skip_empty_area=False) if filled else []
    texts = (_joined(map(_cell_text, cells)).rstrip("\t") for cells in table)
    rows = [Row(number, text) for number, text in enumerate(texts, start=1) if text]
    words = (cell for cells in table for cell in cells if isinstance(cell, str))
    is_typed = not any(is_number(word) and not word.isdecimal() for word in words)
    return Sheet(rows, "" if is_typed else "\t")


def read_sheet(
    source: Source,
    encoding: str,
    choose: Callable[[list[str]], str],
    name: str | None = None,
    option: str = "--variable",
) -> Sheet:
    """Split a text with the delimiter that `choose` finds, or read the sheet of this `name`."""
    if source.kind == "xlsx":
        return _read_workbook(source, name, option)
    if name is not None:
        raise ValueError(f"A text file holds one table without a name; leave out {option}.")
    lines = source.lines(encoding)
    if lines and re.fullmatch(r'"?sep=."?\s*', lines[0]):
        lines[0] = "\n"
    delimiter = choose(lines)
    lines.reverse()  # Each line is freed as its row is made.
    ending = itertools.chain((lines.pop() for _ in range(len(lines))), ["\0"])
    *rows, end = split(ending, delimiter)
    if end.text != "\0":  # The mark of the end has been swallowed.
        raise ValueError(f"A quote after line {rows[-1].line if rows else 0} is never closed.")
    return Sheet(rows, delimiter)
