"""The classifier that weighs the dissimilarities to all its prototypes."""

from operator import attrgetter
from typing import Any

from mrglvq.checks import Array
from mrglvq.estimators.selecting import SelectingClassifier


class RelationalClassifier(SelectingClassifier):
    """Classify by a weighted sum over a few training objects, chosen for that sum.

    It needs the same dissimilarities per prediction as `MRGLVQClassifier` of the same size, and
    is more accurate. It tunes its own penalty. It is not the published median GLVQ.

    Parameters
    ----------
    n_prototypes : int or "auto", optional
        A total. "auto" chooses it by cross-validation. The default is a quarter of the objects
        (up to 200) or three per class (up to 1,000), whichever is more.
    metric, metric_params, similarity, class_weight, fuzziness, squared, reject, hold_out
        As in `MRGLVQClassifier`.
    symmetric, pinned, banned, n_folds, max_evaluations, max_memory, n_jobs, verbose, random_state
        Likewise.

    See Also
    --------
    mrglvq.estimators.selecting.SelectingClassifier : The attributes, and `fit`.

    Notes
    -----
    In `explain`, the ``margin`` is the logarithm of the rival class's distance over the label's.
    It equals the ``constant`` plus all `contributions`. ``strongest_for`` and
    ``strongest_against`` are the prototypes with the largest and the smallest of these, which are
    ``push_for`` and ``push_against``. In `prototype_summary`, ``speaks_for`` lists the classes
    that nearness to a prototype helps most.

    Examples
    --------
    >>> words = ["tree", "free", "three", "band", "sand", "stand"]
    >>> differing = lambda word, prototype: len(set(word) ^ set(prototype))
    >>> clf = RelationalClassifier(2, metric=differing, random_state=0)
    >>> clf.fit(words, [0, 0, 0, 1, 1, 1]).predict(["hand", "spree"])
    array([1, 0])
    """

    def contributions(self, X: Any) -> Array:
        """Return each prototype's push for each object's label, against the rival class.

        Parameters
        ----------
        X : matrix with n rows, or n objects
            The new objects.

        Returns
        -------
        ndarray of shape (n, n_prototypes)
            A prototype at its usual dissimilarity adds 0. With ``constant`` from `explain`, a
            row adds up to ``margin``.
        """
        return self.fitted_model().answer(self._read(X), attrgetter("contributions"))
