"""Sets of labels that hold the true one at a given rate: split conformal prediction."""

import warnings

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.security.evidence import objects_needed, worth
from mrglvq.security.rejection import UnreachableTargetWarning
from mrglvq.security.verdicts import Verdicts


def _least_chance(held_out: Verdicts, error: float) -> float:
    """Return the ``ceil((n + 1)(1 - error))``-th largest chance of a true class, or -1."""
    if not len(chances := np.asarray(held_out.true_chance)):
        return -1.0
    order = np.argsort(-chances)
    counted = np.cumsum(worth(held_out)[order])
    place = np.searchsorted(counted, (counted[-1] + 1) * (1 - error) - 1e-9)
    return float(chances[order[place]]) if place < len(order) else -1.0


def least_chances(
    held_out: Verdicts | None, classes: Array, error: float, per_class: bool
) -> Array:
    """Return, for each class, the chance from which it belongs in an object's set."""
    error = checks.as_real(error, "error", above=0, below=1)
    if held_out is None or held_out.truth is None:
        raise ValueError(
            "Sets of labels need held-out predictions with their true labels. Fit with "
            "hold_out=True, or call calibrate."
        )
    if per_class:
        parts = (held_out.take(held_out.truth == code) for code in range(len(classes)))
        least = np.array([_least_chance(part, error) for part in parts])
    else:
        least = np.full(len(classes), _least_chance(held_out, error))
    if (least < 0).any():
        which = f" of class {checks.plain(classes[least.argmin()])!r}" if per_class else ""
        warnings.warn(
            f"Sets with an error of {error:g} need at least {objects_needed(error, None)} "
            f"independent held-out objects{which}. There are too few to rule "
            f"{'it' if per_class else 'any label'} out.",
            UnreachableTargetWarning,
            stacklevel=3,
        )
    return np.asarray(least * (1 - 1e-12))
