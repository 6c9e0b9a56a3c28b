"""A nearest-prototype model under the Java library's constructor and getters."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.model.fitted import Model
from mrglvq.model.parts import Input, Prototypes, Record
from mrglvq.model.rules import NearestRule
from mrglvq.security.calibration import Calibration


class MedianRelationalGLVQModel(Model):
    """A list of training objects that act as prototypes. It cannot be changed.

    Training returns one; the constructor builds one by hand. Each parameter is also an attribute,
    and two models are equal if these are.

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
                    f"{name} must have an entry for each of {len(indices)} prototypes."
                )
        ids = None if prototype_ids is None else np.array(prototype_ids)
        maximum = None if similarity_maximum is None else float(similarity_maximum)
        calibration = Calibration(
            fuzziness=None if fuzziness is None else checks.as_real(fuzziness, "fuzziness", 1),
            origin=None if maximum is None else 0.0,
            radii=None if radii is None else np.array(radii, float),
        )
        super().__init__(
            Prototypes(*labels, indices, ids),
            input=Input(n_objects, maximum),
            calibration=calibration,
            record=Record(np.array(likelihoods, float).ravel()),
        )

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

    def _arguments(self) -> list[Any]:
        prototypes = [self.prototype_indices, self.prototype_labels, self.prototype_ids, self.radii]
        numbers = [self.n_objects, self.fuzziness, self.similarity_maximum]
        return [*prototypes, self.likelihoods, *numbers]

    def __setattr__(self, name: str, value: Any) -> None:
        Model.__setattr__(Model(self.prototypes), name, value)  # Only a Model refuses every name.

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MedianRelationalGLVQModel):
            return NotImplemented
        return all(map(np.array_equal, self._arguments(), other._arguments(), strict=True))

    def __hash__(self) -> int:
        return hash(tuple(self.prototype_indices.tolist()))


def with_java_getters(model: Model) -> Model:
    """Return `model` as a Java-style one, if it takes the nearest of some training objects."""
    if model.prototypes.indices is None or not isinstance(model.rule, NearestRule):
        return model
    java_style = MedianRelationalGLVQModel.__new__(MedianRelationalGLVQModel)
    vars(java_style).update(vars(model))
    return java_style
