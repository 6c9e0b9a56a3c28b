"""The model file: one JSON document, which holds data and never code."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from mrglvq.checks import plain
from mrglvq.model import MedianRelationalGLVQModel
from mrglvq.security import Reject, Thresholds, Verdicts
from mrglvq.training.fitting import SizeCurve

FORMAT, VERSION = "mrglvq-model", 1
_RECORDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (MedianRelationalGLVQModel, Reject, Thresholds, Verdicts, SizeCurve)
}


class UnstorableError(TypeError):
    """A value is something other than numbers, text, arrays and containers of them."""


def encode(value: Any) -> Any:
    """Return `value` as JSON data. Whatever JSON lacks becomes an object with a "type"."""
    value = plain(value)
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value) is list:
        return [encode(item) for item in value]
    if type(value) is tuple:
        return {"type": "tuple", "items": encode(list(value))}
    if type(value) is bytes:
        return {"type": "bytes", "hex": value.hex()}
    if isinstance(value, Mapping):
        return {"type": "dict", "items": [encode([key, item]) for key, item in value.items()]}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufUSO":
        dtype = value.dtype.name if value.dtype.kind in "biuf" else value.dtype.kind
        return {
            "type": "array",
            "dtype": dtype,
            "shape": value.shape,
            "items": encode(value.ravel().tolist()),
        }
    if type(value) in _RECORDS.values():
        names = getattr(value, "_fields", None) or [
            field.name for field in dataclasses.fields(value)
        ]
        return {
            "type": type(value).__name__,
            **{name: encode(getattr(value, name)) for name in names},
        }
    raise UnstorableError(f"A {type(value).__name__} cannot be stored in a model file.")


def _decode(fields: dict[str, Any]) -> Any:
    match fields.pop("type", None):
        case None:
            return fields
        case "tuple":
            return tuple(fields["items"])
        case "bytes":
            return bytes.fromhex(fields["hex"])
        case "dict":
            return dict(fields["items"])
        case "array":
            return np.array(fields["items"], fields["dtype"]).reshape(fields["shape"])
        case record:
            return _RECORDS[record](**fields)


def dumps(content: Mapping[str, Any]) -> str:
    """Return the text of a model file with this encoded `content`."""
    return (
        json.dumps({"format": FORMAT, "version": VERSION, **content}, separators=(",", ":")) + "\n"
    )


def is_model_file(start: bytes) -> bool:
    """Say whether a file that starts with these bytes could be a model."""
    return start.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")


def loads(data: bytes) -> dict[str, Any]:
    """Return the decoded content of a model file."""
    try:
        outline = json.loads(data) if is_model_file(data) else {}
        if outline.get("format") == FORMAT and not outline["version"] > VERSION:
            return dict(json.loads(data, object_hook=_decode))
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise ValueError(f"The model file is cut short or damaged ({error}).") from None
    if outline.get("format") != FORMAT:
        raise ValueError("It is not an mrglvq model file." if data else "It is empty.")
    raise ValueError(
        f"The model file has format {outline['version']}, and this mrglvq reads up to {VERSION}. "
        "Upgrade mrglvq."
    )
