"""Median relational GLVQ: classification by a few prototypes, from dissimilarities alone."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mrglvq.dissimilarity.diagnosis import diagnose
    from mrglvq.dissimilarity.metric import batch
    from mrglvq.dissimilarity.similarity import to_dissimilarity
    from mrglvq.estimators.median import MRGLVQClassifier
    from mrglvq.estimators.relational import RelationalClassifier
    from mrglvq.evaluation import evaluate
    from mrglvq.java_style import MedianRelationalGLVQ, crosscheck
    from mrglvq.model.java_model import MedianRelationalGLVQModel
    from mrglvq.persistence import load_model, save_model
    from mrglvq.search.neural_gas import relational_neural_gas
    from mrglvq.security.rejection import Reject
    from mrglvq.training.calibrating import NoSkillWarning

__version__ = "0.3.0"
__all__ = [
    "MRGLVQClassifier",
    "MedianRelationalGLVQ",
    "MedianRelationalGLVQModel",
    "NoSkillWarning",
    "Reject",
    "RelationalClassifier",
    "batch",
    "crosscheck",
    "diagnose",
    "evaluate",
    "load_model",
    "relational_neural_gas",
    "save_model",
    "to_dissimilarity",
]

# Names load on first use: scikit-learn alone takes most of a second to import.
_HOMES = {
    "MRGLVQClassifier": "estimators.median",
    "MedianRelationalGLVQ": "java_style",
    "MedianRelationalGLVQModel": "model.java_model",
    "NoSkillWarning": "training.calibrating",
    "RelationalClassifier": "estimators.relational",
    "Reject": "security.rejection",
    "batch": "dissimilarity.metric",
    "crosscheck": "java_style",
    "diagnose": "dissimilarity.diagnosis",
    "evaluate": "evaluation",
    "load_model": "persistence",
    "relational_neural_gas": "search.neural_gas",
    "save_model": "persistence",
    "to_dissimilarity": "dissimilarity.similarity",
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
