"""Cross-validating a classifier, beside what a user would otherwise use."""

from mrglvq.evaluation.protocol import evaluate
from mrglvq.evaluation.result import Evaluation

__all__ = ["Evaluation", "evaluate"]
