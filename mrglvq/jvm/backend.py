"""Training and predicting with the jar."""

import math
import warnings

import numpy as np

from mrglvq.checks import Array
from mrglvq.jvm import client
from mrglvq.search.objective import LIKELIHOOD
from mrglvq.search.problem import Problem
from mrglvq.search.recipe import Recipe, Result
from mrglvq.search.state import State


class JarLikelihoodWarning(UserWarning):
    """The jar reported a likelihood that its prototypes do not have."""


def likelihood(problem: Problem, prototypes: Array) -> float:
    """Return the true likelihood of `prototypes`."""
    return State(problem, prototypes, LIKELIHOOD).objective


def same(a: float, b: float) -> bool:
    """Say whether two likelihoods differ by no more than rounding."""
    return math.isclose(a, b, rel_tol=1e-11)


def train(problem: Problem, recipe: Recipe, timeout: float | None) -> Result:
    """Return what the jar computes, from the recipe's start or from its own neural gas."""
    shares, start = np.asarray(recipe.size), recipe.start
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
    return Result(problem, prototypes, reported.tolist(), LIKELIHOOD)


def predict(
    method: str, distances: Array, codes: Array, timeout: float | None
) -> tuple[Array, Array]:
    """Call the jar's "classify" or "confidence". Return the first and last column of its answer."""
    if not len(distances):
        return np.empty(0, int), np.empty(0)
    columns = np.arange(len(codes))
    table = client.call("predict", distances, method, codes, columns, timeout=timeout)
    table = table.reshape(len(distances), -1)
    return table[:, 0].astype(int), table[:, -1]
