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
from mrglvq.io.source import Source
from mrglvq.runtime import files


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
    labels: str = ""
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

    @cached_property
    def source(self) -> Source:
        """MATRIX, opened once, as it may be a pipe."""
        with files.naming(self.matrix):
            return Source(self.matrix)

    def read_matrix(self, **more: Any) -> io.Table:
        """Read MATRIX."""
        names = "variable", "header", "ids", "decimal", "condensed"
        options = {name: getattr(self, name) for name in names} | more
        return io.read_matrix(self.source, encoding=self.encoding or files.ENCODING, **options)

    def read_labelled(self, table: io.Table | None = None) -> tuple[io.Table, Array, Array, Any]:
        """Return MATRIX, its labels, whether each object has one, and the groups if any."""
        table = table or self.read_matrix()
        with files.naming(self.labels):
            source = Source(self.labels)
        options: dict[str, Any] = {"id_column": self.id_column, "sheet": self.label_sheet}
        options["missing"] = "mask" if self.unlabelled == "drop" else self.unlabelled
        options["encoding"] = self.encoding or files.ENCODING
        labels, groups = io.read_labels(source, table, column=self.label_column, **options), None
        known = ~np.ma.getmaskarray(labels)
        if self.group_column is not None:
            groups = io.read_groups(source, table, column=self.group_column, **options)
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

    def parameters(self) -> dict[str, Any]:
        """Return the estimator's parameters."""
        if self.prototypes is not None and self.prototypes_per_class is not None:
            raise click.UsageError("Give --prototypes or --prototypes-per-class, not both.")
        if self.prototypes_per_class is not None and self.method != "median":
            raise click.UsageError("The relational method takes a total, in --prototypes.")
        shares = (
            {"prototypes_per_class": self.prototypes_per_class} if self.method == "median" else {}
        )
        return shares | {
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
