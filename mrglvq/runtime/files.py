"""Opening files for reading and writing."""

import contextlib
import os
import shutil
import signal
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

type FilePath = str | os.PathLike[str]
ENCODING = "utf-8-sig"


@contextlib.contextmanager
def naming(path: FilePath) -> Iterator[Path]:
    """Put the file's name in front of the errors that reading it raises."""
    try:
        yield Path(path)
    except UnicodeError:
        raise ValueError(
            f"{path}: This is not text in the expected encoding. Save it as CSV in "
            "UTF-8, or name its encoding, such as cp1252 or utf-16, with --encoding (encoding= in "
            "Python)."
        ) from None
    except (ValueError, TypeError, MemoryError) as error:
        kind = next(k for k in (ValueError, TypeError, MemoryError) if isinstance(error, k))
        raise kind(f"{path}: {error}") from None


def check_writable(path: FilePath) -> None:
    """Refuse a place that cannot be written, before any long work is done for it."""
    if _descriptor(Path(path)) is not None:
        return
    target = Path(path).resolve()
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder; name a file.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{path} cannot be written: its folder does not exist.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise PermissionError(f"{path} cannot be written: permission denied.")


def _descriptor(path: Path) -> int | None:
    """Return the open stream that a name such as /dev/stdout stands for."""
    for _ in range(16):
        if path.name.isdigit() and path.parent.resolve() == Path("/dev/fd").resolve():
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextlib.contextmanager
def _temporary(draft: Path) -> Iterator[None]:
    """Remove `draft` at the end, also if a signal ends the process."""

    def remove_and_end(number: int, frame: object) -> None:
        draft.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with contextlib.ExitStack() as stack:
        stack.callback(draft.unlink, missing_ok=True)
        if threading.current_thread() is threading.main_thread():
            for number in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
                if signal.getsignal(number) == signal.SIG_DFL:
                    stack.callback(signal.signal, number, signal.signal(number, remove_and_end))
        yield


@contextlib.contextmanager
def replacing(path: FilePath, mode: str = "w") -> Iterator[IO[Any]]:
    """Write a file that takes the place of `path` only once it is complete.

    A stream, device or pipe is written to, not replaced.
    """
    text: dict[str, Any] = {} if "b" in mode else {"encoding": "utf-8", "newline": ""}
    stream = _descriptor(Path(path))
    if stream is not None or (Path(path).exists() and not Path(path).is_file()):
        with open(path if stream is None else os.dup(stream), mode, **text) as file:  # noqa: PTH123
            yield file
        return
    check_writable(path)
    target = Path(path).resolve()
    with _temporary(draft := target.with_name(f".{uuid.uuid4().hex}.part")):
        with draft.open(mode, **text) as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
