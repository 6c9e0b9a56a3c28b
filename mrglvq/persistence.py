"""Saving and loading models of every front."""

import importlib
from collections.abc import Mapping
from typing import Any

import numpy as np

import mrglvq
from mrglvq.io import model_file
from mrglvq.io.files import FilePath, naming, replacing
from mrglvq.io.model_file import UnstorableError, encode
from mrglvq.model import MedianRelationalGLVQModel

_JAVA_STYLE = MedianRelationalGLVQModel.__name__
_ESTIMATORS = {
    "MRGLVQClassifier": "mrglvq.estimator",
    **dict.fromkeys(("GLVQ", "GMLVQ", "LGMLVQ", "CELVQ", "LVQ1", "FuzzyCMeans"), "mrglvq.vector"),
}
#: Attributes that may be beyond storing, and the argument of `load_model` that stands in.
_SUPPLIED_AS = {
    "metric": "metric",
    "metric_params": "metric_params",
    "metric_params_": "metric_params",
    "prototypes_": "prototypes",
}


def to_text(model: Any) -> str:
    """Return the text of the model file."""
    kind = type(model).__name__
    content: dict[str, Any] = {"written_by": mrglvq.__version__, "kind": kind}
    if kind == _JAVA_STYLE:
        return model_file.dumps(content | {"model": encode(model)})
    if kind not in _ESTIMATORS:
        raise TypeError(f"save_model takes a model or an estimator of mrglvq, not a {kind}.")
    from sklearn.utils.validation import check_is_fitted

    check_is_fitted(model)
    fitted = {name: value for name, value in vars(model).items() if name.endswith("_")}
    content["absent"] = []
    for part, values in ("parameters", model.get_params(deep=False)), ("fitted", fitted):
        content[part] = {}
        for name, value in values.items():
            try:
                content[part][name] = encode(np.asarray(value) if hasattr(value, "iloc") else value)
            except UnstorableError:
                if name in _SUPPLIED_AS:
                    content["absent"].append(name)
                elif name != "random_state":  # A generator's part is played; it is left out.
                    content[part][name] = encode(list(value))
    return model_file.dumps(content)


def save_model(model: Any, path: FilePath) -> None:
    """Write a Java-style model or a fitted estimator to one file, without pickle.

    An existing file is replaced only once the new one is complete. A callable metric, and
    prototypes other than numbers, text and arrays of them, are left out; `load_model` asks for
    them.
    """
    text = to_text(model)
    with replacing(path) as file:
        file.write(text)


def read_content(path: FilePath) -> dict[str, Any]:
    """Return the decoded content of a model file."""
    with naming(path) as file, file.open("rb") as stream:
        start = stream.read(100)
        return model_file.loads(start + stream.read() if model_file.is_model_file(start) else start)


def java_style_model(content: Mapping[str, Any]) -> MedianRelationalGLVQModel:
    """Return the prototypes in a file's content, as the Java-style front takes them."""
    model = content.get("model") or content.get("fitted", {}).get("model_")
    if not isinstance(model, MedianRelationalGLVQModel):
        raise ValueError(
            f"The file holds a {content.get('kind')}, which takes vectors, not a matrix."
        )
    return model


def from_content(content: Mapping[str, Any], **supplied: Any) -> Any:
    """Rebuild the model from a file's content and what the file could not hold."""
    try:
        kind, absent = content["kind"], content.get("absent", [])
        _check_supplied(content, {_SUPPLIED_AS[name] for name in absent}, supplied)
        if kind == _JAVA_STYLE:
            return java_style_model(content)
        estimator = getattr(importlib.import_module(_ESTIMATORS[kind]), kind)(
            **content["parameters"]
        )
        vars(estimator).update(content["fitted"])
        if kind == "MRGLVQClassifier" and "model_" not in content["fitted"]:
            raise KeyError("model_")
    except (KeyError, TypeError) as error:
        raise ValueError(f"The model file is damaged ({error!r}).") from None
    vars(estimator).update({name: supplied[_SUPPLIED_AS[name]] for name in absent})
    return estimator


def _check_supplied(
    content: Mapping[str, Any], needed: set[str], supplied: Mapping[str, Any]
) -> None:
    given = {name for name, value in supplied.items() if value is not None}
    if extra := sorted(given - needed):
        raise ValueError(f"The file is complete without {extra[0]}=; leave that out.")
    positions = content["fitted"]["prototype_indices_"].tolist() if "prototypes" in needed else []
    if missing := sorted(needed - given):
        which = f" The prototypes are the training objects at {positions}, in that order."
        raise ValueError(
            f"A file cannot hold this model's {' and '.join(missing)}. Supply "
            f"load_model(path, {', '.join(f'{name}=...' for name in sorted(needed))})."
            + (which if positions else "")
        )
    if positions and len(supplied["prototypes"]) != len(positions):
        raise ValueError(
            f"prototypes must be the {len(positions)} training objects at {positions}."
        )


def load_model(
    path: FilePath, *, metric: Any = None, metric_params: Any = None, prototypes: Any = None
) -> Any:
    """Read what `save_model` wrote. It predicts exactly as before.

    Parameters
    ----------
    path : str or Path
        The model file.
    metric, metric_params, prototypes : optional
        Whichever of these the file could not hold; an error says which.
    """
    from mrglvq.dissimilarity.metric import as_objects

    content = read_content(path)
    with naming(path):
        objects = None if prototypes is None else as_objects(prototypes)
        return from_content(content, metric=metric, metric_params=metric_params, prototypes=objects)
