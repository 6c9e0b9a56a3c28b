"""The classifier that takes the nearest prototype."""

from typing import Self

from mrglvq.estimators.selecting import SelectingClassifier
from mrglvq.model.java_model import MedianRelationalGLVQModel
from mrglvq.training.settings import MedianSettings


class MRGLVQClassifier(MedianSettings, SelectingClassifier):
    """Classify by the nearest of a few training objects, chosen for accuracy.

    Parameters
    ----------
    n_prototypes : int or "auto", optional
        A total, which the search shares out among the classes. "auto" chooses it by
        cross-validation. The default is three per class, the square root of the number of objects
        (up to 100) or a quarter of them (up to 16), whichever is most.
    prototypes_per_class : int or dict, optional
        Fixed shares, in place of `n_prototypes`. A smaller class gives all its objects.
    metric : str, callable or batch, default "precomputed"
        "precomputed" takes matrices whose rows are objects and whose columns are training
        objects. Otherwise a scipy or scikit-learn name, "kl", a function
        ``metric(object, prototype)`` on any objects, or the result of `mrglvq.batch`.
    metric_params : dict, optional
        Keyword arguments for the metric, such as the ``window`` of "dtw". With any named metric
        between vectors, ``relative=True`` scales each object to sum to 1, and ``absent_zero=True``
        takes a feature that a new table or the model lacks as 0.
    symmetric : bool
        Whether a function gives the same in both directions, so that each pair is computed once.
    pinned, banned : list of int or str, optional
        Positions or ids of objects that are always prototypes, and of those that never are.
    similarity : bool
        Whether the matrices hold similarities. They are subtracted from the largest in training.
    search : {"swap", "em"}
        Any object may take any slot; or the published search of `MedianRelationalGLVQ.train`.
    loss : {"auto", "sigmoid", "likelihood"}
        "auto" is the sigmoid for the swap search and the likelihood for EM.
    beta : float, optional
        The sigmoid's steepness. By default 30, or more where margins are small.
    initial_prototypes : array-like of int, optional
        Indices to start from, in place of neural gas. They set the size too.
    n_init : int
        The number of searches, of which the best is kept.
    class_weight : dict or "balanced", optional
        Multiplies the sample weights.
    fuzziness : float or "auto"
        For memberships. "auto" fits it so that security is close to the chance of being right.
    squared : bool
        Whether the dissimilarities are squared distances. It affects security only.
    reject : Reject, float or dict, optional
        The rule for `rejected`, `predict_or_reject` and `explain`. A number is a threshold.
    hold_out : bool
        Keep cross-validated predictions, so that a target error can be chosen after `fit`.
    n_folds : int
        The number of folds, wherever cross-validation is needed.
    max_evaluations, max_memory : int, optional
        Budgets for a metric, in dissimilarities and in bytes. By default the whole matrix is
        computed for up to 4,000 objects, and a sample of it beyond.
    n_jobs : int, optional
        joblib workers for the metric and for restarts.
    verbose : bool, optional
        Whether long fits show progress. By default they do on a terminal.
    random_state : int or numpy.random.Generator, optional
        Fixes the model.

    Attributes
    ----------
    model_ : MedianRelationalGLVQModel
        The prototypes, as the Java-style front takes them. Its ``likelihoods`` are the
        objective after each move of the last stage.

    See Also
    --------
    mrglvq.estimators.selecting.SelectingClassifier : The other attributes, and `fit`.

    Examples
    --------
    >>> words = ["tree", "free", "three", "band", "sand", "stand"]
    >>> differing = lambda word, prototype: len(set(word) ^ set(prototype))
    >>> clf = MRGLVQClassifier(2, metric=differing, random_state=0).fit(words, [0, 0, 0, 1, 1, 1])
    >>> clf.predict(["hand", "spree"])
    array([1, 0])
    """

    @classmethod
    def from_model(cls, model: MedianRelationalGLVQModel) -> Self:
        """Return a fitted estimator around a model.

        Parameters
        ----------
        model : MedianRelationalGLVQModel
            From the Java-style front, or built by hand.
        """
        if not isinstance(model, MedianRelationalGLVQModel):
            raise TypeError(f"model must be a MedianRelationalGLVQModel, not {model!r}.")
        clf = cls(similarity=model.similarity_maximum is not None, reject=model.reject)
        if (metric := model.input.metric) is not None:
            clf.set_params(metric=metric.measure, metric_params=metric.options)
        clf.model_ = model
        return clf
