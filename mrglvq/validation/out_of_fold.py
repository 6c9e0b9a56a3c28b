"""The one loop over folds: each object is decided by a model that did not see it."""

from collections.abc import Callable, Sequence
from copy import replace

import numpy as np

from mrglvq.checks import Array
from mrglvq.runtime.threads import spread
from mrglvq.security import Verdicts
from mrglvq.security.calibration import Calibration
from mrglvq.security.decision import Decision
from mrglvq.security.verdicts import marked

#: Trains without some rows. Returns its decision on those, and its calibration.
type Learner = Callable[[Array], tuple[Decision, Calibration]]


class OutOfFold:
    """Run `learner` once per fold, and keep its decisions with every class's distance.

    With enough `work`, in matrix entries, the folds run side by side.

    Attributes
    ----------
    rows, fold : ndarray of shape (n,)
        The objects that were held out, in ascending order, and the fold of each. All results
        are in this order.
    """

    def __init__(self, folds: Sequence[Array], learner: Learner, work: int = 0) -> None:
        self._folds, self._parts = folds, spread(learner, folds, work)
        self._order = np.argsort(np.concatenate(folds), kind="stable")
        self.rows = np.concatenate(folds)[self._order]
        self.fold = np.repeat(np.arange(len(folds)), list(map(len, folds)))[self._order]

    def gather(self, question: Callable[[Decision, Calibration], Array]) -> Array:
        """Put a `question` to each fold's decision and calibration, and join the answers."""
        return np.concatenate([question(*part) for part in self._parts])[self._order]

    @property
    def code(self) -> Array:
        """The predicted classes."""
        return self.gather(lambda decision, _: decision.code)

    @property
    def class_distances(self) -> Array:
        """A column per class."""
        return self.gather(lambda decision, _: decision.class_distances)

    def decision(self, kept: Array) -> Decision:
        """Return one decision on the objects that are `kept`, from their class distances."""
        distances = self.class_distances[kept]
        decision = Decision(distances, np.arange(distances.shape[1]))
        decision.is_in_units = self._parts[0][0].is_in_units
        return decision

    def share(self, common: Calibration) -> None:
        """Give every fold the memberships of `common`. Each keeps the radii of its own cells."""
        self._parts = [
            (decision, replace(common, radii=np.maximum(own.radii, common.origin or 0)))
            for decision, own in self._parts
            if own.radii is not None
        ]

    def verdicts(self, classes: Array, truth: Array, weight: Array, units: Array) -> Verdicts:
        """Return the marked verdicts. The class codes, weights and units are of all rows."""
        pairs = zip(self._parts, self._folds, strict=True)
        verdicts = Verdicts.pooled([marked(*part, classes, truth[rows]) for part, rows in pairs])
        return verdicts.take(self._order).counting(weight[self.rows], units[self.rows])
