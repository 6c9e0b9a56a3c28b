"""Named arrays in .npy, .npz and .mat files. Nothing is unpickled."""

import contextlib
import math
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from mrglvq.checks import Array
from mrglvq.io.table import TO_NPY
from mrglvq.runtime.memory import check_memory

SUFFIXES = (".npy", ".npz", ".mat")
Shape = tuple[int, ...]


@contextlib.contextmanager
def _decoding(path: Path) -> Iterator[None]:
    path.open("rb").close()  # A missing file keeps its own error.
    try:
        yield
    except NotImplementedError:
        raise ValueError(
            "MATLAB's v7.3 format is not read. Save it with save(file, '-v7')."
        ) from None
    except Exception as error:
        if "pickle" in str(error) or "Python objects" in str(error):
            raise ValueError(
                "It holds pickled Python objects, or is not a NumPy file. Nothing is ever "
                "unpickled; save plain numbers or text, as with labels.astype(str)."
            ) from None
        hint = (
            " In Octave, save it with save('-v7', file)." if path.suffix.lower() == ".mat" else ""
        )
        raise ValueError(f"It is damaged, or not a {path.suffix} file ({error}).{hint}") from None


def _contents(path: Path) -> dict[str, tuple[Shape, int]]:
    """Return each variable's shape and size in bytes, without loading any."""
    if path.suffix.lower() == ".mat":
        from scipy.io import whosmat

        return {
            name: (shape, math.prod(shape) * (4 if kind == "single" else 8))
            for name, shape, kind in whosmat(path)
        }
    contents = {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            with archive.open(member) as file:
                old = npy.read_magic(file) == (1, 0)
                read = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
                contents[member.filename.removesuffix(".npy")] = read(file)[0], member.file_size
    return contents


def read_array(
    path: Path, name: str | None, suits: Sequence[Callable[[Shape], bool]], what: str, option: str
) -> Array:
    """Return the variable `name`, or else the only one that passes the first test that any does."""
    if path.suffix.lower() == ".npy":
        if name is not None:
            raise ValueError(f"A .npy file holds one array without a name; leave out {option}.")
        with _decoding(path):
            return npy.open_memmap(path, mode="r")
    with _decoding(path):
        contents = _contents(path)
    listing = ", ".join(f"{key} {shape}" for key, (shape, _) in contents.items()) or "nothing"
    if name is None:
        found = ([key for key, (shape, _) in contents.items() if test(shape)] for test in suits)
        names = next(filter(None, found), [])
        if len(names) != 1:
            raise ValueError(
                f"{'Several variables' if names else 'No variable'} could be {what}. "
                f"It holds {listing}; choose with {option}."
            )
        name = names[0]
    if name not in contents:
        raise ValueError(f"There is no variable {name!r}. It holds {listing}.")
    check_memory(contents[name][1], f"The variable {name} {contents[name][0]}", TO_NPY)
    with _decoding(path):
        if path.suffix.lower() == ".mat":
            from scipy.io import loadmat

            return loadmat(path, variable_names=[name])[name]  # type: ignore[no-any-return]
        with np.load(path, allow_pickle=False) as archive:
            return np.asarray(archive[name])


def is_vector(shape: Shape) -> bool:
    """Say whether `shape` is that of a list, which MATLAB stores as one row or column."""
    return len(shape) == 1 or (len(shape) == 2 and 1 in shape)
