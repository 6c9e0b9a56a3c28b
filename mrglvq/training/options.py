"""From the estimator's parameters to a plan, and from the plan to prototypes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array, Labels
from mrglvq.training import fitting
from mrglvq.training.problem import Problem
from mrglvq.training.result import Result
from mrglvq.training.sampling import Sample
from mrglvq.training.search import Recipe, Tick


def weights(labels: Labels, sample_weight: Any, class_weight: Any) -> Array:
    """Return each object's sample weight times its class's weight."""
    classes, n_objects = labels.classes.tolist(), len(labels.codes)
    weight = np.ones(n_objects)
    if sample_weight is not None:
        weight = checks.as_weights(sample_weight, n_objects, "sample_weight")
    totals = np.bincount(labels.codes, weight)
    if isinstance(class_weight, Mapping):
        # As in scikit-learn, a label that a fold happens to lack is fine if all others are named.
        unknown = [label for label in class_weight if label not in classes]
        if unknown and not all(label in class_weight for label in classes):
            raise ValueError(f"class_weight names {unknown[0]!r}, which is not among the labels.")
        factors = [class_weight.get(label, 1) for label in classes]
        weight = weight * checks.as_weights(factors, len(classes), "class_weight")[labels.codes]
    elif class_weight is not None:
        checks.check_choice(class_weight, ("balanced",), "class_weight, unless it is a dict,")
        weight = weight / np.where(totals > 0, totals, 1)[labels.codes]
    if not (totals := np.bincount(labels.codes, weight)).all():
        raise ValueError(
            f"All objects of class {classes[totals.argmin()]!r} have weight zero. "
            "Leave the class out, or give it some weight."
        )
    return weight


class Fit(NamedTuple):
    """A finished search, with the problem as it was posed and as it was `searched`.

    The rows are the objects at `positions`, and the `typical` ones stand for all objects.
    """

    problem: Problem
    searched: Problem
    positions: Array
    typical: Array
    recipe: Recipe
    result: Result
    curve: fitting.SizeCurve | None


class Plan(NamedTuple):
    """The estimator's checked parameters. A recipe of size 0 has its size still to be found."""

    recipe: Recipe
    n_classes: int
    auto_size: bool
    start: Array | None
    restarts: int
    n_folds: int
    n_jobs: int | None

    @classmethod
    def from_parameters(cls, given: Mapping[str, Any], labels: Labels, weight: Array) -> "Plan":
        """Check the parameters, each by itself and against the others."""
        for name in ("max_evaluations", "max_memory", "metric_params"):
            if given[name] is not None and given["metric"] == "precomputed":
                raise ValueError(
                    f"{name} goes with a metric; a precomputed matrix is read in place."
                )
        start = given["initial_prototypes"]
        if start is not None:
            start = checks.as_start(start, labels, "initial_prototypes")
            if not weight[start].all():
                raise ValueError(
                    f"Initial prototype {start[weight[start].argmin()]} has weight zero."
                )
        auto_size = isinstance(given["n_prototypes"], str)
        return cls(
            Recipe(_size(given, labels, start), *_objective(given)),
            len(labels.classes),
            auto_size,
            start,
            checks.as_count(given["n_init"], "n_init"),
            checks.as_count(given["n_folds"], "n_folds", least=2),
            given["n_jobs"],
        )

    def recipe_for(self, weight: Array) -> Recipe:
        """Return the recipe. If it has no size, the default for objects of these weights."""
        if np.any(self.recipe.size):
            return self.recipe
        n_objects = int(np.count_nonzero(weight))
        return self.recipe._replace(size=fitting.default_size(n_objects, self.n_classes))

    def carry_out(
        self, source: Problem | Sample, generator: np.random.Generator, tick: Tick
    ) -> Fit:
        """Settle the size, complete the sample if there is one, and search."""
        problem = source.problem if isinstance(source, Sample) else source
        plan, positions, start, curve = self, problem.rows, self.start, None
        typical = source.typical if isinstance(source, Sample) else problem.weight > 0
        if self.auto_size:
            seed = int(generator.integers(2**63))
            curve = fitting.size_curve(problem, self.recipe, self.n_folds, seed, tick)
            plan = self._replace(recipe=self.recipe._replace(size=curve.choice))
        if isinstance(source, Sample):
            if not source.is_whole:
                plan = plan._replace(recipe=plan.recipe_for(source.all_weights))
                source.grow(plan.recipe, generator, tick)
            problem, positions, start = source.problem, source.positions, source.start
        searched = fitting.prepared(problem, plan.recipe, start)
        recipe = plan.recipe_for(searched.weight)
        result = fitting.best_of(
            searched, recipe, generator, start, self.restarts, self.n_jobs, tick
        )
        return Fit(problem, searched, positions, typical, recipe, result, curve)


def _objective(given: Mapping[str, Any]) -> tuple[str, str, float | None]:
    search, loss, beta = given["search"], given["loss"], given["beta"]
    checks.check_choice(search, ("swap", "em"), "search")
    checks.check_choice(loss, ("auto", "sigmoid", "likelihood"), "loss")
    if loss == "auto":
        loss = "sigmoid" if search == "swap" else "likelihood"
    if search == "em" and loss == "sigmoid":
        raise ValueError(
            'search="em" is defined for the likelihood only; the sigmoid needs "swap".'
        )
    if beta is not None and loss != "sigmoid":
        raise ValueError("beta is the steepness of the sigmoid loss; the likelihood has none.")
    return search, loss, None if beta is None else checks.as_real(beta, "beta", above=0)


def _size(given: Mapping[str, Any], labels: Labels, start: Array | None) -> int | Array:
    total, shares = given["n_prototypes"], given["prototypes_per_class"]
    n_classes = len(labels.classes)
    size: int | Array = 0 if start is None else len(start)
    if total is not None and shares is not None:
        raise ValueError("Give n_prototypes or prototypes_per_class, not both.")
    if shares is not None:
        size = checks.as_shares(shares, labels, "prototypes_per_class")
    elif isinstance(total, str):
        checks.check_choice(total, ("auto",), "n_prototypes, unless it is a number,")
        size = 0
    elif total is not None:
        size = checks.as_count(total, "n_prototypes")
        if size < n_classes:
            raise ValueError(
                f"n_prototypes is {size}, but each of the {n_classes} classes needs one."
            )
    if start is not None:
        actual = len(start) if isinstance(size, int) else np.bincount(labels.codes[start])
        if not np.array_equal(actual, size):
            name = "n_prototypes" if shares is None else "prototypes_per_class"
            raise ValueError(
                f"initial_prototypes do not match {name}={given[name]!r}; leave that out."
            )
    return size
