"""Refusing jobs that cannot fit in memory, before they start."""

import contextlib
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")
#: A container's limit, its statistics, and the entry for what cannot be paged out: v2 and v1.
_LIMITS = [
    ("memory.max", "memory.stat", "anon"),
    ("memory/memory.limit_in_bytes", "memory/memory.stat", "total_rss"),
]


def _free_memory() -> int:
    import psutil

    free = int(psutil.virtual_memory().available)
    for limit, statistics, held in _LIMITS:
        with contextlib.suppress(OSError, ValueError, KeyError):  # There is no such limit.
            used = dict(map(str.split, (_CGROUP / statistics).read_text().splitlines()))[held]
            free = min(free, int((_CGROUP / limit).read_text()) - int(used))
    return free


def has_memory(needed: int) -> bool:
    """Say whether `needed` bytes are free. Small jobs do not wait for the answer."""
    return needed < 1 << 28 or needed <= _free_memory()


def check_memory(needed: int, job: str, way_out: str) -> None:
    """Refuse a `job` that needs more bytes than are free."""
    if not has_memory(needed):
        raise MemoryError(
            f"{job} needs {needed / 1e9:,.1f} GB of memory, and {_free_memory() / 1e9:,.1f} GB "
            f"are free. {way_out}"
        )
