"""What a rule makes of some objects' dissimilarities to the prototypes."""

from functools import cached_property

import numpy as np

from mrglvq.checks import Array

SMALLEST = float(np.finfo(np.float64).smallest_subnormal)


class Decision:
    """The nearest prototype's class wins, and the first prototype on a tie.

    Each attribute has a row per object, and is worked out when it is first read. Another rule
    overrides `class_distances` and `code`.

    Parameters
    ----------
    distances : ndarray of shape (n, n_prototypes)
        From the objects to the prototypes.
    prototype_codes : ndarray of shape (n_prototypes,)
        The prototypes' classes, counted from 0 with none left out.
    """

    #: Whether class distances are in the units of the dissimilarities.
    is_in_units = True

    def __init__(self, distances: Array, prototype_codes: Array) -> None:
        self.distances, self.prototype_codes = distances, prototype_codes

    @cached_property
    def rows(self) -> Array:
        """0, 1, 2, ... for picking one entry from each row."""
        return np.arange(len(self.distances))

    @cached_property
    def winner(self) -> Array:
        """The nearest prototype."""
        return np.asarray(self.distances.argmin(axis=1))

    @cached_property
    def winner_distance(self) -> Array:
        """The dissimilarity to it."""
        return self.distances[self.rows, self.winner].astype(float)

    @cached_property
    def class_distances(self) -> Array:
        """A column per class: the dissimilarity to its nearest prototype."""
        # Column by column is several times faster than along each short row.
        nearest = np.full((self.prototype_codes.max() + 1, len(self.distances)), np.inf)
        for code, column in zip(self.prototype_codes.tolist(), self.distances.T, strict=True):
            np.minimum(nearest[code], column, out=nearest[code])
        return nearest.T

    @cached_property
    def code(self) -> Array:
        """The predicted class."""
        return self.prototype_codes[self.winner]

    @cached_property
    def _other_classes(self) -> Array:
        others = self.class_distances.copy("K")
        others[self.rows, self.code] = np.inf
        return others

    @cached_property
    def _halves(self) -> Array:
        # Halved, the sum of the largest floats does not overflow.
        own = self.class_distances[self.rows, self.code]
        return np.asarray(np.array([own, self._other_classes.min(axis=1)]) / 2)

    @cached_property
    def confidence(self) -> Array:
        """``(d- - d+) / (|d-| + |d+|)`` for the two best classes: 0 on the boundary, at most 1."""
        own, other = self._halves
        with np.errstate(invalid="ignore"):  # With one class there is no other.
            return np.asarray((other - own) / (abs(other) + abs(own) + SMALLEST))

    @cached_property
    def lead(self) -> Array:
        """A number that rises with the confidence and, once that is 1, with ``d- - d+``."""
        own, other = self._halves
        return np.where(self.confidence < 1, self.confidence - 1, other - own)

    def explanation(self) -> dict[str, Array]:
        """Return the columns of `explain` that depend on the rule, with prototypes by position."""
        same_class = self.prototype_codes == self.code[:, None]
        rival = np.where(same_class, np.inf, self.distances).argmin(axis=1)
        return {
            "prototype": self.winner,
            "distance": self.winner_distance,
            "rival_label": self.prototype_codes[rival],
            "rival": rival,
            "rival_distance": self.distances[self.rows, rival].astype(float),
            "margin": self.confidence,
        }
