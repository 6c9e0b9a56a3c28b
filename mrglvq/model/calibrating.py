"""Giving a model its thresholds, and whatever calibration it lacks, from separate objects."""

from copy import replace
from typing import Any

import numpy as np

from mrglvq import checks
from mrglvq.dissimilarity import ids
from mrglvq.model.fitted import Model
from mrglvq.model.reading import Caller
from mrglvq.security.fitting import Examples, median_radii, with_fuzziness
from mrglvq.security.verdicts import marked


def calibrate(
    model: Model, X: Any, y: Any, sample_weight: Any, groups: Any, caller: Caller
) -> Model:
    """Return the model with these objects as its held-out ones.

    A fuzziness that it has stays, since refitting it here would make the promises inexact.
    """
    source = model.read(X, caller)
    if not (n := source.shape[0]):
        raise ValueError(f"{caller.name} is empty.")
    truth = checks.known_codes(ids.aligned(y, X, "y"), model.prototypes.classes, n)
    weight = np.ones(n) if sample_weight is None else ids.aligned(sample_weight, X, "sample_weight")
    weight, groups = checks.as_weights(weight, n, "sample_weight"), ids.group_codes(groups, X, n)
    counted = weight > 0
    decision, truth = model.decide(source.apply(np.asarray)[counted]), truth[counted]
    calibration, weight = model.calibration, weight[counted]
    if calibration.origin is None:
        calibration = replace(calibration, origin=min(0.0, float(decision.winner_distance.min())))
    if calibration.radii is None:
        calibration = replace(calibration, radii=median_radii(decision, calibration.origin or 0))
    if calibration.fuzziness is None:
        calibration = with_fuzziness(calibration, Examples(decision, truth, weight))
    verdicts = marked(decision, calibration, model.prototypes.classes, truth)
    held_out = verdicts.counting(weight, None if groups is None else groups[counted])
    record = replace(model.record, folds=None)
    return replace(model, calibration=calibration, held_out=held_out, record=record)
