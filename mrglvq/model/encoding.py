"""From a model to the schema of its file."""

import contextlib
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

import mrglvq
from mrglvq.checks import Array
from mrglvq.model import schema
from mrglvq.model.fitted import Model
from mrglvq.model.parts import Input, Record
from mrglvq.model.rules import NearestRule, Rule
from mrglvq.model.values import UnstorableError, encode
from mrglvq.security import Verdicts


def _listed(values: Array | None) -> Any:
    """Return a list, with None for NaN."""
    if values is None:
        return None
    items = values.tolist()
    return [x if math.isfinite(x) else None for x in items] if values.dtype.kind == "f" else items


def _if_storable(value: Any) -> Any:
    with contextlib.suppress(UnstorableError):
        return encode(value)
    return None


def _parameters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    stored = {}
    for name, value in parameters.items():
        if hasattr(value, "iloc"):
            value = value.to_dict() if name == "prototypes_per_class" else np.asarray(value)
        # A function is supplied at load, and a random generator has played its part.
        with contextlib.suppress(UnstorableError):
            stored[name] = encode(list(value) if isinstance(value, range | set) else value)
    return stored


def _rule(rule: Rule) -> schema.NearestRule | schema.RelationalRule:
    if isinstance(rule, NearestRule):
        return schema.NearestRule()
    tables = rule.means.tolist(), rule.weights.tolist(), rule.constants.tolist()
    return schema.RelationalRule(*rule.scale, *tables)


def _input(takes: Input) -> schema.Input:
    metric = None
    if takes.metric is not None:
        name = takes.metric.measure if isinstance(takes.metric.measure, str) else None
        options = _if_storable(takes.metric.options)
        metric = schema.Metric(name, options, takes.metric.unit, _listed(takes.probes))
    return schema.Input(
        n_objects=takes.n_objects,
        similarity_maximum=takes.similarity_maximum,
        metric=metric,
        n_features=takes.n_features,
        feature_names=encode(takes.feature_names),
        form=takes.form,
    )


def _held_out(verdicts: Verdicts, classes: Array) -> schema.HeldOut:
    return schema.HeldOut(
        predicted=np.searchsorted(classes, verdicts.label).tolist(),
        nearest=_listed(verdicts.winner),
        security=_listed(verdicts.security),
        typicality=_listed(verdicts.typicality),
        correct=_listed(verdicts.correct),
        weight=_listed(verdicts.weight),
        lead=_listed(verdicts.lead),
        group=_listed(verdicts.group),
        truth=_listed(verdicts.truth),
        true_chance=_listed(verdicts.true_chance),
    )


def _training(record: Record) -> schema.Training:
    curve = record.size_curve
    return schema.Training(
        history=_listed(record.history),
        cell_sizes=_listed(record.cell_sizes),
        cell_purities=_listed(record.cell_purities),
        size_curve=None if curve is None else schema.SizeCurve(*map(_listed, curve)),
        folds=_listed(record.folds),
        n_evaluations=record.n_evaluations,
        n_iterations=record.n_iterations,
        converged=record.converged,
        assignments=_listed(record.assignments),
    )


def to_document(model: Model, kind: str | None, parameters: Mapping[str, Any]) -> schema.Document:
    """Describe a model, and the estimator of this `kind` that holds it, if any."""
    prototypes, calibration, thresholds = model.prototypes, model.calibration, model.thresholds
    return schema.Document(
        format="mrglvq-model",
        version=2,
        written_by=mrglvq.__version__,
        estimator=None if kind is None else schema.Estimator(kind, _parameters(parameters)),
        prototypes=schema.Prototypes(
            classes=encode(prototypes.classes),
            class_of=_listed(prototypes.codes),
            indices=_listed(prototypes.indices),
            ids=encode(prototypes.ids),
            objects=_if_storable(prototypes.objects),
        ),
        rule=_rule(model.rule),
        input=_input(model.input),
        calibration=schema.Calibration(
            fuzziness=calibration.fuzziness,
            squared=bool(calibration.squared),
            origin=calibration.origin,
            ceiling=calibration.ceiling,
            priors=_listed(calibration.priors),
            radii=_listed(calibration.radii),
        ),
        held_out=None if model.held_out is None else _held_out(model.held_out, prototypes.classes),
        rejection=schema.Rejection(
            rule=encode(model.reject),
            security=encode(thresholds.security),
            lead=encode(thresholds.lead),
            typicality=thresholds.typicality,
            reached=thresholds.reached,
        ),
        training=_training(model.record),
    )
