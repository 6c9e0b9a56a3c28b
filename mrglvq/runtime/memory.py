"""Refusing jobs that cannot fit in memory, before they start."""

from pathlib import Path


def _active_file_cache(cgroup: Path) -> int:
    """Return the bytes of files that were read again lately, as a matrix on disk is."""
    statistics = cgroup / "memory.stat"
    if not statistics.exists():  # A Windows job is not charged for them.
        return 0
    counts = dict(map(str.split, statistics.read_text().splitlines()))
    # The first version of cgroups counts the groups below only in its totals.
    return int(counts.get("total_active_file", counts.get("active_file", 0)))


def _free_memory() -> int:
    """Return what the machine has free, or less under the limit of a container or batch job."""
    import proclimits
    import psutil

    on_machine = int(psutil.virtual_memory().available)
    limits = proclimits.describe()
    if limits.memory_budget is None:
        return on_machine
    # proclimits counts that cache as used, but the kernel gives it up to whoever needs memory.
    cache = _active_file_cache(Path(str(limits.memory_limit_level)))
    return min(on_machine, limits.memory_budget.available + cache)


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
