"""The published method, under the names of the Java library."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks, security
from mrglvq.checks import Array, Labels, Seed
from mrglvq.dissimilarity import ids
from mrglvq.dissimilarity.blocks import Blocks
from mrglvq.jvm import backend as java
from mrglvq.jvm.comparison import Comparison, compare
from mrglvq.model import MedianRelationalGLVQModel, confidences, predicted_labels, prototype_blocks
from mrglvq.security.membership import FUZZINESS
from mrglvq.training.problem import Problem
from mrglvq.training.search import Recipe, first_prototypes, search

Backend = Literal["python", "java"]


class MedianRelationalGLVQ:
    """Median relational GLVQ as published, with the static methods of the Java class.

    Examples
    --------
    >>> x = np.array([-2, -0.5, -1.5, 1, 1.25, 1.5, 2, 1000, 10000, 100000])
    >>> model = MedianRelationalGLVQ.train(abs(x[:, None] - x), np.where(x < 0, "-", "+"), [7, 0])
    >>> model.prototype_indices
    array([5, 2])
    >>> MedianRelationalGLVQ.classify(abs(np.array([[-3], [0.5]]) - x), model).tolist()
    ['-', '+']
    """

    @staticmethod
    def train(
        D: ArrayLike,
        Y: ArrayLike,
        K_or_W_init: Any = None,
        *,
        K: Any = None,
        W_init: ArrayLike | None = None,
        random_state: Seed = None,
        backend: Backend = "python",
        timeout: float | None = None,
    ) -> MedianRelationalGLVQModel:
        """Choose prototypes by relational neural gas, then improve them by the EM search.

        Parameters
        ----------
        D : array-like of shape (m, m)
            ``D[i, j]`` is the dissimilarity from object `i` to the possible prototype `j`.
        Y : array-like of shape (m,) or (m, 1)
            Labels: numbers or text.
        K_or_W_init : optional
            As in Java: a number (or a dict) is `K`, and a list is `W_init`.
        K : int, dict or list, default 1
            Prototypes per class: for all, by label, or in the order of the sorted labels.
            A smaller class gives all its objects.
        W_init : array-like of int, optional
            The indices of the first prototypes, in place of neural gas.
        random_state : int or numpy.random.Generator, optional
            Fixes the model.
        backend : {"python", "java"}
            "java" hands the work to the original jar, faults and all.
        timeout : float, optional
            Seconds after which the jar is stopped. The default grows with `D`.
        """
        use_java = _is_java(backend, timeout)
        problem, labels, names = _pose(D, Y)
        shares, start = _size(labels, K_or_W_init, K, W_init)
        if use_java:
            if random_state is not None:
                raise ValueError("The jar cannot be seeded. For a repeatable run, pass W_init.")
            result = java.train(problem, shares, start, timeout)
        else:
            result = search(problem, Recipe(shares), checks.as_generator(random_state), start)
        return result.model(problem, labels.classes, names)

    @staticmethod
    def classify(
        D2: ArrayLike,
        model: MedianRelationalGLVQModel,
        *,
        backend: Backend = "python",
        timeout: float | None = None,
    ) -> Any:
        """Return the label of each object's nearest prototype; the first wins a tie.

        Parameters
        ----------
        D2 : array-like of shape (n, m) or (n, n_prototypes), or one such row
            From new objects to all training objects, or to the prototypes alone. If every
            training object is a prototype, the columns are the training objects.
        model : MedianRelationalGLVQModel
            From `train`.

        Returns
        -------
        ndarray of shape (n,), or one label for one row
        """
        blocks, pick = _read(D2, model)
        if _is_java(backend, timeout):
            return java.classify(blocks, model.prototype_labels, timeout)[pick]
        return predicted_labels(blocks, model.prototype_labels)[pick]

    @staticmethod
    def confidence(
        D2: ArrayLike,
        model: MedianRelationalGLVQModel,
        *,
        backend: Backend = "python",
        timeout: float | None = None,
    ) -> Array:
        """Return each object's label and its confidence, from 0 (a tie) to 1.

        Returns
        -------
        ndarray of shape (n, 2), or (2,) for one row
            Of floats; of objects if a float cannot hold the labels.
        """
        blocks, pick = _read(D2, model)
        known = model.prototype_labels
        if _is_java(backend, timeout):
            labels, values = java.confidence(blocks, known, timeout)
        else:
            labels, values = predicted_labels(blocks, known), confidences(blocks, known)
        exact = known.dtype.kind in "iuf" and known.astype(float).tolist() == known.tolist()
        table = np.empty((len(labels), 2), float if exact else object)
        table[:, 0], table[:, 1] = labels, values
        return np.asarray(table[pick])

    @staticmethod
    def label_security(
        D2: ArrayLike,
        model: MedianRelationalGLVQModel,
        fuzziness: float | Literal["auto"] = FUZZINESS,
        *,
        squared: bool = False,
    ) -> Any:
        """Return each object's fuzzy c-means membership of its predicted class.

        Parameters
        ----------
        fuzziness : float or "auto"
            Above 1. "auto" is the value fitted in training, under which the security is close
            to the probability that the label is right.
        squared : bool
            Whether the dissimilarities are squared distances. "auto" allows for either.
        """
        blocks, pick = _read(D2, model)
        chosen: Any = fuzziness
        if isinstance(fuzziness, str) and fuzziness == "auto" and model.fuzziness is not None:
            chosen, squared = model.fuzziness, False
        values = security.label_security(blocks, model.prototype_labels, chosen, squared=squared)
        return values[pick]

    @staticmethod
    def getClassMemberships(Y: ArrayLike) -> list[Array]:
        """Return the indices of each class's objects, in the order of the sorted labels."""
        labels = checks.encode_labels(Y)
        return [np.flatnonzero(labels.codes == code) for code in range(len(labels.classes))]

    class_memberships = getClassMemberships


