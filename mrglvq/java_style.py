"""The published method, under the names of the Java library."""

from copy import replace
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks
from mrglvq.checks import Array, Labels, Seed
from mrglvq.dissimilarity.frames import Frame, as_frame
from mrglvq.dissimilarity.source import Dissimilarities
from mrglvq.model.fitted import Model
from mrglvq.model.java_model import MedianRelationalGLVQModel
from mrglvq.model.reading import Caller
from mrglvq.model.rules import NearestRule
from mrglvq.security.calibration import FUZZINESS, Calibration, as_fuzziness

if TYPE_CHECKING:
    from mrglvq.jvm.comparison import Comparison
    from mrglvq.search.recipe import Recipe
    from mrglvq.training.posed import Posed

# Training and the jar are imported on use, so that predicting does not wait for numba.
type Backend = Literal["python", "java"]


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
        D: Any,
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

        Returns
        -------
        MedianRelationalGLVQModel
        """
        from mrglvq.search.stages import search

        use_java = _is_java(backend, timeout)
        posed, recipe = _pose(D, Y, K_or_W_init, K, W_init)
        if use_java:
            from mrglvq.jvm import backend as java

            if random_state is not None:
                raise ValueError("The jar cannot be seeded. For a repeatable run, pass W_init.")
            result = java.train(posed.problem, recipe, timeout)
        else:
            result = search(posed.problem, recipe, checks.as_generator(random_state))
        return cast(MedianRelationalGLVQModel, posed.model(result, Calibration()))

    @staticmethod
    def classify(
        D2: Any, model: Model, *, backend: Backend = "python", timeout: float | None = None
    ) -> Any:
        """Return the label of each object's nearest prototype; the first wins a tie.

        Parameters
        ----------
        D2 : array-like of shape (n, m) or (n, n_prototypes), or one such row
            From new objects to all training objects, or to the prototypes alone. If every
            training object is a prototype, the columns are the training objects.
        model : MedianRelationalGLVQModel
            From `train`, or an estimator's ``model_``. One that was trained on objects under a
            named metric takes such objects as `D2`; ``model.precomputed()`` takes a matrix.
        backend, timeout
            As in `train`.

        Returns
        -------
        ndarray of shape (n,), or one label for one row
        """
        source, pick = _read(D2, model)
        if _is_java(backend, timeout):
            return _ask_the_jar("classify", source, model, timeout)[0][pick]
        return model.labels(source)[pick]

    @staticmethod
    def confidence(
        D2: Any, model: Model, *, backend: Backend = "python", timeout: float | None = None
    ) -> Array:
        """Return each object's label and its confidence, from 0 (a tie) to 1.

        Parameters
        ----------
        D2, model, backend, timeout
            As in `classify`.

        Returns
        -------
        ndarray of shape (n, 2), or (2,) for one row
            Of floats; of objects if a float cannot hold the labels.
        """
        (source, pick), known = _read(D2, model), model.prototypes.classes

        def both(block: Array) -> tuple[Array, Array]:
            decision = model.decide(block)
            return known[decision.code], decision.confidence

        if _is_java(backend, timeout):
            labels, values = _ask_the_jar("confidence", source, model, timeout)
        else:
            labels, values = source.map(both)
        exact = known.dtype.kind in "iuf" and known.astype(float).tolist() == known.tolist()
        table = np.empty((len(labels), 2), float if exact else object)
        table[:, 0], table[:, 1] = labels, values
        return np.asarray(table[pick])

    @staticmethod
    def label_security(
        D2: Any,
        model: Model,
        fuzziness: float | Literal["auto"] = FUZZINESS,
        *,
        squared: bool = False,
    ) -> Any:
        """Return each object's fuzzy c-means membership of its predicted class.

        Parameters
        ----------
        D2, model
            As in `classify`.
        fuzziness : float or "auto"
            Above 1. "auto" is the value fitted in training, under which the security is close
            to the probability that the label is right.
        squared : bool
            Whether the dissimilarities are squared distances. "auto" allows for either.

        Returns
        -------
        ndarray of shape (n,), or one number for one row
        """
        (source, pick), calibration = _read(D2, model), model.calibration
        if not (isinstance(fuzziness, str) and fuzziness == "auto" and model.fuzziness):
            chosen = as_fuzziness(cast(float, fuzziness))
            calibration = replace(calibration, fuzziness=chosen, squared=squared, ceiling=None)
        return model.answer(source, calibration.security)[pick]

    @staticmethod
    def getClassMemberships(Y: ArrayLike) -> list[Array]:
        """Return the indices of each class's objects, in the order of the sorted labels.

        Parameters
        ----------
        Y : array-like of shape (m,)
            Labels.
        """
        labels = checks.encode_labels(Y)
        return [np.flatnonzero(labels.codes == code) for code in range(len(labels.classes))]

    class_memberships = getClassMemberships


def crosscheck(
    D: Any,
    Y: ArrayLike,
    K: Any = None,
    *,
    W_init: ArrayLike | None = None,
    random_state: Seed = 0,
    timeout: float | None = None,
) -> "Comparison":  # noqa: UP037
    """Compare this package with the original jar on one problem.

    Both sides start from the same prototypes. The jar runs once per move, so this takes many
    times one Java training run.

    Parameters
    ----------
    D, Y, K, W_init, random_state, timeout
        As in `MedianRelationalGLVQ.train`.

    Returns
    -------
    Comparison
        Print it.
    """
    from mrglvq.jvm.comparison import compare
    from mrglvq.search.stages import first_prototypes

    posed, recipe = _pose(D, Y, None, K, W_init)
    start = first_prototypes(posed.problem, recipe, checks.as_generator(random_state))
    return compare(posed.problem, start, timeout)


def _pose(D: Any, Y: Any, either: Any, K: Any, W_init: Any) -> tuple[Posed, Recipe]:
    from mrglvq.search.recipe import Recipe
    from mrglvq.training.data import from_matrix
    from mrglvq.training.posed import Posed

    posed = Posed.of_matrix(from_matrix(D, Y, names="DY"), "D")
    shares, start = _size(posed.data.labels, either, K, W_init)
    return posed, Recipe(shares, start=start)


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


def _ask_the_jar(
    method: str, source: Dissimilarities, model: Model, timeout: float | None
) -> tuple[Array, Array]:
    from mrglvq.jvm import backend as java

    if not isinstance(model.rule, NearestRule):
        raise ValueError(
            "The jar only takes the nearest prototype, and this model weighs them all."
        )
    codes, values = java.predict(method, source.apply(np.asarray), model.prototypes.codes, timeout)
    return model.prototypes.classes[codes], values


def _read(D2: Any, model: Model) -> tuple[Dissimilarities, Any]:
    """Return the prototypes' columns, and the index that gives a result the shape of `D2`."""
    if not isinstance(model, Model):
        raise TypeError(
            f"model must be a MedianRelationalGLVQModel, not {type(model).__name__}. "
            "A fitted estimator has one in its model_."
        )
    if (metric := model.input.metric) is not None and not metric.is_named:
        raise ValueError(
            "The model was trained on objects, under a function. Give objects to its estimator; "
            "for a matrix of dissimilarities, pass model.precomputed()."
        )
    if metric is not None and not metric.takes_vectors:
        return model.read(D2, Caller("D2")), slice(None)
    values, rows, _ = as_frame(D2)
    if (numbers := checks.as_numbers(values, "D2")).ndim == 1:
        return model.read(Frame(numbers[None], None, rows), Caller("D2")), 0
    return model.read(numbers if values is D2 else D2, Caller("D2")), slice(None)
