"""The trained model, and which columns of a matrix belong to its prototypes."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks, decision
from mrglvq.checks import Array
from mrglvq.dissimilarity import ids
from mrglvq.dissimilarity.blocks import Blocks
from mrglvq.dissimilarity.convert import to_dissimilarity


@dataclass(frozen=True, eq=False, init=False, repr=False)
class MedianRelationalGLVQModel:
    """A list of training objects that act as prototypes. It cannot be changed.

    Training returns one; the constructor builds one by hand.

    Parameters
    ----------
    prototype_indices : array-like of shape (n_prototypes,)
        The prototypes' positions among the training objects, from 0.
    prototype_labels : array-like of shape (n_prototypes,)
        Their labels.
    likelihoods : array-like, optional
        The objective at the start and after each move.
    n_objects : int, optional
        The number of training objects. Without it, any matrix that is wide enough passes.
    prototype_ids : array-like of shape (n_prototypes,), optional
        Names by which to find the prototypes among a DataFrame's columns.
    fuzziness : float, optional
        What ``fuzziness="auto"`` stands for.
    radii : array-like of shape (n_prototypes,), optional
        The typical dissimilarity inside each prototype's cell.
    similarity_maximum : float, optional
        Makes the model take similarities, which it subtracts from this.

    Examples
    --------
    >>> MedianRelationalGLVQModel([4, 1], ["cat", "dog"], n_objects=6)
    MedianRelationalGLVQModel(prototype_indices=[4, 1], prototype_labels=['cat', 'dog'], \
n_objects=6)
    """

    prototype_indices: Array
    prototype_labels: Array
    likelihoods: Array
    n_objects: int | None
    prototype_ids: Array | None
    fuzziness: float | None
    radii: Array | None
    similarity_maximum: float | None

    def __init__(
        self,
        prototype_indices: ArrayLike,
        prototype_labels: ArrayLike,
        likelihoods: ArrayLike = (),
        n_objects: int | None = None,
        prototype_ids: ArrayLike | None = None,
        fuzziness: float | None = None,
        radii: ArrayLike | None = None,
        similarity_maximum: float | None = None,
    ) -> None:
        n_objects = None if n_objects is None else checks.as_count(n_objects, "n_objects")
        indices = checks.as_indices(prototype_indices, n_objects, "prototype_indices", False)
        labels = checks.training_labels(prototype_labels, len(indices), "prototype_labels")
        for name, extra in ("prototype_ids", prototype_ids), ("radii", radii):
            if extra is not None and np.shape(extra) != indices.shape:
                raise ValueError(
                    f"{name} must have one entry for each of {len(indices)} prototypes."
                )
        vars(self).update(
            prototype_indices=_frozen(indices),
            prototype_labels=_frozen(labels.classes[labels.codes]),
            likelihoods=_frozen(np.array(likelihoods, float).ravel()),
            n_objects=n_objects,
            prototype_ids=None if prototype_ids is None else _frozen(prototype_ids),
            fuzziness=None if fuzziness is None else checks.as_real(fuzziness, "fuzziness", 1),
            radii=None if radii is None else _frozen(np.array(radii, float)),
            similarity_maximum=None if similarity_maximum is None else float(similarity_maximum),
        )

    @property
    def n_prototypes(self) -> int:
        """The number of prototypes."""
        return len(self.prototype_indices)

    @property
    def n_epochs(self) -> int:
        """The number of moves that training made."""
        return max(len(self.likelihoods) - 1, 0)

    def getNumberOfPrototypes(self) -> int:
        """Return `n_prototypes`."""
        return self.n_prototypes

    def getPrototypeIndices(self) -> Array:
        """Return a copy of `prototype_indices`."""
        return self.prototype_indices.copy()

    def getPrototypeLabels(self) -> Array:
        """Return a copy of `prototype_labels`."""
        return self.prototype_labels.copy()

    def getNumberOfEpochs(self) -> int:
        """Return `n_epochs`."""
        return self.n_epochs

    def getLikelihoods(self) -> Array:
        """Return a copy of `likelihoods`."""
        return self.likelihoods.copy()

    def _values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, field.name) for field in fields(self))

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return type(self), self._values()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MedianRelationalGLVQModel):
            return NotImplemented
        return all(map(np.array_equal, self._values(), other._values()))

    def __hash__(self) -> int:
        return hash(self.prototype_indices.tobytes())

    def __repr__(self) -> str:
        parts = [
            f"prototype_indices={_brief(self.prototype_indices)}",
            f"prototype_labels={_brief(self.prototype_labels)}",
            f"n_objects={self.n_objects}",
        ]
        if self.similarity_maximum is not None:
            parts.append(f"similarity_maximum={self.similarity_maximum:g}")
        if len(self.likelihoods):
            parts += [f"n_epochs={self.n_epochs}", f"likelihood={self.likelihoods[-1]:.6f}"]
        return f"{type(self).__name__}({', '.join(parts)})"


def _frozen(values: ArrayLike) -> Array:
    array = np.array(values)
    array.flags.writeable = False
    return array


def _brief(values: Array) -> str:
    shown = repr(values[:12].tolist())
    return shown if len(values) <= 12 else f"{shown[:-1]}, ... {len(values)} in all]"


def prototype_blocks(
    D2: ArrayLike, model: MedianRelationalGLVQModel, name: str = "D2", owner: str = ""
) -> Blocks:
    """Return the prototypes' columns of `D2`. No other column is read."""
    if not isinstance(model, MedianRelationalGLVQModel):
        raise TypeError(
            f"model must be a MedianRelationalGLVQModel, not {type(model).__name__}. "
            "A fitted MRGLVQClassifier has one in its model_."
        )
    matrix = checks.as_matrix(D2, name)
    frame: Any = D2 if checks.is_pandas(D2, "DataFrame") else None
    if (
        frame is not None
        and model.prototype_ids is not None
        and ids.axis_ids(frame.columns) is not None
    ):
        columns = ids.locate(model.prototype_ids, frame.columns, f"the columns of {name}")
        blocks = Blocks.of_matrix(matrix, name, columns)
    else:
        is_full = _is_full_width(matrix, model, name, owner)
        if frame is not None:
            _check_numbering(frame.columns, model, is_full, name)
        blocks = Blocks.of_matrix(matrix, name, model.prototype_indices if is_full else None)
    if (maximum := model.similarity_maximum) is None:
        return blocks
    return blocks._replace(read=lambda rows: to_dissimilarity(blocks.read(rows), maximum=maximum))


