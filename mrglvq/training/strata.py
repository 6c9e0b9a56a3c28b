"""Drawing samples in which no group, however small, goes missing."""

import numpy as np

from mrglvq.checks import Array


def deal(groups: Array, size: int, at_least: Array | None = None) -> Array:
    """Pick `size` positions, the first of each group: half evenly, half in proportion.

    Before that, group ``g`` gets ``at_least[g]``.
    """
    if not len(groups):
        return np.empty(0, np.intp)
    order, counts = np.argsort(groups, kind="stable"), np.bincount(groups)
    rank = np.arange(len(groups)) - np.repeat(np.cumsum(counts) - counts, counts)
    turn = rank / (counts / len(groups) + 1 / len(counts))[groups[order]]
    if at_least is not None:
        turn[rank < at_least[groups[order]]] = -1
    return np.sort(order[np.argsort(turn, kind="stable")[:size]])


def draw(
    codes: Array,
    allowed: Array,
    size: int,
    generator: np.random.Generator,
    at_least: Array | None = None,
    including: Array | None = None,
) -> Array:
    """Draw `size` of the `allowed` positions at random, by class as in `deal`. They are sorted."""
    positions = generator.permutation(np.flatnonzero(allowed))
    if including is not None:
        positions = np.append(including, positions[~np.isin(positions, including)])
        at_least = np.bincount(codes[including])
    return np.sort(positions[deal(codes[positions], size, at_least)])
