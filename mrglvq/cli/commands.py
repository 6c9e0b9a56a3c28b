"""What each command does."""

import contextlib
import sys
from copy import replace
from pathlib import Path
from typing import Any

import click
import numpy as np

import mrglvq
from mrglvq import io
from mrglvq.cli import objects, output
from mrglvq.cli.options import Options
from mrglvq.dissimilarity.metric import Metric, Pairs
from mrglvq.dissimilarity.objects import take
from mrglvq.dissimilarity.source import Computed, Stored
from mrglvq.model import calibrating, file
from mrglvq.model.fitted import Model
from mrglvq.model.reading import Caller
from mrglvq.runtime import files
from mrglvq.runtime.progress import Progress

_ESTIMATORS = {"median": "MRGLVQClassifier", "relational": "RelationalClassifier"}
_PREDICTED = ["label", "security", "prototype", "distance", "typicality"]
_PREDICTED += ["strongest_for", "strongest_against", "rejected", "reason"]
_INSPECTED = 300


def _prototype_table(model: Model) -> dict[str, Any]:
    table = model.summary()
    index, names = table.pop("prototype"), table.pop("prototype_id", None)
    return {"id": index if names is None else names, "index": index, **table}


def train(options: Options) -> None:
    """Fit, save, and list the prototypes."""
    from mrglvq.training import fit
    from mrglvq.training.settings import MedianSettings, Settings

    options.check_output(options.output)
    table, labels, known, groups = options.read_labelled()
    has_pair = len(set(labels)) < known.sum()  # Cross-validation needs a class of two.
    settings = (MedianSettings if options.method == "median" else Settings)(
        **options.parameters(table), hold_out=options.hold_out and has_pair
    )
    model = fit.train(settings, fit.training_set(settings, table, labels, known, groups))
    file.write(file.dumps(model, _ESTIMATORS[options.method], vars(settings)), str(options.output))
    output.write_table(_prototype_table(model), sys.stdout, options.as_json)
    message = f"Saved {model.n_prototypes} prototypes of {known.sum()} objects to {options.output}."
    if model.held_out is not None:
        message += f" Cross-validated accuracy: {model.held_out.accuracy:.3f}."
    click.echo(message, err=True)


def _usable(saved: file.Saved, options: Options) -> Model:
    model = saved.model.precomputed() if options.precomputed else saved.model
    if file.lacks(model):
        raise ValueError(
            f"{options.model} was trained on objects, under a Python function. Use it from Python, "
            "or give the dissimilarities to its prototypes with --precomputed."
        )
    if options.absent_zero and (metric := model.input.metric) is not None and metric.takes_vectors:
        metric = replace(metric, options={**(metric.options or {}), "absent_zero": True})
        return replace(model, input=replace(model.input, metric=metric))
    return model


def _write(columns: dict[str, Any], target: str | None, as_json: bool) -> None:
    with (
        contextlib.nullcontext(sys.stdout)
        if target in (None, "-")
        else files.replacing(str(target)) as stream
    ):
        output.write_table(columns, stream, as_json)


def predict(options: Options) -> None:
    """Write a row per new object."""
    options.check_output(options.output)
    rule, model = options.rule(), _usable(file.read(options.model), options)
    if model.held_out is None and (options.sets or (rule is not None and rule.needs_held_out)):
        raise ValueError(
            f"{options.model} has no cross-validated predictions to set a target by. Use "
            "--threshold, train it without --no-hold-out, or run mrglvq calibrate."
        )
    table = _new_objects(options, model)
    with files.naming(options.matrix), Progress(None) as progress:
        source = model.read(table, Caller("DATA", n_jobs=options.jobs))
        if isinstance(source, Computed):
            source.tick = progress.expect(source.shape[0] * source.shape[1])
        source = Stored(source.apply(np.asarray), "DATA") if options.sets else source
        why = model.explain(source, rule)
    columns = {"id": np.array(table.row_ids or range(len(table.values)))}
    columns |= {name: why.get(f"{name}_id", why[name]) for name in _PREDICTED if name in why}
    if options.sets:
        sets = model.sets(source, options.sets, options.per_class)
        columns["set"] = np.fromiter(
            (model.prototypes.classes[row].tolist() for row in sets), object
        )
    _write(columns, options.output, options.as_json)


