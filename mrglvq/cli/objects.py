"""Files of objects: which reader a metric takes, and writing prototypes back in the same form."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from mrglvq import io
from mrglvq.cli import output
from mrglvq.dissimilarity.metric import Metric
from mrglvq.io.texts import is_fasta
from mrglvq.model.fitted import Model
from mrglvq.runtime import files

if TYPE_CHECKING:
    from mrglvq.cli.options import Options


def read_objects(options: Options, metric: Metric, model: Model | None = None) -> io.Objects:
    """Read DATA. New objects for a `model` are taken to be laid out as in its training."""
    form, encoding = {} if model is None else model.input.form, options.encoding or files.ENCODING
    given = {"label": options.label_column, "group": options.group_column, "id": options.id_column}
    own = {role: name for role, name in given.items() if name and options.has_one_file}
    remembered = {role: name for role, name in form.items() if role in given and not own}
    columns: dict[str, Any] = {f"{role}_column": name for role, name in own.items()}
    columns |= {"missing": options.missing, "encoding": encoding}
    if metric.takes == "texts":
        column = options.text_column or form.get("text")
        if not options.text_column and is_fasta(options.source, encoding):
            if own:
                raise click.UsageError("FASTA holds no columns; give the labels as LABELS.")
            return io.read_fasta(options.source, encoding=encoding)
        if column is None:
            raise ValueError(f"{options.matrix} is not FASTA. For a table, pass --text-column.")
        columns.setdefault("id_column", form.get("id"))
        return io.read_texts(options.source, column, sheet=options.variable, **columns)
    columns |= {name: getattr(options, name) for name in ("variable", "header", "ids", "decimal")}
    if model is not None and remembered:
        columns |= {f"{role}_column": name for role, name in remembered.items()}
        columns["classes"] = model.prototypes.classes.tolist()
    if metric.takes == "series":
        return io.read_series(options.source, **columns)
    if model is not None:
        columns["features"] = model.input.feature_names
    elif not options.has_one_file:
        columns |= {"metadata": options.label_source, "label_sheet": options.label_sheet}
    table = io.read_features(options.source, samples=options.samples, **columns)
    features = {name.casefold() for name in table.column_ids or ()}
    if leaks := [name for name in given.values() if name and name.casefold() in features]:
        raise ValueError(
            f"{options.matrix} has a column {leaks[0]!r} too, which would count as a feature. "
            "Remove it, or leave out LABELS."
        )
    return table


def export(model: Model, path: str) -> None:
    """Write the prototypes as FASTA, a table or an array, as the training objects came."""
    objects, form, metric = model.prototypes.objects, model.input.form, model.input.metric
    if metric is None or not metric.is_named:
        raise ValueError("Only a model with a named metric holds prototypes to export.")
    ids = model.prototype_indices if model.prototype_ids is None else model.prototype_ids
    labels = model.prototype_labels.tolist()
    if form.get("file") == "fasta":
        with files.replacing(path) as stream:
            for name, label, sequence in zip(ids, labels, objects, strict=True):
                stream.write(f">{name} {' '.join(str(label).split())}\n{sequence}\n")
    elif metric.takes != "texts" and (Path(path).suffix == ".npy" or objects[0].ndim > 1):
        padded = np.full((len(objects), max(map(len, objects)), *objects[0].shape[1:]), np.nan)
        for row, values in zip(padded, objects, strict=True):
            row[: len(values)] = values
        with files.replacing(path, "wb") as stream:
            np.save(stream, padded)
    else:
        with files.replacing(path) as stream:
            delimiter = "," if Path(path).suffix.lower() == ".csv" else "\t"
            writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
            writer.writerows(_rows(model, ids.tolist(), labels))


def _rows(model: Model, ids: list[Any], labels: list[Any]) -> list[Any]:
    form, names, objects = model.input.form, model.input.feature_names, model.prototypes.objects
    is_text = isinstance(objects[0], str)
    body = [[text] if is_text else text.tolist() for text in objects]
    heading = [form.get("text", "text")] if is_text else [] if names is None else names.tolist()
    if heading or model.prototype_ids is not None:
        heading = [
            form.get("id", "id"),
            *(heading or (f"t{t}" for t in range(max(map(len, body))))),
        ]
        body = [[name, *row] for name, row in zip(ids, body, strict=True)]
    if column := form.get("label"):
        at = int(column) - 1 if column.isdecimal() else 1
        heading[at:at] = ["label" if column.isdecimal() else column] * bool(heading)
        body = [[*row[:at], label, *row[at:]] for label, row in zip(labels, body, strict=True)]
    rows = [[output.as_text(cell) for cell in row] for row in [heading] * bool(heading) + body]
    return list(zip(*rows, strict=True)) if form.get("samples") == "columns" else rows
