"""The user's own values, such as labels, parameters and prototypes, as strict JSON."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from mrglvq.checks import plain
from mrglvq.security.rejection import Reject

_DTYPES = {"U", "S", "O", *(np.dtype(code).name for code in "?bhiqBHIQefd")}
_REJECT = (
    "threshold",
    "target_error",
    "confidence",
    "target_coverage",
    "cost",
    "per_class",
    "outlier_rate",
)


class UnstorableError(TypeError):
    """A value is something other than numbers, text, arrays and containers of them."""


def encode(value: Any) -> Any:
    """Return `value` as JSON data. Whatever JSON lacks becomes an object with a "type"."""
    value = plain(value)
    if type(value) is float and not math.isfinite(value):
        return {"type": "float", "text": str(value)}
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
    if isinstance(value, Reject):
        return {"type": "Reject", **{name: encode(getattr(value, name)) for name in _REJECT}}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufUSO":
        kind, items = value.dtype.kind, value.ravel().tolist()
        is_plain = kind in "biuU" or (kind == "f" and np.isfinite(value).all())
        return {
            "type": "array",
            "dtype": value.dtype.name if kind in "biuf" else kind,
            "shape": list(value.shape),
            "items": items if is_plain else encode(items),
        }
    raise UnstorableError(f"A {type(value).__name__} cannot be stored in a model file.")


def decode(data: Any) -> Any:
    """Return the value that `encode` wrote."""
    match data:
        case list():
            return [decode(item) if isinstance(item, list | dict) else item for item in data]
        case {"type": "float", "text": "inf" | "-inf" | "nan" as text}:
            return float(text)
        case {"type": "tuple", "items": list(items)}:
            return tuple(decode(items))
        case {"type": "bytes", "hex": str(text)}:
            return bytes.fromhex(text)
        case {"type": "dict", "items": list(items)}:
            return dict(decode(items))
        case {"type": "Reject", **fields}:
            return Reject(**{str(name): decode(value) for name, value in fields.items()})
        case {"type": "array", "dtype": str(dtype), "shape": list(shape), "items": list(items)}:
            values = decode(items)
            kinds = {"U": str, "S": bytes, "O": object}.get(dtype, int | float)
            if dtype in _DTYPES and all(isinstance(value, kinds) for value in values):
                return np.array(values, dtype).reshape(shape)
            raise ValueError(f"an array of {dtype} holds something else")
        case dict():
            raise ValueError(f"{str(data)[:60]} is no known kind of value")
    return data
