"""Pictures of a model and of its security. Each returns a `Drawing`."""

import importlib.util

if importlib.util.find_spec("matplotlib") is None:
    raise ImportError("Plots need matplotlib. Run: pip install matplotlib")

from mrglvq.plot.curves import (
    accuracy_reject_curve,
    reliability_diagram,
    size_curve,
    training_curve,
)
from mrglvq.plot.maps import decision_regions, security_map
from mrglvq.plot.objects import explanation, prototypes
from mrglvq.plot.scores import confusion_matrix, roc_curves
from mrglvq.plot.style import Drawing

__all__ = [
    "Drawing",
    "accuracy_reject_curve",
    "confusion_matrix",
    "decision_regions",
    "explanation",
    "prototypes",
    "reliability_diagram",
    "roc_curves",
    "security_map",
    "size_curve",
    "training_curve",
]
