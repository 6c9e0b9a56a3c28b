"""The layout of a spreadsheet: titles, perhaps a header, perhaps ids, and a square or triangle."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from mrglvq.io.cells import GAPS, ID_HEADING, Row, Sheet, is_number, is_text
from mrglvq.io.phylip import free_name
from mrglvq.io.reading import Hints, MisfitError, Reading
from mrglvq.io.shapes import rectangle, square

_ASK_HEADER = (
    "The cells on line {} could be ids or data. Settle it with --header or --no-header (header= "
    "in Python); if they are data, check that no row is missing."
)
_ASK_IDS = (
    "The numbers in the first column could be ids or data. Settle it with --ids or --no-ids "
    "(ids= in Python); if they are data, check that no row is missing."
)


def is_data(row: Row) -> bool:
    """Say whether a row holds numbers, or stands in for them, rather than words."""
    first, *rest = row.cells(60)
    words, numbers = sum(map(is_text, rest)), sum(map(is_number, rest))
    if not words:
        return any(rest) or is_number(first)
    return numbers >= words


def _could_be_ids(cells: list[str], others: list[Row]) -> bool:
    """Say whether these cells are more like ids than like the dissimilarities beside them."""
    numbers = [cell for cell in cells if not is_text(cell)]
    if len(set(cells)) < max(len(cells), 2) or not all(map(str.isdecimal, numbers)):
        return False
    counts = len(numbers) > 2 and set(np.diff(list(map(int, numbers[:50])))) == {1}
    has_fractions = any(re.search(r"[.,]\d*[1-9]", row.rest.text[:500]) for row in others[:50])
    return counts or has_fractions or len(numbers) < len(cells)


def _has_zeros_in_front(cells: list[str]) -> bool:
    return any(re.fullmatch(r"0\d+", cell) for cell in cells)


def _is_header(top: Row, body: list[Row], hints: Hints) -> bool | None:
    """Say whether a first row that holds numbers is a header. None means that it could be."""
    cells, firsts = top.cells(), [row.first for row in body]
    corner, names = cells[0], cells[1:]
    if not body or not names:
        return False
    is_blank = not corner and all(firsts)
    if (set(names) == set(firsts) and is_text(corner)) or _has_zeros_in_front(names):
        return True
    if is_blank and body[0].rest.first.lower() in GAPS and is_number(firsts[0]):
        return _could_be_ids(names, body) or None  # It could be a blank diagonal.
    if is_blank or ID_HEADING.fullmatch(corner):
        return True
    if is_text(corner) and not any(map(is_text, firsts)) and not _has_zeros_in_front(firsts):
        return True
    if cells == firsts and max(row.width for row in body) >= len(cells):
        return True  # R writes no corner.
    if hints.known_ids and hints.known_ids <= set(cells) and len(set(cells)) == len(cells):
        return True if any(map(is_text, hints.known_ids)) else None
    unnamed = names if is_text(corner) else cells
    is_extra = hints.square and len(body) == len(set(unnamed)) and all(map(str.isdecimal, unnamed))
    return None if is_extra or _could_be_ids(unnamed, body) else False


def _has_ids(header: list[str] | None, body: list[Row], hints: Hints) -> bool | None:
    """Say whether the first column holds ids. None means that it could."""
    firsts, width = [row.first for row in body], max(row.width for row in body)
    if 2 * sum(map(is_text, firsts)) > len(firsts) or _has_zeros_in_front(firsts):
        return True
    if header is not None and all(firsts):
        is_corner = not header[0] or bool(ID_HEADING.fullmatch(header[0]))
        is_corner = is_corner or (is_text(header[0]) and all(map(str.isdecimal, header[1:])))
        if is_corner or set(firsts) in (set(header), set(header[1:])):
            return True
        if len(header) == width - 1 and all(map(str.isdecimal, firsts)):  # R writes no corner.
            return _could_be_ids(firsts, body) or firsts == ["1", "2"][: len(firsts)] or None
        if hints.known_ids and header[0] in hints.known_ids:
            return False
    is_extra = hints.square and len(set(firsts)) == width - 1 and all(map(str.isdecimal, firsts))
    return None if is_extra or _could_be_ids(firsts, body) else False


def _read(
    header: Row | None, body: list[Row], has_ids: bool, is_spaced: bool, hints: Hints, doubt: str
) -> Reading:
    names, ids = None if header is None else header.cells(), None
    if has_ids:
        ids, body = map(list, zip(*(free_name(row, is_spaced) for row in body), strict=True))
        if "" in ids:
            raise MisfitError(f"Line {body[ids.index('')].line} has no id.")
    ends = [row.text.rpartition("\t")[2] for row in body[:5]]
    if len(ends) > 1 and all(map(is_text, ends)):
        raise MisfitError(f"Line {body[0].line} ends in {ends[0]!r}; remove that column of text.")
    if hints.ragged:  # Series of any length, whose header says nothing.
        shape = len(body), max(row.width for row in body)
        return Reading(body, [(i, 0) for i in range(len(body))], shape, ids, None, doubt)
    if (
        hints.square
        and ids
        and names
        and len(ids) > len(names) - (names[0] not in ids) == body[0].width > 1
    ):
        extra = next((k for k, name in enumerate(ids) if name not in names), -1)
        raise MisfitError(f"Line {body[extra].line} is for {ids[extra]!r}, which has no column.")
    return (square if hints.square else rectangle)(body, ids, names)._replace(doubt=doubt)


def _header_among(above: list[Row], body: list[Row], is_spaced: bool, hints: Hints) -> int | None:
    """Return the position of the header among the rows of words. The others must be titles."""
    width = Counter(row.width for row in body).most_common(1)[0][0]
    width = max(row.width for row in body) if hints.square else width
    wide = [i for i, row in enumerate(above) if row.width > 1]
    if hints.header is not None:
        return wide[-1] if wide and hints.header else None
    if is_spaced:  # The words of a title are cells too.
        ids = {row.first for row in body if is_text(row.first)} if hints.square else set()
        wide = [i for i in wide[-1:] if not ids or ids & set(above[i].cells())]
    wide = [i for i in wide if sum(map(bool, above[i].cells())) >= min(width - 1, width // 2 + 2)]
    if len(wide) > 1:
        raise ValueError(
            f"Lines {above[wide[-2]].line} and {above[wide[-1]].line} could both be the header. "
            "Remove one; or if the first is a title, pass --header."
        )
    return wide[0] if wide else None


def _tops(sheet: Sheet, hints: Hints) -> Iterator[tuple[Row | None, list[Row], str]]:
    """Yield each possible header, the rows below it, and the doubt about it."""
    rows = sheet.rows
    first = next((i for i, row in enumerate(rows) if is_data(row)), None)
    if first is None:
        return
    above, body = rows[:first], rows[first:]
    for row in above:
        if re.fullmatch(r'[-\d."]+([,;| ][-\d.eE"]*)+', row.first):  # That is no title.
            raise ValueError(f"Line {row.line} is not divided into cells as the others are.")
    position = _header_among(above, body, sheet.delimiter == " ", hints)
    if position is not None:
        yield above[position], rows[position + 1 :], ""
        return
    is_header = _is_header(body[0], body[1:], hints) if hints.header is None else hints.header
    if is_header is not True:
        # A word alone above the ids is a title, or the first row of a lower triangle.
        is_lone = bool(above) and above[-1].width == 1 and is_text(body[-1].first)
        if is_lone and not hints.square and hints.header is None:
            raise ValueError(
                f"Line {above[-1].line} has no numbers for {above[-1].first!r}. If it is a title, "
                "remove it or pass --no-header."
            )
        # A first row of data begins with its diagonal, which is mostly 0.
        is_odd = is_header is None and body[0].first.strip("0").isdecimal() and hints.square
        is_odd &= body[0].width == body[-1].width and _could_be_ids(body[0].cells(), body[1:])
        yield None, body, _ASK_HEADER.format(body[0].line) * is_odd
        if is_lone and hints.square and body[0].width == 2 and body[0].rest.text.strip("0.,"):
            yield None, rows[first - 1 :], ""
    if is_header is not False and len(body) > 1:
        yield body[0], body[1:], "" if is_header else _ASK_HEADER.format(body[0].line)


def layouts(sheet: Sheet, hints: Hints) -> Iterator[Callable[[], Reading]]:
    """Yield the readings with and without a header and ids, as far as the cells allow them."""
    for header, body, doubt in _tops(sheet, hints):
        has_ids = hints.ids
        if has_ids is None:
            has_ids = _has_ids(None if header is None else header.cells(), body, hints)
        read = partial(_read, header, body, is_spaced=sheet.delimiter == " ", hints=hints)
        if has_ids is not True:
            yield partial(read, has_ids=False, doubt=doubt)
        # With a number in the corner, every symmetric matrix would repeat its first column.
        if hints.ids or (
            has_ids is not False and not (header and doubt and is_number(header.first))
        ):
            yield partial(read, has_ids=True, doubt=doubt or ("" if has_ids else _ASK_IDS))
