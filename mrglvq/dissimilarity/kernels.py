"""The metrics between vectors that a kernel computes faster or more exactly than a library.

Unlike a matrix product, they round an entry the same way in any block, so copies of an object
have equal rows and a distance of exactly 0.
"""

import math
from collections.abc import Callable

import numpy as np

from mrglvq.checks import Array
from mrglvq.runtime.jit import count_bits, kernel
from mrglvq.runtime.threads import slices

#: Values of prototypes per call, so that they stay in the processor's cache.
_STRIP = 1 << 15


@kernel
def _add_squares(objects: Array, across: Array, out: Array) -> None:
    """Add the squared differences to `out`. The prototypes are the columns of `across`."""
    n_features, whole = len(across), len(across) // 4 * 4
    for i in range(len(objects)):
        x, sums = objects[i], out[i]
        for k in range(0, whole, 4):  # Four features per pass spare loads and stores.
            x0, x1, x2, x3 = x[k], x[k + 1], x[k + 2], x[k + 3]
            w0, w1, w2, w3 = across[k], across[k + 1], across[k + 2], across[k + 3]
            for j in range(len(sums)):
                a, b, c, d = x0 - w0[j], x1 - w1[j], x2 - w2[j], x3 - w3[j]
                sums[j] = sums[j] + a * a + b * b + c * c + d * d
        for k in range(whole, n_features):
            x0, w0 = x[k], across[k]
            for j in range(len(sums)):
                sums[j] += (x0 - w0[j]) * (x0 - w0[j])


def _in_strips(
    add: Callable[[Array, Array, Array], None], objects: Array, prototypes: Array
) -> Array:
    """Run the kernel `add` of a symmetric metric, on a strip of prototypes at a time."""
    if len(prototypes) < min(len(objects), 16):  # The kernel wants many columns.
        return _in_strips(add, prototypes, objects).T
    objects, out = np.ascontiguousarray(objects, float), np.empty((len(objects), len(prototypes)))
    for part in slices(len(prototypes), max(_STRIP // max(objects.shape[1], 1), 64)):
        strip = np.zeros((len(objects), part.stop - part.start))
        add(objects, np.ascontiguousarray(prototypes[part].T, float), strip)
        out[:, part] = strip
    return out


def sqeuclidean(objects: Array, prototypes: Array) -> Array:
    """Return the squared Euclidean distances."""
    return _in_strips(_add_squares, objects, prototypes)


def euclidean(objects: Array, prototypes: Array) -> Array:
    """Return the Euclidean distances."""
    squares = sqeuclidean(objects, prototypes)
    return np.sqrt(squares, out=squares)


def cosine(objects: Array, prototypes: Array) -> Array:
    """Return 1 minus the cosine, which is half the squared distance between unit vectors."""
    sides = (np.ascontiguousarray(side, float) for side in (objects, prototypes))
    return sqeuclidean(*(side / np.linalg.norm(side, axis=1)[:, None] for side in sides)) / 2


@kernel
def _add_known_squares(objects: Array, across: Array, out: Array) -> None:
    """Like `_add_squares`, for the features that both have, scaled up to all features."""
    n_known = np.empty(out.shape[1])
    for i in range(len(objects)):
        sums = out[i]
        n_known[:] = 0
        for k in range(len(across)):
            x = objects[i, k]
            w = across[k]
            for j in range(len(sums)):
                square = (x - w[j]) * (x - w[j])
                is_known = not math.isnan(square)
                sums[j] += square if is_known else 0.0
                n_known[j] += 1.0 if is_known else 0.0
        for j in range(len(sums)):
            sums[j] *= len(across) / n_known[j]  # With none known, this is NaN.


def nan_euclidean(
    objects: Array, prototypes: Array, squared: bool = False, missing_values: float = math.nan
) -> Array:
    """Return the Euclidean distances with gaps (Dixon, 1979), under scikit-learn's options.

    scikit-learn expands the square, and so loses the differences between large values.
    """
    objects = np.where(objects == missing_values, np.nan, objects)
    prototypes = np.where(prototypes == missing_values, np.nan, prototypes)
    squares = _in_strips(_add_known_squares, objects, prototypes)
    return squares if squared else np.sqrt(squares)


@kernel
def _jensenshannon(objects: Array, prototypes: Array, out: Array) -> None:
    for i in range(len(objects)):
        for j in range(len(prototypes)):
            total = 0.0
            for k in range(objects.shape[1]):
                large = max(objects[i, k], prototypes[j, k])
                small = min(objects[i, k], prototypes[j, k])
                if small == 0:
                    total += large * math.log(2)
                elif large > 1.001 * small:
                    mean = (large + small) / 2
                    total += large * math.log(large / mean) + small * math.log(small / mean)
                else:
                    # The two logarithms would cancel, so their sum comes from its series.
                    square = ((large - small) / (large + small)) ** 2
                    total += (large + small) * square * (1 / 2 + square / 12)
            out[i, j] = math.sqrt(total / 2)


def _shares(counts: Array) -> Array:
    counts = np.ascontiguousarray(counts, float)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def jensenshannon(objects: Array, prototypes: Array) -> Array:
    """Return ``sqrt((KL(p || m) + KL(q || m)) / 2)``, with `m` the mean of `p` and `q` (Lin, 1991).

    For proportional rows scipy's sum is rounding noise, whose root is NaN if it is negative.
    """
    out = np.empty((len(objects), len(prototypes)))
    _jensenshannon(_shares(objects), _shares(prototypes), out)
    return out


@kernel
def _jaccard(objects: Array, prototypes: Array, out: Array) -> None:
    for i in range(len(objects)):
        for j in range(len(prototypes)):
            one, other, differing, either = objects[i], prototypes[j], 0, 0
            for k in range(len(one)):
                differing += count_bits(one[k] ^ other[k])
                either += count_bits(one[k] | other[k])
            out[i, j] = differing / max(either, 1)


def _words(flags: Array) -> Array:
    packed = np.packbits(flags if flags.dtype.kind in "biu" else flags != 0, axis=1)
    words = np.zeros((len(packed), -(-packed.shape[1] // 8)), np.int64)
    words.view(np.uint8)[:, : packed.shape[1]] = packed
    return words


def jaccard(objects: Array, prototypes: Array) -> Array:
    """Return the share of the features present in either that are not present in both."""
    out = np.empty((len(objects), len(prototypes)))
    _jaccard(_words(objects), _words(prototypes), out)
    return out
