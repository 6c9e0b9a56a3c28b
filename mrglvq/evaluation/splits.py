"""The training and test rows of an evaluation."""

from typing import Any, NamedTuple

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.validation.folds import Deck


class Split(NamedTuple):
    """One fold of one repeat."""

    repeat: int
    fold: int
    train: Array
    test: Array


def splits(deck: Deck, cv: Any, repeats: int, generator: np.random.Generator) -> list[Split]:
    """Return the splits for a number of folds, a scikit-learn splitter or a list of splits."""
    rows, repeats = np.flatnonzero(deck.weight), checks.as_count(repeats, "repeats")
    if hasattr(cv, "split") or hasattr(cv, "__iter__"):
        if repeats > 1:
            raise ValueError(
                "repeats goes with a number of folds; use a repeated splitter instead."
            )
        return _given(deck, cv, rows)
    n_folds = checks.as_count(cv, "cv", least=2)
    return [
        Split(repeat, fold, np.setdiff1d(rows, test), test)
        for repeat in range(repeats)
        for fold, test in enumerate(deck.deal(n_folds, int(generator.integers(2**63))))
    ]


def _given(deck: Deck, cv: Any, rows: Array) -> list[Split]:
    """Follow the user's splits, but train on no copy of a test object and none of its group."""
    if hasattr(cv, "split"):
        wants_groups = deck.groups is not None and (
            "Group" in type(cv).__name__ or "sklearn" not in type(cv).__module__
        )
        cv = cv.split(rows, deck.labels.codes[rows], deck.groups[rows] if wants_groups else None)  # type: ignore[index]
    units, found = deck.units(), []
    for fold, (train, test) in enumerate(cv):
        train, test = np.sort(rows[train]), np.sort(rows[test])
        train = train[~np.isin(units[train], units[test])]
        if len(absent := np.setdiff1d(deck.labels.codes, deck.labels.codes[train])):
            raise ValueError(
                f"Split {fold} leaves class {checks.plain(deck.labels.classes[absent[0]])!r} "
                "out of training, once the test objects' groups and copies are held out whole."
            )
        found.append(Split(0, fold, train, test))
    return found
