"""Median relational GLVQ: classification by a few prototypes, from dissimilarities alone."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mrglvq.api import MedianRelationalGLVQ, crosscheck
    from mrglvq.dissimilarity.convert import to_dissimilarity
    from mrglvq.dissimilarity.diagnosis import diagnose
    from mrglvq.dissimilarity.metric import batch
    from mrglvq.estimator import MRGLVQClassifier
    from mrglvq.model import MedianRelationalGLVQModel
    from mrglvq.persistence import load_model, save_model
    from mrglvq.security.rejection import Reject
    from mrglvq.training.neural_gas import relational_neural_gas

__version__ = "0.1.0"
__all__ = [
    "MRGLVQClassifier",
    "MedianRelationalGLVQ",
    "MedianRelationalGLVQModel",
    "Reject",
    "batch",
    "crosscheck",
    "diagnose",
    "load_model",
    "relational_neural_gas",
    "save_model",
    "to_dissimilarity",
]

# Names load on first use: scikit-learn alone takes most of a second to import.
_HOMES = {
    "MRGLVQClassifier": "estimator",
    "MedianRelationalGLVQ": "api",
    "MedianRelationalGLVQModel": "model",
    "Reject": "security.rejection",
    "batch": "dissimilarity.metric",
    "crosscheck": "api",
    "diagnose": "dissimilarity.diagnosis",
    "load_model": "persistence",
    "relational_neural_gas": "training.neural_gas",
    "save_model": "persistence",
    "to_dissimilarity": "dissimilarity.convert",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("io", "plot", "security", "vector"):
            return importlib.import_module(f"mrglvq.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'mrglvq' has no attribute {name!r}")
        return getattr(importlib.import_module(f"mrglvq.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
