"""Object ids: reading them from pandas, and lining things up by them.

Ids are compared as text, because a CSV file gives 7 in its index and "7" in its header.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mrglvq.checks import Array, is_pandas


def _texts(ids: Iterable[Any]) -> list[str]:
    return [str(name) for name in ids]


def axis_ids(axis: Any) -> Array | None:
    """Return the ids on a pandas axis, or None if it only counts 0, 1, 2, ..."""
    if axis.dtype.kind not in "iu":
        return np.array(_texts(axis))
    return None if np.array_equal(axis, np.arange(len(axis))) else np.array(axis)


def row_ids(table: Any) -> Array | None:
    """Return the ids of the rows of a DataFrame or Series, and None for anything else."""
    named = is_pandas(table, "DataFrame") or is_pandas(table, "Series")
    return axis_ids(table.index) if named else None


def check_distinct(ids: Iterable[Any], where: str) -> None:
    """Refuse ids that repeat."""
    texts = _texts(ids)
    locate(texts, texts, where)


def locate(wanted: Iterable[Any], among: Iterable[Any], where: str) -> Array:
    """Return the position of each wanted id, which must be there exactly once."""
    places: dict[str, list[int]] = {}
    for position, name in enumerate(_texts(among)):
        places.setdefault(name, []).append(position)
    wanted = _texts(wanted)
    if missing := [name for name in wanted if name not in places]:
        more = f" (and {len(missing) - 1} more)" if len(missing) > 1 else ""
        twins = [name for name in places if name.casefold() == missing[0].casefold()]
        hint = f" There is {twins[0]!r}, in another letter case." if twins else ""
        raise ValueError(f"The id {missing[0]!r}{more} is missing from {where}.{hint}")
    if repeated := [name for name in wanted if len(places[name]) > 1]:
        raise ValueError(f"The id {repeated[0]!r} is repeated in {where}.")
    return np.array([places[name][0] for name in wanted], np.intp)


def square_ids(D: Any, name: str) -> Array | None:
    """Return the ids of a square DataFrame, whose columns must follow its rows."""
    if not is_pandas(D, "DataFrame"):
        return None
    rows, columns = axis_ids(D.index), axis_ids(D.columns)
    row_texts, column_texts = _texts(D.index), _texts(D.columns)
    both_named = rows is not None and columns is not None
    if row_texts != column_texts and (both_named or set(row_texts) == set(column_texts)):
        odd = next(i for i, text in enumerate(row_texts) if text != column_texts[i])
        raise ValueError(
            f"The rows and columns of {name} must be the same objects in the same order, but "
            f"row {odd} is {row_texts[odd]!r} and column {odd} is {column_texts[odd]!r}. "
            f"{name}.loc[:, {name}.index] puts the columns in the rows' order."
        )
    ids = columns if rows is None else rows
    if ids is not None:
        check_distinct(ids, name)
    return ids


def aligned(values: Any, objects: Any, ids: Array | None, name: str) -> Any:
    """Put labels, weights or coordinates in the order of `objects`, by id if both have ids."""
    if is_pandas(values, "DataFrame") and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not (hasattr(values, "iloc") and hasattr(objects, "iloc")):
        return values
    if values.index.equals(objects.index):
        return values
    wanted, given = _texts(range(len(objects)) if ids is None else ids), _texts(values.index)
    if wanted == given:
        return values
    if ids is None or axis_ids(values.index) is None:
        if not set(wanted) <= set(given):
            return values
        if len(wanted) == len(given):
            raise ValueError(
                f"{name} and the objects are numbered in different orders, and one index only "
                f"counts 0, 1, 2, ... To match by position, pass {name}.to_numpy(); to match by "
                f"number, {name}.loc[objects.index]."
            )
    return values.iloc[locate(wanted, given, f"the index of {name}")]
