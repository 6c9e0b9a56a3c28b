"""Matching by id: labels to objects, columns to prototypes, and features to features.

Ids are compared as text, because a CSV file gives 7 in its index and "7" in its header.
"""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from mrglvq.checks import Array, encode_labels
from mrglvq.dissimilarity.frames import Frame, as_frame


class FileWarning(UserWarning):
    """Input was read in one of two possible ways."""


def _texts(ids: Iterable[Any]) -> list[str]:
    return list(map(str, ids.tolist() if isinstance(ids, np.ndarray) else ids))


def locate(wanted: Iterable[Any], among: Iterable[Any], where: str) -> Array:
    """Return the position of each wanted id, which must be there exactly once."""
    wanted, among = _texts(wanted), _texts(among)
    places = {name: position for position, name in enumerate(among)}
    if missing := [name for name in wanted if name not in places]:
        more = f" (and {len(missing) - 1} more)" if len(missing) > 1 else ""
        twins = [name for name in places if name.casefold() == missing[0].casefold()]
        hint = f" There is {twins[0]!r}, in another letter case." if twins else ""
        raise ValueError(f"The id {missing[0]!r}{more} is missing from {where}.{hint}")
    if len(places) < len(among):
        twice = {name for position, name in enumerate(among) if places[name] != position}
        if repeated := [name for name in wanted if name in twice]:
            raise ValueError(f"The id {repeated[0]!r} is repeated in {where}.")
    return np.array([places[name] for name in wanted], np.intp)


def check_distinct(ids: Iterable[Any], where: str) -> None:
    """Refuse ids that repeat."""
    texts = _texts(ids)
    locate(texts, texts, where)


def _is_shuffled_count(ids: Array | None) -> bool:
    """Say whether `ids` are 0, 1, 2, ... in another order."""
    if ids is None:
        return False
    texts, count = _texts(ids), _texts(range(len(ids)))
    return texts != count and set(texts) == set(count)


def square_ids(matrix: Frame, name: str) -> Array | None:
    """Return the ids of a square matrix, whose columns must follow its rows."""
    _, rows, columns = matrix
    ids = columns if rows is None else rows
    if ids is None:
        return None
    if (rows is not None and columns is not None) or _is_shuffled_count(ids):
        down, across = (_texts(range(len(ids)) if a is None else a) for a in (rows, columns))
        if down != across:
            odd = next(i for i, text in enumerate(down) if text != across[i])
            raise ValueError(
                f"The rows and columns of {name} must be the same objects in the same order, but "
                f"row {odd} is {down[odd]!r} and column {odd} is {across[odd]!r}. "
                f"{name}.loc[:, {name}.index] puts the columns in the rows' order."
            )
    check_distinct(ids, name)
    return ids


def aligned(values: Any, objects: Any, name: str, ids: Array | None = None) -> Any:
    """Put labels, weights or coordinates in the order of `objects`, by id if both have ids.

    The objects' ids are those of their rows, unless `ids` are given.
    """
    given, table = as_frame(values), as_frame(objects)
    ids = table.rows if ids is None else ids
    if given.values is values:
        return values
    found = np.asarray(given.values)
    if ids is None and table.columns is not None and given.rows is not None:
        # A square matrix may name its objects along the top only.
        is_square = len(table.columns) == len(table.values)
        ids = (
            table.columns
            if is_square and set(_texts(table.columns)) <= set(_texts(given.rows))
            else None
        )
    found = found[:, 0] if found.shape[1:] == (1,) else found
    if ids is not None and given.rows is not None:
        if _texts(ids) == _texts(given.rows):
            return found
        return found[locate(ids, given.rows, f"the index of {name}")]
    if table.values is objects or (ids is None and given.rows is None):
        return found
    # One side only counts 0, 1, 2, ..., which may be ids or positions.
    wanted = _texts(range(len(table.values)) if ids is None else ids)
    offered = _texts(range(len(found)) if given.rows is None else given.rows)
    if wanted == offered or not set(wanted) <= set(offered):
        return found
    if len(wanted) == len(offered):
        raise ValueError(
            f"{name} and the objects are numbered in different orders, and one index only "
            f"counts 0, 1, 2, ... To match by position, pass {name}.to_numpy(); to match by "
            f"number, {name}.loc[objects.index]."
        )
    return found[locate(wanted, offered, f"the index of {name}")]


def group_codes(
    groups: Any, objects: Any, n_objects: int, ids: Array | None = None
) -> Array | None:
    """Check groups, and return them as codes in the order of `objects`."""
    if groups is None:
        return None
    return encode_labels(aligned(groups, objects, "groups", ids), n_objects, "groups").codes


def _numbering_error(name: str, numbers: Array) -> ValueError:
    return ValueError(
        f"The columns of {name} are numbered, and the numbers could be ids or positions. For "
        f"ids, pass {name}[{numbers.tolist()}]; for positions, {name}.to_numpy()."
    )


def _warn_by_position(name: str) -> None:
    message = f"The model has no ids, so the columns of {name} are taken by position."
    warnings.warn(message, FileWarning, stacklevel=2)


def check_by_position(
    header: Array | None, width: int, columns: Array | None, numbers: Array, name: str
) -> None:
    """Refuse to take `columns` by position where the header has their `numbers` elsewhere."""
    shown, wanted = _texts(range(width) if header is None else header), _texts(numbers)
    if wanted == (shown if columns is None else [shown[column] for column in columns]):
        return
    if set(wanted) <= set(shown) and (
        header is None or set(shown) in (set(wanted), set(_texts(range(width))))
    ):
        raise _numbering_error(name, numbers)
    if header is not None:
        _warn_by_position(name)


def feature_order(wanted: Array | None, header: Array | None, name: str) -> Array | None:
    """Return the columns that hold the `wanted` features, or None to take them as they are."""
    if wanted is None or header is None:
        if header is not None:
            check_by_position(header, len(header), None, np.arange(len(header)), name)
        return None
    if _texts(wanted) == _texts(header):
        return None
    order = locate(wanted, header, f"the features of {name}")
    locate(header, wanted, "the features that the model was trained on")
    return order
