"""Describing a matrix: how far it is from a metric, and what else could surprise."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity.direction import diagonal_stands_out
from mrglvq.dissimilarity.duplicates import first_copies
from mrglvq.dissimilarity.frames import as_frame
from mrglvq.dissimilarity.ids import square_ids
from mrglvq.dissimilarity.matrix import measure, take_block

#: Asymmetry and triangles are judged on this many objects, drawn with a fixed seed.
_FOR_PAIRS, _FOR_TRIANGLES = 2000, 200


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """The result of `diagnose`. Print it.

    Attributes
    ----------
    asymmetry : float
        The sum of ``|D - D.T|`` over that of ``|D| + |D.T|``: 0 if symmetric, at most 1.
    triangle_violations : float
        The share of triples in which a detour is shorter than the direct way, beyond rounding.
    duplicates : int
        The number of objects whose row equals an earlier one.
    """

    n_objects: int
    dtype: str
    minimum: float
    maximum: float
    diagonal_minimum: float
    diagonal_maximum: float
    asymmetry: float
    triangle_violations: float
    duplicates: int
    looks_like_similarity: bool

    def __repr__(self) -> str:
        def sampled(limit: int) -> str:
            return f" (among {limit:,} sampled objects)" if self.n_objects > limit else ""

        low, high = self.diagonal_minimum, self.diagonal_maximum
        percent = 100 * self.triangle_violations
        facts = {
            "size": f"{self.n_objects} x {self.n_objects}, {self.dtype}",
            "range": f"{self.minimum:g} to {self.maximum:g}",
            "diagonal": f"all {low:g}" if low == high else f"{low:g} to {high:g}",
            "asymmetry": f"{self.asymmetry:.3g}{sampled(_FOR_PAIRS)}",
            "triangle violations": f"{percent:.3g}% of triples{sampled(_FOR_TRIANGLES)}",
            "duplicates": f"{self.duplicates} (rows that repeat an earlier one)",
            "kind": "looks like a similarity" if self.looks_like_similarity else "dissimilarity",
        }
        return "\n".join(f"{name:<21}{fact}" for name, fact in facts.items())


def _sample(matrix: Array, size: int, scale: float) -> Array:
    chosen = np.sort(np.random.default_rng(0).permutation(len(matrix))[:size])
    return take_block(matrix, chosen, chosen, scale)


def _violations(block: Array) -> float:
    n, count = len(block), 0
    np.fill_diagonal(block, np.nan)  # Triples are of three different objects.
    direct = block - 1e-6 * np.abs(block)
    for k in range(n):
        count += int(np.count_nonzero(block[:, k, None] + block[k] < direct))
    return count / max(n * (n - 1) * (n - 2), 1)


def diagnose(D: Any) -> Diagnosis:
    """Describe a square matrix. Training needs neither symmetry nor the triangle inequality.

    Parameters
    ----------
    D : array-like of shape (m, m)
        The dissimilarities.

    Examples
    --------
    >>> diagnose([[0, 1, 5], [1, 0, 1], [5, 1, 0]]).triangle_violations
    0.3333333333333333
    """
    matrix = checks.as_square(as_frame(D).values)
    square_ids(as_frame(D), "D")
    scale, n = measure(matrix).scale, len(matrix)
    pairs = _sample(matrix, _FOR_PAIRS, scale)
    return Diagnosis(
        n_objects=n,
        dtype=matrix.dtype.name,
        minimum=float(matrix.min()),
        maximum=float(matrix.max()),
        diagonal_minimum=float(matrix.diagonal().min()),
        diagonal_maximum=float(matrix.diagonal().max()),
        asymmetry=float(np.abs(pairs - pairs.T).sum() / (2 * np.abs(pairs).sum() or 1)),
        triangle_violations=_violations(_sample(matrix, _FOR_TRIANGLES, scale)),
        duplicates=int((first_copies(matrix, np.arange(n)) != np.arange(n)).sum()),
        looks_like_similarity=diagonal_stands_out(matrix),
    )
