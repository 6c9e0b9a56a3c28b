"""Refusing jobs that cannot fit in memory, before they start."""


def _free_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().available)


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
