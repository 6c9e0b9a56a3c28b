"""Opening a file once, whether it is compressed or a pipe, and telling its kind by its content."""

import contextlib
import importlib
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from mrglvq.runtime.files import FilePath
from mrglvq.runtime.memory import check_memory

TO_NPY = "Save it as a float32 .npy file, which is read from disk as it is needed."
_BATCH = 1 << 28


def optional(module: str, package: str, job: str) -> Any:
    """Import a module of the extra "formats", or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise ImportError(f"Reading {job} needs {package}. Run: pip install {package}") from None


@contextlib.contextmanager
def _unpacking() -> Iterator[None]:
    """Report damage in one way. Each decompressor that xopen may pick has errors of its own."""
    try:
        yield
    except ValueError, MemoryError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno is not None:  # The system's, not the data's.
            raise
        raise ValueError(f"It is cut short or damaged ({error}).") from None


class Source:
    """A file that can be read more than once.

    Attributes
    ----------
    kind : {"text", "npy", "npz", "mat", "xlsx"}
        A QIIME 2 artifact stands for the text of its matrix.
    """

    def __init__(self, path: FilePath) -> None:
        self.path, self._member = Path(path), ""
        self._held = None if self.path.is_file() else self.path.read_bytes()
        with _unpacking():
            with self.open() as stream:
                self.start = stream.read(1 << 16)
            self.kind = self._kind()

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__

    @classmethod
    def of(cls, path: FilePath) -> Source:
        """Open `path`, unless it is open already."""
        return path if isinstance(path, Source) else cls(path)

    @property
    def is_plain(self) -> bool:
        """Whether the bytes are on disk as they are."""
        if self._held is not None or self._member:
            return False
        with self.path.open("rb") as file:
            return file.read(16) == self.start[:16]

    def open(self) -> IO[bytes]:
        """Return the bytes, decompressed."""
        from xopen import xopen

        raw = self.path if self._held is None else io.BytesIO(self._held)
        if self._member:
            with zipfile.ZipFile(raw) as archive:
                return archive.open(self._member)
        stream: IO[bytes] = xopen(raw, "rb", threads=0)
        return stream

    def _kind(self) -> str:
        if self.start.startswith(b"\x93NUMPY"):
            return "npy"
        if self.start.startswith(b"MATLAB ") and b"MAT-file" in self.start[:30]:
            return "mat"
        if not self.start.startswith(b"PK\x03\x04"):
            suffix = self.path.suffix.lower()
            return suffix[1:] if suffix in (".npy", ".npz", ".mat", ".xlsx") else "text"
        with self.open() as stream, zipfile.ZipFile(stream) as archive:
            names = archive.namelist()
        if "xl/workbook.xml" in names:
            return "xlsx"
        if all(name.endswith(".npy") for name in names):
            return "npz"
        matrices = [name for name in names if name.endswith("/data/distance-matrix.tsv")]
        if len(members := matrices or names) != 1:
            raise ValueError("This archive holds no single table or QIIME 2 distance matrix.")
        self._member = members[0]
        with self.open() as stream:
            self.start = stream.read(1 << 16)
        return "text"

    def lines(self, encoding: str) -> list[str]:
        """Return the lines of a text that fits in memory together with its numbers."""
        cells, breaks = sum(map(self.start.count, b"\t;,| \n")), self.start.count(b"\n")
        growth = 1 + (8 * cells + 300 * breaks) / max(len(self.start), 1)
        size = self.path.stat().st_size if self._held is None else len(self._held)
        check_memory(int(growth * size), "Reading it", TO_NPY)
        lines: list[str] = []
        with _unpacking(), self.open() as stream, io.TextIOWrapper(stream, encoding) as text:
            while batch := text.readlines(_BATCH):  # Compressed, it may be far larger.
                if "\0" in batch[0]:
                    raise UnicodeError
                check_memory(int(growth * sum(map(len, batch))), "Reading more of it", TO_NPY)
                lines += batch
        return lines
