"""Training and predicting with the jar."""

import math
import warnings

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity.blocks import Blocks
from mrglvq.jvm import client
from mrglvq.training.objective import LIKELIHOOD
from mrglvq.training.problem import Problem
from mrglvq.training.result import Result
from mrglvq.training.state import State


class JarLikelihoodWarning(UserWarning):
    """The jar reported a likelihood that its prototypes do not have."""


def likelihood(problem: Problem, prototypes: Array) -> float:
    """Return the true likelihood of `prototypes`."""
    return State(problem, prototypes, LIKELIHOOD).objective


def same(a: float, b: float) -> bool:
    """Say whether two likelihoods differ by no more than rounding."""
    return math.isclose(a, b, rel_tol=1e-11)


def train(problem: Problem, shares: Array, start: Array | None, timeout: float | None) -> Result:
    """Return what the jar computes, from `start` or from its own neural gas."""
    if start is None and (shares != np.minimum(shares.max(), problem.class_sizes())).any():
        raise ValueError("The jar takes one K for all classes. For other shares, pass W_init.")
    size = int(shares.max()) if start is None else start
    prototypes, reported, _ = client.call(
        "train", problem.matrix, problem.row_class, size, timeout=timeout
    )
    if not same(true := likelihood(problem, prototypes), reported[-1]):
        warnings.warn(
            f"The jar reports a likelihood of {reported[-1]:.6f}, but that of its prototypes is "
            f"{true:.6f}. This is a known fault, which the Python backend does not have.",
            JarLikelihoodWarning,
            stacklevel=3,
        )
    return Result(prototypes, reported.tolist(), LIKELIHOOD)


def _predict(
    method: str, blocks: Blocks, prototype_labels: Array, timeout: float | None
) -> tuple[Array, Array]:
    classes, codes = checks.encode_labels(prototype_labels)
    if not blocks.n_rows:
        return classes, np.empty((0, 2), int)
    distances, columns = blocks.map(np.asarray), np.arange(len(codes))
    return classes, client.call("predict", distances, method, codes, columns, timeout=timeout)


def classify(blocks: Blocks, prototype_labels: Array, timeout: float | None) -> Array:
    """Return the jar's labels."""
    classes, codes = _predict("classify", blocks, prototype_labels, timeout)
    return classes[codes.ravel()]


def confidence(
    blocks: Blocks, prototype_labels: Array, timeout: float | None
) -> tuple[Array, Array]:
    """Return the jar's labels and confidences."""
    classes, table = _predict("confidence", blocks, prototype_labels, timeout)
    return classes[table[:, 0].astype(int)], table[:, 1]
