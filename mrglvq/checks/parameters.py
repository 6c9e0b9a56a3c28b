"""What valid parameters are: single checks, and one table for every estimator."""

import numbers
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mrglvq.checks.arrays import Array, as_numbers, plain
from mrglvq.checks.labels import Labels

type Seed = int | np.random.Generator | np.random.RandomState | None
type _Check = Callable[[Any, str], object]


def as_count(value: Any, name: str, least: int = 1) -> int:
    """Return `value` as a whole number of at least `least`. MATLAB's 2.0 counts as 2."""
    value = value[()] if isinstance(value, np.ndarray) else value
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if not float(value).is_integer() or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {plain(value)}.")
    return int(float(value))


def as_real(value: Any, name: str, above: float, below: float = np.inf) -> float:
    """Return `value` as a number strictly between `above` and `below`."""
    wanted = f"a number above {above:g}" + (f" and below {below:g}" if below < np.inf else "")
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be {wanted}, not {value!r}.")
    if not above < float(value) < below:
        raise ValueError(f"{name} must be {wanted}, not {plain(value)}.")
    return float(value)


def as_generator(random_state: Seed) -> np.random.Generator:
    """Return a generator for a seed, a generator, a legacy `RandomState` or None."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state)
    return np.random.default_rng(as_count(random_state, "random_state", least=0))


def check_choice(value: Any, choices: tuple[str, ...], name: str) -> None:
    """Refuse an option that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def as_shares(K: Any, labels: Labels, name: str = "K") -> Array:
    """Return the number of prototypes per class, from a number, a dict by label, or a list.

    A class that is smaller than its share gives all its objects.
    """
    classes = labels.classes.tolist()
    K = K.to_dict() if hasattr(K, "iloc") else K
    if isinstance(K, Mapping):
        if unknown := [label for label in K if label not in classes]:
            raise ValueError(f"{name} names {plain(unknown[0])!r}, which is not among the labels.")
        if absent := [label for label in classes if label not in K]:
            raise ValueError(f"{name} gives no number for class {absent[0]!r}.")
        shares = [as_count(K[label], f"{name}[{label!r}]") for label in classes]
    elif np.ndim(K):
        if len(K) != len(classes):
            raise ValueError(f"{name} lists {len(K)} numbers for {len(classes)} classes.")
        shares = [as_count(share, f"{name}[{position}]") for position, share in enumerate(K)]
    else:
        shares = [as_count(K, name)] * len(classes)
    return np.minimum(shares, np.bincount(labels.codes)).astype(np.intp)


def as_indices(values: ArrayLike, n_objects: int | None, name: str, distinct: bool = True) -> Array:
    """Return a list of 0-based object indices."""
    if np.asarray(values).dtype.kind == "b":
        raise TypeError(f"{name} must list indices, not a Boolean mask; see numpy.flatnonzero.")
    indices = as_numbers(values, name)
    if indices.ndim == 2 and 1 in indices.shape:
        indices = indices.ravel()
    if indices.ndim != 1:
        raise ValueError(f"{name} must be a flat list of indices, but has shape {indices.shape}.")
    limit = np.iinfo(np.intp).max if n_objects is None else n_objects
    seen: dict[float, int] = {}
    for position, index in enumerate(indices.tolist()):
        entry = f"{name}[{position}] = {index}"
        if not float(index).is_integer():
            raise ValueError(f"{entry} is not a whole number.")
        if not 0 <= index < limit:
            end = "" if n_objects is None else f" and end at {n_objects - 1}"
            raise ValueError(f"{entry} is out of range: indices start at 0{end}.")
        if seen.setdefault(index, position) != position and distinct:
            raise ValueError(f"{entry} repeats {name}[{seen[index]}].")
    return indices.astype(np.intp)


def as_start(values: ArrayLike, labels: Labels, name: str = "W_init") -> Array:
    """Return initial prototypes, which must cover every class."""
    start = as_indices(values, len(labels.codes), name)
    counts = np.bincount(labels.codes[start], minlength=len(labels.classes))
    if not counts.all():
        raise ValueError(
            f"{name} leaves out class {plain(labels.classes[counts.argmin()])!r}; "
            "it must list the index of at least one object of each class."
        )
    return start


def _one_of(*choices: str) -> _Check:
    return lambda value, name: check_choice(value, choices, name)


def _optional(check: _Check) -> _Check:
    return lambda value, name: value is None or check(value, name)


def _word_or(word: str, check: _Check) -> _Check:
    def either(value: Any, name: str) -> None:
        if isinstance(value, str):
            check_choice(value, (word,), f"{name}, if it is text,")
        else:
            check(value, name)

    return either


def _instance(kind: Any, words: str) -> _Check:
    def check(value: Any, name: str) -> None:
        if not isinstance(value, kind):
            raise TypeError(f"{name} must be {words}, not {value!r}.")

    return check


_FLAG, _DICT = _instance(bool | np.bool_, "True or False"), _instance(Mapping, "a dict")
_POSITIVE = partial(as_real, above=0)
#: The parameters that can be checked without the data.
_CONSTRAINTS: dict[str, _Check] = {
    "bandwidth": _POSITIVE,
    "beta": _optional(_POSITIVE),
    "class_weight": _optional(_word_or("balanced", _DICT)),
    "cost": _one_of("cross-entropy", "slvq"),
    "fuzziness": _word_or("auto", partial(as_real, above=1)),
    "hold_out": _FLAG,
    "learning_rate": partial(as_real, above=0, below=1),
    "loss": _one_of("auto", "sigmoid", "likelihood"),
    "matrix": _FLAG,
    "max_evaluations": _optional(as_count),
    "max_iter": as_count,
    "max_memory": _optional(as_count),
    "metric_params": _optional(_DICT),
    "n_clusters": as_count,
    "n_folds": partial(as_count, least=2),
    "n_init": as_count,
    "n_jobs": _optional(lambda n, name: as_count(abs(n) if isinstance(n, int) else n, f"|{name}|")),
    "n_prototypes": _optional(_word_or("auto", as_count)),
    "rank": _optional(as_count),
    "search": _one_of("swap", "em"),
    "similarity": _FLAG,
    "squared": _FLAG,
    "tol": _POSITIVE,
}


def check_parameters(parameters: Mapping[str, Any]) -> None:
    """Refuse any of an estimator's parameters that breaks its constraint."""
    for name, value in parameters.items():
        if name in _CONSTRAINTS:
            _CONSTRAINTS[name](value, name)
