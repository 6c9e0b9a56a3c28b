"""What each command does."""

import contextlib
import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

import mrglvq
from mrglvq import io, persistence
from mrglvq.checks import Array
from mrglvq.cli import output
from mrglvq.io import arrays, files, model_file
from mrglvq.model import MedianRelationalGLVQModel

if TYPE_CHECKING:
    from mrglvq.estimator import MRGLVQClassifier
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
    threshold: float | None = None
    target_error: float | None = None
    target_coverage: float | None = None
    outlier_rate: float | None = None
    plots: str | None = None
    timeout: float | None = None

    def read_matrix(self, square: bool = True, maximum: float | None = None) -> io.Table:
        """Read MATRIX; with a `maximum`, as similarities."""
        return io.read_matrix(
            self.matrix, square=square, similarity=self.similarity or maximum is not None,
            maximum=maximum, variable=self.variable, header=self.header, ids=self.ids,
            decimal=self.decimal, encoding=self.encoding or files.ENCODING,
        )  # fmt: skip

    def read_labelled(self) -> tuple[io.Table, Array]:
        """Read MATRIX and LABELS."""
        table, encoding = self.read_matrix(), self.encoding or files.ENCODING
        return table, io.read_labels(
            self.labels, table, column=self.label_column, encoding=encoding
        )

    def classifier(self, **parameters: Any) -> "MRGLVQClassifier":
        """Return the estimator that the options describe."""
        if self.prototypes is not None and self.prototypes_per_class is not None:
            raise click.UsageError("Give --prototypes or --prototypes-per-class, not both.")
        if self.folds is not None:
            parameters["n_folds"] = self.folds
        return mrglvq.MRGLVQClassifier(
            self.prototypes,
            prototypes_per_class=self.prototypes_per_class,
            class_weight="balanced" if self.balanced else None,
            random_state=self.seed,
            **parameters,
        )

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


def _prototype_table(model: MedianRelationalGLVQModel, fitted: Mapping[str, Any]) -> dict[str, Any]:
    names = model.prototype_indices if model.prototype_ids is None else model.prototype_ids
    table = {"id": names, "index": model.prototype_indices, "label": model.prototype_labels}
    if "cell_sizes_" in fitted:
        table |= {"cell_size": fitted["cell_sizes_"], "purity": fitted["cell_purities_"]}
    return table


def train(options: Options) -> None:
    """Fit, save, and list the prototypes."""
    options.check_output()
    table, labels = options.read_labelled()
    # Cross-validation needs a class of two, and security needs non-negative entries.
    hold_out = options.hold_out and len(set(labels)) < len(labels) and bool(table.values.min() >= 0)
    clf = options.classifier(hold_out=hold_out).fit(table.to_frame(), labels)
    assert options.output is not None
    clf.model_ = replace(clf.model_, similarity_maximum=table.maximum)
    mrglvq.save_model(clf, options.output)
    output.write_table(_prototype_table(clf.model_, vars(clf)), sys.stdout, options.as_json)
    message = (
        f"Saved {clf.model_.n_prototypes} prototypes of {len(labels)} objects to {options.output}."
    )
    if clf.held_out_ is not None and clf.held_out_.correct is not None:
        message += f" Cross-validated accuracy: {clf.held_out_.correct.mean():.3f}."
    click.echo(message, err=True)


