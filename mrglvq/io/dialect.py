"""Working out how the lines of a matrix file are written: delimiter, margin, titles, comments."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator

from mrglvq.io import cells
from mrglvq.io.cells import Line

_SAMPLE_LINES = 40


def opening(file: Iterable[str]) -> tuple[str, list[list[str]], list[Line], Iterator[Line]]:
    """Return the delimiter, the cells above the numbers, the first lines of those, and the rest."""
    lines = cells.filled_lines(file)
    sample = list(itertools.islice(lines, _SAMPLE_LINES))
    delimiter = _delimiter(sample)
    if tidy := _tidier(sample, delimiter):
        lines = (Line(x.number, tidy(x.text)) for x in itertools.chain(sample, lines))
        sample = list(itertools.islice(lines, _SAMPLE_LINES))
    n_above = sum(1 for _ in itertools.takewhile(lambda x: _is_words(x, delimiter), sample))
    above, sample = [cells.split(x.text, delimiter) for x in sample[:n_above]], sample[n_above:]
    if not sample:
        raise ValueError("It holds no rows of numbers.")
    _check_not_pairs(sample, delimiter)
    # The first row of a lower triangle is an id alone, whatever stands in its gaps.
    above = [x[:1] if x[0] and set(map(str.lower, x[1:])) <= cells.GAPS else x for x in above]
    return delimiter, above, sample, lines


def _delimiter(sample: list[Line]) -> str:
    """Choose the delimiter that fits best. Spaces also occur in ids, so they come last."""
    fits = {
        delimiter: _fit(sample, delimiter) for delimiter in cells.DELIMITERS if delimiter != " "
    }
    best = max(fits, key=fits.__getitem__)
    return " " if fits[best] <= 0 and _fit(sample, " ") > fits[best] else best


def _fit(sample: list[Line], delimiter: str) -> int:
    """Count the numbers that `delimiter` yields, less the cells that are something else."""
    found = [cell for line in sample for cell in cells.split(line.text[:500], delimiter)[1:]]
    numbers = sum(map(cells.is_number, found))
    # Only what looks like cut-up numbers counts against it; titles and headers are not at fault.
    return numbers - 2 * sum(
        1 for c in found if cells.is_text(c) and re.fullmatch(r"[\d.,;|\s]+", c)
    )


def _tidier(sample: list[Line], delimiter: str) -> Callable[[str], str] | None:
    """Return a function that makes the id a line's first cell, where it is not."""
    if delimiter == " ":
        named = [line.text for line in sample[1:] if line.text[0].isalpha()]
        words, names = {text.split()[0] for text in named}, {text[:10] for text in named}
        # Strict PHYLIP pads a name, such as "Strain 1", to ten characters.
        is_padded = all(text[9:10] in ("", " ") for text in named)
        is_cut_wrong = len(words) < len(names) == len(named)
        if is_padded and is_cut_wrong and sample[0].text.strip().isdigit():
            return lambda text: f'"{text[:10].strip()}" {text[10:]}' if text[0].isalpha() else text
        return None
    lower = [line.text[:500] for line in sample[len(sample) // 2 :]]
    width = min((len(text) - len(text.lstrip(delimiter)) for text in lower), default=0)
    if width and any(cells.is_text(cells.split(text, delimiter)[width]) for text in lower):
        return lambda text: text.removeprefix(delimiter * width)  # A spreadsheet's empty columns.
    return None


def _check_not_pairs(sample: list[Line], delimiter: str) -> None:
    rows = [cells.split(line.text[:500], delimiter) for line in sample]
    if all(len(row) == 3 and cells.is_text(row[1]) for row in rows) and len(rows) > 2:
        raise ValueError(
            "It lists pairs (id, id, distance), which are not read. Save it as a matrix; in "
            "mothur, with output=lt or output=square."
        )


def _is_words(line: Line, delimiter: str) -> bool:
    """Say whether a line is a title, a comment or a header rather than a row of numbers."""
    first, *rest = cells.split(line.text[:5000], delimiter)
    words, numbers = sum(map(cells.is_text, rest)), sum(map(cells.is_number, rest))
    is_comment = first.startswith("#") and (words or first == "#")
    return bool(is_comment or words > numbers or (not numbers and not cells.is_number(first)))


def without_comments(lines: Iterator[Line], delimiter: str) -> Iterator[Line]:
    """Drop the comments that stand among the numbers."""
    return (x for x in lines if not (x.text.startswith("#") and _is_words(x, delimiter)))
