"""Reading sequences from FASTA, and other text from a column of a table."""

import re
from functools import partial

from mrglvq.dissimilarity.ids import check_distinct
from mrglvq.io import cells
from mrglvq.io.columns import labelled
from mrglvq.io.metadata import Cell, Metadata
from mrglvq.io.source import Source
from mrglvq.io.table import Objects
from mrglvq.runtime.files import ENCODING, FilePath, naming


def is_fasta(source: Source, encoding: str = ENCODING) -> bool:
    """Say whether a file has a FASTA header on one of its first lines."""
    start = source.start.decode(encoding, "replace").splitlines()[:20]
    return source.kind == "text" and any(line.startswith(">") for line in start)


def read_fasta(path: FilePath, *, encoding: str = ENCODING) -> Objects:
    """Read sequences, in capitals. Each one's id is the first word of its header.

    Parameters
    ----------
    path : str or Path
        The file, which may be compressed or a pipe.
    encoding : str
        That of the text.

    Returns
    -------
    Objects
    """
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    with naming(path):
        lines = [line.strip() + "\n" for line in Source.of(path).lines(encoding)]
        starts = [number for number, line in enumerate(lines, start=1) if line[0] == ">"]
        if not starts:
            raise ValueError("It is not FASTA: no line starts with >.")
        if any(re.fullmatch(r"[A-Za-z]{30,}\n", line) for line in lines[: starts[0]]):
            raise ValueError(f"The sequence above line {starts[0]} has no header.")
        ids, sequences = [], []
        records = SimpleFastaParser(line for line in lines if line[0] not in ";#")  # type: ignore[no-untyped-call]
        for number, (title, letters) in zip(starts, records, strict=True):
            if not (title and letters):
                raise ValueError(
                    f"The header on line {number} has no {'sequence' if title else 'id'}."
                )
            if odd := re.search(r"[^A-Za-z*.?-]", letters):
                raise ValueError(f"The sequence below line {number} contains {odd[0]!r}.")
            ids.append(title.split()[0])
            sequences.append(letters.upper())
        check_distinct(ids, "the headers")
    return Objects(sequences, ids, None, {"file": "fasta"})


def read_texts(
    path: FilePath,
    column: str,
    *,
    id_column: str | None = None,
    label_column: str | None = None,
    group_column: str | None = None,
    missing: str = "refuse",
    sheet: str | None = None,
    encoding: str = ENCODING,
) -> Objects:
    """Read one text per row of a table. Letter case is kept, and spaces at the ends are not.

    Parameters
    ----------
    path : str or Path
        The table, which may be compressed, a pipe or a spreadsheet.
    column : str
        The heading of the texts.
    id_column : str, optional
        That of the ids. By default it is one such as "id" or "sample", or a blank first one.
    label_column, group_column : str, optional
        Those of the labels and groups, if they are in this file.
    missing, sheet, encoding
        As in `read_labels`.

    Returns
    -------
    Objects
    """
    with naming(path):
        choose = partial(
            cells.delimiter_of_table, names={column, column.lower(), column.title(), column.upper()}
        )
        rows = cells.read_sheet(Source.of(path), encoding, choose, sheet).rows
        table = Metadata(rows, [row.cells() for row in rows], [])
        if not rows:
            raise ValueError("It is empty.")
        table = table.headed_by(column, id_column)
        position, lines = table.position(column), [row.line for row in table.source]
        if "" in (texts := table.column(position)):
            raise ValueError(f"Line {lines[texts.index('')]} has no text under {column!r}.")
        keys = [
            k
            for k, heading in enumerate(table.headings)
            if k != position and (cells.ID_HEADING.fullmatch(heading) or not (heading or k))
        ]
        keys = keys if id_column is None else [table.position(id_column)]
        ids = table.column(max(keys, key=lambda k: bool(table.headings[k]))) if keys else None
        check_distinct(ids or (), "the table")
        found = {
            role: list(map(Cell, lines, table.column(table.position(name)), strict=True))
            for role, name in (("label", label_column), ("group", group_column))
            if name is not None
        }
        form = {"file": "table", "text": column} | ({"id": id_column} if id_column else {})
        return labelled(Objects(texts, ids, None, form), found, missing)
