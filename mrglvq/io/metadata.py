"""Finding a column in a list or a metadata table, and joining it to the objects by id."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mrglvq.dissimilarity.ids import FileWarning, locate
from mrglvq.io.cells import ID_HEADING, Row, is_number
from mrglvq.io.text import is_numbering

_HEADING = re.compile(r"labels?|class(es)?|groups?|category|targets?|species|type", re.I)
_OPTION = "--label-column"


class Cell(NamedTuple):
    """An object's entry in the wanted column. One without a row is on line 0."""

    line: int
    text: str


class Metadata(NamedTuple):
    """Rows of cells, and their headings if these are known."""

    lines: list[int]
    rows: list[list[str]]
    headings: list[str]

    @classmethod
    def of(cls, rows: list[Row], ids: Sequence[str]) -> "Metadata":
        """Drop the comments. A single row is a list."""
        known = set(ids)
        rows = [r for r in rows if r.first in known or not re.match(r"#( |$|q2:)", r.first)]
        if not rows:
            raise ValueError("It is empty.")
        if len(rows) == 1:
            return cls([rows[0].line] * rows[0].width, [[cell] for cell in rows[0].cells()], [])
        return cls([row.line for row in rows], [row.cells() for row in rows], [])

    def column(self, position: int) -> list[str]:
        """Return the cells of one column."""
        return [row[position] if position < len(row) else "" for row in self.rows]

    def below(self, top: int) -> "Metadata":
        """Return the table under the headings in row `top`, none of whose cells may lack one."""
        headings, table = self.rows[top], Metadata(self.lines[top + 1 :], self.rows[top + 1 :], [])
        extra = [len(row) - len(headings) for row in table.rows]
        # R's write.table gives the column of row names no heading.
        if set(extra) == {1} and headings[0] and not ID_HEADING.fullmatch(headings[0]):
            return table._replace(headings=["", *headings])
        if extra and max(extra) > 0:
            line = table.lines[next(i for i, more in enumerate(extra) if more > 0)]
            raise ValueError(
                f"Line {line} has more cells than the headings on line {self.lines[top]}. Put "
                "quotes around a cell that holds the delimiter, and give every column a heading."
            )
        return table._replace(headings=headings)

    def headed_by(self, name: str) -> "Metadata":
        """Return the table under the first row that has the heading `name`."""
        for top, row in enumerate(self.rows[: min(50, len(self.rows) - 1)]):
            is_title = (
                len(row) == 1 and _find(self.rows[top + 1], name) and len(self.rows[top + 1]) > 1
            )
            if _find(row, name) and not is_title:
                return self.below(top)
        raise ValueError(f"There is no column {name!r}. {self.listing()}")

    def position(self, name: str) -> int:
        """Return the column with this heading."""
        if len(found := _find(self.headings, name)) != 1:
            cause = f"are {len(found)} columns named" if found else "is no column"
            raise ValueError(f"There {cause} {name!r}. {self.listing()}")
        return found[0]

    def listing(self) -> str:
        """Name the columns."""
        usual = Counter(map(len, self.rows)).most_common(1)[0][0]
        headings = self.headings or next(row for row in self.rows if len(row) >= usual)
        return f"Its columns are {', '.join(map(repr, headings[:40]))}."

    def filled(self) -> list[int]:
        """Return the columns that are not empty, apart from titles."""
        usual = Counter(map(len, self.rows)).most_common(1)[0][0]
        rows = [row for row in self.rows if sum(map(bool, row)) > 1] if usual > 1 else []
        rows = rows if 4 * len(rows) > len(self.rows) else self.rows[len(self.rows) // 2 :]
        return sorted({k for row in rows for k, cell in enumerate(row) if cell})


def _find(cells: list[str], name: str) -> list[int]:
    """Return the cells that are `name`; if none is, those that differ in letter case or a #."""
    exact = [k for k, cell in enumerate(cells) if cell == name]
    folded = name.lstrip("# ").casefold()
    return exact or [k for k, cell in enumerate(cells) if cell.lstrip("# ").casefold() == folded]


def _id_column(table: Metadata, candidates: list[int], ids: Sequence[str]) -> int | None:
    """Return the column that names the objects, whether or not it names the right ones."""
    known, cells = set(ids), {k: table.column(k) for k in candidates}
    hits = {k: len(known.intersection(cells[k])) for k in candidates}

    def heading(k: int) -> str:
        return table.headings[k] if k < len(table.headings) else cells[k][0]

    def is_row_number(k: int) -> bool:
        return not heading(k) and is_numbering(list(filter(None, cells[k])))

    titled = [k for k in candidates if ID_HEADING.fullmatch(heading(k))]
    real = [k for k in candidates if not is_row_number(k)]
    if matched := [k for k in real if hits[k]]:
        best = [k for k in matched if k in titled or not heading(k)] or matched
        best = [k for k in best if hits[k] == max(hits[other] for other in best)]
        if any(cells[k][1:] != cells[best[0]][1:] for k in best):
            raise ValueError(
                f"Columns {best[0] + 1} and {best[1] + 1} both hold the objects' ids. Choose with "
                "--id-column (id_column= in Python)."
            )
        # Numbered objects also turn up in a column of ages, say, where the ids fail to match.
        return (
            best[0] if best[0] in titled or not titled or hits[best[0]] == len(known) else titled[0]
        )
    varied = (
        k for k in candidates if 2 * len(set(cells[k])) > len(cells[k]) + (not table.headings)
    )
    return next(iter(titled), next(varied, None))


def _without_heading(table: Metadata, position: int, count: int | None) -> Metadata:
    """Drop a heading, and any title above it. Neither can be a label that occurs again."""
    texts = table.column(position)
    tally, is_numeric = Counter(texts), all(map(is_number, texts[len(texts) // 2 :]))
    leading = next((i for i, text in enumerate(texts) if text and tally[text] > 1), 1)
    for top in reversed(range(min(leading, 10))):
        is_extra = len(texts) - top - 1 == count
        is_usual = is_extra and (texts[top] in ("x", "y", "V1") or len(table.rows[top]) > 1)
        if (
            _HEADING.fullmatch(texts[top])
            or is_usual
            or (is_numeric and texts[top][:1].isalpha() and count != len(texts))
        ):
            return table.below(top)
    if count is not None and 0 < (extra := len(texts) - count) <= max(leading, 1):
        raise ValueError(
            f"It has {len(texts)} labels for {count} objects. If {texts[extra - 1]!r} is a "
            f"heading, name it with {_OPTION}."
        )
    if (
        is_numeric
        and texts[0][:1].isalpha()
        and tally[texts[0]] == 1
        and texts[0].upper() not in ("NA", "NAN")
    ):
        return table.below(0)
    if not is_numeric and len(texts) > 3 and [t for t, n in tally.items() if n == 1] == texts[:1]:
        message = f"{texts[0]!r} is read as a class of one. If it is a heading, a label is missing."
        warnings.warn(message, FileWarning, stacklevel=4)
    return table


class Wanted(NamedTuple):
    """Which column to read for which objects. With `allow_missing`, some may have no row."""

    column: str | None
    id_column: str | None
    ids: Sequence[str] | None
    n_objects: int | None
    allow_missing: bool


def read_column(rows: list[Row], wanted: Wanted) -> list[Cell]:
    """Return each object's cell in the wanted column: by id if both sides have ids."""
    table, ids = Metadata.of(rows, wanted.ids or ()), wanted.ids or ()
    if name := wanted.column or wanted.id_column:
        table = table.headed_by(name)
    position = None if wanted.column is None else table.position(wanted.column)
    others = [k for k in table.filled() if k != position]
    key = None
    if wanted.id_column is not None:
        key = table.position(wanted.id_column)
    elif len(others) + (position is not None) > 1:
        key = _id_column(table, others, ids)
    if position is None:
        if len(rest := [k for k in others if k != key]) != 1:
            raise ValueError(f"Choose the column with the labels with {_OPTION}. {table.listing()}")
        position = rest[0]
    if not (ids and key is not None) and not table.headings:
        table = _without_heading(table, position, wanted.n_objects)
    cells = list(map(Cell, table.lines, table.column(position)))
    if key is None:
        return cells
    keys = table.column(key)
    if not ids:
        if wanted.n_objects is not None and not is_numbering(keys):
            message = "The objects have no ids, so the labels are taken in order, not by their ids."
            warnings.warn(message, FileWarning, stacklevel=3)
        return cells
    present = set(keys).intersection(ids)
    listed = [name for name in ids if name in present] if wanted.allow_missing and present else ids
    where = f"column {key + 1} of the table" + ("" if present else ", where no id matches")
    found = dict(zip(listed, locate(listed, keys, where).tolist(), strict=True))
    return [cells[found[name]] if name in found else Cell(0, "") for name in ids]
