"""Turning similarities into dissimilarities."""

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks
from mrglvq.checks import Array

METHODS = ("max", "one-minus", "kernel")


def to_dissimilarity(S: ArrayLike, method: str = "max", *, maximum: float | None = None) -> Array:
    """Convert a similarity matrix, in which larger means closer.

    Parameters
    ----------
    S : array-like of shape (n, m)
        Similarities. A DataFrame comes back as one, with its ids.
    method : {"max", "one-minus", "kernel"}
        ``maximum - S``; ``1 - S``; or ``sqrt(S[i, i] + S[j, j] - S[i, j] - S[j, i])`` for
        a square matrix of inner products. Convert that before you split it.
    maximum : float, optional
        For "max"; by default the largest entry. For new objects, pass the training
        matrix's, so that both are on one scale.

    Examples
    --------
    >>> to_dissimilarity([[5, 2], [1, 5]])
    array([[0., 3.],
           [4., 0.]])
    """
    checks.check_choice(method, METHODS, "method")
    if maximum is not None and method != "max":
        raise ValueError(f"maximum goes with method='max', not with {method!r}.")
    matrix = checks.as_square(S, "S") if method == "kernel" else checks.as_matrix(S, "S")
    checks.check_finite(matrix, "S")
    matrix = matrix.astype(np.result_type(matrix, 1.0), copy=False)
    if method == "kernel":
        half = matrix.diagonal()[:, None] - matrix
        result = np.sqrt(np.maximum(half + half.T, 0))
    elif method == "one-minus":
        result = 1 - matrix
    else:
        result = (matrix.max() if maximum is None else maximum) - matrix
    if checks.is_pandas(S, "DataFrame"):
        return type(S)(result, index=S.index, columns=S.columns)  # type: ignore
    return np.asarray(result)
