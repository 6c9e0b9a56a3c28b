"""Cutting lines of text into cells."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

#: In order of preference. A space stands for any run of white space.
DELIMITERS = ("\t", ";", ",", "|", " ")
#: What programs and people put in a cell that has no number.
GAPS = frozenset(["", "na", "nan", "n/a", "#n/a", "null", "none", "-", "--", "."])

_NUMBER = re.compile(r"[-+\u2212]?((\d[\d.,]*)?\d\.?|[.,]\d+)(e[-+]?\d+)?|[-+]?inf(inity)?", re.I)
_WORD = re.compile(r'"[^"]*"|\S+')


class Line(NamedTuple):
    """A line of a file and its number, from 1."""

    number: int
    text: str


def filled_lines(file: Iterable[str]) -> Iterator[Line]:
    """Yield the lines that hold more than white space and delimiters."""
    for number, text in enumerate(file, start=1):
        if "\0" in text[:100]:
            raise UnicodeError
        if text.lstrip(' \t\n,;|"\xa0') and not re.fullmatch(r'"?sep=."?\s*', text[:9]):
            yield Line(number, text.rstrip("\n"))


def split(text: str, delimiter: str) -> list[str]:
    """Return the cells of a line, without quotes and padding."""
    if delimiter == " ":
        cells = [word.strip('"') for word in _WORD.findall(text)]
    elif '"' in text:
        cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    else:
        cells = text.split(delimiter)
    return [unicodedata.normalize("NFC", cell.strip()) for cell in cells]


def trimmed(cells: list[str]) -> list[str]:
    """Return `cells` without the empty ones at the end."""
    return cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)]


def is_number(cell: str) -> bool:
    """Say whether `cell` is a number, in any country's spelling."""
    return _NUMBER.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    """Say whether `cell` is neither a number nor a gap."""
    return cell.lower() not in GAPS and not is_number(cell)
