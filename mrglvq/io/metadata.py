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
    """Rows as they came and as cells, and their headings if these are known."""

    source: list[Row]
    rows: list[list[str]]
    headings: list[str]

    @classmethod
    def of(cls, rows: list[Row], ids: Sequence[str]) -> Metadata:
        """Drop the comments. A single row is a list."""
        known = set(ids)
        is_wide = bool(rows) and rows[-1].width > 1
        rows = [
            row
            for row in rows
            if row.first in known
            or not re.match(r"#" if is_wide and row.width == 1 else r"#( |$|q2:)", row.first)
        ]
        if not rows:
            raise ValueError("It is empty.")
        if len(rows) == 1:
            return cls(rows * rows[0].width, [[cell] for cell in rows[0].cells()], [])
        return cls(rows, [row.cells() for row in rows], [])

    def column(self, position: int) -> list[str]:
        """Return the cells of one column."""
        return [row[position] if position < len(row) else "" for row in self.rows]

    def below(self, top: int, id_column: str | None = None) -> Metadata:
        """Return the table under the headings in row `top`, none of whose cells may lack one."""
        headings, table = self.rows[top], Metadata(self.source[top + 1 :], self.rows[top + 1 :], [])
        longer = [row.line for row in table.source if row.width > len(headings)]
        # R's write.table gives the column of row names no heading.
        size = self.source[top].width + self.source[top].padding + 1
        if headings[0] and {row.width + row.padding for row in table.source} == {size}:
            is_titled = ID_HEADING.fullmatch(headings[0]) or 0 in find(headings, id_column or "\t")
            if longer and (not is_titled or is_numbering(table.column(0))):
                return table._replace(headings=["", *headings])
            if not is_titled and len(headings) > 1:
                raise ValueError(
                    f"Every line has one more cell than the headings, and the last is empty. If "
                    f"{headings[0]!r} is the first column's heading, name it with --id-column; if "
                    "R wrote the table, write it with col.names=NA."
                )
        if longer:
            raise ValueError(
                f"Line {longer[0]} has more cells than line {self.source[top].line} has headings."
                " Put quotes around a cell that holds the delimiter, and name every column."
            )
        return table._replace(headings=headings)

    def headed_by(self, name: str, id_column: str | None) -> Metadata:
        """Return the table under the first row that has the heading `name`."""
        for top, row in enumerate(self.rows[: min(50, len(self.rows) - 1)]):
            is_title = (
                len(row) == 1 and find(self.rows[top + 1], name) and len(self.rows[top + 1]) > 1
            )
            if find(row, name) and not is_title:
                return self.below(top, id_column)
        if self.source[0] is self.source[-1]:
            raise ValueError("It has only one line.")
        raise ValueError(f"There is no column {name!r}. {self.listing()}")

    def position(self, name: str) -> int:
        """Return the column with this heading."""
        if len(found := find(self.headings, name)) != 1:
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


def find(cells: list[str], name: str) -> list[int]:
    """Return the cells that are `name`; if none is, those that differ in letter case or a #."""
    exact = [k for k, cell in enumerate(cells) if cell == name]
    folded = name.lstrip("# ").casefold()
    return exact or [k for k, cell in enumerate(cells) if cell.lstrip("# ").casefold() == folded]


def _id_column(table: Metadata, candidates: list[int], ids: Sequence[str]) -> int | None:
    """Return the column that names the objects, whether or not it names the right ones."""
    top = next((row for row in table.rows if len(row) > 1), [])
    headings = dict(enumerate(table.headings or top))
    # Without a heading that the user has named, the first row may be one, or an object's.
    rows = table.rows if table.headings else [row for row in table.rows if len(row) > 1][1:]
    cells = {k: table._replace(rows=rows).column(k) for k in candidates}
    varied = [k for k in candidates if 2 * len(set(cells[k])) > len(rows)]
    titled = [k for k in candidates if ID_HEADING.fullmatch(headings.get(k, ""))]
    hits = {k: len(set(ids).intersection(cells[k])) for k in candidates}
    matched = [k for k in varied if 2 * hits[k] >= min(len(ids), len(rows)) > 0]
    numbered = [k for k in matched if not headings.get(k) and is_numbering(cells[k])]
    others = [k for k in matched if k not in numbered and len(set(cells[k])) > 0.8 * len(rows)]
    if best := [k for k in others if k in titled]:
        others = best
    elif titled and numbered:  # Row numbers do not stand in for ids that fail to match.
        return titled[0]
    else:
        others = [
            k for k in others or matched if hits[k] == max(hits[j] for j in others or matched)
        ]
        others += [k for k in numbered if others and hits[k] == hits[others[0]]]
    if rivals := [k for k in others if cells[k] != cells[others[0]]]:
        raise ValueError(
            f"Columns {others[0] + 1} and {rivals[0] + 1} both hold the objects' ids. Choose with "
            "--id-column (id_column= in Python), or remove one."
        )
    return next(
        iter([*others, *(k for k in candidates if hits[k] and not numbered), *titled, *varied]),
        None,
    )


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
        table = table.headed_by(name, wanted.id_column)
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
    lines = [row.line for row in table.source]
    cells = list(map(Cell, lines, table.column(position), strict=True))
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
