"""What each command does."""

import contextlib
import importlib
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

import mrglvq
from mrglvq import io
from mrglvq.checks import Array
from mrglvq.cli import output
from mrglvq.io import arrays
from mrglvq.model import file
from mrglvq.model.fitted import Model
from mrglvq.model.reading import Caller
from mrglvq.runtime import files

if TYPE_CHECKING:
    from mrglvq.estimators.median import MRGLVQClassifier
    from mrglvq.evaluation import Evaluation

_PREDICTED = "label", "security", "prototype", "distance", "typicality", "rejected", "reason"


@dataclass
class Options:
    """The arguments of any command."""

    matrix: str
    similarity: bool
    variable: str | None
    header: bool | None
    ids: bool | None
    decimal: str | None
    encoding: str | None
    as_json: bool
    labels: str = ""
    model: str = ""
    output: str | None = None
    label_column: str | None = None
    prototypes: int | str | None = None
    prototypes_per_class: int | None = None
    seed: int = 0
    balanced: bool = False
    folds: int | None = None
    hold_out: bool = False
    precomputed: bool = False
    threshold: float | None = None
    target_error: float | None = None
    target_coverage: float | None = None
    outlier_rate: float | None = None
    plots: str | None = None
    timeout: float | None = None

    def read_matrix(self, square: bool = True) -> io.Table:
        """Read MATRIX."""
        return io.read_matrix(
            self.matrix,
            square=square,
            variable=self.variable,
            header=self.header,
            ids=self.ids,
            decimal=self.decimal,
            encoding=self.encoding or files.ENCODING,
        )

    def read_labelled(self) -> tuple[io.Table, Array]:
        """Read MATRIX and LABELS."""
        table, encoding = self.read_matrix(), self.encoding or files.ENCODING
        return table, io.read_labels(
            self.labels, table, column=self.label_column, encoding=encoding
        )

    def parameters(self) -> dict[str, Any]:
        """Return the estimator's parameters."""
        if self.prototypes is not None and self.prototypes_per_class is not None:
            raise click.UsageError("Give --prototypes or --prototypes-per-class, not both.")
        return {
            "n_prototypes": self.prototypes,
            "prototypes_per_class": self.prototypes_per_class,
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
        aims["outlier_rate"] = self.outlier_rate
        return mrglvq.Reject(**aims) if any(value is not None for value in aims.values()) else None

    def check_output(self) -> None:
        """Refuse an output that cannot be written, or that is one of the inputs."""
        if self.output is not None:
            files.check_writable(self.output)
            inputs = filter(None, (self.matrix, self.labels, self.model))
            if Path(self.output).exists() and any(map(Path(self.output).samefile, inputs)):
                raise click.UsageError(f"{self.output} is one of the inputs; name another output.")

    def show(self, result: Any) -> None:
        """Print a result that has a readable form."""
        if self.as_json:
            output.write_json(result, sys.stdout)
        else:
            click.echo(result)


def _prototype_table(model: Model) -> dict[str, Any]:
    table = model.summary()
    index, names = table.pop("prototype"), table.pop("prototype_id", None)
    return {"id": index if names is None else names, "index": index, **table}


def train(options: Options) -> None:
    """Fit, save, and list the prototypes."""
    from mrglvq.training import fit
    from mrglvq.training.settings import MedianSettings

    options.check_output()
    table, labels = options.read_labelled()
    has_pair = len(set(labels)) < len(labels)  # Cross-validation needs a class of two.
    settings = MedianSettings(**options.parameters(), hold_out=options.hold_out and has_pair)
    model = fit.train(settings, fit.training_set(settings, table, labels))
    file.write(file.dumps(model, "MRGLVQClassifier", vars(settings)), str(options.output))
    output.write_table(_prototype_table(model), sys.stdout, options.as_json)
    message = f"Saved {model.n_prototypes} prototypes of {len(labels)} objects to {options.output}."
    if model.held_out is not None:
        message += f" Cross-validated accuracy: {model.held_out.accuracy:.3f}."
    click.echo(message, err=True)


def predict(options: Options) -> None:
    """Write a row per new object."""
    options.check_output()
    rule, model = options.rule(), file.read(options.model).model
    model = model.precomputed() if options.precomputed else model
    if file.lacks(model):
        raise ValueError(
            f"{options.model} was trained on objects, under a Python function. Use it from Python, "
            "or give the dissimilarities to its prototypes with --precomputed."
        )
    if rule is not None and rule.needs_held_out and model.held_out is None:
        raise ValueError(
            f"{options.model} has no cross-validated predictions to set a target by. "
            "Use --threshold, or train it with mrglvq train and without --no-hold-out."
        )
    table = _new_objects(options, model)
    with files.naming(options.matrix):
        why = model.explain(model.read(table, Caller("MATRIX")), rule)
    columns = {"id": np.array(table.row_ids or range(len(table.values)))}
    why["prototype"] = why.get("prototype_id", why["prototype"])
    columns |= {name: why[name] for name in _PREDICTED if name in why}
    target, standard = options.output or "-", contextlib.nullcontext(sys.stdout)
    with standard if target == "-" else files.replacing(target) as stream:
        output.write_table(columns, stream, options.as_json)


def _new_objects(options: Options, model: Model) -> io.Table:
    """Read MATRIX, with the help of what the model knows about its columns."""
    if options.similarity and model.similarity_maximum is None:
        raise ValueError(f"{options.model} was trained on dissimilarities; leave out --similarity.")
    table = options.read_matrix(square=False)
    if table.column_ids is not None or model.input.metric is not None:
        return table
    has_ids, (n_rows, width) = model.prototype_ids is not None, table.values.shape
    names = set(map(str, _prototype_table(model)["id"]))
    if has_ids and n_rows == width and names <= set(table.row_ids or ()):
        return table._replace(column_ids=table.row_ids)  # As in a PHYLIP file.
    if options.header is None and Path(options.matrix).suffix.lower() not in arrays.SUFFIXES:
        top = {f"{value:.12g}" for value in table.values[0]}
        if len(top) == width and names <= top:
            raise ValueError(
                f"{options.matrix}: The first row could be ids or data. Settle it with --header "
                "or --no-header."
            )
    return table


def evaluate(options: Options) -> None:
    """Cross-validate and report."""
    from mrglvq.evaluation import evaluate

    if options.plots is not None:
        importlib.import_module("mrglvq.plot")  # Without matplotlib, fail before the work.

        Path(options.plots).mkdir(parents=True, exist_ok=True)
    clf = mrglvq.MRGLVQClassifier(**options.parameters(), reject=options.rule())
    table, labels = options.read_labelled()
    result = evaluate(clf, table.values, labels)
    options.show(result)
    if options.plots is not None:
        _save_plots(Path(options.plots), result, clf, table.values, labels)


def _save_plots(
    folder: Path, result: "Evaluation", clf: "MRGLVQClassifier", D: Array, y: Array
) -> None:
    from matplotlib.figure import Figure

    from mrglvq import plot

    drawings: dict[str, Any] = {
        "accuracy_reject": lambda ax: plot.accuracy_reject_curve(result.report, ax=ax),
        "reliability": lambda ax: plot.reliability_diagram(result.report, ax=ax),
        "security_map": lambda ax: plot.security_map(clf, D, y, ax=ax),
        "training_curve": lambda ax: plot.training_curve(clf, ax=ax),
    }
    for name, draw in drawings.items():
        figure = Figure(figsize=(7.5, 5.5), layout="constrained")
        draw(figure.subplots())
        with files.replacing(folder / f"{name}.png", "wb") as stream:
            figure.savefig(stream, format="png", dpi=150)
    click.echo(f"Saved {len(drawings)} plots in {folder}.", err=True)


def crosscheck(options: Options) -> None:
    """Compare with the jar."""
    table, labels = options.read_labelled()
    result = mrglvq.crosscheck(
        mrglvq.to_dissimilarity(table) if options.similarity else table,
        labels,
        options.prototypes_per_class,
        random_state=options.seed,
        timeout=options.timeout,
    )
    options.show({"verdict": result.verdict, **vars(result)} if options.as_json else result)
    if result.verdict == "disagrees":
        raise click.exceptions.Exit(1)


def inspect(options: Options) -> None:
    """Describe a model or a matrix."""
    with Path(options.matrix).open("rb") as stream:
        is_model = file.is_model_file(stream.read(100))
    if not is_model:
        table = options.read_matrix()
        options.show(
            mrglvq.diagnose(mrglvq.to_dissimilarity(table) if options.similarity else table)
        )
        return
    model, kind, _, version, written_by = file.read(options.matrix)
    metric, prototypes = model.input.metric, _prototype_table(model)
    facts = {
        "kind": kind or type(model).__name__,
        "format": version,
        "written_by": written_by,
        "metric": "precomputed" if metric is None else metric.measure or "a function",
        "n_objects": model.n_objects,
        "fuzziness": model.fuzziness,
    }
    if model.similarity_maximum is not None:
        facts["similarity_maximum"] = model.similarity_maximum
    if model.held_out is not None:
        facts["held_out_accuracy"] = round(model.held_out.accuracy, 4)
    if options.as_json:
        options.show(facts | {"prototypes": output.records(prototypes)})
    else:
        click.echo("".join(f"{name.replace('_', ' '):<20}{fact}\n" for name, fact in facts.items()))
        output.write_table(prototypes, sys.stdout, as_json=False)
