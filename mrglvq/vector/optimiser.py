"""The one optimiser: L-BFGS on a cost of squared distances."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from mrglvq.checks import Array
from mrglvq.runtime.threads import slices, spread
from mrglvq.vector.distances import squared_distances

#: Takes distances and targets, and returns the summed cost and its gradient.
type Cost = Callable[[Array, Array], tuple[float, Array]]
#: Objects per block. A block's distances and gradients stay in the processor's cache.
_BLOCK = 2048
#: Training has converged when this many iterations together gain less than the tolerance.
_PATIENCE = 5


class Solution(NamedTuple):
    """The parameters, the mean cost after each iteration, and whether it had settled."""

    parameters: list[Array]
    history: list[float]
    converged: bool


def mean_cost(cost: Cost, X: Array, targets: Array, parameters: list[Array]) -> tuple[float, Array]:
    """Return the mean cost and its gradient, flattened, for prototypes and perhaps a matrix."""

    def block(rows: slice) -> tuple[float, Array]:
        distances, pullback = squared_distances(X[rows], *parameters)
        value, gradient = cost(distances, targets[:, rows])
        return value, np.concatenate([part.ravel() for part in pullback(gradient)])

    values, gradients = zip(*spread(block, slices(len(X), _BLOCK), 16 * X.size), strict=True)
    return sum(values) / len(X), np.asarray(sum(gradients) / len(X))


def optimise(
    cost: Cost,
    X: Array,
    targets: Array,
    start: list[Array],
    max_iter: int,
    tol: float,
    bounds: list[tuple[float, float]] | None = None,
) -> Solution:
    """Minimise `cost` from `start`."""
    ends, history = np.cumsum([part.size for part in start]).tolist(), []

    def unpack(flat: Array) -> list[Array]:
        return [
            flat[end - part.size : end].reshape(part.shape)
            for end, part in zip(ends, start, strict=True)
        ]

    def watch(intermediate_result: dict[str, float]) -> None:
        history.append(float(intermediate_result["fun"]))
        if len(history) > _PATIENCE and history[-_PATIENCE - 1] - history[-1] < tol:
            raise StopIteration

    result = minimize(
        lambda flat: mean_cost(cost, X, targets, unpack(flat)),
        np.concatenate([part.ravel() for part in start]),
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        callback=watch,
        options={"maxiter": max_iter, "maxfun": 20 * max_iter + 20, "ftol": 0, "gtol": 1e-9},
    )
    # A line search that finds no way down has ended at a kink of the cost: that is a minimum too.
    return Solution(unpack(result.x), history or [float(result.fun)], result.get("status") != 1)