def _is_full_width(matrix: Array, model: MedianRelationalGLVQModel, name: str, owner: str) -> bool:
    """Say whether the columns are all training objects, or only the prototypes."""
    width, indices, n_objects = matrix.shape[1], model.prototype_indices, model.n_objects
    is_full = bool(width > indices.max() if n_objects is None else width == n_objects)
    if (
        n_objects is None
        and is_full
        and width == len(indices)
        and (indices != np.arange(width)).any()
    ):
        raise ValueError(
            f"The {width} columns of {name} could be the prototypes or all training objects. "
            "Build the model with n_objects to settle it."
        )
    if not is_full and width != len(indices):
        checks.check_finite(matrix[:1], name)
        full = f"at least {indices.max() + 1}" if n_objects is None else n_objects
        needs = f"columns, but the model needs {full}"
        if owner:  # scikit-learn prescribes these words for an estimator.
            needs = f"features, but {owner} is expecting {full} features as input"
        raise ValueError(
            f"{name} has {width} {needs} (a column per training object), "
            f"or {len(indices)} (a column per prototype)."
        )
    return is_full


def _check_numbering(
    header: Any, model: MedianRelationalGLVQModel, is_full: bool, name: str
) -> None:
    """Refuse numbered columns that give other prototypes by number than by position."""
    numbers = model.prototype_indices if model.prototype_ids is None else model.prototype_ids
    by_position = header[model.prototype_indices] if is_full else header
    wanted = list(map(str, numbers))
    # Without ids on the model's side, only the training objects' own numbers are a claim.
    claims = model.prototype_ids is not None or (
        ids.axis_ids(header) is not None
        and set(map(str, header)) == (set(map(str, range(len(header)))) if is_full else set(wanted))
    )
    if claims and set(wanted) <= set(map(str, header)) and wanted != list(map(str, by_position)):
        raise ValueError(
            f"The columns of {name} are numbered, and the numbers could be ids or positions. For "
            f"ids, pass {name}[{numbers.tolist()}]; for positions, {name}.to_numpy()."
        )


def predicted_labels(blocks: Blocks, prototype_labels: Array) -> Array:
    """Return the label of each row's nearest prototype."""
    return blocks.map(lambda distances: prototype_labels[decision.winners(distances)])


def confidences(blocks: Blocks, prototype_labels: Array) -> Array:
    """Return each row's margin in favour of its predicted label."""
    codes = checks.encode_labels(prototype_labels).codes
    return blocks.map(lambda distances: decision.contest(distances, codes).confidence)
