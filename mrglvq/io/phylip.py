"""The PHYLIP layout: a count, then a name and its numbers per object, in lines that may wrap."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from mrglvq.io.cells import Row, Sheet, is_text
from mrglvq.io.reading import Hints, MisfitError, Reading, is_diagonal

#: For object `i` of `n`: the first column that its row holds, and the last plus one.
_SHAPES: dict[str, Callable[[int, int], tuple[int, int]]] = {
    "square": lambda i, n: (0, n),
    "lower": lambda i, n: (0, i),
    "lower with diagonal": lambda i, n: (0, i + 1),
    "upper": lambda i, n: (i + 1, n),
    "upper with diagonal": lambda i, n: (i, n),
}
_NAME_WIDTH = 10


def count_line(rows: list[Row]) -> int | None:
    """Return the position of the row that only counts the objects, below any titles."""
    for position, row in enumerate(rows[:20]):
        first, *others = row.text.lstrip("\t").split("\t", 2)
        if first.isdecimal() and others in ([], ["labelled"], ["labeled"]):
            return position if position + 1 < len(rows) else None
        if not is_text(first) or (others and not is_text(others[0])):
            break
    return None


def free_name(row: Row, is_spaced: bool) -> tuple[str, Row]:
    """Cut off the first cell; between spaces, together with the words that follow it."""
    name, rest = row.first, row.rest
    while is_spaced and is_text(name) and is_text(rest.first):
        name, rest = f"{name} {rest.first}", rest.rest
    return name, rest


def _fixed_name(row: Row) -> tuple[str, Row]:
    """Cut off the first ten characters, as strict PHYLIP does."""
    name, edge = row.opening[:_NAME_WIDTH].strip(), row.opening[_NAME_WIDTH - 1 :]
    rest = Row(row.line, row.text[len("\t".join(name.split())) :].lstrip("\t"))
    is_cut = len(edge.split()) == 1 and len(edge.strip()) == 2
    has_data = re.search(r'"| \d+[.,]\d+', name) or (is_cut and " " in name)
    if not name or has_data or is_text(rest.first):
        raise MisfitError(f"Line {row.line} does not begin with a name of ten characters.")
    return name, rest


def _read(
    count: Row, body: list[Row], cut: Callable[[Row], tuple[str, Row]], shape: str
) -> Reading:
    size, lines = int(count.text.split()[0]), iter(body)
    names, rows, places = [], [], []
    for i, line in enumerate(lines):
        (name, row), (first, last) = cut(line), _SHAPES[shape](i, size)
        parts, width = [row.text], row.width
        while width < last - first and (more := next(lines, None)) and not is_text(more.first):
            parts.append(text := more.text.lstrip("\t"))
            width += text.count("\t") + 1
        if i >= size:
            raise MisfitError(f"Line {count.line} announces {size} objects, but more follow.")
        if width != last - first:
            raise MisfitError(
                f"Line {line.line} has {width} numbers for {name!r}, where a {shape} matrix of "
                f"{size} objects has {last - first}. If names hold spaces, put a tab after each."
            )
        names.append(name)
        rows.append(Row(line.line, "\t".join(filter(None, parts))))
        places.append((i, first))
    if len(rows) != size:
        raise MisfitError(f"Line {count.line} announces {size} objects, but {len(rows)} follow.")
    if shape.endswith("diagonal"):
        ends = [row.text.rpartition("\t")[2] if "lower" in shape else row.first for row in rows]
        if not is_diagonal(ends, rows):
            raise MisfitError(
                "Each row has one number too many, which is no diagonal. If names end in a "
                "number, put a tab after each."
            )
    return Reading(rows, places, (size, size), names)


def layouts(sheet: Sheet, position: int, hints: Hints) -> Iterator[Callable[[], Reading]]:
    """Yield every shape, with both kinds of name. New objects come in whole rows only."""
    count, body = sheet.rows[position], sheet.rows[position + 1 :]
    cuts: list[Callable[[Row], tuple[str, Row]]] = [
        partial(free_name, is_spaced=sheet.delimiter == " ")
    ]
    cuts += [_fixed_name] * (sheet.delimiter == " ")
    size, width = int(count.text.split()[0]), cuts[0](body[0])[1].width

    def gap(shape: str) -> int:
        first, last = _SHAPES[shape](0, size)
        return abs(last - first - width)

    for shape in sorted(_SHAPES, key=gap) if hints.square else ["square"]:
        yield from (partial(_read, count, body, cut, shape) for cut in cuts)
