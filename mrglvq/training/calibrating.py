"""Calibrating a rule on its own training objects, and recording how it does on them."""

import warnings
from collections.abc import Callable
from copy import replace

import numpy as np

from mrglvq.checks import Array
from mrglvq.model.fitted import Model
from mrglvq.model.parts import Record
from mrglvq.security.calibration import Calibration
from mrglvq.security.decision import Decision
from mrglvq.security.fitting import Examples, median_radii, with_fuzziness, with_priors
from mrglvq.security.report import mean_by_group
from mrglvq.validation.out_of_fold import OutOfFold

#: Beyond this many objects, in all and per prototype, more of them hardly change the fit.
_ENOUGH, _ENOUGH_PER_CELL = 1000, 20
#: How much flatter memberships are made, per ``sqrt(prototypes / objects)``, when the objects
#: also chose the prototypes and so flatter them.
_OPTIMISM = 0.6


class NoSkillWarning(UserWarning):
    """On its own training objects, the model does no better than a constant guess."""


def calibrate(
    start: Calibration,
    decide: Callable[[Array], Decision],
    truth: Array,
    weight: Array,
    class_weight: Array,
    n_prototypes: int,
) -> Calibration:
    """Complete `start` on the training objects; `decide` gives the decision on some of them.

    Their `weight` includes the `class_weight`.
    """
    rows = np.flatnonzero(weight)
    step = max(len(rows) // max(_ENOUGH, _ENOUGH_PER_CELL * n_prototypes), 1)
    few = rows[np.argsort(truth[rows], kind="stable")][::step]
    examples = Examples(decide(few), truth[few], weight[few])
    origin = min(start.origin or 0.0, float(examples.decision.winner_distance.min()))
    fitted = replace(start, origin=origin, radii=median_radii(examples.decision, origin))
    flatter = 1 + _OPTIMISM * (n_prototypes / len(rows)) ** 0.5
    return with_memberships(fitted, examples, class_weight, flatter)


def with_memberships(
    start: Calibration, examples: Examples, class_weight: Array, flatter: float = 1.0
) -> Calibration:
    """Fit the fuzziness unless it is set, and undo the `class_weight` that the examples carry."""
    if start.fuzziness is None:
        start = with_fuzziness(start, examples, flatter)
    if not np.ptp(class_weight):
        return start
    as_they_come = examples._replace(weight=examples.weight / class_weight[examples.truth])
    return with_priors(start, as_they_come, class_weight)


def on_held_out(
    model: Model,
    held: OutOfFold,
    truth: Array,
    weight: Array,
    class_weight: Array,
    fuzziness: float | None,
) -> Model:
    """Fit the memberships of the model, and of its folds, to the objects that these held out."""
    rows = held.rows[kept := weight[held.rows] > 0]
    examples = Examples(held.decision(kept), truth[rows], weight[rows])
    start = replace(model.calibration, fuzziness=fuzziness, ceiling=None, priors=None)
    held.share(calibration := with_memberships(start, examples, class_weight))
    return replace(model, calibration=calibration)


def cells(decision: Decision, truth: Array, history: list[float]) -> Record:
    """Record the size and purity of each prototype's cell."""
    winner, codes = decision.winner, decision.prototype_codes
    purities = mean_by_group(winner, codes[winner] == truth, len(codes))
    return Record(np.array(history), np.bincount(winner, minlength=len(codes)), purities)


def check_skill(examples: Examples) -> None:
    """Warn if always naming the largest class would do as well on the training objects."""
    decision, truth, weight = examples
    right, constant = weight[decision.code == truth].sum(), np.bincount(truth, weight).max()
    if right <= constant * (1 + 1e-9):
        warnings.warn(
            f"The model gets {right / weight.sum():.0%} of its own training objects right, and "
            f"always naming the largest class gets {constant / weight.sum():.0%}. Check that the "
            "labels belong to these objects and that smaller values mean closer. A rare class "
            'may need class_weight="balanced".',
            NoSkillWarning,
            stacklevel=2,
        )
