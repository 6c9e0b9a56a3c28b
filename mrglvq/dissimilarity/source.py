"""One interface to dissimilarities, whether they are in a matrix, on disk or yet to be computed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mrglvq.checks import Array, check_finite
from mrglvq.dissimilarity.metric import Pairs
from mrglvq.runtime.threads import row_blocks, spread

if TYPE_CHECKING:
    from mrglvq.dissimilarity.workers import Workers

#: Entries per block, for metrics that are called pair by pair and for the others.
_SLOW_BLOCK, _FAST_BLOCK = 1 << 14, 1 << 18


class Dissimilarities(ABC):
    """A row per object and a column per possible prototype. It need never exist as a whole."""

    shape: tuple[int, int]
    thread_safe = True

    @abstractmethod
    def read(self, rows: slice) -> Array:
        """Return some rows, all of whose entries are finite."""

    def map(self, function: Callable[[Array], tuple[Array, ...]]) -> tuple[Array, ...]:
        """Apply `function`, which returns arrays with one entry per row, block by block."""
        n_rows, width = self.shape
        if not n_rows:
            return function(np.empty(self.shape))
        first, *rest = row_blocks(n_rows, width, _FAST_BLOCK)
        heads = function(self.read(first))
        if not rest:
            return heads
        results = tuple(np.empty((n_rows, *head.shape[1:]), head.dtype) for head in heads)

        def store(rows: slice, parts: tuple[Array, ...]) -> None:
            for result, part in zip(results, parts, strict=True):
                result[rows] = part

        store(first, heads)
        entries = n_rows * width if self.thread_safe else 0
        spread(lambda rows: store(rows, function(self.read(rows))), rest, entries)
        return results

    def apply(self, function: Callable[[Array], Array]) -> Array:
        """Like `map`, for a function with one result."""
        return self.map(lambda block: (function(block),))[0]


class Stored(Dissimilarities):
    """Some `columns` of an array or memory map, or all of them. No other is read.

    With a `maximum`, the entries are similarities, and are subtracted from it.
    """

    def __init__(
        self, matrix: Array, name: str, columns: Array | None = None, maximum: float | None = None
    ) -> None:
        self.shape = len(matrix), matrix.shape[1] if columns is None else len(columns)
        self._matrix, self._name, self._columns, self._maximum = matrix, name, columns, maximum

    def read(self, rows: slice) -> Array:
        """Return some rows."""
        block = self._matrix[rows] if self._columns is None else self._matrix[rows, self._columns]
        check_finite(block, self._name, rows.start, self._columns)
        return block if self._maximum is None else self._maximum - block


class Computed(Dissimilarities):
    """A metric's values, computed as they are read: here, or on `n_jobs` of joblib's workers."""

    def __init__(self, pairs: Pairs, n_jobs: int | None = None) -> None:
        self.shape = len(pairs.objects), len(pairs.prototypes)
        self.evaluations = 0
        self._pairs, self._n_jobs = pairs, n_jobs
        self.thread_safe = pairs.metric.is_named and self._workers is None

    @cached_property
    def _workers(self) -> "Workers | None":
        if self._n_jobs is None and self._pairs.metric.is_named:
            return None
        from mrglvq.dissimilarity.workers import Workers

        workers = Workers(self._pairs, self._n_jobs)
        return workers if workers.count > 1 else None

    def read(self, rows: slice) -> Array:
        """Return some rows."""
        objects, columns = np.arange(rows.start, rows.stop), np.arange(self.shape[1])
        return self.fill(np.empty((len(objects), len(columns))), objects, columns)

    def fill(
        self, out: Array, rows: Array, columns: Array, tick: Callable[[int], Any] = int
    ) -> Array:
        """Write these `rows` and `columns` to `out`, and tell `tick` how many entries are done."""
        entries = _SLOW_BLOCK if callable(self._pairs.metric.measure) else _FAST_BLOCK
        if self._workers is None:
            parts = row_blocks(len(rows), len(columns), entries)
            blocks = ((part, self._pairs.block(rows[part], columns)) for part in parts)
        else:
            blocks = self._workers.blocks(rows, columns, 4 * entries)
        for part, block in blocks:
            out[part] = block
            self.evaluations += block.size
            tick(block.size)
        return out
