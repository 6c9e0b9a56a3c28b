"""What each command does."""

import contextlib
import importlib
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

import mrglvq
from mrglvq import io
from mrglvq.checks import Array
from mrglvq.cli import output
from mrglvq.io.source import Source
from mrglvq.model import file
from mrglvq.model.fitted import Model
from mrglvq.model.reading import Caller
from mrglvq.runtime import files

if TYPE_CHECKING:
    from mrglvq.estimators.median import MRGLVQClassifier
    from mrglvq.evaluation import Evaluation

_ESTIMATORS = {"median": "MRGLVQClassifier", "relational": "RelationalClassifier"}
_PREDICTED = ["label", "security", "prototype", "distance", "typicality"]
_PREDICTED += ["strongest_for", "strongest_against", "rejected", "reason"]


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
    plots: str | None = None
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

    def read_labelled(self) -> tuple[io.Table, Array, Array]:
        """Read MATRIX and LABELS. Return also whether each object has a label."""
        table = self.read_matrix()
        labels = io.read_labels(
            self.labels,
            table,
            column=self.label_column,
            id_column=self.id_column,
            sheet=self.label_sheet,
            missing="mask" if self.unlabelled == "drop" else self.unlabelled,
            encoding=self.encoding or files.ENCODING,
        )
        known = ~np.ma.getmaskarray(labels)
        if self.unlabelled == "drop":
            click.echo(
                f"Left out {(~known).sum()} of {len(known)} objects for want of a label.", err=True
            )
        return table, np.ma.getdata(labels), known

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
    from mrglvq.training.settings import MedianSettings, Settings

    options.check_output()
    table, labels, known = options.read_labelled()
    has_pair = len(set(labels)) < known.sum()  # Cross-validation needs a class of two.
    settings = (MedianSettings if options.method == "median" else Settings)(
        **options.parameters(), hold_out=options.hold_out and has_pair
    )
    model = fit.train(settings, fit.training_set(settings, table, labels, known))
    file.write(file.dumps(model, _ESTIMATORS[options.method], vars(settings)), str(options.output))
    output.write_table(_prototype_table(model), sys.stdout, options.as_json)
    message = f"Saved {model.n_prototypes} prototypes of {known.sum()} objects to {options.output}."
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
    columns |= {name: why.get(f"{name}_id", why[name]) for name in _PREDICTED if name in why}
    target, standard = options.output or "-", contextlib.nullcontext(sys.stdout)
    with standard if target == "-" else files.replacing(target) as stream:
        output.write_table(columns, stream, options.as_json)


def _new_objects(options: Options, model: Model) -> io.Table:
    """Read MATRIX, with the help of what the model knows about its columns."""
    if options.similarity and model.similarity_maximum is None:
        raise ValueError(f"{options.model} was trained on dissimilarities; leave out --similarity.")
    known = () if model.input.metric is not None else _prototype_table(model)["id"]
    return options.read_matrix(square=False, known_ids=known)


def evaluate(options: Options) -> None:
    """Cross-validate and report."""
    from mrglvq.evaluation import evaluate

    if options.plots is not None:
        importlib.import_module("mrglvq.plot")  # Without matplotlib, fail before the work.

        Path(options.plots).mkdir(parents=True, exist_ok=True)
    clf = getattr(mrglvq, _ESTIMATORS[options.method])(
        **options.parameters(), reject=options.rule()
    )
    table, labels, known = options.read_labelled()
    table, labels = io.Table(table.values[np.ix_(known, known)]), labels[known]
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
    table, labels, known = options.read_labelled()
    table, labels = io.Table(table.values[np.ix_(known, known)]), labels[known]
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
    if not file.is_model_file(options.source.start):
        table = options.read_matrix()
        options.show(
            mrglvq.diagnose(mrglvq.to_dissimilarity(table) if options.similarity else table)
        )
        return
    with files.naming(options.matrix):
        text = "".join(options.source.lines(files.ENCODING))
        model, kind, _, version, written_by = file.loads(text)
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
