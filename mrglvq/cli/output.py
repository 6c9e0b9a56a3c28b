"""Printing results as CSV and JSON."""

import csv
import dataclasses
import json
import math
import re
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from mrglvq.checks import plain


def as_text(value: Any) -> Any:
    """Keep a spreadsheet from reading text as a formula, by the apostrophe that it knows."""
    is_risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_risky else value


def _cell(value: Any, is_label: bool) -> Any:
    if isinstance(value, list):
        value = " | ".join(map(str, value))
    if isinstance(value, float) and not is_label:
        return "" if math.isnan(value) else f"{value:.6g}"
    if not isinstance(value, str) or (is_label and re.fullmatch(r"-\d+(\.\d+)?", value)):
        return value
    return as_text(value)


def write_table(columns: Mapping[str, Any], stream: IO[str], as_json: bool) -> None:
    """Write columns of equal length as CSV, or as a JSON list of records."""
    if as_json:
        write_json(records(columns), stream)
        return
    # Quoted, text such as "a;=1" stays one cell where the spreadsheet's separator is another.
    plain_writer, quoting_writer = (
        csv.writer(stream, lineterminator="\n", quoting=quoting)
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    )
    plain_writer.writerow(columns)
    for record in records(columns):
        row = [_cell(value, name.endswith("label")) for name, value in record.items()]
        risky = any(isinstance(cell, str) and re.search(r"[;\t\r]", cell) for cell in row)
        (quoting_writer if risky else plain_writer).writerow(row)


def records(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Turn columns into a dict per row."""
    rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _as_data(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(key): _as_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_as_data(item) for item in value]
    value = plain(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_json(value: Any, stream: IO[str]) -> None:
    """Write strict JSON: NaN and infinity become null."""
    stream.write(json.dumps(_as_data(value), indent=2) + "\n")
