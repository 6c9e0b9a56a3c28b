"""The migration from model format 1, which listed an estimator's attributes by name."""

from copy import replace
from typing import Any

import numpy as np

from mrglvq import checks
from mrglvq.dissimilarity.metric import Metric
from mrglvq.model import metric_names, schema
from mrglvq.model.encoding import to_document
from mrglvq.model.fitted import Model
from mrglvq.model.java_model import MedianRelationalGLVQModel
from mrglvq.model.parts import Input, Prototypes, Record, SizeCurve
from mrglvq.model.values import decode
from mrglvq.security import Thresholds, Verdicts
from mrglvq.security.calibration import Calibration
from mrglvq.security.rejection import as_rule

_RECORDS: dict[str, Any] = {
    kind.__name__: kind for kind in (MedianRelationalGLVQModel, Thresholds, Verdicts, SizeCurve)
}


def _decoded(data: Any) -> Any:
    if isinstance(data, dict) and data.get("type") in _RECORDS:
        fields = {name: decode(value) for name, value in data.items() if name != "type"}
        return _RECORDS[data["type"]](**fields)
    return decode(data)


def _with_origin(model: Model) -> Model:
    """Format 1 has radii only after non-negative dissimilarities, so their origin is 0."""
    if model.radii is None:
        return model
    return replace(model, calibration=replace(model.calibration, origin=0.0))


def _median(parameters: dict[str, Any], fitted: dict[str, Any]) -> Model:
    model: Model = fitted["model_"]
    if model.similarity_maximum is not None:
        parameters["similarity"] = True
    calibration = replace(
        model.calibration, fuzziness=fitted["fuzziness_"], squared=parameters["squared"]
    )
    if (name := parameters.get("metric")) == "precomputed":
        return replace(model, calibration=calibration)
    metric, objects = Metric(None, fitted.get("metric_params_")), fitted.get("prototypes_")
    if name is not None:  # Under an alias, scipy's estimates were not fixed in training.
        metric = Metric.of(metric_names.successor(name), metric.options)
        metric = replace(metric.fitted(objects), unit=1.0)
    takes = replace(model.input, metric=metric, **_features(fitted if name else {}))
    prototypes = replace(model.prototypes, objects=objects)
    return replace(model, calibration=calibration, input=takes, prototypes=prototypes)


def _features(fitted: dict[str, Any]) -> dict[str, Any]:
    names = fitted.get("feature_names_in_")
    names = None if names is None else names.astype(str)
    return {"n_features": fitted.get("n_features_in_"), "feature_names": names}


def _vector(parameters: dict[str, Any], fitted: dict[str, Any]) -> Model:
    is_clustering = "cluster_centers_" in fitted
    vectors = fitted["cluster_centers_" if is_clustering else "prototypes_"]
    labels = range(len(vectors)) if is_clustering else fitted["prototype_labels_"]
    options = {} if fitted.get("omega_") is None else {"omega": fitted["omega_"]}
    fuzziness = parameters["fuzziness"] if is_clustering else fitted["fuzziness_"]
    return Model(
        Prototypes(*checks.encode_labels(labels), objects=vectors),
        input=Input(metric=Metric("projected", options), **_features(fitted)),
        calibration=Calibration(float(fuzziness), True, radii=fitted.get("radii_")),
        record=Record(fitted.get("loss_curve_", np.empty(0))),
    )


def migrate(data: dict[str, Any]) -> schema.Document:
    """Return the format 2 document for the JSON data of a format 1 file."""
    if (kind := data["kind"]) == "MedianRelationalGLVQModel":
        return to_document(_with_origin(_decoded(data["model"])), None, {})
    parameters, fitted = (
        {name: _decoded(value) for name, value in data[part].items()}
        for part in ("parameters", "fitted")
    )
    model = _with_origin((_median if kind == "MRGLVQClassifier" else _vector)(parameters, fitted))
    record = Record(
        history=model.record.history,
        cell_sizes=fitted.get("cell_sizes_"),
        cell_purities=fitted.get("cell_purities_"),
        size_curve=fitted.get("size_curve_"),
        folds=fitted.get("folds_"),
        n_evaluations=fitted.get("n_evaluations_", 0),
        n_iterations=fitted.get("n_iter_", 0),
        converged=fitted.get("converged_", True),
        assignments=fitted.get("labels_"),
    )
    model = replace(model, record=record)
    if kind != "FuzzyCMeans":
        reject = None if parameters["reject"] is None else as_rule(parameters["reject"])
        held_out, thresholds = fitted["held_out_"], fitted["thresholds_"]
        model = replace(model, held_out=held_out, reject=reject, thresholds=thresholds)
    return to_document(model, kind, parameters)
