"""One interface to dissimilarities, whether they are in a matrix, on disk or yet to be computed."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mrglvq.checks import Array, check_finite
from mrglvq.dissimilarity.metric import Pairs
from mrglvq.runtime.threads import WORTH_A_THREAD, row_blocks, slices, spread, thread_count

if TYPE_CHECKING:
    from mrglvq.dissimilarity.workers import Workers

#: The most entries in a block, and the nanoseconds of a metric's work that one should take.
_BLOCK, _BLOCK_TIME = 1 << 18, 1.3e8
#: A triangle is cut into this many blocks or more, as each computes a little beyond the diagonal.
_TRIANGLE_BLOCKS = 16


class Dissimilarities(ABC):
    """A row per object and a column per possible prototype. It need never exist as a whole."""

    shape: tuple[int, int]
    thread_safe, block_size = True, _BLOCK

    @abstractmethod
    def read(self, rows: slice) -> Array:
        """Return some rows, all of whose entries are finite."""

    def map(self, function: Callable[[Array], tuple[Array, ...]]) -> tuple[Array, ...]:
        """Apply `function`, which returns arrays with one entry per row, block by block."""
        n_rows, width = self.shape
        if not n_rows:
            return function(np.empty(self.shape))
        first, *rest = row_blocks(n_rows, width, self.block_size)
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

    block_size = _BLOCK // 2  # A metric needs working memory too.

    def __init__(self, pairs: Pairs, n_jobs: int | None = None) -> None:
        self.shape = len(pairs.objects), len(pairs.prototypes)
        self.evaluations = 0
        self.tick: Callable[[int], Any] = int
        self._pairs, self._n_jobs = pairs, n_jobs
        self.thread_safe = pairs.metric.is_named and self._workers is None

    @cached_property
    def _workers(self) -> Workers | None:
        if self._n_jobs is None and self._pairs.metric.is_named:
            return None
        from mrglvq.dissimilarity.workers import Workers

        workers = Workers(self._pairs, self._n_jobs)
        return workers if workers.count > 1 else None

    def read(self, rows: slice) -> Array:
        """Return some rows."""
        objects, columns = np.arange(rows.start, rows.stop), np.arange(self.shape[1])
        return self.fill(np.empty((len(objects), len(columns))), objects, columns, self.tick)

    def fill(
        self, out: Array, rows: Array, columns: Array, tick: Callable[[int], Any] = int
    ) -> Array:
        """Write these `rows` and `columns` to `out`, and tell `tick` how many entries are done."""
        pairs = self._pairs
        if not (len(rows) and len(columns)):
            return out
        is_whole = pairs.objects is pairs.prototypes and len(rows) == len(columns) == self.shape[0]
        if is_whole and pairs.metric.is_symmetric and not pairs.lower and (rows == columns).all():
            return self._fill_symmetric(out, tick)
        counts = []

        def store(part: slice, block: Array) -> None:
            out[part, : block.shape[1]] = block
            counts.append(pairs.n_computed(rows[part], columns))
            tick(block.size * (1 + pairs.lower) - pairs.lower * len(block) ** 2)

        work = pairs.cost * out.size
        step = self._rows_per_block(len(rows), len(columns), work)
        if self._workers is None:
            parts, work = slices(len(rows), step), work * self.thread_safe
            spread(lambda part: store(part, pairs.block(rows[part], columns)), parts, int(work / 2))
        else:
            for part, block in self._workers.blocks(rows, columns, 4 * step * len(columns)):
                store(part, block)
        self.evaluations += sum(counts)
        return out

    def _rows_per_block(self, n_rows: int, width: int, work: float) -> int:
        """Keep blocks short enough for Ctrl-C and progress, and enough for every thread."""
        n_blocks = max(work / _BLOCK_TIME, n_rows * width / _BLOCK)
        if self.thread_safe and work > 2 * WORTH_A_THREAD:
            n_blocks = max(n_blocks, thread_count())
        if self._pairs.lower and (work > 10 * WORTH_A_THREAD or not self.thread_safe):
            n_blocks = max(n_blocks, _TRIANGLE_BLOCKS)
        step = math.ceil(n_rows / max(n_blocks, 1))
        # Series are warped 32 at a time.
        return -(-step // 32) * 32 if self._pairs.metric.takes == "series" and width < 128 else step

    def _fill_symmetric(self, out: Array, tick: Callable[[int], Any]) -> Array:
        """Compute the lower triangle, and mirror it."""
        half, everyone = (
            Computed(self._pairs._replace(lower=True), self._n_jobs),
            np.arange(len(out)),
        )
        half.fill(out, everyone, everyone, tick)
        for part in slices(len(out), 128):
            out[: part.start, part] = out[part, : part.start].T
            out[part, part] = np.tril(out[part, part]) + np.tril(out[part, part], -1).T
        self.evaluations += half.evaluations
        if not self._pairs.metric.is_named:
            self._check_symmetry(out, everyone[1 :: -(-len(out) // 3)])
        return out

    def _check_symmetry(self, out: Array, columns: Array) -> None:
        back = self.fill(np.empty((1, len(columns))), np.zeros(1, np.intp), columns)[0]
        if not (agrees := np.isclose(back, out[0, columns], rtol=1e-5, atol=0)).all():
            raise ValueError(
                f"The metric is not symmetric between objects 0 and {columns[agrees.argmin()]}. "
                "Leave out symmetric=True."
            )