def crosscheck(
    D: ArrayLike,
    Y: ArrayLike,
    K: Any = None,
    *,
    W_init: ArrayLike | None = None,
    random_state: Seed = 0,
    timeout: float | None = None,
) -> Comparison:
    """Compare this package with the original jar on one problem. Print the result.

    The parameters are those of `MedianRelationalGLVQ.train`. Both sides start from the same
    prototypes. The jar runs once per move, so this takes many times one Java training run.
    """
    problem, labels, _ = _pose(D, Y)
    shares, start = _size(labels, None, K, W_init)
    if start is None:
        start = first_prototypes(problem, Recipe(shares), checks.as_generator(random_state))
    return compare(problem, start, timeout)


def _pose(D: ArrayLike, Y: ArrayLike) -> tuple[Problem, Labels, Array | None]:
    matrix = checks.as_square(D)
    names = ids.square_ids(D, "D")
    labels = checks.training_labels(ids.aligned(Y, D, names, "Y"), len(matrix))
    return Problem.of(matrix, labels.codes), labels, names


def _size(labels: Labels, either: Any, K: Any, W_init: Any) -> tuple[Array, Array | None]:
    """Return the prototypes per class, and the first prototypes if they are given."""
    if sum(value is not None for value in (either, K, W_init)) > 1:
        raise TypeError("Give K or W_init, once; not both.")
    if either is not None:
        K, W_init = (None, either) if np.ndim(either) else (either, None)
    if W_init is None:
        return checks.as_shares(1 if K is None else K, labels), None
    start = checks.as_start(W_init, labels)
    return np.bincount(labels.codes[start]), start


def _is_java(backend: str, timeout: float | None) -> bool:
    checks.check_choice(backend, ("python", "java"), "backend")
    if timeout is not None and backend != "java":
        raise ValueError('timeout goes with backend="java". The Python search always ends.')
    return backend == "java"


def _read(D2: Any, model: MedianRelationalGLVQModel) -> tuple[Blocks, Any]:
    """Return the prototypes' columns, and the index that gives a result the shape of `D2`."""
    if checks.is_pandas(D2, "Series"):
        return prototype_blocks(D2.to_frame().T, model), 0
    if not checks.is_pandas(D2, "DataFrame"):
        D2 = checks.as_numbers(D2, "D2")
        if D2.ndim == 1:
            return prototype_blocks(D2[None], model), 0
    return prototype_blocks(D2, model), slice(None)
