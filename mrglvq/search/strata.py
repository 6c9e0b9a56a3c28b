"""Drawing samples in which no group, however small, goes missing."""

import numpy as np

from mrglvq.checks import Array


def _ranks(counts: Array) -> Array:
    """Count from 0 within each of the consecutive groups that have these sizes."""
    return np.asarray(np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts))


def deal(groups: Array, size: int, at_least: Array | None = None) -> Array:
    """Pick `size` positions, the first of each group: half evenly, half in proportion.

    Before that, group ``g`` gets ``at_least[g]``.
    """
    if not len(groups):
        return np.empty(0, np.intp)
    order, counts = np.argsort(groups, kind="stable"), np.bincount(groups)
    rank = _ranks(counts)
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
        included = np.bincount(codes[including], minlength=codes.max() + 1)
        at_least = included if at_least is None else np.maximum(at_least, included)
    return np.sort(positions[deal(codes[positions], size, at_least)])


def in_proportion(codes: Array, totals: Array, generator: np.random.Generator) -> Array:
    """Mark as many of a sample as leave its classes in the proportions of `totals`."""
    counts, order = np.bincount(codes), generator.permutation(len(codes))
    order = order[np.argsort(codes[order], kind="stable")]
    marked = np.empty(len(codes), bool)
    marked[order] = _ranks(counts) < np.repeat(totals * (counts / totals).min() - 1e-6, counts)
    return marked
