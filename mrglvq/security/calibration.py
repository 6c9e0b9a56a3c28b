"""From class distances to memberships, security and typicality."""

from dataclasses import dataclass

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.security.decision import Decision

#: The fuzziness of the label-security thesis.
FUZZINESS = 2.0


class NegativeDistanceError(ValueError):
    """Memberships are ratios of distances, and undefined for negative ones."""


def is_negative(distances: Array) -> Array:
    """Say which rows have an entry below zero by more than rounding noise."""
    largest = distances.max(axis=1)
    return np.asarray(distances.min(axis=1) < -np.where(largest > 0, 1e-6 * largest, 1e-12))


@dataclass(frozen=True, eq=False)
class Calibration:
    """What turns a `Decision` into figures of trust.

    Attributes
    ----------
    fuzziness : float or None
        None if it was never fitted or set; memberships then take 2.
    squared : bool
        Whether the dissimilarities are squared distances, which halves the exponents.
    origin : float or None
        The dissimilarity that counts as no distance at all, as does any below it. It is 0 unless
        training saw negative ones. None refuses negative dissimilarities.
    ceiling : float or None
        For dissimilarities that crowd below a largest value ``c``, ratios are taken of
        ``-log(1 - d / c)``.
    priors : ndarray of shape (n_classes,) or None
        Factors that take the class weights out of the memberships again.
    radii : ndarray of shape (n_prototypes,) or None
        The typical dissimilarity in each prototype's cell.
    """

    fuzziness: float | None = None
    squared: bool = False
    origin: float | None = None
    ceiling: float | None = None
    priors: Array | None = None
    radii: Array | None = None

    @property
    def power(self) -> float:
        """The power to which a ratio of distances is raised."""
        return (1 if self.squared else 2) / ((self.fuzziness or FUZZINESS) - 1)

    def _from_origin(self, values: Array, decision: Decision) -> Array:
        if not len(values) or (not self.origin and values.min() >= 0):
            return values
        if self.origin is None and (negative := is_negative(decision.distances)).any():
            row = negative.argmax()
            raise NegativeDistanceError(
                "Label security is undefined for negative dissimilarities, and one to prototype "
                f"{decision.winner[row]} is {decision.winner_distance[row]:g}. Add one constant to "
                "all of them, or use a model that was trained or calibrated on such values."
            )
        return np.asarray(np.maximum(values - (self.origin or 0), 0))

    def closeness(self, decision: Decision) -> Array:
        """Return, per class, the distance of the predicted class over that of this one."""
        distances = decision.class_distances
        if decision.is_in_units:
            distances = self._from_origin(distances, decision)
        if self.ceiling is not None:
            span = self.ceiling - (self.origin or 0)
            distances = -np.log1p(-np.minimum(distances / span, 1 - 2.0**-53))
        least = distances.min(axis=1, keepdims=True)
        ratios: Array = np.divide(least, distances, np.ones_like(distances), where=distances > 0)
        return ratios

    def memberships(self, decision: Decision) -> Array:
        """Return each class's fuzzy c-means membership. The predicted class has the largest."""
        with np.errstate(under="ignore"):
            shares = self.closeness(decision) ** self.power
            shares /= shares.sum(axis=1, keepdims=True)
        # On a tie the first prototype wins, not the first class. The last bit says so.
        tied = np.flatnonzero(shares.argmax(axis=1) != decision.code)
        shares[tied, decision.code[tied]] = np.nextafter(shares[tied].max(axis=1), 1)
        return shares

    def chances(self, decision: Decision) -> Array:
        """Return each class's chance of being the right one, whatever the class weights."""
        shares = self.memberships(decision)
        if self.priors is not None:
            shares *= self.priors
            shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def security(self, decision: Decision) -> Array:
        """Return the chance that the predicted class is right."""
        return np.asarray(self.chances(decision)[decision.rows, decision.code])

    def typicality(self, decision: Decision, fuzziness: float = FUZZINESS) -> Array:
        """Return how usual each object is for its nearest prototype; NaN without radii."""
        if self.radii is None:
            return np.full(len(decision.rows), np.nan)
        nearest = self._from_origin(decision.winner_distance, decision)
        power = Calibration(fuzziness, self.squared).power
        with np.errstate(all="ignore"):
            ratios = nearest / (self.radii[decision.winner] - (self.origin or 0))
            return np.where(nearest > 0, 1 / (1 + ratios**power), 1.0)


def as_fuzziness(value: float) -> float:
    """Check a fuzziness that the user gave."""
    if isinstance(value, str) and value == "auto":
        raise ValueError(
            'fuzziness="auto" needs a model that was trained or calibrated. Pass a number above '
            "1; mrglvq.security.fit_fuzziness finds one from labelled objects."
        )
    return checks.as_real(value, "fuzziness", above=1)
