"""Evaluating blocks of a metric on joblib's workers.

The objects are pickled once, and travel only with the first task of each worker, which keeps
them. A worker that lacks them, say one that replaced a dead one, hands its task back.
Fits in several threads share the workers, so a worker drops only the objects of jobs that ended.
"""

import pickle
import uuid
from collections.abc import Generator
from functools import cached_property
from weakref import WeakValueDictionary

import cloudpickle
import joblib
import numpy as np

from mrglvq.checks import Array
from mrglvq.dissimilarity.metric import Pairs
from mrglvq.runtime.threads import row_blocks

_TASKS_PER_WORKER = 16
#: By token: the jobs that the caller still holds, and the objects that a worker keeps.
_jobs: WeakValueDictionary[str, Workers] = WeakValueDictionary()
_kept: dict[str, Pairs] = {}


def _task(
    token: str, running: frozenset[str], parcel: bytes | None, rows: bytes, columns: bytes
) -> Array | None:
    # Arrays arrive as bytes. joblib would scatter them, which Dask cannot restore when
    # the worker that holds them dies.
    pairs = _kept.get(token)
    if pairs is None and parcel is not None:
        pairs = pickle.loads(parcel)
        for ended in set(_kept) - running:
            _kept.pop(ended, None)
        _kept[token] = pairs
    if pairs is None:
        return None
    return pairs.block(np.frombuffer(rows, np.int64), np.frombuffer(columns, np.int64))


def _packed(positions: Array) -> bytes:
    return positions.astype(np.int64).tobytes()


class Workers:
    """The `count` workers that joblib gives for `n_jobs`."""

    def __init__(self, pairs: Pairs, n_jobs: int | None) -> None:
        self.count: int = joblib.effective_n_jobs(n_jobs)
        self._pairs, self._n_jobs = pairs, n_jobs
        self._token, self._delivered = uuid.uuid4().hex, False
        _jobs[self._token] = self

    @cached_property
    def _parcel(self) -> bytes:
        return bytes(cloudpickle.dumps(self._pairs))

    def blocks(self, rows: Array, columns: Array, entries: int) -> Generator[tuple[slice, Array]]:
        """Yield parts of `rows` with their blocks, of at most `entries` each."""
        entries = min(entries, len(rows) * len(columns) // (_TASKS_PER_WORKER * self.count))
        parts, across = row_blocks(len(rows), len(columns), entries), _packed(columns)
        streams = joblib.parallel.get_active_backend()[0].supports_return_generator
        form = "generator" if streams else "list"
        task = joblib.delayed(_task)
        # Outside this context, the multiprocessing backend would start new workers for each wave.
        with joblib.Parallel(self._n_jobs, batch_size=1, return_as=form) as run:
            while parts:
                wave = parts if self._delivered else parts[: self.count]
                parcel = None if self._delivered else self._parcel
                parts = parts[len(wave) :]
                blocks = run(
                    task(self._token, frozenset(_jobs), parcel, _packed(rows[part]), across)
                    for part in wave
                )
                self._delivered = True
                for part, block in zip(wave, blocks, strict=True):
                    if block is None:
                        parts.append(part)
                        self._delivered = False
                    else:
                        yield part, block
