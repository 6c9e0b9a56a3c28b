"""Dynamic time warping, for many pairs at once.

One pair's recurrence is serial, but pairs are independent. So one series is warped against a pack
of others that lie side by side in memory, and the innermost loop runs over the pack.
"""

from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.runtime.jit import inline, kernel
from mrglvq.runtime.threads import slices, stop_if_abandoned

LANES = 32
#: Cells of one lane per kernel call. Ctrl-C waits for the call to return.
_CELLS_PER_CALL = 1 << 23


class Series(NamedTuple):
    """Series end to end, in `values` of shape (time, channels)."""

    values: Array
    starts: Array
    lengths: Array

    @classmethod
    def of(cls, series: list[Array]) -> Series:
        """Join series of shape (time,) or (time, channels)."""
        lengths = np.fromiter(map(len, series), np.intp)
        values = np.concatenate(series, dtype=float).reshape(lengths.sum(), -1)
        return cls(np.ascontiguousarray(values), lengths.cumsum() - lengths, lengths)

    def some(self, which: Array | slice) -> Series:
        """Return a selection, without copying any value."""
        return Series(self.values, self.starts[which], self.lengths[which])


@kernel
def _pack(series: Series, pack: Array) -> None:
    """Lay the series side by side, in `pack` of shape (channels, time * LANES)."""
    for lane in range(len(series.starts)):
        for t in range(series.lengths[lane]):
            for channel in range(len(pack)):
                pack[channel, t * LANES + lane] = series.values[series.starts[lane] + t, channel]


@inline
def _lesser(a: float, b: float) -> float:
    return a if a < b else b


@inline
def _advance(x: float, levels: Array, extra: Array, above: Array, cells: Array) -> None:
    """Fill one row of the table. Entries run over time, and within each time over the lanes."""
    if len(extra):
        for k in range(len(levels)):
            best = _lesser(_lesser(above[k], above[k + LANES]), cells[k])
            cells[k + LANES] = ((x - levels[k]) * (x - levels[k]) + extra[k]) + best
    else:
        for k in range(len(levels)):
            best = _lesser(_lesser(above[k], above[k + LANES]), cells[k])
            cells[k + LANES] = (x - levels[k]) * (x - levels[k]) + best


@inline
def _fence(extra: Array, lead: int, surplus: Array, reach: int) -> None:
    """Bar the cells outside each lane's window, which widens by its `surplus` in length."""
    for j in range(len(extra) // LANES):
        costs = extra[j * LANES : (j + 1) * LANES]
        for lane in range(len(surplus)):
            is_inside = min(surplus[lane], 0) - reach < lead + j < max(surplus[lane], 0) + reach
            costs[lane] = 0 if is_inside else np.inf


@kernel
def _warp(
    others: Series, pack: Array, lengths: Array, window: int, steps: Array, rows: Array, out: Array
) -> None:
    """Carry each of the `others` from time ``steps[0]`` to ``steps[1]``, or to its end.

    Two of the `rows` take turns to hold the cheapest paths. The third holds the costs of the
    window and of further channels. A `window` of 0 is none.
    """
    width, reach, is_fenced = (
        lengths[-1],
        window or 1 << 40,
        window > 0 and lengths[0] < lengths[-1],
    )
    for other in range(len(others.starts)):
        n, start = others.lengths[other], others.starts[other]
        if steps[0] == 0:
            rows[:2], rows[0, :LANES] = np.inf, 0
        for i in range(steps[0], min(steps[1], n)):
            first = max(i - max(n - lengths[0], 0) - reach + 1, 0) * LANES
            last = min(i + max(width - n, 0) + reach, width) * LANES
            extra = rows[2, : last - first if is_fenced or len(pack) > 1 else 0]
            extra[:] = 0
            if is_fenced:
                _fence(extra, first // LANES - i, lengths - n, reach)
            for channel in range(1, len(pack)):
                x, levels = others.values[start + i, channel], pack[channel, first:last]
                for k in range(len(levels)):
                    extra[k] += (x - levels[k]) * (x - levels[k])
            above, cells = rows[i % 2, first:], rows[1 - i % 2, first:]
            cells[:LANES] = np.inf
            _advance(others.values[start + i, 0], pack[0, first:last], extra, above, cells)
        for lane in range(len(lengths) if steps[0] < n <= steps[1] else 0):
            out[other, lane] = np.sqrt(rows[n % 2, lengths[lane] * LANES + lane])


def _against_pack(others: Series, packed: Series, window: int) -> Array:
    """Return the distances to at most LANES series, which come in order of length."""
    width, longest = int(packed.lengths[-1]), int(others.lengths.max())
    pack, rows = (
        np.zeros((packed.values.shape[1], width * LANES)),
        np.empty((3, (width + 1) * LANES)),
    )
    out, times = np.empty((len(others.starts), LANES)), _CELLS_PER_CALL // (len(pack) * width)
    _pack(packed, pack)
    for part in slices(len(out), times // longest):
        for span in slices(longest, times):  # More than one only where `part` is one series.
            stop_if_abandoned()
            steps = np.array([span.start, span.stop])
            _warp(others.some(part), pack, packed.lengths, window, steps, rows, out[part])
    return out[:, : len(packed.starts)]


def dtw(objects: list[Array], prototypes: list[Array], window: int | None = None) -> Array:
    """Return the square root of the least sum of squared differences along a warping path.

    A path stays fewer than `window` steps from the diagonal, plus the difference in length.
    """
    if window is not None and (window != int(window) or window < 1):
        raise ValueError(f"The window of dtw is a whole number of steps from 1, not {window!r}.")
    others, packed = Series.of(objects), Series.of(prototypes)
    if others.values.shape[1] != packed.values.shape[1]:
        raise ValueError(
            f"The series have {others.values.shape[1]} channels, but the prototypes have "
            f"{packed.values.shape[1]}. A series has the shape (time, channels)."
        )
    n, k = len(objects), len(prototypes)
    target = out = np.empty((n, k))
    if -(-n // LANES) * k < -(-k // LANES) * n:  # Pack the side that wastes fewer lanes.
        others, packed, target = packed, others, out.T
    order = packed.lengths.argsort()
    for part in slices(len(order), LANES):
        target[:, order[part]] = _against_pack(others, packed.some(order[part]), int(window or 0))
    return out
