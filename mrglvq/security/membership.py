"""Memberships, security and typicality for any nearest-prototype model, as plain functions."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks
from mrglvq.checks import Array, Labels
from mrglvq.dissimilarity.source import Stored
from mrglvq.security.calibration import FUZZINESS, Calibration, NegativeDistanceError, as_fuzziness
from mrglvq.security.decision import Decision
from mrglvq.security.fitting import Examples, median_radii, with_fuzziness
from mrglvq.security.verdicts import Verdicts, assess

__all__ = ["NegativeDistanceError"]


def _checked(distances: ArrayLike, prototype_labels: ArrayLike | None) -> tuple[Stored, Labels]:
    """Check the two inputs. Without labels, every prototype is a class of its own."""
    matrix = checks.as_matrix(np.atleast_2d(checks.as_numbers(distances, "distances")), "distances")
    given = np.arange(matrix.shape[1]) if prototype_labels is None else prototype_labels
    labels = checks.encode_labels(given, name="prototype_labels")
    if len(labels.codes) != matrix.shape[1] or not len(labels.codes):
        raise ValueError(
            f"distances must have a column per prototype, but it has {matrix.shape[1]} columns "
            f"and there are {len(labels.codes)} prototype labels."
        )
    return Stored(matrix, "distances"), labels


def _per_row(
    measure: Callable[[Decision], Array], distances: ArrayLike, labels: ArrayLike | None
) -> Array:
    source, (_, codes) = _checked(distances, labels)
    result = source.apply(lambda block: measure(Decision(block, codes)))
    return result[0] if np.ndim(distances) < 2 else result


def _as_radii(radii: ArrayLike, distances: ArrayLike) -> Array:
    values = np.atleast_1d(checks.as_numbers(radii, "radii"))
    if values.shape != np.shape(distances)[-1:] or not (values >= 0).all():
        raise ValueError(f"radii must be 0 or more, one per prototype, but they are {values}.")
    return values


def memberships(
    distances: ArrayLike,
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
        From objects to prototypes. None may be negative.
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
    calibration = Calibration(as_fuzziness(fuzziness), squared)
    return _per_row(calibration.memberships, distances, prototype_labels)


def prototype_memberships(
    distances: ArrayLike, fuzziness: float = FUZZINESS, *, squared: bool = False
) -> Array:
    """Return each object's membership of each prototype.

    Parameters
    ----------
    distances, fuzziness, squared
        As in `memberships`.

    Returns
    -------
    ndarray of the shape of `distances`
    """
    return _per_row(Calibration(as_fuzziness(fuzziness), squared).memberships, distances, None)


def label_security(
    distances: ArrayLike,
    prototype_labels: ArrayLike,
    fuzziness: float = FUZZINESS,
    *,
    squared: bool = False,
) -> Array:
    """Return each object's membership of its predicted class.

    Parameters
    ----------
    distances, prototype_labels, fuzziness, squared
        As in `memberships`.

    Returns
    -------
    ndarray of shape (n,), or a number for one row
    """
    calibration = Calibration(as_fuzziness(fuzziness), squared)
    return _per_row(calibration.security, distances, prototype_labels)


def typicality(
    distances: ArrayLike, radii: ArrayLike, fuzziness: float = FUZZINESS, *, squared: bool = False
) -> Array:
    """Return how usual each object is for its nearest prototype.

    It is ``1 / (1 + (d / radius) ** (2 / (fuzziness - 1)))``: 1 on the prototype, 0.5 at the
    typical distance, and near 0 far from everything.

    Parameters
    ----------
    distances, fuzziness, squared
        As in `memberships`.
    radii : array-like of shape (n_prototypes,)
        The typical distances, as from `cell_radii`.

    Returns
    -------
    ndarray of shape (n,), or a number for one row

    Examples
    --------
    >>> typicality([[0, 9], [9, 2], [30, 6]], radii=[1, 2])
    array([1. , 0.5, 0.1])
    """
    calibration = Calibration(squared=squared, radii=_as_radii(radii, distances))
    fuzziness = as_fuzziness(fuzziness)
    return _per_row(lambda decision: calibration.typicality(decision, fuzziness), distances, None)


def cell_radii(distances: ArrayLike) -> Array:
    """Return the median distance to each prototype from the objects that it wins.

    Distances of zero are left out. A prototype that wins fewer than three objects gets the
    median over all cells.

    Parameters
    ----------
    distances : array-like of shape (n, n_prototypes)
        From objects to prototypes.

    Returns
    -------
    ndarray of shape (n_prototypes,)

    Examples
    --------
    >>> cell_radii([[0, 9], [1, 9], [2, 9], [4, 9], [9, 5]])
    array([2., 3.])
    """
    source, labels = _checked(distances, None)
    decision = Decision(source.apply(np.asarray), labels.codes)
    Calibration().closeness(decision)  # It refuses negative distances.
    return median_radii(decision)


def fit_fuzziness(
    distances: ArrayLike, prototype_labels: ArrayLike, y: ArrayLike, *, squared: bool = False
) -> float:
    """Return the fuzziness whose memberships best predict the true labels, by log-loss.

    Parameters
    ----------
    distances, prototype_labels, squared
        As in `memberships`. Use objects that did not choose the prototypes.
    y : array-like of shape (n,)
        Their true labels.
    """
    source, _ = _checked(distances, prototype_labels)
    classes, codes = checks.training_labels(prototype_labels, None, "prototype_labels")
    truth = checks.known_codes(y, classes, source.shape[0])
    examples = Examples(Decision(source.apply(np.asarray), codes), truth, np.ones(len(truth)))
    return with_fuzziness(Calibration(squared=squared), examples, may_cap=False).fuzziness or 0


def judge(
    distances: ArrayLike,
    prototype_labels: ArrayLike,
    fuzziness: float = FUZZINESS,
    *,
    squared: bool = False,
    radii: ArrayLike | None = None,
    y: ArrayLike | None = None,
) -> Verdicts:
    """Predict labels with their security and typicality, in one pass over `distances`.

    Parameters
    ----------
    distances, prototype_labels, fuzziness, squared
        As in `memberships`.
    radii : array-like of shape (n_prototypes,), optional
        As in `typicality`, which is taken at fuzziness 2, where it does not saturate.
    y : array-like of shape (n,), optional
        The true labels, to mark the verdicts against.

    Examples
    --------
    >>> verdicts = judge([[1, 2], [3, 1]], ["a", "b"], y=["a", "a"])
    >>> verdicts.label.tolist(), verdicts.security.round(2), verdicts.correct
    (['a', 'b'], array([0.8, 0.9]), array([ True, False]))
    """
    source, (classes, codes) = _checked(distances, prototype_labels)
    radii = None if radii is None else _as_radii(radii, distances)
    calibration = Calibration(as_fuzziness(fuzziness), squared, radii=radii)
    verdicts = Verdicts.of(source.map(lambda d: assess(Decision(d, codes), calibration, classes)))
    return verdicts if y is None else verdicts.against(y)
