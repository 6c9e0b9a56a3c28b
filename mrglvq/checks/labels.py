"""What valid labels and weights are, and what to say when they are not."""

import numbers
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mrglvq.checks.arrays import Array, as_numbers, plain


class Labels(NamedTuple):
    """Labels as positions in the sorted classes: ``classes[codes]`` gives them back."""

    classes: Array
    codes: Array


def as_labels(values: ArrayLike, name: str = "Y") -> Array:
    """Return labels as a flat array of all numbers or all text, with none missing."""
    if values is None:
        raise ValueError(f"Training requires y to be passed, but the target y is None ({name}).")
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    # Left to itself, numpy would turn the list ["a", nan] into the texts "a" and "nan".
    labels = np.asarray(values, dtype=None if hasattr(values, "__array__") else object)
    if labels.ndim == 2 and 1 in labels.shape:
        labels = labels.ravel()
    if labels.ndim != 1:
        raise ValueError(f"{name} must hold one label per object, but has shape {labels.shape}.")
    if labels.dtype.kind in "mM":
        raise TypeError(f"{name} must hold all numbers or all text; convert times to either.")
    if labels.dtype.kind in "OT":
        labels = _of_one_kind(labels.tolist(), name)
    if labels.dtype.kind in "fU":
        missing = ~np.isfinite(labels) if labels.dtype.kind == "f" else labels == ""
        if missing.any():
            position = int(missing.argmax())
            raise _missing_label(name, position, plain(labels[position]))
    return labels


def as_truth(y: ArrayLike, predicted: Array) -> Array:
    """Return true labels that can be compared with the `predicted` ones."""
    truth = as_labels(y, "y")
    if len(truth) != len(predicted):
        raise ValueError(f"y has {len(truth)} labels for {len(predicted)} objects.")
    if len(truth) and (truth.dtype.kind in "US") != (predicted.dtype.kind in "US"):
        raise TypeError(
            f"y has labels such as {plain(truth[0])!r}, but the model's are such as "
            f"{plain(predicted[0])!r}: numbers never equal text."
        )
    return truth


def _missing_label(name: str, position: int, value: Any) -> ValueError:
    shown = "NaN" if isinstance(value, float) and np.isnan(value) else repr(value)
    return ValueError(f"{name} has a missing label ({shown}) at position {position}.")


def _of_one_kind(labels: list[Any], name: str) -> Array:
    types = set(map(type, labels))
    if all(issubclass(kind, numbers.Integral) for kind in types):
        array = np.array(labels)
        return array if array.dtype.kind in "iub" else np.array(labels, dtype=object)
    kinds = (str, bytes, numbers.Real | np.bool_)
    if any(all(issubclass(kind, common) for kind in types) for common in kinds):
        return np.array(labels)
    for position, label in enumerate(labels):
        if label is None or type(label).__name__ == "NAType" or label != label:
            raise _missing_label(name, position, label)
    first = next((kind for kind in kinds if isinstance(labels[0], kind)), ())
    odd = next(i for i, label in enumerate(labels) if not isinstance(label, first))
    raise TypeError(
        f"{name} must hold all numbers or all text, but position {odd} has {labels[odd]!r}"
        + (f" and position 0 has {labels[0]!r}." if odd else ".")
    )


def encode_labels(values: ArrayLike, n_objects: int | None = None, name: str = "Y") -> Labels:
    """Check labels and code them as 0, 1, ... in sorted order."""
    labels = as_labels(values, name)
    if n_objects is not None and len(labels) != n_objects:
        raise ValueError(f"{name} has {len(labels)} labels for {n_objects} objects.")
    classes, codes = np.unique(labels, return_inverse=True)
    return Labels(classes, codes.astype(np.int32))


def training_labels(values: ArrayLike, n_objects: int | None, name: str = "Y") -> Labels:
    """Like `encode_labels`, and insist on two classes or more."""
    labels = encode_labels(values, n_objects, name)
    if len(labels.classes) < 2:
        found = f"only one class, {plain(labels.classes[0])!r}" if len(labels.classes) else "none"
        raise ValueError(f"At least two classes are needed, but {name} has {found}.")
    return labels


def known_codes(values: ArrayLike, classes: Array, n_objects: int, name: str = "y") -> Array:
    """Return the position of each label among `classes`, where all must be."""
    labels = encode_labels(values, n_objects, name)
    known = {label: code for code, label in enumerate(classes.tolist())}
    if unknown := [label for label in labels.classes.tolist() if label not in known]:
        raise ValueError(f"{name} has the label {unknown[0]!r}, which the model does not have.")
    return np.array([known[label] for label in labels.classes.tolist()], np.intp)[labels.codes]


def as_weights(values: ArrayLike, n_objects: int, name: str) -> Array:
    """Return one finite, non-negative weight per object."""
    weights = as_numbers(values, name).astype(float)
    if weights.shape != (n_objects,):
        raise ValueError(f"{name} has shape {weights.shape}, but there are {n_objects} objects.")
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        position = bad.argmax()
        raise ValueError(f"{name}[{position}] is {weights[position]}, not a finite weight >= 0.")
    if not weights.any():
        raise ValueError(f"Every entry of {name} is zero; at least one weight must be non-zero.")
    return weights


def class_factors(class_weight: Any, labels: Labels, sample_weight: Array) -> Array:
    """Return the weight of each class, from None, "balanced" or a dict by label."""
    classes, totals = labels.classes.tolist(), np.bincount(labels.codes, sample_weight)
    factors = np.ones(len(classes))
    if isinstance(class_weight, Mapping):
        # As in scikit-learn, a label that a fold happens to lack is fine if all others are named.
        unknown = [label for label in class_weight if label not in classes]
        if unknown and not all(label in class_weight for label in classes):
            raise ValueError(f"class_weight names {unknown[0]!r}, which is not among the labels.")
        given = [class_weight.get(label, 1) for label in classes]
        factors = as_weights(given, len(classes), "class_weight")
    if not (present := (totals > 0) & (factors > 0)).all():
        raise ValueError(
            f"All objects of class {classes[present.argmin()]!r} have weight zero. "
            "Leave the class out, or give it some weight."
        )
    return 1 / totals if isinstance(class_weight, str) else factors
