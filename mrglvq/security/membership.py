"""Fuzzy c-means memberships and possibilistic typicality."""

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks, decision
from mrglvq.checks import Array
from mrglvq.dissimilarity.blocks import Blocks
from mrglvq.dissimilarity.matrix import read_only
from mrglvq.jit import kernel

#: The fuzziness of the label-security thesis.
FUZZINESS = 2.0


class NegativeDistanceError(ValueError):
    """Memberships are ratios of distances, and undefined for negative ones."""


def exponent(fuzziness: float, squared: bool) -> float:
    """Return the power to which a ratio of distances is raised."""
    if isinstance(fuzziness, str) and fuzziness == "auto":
        raise ValueError(
            'fuzziness="auto" needs a model that was trained on non-negative dissimilarities. '
            "Pass a number above 1; mrglvq.security.fit_fuzziness finds one from labelled objects."
        )
    return (1 if squared else 2) / (checks.as_real(fuzziness, "fuzziness", above=1) - 1)


def non_negative(distances: Array) -> Array:
    """Set negative rounding noise to zero, and refuse truly negative distances."""
    if not distances.size or distances.min() >= 0:
        return distances
    largest = distances.max(axis=1, keepdims=True)
    negative = distances < -np.where(largest > 0, 1e-6 * largest, 1e-12)
    if negative.any():
        row, column = np.argwhere(negative)[0]
        raise NegativeDistanceError(
            f"Label security is undefined for negative dissimilarities, and one to prototype "
            f"{column} is {distances[row, column]:g}. Add one constant to all dissimilarities, in "
            "training too, so that none is negative; or use the confidence (the margin in "
            "explain), which allows them."
        )
    return np.maximum(distances, 0)


@kernel
def _class_minima(distances: Array, codes: Array, out: Array) -> None:
    for i in range(len(distances)):
        for k in range(len(codes)):
            out[i, codes[k]] = min(out[i, codes[k]], distances[i, k])


def closeness(distances: Array, codes: Array) -> Array:
    """Return, per class, the distance to the winner over the distance to that class."""
    nearest = np.full((len(distances), codes.max() + 1), np.inf)
    _class_minima(read_only(non_negative(distances)), codes, nearest)
    least = nearest.min(axis=1, keepdims=True)
    ratios: Array = np.divide(least, nearest, out=np.ones_like(nearest), where=nearest > 0)
    return ratios


def block_memberships(distances: Array, codes: Array, power: float) -> Array:
    """Return the memberships for a block of checked distances."""
    with np.errstate(under="ignore"):
        shares = closeness(distances, codes) ** power
        shares /= shares.sum(axis=1, keepdims=True)
    # On a tie the first prototype wins, not the first class. One unit in the last place says so.
    predicted = codes[decision.winners(distances)]
    tied = np.flatnonzero(shares.argmax(axis=1) != predicted)
    shares[tied, predicted[tied]] = np.nextafter(shares[tied].max(axis=1), 1)
    return shares


def as_blocks(distances: ArrayLike | Blocks, prototype_labels: ArrayLike) -> tuple[Blocks, Array]:
    """Check the two inputs that most functions here take. Return blocks and class codes."""
    if not isinstance(distances, Blocks):
        matrix = checks.as_matrix(
            np.atleast_2d(checks.as_numbers(distances, "distances")), "distances"
        )
        distances = Blocks.of_matrix(matrix, "distances")
    codes = checks.encode_labels(prototype_labels, name="prototype_labels").codes
    if len(codes) != distances.width or not len(codes):
        raise ValueError(
            f"distances must have a column per prototype, but it has {distances.width} columns "
            f"and there are {len(codes)} prototype labels."
        )
    return distances, codes


def _like_input(result: Array, distances: ArrayLike | Blocks) -> Array:
    one_row = not isinstance(distances, Blocks) and np.ndim(distances) < 2
    return result[0] if one_row else result


def memberships(
    distances: ArrayLike | Blocks,
    prototype_labels: ArrayLike,
    fuzziness: float = FUZZINESS,
    *,
    squared: bool = False,
) -> Array:
    """Return each object's membership of each class.

    With ``d_c`` the distance to the nearest prototype of class ``c``, it is
    ``1 / sum_k (d_c / d_k) ** (2 / (fuzziness - 1))``.

    Parameters
    ----------
    distances : array-like of shape (n, n_prototypes) or (n_prototypes,)
        From objects to prototypes.
    prototype_labels : array-like of shape (n_prototypes,)
        The prototypes' labels.
    fuzziness : float
        Above 1. Near 1, memberships are crisp.
    squared : bool
        Whether `distances` are squared, which halves the exponent.

    Returns
    -------
    ndarray of shape (n, n_classes) or (n_classes,)
        Rows sum to 1, and columns follow the sorted labels.

    Examples
    --------
    >>> memberships([[1, 2, 2]], ["a", "b", "c"]).round(3)
    array([[0.667, 0.167, 0.167]])
    """
    blocks, codes = as_blocks(distances, prototype_labels)
    power = exponent(fuzziness, squared)
    return _like_input(blocks.map(lambda block: block_memberships(block, codes, power)), distances)


def prototype_memberships(
    distances: ArrayLike, fuzziness: float = FUZZINESS, *, squared: bool = False
) -> Array:
    """Return `memberships` with every prototype as a class of its own."""
    matrix = np.atleast_1d(checks.as_numbers(distances, "distances"))
    return memberships(matrix, np.arange(matrix.shape[-1]), fuzziness, squared=squared)


def label_security(
    distances: ArrayLike | Blocks,
    prototype_labels: ArrayLike,
    fuzziness: float = FUZZINESS,
    *,
    squared: bool = False,
) -> Array:
    """Return each object's membership of its predicted class. See `memberships`."""
    blocks, codes = as_blocks(distances, prototype_labels)
    power = exponent(fuzziness, squared)
    security = blocks.map(lambda block: block_memberships(block, codes, power).max(axis=1))
    return _like_input(security, distances)


def block_typicality(distances: Array, radii: Array, power: float) -> Array:
    """Return the typicalities for a block of checked distances."""
    winner = decision.winners(distances)
    nearest = non_negative(distances)[np.arange(len(winner)), winner].astype(float)
    with np.errstate(all="ignore"):
        return np.where(nearest > 0, 1 / (1 + (nearest / radii[winner]) ** power), 1.0)


def typicality(
    distances: ArrayLike | Blocks,
    radii: ArrayLike,
    fuzziness: float = FUZZINESS,
    *,
    squared: bool = False,
) -> Array:
    """Return how usual each object is for its nearest prototype.

    It is ``1 / (1 + (d / radius) ** (2 / (fuzziness - 1)))``: 1 on the prototype, 0.5 at the
    typical distance, and near 0 far from everything. `cell_radii` finds the `radii`.

    Examples
    --------
    >>> typicality([[0, 9], [9, 2], [30, 6]], radii=[1, 2])
    array([1. , 0.5, 0.1])
    """
    radii = np.atleast_1d(checks.as_numbers(radii, "radii"))
    blocks, _ = as_blocks(distances, np.arange(len(radii)))
    if not (radii >= 0).all():
        raise ValueError(f"radii must be 0 or more, but they are {radii}.")
    power = exponent(fuzziness, squared)
    return _like_input(blocks.map(lambda block: block_typicality(block, radii, power)), distances)
