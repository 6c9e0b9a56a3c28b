"""Saving and loading the models of every front."""

import importlib
from typing import Any

from mrglvq.model import file
from mrglvq.model.fitted import Model
from mrglvq.model.schema import KINDS
from mrglvq.runtime.files import FilePath, naming


def save_model(model: Any, path: FilePath) -> None:
    """Write a model to one file, without pickle.

    A function as the metric, and prototypes other than numbers, text and arrays of them, are
    left out with a warning; `load_model` asks for them.

    Parameters
    ----------
    model : fitted estimator or MedianRelationalGLVQModel
        Any of this package's.
    path : str or Path
        An existing file is replaced only once the new one is complete.
    """
    if isinstance(model, Model):
        file.write(file.dumps(model), path)
        return
    if (kind := type(model).__name__) not in KINDS:
        raise TypeError(f"save_model takes a model or an estimator of mrglvq, not a {kind}.")
    file.write(file.dumps(model.fitted_model(), kind, model.get_params(deep=False)), path)


def load_model(
    path: FilePath, *, metric: Any = None, metric_params: Any = None, prototypes: Any = None
) -> Any:
    """Read what `save_model` wrote. It predicts exactly as before.

    Parameters
    ----------
    path : str or Path
        The model file.
    metric, metric_params, prototypes : optional
        Whichever of these the file could not hold; an error says which. They must give the same
        dissimilarities between the prototypes as in training.

    Returns
    -------
    fitted estimator or MedianRelationalGLVQModel
    """
    saved = file.read(path)
    given = {"metric": metric, "metric_params": metric_params, "prototypes": prototypes}
    supplied = {name: value for name, value in given.items() if value is not None}
    with naming(path):
        model = file.completed(saved.model, supplied)
        if saved.kind is None:
            return model
        estimator = getattr(importlib.import_module(KINDS[saved.kind]), saved.kind)()
        supplied.pop("prototypes", None)
        estimator.set_params(**saved.parameters | supplied).model_ = model
    return estimator
