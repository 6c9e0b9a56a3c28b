"""When to abstain: the rules that a user can state, and the thresholds that follow from them."""

import numbers
import warnings
from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.security.evidence import Sweep, objects_needed, promised_level
from mrglvq.security.verdicts import Verdicts

#: The threshold of the label-security thesis.
THRESHOLD = 0.7
_ALL, _NONE = (0.0, -np.inf), (np.inf, -np.inf)
_REASONS = "", "between classes", "far from all prototypes", "no threshold is safe"
#: Securities above this count as tied. Their last digits tell more of the fold than of the object.
_SURE = 0.999


class UnreachableTargetWarning(UserWarning):
    """The held-out objects do not show the target error, or are too few for a set of labels."""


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
    lead : float or dict
        An object whose security equals the threshold is rejected if its lead is below this.
        All securities from 0.999 up count as equal here.
    """

    security: float | Mapping[Any, float] = 0.0
    typicality: float = 0.0
    reached: bool = True
    lead: float | Mapping[Any, float] = field(default=-np.inf, repr=False)

    def reasons(self, verdicts: Verdicts) -> Array:
        """Return why each of the n `verdicts` is rejected, and "" for those that are kept."""
        far = verdicts.typicality < self.typicality
        hopeless = np.isinf(_per_object(self.security, verdicts))
        return np.array(_REASONS, object).take(
            np.select([far, hopeless], [2, 3], self.rejects(verdicts))
        )

    def rejects(self, verdicts: Verdicts) -> Array:
        """Return whether each of the n `verdicts` is rejected."""
        least = _per_object(self.security, verdicts)
        insecure = verdicts.security < least
        if verdicts.lead is not None:
            is_tied = np.minimum(verdicts.security, _SURE) == least
            insecure |= is_tied & (verdicts.lead < _per_object(self.lead, verdicts))
        return np.asarray(insecure | (verdicts.typicality < self.typicality))


def _per_object(threshold: float | Mapping[Any, float], verdicts: Verdicts) -> Any:
    if not isinstance(threshold, Mapping):
        return threshold
    classes, codes = np.unique(verdicts.label, return_inverse=True)
    _check_covers(threshold, classes)
    return np.array([threshold[label] for label in classes.tolist()])[codes]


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
    confidence : float, optional
        With `target_error`, the share of fits in which it is to hold. Without it, the target is
        met on average, and exceeded in 20 to 50% of fits.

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
    confidence: float | None = None

    def __post_init__(self) -> None:
        aims = ("threshold", "target_error", "target_coverage", "cost")
        given = [name for name in aims if getattr(self, name) is not None]
        if len(given) > 1 or not (given or self.outlier_rate is not None):
            raise ValueError(
                f"Give one of {', '.join(aims)}, or an outlier_rate; "
                f"got {' and '.join(given) or 'none'}."
            )
        if self.confidence is not None and self.target_error is None:
            raise ValueError("confidence goes with a target_error.")
        if self.per_class and given in ([], ["threshold"]):
            raise ValueError("per_class goes with a target or a cost. A threshold can be a dict.")
        for name in ("target_error", "cost", "outlier_rate", "confidence"):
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
        """Work out the thresholds.

        Parameters
        ----------
        held_out : Verdicts, optional
            Marked verdicts on objects that training did not see.
        classes : array-like, optional
            With `per_class`, any that was never predicted gets the common threshold; under a
            `confidence`, it is rejected.
        """
        if isinstance(self.threshold, Mapping):
            _check_covers(self.threshold, np.asarray(classes))
        if self.threshold is not None and not self.needs_held_out:
            return Thresholds(self.threshold)
        if held_out is None or held_out.correct is None or not len(held_out.correct):
            raise ValueError(
                f"{self} needs held-out predictions with their true labels. An estimator has "
                "them if it was fitted with this rule, or with hold_out=True, and after calibrate."
            )
        far = 0.0
        if self.outlier_rate is not None:
            if np.isnan(held_out.typicality).any():
                raise ValueError("outlier_rate needs typicalities; pass radii to judge().")
            rising = Sweep.of(replace(held_out, security=-held_out.typicality))
            place = np.searchsorted(rising.kept, self.outlier_rate * rising.kept[-1])
            far = -float(rising.security[place])
        if self.threshold is not None:
            return Thresholds(self.threshold, far)
        # Outliers go first, whatever the threshold.
        security = np.where(held_out.typicality < far, -1.0, held_out.security)
        security = security if held_out.lead is None else np.minimum(security, _SURE)
        held_out = replace(held_out, security=security)
        common = self._choose(held_out)
        if not self.per_class:
            return Thresholds(common[0], far, self._check_reached(common[0]), common[1])
        chosen = dict.fromkeys(np.asarray(classes).tolist(), _NONE if self.confidence else common)
        for label in np.unique(held_out.label).tolist():
            chosen[label] = self._choose(held_out.take(held_out.label == label))
        least, leads = ({label: pair[k] for label, pair in chosen.items()} for k in range(2))
        return Thresholds(least, far, self._check_reached(least), leads)

    def _choose(self, held_out: Verdicts) -> tuple[float, float]:
        """Return the least security to keep, and the least lead at just that security."""
        whole = Sweep.of(held_out)
        security, lead, kept, errors = (column[whole.security >= 0] for column in whole)
        if not len(kept):
            return _ALL
        if (level := self._level(kept, errors, whole.kept[-1])) is None:
            return _NONE
        if self.confidence is not None:  # Nothing below the level was tested.
            return float(security[level]), float(lead[level])
        if level == len(kept) - 1:
            return _ALL
        # Halfway to the next level down, so that new objects are treated like held-out ones.
        (upper, lower), leads = security[level : level + 2], lead[level : level + 2]
        if upper == lower:
            return float(upper), float(max(leads.mean(), np.nextafter(leads[1], np.inf)))
        return float(max((upper + lower) / 2, np.nextafter(lower, 2))), -np.inf

    def _level(self, kept: Array, errors: Array, total: float) -> int | None:
        """Return the last level to keep, if any."""
        if self.target_error is not None and self.confidence is not None:
            return promised_level(kept, errors, self.target_error, self.confidence)
        if self.target_error is not None:
            # One error more than seen: a handful of lucky objects does not prove a target.
            enough = np.flatnonzero(errors + 1 <= self.target_error * (kept + 1))
            return int(enough[-1]) if len(enough) else None
        if self.target_coverage is not None:
            return int(np.abs(kept - self.target_coverage * total).argmin())
        saved = kept if self.cost is None else self.cost * kept - errors
        return len(saved) - 1 - int(saved[::-1].argmax()) if saved.max() >= 0 else None

    def _check_reached(self, chosen: float | dict[Any, float]) -> bool:
        by_class = chosen if isinstance(chosen, dict) else {None: chosen}
        missed = [label for label, threshold in by_class.items() if threshold == np.inf]
        if self.target_error is None or not missed:
            return True
        which = (
            f"predictions of {', '.join(map(repr, missed))}" if self.per_class else "predictions"
        )
        sure = f" at confidence {self.confidence:g}" if self.confidence else ""
        warnings.warn(
            f"A target error of {self.target_error:g}{sure} is unreachable: no threshold shows it "
            f"on the held-out {which}, so all of them are rejected. It takes at least "
            f"{objects_needed(self.target_error, self.confidence)} independent ones with no "
            "error among them.",
            UnreachableTargetWarning,
            stacklevel=3,
        )
        return False


type RejectLike = Reject | float | Mapping[Any, float] | None


def as_rule(reject: Reject | float | Mapping[Any, float]) -> Reject:
    """Read a bare threshold as a rule."""
    return reject if isinstance(reject, Reject) else Reject(threshold=reject)
