"""Working out the layout of a matrix in text: titles, header, ids, and square or triangle."""

import itertools
import re
from pathlib import Path

import numpy as np

from mrglvq.checks import Array
from mrglvq.io import cells, dialect
from mrglvq.io.cells import Line
from mrglvq.io.numbers import NumberReader, Row
from mrglvq.io.table import TO_NPY, Table, blank_square, completed, first_gap, unfolded
from mrglvq.runtime.memory import check_memory

_ID_HEADINGS = re.compile(
    r"#?\s*((sample|object|row)[ _.-]?)?(ids?|names?)?|index|unnamed: 0", re.I
)


def read_text(
    path: Path,
    square: bool,
    similarity: bool,
    header: bool | None,
    ids: bool | None,
    decimal: str | None,
    encoding: str,
) -> Table:
    """Read a CSV, TSV or PHYLIP file. See `mrglvq.io.read_matrix`."""
    with path.open(encoding=encoding) as file:
        delimiter, above, sample, lines = dialect.opening(file)
        _check_fits(path, sample[-1], delimiter)
        reader = NumberReader(delimiter, decimal, sample[len(sample) > 2 :])
        top = cells.trimmed(cells.split(sample[0].text, delimiter))
        body = dialect.without_comments(itertools.chain(sample, lines), delimiter)
        if header and not any(len(cells.trimmed(line)) >= len(top) - 1 > 0 for line in above):
            above, top = [*above, top], []
            next(body)
        rows = list(reader.rows(body))
    if not rows:
        raise ValueError("It holds no rows of numbers.")
    if (unwrapped := _phylip_rows(rows, reader)) is not None:
        rows, names, ids = unwrapped, None, True
    else:
        names, rows = _header(above, top, rows, header, square)
        ids = _has_ids(rows, names, square) if ids is None else ids
        if ids and above and len(cells.trimmed(above[-1])) == 1 and _lacks_first_row(rows):
            rows.insert(0, Row(rows[0].line - 1, above[-1][0], np.empty(0)))
    return _table(rows, names, ids, reader, square, similarity)


def _check_fits(path: Path, line: Line, delimiter: str) -> None:
    start = line.text[:5000]
    entries = path.stat().st_size * len(cells.split(start, delimiter)) // (len(start) + 1)
    check_memory(8 * entries, f"A matrix of about {entries:,} entries", TO_NPY)


def _phylip_rows(rows: list[Row], reader: NumberReader) -> list[Row] | None:
    """If the first line counts the objects, return their rows, with wrapped lines joined."""
    count, *body = rows
    if len(count.rest) or not count.first.isdigit() or not any(len(row.rest) for row in body):
        return None
    if cells.is_number(body[0].first) or not body[0].first:
        return body if len(body) == int(count.first) else None
    joined: list[Row] = []
    for row in body:
        if len(body) > int(count.first) and not cells.is_text(row.first) and row.first != "NA":
            more = [reader.value(row.first, row.line)] if row.first else []
            joined[-1] = joined[-1]._replace(rest=np.concatenate([joined[-1].rest, more, row.rest]))
        else:
            joined.append(row)
    if len(joined) != int(count.first):
        raise ValueError(
            f"Line {count.line} announces {count.first} objects, but {len(joined)} follow."
        )
    return joined


def _could_be_ids(texts: list[str], others: list[Row], square: bool) -> bool:
    """Say whether these numbers are more like ids than like the dissimilarities around them."""
    if len(texts) < 2 or len(set(texts)) < len(texts) or not all(map(str.isdigit, texts)):
        return False
    fractions = any((np.nan_to_num(row.rest, posinf=0, neginf=0) % 1).any() for row in others[:50])
    counting = len(texts) > 2 and (np.diff([int(text) for text in texts]) == 1).all()
    return bool(fractions or (counting and not square))


