"""From the schema of a file to a model, checking all that the schema cannot say."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity.metric import Metric
from mrglvq.model import metric_names, schema
from mrglvq.model.fitted import Model
from mrglvq.model.java_model import with_java_getters
from mrglvq.model.parts import Input, Prototypes, Record, SizeCurve
from mrglvq.model.rules import NearestRule, RelationalRule, Rule, Scale
from mrglvq.model.values import decode
from mrglvq.security import Reject, Thresholds, Verdicts
from mrglvq.security.calibration import Calibration


def _need(holds: Any, place: str) -> None:
    if not holds:
        raise ValueError(f"{place} does not fit the rest")


def _array(values: Any, dtype: type, length: int | None, place: str) -> Any:
    """Return an array of this `length`, or None for None."""
    _need(values is None or length in (None, len(values)), f"the length of {place}")
    return None if values is None else np.array(values, dtype)


def _names(data: Any, length: int | None, place: str) -> Any:
    names = decode(data)
    _need(names is None or (isinstance(names, np.ndarray) and names.shape == (length,)), place)
    return names


def _prototypes(part: schema.Prototypes, takes: schema.Input) -> Prototypes:
    classes, codes, objects = decode(part.classes), np.array(part.class_of), decode(part.objects)
    _need(isinstance(classes, np.ndarray) and len(codes), "prototypes.classes")
    _need(np.array_equal(checks.encode_labels(classes).classes, classes), "prototypes.classes")
    _need(codes.max() < len(classes), "prototypes.class_of")
    indices = _array(part.indices, np.intp, len(codes), "prototypes.indices")
    if indices is None:
        _need(objects is not None, "prototypes.indices")
    elif takes.n_objects is not None:
        _need(indices.max() < takes.n_objects, "prototypes.indices")
    if objects is not None:
        is_listed = isinstance(objects, list | np.ndarray) and len(objects) == len(codes)
        _need(is_listed and takes.metric is not None, "prototypes.objects")
    ids = _names(part.ids, len(codes), "prototypes.ids")
    return Prototypes(classes, codes.astype(np.int32), indices, ids, objects)


def _rule(part: schema.NearestRule | schema.RelationalRule, prototypes: Prototypes) -> Rule:
    shape = 2, len(prototypes.codes), len(prototypes.classes)
    if isinstance(part, schema.NearestRule):
        _need(len(set(prototypes.codes.tolist())) == shape[2], "prototypes.class_of")
        return NearestRule()
    tables = [np.array(table, float) for table in (part.means, part.weights, part.constants)]
    _need([table.shape for table in tables] == [shape[:2], shape, shape[2:]], "rule")
    return RelationalRule(Scale(part.low, part.unit, part.cap), *tables)


def _input(part: schema.Input, prototypes: Prototypes, written_by: str) -> Input:
    metric = probes = None
    if part.metric is not None:
        name, options = part.metric.name, decode(part.metric.options)
        _need(options is None or isinstance(options, dict), "input.metric.options")
        measure = None if name is None else metric_names.in_table(name)
        metric = Metric(measure, options, part.metric.unit)
        if metric_names.has_exact_probes(measure, written_by):
            probes = _array(part.metric.probes, float, len(prototypes.codes), "input.metric.probes")
        if metric.is_named:
            objects = metric.checked(prototypes.objects)
            width = objects.shape[1] if metric.takes_vectors else None
            _need(width == part.n_features, "input.n_features")
    names = _names(part.feature_names, part.n_features, "input.feature_names")
    return Input(
        part.n_objects, part.similarity_maximum, metric, part.n_features, names, probes, part.form
    )


def _calibration(part: schema.Calibration, prototypes: Prototypes) -> Calibration:
    priors = _array(part.priors, float, len(prototypes.classes), "calibration.priors")
    radii = _array(part.radii, float, len(prototypes.codes), "calibration.radii")
    _need(radii is None or radii.min() >= (part.origin or 0), "calibration.radii")
    _need(part.ceiling is None or part.ceiling > (part.origin or 0), "calibration.ceiling")
    return Calibration(part.fuzziness, part.squared, part.origin, part.ceiling, priors, radii)


def _held_out(part: schema.HeldOut, classes: Array) -> Verdicts:
    def column(name: str, dtype: type) -> Any:
        return _array(getattr(part, name), dtype, len(part.predicted), f"held_out.{name}")

    _need(part.predicted and max(part.predicted) < len(classes), "held_out.predicted")
    _need((part.truth is None) == (part.true_chance is None), "held_out.truth")
    return Verdicts(
        label=classes[part.predicted],
        winner=column("nearest", np.intp),
        security=column("security", float),
        typicality=column("typicality", float),
        correct=column("correct", bool),
        weight=column("weight", float),
        lead=column("lead", float),
        group=column("group", np.intp),
        truth=column("truth", np.intp),
        true_chance=column("true_chance", float),
    )


def _thresholds(part: schema.Rejection, classes: Array) -> Thresholds:
    def levels(data: Any, least: float, place: str) -> Any:
        value = decode(data)
        each = list(map(value.get, classes.tolist())) if isinstance(value, Mapping) else [value]
        _need(all(isinstance(h, numbers.Real) and float(h) >= least for h in each), place)
        return value

    security = levels(part.security, 0, "rejection.security")
    return Thresholds(
        security, part.typicality, part.reached, levels(part.lead, -np.inf, "rejection.lead")
    )


def _record(part: schema.Training, n_prototypes: int) -> Record:
    curve = None
    if (sizes := part.size_curve) is not None:
        figures = sizes.accuracy, sizes.standard_error
        columns = (_array(c, float, len(sizes.sizes), "training.size_curve") for c in figures)
        curve = SizeCurve(np.array(sizes.sizes, int), *columns)
    return Record(
        history=np.array(part.history, float),
        cell_sizes=_array(part.cell_sizes, np.intp, n_prototypes, "training.cell_sizes"),
        cell_purities=_array(part.cell_purities, float, n_prototypes, "training.cell_purities"),
        size_curve=curve,
        folds=_array(part.folds, np.intp, None, "training.folds"),
        n_evaluations=part.n_evaluations,
        n_iterations=part.n_iterations,
        converged=part.converged,
        assignments=_array(part.assignments, np.intp, None, "training.assignments"),
    )


def to_model(document: schema.Document) -> Model:
    """Build the model. A function that the file could not hold is still missing from it."""
    prototypes = _prototypes(document.prototypes, document.input)
    held_out, reject = document.held_out, decode(document.rejection.rule)
    _need(reject is None or isinstance(reject, Reject), "rejection.rule")
    model = Model(
        prototypes=prototypes,
        rule=_rule(document.rule, prototypes),
        input=_input(document.input, prototypes, document.written_by),
        calibration=_calibration(document.calibration, prototypes),
        held_out=None if held_out is None else _held_out(held_out, prototypes.classes),
        reject=reject,
        thresholds=_thresholds(document.rejection, prototypes.classes),
        record=_record(document.training, len(prototypes.codes)),
    )
    return with_java_getters(model)


def to_parameters(estimator: schema.Estimator, model: Model) -> dict[str, Any]:
    """Return the estimator's arguments."""
    is_free = schema.KINDS.get(estimator.kind) == "mrglvq.vector"
    _need(estimator.kind in schema.KINDS, "estimator.kind")
    _need(is_free == (model.prototypes.indices is None), "estimator.kind")
    is_weighed = isinstance(model.rule, RelationalRule)
    _need(is_weighed == (estimator.kind == "RelationalClassifier"), "estimator.kind")
    parameters = {name: decode(value) for name, value in estimator.parameters.items()}
    if isinstance(parameters.get("metric"), str):
        parameters["metric"] = metric_names.successor(parameters["metric"])
    checks.check_parameters(parameters)
    return parameters
