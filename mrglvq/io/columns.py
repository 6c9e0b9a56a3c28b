"""Taking the columns that are no features, such as labels, off a table of objects."""

import re
from collections.abc import Mapping

from mrglvq.io.cells import Row, Sheet
from mrglvq.io.grid import is_data
from mrglvq.io.labels import as_labels
from mrglvq.io.metadata import Cell, find
from mrglvq.io.table import Objects

#: What QIIME and mothur write beside the counts.
_ANNOTATION = re.compile(r"taxonomy|consensus ?lineage|numotus", re.I)


def labelled(objects: Objects, found: Mapping[str, list[Cell]], missing: str) -> Objects:
    """Add the labels and groups in these cells."""
    labels, groups = (
        as_labels(found[role], missing) if role in found else None for role in ("label", "group")
    )
    return objects._replace(labels=labels, groups=groups)


def without_columns(
    sheet: Sheet, wanted: Mapping[str, str], optional: bool
) -> tuple[Sheet, dict[str, dict[int, str]]]:
    """Take out columns by heading or number. Return their cells, by role and by line.

    The column in the role "id" moves to the front. With `optional`, a heading may be absent.
    """
    rows = sheet.rows
    first = next((i for i, row in enumerate(rows) if is_data(row)), 0)
    heads = [(i, row.cells()) for i, row in enumerate(rows[: first + 1]) if row.width > 1]
    named = [
        head
        for head in heads
        if any(find(head[1], name) for name in wanted.values() if not name.isdecimal())
    ]
    top, headings = (named or [head for head in heads if head[0] < first] or [(first, [])])[-1]
    # R gives the column of row names no heading.
    shift = bool(headings) and all(
        row.width == len(headings) + 1 for row in rows[top + 1 : top + 20]
    )
    headings, places = [""] * shift + headings, {}
    for role, name in wanted.items():
        found = [int(name) - 1] if name.isdecimal() and int(name) else find(headings, name)
        if len(found) == 1:
            places[role] = found[0]
        elif found or not optional:
            listing = ", ".join(map(repr, headings[:12])) or "unnamed; give a number from 1"
            raise ValueError(f"There is no single column {name!r}. The columns are {listing}.")
    dropped = {k for k, heading in enumerate(headings) if _ANNOTATION.fullmatch(heading)}
    dropped |= set(find(headings, "label") if find(headings, "numOtus") else ())
    dropped |= set(places.values())
    if not dropped:
        return sheet, {}
    kept: list[Row] = []
    taken: dict[str, dict[int, str]] = {role: {} for role in places}
    for i, row in enumerate(rows[top:]):
        is_head = i == 0 and bool(headings)
        cells = headings if is_head else row.text.split("\t", max(dropped) + 1)
        for role, k in places.items():
            taken[role][row.line] = cells[k] if k < len(cells) else ""
        front = ["id" if is_head else taken["id"][row.line]] if "id" in places else []
        rest = [cell for k, cell in enumerate(cells) if k not in dropped]
        if not (text := "\t".join(front + rest).rstrip("\t")):
            raise ValueError(f"Line {row.line} has no numbers.")
        kept.append(Row(row.line, text))
    return sheet._replace(rows=kept), taken
