"""The Python end of the MATLAB files: ``python -m mrglvq.matlab REQUEST.mat REPLY.mat``.

A request has a ``command`` and ``arg1``, ``arg2``, ...; a reply has ``result`` or ``error``.
Text travels as a struct with a field ``utf8``, a cell of byte arrays, because MATLAB and Octave
store characters differently.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat, savemat

from mrglvq.java_style import MedianRelationalGLVQ
from mrglvq.model import file
from mrglvq.model.fitted import Model
from mrglvq.model.java_model import MedianRelationalGLVQModel
from mrglvq.runtime.files import naming

_ORDER = "The arguments are (D2, model) to predict, and (model, file) to save."


def _cell(items: list[Any]) -> Any:
    cell = np.empty((len(items), 1), object)
    for position, item in enumerate(items):
        cell[position, 0] = item
    return cell


def _from_matlab(value: Any) -> Any:
    if value.dtype.names == ("utf8",):
        return [bytes(text.ravel()).decode() for text in value["utf8"][0, 0].ravel()]
    return value


def _to_matlab(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _to_matlab(item) for name, item in value.items()}
    array = np.asarray(value)
    if array.dtype.kind == "U":
        return {"utf8": _cell([np.frombuffer(text.encode(), np.uint8) for text in array.ravel()])}
    # Doubles are what MATLAB computes with, where they hold the labels exactly.
    exact = array.dtype.kind != "O" and np.array_equal(
        array.astype(float).astype(array.dtype), array, True
    )
    return array.astype(float) if exact else array


def _described(model: Model, text: str | None = None) -> dict[str, Any]:
    return {
        "text": text or file.dumps(model),
        "indices": model.prototype_indices,
        "labels": model.prototype_labels,
        "likelihoods": model.likelihoods,
    }


def _model(text: list[str]) -> Model:
    if not (isinstance(text, list) and text and file.is_model_file(text[0].encode())):
        raise TypeError(_ORDER)
    return file.loads(text[0]).model


def _rows(D2: Any) -> Any:
    if isinstance(D2, list):
        raise TypeError(_ORDER)
    return D2.T if D2.shape[1] == 1 else D2  # A column vector is one object, as for the jar.


def _train(D: Any, Y: Any, K_or_W_init: Any, seed: Any) -> dict[str, Any]:
    size, seed = (
        None if not v.size else v.item() if v.size == 1 else v for v in (K_or_W_init, seed)
    )
    return _described(MedianRelationalGLVQ.train(D, Y, size, random_state=seed))


def _confidence(D2: Any, text: list[str]) -> dict[str, Any]:
    table = MedianRelationalGLVQ.confidence(_rows(D2), _model(text))
    return {"labels": np.array(table[:, 0].tolist()), "confidence": table[:, 1].astype(float)}


def _label_security(D2: Any, text: list[str], fuzziness: Any) -> Any:
    chosen = [] if not np.size(fuzziness) else [np.asarray(fuzziness).item()]
    return MedianRelationalGLVQ.label_security(_rows(D2), _model(text), *chosen)


def _load(path: list[str]) -> dict[str, Any]:
    """Keep the file's own text, so that saving it again loses nothing."""
    text = file.read_text(Path(path[0]).expanduser())
    with naming(path[0]):
        return _described(file.loads(text).model, text)


def _save(text: list[str], path: list[str]) -> list[float]:
    _model(text)
    file.write(text[0], Path(path[0]).expanduser())
    return []


_COMMANDS: dict[str, Callable[..., Any]] = {
    "train": _train,
    "classify": lambda D2, text: MedianRelationalGLVQ.classify(_rows(D2), _model(text)),
    "confidence": _confidence,
    "labelSecurity": _label_security,
    "getClassMemberships": lambda Y: _cell(
        [m.astype(float) for m in MedianRelationalGLVQ.getClassMemberships(Y)]
    ),
    "build": lambda W, Y, L: _described(MedianRelationalGLVQModel(W, Y, L)),
    "load": _load,
    "save": _save,
}


def main(request_path: str, reply_path: str) -> None:
    """Answer one request."""
    try:
        request = loadmat(request_path)
        arguments = [
            _from_matlab(request[name]) for name in sorted(request) if name.startswith("arg")
        ]
        reply = {"result": _to_matlab(_COMMANDS[request["command"].item()](*arguments))}
    except (ValueError, TypeError, OSError, MemoryError) as error:
        reply = {
            "error": _to_matlab(str(error).replace("mrglvq.to_dissimilarity(S)", "max(S(:)) - S"))
        }
    savemat(reply_path, reply, oned_as="column")


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)  # The reply is written, and MATLAB need not wait for Python to tidy up.
