"""What a valid matrix, label vector and index list are, and what to say when they are not."""

import numbers
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None


class Labels(NamedTuple):
    """Labels as positions in the sorted classes: ``classes[codes]`` gives them back."""

    classes: Array
    codes: Array


def plain(value: Any) -> Any:
    """Turn a numpy scalar into the Python value that reads well in a message."""
    return value.item() if isinstance(value, np.generic) else value


def as_numbers(values: ArrayLike, name: str) -> Array:
    """Return `values` as a real array that kernels can read, without a copy where possible."""
    sparse = sys.modules.get("scipy.sparse")
    if sparse is not None and sparse.issparse(values):
        raise TypeError(
            f"{name} is a sparse matrix, and its gaps are not zeros. "
            "Sparse input is not supported: pass a dense array with every entry filled in."
        )
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        place = tuple(np.argwhere(np.ma.getmaskarray(values))[0].tolist())
        raise ValueError(f"{name} has a masked entry at {place}; every entry is needed.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(_ragged_message(values, name)) from None
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers.")
    if array.dtype.kind not in "iuf" or array.dtype.char in "eg" or not array.dtype.isnative:
        return _as_floats(array, name)
    return array


def _ragged_message(rows: Any, name: str) -> str:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    odd = next((i for i, length in enumerate(lengths) if length != lengths[0]), None)
    if odd is None:
        return f"{name} must be a table of numbers, but some of its entries are sequences."
    return f"{name} is ragged: row 0 has {lengths[0]} entries, row {odd} has {lengths[odd]}."


def _as_floats(array: Array, name: str) -> Array:
    try:
        return array.astype(np.float32 if array.dtype.itemsize <= 2 else np.float64)
    except (TypeError, ValueError):
        for place, value in np.ndenumerate(array):
            try:
                float(value)
            except (TypeError, ValueError) as error:
                where = f"row {place[0]}, column {place[1]}" if len(place) == 2 else place
                raise type(error)(f"{name} must hold numbers; at {where}: {error}") from None
        raise


def as_matrix(values: ArrayLike, name: str) -> Array:
    """Return `values` as a two-dimensional real array."""
    matrix = as_numbers(values, name)
    if matrix.ndim != 2:
        raise ValueError(
            f"{name} must be a matrix, but its shape is {matrix.shape}. Reshape your data to "
            "one row per object; scipy.spatial.distance.squareform unfolds a condensed vector."
        )
    return matrix


def as_square(values: ArrayLike, name: str = "D") -> Array:
    """Return `values` as a square real array."""
    matrix = as_matrix(values, name)
    rows, columns = matrix.shape
    if rows and not columns:
        raise ValueError(
            f"{name} has 0 feature(s) (shape={matrix.shape}) while a minimum of 1 is required."
        )
    if rows != columns:
        check_finite(matrix[:1000], name)
        raise ValueError(
            f"{name} must be square, with a row and a column per object, but it has {rows} rows "
            f"and {columns} columns (n_samples={rows}, n_features={columns})."
        )
    if not rows:
        raise ValueError(f"{name} is empty.")
    return matrix


def check_finite(block: Array, name: str, first_row: int = 0, columns: Any = None) -> None:
    """Refuse NaN and infinity in `block`, which is cut from the caller's matrix `name`."""
    if np.isfinite(block).all():
        return
    row, column = np.argwhere(~np.isfinite(block))[0]
    found = "NaN" if np.isnan(block[row, column]) else "infinity"
    raise ValueError(
        f"{name} contains {found} at row {first_row + row}, column "
        f"{column if columns is None else columns[column]}; every entry must be finite."
    )


def looks_like_similarity(matrix: Array) -> bool:
    """Say whether the diagonal stands above the rest of the rows, judged on up to 64 rows."""
    rows = np.arange(0, len(matrix), -(-len(matrix) // 64))
    sample, diagonal = matrix[rows], matrix[rows, rows, None]
    below, above = np.count_nonzero(sample < diagonal), np.count_nonzero(sample > diagonal)
    return bool(below > 9 * above and 4 * below >= sample.size)


def lacks_upper_half(matrix: Array, is_gap: np.ufunc) -> bool:
    """Say whether every entry above the diagonal is a gap."""
    return all(is_gap(matrix[i, i + 1 :]).all() for i in range(len(matrix)))


def _is_half_filled(matrix: Array) -> bool:
    """Say whether all above the diagonal is zero, and most of the last row is not."""
    is_filled = len(matrix) > 5 and 2 * np.count_nonzero(matrix[-1]) > len(matrix)
    return bool(is_filled and lacks_upper_half(matrix, np.logical_not))


def check_dissimilarity(matrix: Array, name: str = "D") -> None:
    """Refuse a square matrix that is plainly a similarity, or only one triangle."""
    if _is_half_filled(matrix) or _is_half_filled(matrix.T):
        raise ValueError(
            f"{name} has only zeros on one side of its diagonal, so it seems to hold one triangle. "
            f"Fill in the other by adding the transpose."
        )
    if looks_like_similarity(matrix):
        raise ValueError(
            f"{name} looks like a similarity matrix: its diagonal stands above the rest of each "
            "row instead of below it. Convert it with mrglvq.to_dissimilarity(S)."
        )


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


def as_count(value: Any, name: str, least: int = 1) -> int:
    """Return `value` as a whole number of at least `least`. MATLAB's 2.0 counts as 2."""
    value = value[()] if isinstance(value, np.ndarray) else value
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if not float(value).is_integer() or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {plain(value)}.")
    return int(float(value))


def as_shares(K: Any, labels: Labels, name: str = "K") -> Array:
    """Return the number of prototypes per class, from a number, a dict by label, or a list.

    A class that is smaller than its share gives all its objects.
    """
    classes = labels.classes.tolist()
    K = K.to_dict() if is_pandas(K, "Series") else K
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


def as_real(value: Any, name: str, above: float, below: float = np.inf) -> float:
    """Return `value` as a number strictly between `above` and `below`."""
    wanted = f"a number above {above:g}" + (f" and below {below:g}" if below < np.inf else "")
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be {wanted}, not {value!r}.")
    if not above < float(value) < below:
        raise ValueError(f"{name} must be {wanted}, not {plain(value)}.")
    return float(value)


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


def is_pandas(value: Any, kind: str) -> bool:
    """Say whether `value` is a pandas "DataFrame" or "Series", without importing pandas."""
    return isinstance(value, getattr(sys.modules.get("pandas"), kind, ()))
