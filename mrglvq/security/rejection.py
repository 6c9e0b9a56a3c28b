"""When to abstain: the rules that a user can state, and the thresholds that follow from them."""

import numbers
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.security.verdicts import Verdicts

#: The threshold of the label-security thesis.
THRESHOLD = 0.7
_REASONS = "", "between classes", "far from all prototypes", "no threshold is safe"


class UnreachableTargetWarning(UserWarning):
    """No threshold gave the target error on the held-out objects."""


def _check_covers(thresholds: Mapping[Any, float], classes: Array) -> None:
    if absent := [label for label in classes.tolist() if label not in thresholds]:
        raise ValueError(f"There is no threshold for class {absent[0]!r}.")


@dataclass(frozen=True)
class Thresholds:
    """An object is rejected if its security or its typicality is below the threshold.

    Attributes
    ----------
    security : float or dict
        One threshold, or one per predicted label.
    typicality : float
        0 rejects nothing.
    reached : bool
        False if a target error was out of reach. That threshold is then infinite.
    """

    security: float | Mapping[Any, float] = 0.0
    typicality: float = 0.0
    reached: bool = True

    def reasons(self, verdicts: Verdicts) -> Array:
        """Return why each object is rejected, and "" for those that are kept."""
        far, hopeless = verdicts.typicality < self.typicality, np.isinf(self._per_object(verdicts))
        reason = np.select([far, hopeless], [2, 3], self.rejects(verdicts))
        return np.array(_REASONS, object).take(reason)

    def rejects(self, verdicts: Verdicts) -> Array:
        """Return whether each object is rejected."""
        insecure = verdicts.security < self._per_object(verdicts)
        return np.asarray(insecure | (verdicts.typicality < self.typicality))

    def _per_object(self, verdicts: Verdicts) -> Any:
        if not isinstance(self.security, Mapping):
            return self.security
        classes, codes = np.unique(verdicts.label, return_inverse=True)
        _check_covers(self.security, classes)
        return np.array([self.security[label] for label in classes.tolist()])[codes]