def predict(options: Options) -> None:
    """Write a row per new object."""
    options.check_output()
    rule, content = options.rule(), persistence.read_content(options.model)
    model = persistence.java_style_model(content)
    if "model" in content:
        clf = mrglvq.MRGLVQClassifier.from_model(model)
    else:  # Whatever the metric was, the file holds its results.
        clf = persistence.from_content(content | {"absent": []}).set_params(metric="precomputed")
    if rule is not None and rule.needs_held_out and clf.held_out_ is None:
        raise ValueError(
            f"{options.model} has no cross-validated predictions to set a target by. "
            "Use --threshold, or train it with mrglvq train and without --no-hold-out."
        )
    table = _new_objects(options, model)
    clf.model_ = replace(model, similarity_maximum=None)  # The reader has converted them.
    with files.naming(options.matrix):
        why = clf.explain(table.values if table.column_ids is None else table.to_frame(), rule)
    columns = {"id": np.arange(len(why)) if table.row_ids is None else np.array(table.row_ids)}
    why["prototype"] = why.get("prototype_id", why["prototype"])
    columns |= {name: why[name] for name in _PREDICTED if name in why}
    target, standard = options.output or "-", contextlib.nullcontext(sys.stdout)
    with standard if target == "-" else files.replacing(target) as stream:
        output.write_table(columns, stream, options.as_json)


def _new_objects(options: Options, model: MedianRelationalGLVQModel) -> io.Table:
    """Read MATRIX, with the help of what the model knows about its columns."""
    if options.similarity and model.similarity_maximum is None:
        raise ValueError(f"{options.model} was trained on dissimilarities; leave out --similarity.")
    table = options.read_matrix(square=False, maximum=model.similarity_maximum)
    has_ids, (n_rows, width) = model.prototype_ids is not None, table.values.shape
    names = set(map(str, _prototype_table(model, {})["id"]))
    if table.column_ids is not None:
        if not has_ids and not names <= set(table.column_ids):
            warnings.warn(
                f"{options.model} has no ids, so the columns of MATRIX are taken by position.",
                io.FileWarning,
                stacklevel=1,
            )
    elif has_ids and n_rows == width and names <= set(table.row_ids or ()):
        return table._replace(column_ids=table.row_ids)  # As in a PHYLIP file.
    elif options.header is None and Path(options.matrix).suffix.lower() not in arrays.SUFFIXES:
        first = table.values[0] if table.maximum is None else table.maximum - table.values[0]
        top = {f"{value:.12g}" for value in first}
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
        import mrglvq.plot  # noqa: F401  # Without matplotlib, fail before the work.

        Path(options.plots).mkdir(parents=True, exist_ok=True)
    clf = options.classifier(reject=options.rule())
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
        with files.replacing(folder / f"{name}.png", "wb") as file:
            figure.savefig(file, format="png", dpi=150)
    click.echo(f"Saved {len(drawings)} plots in {folder}.", err=True)


def crosscheck(options: Options) -> None:
    """Compare with the jar."""
    table, labels = options.read_labelled()
    result = mrglvq.crosscheck(
        table.values,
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
    with Path(options.matrix).open("rb") as file:
        is_model = model_file.is_model_file(file.read(100))
    if not is_model:
        options.show(mrglvq.diagnose(options.read_matrix().values))
        return
    content = persistence.read_content(options.matrix)
    fitted = content.get("fitted", {})
    metric = content.get("parameters", {}).get("metric", "precomputed")
    facts = {
        "kind": content["kind"],
        "format": content["version"],
        "written_by": content["written_by"],
    }
    prototypes = {"label": fitted.get("prototype_labels_", [])}
    if "model" in content or "model_" in fitted:
        model = persistence.java_style_model(content)
        prototypes = _prototype_table(model, fitted)
        facts |= {"metric": "a function" if "metric" in content.get("absent", ()) else metric}
        facts |= {
            "n_objects": model.n_objects,
            "fuzziness": fitted.get("fuzziness_", model.fuzziness),
        }
        if model.similarity_maximum is not None:
            facts["similarity_maximum"] = model.similarity_maximum
    if fitted.get("held_out_") is not None:
        facts["held_out_accuracy"] = round(float(fitted["held_out_"].correct.mean()), 4)
    if options.as_json:
        options.show(facts | {"prototypes": output.records(prototypes)})
    else:
        click.echo("".join(f"{name.replace('_', ' '):<20}{fact}\n" for name, fact in facts.items()))
        output.write_table(prototypes, sys.stdout, as_json=False)
