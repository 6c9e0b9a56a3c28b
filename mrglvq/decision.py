"""The decision rule: the nearest prototype wins, the first on a tie, and by what margin."""

from typing import Any, NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.jit import inline

SMALLEST = float(np.finfo(np.float64).smallest_subnormal)


@inline
def margin(own: Any, other: Any, smallest: Any = SMALLEST) -> Any:
    """Return ``mu = (own - other) / (|own| + |other|)``, or 0 where both are 0."""
    return (own - other) / (abs(own) + abs(other) + smallest)


def winners(distances: Array) -> Array:
    """Return the column of each row's nearest prototype."""
    return np.asarray(distances.argmin(axis=1))


class Contest(NamedTuple):
    """Per object, the winning prototype and the nearest one of any other class."""

    winner: Array
    rival: Array
    winner_distance: Array
    rival_distance: Array

    @property
    def confidence(self) -> Array:
        """``-mu`` for the predicted class: 0 on the boundary, 1 on the prototype."""
        # Halved, the sum of the largest floats does not overflow.
        return np.asarray(margin(self.rival_distance / 2, self.winner_distance / 2))


def contest(distances: Array, prototype_codes: Array) -> Contest:
    """Find winner and rival in `distances`, which has one column per prototype."""
    winner = winners(distances)
    same_class = prototype_codes == prototype_codes[winner, None]
    rival = winners(np.where(same_class, np.inf, distances))
    everyone = np.arange(len(winner))
    nearest, second = (distances[everyone, k].astype(np.float64) for k in (winner, rival))
    return Contest(winner, rival, nearest, second)