def calibrate(options: Options) -> None:
    """Save the model with thresholds and sets from separate objects."""
    options.check_output(options.output, may_be_model=True)
    saved = file.read(options.model)
    model = _usable(saved, options)
    table, labels, known, groups = options.read_labelled(_new_objects(options, model))
    if (
        model.prototypes.classes.dtype.kind == "U"
    ):  # Labels that look like numbers here may be text.
        labels = labels.astype(str)
    found = calibrating.calibrate(
        model, table, labels, known, groups, Caller("DATA", n_jobs=options.jobs)
    )
    model = replace(found, input=saved.model.input, prototypes=saved.model.prototypes).rejecting(
        model.reject
    )
    file.write(file.dumps(model, saved.kind, saved.parameters), str(options.output))
    assert model.held_out is not None
    message = f"Calibrated on {known.sum()} objects, with accuracy {model.held_out.accuracy:.3f}."
    click.echo(f"{message} Saved to {options.output}.", err=True)


def _new_objects(options: Options, model: Model) -> io.Table | io.Objects:
    """Read DATA, with the help of what the model knows about its columns."""
    if options.similarity and model.similarity_maximum is None:
        raise ValueError(f"{options.model} was trained on dissimilarities; leave out --similarity.")
    if model.input.metric is not None:
        return objects.read_objects(options, model.input.metric, model)
    return options.read_matrix(square=False, known_ids=_prototype_table(model)["id"])


def evaluate(options: Options) -> None:
    """Cross-validate and report."""
    options.check_output(options.predictions)
    if options.plots is not None:
        from mrglvq.cli.pictures import save_pictures  # Without matplotlib, fail before the work.

        Path(options.plots).mkdir(parents=True, exist_ok=True)
    rule, (table, labels, known, groups) = options.rule(), options.read_labelled()
    clf = getattr(mrglvq, _ESTIMATORS[options.method])(**options.parameters(table), reject=rule)
    result = mrglvq.evaluate(
        clf, table, labels, groups, clf.n_folds, options.repeats, labelled=known
    )
    options.show(result.figures() if options.as_json else result)
    if options.predictions is not None:
        _write(result.predictions, options.predictions, as_json=False)
    if options.plots is not None:
        save_pictures(
            Path(options.plots), options.plot_format, result, clf, (table, labels, known, groups)
        )


def crosscheck(options: Options) -> None:
    """Compare with the jar."""
    table, labels, known, _ = options.read_labelled()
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


def _sample_matrix(table: Any, metric: Metric, n_jobs: int | None) -> Any:
    """Return the dissimilarities between all objects, or between some of a large file's."""
    everything = metric.checked(table)
    some = take(everything, np.arange(0, len(everything), -(-len(everything) // _INSPECTED)))
    click.echo(f"Comparing {len(some)} of {len(everything)} objects.", err=True)
    return Computed(Pairs(metric.fitted(some), some, some), n_jobs).read(slice(0, len(some)))


def inspect(options: Options) -> None:
    """Describe a model, a matrix or objects."""
    options.check_output(options.export)
    if not file.is_model_file(options.source.start):
        if options.export is not None:
            raise click.UsageError("--export goes with a model.")
        table, named = options.read_data(), options.named_metric()
        matrix = table if named is None else _sample_matrix(table, named, options.jobs)
        options.show(
            mrglvq.diagnose(mrglvq.to_dissimilarity(matrix) if options.similarity else matrix)
        )
        return
    with files.naming(options.matrix):
        text = "".join(options.source.lines(files.ENCODING))
        model, kind, _, version, written_by = file.loads(text)
    if options.export is not None:
        objects.export(model, options.export)
    metric, prototypes = model.input.metric, _prototype_table(model)
    facts = {
        "kind": kind or type(model).__name__,
        "format": version,
        "written_by": written_by,
        "metric": "precomputed" if metric is None else metric.measure or "a function",
        "n_objects": model.n_objects,
        "fuzziness": model.fuzziness,
    }
    if metric is not None:
        facts |= {k: v for k, v in (metric.options or {}).items() if isinstance(v, int | float)}
    if model.similarity_maximum is not None:
        facts["similarity_maximum"] = model.similarity_maximum
    if model.held_out is not None:
        facts["held_out_accuracy"] = round(model.held_out.accuracy, 4)
    if options.as_json:
        options.show(facts | {"prototypes": output.records(prototypes)})
    else:
        click.echo("".join(f"{name.replace('_', ' '):<20}{fact}\n" for name, fact in facts.items()))
        output.write_table(prototypes, sys.stdout, as_json=False)
