"""Opening files for reading and writing."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

FilePath = str | os.PathLike[str]
ENCODING = "utf-8-sig"


@contextlib.contextmanager
def naming(path: FilePath) -> Iterator[Path]:
    """Put the file's name in front of the errors that reading it raises."""
    try:
        yield Path(path)
    except UnicodeError:
        raise ValueError(
            f"{path}: This is not text in the expected encoding. Save it as uncompressed CSV in "
            "UTF-8, or name its encoding, such as cp1252 or utf-16, with --encoding (encoding= in "
            "Python)."
        ) from None
    except (ValueError, TypeError, MemoryError) as error:
        kind = next(k for k in (ValueError, TypeError, MemoryError) if isinstance(error, k))
        raise kind(f"{path}: {error}") from None


def check_writable(path: FilePath) -> None:
    """Refuse a place that cannot be written, before any long work is done for it."""
    target = Path(path).resolve()
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder; name a file.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{path} cannot be written: its folder does not exist.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise PermissionError(f"{path} cannot be written: permission denied.")


@contextlib.contextmanager
def replacing(path: FilePath, mode: str = "w") -> Iterator[IO[Any]]:
    """Write a file that takes the place of `path` only once it is complete."""
    text: dict[str, Any] = {} if "b" in mode else {"encoding": "utf-8", "newline": ""}
    if Path(path).exists() and not Path(path).is_file():  # A device or pipe is not replaced.
        with Path(path).open(mode, **text) as file:
            yield file
        return
    check_writable(path)
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open(mode, **text) as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
