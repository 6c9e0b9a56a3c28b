"""Evaluating blocks of a metric, here or on joblib's workers.

The objects are pickled once, and travel only with the first task of each worker, which keeps
them. A worker that lacks them, say one that replaced a dead one, hands its task back.
"""

import pickle
import uuid
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import cloudpickle
import joblib
import numpy as np

from mrglvq.checks import Array
from mrglvq.dissimilarity.blocks import Blocks
from mrglvq.dissimilarity.metric import Metric, take
from mrglvq.threads import row_blocks

#: Entries per task, for metrics that are called pair by pair and for the others.
_SLOW_TASK, _FAST_TASK = 1 << 14, 1 << 19
_TASKS_PER_WORKER = 16

_Job = tuple[Metric, Any, Any, Array | None]
_kept: dict[str, _Job] = {}


def _evaluate(job: _Job, rows: Array, columns: Array) -> Array:
    metric, objects, prototypes, positions = job
    shown = columns if positions is None else positions[columns]
    return metric.block(take(objects, rows), take(prototypes, columns), rows, shown)


def _task(token: str, parcel: bytes | None, rows: bytes, columns: bytes) -> Array | None:
    # Everything arrives as bytes. joblib would scatter arrays, which Dask cannot restore when
    # the worker that holds them dies.
    job = _kept.get(token)
    if job is None and parcel is not None:
        job = pickle.loads(parcel)
        _kept.clear()
        _kept[token] = job
    if job is None:
        return None
    return _evaluate(job, np.frombuffer(rows, np.int64), np.frombuffer(columns, np.int64))


class Evaluator:
    """Dissimilarities from `objects` to `prototypes`, which are at these training `positions`."""

    def __init__(
        self,
        metric: Metric,
        objects: Any,
        prototypes: Any,
        positions: Array | None = None,
        n_jobs: int | None = None,
        tick: Callable[[int], object] = lambda evaluations: None,
    ) -> None:
        self.evaluations = 0
        self._job: _Job = metric, objects, prototypes, positions
        self._n_jobs, self._workers, self._tick = n_jobs, joblib.effective_n_jobs(n_jobs), tick
        self._token, self._delivered = uuid.uuid4().hex, False

    @cached_property
    def _parcel(self) -> bytes:
        return bytes(cloudpickle.dumps(self._job))

    def blocks(self) -> Blocks:
        """Return all objects against all prototypes, to be computed as they are read."""
        metric, objects, prototypes, _ = self._job
        columns = np.arange(len(prototypes))

        def read(part: slice) -> Array:
            rows = np.arange(part.start, part.stop)
            return self.fill(np.empty((len(rows), len(columns))), rows, columns)

        thread_safe = isinstance(metric.metric, str) and self._workers == 1
        return Blocks(len(objects), len(columns), read, thread_safe)

    def fill(self, out: Array, rows: Array, columns: Array) -> Array:
        """Write the block for these `rows` and `columns` to `out`, and return it."""
        entries = _SLOW_TASK if callable(self._job[0].metric) else _FAST_TASK
        blocks: Iterator[tuple[slice, Array]]
        if self._workers == 1:
            parts = row_blocks(len(rows), len(columns), entries)
            blocks = ((part, _evaluate(self._job, rows[part], columns)) for part in parts)
        else:
            entries = min(entries * 4, out.size // (_TASKS_PER_WORKER * self._workers))
            blocks = self._on_workers(row_blocks(len(rows), len(columns), entries), rows, columns)
        for part, block in blocks:
            out[part] = block
            self.evaluations += block.size
            self._tick(block.size)
        return out

    def _on_workers(
        self, parts: list[slice], rows: Array, columns: Array
    ) -> Iterator[tuple[slice, Array]]:
        packed = columns.astype(np.int64).tobytes()
        while parts:
            deliver = not self._delivered
            wave = parts[: self._workers] if deliver else parts
            parcel, parts = self._parcel if deliver else None, parts[len(wave) :]
            run = joblib.Parallel(self._n_jobs, batch_size=1, return_as="generator")
            tasks = (
                joblib.delayed(_task)(
                    self._token, parcel, rows[part].astype(np.int64).tobytes(), packed
                )
                for part in wave
            )
            self._delivered = True
            for part, block in zip(wave, run(tasks), strict=True):
                if block is None:
                    parts.append(part)
                    self._delivered = False
                else:
                    yield part, block
