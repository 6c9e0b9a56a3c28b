"""Random tables in every layout and dialect: reading gives the truth or a refusal."""

import random

import numpy as np
import pytest

from mrglvq import io

IDS = {
    "words": lambda i: f"s{i}",
    "numbers": lambda i: str(101 + 7 * i),
    "dotted": lambda i: f"{i + 1}.2.{i}",
    "spaced": lambda i: f"Mouse {i}",
    "mixed": lambda i: f"ref{i}" if i == 2 else str(101 + i),
}
HALVES = {
    "square": lambda i, j: True,
    "lower": lambda i, j: j < i,
    "lower with diagonal": lambda i, j: j <= i,
    "upper": lambda i, j: j > i,
    "upper with diagonal": lambda i, j: j >= i,
}
DIALECTS = [(",", "."), ("\t", "."), (";", ","), (";", "."), ("\t", ","), ("|", "."), (" ", ".")]


def lay_out(rng, cells, ids, layout):
    """Return rows of cells, whether they hold ids, and whether they show how many belong."""
    n = len(ids)
    if layout == "condensed":
        listed = [cells[i][j] for i in range(n) for j in range(i + 1, n)]
        return rng.choice([[listed], [[cell] for cell in listed]]), False, True
    half = HALVES["square" if layout == "new" else rng.choice(list(HALVES))]
    if layout == "pairs":
        rows = [[ids[i], ids[j], cells[i][j]] for i in range(n) for j in range(n) if half(i, j)]
        return rows, True, True
    gap = None if layout == "phylip" else rng.choice([None, "", "NA"])
    rows = [[cells[i][j] if half(i, j) else gap for j in range(n)] for i in range(n)]
    rows = [[cell for cell in row if cell is not None] for row in rows]
    has_header, has_ids = (False, True) if layout == "phylip" else rng.choices([True, False], k=2)
    rows = [[name, *row] for name, row in zip(ids, rows, strict=True)] if has_ids else rows
    if layout == "phylip":
        return [[str(n)], *rows], True, True
    corner = rng.choice([[], [""], ["id"]]) if has_ids else []
    return [corner + ids] * has_header + rows, has_header or has_ids, has_header and layout != "new"


def spoil(rng, rows, is_counted):
    """Apply one blemish that leaves a trace."""
    i = rng.choice(
        [i for i, row in enumerate(rows) if any("." in c or "," in c for c in row[1:])] or [0]
    )
    j = rng.randrange(len(rows[i]))
    blemish = rng.choice(["word", "gap", "extra", "mangled", "quote", *["row"] * is_counted])
    if blemish == "row":
        del rows[-1]
    elif blemish == "extra":
        rows[i].append("7")
    elif j:
        rows[i][j] = {"word": "far", "gap": "NA", "mangled": "1.234.567", "quote": '"1'}[blemish]


def write(rng, rows, delimiter, path):
    quote = rng.random() < 0.2
    lines = [
        delimiter.join(f'"{c}"' if (quote or delimiter in c) and c[:1] != '"' else c for c in row)
        for row in rows
    ]
    style = rng.choice(["plain", "plain", "title", "blank lines", "trailing", "comment"])
    if style == "title" and delimiter != " ":
        lines[:0] = ["Distances of the second study", ""]
    lines = [line + {"blank lines": "\n", "trailing": delimiter}.get(style, "") for line in lines]
    text = "# exported 2024\n" * (style == "comment") + "\n".join(lines) + "\n"
    path.write_text(text, rng.choice(["utf-8", "utf-8-sig"]), newline=rng.choice(["\n", "\r\n"]))
    return text


@pytest.mark.parametrize("layout", ["grid", "phylip", "pairs", "condensed", "new"])
@pytest.mark.parametrize("is_spoilt", [False, True])
def test_a_matrix_is_read_right_or_refused(layout, is_spoilt, tmp_path):
    refused = []
    for seed in range(500):
        rng, n = random.Random(seed), 4 + seed % 5
        points = np.random.default_rng(seed).random((n, 3)) * rng.choice([1, 50])
        D = np.abs(points[:, None] - points).sum(axis=2).round(4) + 0.0001 * (1 - np.eye(n))
        (delimiter, mark), kind = rng.choice(DIALECTS), rng.choice(list(IDS))
        ids = [IDS[kind](i) for i in range(n)]
        cells = [[f"{value:.4f}".replace(".", mark) for value in row] for row in D]
        rows, has_ids, is_counted = lay_out(rng, cells, ids, layout)
        if delimiter == " " and any("" in row[1:] for row in rows):
            continue  # Spaces cannot show an empty cell.
        if is_spoilt:
            spoil(rng, rows, is_counted)
        text = write(rng, rows, delimiter, tmp_path / "D.txt")
        try:
            table = io.read_matrix(tmp_path / "D.txt", square=layout != "new")
        except ValueError as error:
            refused.append((kind, text, error))
            continue
        assert table.values.shape == D.shape, text
        assert table.values == pytest.approx(D), text
        found = table.row_ids or table.column_ids
        assert found == (ids if has_ids else None) or (is_spoilt and kind == "dotted"), text
    if (
        not is_spoilt
    ):  # Only ids that look like numbers, or a title above new objects, need an option.
        for kind, text, error in refused:
            is_titled, is_column = (
                layout == "new" and "study" in text,
                "decimal commas" in str(error),
            )
            assert kind in ("numbers", "mixed") or is_titled or is_column, (text, error)
            assert "--" in str(error), (text, error)


@pytest.mark.filterwarnings("ignore::mrglvq.io.FileWarning")
@pytest.mark.parametrize("is_spoilt", [False, True])
def test_labels_are_read_right_or_refused(is_spoilt, tmp_path):
    for seed in range(1000):
        rng, n = random.Random(seed), 6 + seed % 5
        ids, classes = (
            list(map(rng.choice(list(IDS.values())), range(n))),
            rng.choice([[1, 2], ["gut", "skin x"]]),
        )
        truth = rng.sample(classes * 5, 10)[:n]
        columns = {"sample": ids, "site": list(map(str, truth))}
        columns |= {"age": [str(rng.randrange(3)) for _ in ids]} if rng.random() < 0.5 else {}
        names = rng.sample(list(columns), len(columns))
        rows = [[columns[name][i] for name in names] for i in rng.sample(range(n), n)]
        is_from_r = rng.random() < 0.3
        if is_spoilt:
            row, blemish = rng.choice(rows), rng.choice(["id", "label", "extra", "row", "twice"])
            if blemish in ("id", "label"):
                row[names.index("sample" if blemish == "id" else "site")] = rng.choice(["", "NA"])
            elif blemish == "extra":
                row.insert(rng.randrange(len(row)), "note")
            else:
                rows = [other for other in rows if other is not row] + [row] * 2 * (
                    blemish == "twice"
                )
        rows = [[str(k + 1)] * is_from_r + row for k, row in enumerate(rows)]
        corner = rng.choice([[""], []]) if is_from_r and names[0] != "sample" else [""] * is_from_r
        delimiter = rng.choice(",;\t|")
        text = write(rng, [corner + names, *rows], delimiter, tmp_path / "y.txt")
        column = "site" if len(names) > 2 or is_from_r or rng.random() < 0.5 else None
        try:
            found = io.read_labels(
                tmp_path / "y.txt", io.Table(np.eye(n), ids), column=column
            ).tolist()
        except ValueError as error:
            found = truth if is_spoilt else error
        assert found == truth, text
