"""The model file: one strict JSON document, which holds data and never code."""

import json
import warnings
from collections.abc import Mapping
from copy import replace
from typing import Any, NamedTuple

import msgspec
import numpy as np

from mrglvq.checks import Array
from mrglvq.dissimilarity.metric import Metric, Pairs
from mrglvq.dissimilarity.objects import as_objects
from mrglvq.model import decoding, format_1, schema
from mrglvq.model.encoding import to_document
from mrglvq.model.fitted import Model
from mrglvq.model.schema import FORMAT, VERSION
from mrglvq.runtime.files import ENCODING, FilePath, naming, replacing

_DAMAGE = (
    msgspec.MsgspecError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)


class IncompleteModelWarning(UserWarning):
    """A saved model needs the user's code or objects in order to open."""


class Saved(NamedTuple):
    """A file's content. A Java-style model has no estimator's `kind` or `parameters`."""

    model: Model
    kind: str | None
    parameters: dict[str, Any]
    version: int
    written_by: str


def is_model_file(start: bytes) -> bool:
    """Say whether a file that starts with these bytes could be a model."""
    return start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")


def dumps(
    model: Model, kind: str | None = None, parameters: Mapping[str, Any] | None = None
) -> str:
    """Return the text of the file for a model, and for the estimator that holds it."""
    data = msgspec.to_builtins(to_document(model, kind, parameters or {}))
    return json.dumps(data, separators=(",", ":"), allow_nan=False) + "\n"


def loads(text: str) -> Saved:
    """Read the text of a model file of any format so far, and check all of it."""
    try:
        data = json.loads(text) if is_model_file(text[:100].encode()) else {}
        if data.get("format") == FORMAT and not data["version"] > VERSION:
            return _content(data)
    except _DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ValueError(f"The model file is cut short or damaged ({cause}).") from None
    if data.get("format") != FORMAT:
        raise ValueError("It is not an mrglvq model file." if text else "It is empty.")
    raise ValueError(
        f"The model file has format {data['version']}, and this mrglvq reads up to {VERSION}. "
        "Upgrade mrglvq."
    )


def _content(data: dict[str, Any]) -> Saved:
    current = msgspec.to_builtins(format_1.migrate(data)) if data["version"] == 1 else data
    document = msgspec.convert(current, schema.Document)
    model, estimator = decoding.to_model(document), document.estimator
    if model.input.metric is not None and not lacks(model) and not _passes_probes(model):
        raise ValueError("the prototypes no longer have their dissimilarities")
    parameters = {} if estimator is None else decoding.to_parameters(estimator, model)
    kind = None if estimator is None else estimator.kind
    return Saved(model, kind, parameters, data["version"], str(data["written_by"]))


def write(text: str, path: FilePath) -> None:
    """Write the `text` of a model file, after making sure that it opens again."""
    missing = lacks(loads(text).model)
    with replacing(path) as file:
        file.write(text)
    if missing:
        warnings.warn(
            f"{path} cannot hold this model's {' and '.join(missing)}, so whoever opens it must "
            "pass that to load_model. A model with a named metric is complete.",
            IncompleteModelWarning,
            stacklevel=3,
        )


def read_text(path: FilePath) -> str:
    """Return the text of a model file, or only the start of any other."""
    with naming(path) as file, file.open("rb") as stream:
        start = stream.read(100)
        return (
            (start + stream.read()).decode(ENCODING) if is_model_file(start) else ascii(start)[2:-1]
        )


def read(path: FilePath) -> Saved:
    """Open a model file."""
    text = read_text(path)
    with naming(path):
        return loads(text)


def lacks(model: Model) -> list[str]:
    """Return the arguments of `load_model` for what the file of `model` could not hold."""
    if (metric := model.input.metric) is None:
        return []
    parts = metric.measure, metric.options, model.prototypes.objects
    names = "metric", "metric_params", "prototypes"
    return [name for name, part in zip(names, parts, strict=True) if part is None]


def _probe(model: Model) -> Array:
    """Compute the dissimilarity from each prototype to the next."""
    assert model.input.metric is not None
    objects, slots = model.prototypes.objects, np.arange(model.n_prototypes)[:, None]
    pairs = Pairs(model.input.metric, objects, objects)
    if model.input.probes is None:  # At least the metric has to run.
        return np.concatenate([pairs.block(k, slots.ravel())[0] for k in slots[:2]])
    return np.array([pairs.block(k, (k + 1) % len(slots))[0, 0] for k in slots])


def _passes_probes(model: Model) -> bool:
    found, stored = _probe(model), model.input.probes
    return stored is None or np.allclose(found, stored, rtol=1e-4, atol=1e-6 * abs(stored).max())


def completed(model: Model, supplied: Mapping[str, Any]) -> Model:
    """Put what the user `supplied`, by the names that `lacks` gives, into the model."""
    needed, positions = lacks(model), model.prototype_indices.tolist()
    if extra := [name for name in supplied if name not in needed]:
        raise ValueError(f"The file is complete without {extra[0]}=; leave that out.")
    which = f"the {len(positions)} training objects at {positions}, in that order"
    if missing := [name for name in needed if name not in supplied]:
        raise ValueError(
            f"A file cannot hold this model's {' and '.join(missing)}. Supply "
            f"load_model(path, {', '.join(f'{name}=...' for name in needed)})."
            + (f" The prototypes are {which}." if "prototypes" in needed else "")
        )
    if (metric := model.input.metric) is None or not needed:
        return model
    objects = as_objects(supplied.get("prototypes", model.prototypes.objects))
    if len(objects) != len(positions):
        raise ValueError(f"prototypes must be {which}.")
    given = Metric.of(
        supplied.get("metric", metric.measure), supplied.get("metric_params", metric.options)
    )
    model = replace(
        model,
        input=replace(model.input, metric=replace(given, unit=metric.unit)),
        prototypes=replace(model.prototypes, objects=objects),
    )
    if not _passes_probes(model):
        raise ValueError(
            f"This is not the {' or '.join(needed)} that the model was trained with: between its "
            f"first prototypes the dissimilarities were {np.asarray(model.input.probes)[:4]}, and "
            f"now they are {_probe(model)[:4]}."
        )
    return model
