"""The arguments of the commands, and the files and parameters that they name."""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import click
import numpy as np

import mrglvq
from mrglvq import io
from mrglvq.checks import Array
from mrglvq.cli import output
from mrglvq.cli.objects import read_objects
from mrglvq.dissimilarity.metric import Metric
from mrglvq.io.source import Source
from mrglvq.io.texts import is_fasta
from mrglvq.runtime import files

#: The options that go with one kind of object.
_OF_METRIC = {"window": "series", "text_column": "texts"}
_OF_METRIC |= dict.fromkeys(["relative", "absent_zero", "samples"], "vectors")


@dataclass
class Options:
    """The arguments of any command."""

    matrix: str
    similarity: bool
    variable: str | None
    header: bool | None
    ids: bool | None
    decimal: str | None
    condensed: str | None
    encoding: str | None
    as_json: bool
    labels: str | None = None
    model: str = ""
    output: str | None = None
    label_column: str | None = None
    id_column: str | None = None
    label_sheet: str | None = None
    unlabelled: str = "refuse"
    prototypes: int | str | None = None
    prototypes_per_class: int | None = None
    method: str = "median"
    seed: int = 0
    balanced: bool = False
    folds: int | None = None
    hold_out: bool = False
    precomputed: bool = False
    threshold: float | None = None
    target_error: float | None = None
    target_coverage: float | None = None
    outlier_rate: float | None = None
    confidence: float | None = None
    per_class: bool = False
    sets: float | None = None
    group_column: str | None = None
    repeats: int = 1
    predictions: str | None = None
    jobs: int | None = None
    plots: str | None = None
    plot_format: str = "png"
    timeout: float | None = None
    metric: str | None = None
    window: int | None = None
    relative: bool = False
    absent_zero: bool = False
    text_column: str | None = None
    samples: str | None = None
    max_evaluations: int | None = None
    pin: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()
    export: str | None = None

    @cached_property
    def source(self) -> Source:
        """DATA, opened once, as it may be a pipe."""
        with files.naming(self.matrix):
            return Source(self.matrix)

    def read_matrix(self, **more: Any) -> io.Table:
        """Read DATA."""
        names = "variable", "header", "ids", "decimal", "condensed"
        options = {name: getattr(self, name) for name in names} | more
        return io.read_matrix(self.source, encoding=self.encoding or files.ENCODING, **options)

    @cached_property
    def label_source(self) -> Source:
        """LABELS, likewise."""
        with files.naming(str(self.labels)):
            return Source(str(self.labels))

    @property
    def has_one_file(self) -> bool:
        """Whether any labels are in DATA itself."""
        return self.labels is None or Path(self.labels).samefile(self.matrix)

    @property
    def missing(self) -> str:
        """What the readers do about a missing label."""
        return "mask" if self.unlabelled == "drop" else self.unlabelled

    def named_metric(self) -> Metric | None:
        """Return the metric with its options, or None for a matrix."""
        given = {name: getattr(self, name) for name in _OF_METRIC if getattr(self, name)}
        metric = (
            None
            if self.metric is None
            else Metric.of(
                self.metric, {k: v for k, v in given.items() if k not in ("text_column", "samples")}
            )
        )
        kind = None if metric is None else "vectors" if metric.takes_vectors else metric.takes
        if odd := [name for name in given if _OF_METRIC[name] != kind]:
            option = odd[0].replace("_", "-")
            raise click.UsageError(f"--{option} goes with a --metric for {_OF_METRIC[odd[0]]}.")
        return metric

    def read_data(self) -> io.Table | io.Objects:
        """Read DATA, as a square matrix or as the objects of the metric."""
        if (metric := self.named_metric()) is not None:
            return read_objects(self, metric)
        if is_fasta(self.source, self.encoding or files.ENCODING):
            raise ValueError(f"{self.matrix} holds sequences. Pass --metric levenshtein.")
        try:
            return self.read_matrix()
        except ValueError as error:
            raise ValueError(f"{error} If it holds objects, name a --metric.") from None

    def read_labelled(self, table: Any = None) -> tuple[Any, Array, Array, Any]:
        """Return DATA, its labels, whether each object has one, and the groups if any."""
        table = table or self.read_data()
        labels, groups = getattr(table, "labels", None), getattr(table, "groups", None)
        if labels is None:
            if self.labels is None:
                raise click.UsageError("Give LABELS, or for a table of objects, --label-column.")
            source = self.label_source
            options: dict[str, Any] = {"id_column": self.id_column, "sheet": self.label_sheet}
            options |= {"missing": self.missing, "encoding": self.encoding or files.ENCODING}
            labels = io.read_labels(source, table, column=self.label_column, **options)
            if self.group_column is not None:
                groups = io.read_groups(source, table, column=self.group_column, **options)
        known = ~np.ma.getmaskarray(labels)
        if groups is not None:
            known &= ~np.ma.getmaskarray(groups)
        if self.unlabelled == "drop":
            click.echo(
                f"Left out {(~known).sum()} of {len(known)} objects for want of a label.", err=True
            )
        return (
            table,
            np.ma.getdata(labels),
            known,
            None if groups is None else np.ma.getdata(groups),
        )

    def parameters(self, table: io.Table | io.Objects) -> dict[str, Any]:
        """Return the estimator's parameters, for these data."""
        if self.prototypes is not None and self.prototypes_per_class is not None:
            raise click.UsageError("Give --prototypes or --prototypes-per-class, not both.")
        if self.prototypes_per_class is not None and self.method != "median":
            raise click.UsageError("The relational method takes a total, in --prototypes.")
        shares = (
            {"prototypes_per_class": self.prototypes_per_class} if self.method == "median" else {}
        )
        metric = self.named_metric()
        pinned, banned = (
            [int(name) if table.row_ids is None and name.isdecimal() else name for name in names]
            for names in (self.pin, self.ban)
        )
        return shares | {
            "metric": "precomputed" if metric is None else metric.measure,
            "metric_params": None if metric is None else metric.options or None,
            "max_evaluations": self.max_evaluations,
            "n_jobs": self.jobs,
            "pinned": pinned or None,
            "banned": banned or None,
            "n_prototypes": self.prototypes,
            "class_weight": "balanced" if self.balanced else None,
            "similarity": self.similarity,
            "random_state": self.seed,
            "n_folds": self.folds or 5,
        }

    def rule(self) -> mrglvq.Reject | None:
        """Return the rule for rejecting, if there is one."""
        aims = {
            name: getattr(self, name) for name in ("threshold", "target_error", "target_coverage")
        }
        if sum(value is not None for value in aims.values()) > 1:
            raise click.UsageError(
                "Give only one of --threshold, --target-error and --target-coverage."
            )
        if self.confidence is not None and self.target_error is None:
            raise click.UsageError("--confidence goes with --target-error.")
        is_aimed = self.target_error is not None or self.target_coverage is not None
        if self.per_class and not (is_aimed or self.sets):
            raise click.UsageError("--per-class goes with a target or with --sets.")
        aims |= {"outlier_rate": self.outlier_rate, "confidence": self.confidence}
        if all(value is None for value in aims.values()):
            return None
        return mrglvq.Reject(**aims, per_class=self.per_class and is_aimed)

    def check_output(self, path: str | None, may_be_model: bool = False) -> None:
        """Refuse an output that cannot be written, or that is one of the inputs."""
        if path not in (None, "-"):
            files.check_writable(target := Path(str(path)))
            inputs = filter(None, (self.matrix, self.labels, "" if may_be_model else self.model))
            if target.exists() and any(map(target.samefile, inputs)):
                raise click.UsageError(f"{path} is one of the inputs; name another output.")

    def show(self, result: Any) -> None:
        """Print a result that has a readable form."""
        if self.as_json:
            output.write_json(result, sys.stdout)
        else:
            click.echo(result)
