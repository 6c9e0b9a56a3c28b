"""Turning similarities into dissimilarities."""

from typing import Any

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity.frames import as_frame
from mrglvq.runtime.memory import check_memory


def _has_no_diagonal(matrix: Array) -> bool:
    """Say whether a square matrix has zeros in place of each object's similarity to itself."""
    return matrix.shape[0] == matrix.shape[1] > 1 and not matrix.diagonal().any()


def subtracted(matrix: Array, maximum: float | None = None, name: str = "S") -> tuple[Array, float]:
    """Return ``maximum - matrix`` and the maximum, which is by default the largest entry."""
    check_memory(8 * matrix.size, "Converting the similarities", "Convert them first.")
    checks.check_finite(matrix, name)
    top = float(matrix.max() if maximum is None else maximum)
    result = np.subtract(top, matrix, dtype=np.result_type(matrix, 1.0))
    if maximum is None and _has_no_diagonal(matrix):
        np.fill_diagonal(result, 0)
    return result, top


def to_dissimilarity(S: Any, method: str = "max", *, maximum: float | None = None) -> Any:
    """Convert a similarity matrix, in which larger means closer.

    Parameters
    ----------
    S : array-like of shape (n, m)
        Similarities. In a square matrix, a diagonal of zeros counts as left out, and stays 0.
    method : {"max", "one-minus", "kernel"}
        ``maximum - S``; ``1 - S``; or ``sqrt(S[i, i] + S[j, j] - S[i, j] - S[j, i])`` for
        a square matrix of inner products. Convert that before you split it.
    maximum : float, optional
        For "max"; by default the largest entry. For new objects, pass the training
        matrix's, so that both are on one scale. Every entry is then converted alike.

    Returns
    -------
    ndarray of shape (n, m)
        A DataFrame with the same ids, if `S` has ids.

    Examples
    --------
    >>> to_dissimilarity([[5, 2], [1, 5]])
    array([[0., 3.],
           [4., 0.]])
    """
    checks.check_choice(method, ("max", "one-minus", "kernel"), "method")
    if maximum is not None and method != "max":
        raise ValueError(f"maximum goes with method='max', not with {method!r}.")
    values, rows, columns = as_frame(S)
    matrix = checks.as_square(values, "S") if method == "kernel" else checks.as_matrix(values, "S")
    if method == "kernel":
        half = subtracted(matrix, 0)[0] + matrix.diagonal()[:, None]
        result = np.sqrt(np.maximum(half + half.T, 0))
    else:
        result = subtracted(matrix, 1 if method == "one-minus" else maximum)[0]
    # New objects can have zeros there by chance, but hardly a symmetric matrix too.
    if method == "one-minus" and _has_no_diagonal(matrix) and np.allclose(matrix, matrix.T):
        np.fill_diagonal(result, 0)
    if rows is None and columns is None and not hasattr(S, "iloc"):
        return result
    import pandas as pd

    return pd.DataFrame(result, rows, columns)
