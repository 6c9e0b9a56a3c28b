"""Named arrays in .npy, .npz and .mat files. Nothing is unpickled."""

import contextlib
import math
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import SimpleNamespace
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from mrglvq.checks import Array
from mrglvq.io.source import TO_NPY, Source, optional
from mrglvq.runtime.memory import check_memory

KINDS = ("npy", "npz", "mat")
type Shape = tuple[int, ...]


class _Variable(NamedTuple):
    shape: Shape
    n_bytes: int
    load: Callable[[], Any]


@contextlib.contextmanager
def _decoding(source: Source) -> Iterator[None]:
    try:
        yield
    except ImportError, MemoryError:
        raise
    except Exception as error:
        if "pickle" in str(error) or "Python objects" in str(error):
            raise ValueError(
                "It holds pickled Python objects, or is not a NumPy file. Nothing is ever "
                "unpickled; save plain numbers or text, as with labels.astype(str)."
            ) from None
        hint = " In Octave, save it with save('-v7', file)." * (source.kind == "mat")
        raise ValueError(f"It is damaged, or not a .{source.kind} file ({error}).{hint}") from None


def _npy_array(source: Source) -> Array:
    if source.is_plain:
        return npy.open_memmap(source.path, "r")
    with source.open() as stream:
        # Given the stream itself, numpy may take its file descriptor and read the packed bytes.
        unpacked: Any = SimpleNamespace(read=stream.read)
        return npy.read_array(unpacked)


def _npz_variables(stream: IO[bytes], _: str | None) -> dict[str, _Variable]:
    archive, variables = zipfile.ZipFile(stream), {}
    for member in archive.infolist():
        with archive.open(member) as file:
            is_old = npy.read_magic(file) == (1, 0)
            shape = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(file)[0]
        load = partial(npy.read_array, archive.open(member))
        variables[member.filename.removesuffix(".npy")] = _Variable(shape, member.file_size, load)
    return variables


def _mat_variables(stream: IO[bytes], name: str | None) -> dict[str, _Variable]:
    from scipy.io.matlab import MatlabOpaque, loadmat

    # scipy cannot list a file that holds a MATLAB string or table, so all of it is loaded.
    with warnings.catch_warnings():
        # Filters hold for all threads, and may outlast this block, so this one is narrow.
        warnings.filterwarnings("ignore", module=r"scipy\.io\.")
        content = loadmat(stream, variable_names=name and [name])
    return {
        key: _Variable(value.shape, 0, partial(lambda same: same, value))
        for key, value in content.items()
        if not isinstance(value, MatlabOpaque) and not key.startswith("__")
    }


def _hdf5_variables(stream: IO[bytes], _: str | None) -> dict[str, _Variable]:
    """List a .mat file of version 7.3, which stores every array transposed."""
    h5py = optional("h5py", "h5py", "a .mat file of version 7.3")
    file = h5py.File(stream)

    def load(data: Any) -> Any:
        values, kind = data[()].T, data.attrs.get("MATLAB_class")
        if data.attrs.get("MATLAB_empty"):
            return np.empty(0)
        if kind == b"cell":
            return np.frompyfunc(lambda reference: load(file[reference]), 1, 1)(values)
        if kind == b"char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in values])
        return values

    return {
        name: _Variable(data.shape[::-1], data.nbytes, partial(load, data))
        for name, data in file.items()
        if isinstance(data, h5py.Dataset) and "MATLAB_object_decode" not in data.attrs
    }


def read_array(
    source: Source,
    name: str | None,
    suits: Sequence[Callable[[Shape], bool]],
    what: str,
    option: str,
) -> Array:
    """Return the variable `name`, or else the only one that passes the first test that any does."""
    if source.kind == "npy":
        if name is not None:
            raise ValueError(f"A .npy file holds one array without a name; leave out {option}.")
        with _decoding(source):
            return _npy_array(source)
    lister = _hdf5_variables if source.start.startswith(b"MATLAB 7.3") else _mat_variables
    lister = _npz_variables if source.kind == "npz" else lister
    if lister is _mat_variables and name is None:
        check_memory(source.path.stat().st_size, "Reading it", TO_NPY)
    with source.open() as stream:
        with _decoding(source):
            variables = lister(stream, name)
            variables = variables if name is None or name in variables else lister(stream, None)
        name = _chosen(variables, name, suits, what, option)
        check_memory(
            variables[name].n_bytes, f"The variable {name} {variables[name].shape}", TO_NPY
        )
        with _decoding(source):
            return variables[name].load()  # type: ignore[no-any-return]


def _chosen(
    variables: dict[str, _Variable], name: str | None, suits: Sequence[Any], what: str, option: str
) -> str:
    listing = ", ".join(f"{key} {value.shape}" for key, value in variables.items()) or "nothing"
    if name is not None:
        if name not in variables:
            raise ValueError(
                f"There is no plain array {name!r}. It holds {listing}. In MATLAB, cellstr turns "
                "strings and categories into plain text."
            )
        return name
    found = ([key for key, value in variables.items() if test(value.shape)] for test in suits)
    if len(names := next(filter(None, found), [])) != 1:
        raise ValueError(
            f"{'Several variables' if names else 'No variable'} could be {what}. "
            f"It holds {listing}; choose with {option}."
        )
    return names[0]


def is_vector(shape: Shape) -> bool:
    """Say whether `shape` is that of a list, which MATLAB stores as one row or column."""
    return (len(shape) == 1 or (len(shape) == 2 and 1 in shape)) and math.prod(shape) > 1