def _header(
    above: list[list[str]], top: list[str], rows: list[Row], header: bool | None, square: bool
) -> tuple[list[str] | None, list[Row]]:
    """Return the header's cells, if there is one, and the rows below it."""
    if header is False:
        return None, rows
    width = 1 + max(len(row.rest) for row in rows)
    for line in map(cells.trimmed, reversed(above)):
        is_comment = line[0] == "#" or line[0].startswith("# ")
        if header or (len(line) > 1 and width - 1 <= len(line) <= width + 1 and not is_comment):
            return line, rows
        if len(line) > max(width // 2, 5) and not is_comment and not any(" " in c for c in line):
            raise ValueError(f"The header has {len(line)} cells, but the longest row has {width}.")
    if len(rows) < 2 or len(top) < 2:
        return None, rows
    body, firsts = rows[1:], [row.first for row in rows[1:]]
    names_rows = top in (firsts, [top[0], *firsts]) and not cells.is_number(
        top[0] if top != firsts else ""
    )
    blank_corner = not top[0] and all(firsts) and not np.isnan(body[0].rest[:1]).any()
    named_corner = cells.is_text(top[0]) and not any(map(cells.is_text, firsts))
    if names_rows or blank_corner or named_corner or any(re.fullmatch(r"0\d+", c) for c in top[1:]):
        return top, body
    one_short = len(top) == width - 1 and all(len(row.rest) == width - 1 for row in body)
    labelled = cells.is_text(top[0])
    one_too_many = square and len(rows) == width + (not labelled) and len(top) == width
    if (one_short and not labelled) or one_too_many or _could_be_ids(top[labelled:], body, square):
        raise ValueError(
            f"The numbers on line {rows[0].line} could be ids or data. Settle it with --header or "
            "--no-header (header= in Python); if they are data, check that no row is missing."
        )
    return None, rows


def _has_ids(rows: list[Row], names: list[str] | None, square: bool) -> bool:
    """Say whether the first column holds ids."""
    firsts, width = [row.first for row in rows], 1 + max(len(row.rest) for row in rows)
    if names is not None and firsts in (names, names[1:]):
        return True
    if not any(firsts):
        return False
    if 2 * sum(map(cells.is_text, firsts)) > len(firsts) or any(
        re.fullmatch(r"0\d+", c) for c in firsts
    ):
        return True
    if names is not None and (len(names) == width - 1 or _ID_HEADINGS.fullmatch(names[0])):
        return True
    one_too_many = (
        square and len(rows) == width - 1 > 1 and all(len(r.rest) == width - 1 for r in rows)
    )
    is_square = names is not None and len(rows) == width
    if one_too_many or (_could_be_ids(firsts, rows, square) and not (square and is_square)):
        raise ValueError(
            "The numbers in the first column could be ids or data. Settle it with --ids or "
            "--no-ids (ids= in Python); if they are data, check that no row is missing."
        )
    return False


def _is_diagonal(entries: list[float]) -> bool:
    return len(set(entries)) == 1 and (entries[0] == 0 or len(entries) > 2)


def _lacks_first_row(rows: list[Row]) -> bool:
    """Say whether this is a lower triangle whose first row, an id alone, was taken for a title."""
    filled = [np.count_nonzero(~np.isnan(row.rest)) for row in rows]
    if filled != list(range(1, len(rows) + 1)):
        return False
    return not _is_diagonal([row.rest[i] for i, row in enumerate(rows)])


def _grid(values: list[Array], lines: list[int], square: bool) -> Array:
    """Lay the rows out as a matrix, with NaN where a triangle has no entries."""
    lengths, n = np.array([len(row) for row in values]), len(values)
    if square and (n == 1 or (lengths == 1).all()):
        return unfolded(np.concatenate(values))
    steps, top, shift = set(np.diff(lengths).tolist()), 0, None
    if steps == {1} and lengths[0] <= 1:
        top = int(lengths[0] == 1 and not _is_diagonal([row[-1] for row in values]))
        matrix = blank_square(n + top)
    elif steps == {-1} and lengths[-1] <= 1:
        shift = int(lengths[-1] == 0 or not _is_diagonal([row[0] for row in values]))
        matrix = blank_square(lengths[0] + shift)
    else:
        # An upper triangle without its diagonal may have lost its last, empty row.
        lost = lengths.max() == n + 1 and all(
            np.isnan(row[: i + 1]).all() for i, row in enumerate(values)
        )
        usual = np.bincount(lengths).argmax()
        if len(odd := np.flatnonzero(lengths > usual)) and n > 2:
            raise ValueError(
                f"Line {lines[odd[0]]} has {lengths[odd[0]]} numbers, but most have {usual}."
            )
        matrix = np.empty((n + lost, lengths.max()))
        matrix[n:] = np.nan
    for i in range(n):
        row, values[i] = values[i], np.empty(0)  # Memory is freed as the matrix fills.
        start = 0 if shift is None else i + shift
        matrix[top + i, start : start + len(row)] = row
        matrix[top + i, start + len(row) :] = np.nan
    return matrix


def _table(
    rows: list[Row],
    names: list[str] | None,
    ids: bool,
    reader: NumberReader,
    square: bool,
    similarity: bool,
) -> Table:
    lines, row_ids = [row.line for row in rows], [row.first for row in rows] if ids else None
    if row_ids is not None and "" in row_ids:
        raise ValueError(f"Line {lines[row_ids.index('')]} has no id.")
    values = []
    while rows:
        row = rows.pop()
        numbers = row.rest if ids else np.append(reader.value(row.first, row.line), row.rest)
        while len(numbers) and np.isnan(numbers[-1]):
            numbers = numbers[: len(numbers) - np.argmin(np.append(np.isnan(numbers[::-1]), False))]
        values.append(numbers)
    values.reverse()
    is_list = square and (len(values) == 1 or all(len(row) == 1 for row in values))
    matrix = completed(_grid(values, lines, square), similarity)
    if (gap := first_gap(matrix)) is not None:
        where = (
            f"entry {gap}"
            if is_list or len(lines) != len(matrix)
            else f"line {lines[gap[0]]}, column {gap[1] + 1 + ids}"
        )
        raise ValueError(f"There is no finite number at {where}; every entry is needed.")
    if is_list:
        return Table(matrix)
    printed = (names or [])[1 - len(matrix) :]
    if printed and row_ids and len(row_ids) == len(matrix) - 1 and printed[1:] == row_ids[:-1]:
        names = row_ids = [printed[0], *row_ids]  # R prints no first row and no last column.
    if names is not None and ids and len(names) == matrix.shape[1] + 1:
        names = names[1:]
    for kind, given, size in (
        ("header", names, matrix.shape[1]),
        ("id column", row_ids, len(matrix)),
    ):
        if given is not None and len(given) != size:
            raise ValueError(
                f"The {kind} names {len(given)} objects, but the numbers are for {size}."
            )
    if not square and matrix.shape[1] == 1:  # One new object, written as a column.
        return Table(matrix.T, names, row_ids)
    return Table(matrix, row_ids, names)