@dataclass(frozen=True, kw_only=True)
class Reject:
    """A rule for abstaining. Give at most one of the first four parameters.

    Parameters
    ----------
    threshold : float or dict, optional
        Reject a security below this, or below the entry for the predicted label.
    target_error : float, optional
        Keep as much as possible, with at most this share of errors among what is kept.
    target_coverage : float, optional
        Keep this share of the objects.
    cost : float, optional
        The cost of a rejection, where an error costs 1.
    per_class : bool
        Meet the target, or weigh the cost, for each predicted label separately.
    outlier_rate : float, optional
        Also reject objects less typical than all but this share of ordinary ones.

    Examples
    --------
    >>> Reject(threshold=0.7).thresholds()
    Thresholds(security=0.7, typicality=0.0, reached=True)
    """

    threshold: float | Mapping[Any, float] | None = None
    target_error: float | None = None
    target_coverage: float | None = None
    cost: float | None = None
    per_class: bool = False
    outlier_rate: float | None = None

    def __post_init__(self) -> None:
        aims = ("threshold", "target_error", "target_coverage", "cost")
        given = [name for name in aims if getattr(self, name) is not None]
        if len(given) > 1 or not (given or self.outlier_rate is not None):
            raise ValueError(
                f"Give one of {', '.join(aims)}, or an outlier_rate; "
                f"got {' and '.join(given) or 'none'}."
            )
        if self.per_class and given in ([], ["threshold"]):
            raise ValueError("per_class goes with a target or a cost. A threshold can be a dict.")
        for name in ("target_error", "cost", "outlier_rate"):
            if getattr(self, name) is not None:
                checks.as_real(getattr(self, name), name, above=0, below=1)
        fixed = self.threshold.values() if isinstance(self.threshold, Mapping) else [self.threshold]
        for value in [*fixed, self.target_coverage]:
            if value is not None and not (
                isinstance(value, numbers.Real) and 0 <= float(value) <= 1
            ):
                raise ValueError(f"{given[0]} must be a number from 0 to 1, not {value!r}.")

    def __repr__(self) -> str:
        given = ((k, v) for k, v in vars(self).items() if v is not None and v is not False)
        return f"Reject({', '.join(f'{name}={value!r}' for name, value in given)})"

    @property
    def needs_held_out(self) -> bool:
        """Whether the thresholds depend on held-out predictions."""
        return self.threshold is None or self.outlier_rate is not None

    def thresholds(self, held_out: Verdicts | None = None, classes: Any = ()) -> Thresholds:
        """Work out the thresholds, from marked verdicts on objects that training did not see.

        With `per_class`, any of `classes` that was never predicted gets the common threshold.
        """
        if isinstance(self.threshold, Mapping):
            _check_covers(self.threshold, np.asarray(classes))
        if self.threshold is not None and not self.needs_held_out:
            return Thresholds(self.threshold)
        if held_out is None or held_out.correct is None or not len(held_out.correct):
            raise ValueError(
                f"{self} needs held-out predictions with their true labels. An estimator has "
                "them if it was fitted with this rule, or with hold_out=True."
            )
        far = 0.0
        if self.outlier_rate is not None:
            if np.isnan(held_out.typicality).any():
                raise ValueError("outlier_rate needs typicalities; pass radii to judge().")
            levels, kept, _ = sweep(replace(held_out, security=-held_out.typicality))
            far = -float(levels[np.searchsorted(kept, self.outlier_rate * kept[-1])])
        if self.threshold is not None:
            return Thresholds(self.threshold, far)
        # Outliers go first, whatever the threshold.
        security = np.where(held_out.typicality < far, -1.0, held_out.security)
        held_out = replace(held_out, security=security)
        chosen: Any = self._choose(held_out)
        if self.per_class:
            chosen = dict.fromkeys(np.asarray(classes).tolist(), chosen)
            for label in np.unique(held_out.label).tolist():
                chosen[label] = self._choose(held_out.take(held_out.label == label))
        return Thresholds(chosen, far, self._check_reached(chosen))

    def _choose(self, held_out: Verdicts) -> float:
        levels, kept, errors = sweep(held_out)
        total = kept[-1]
        kept, errors, levels = kept[levels >= 0], errors[levels >= 0], levels[levels >= 0]
        if not len(levels):
            return 0.0
        # Halfway to the next level down, so that new objects are treated like held-out ones.
        levels = np.append(
            np.maximum((levels[:-1] + levels[1:]) / 2, np.nextafter(levels[1:], 2)), 0
        )
        if self.target_error is not None:
            # One error more than seen: a handful of lucky objects does not prove a target.
            enough = np.flatnonzero(errors + 1 <= self.target_error * (kept + 1))
            return float(levels[enough[-1]]) if len(enough) else np.inf
        if self.target_coverage is not None:
            return float(levels[np.abs(kept - self.target_coverage * total).argmin()])
        if self.cost is not None:
            saved = self.cost * kept - errors
            return float(levels[::-1][saved[::-1].argmax()]) if saved.max() >= 0 else np.inf
        return 0.0

    def _check_reached(self, chosen: float | dict[Any, float]) -> bool:
        by_class = chosen if isinstance(chosen, dict) else {None: chosen}
        missed = [label for label, threshold in by_class.items() if threshold == np.inf]
        if self.target_error is None or not missed:
            return True
        which = (
            f"predictions of {', '.join(map(repr, missed))}" if self.per_class else "predictions"
        )
        warnings.warn(
            f"A target error of {self.target_error:g} is unreachable: no threshold shows it on the "
            f"held-out {which}, so all of them are rejected. It takes at least "
            f"{np.ceil(1 / self.target_error) - 1:.0f} correct ones to show it.",
            UnreachableTargetWarning,
            stacklevel=3,
        )
        return False


RejectLike = Reject | float | Mapping[Any, float] | None


def as_rule(reject: Reject | float | Mapping[Any, float]) -> Reject:
    """Read a bare threshold as a rule."""
    return reject if isinstance(reject, Reject) else Reject(threshold=reject)


def sweep(verdicts: Verdicts) -> tuple[Array, Array, Array]:
    """Lower a threshold through every level of security; count what is kept, and wrong.

    Weights are scaled so that they add up to as many objects as they are worth.
    """
    levels, level = np.unique(-verdicts.security, return_inverse=True)
    weight = np.ones(len(level)) if verdicts.weight is None else verdicts.weight
    weight = weight * (weight.sum() / (weight @ weight))
    wrong = np.where(np.asarray(verdicts.correct), 0, weight)
    return -levels, np.bincount(level, weight).cumsum(), np.bincount(level, wrong).cumsum()
