"""The estimators' parameters with their defaults, and the recipe that follows from them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks
from mrglvq.checks import Array, Labels, Seed
from mrglvq.dissimilarity.metric import Batch
from mrglvq.search.recipe import Recipe
from mrglvq.security.rejection import RejectLike, as_rule
from mrglvq.training.data import TrainingSet
from mrglvq.training.roles import with_pins


@dataclass(eq=False, repr=False, kw_only=True)
class SecuritySettings:
    """The parameters of every classifier. `mrglvq.MRGLVQClassifier` describes them."""

    fuzziness: float | str = "auto"
    reject: RejectLike = None
    hold_out: bool = False
    n_folds: int = 5
    random_state: Seed = None


@dataclass(eq=False, repr=False)
class Settings(SecuritySettings):
    """The parameters of `mrglvq.RelationalClassifier`, which the median classifier has too."""

    n_prototypes: int | str | None = None
    _: KW_ONLY
    metric: str | Batch | Callable[..., Any] = "precomputed"
    metric_params: Mapping[str, Any] | None = None
    symmetric: bool = False
    similarity: bool = False
    pinned: Sequence[int | str] | None = None
    banned: Sequence[int | str] | None = None
    class_weight: Mapping[Any, float] | str | None = None
    squared: bool = False
    max_evaluations: int | None = None
    max_memory: int | None = None
    n_jobs: int | None = None
    verbose: bool | None = None


@dataclass(eq=False, repr=False, kw_only=True)
class MedianSettings(Settings):
    """The parameters of `mrglvq.MRGLVQClassifier`."""

    prototypes_per_class: int | Mapping[Any, int] | None = None
    search: str = "swap"
    loss: str = "auto"
    beta: float | None = None
    initial_prototypes: ArrayLike | None = None
    n_init: int = 1


def holds_out(settings: SecuritySettings) -> bool:
    """Say whether the settings call for cross-validation."""
    return (
        settings.reject is not None and as_rule(settings.reject).needs_held_out
    ) or settings.hold_out


def check_settings(settings: Settings) -> None:
    """Check the parameters, each by itself and against the others."""
    checks.check_parameters(vars(settings))
    holds_out(settings)
    if settings.metric != "precomputed" and settings.similarity:
        raise ValueError("similarity goes with a matrix; a metric must be a dissimilarity.")
    for name in ("max_evaluations", "max_memory", "metric_params"):
        if getattr(settings, name) is not None and settings.metric == "precomputed":
            raise ValueError(f"{name} goes with a metric; a matrix is read in place.")


def _total(settings: Settings, n_classes: int | None) -> int:
    """Return the number of prototypes asked for, or 0 if it is yet to be found."""
    if settings.n_prototypes is None or isinstance(settings.n_prototypes, str):
        return 0
    if (total := checks.as_count(settings.n_prototypes, "n_prototypes", 1 if n_classes else 2)) < (
        n_classes or 0
    ):
        raise ValueError(f"n_prototypes is {total}, but each of the {n_classes} classes needs one.")
    return total


def recipe_for(settings: Settings, data: TrainingSet) -> Recipe:
    """Return how to search among these objects."""
    recipe = _recipe(settings, data.labels, data.weight)
    return recipe if data.roles is None else with_pins(recipe, data.roles, data.labels)


def _recipe(settings: Settings, labels: Labels, weight: Array) -> Recipe:
    if not isinstance(settings, MedianSettings):
        return Recipe(_total(settings, None), "relational", "ridge")
    loss = settings.loss
    if loss == "auto":
        loss = "sigmoid" if settings.search == "swap" else "likelihood"
    if settings.search == "em" and loss == "sigmoid":
        raise ValueError('search="em" is for the likelihood only; the sigmoid needs "swap".')
    if settings.beta is not None and loss != "sigmoid":
        raise ValueError("beta is the steepness of the sigmoid loss; the likelihood has none.")
    start = None
    if settings.initial_prototypes is not None:
        start = checks.as_start(settings.initial_prototypes, labels, "initial_prototypes")
        if not weight[start].all():
            raise ValueError(f"Initial prototype {start[weight[start].argmin()]} has weight 0.")
    beta = None if settings.beta is None else float(settings.beta)
    size = _size(settings, labels, start)
    return Recipe(size, settings.search, loss, beta, start, int(settings.n_init), settings.n_jobs)


def _size(settings: MedianSettings, labels: Labels, start: Array | None) -> int | Array:
    name, size = "n_prototypes", np.array(_total(settings, len(labels.classes)))
    if settings.prototypes_per_class is not None:
        if settings.n_prototypes is not None:
            raise ValueError("Give n_prototypes or prototypes_per_class, not both.")
        name = "prototypes_per_class"
        size = checks.as_shares(settings.prototypes_per_class, labels, name)
    if start is not None:
        actual = np.bincount(labels.codes[start]) if size.ndim else np.array(len(start))
        if getattr(settings, name) is not None and not np.array_equal(actual, size):
            raise ValueError(
                f"initial_prototypes do not match {name}={getattr(settings, name)!r}; "
                "leave that out."
            )
        size = actual
    return size if size.ndim else int(size)
