"""The expert's say: which objects are always prototypes, and which never are."""

from typing import Any

import numpy as np

from mrglvq.checks import Array, Labels, plain
from mrglvq.dissimilarity.ids import locate
from mrglvq.search.problem import BANNED, PINNED
from mrglvq.search.recipe import Recipe


def _positions(given: Any, name: str, ids: Array | None, count: int) -> Array:
    """Take whole numbers as positions, and text as ids."""
    is_list = hasattr(given, "__iter__") and not isinstance(given, str)
    items = [] if given is None else [plain(item) for item in (given if is_list else [given])]
    if odd := [item for item in items if type(item) not in (int, str)]:
        raise TypeError(f"{name} takes positions or ids, not {odd[0]!r}.")
    names = [item for item in items if isinstance(item, str)]
    numbers = [item for item in items if isinstance(item, int)]
    if ids is None and names:
        raise ValueError(f"{name} has the id {names[0]!r}, but the objects have no ids.")
    for number in numbers:
        if (
            ids is not None
            and ids.dtype.kind in "iu"
            and number in np.delete(ids, slice(number, number + 1))
        ):
            raise ValueError(
                f"{number} in {name} could be an id or a position. Write ids as text: '{number}'."
            )
        if not 0 <= number < count:
            raise ValueError(f"{name} has the position {number}, but there are {count} objects.")
    found = [] if ids is None else locate(names, ids, f"the objects, but is in {name}").tolist()
    return np.unique(np.array(numbers + found, np.intp))


def roles_of(
    pinned: Any, banned: Any, ids: Array | None, labels: Labels, weight: Array
) -> Array | None:
    """Return each object's role, or None if there is no wish. Refuse wishes that cannot be met."""
    if pinned is None and banned is None:
        return None
    roles, names = np.zeros(len(weight), np.int8), np.arange(len(weight)) if ids is None else ids
    roles[_positions(banned, "banned", ids, len(weight))] = BANNED
    for position in _positions(pinned, "pinned", ids, len(weight)):
        if roles[position] or not weight[position]:
            flaw = "banned too" if roles[position] else "has no weight or no label"
            raise ValueError(f"Object {plain(names[position])!r} is pinned, but {flaw}.")
        roles[position] = PINNED
    if len(bare := np.setdiff1d(labels.codes, labels.codes[(roles != BANNED) & (weight > 0)])):
        raise ValueError(f"Every object of class {plain(labels.classes[bare[0]])!r} is banned.")
    return roles


def with_pins(recipe: Recipe, roles: Array, labels: Labels) -> Recipe:
    """Return the recipe that leaves room for the pinned objects."""
    pins = np.bincount(labels.codes[roles == PINNED], minlength=len(labels.classes))
    recipe = recipe._replace(pins=pins)
    if recipe.start is not None:
        if (roles[recipe.start] == BANNED).any() or (
            roles[recipe.start] == PINNED
        ).sum() < pins.sum():
            raise ValueError("initial_prototypes must hold every pinned object and no banned one.")
    elif isinstance(recipe.size, int) and 0 < recipe.size < recipe.least_size:
        raise ValueError(
            f"n_prototypes is {recipe.size}, but the pinned objects need {recipe.least_size}."
        )
    elif not isinstance(recipe.size, int) and (over := pins > recipe.size).any():
        raise ValueError(
            f"Class {plain(labels.classes[over.argmax()])!r} has {pins[over.argmax()]} pinned "
            "objects, which is more than prototypes_per_class."
        )
    return recipe
