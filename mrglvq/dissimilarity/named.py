"""The table of named metrics: what each takes, what it learns from the data, and its formula."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.runtime.blas import one_blas_thread

_COMPILED = {"cosine", "euclidean", "jaccard", "jensenshannon", "sqeuclidean"}
_IGNORE_ZEROS = _COMPILED | {"braycurtis", "canberra", "chebyshev", "cityblock", "dice"}
_IGNORE_ZEROS |= {"minkowski", "sokalsneath"}


class NamedMetric(NamedTuple):
    """One row of the table.

    Attributes
    ----------
    compute : callable
        Returns the matrix from objects to prototypes, under keyword options.
    takes : str
        "vectors"; "flags", where any value but 0 means present; "directions", which are not
        all zeros; "profiles", which are not constant; "counts", which are directions with no
        negative entry; "vectors with gaps", where NaN is allowed; "texts"; or "series".
    learn : callable, optional
        Returns the options that would otherwise be estimated anew from every block.
    has_powers : bool
        Whether it raises the values to a power, so that very small or large ones need a unit.
    is_symmetric : bool
        Whether both directions agree to the last bit, so that one may stand for the other.
    ignores_zeros : bool
        Whether a feature that is 0 in both objects leaves the value as it is.
    """

    compute: Callable[..., Any]
    takes: str = "vectors"
    aliases: tuple[str, ...] = ()
    learn: Callable[[Array], dict[str, Any]] | None = None
    has_powers: bool = False
    is_symmetric: bool = True
    ignores_zeros: bool = False


def _scipy(name: str, objects: Array, prototypes: Array, **options: Any) -> Any:
    from scipy.spatial.distance import cdist

    return cdist(objects, prototypes, name, **options)


def _haversine(objects: Array, prototypes: Array) -> Any:
    from sklearn.metrics.pairwise import haversine_distances

    return haversine_distances(objects, prototypes)


def _flags(name: str, objects: Array, prototypes: Array, **options: Any) -> Any:
    block = _scipy(name, objects != 0, prototypes != 0, **options)
    return np.nan_to_num(block)  # Two empty sets are equal.


def _compiled(name: str, objects: Array, prototypes: Array, **options: Any) -> Any:
    if options:  # Weights.
        return (_flags if name == "jaccard" else _scipy)(name, objects, prototypes, **options)
    from mrglvq.dissimilarity import kernels

    return getattr(kernels, name)(objects, prototypes)


def _nan_euclidean(objects: Array, prototypes: Array, **options: Any) -> Any:
    from mrglvq.dissimilarity.kernels import nan_euclidean

    return nan_euclidean(objects, prototypes, **options)


def _dtw(objects: list[Array], prototypes: list[Array], window: int | None = None) -> Any:
    from mrglvq.dissimilarity.dtw import dtw

    return dtw(objects, prototypes, window)


def _levenshtein(scorer: str, objects: list[str], prototypes: list[str]) -> Any:
    from rapidfuzz import distance, process

    function = getattr(distance.Levenshtein, scorer)
    return process.cdist(objects, prototypes, scorer=function, dtype=np.float64)


def _kl(objects: Array, prototypes: Array, smoothing: float = 1e-3) -> Any:
    """Return ``KL(object || prototype)`` between histograms.

    Each is scaled to sum to 1, and the share `smoothing` of its mass is spread evenly, so that
    an empty bin does not make the divergence infinite.
    """
    p, q = (
        (1 - smoothing) * counts / counts.sum(axis=1, keepdims=True, dtype=float)
        + smoothing / counts.shape[1]
        for counts in (objects, prototypes)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        log_p, log_q = np.log(np.where(p > 0, p, 1)), np.log(q)
        # Unlike a BLAS product, einsum rounds an entry the same way in any block.
        cross = np.einsum("ik,jk->ij", p, log_q)
    return np.maximum(np.einsum("ik,ik->i", p, log_p)[:, None] - cross, 0)


@one_blas_thread()
def _projected(objects: Array, prototypes: Array, omega: Array | None = None) -> Any:
    """Return ``|Omega (x - w)|^2``, with no `omega`, one for all prototypes or one for each.

    It is computed from differences, so that zeros are exact.
    """
    if omega is None:
        return _scipy("sqeuclidean", objects, prototypes)
    if omega.ndim == 2:
        return _projected(*((side - prototypes[0]) @ omega.T for side in (objects, prototypes)))
    offsets = ((objects - w) @ matrix.T for w, matrix in zip(prototypes, omega, strict=True))
    return np.column_stack([np.einsum("ij,ij->i", Z, Z) for Z in offsets])


def _variances(X: Array) -> dict[str, Any]:
    # numpy would add up single precision in single precision, which many rows ruin.
    variances = np.var(X, axis=0, ddof=1, dtype=float)
    return {"V": np.where(variances > 0, variances, 1)}


@one_blas_thread()
def _inverse_covariance(X: Array) -> dict[str, Any]:
    # Inverted as a correlation, so that a feature in large units does not drown the others.
    spread = np.sqrt(_variances(X)["V"])
    correlation = np.atleast_2d(np.cov(X / spread, rowvar=False))
    inverse = np.linalg.pinv(correlation, 1e-12, hermitian=True)
    # With collinear features, a squared distance of 0 may be rounded to below it, and scipy
    # takes the root of that. The diagonal is raised by more than rounding can take away.
    inverse[np.diag_indices_from(inverse)] *= 1 + 2 * inverse.size * np.finfo(float).eps
    return {"VI": inverse / np.outer(spread, spread)}


def _from_scipy(name: str, aliases: str = "", **facts: Any) -> dict[str, NamedMetric]:
    compute = partial(_flags if facts.get("takes") == "flags" else _scipy, name)
    compute = partial(_compiled, name) if name in _COMPILED else compute
    facts |= {"aliases": tuple(aliases.split()), "ignores_zeros": name in _IGNORE_ZEROS}
    return {name: NamedMetric(compute, **facts)}


#: The metrics that users can name.
OFFERED = {
    **_from_scipy("braycurtis", takes="directions"),
    **_from_scipy("canberra"),
    **_from_scipy("chebyshev", "chebychev cheby cheb ch"),
    **_from_scipy("cityblock", "manhattan l1 cblock cb c"),
    **_from_scipy("correlation", "co", takes="profiles", has_powers=True),
    **_from_scipy("cosine", "cos", takes="directions", has_powers=True),
    **_from_scipy("euclidean", "l2 euclid eu e", has_powers=True),
    **_from_scipy("hamming", "matching hamm ha h"),
    **_from_scipy("jensenshannon", "js", takes="counts"),
    **_from_scipy("mahalanobis", "mahal mah", learn=_inverse_covariance, has_powers=True),
    **_from_scipy("minkowski", "pnorm mi m", has_powers=True),
    **_from_scipy("seuclidean", "se s", learn=_variances, has_powers=True),
    **_from_scipy("sqeuclidean", "sqeuclid sqe", has_powers=True),
    **_from_scipy("dice", takes="flags"),
    **_from_scipy("jaccard", "tanimoto jacc ja j", takes="flags"),
    **_from_scipy("rogerstanimoto", takes="flags"),
    **_from_scipy("russellrao", takes="flags"),
    **_from_scipy("sokalsneath", takes="flags"),
    **_from_scipy("yule", takes="flags"),
    "haversine": NamedMetric(_haversine, is_symmetric=False),
    "nan_euclidean": NamedMetric(_nan_euclidean, "vectors with gaps", has_powers=True),
    "kl": NamedMetric(_kl, "counts", is_symmetric=False),
    "dtw": NamedMetric(_dtw, "series"),
    "levenshtein": NamedMetric(partial(_levenshtein, "distance"), "texts"),
    "normalized_levenshtein": NamedMetric(
        partial(_levenshtein, "normalized_distance"), "texts", ("normalised_levenshtein",)
    ),
}
#: Those, and the one that the vector models learn.
METRICS = OFFERED | {"projected": NamedMetric(_projected, has_powers=True, is_symmetric=False)}
_NAMES = {alias: name for name, metric in OFFERED.items() for alias in (name, *metric.aliases)}


def canonical_name(name: str) -> str:
    """Return the name in the table for one of its aliases, in any letter case."""
    if name.lower() not in _NAMES:
        raise ValueError(
            f"There is no metric {name!r}. The names are {', '.join(sorted(OFFERED))}."
        )
    return _NAMES[name.lower()]


def unit_of(X: Array) -> float:
    """Return 1, or for values whose powers would leave the range of floats, their power of two."""
    largest = max(abs(float(np.fmin.reduce(X, None))), abs(float(np.fmax.reduce(X, None))))
    return 1.0 if 1e-75 < largest < 1e75 else math.ldexp(1.0, math.frexp(largest)[1] - 1)


def check_rows(name: str, X: Array, is_relative: bool) -> None:
    """Refuse a row for which the metric `name` has no value."""
    takes = METRICS[name].takes
    takes = "counts" if is_relative and takes != "profiles" else takes
    if takes == "counts" and (X < 0).any():
        row, column = np.argwhere(X < 0)[0]
        raise ValueError(
            f'Negative values in data: metric="{name}" takes counts, but X[{row}, {column}] < 0.'
        )
    if takes in ("counts", "directions", "profiles"):
        varies = np.not_equal(X, X[:, :1] if takes == "profiles" else 0)
        if not (filled := varies.any(axis=1)).all():
            flaw = "constant" if takes == "profiles" else "all zeros"
            raise ValueError(
                f'Row {filled.argmin()} of X is {flaw}, and metric="{name}" has no value for such '
                "a row. Leave it out."
            )
