"""The steps of a fit: pose the problem, settle the size, search, calibrate and hold out."""

from copy import replace
from typing import Any

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.dissimilarity.metric import Metric, Pairs
from mrglvq.dissimilarity.source import Computed
from mrglvq.model.fitted import Model
from mrglvq.runtime.progress import Progress
from mrglvq.runtime.threads import free_core
from mrglvq.search.choice import choose
from mrglvq.search.preparation import prepared
from mrglvq.search.problem import Problem
from mrglvq.search.recipe import Recipe, Result
from mrglvq.search.sampling import Sample, affordable_shape
from mrglvq.security.calibration import Calibration
from mrglvq.training.calibrating import on_held_out
from mrglvq.training.data import TrainingSet, from_matrix, from_objects
from mrglvq.training.posed import Posed, check_direction
from mrglvq.training.roles import roles_of
from mrglvq.training.settings import Settings, check_settings, holds_out, recipe_for
from mrglvq.validation.folds import can_hold_out
from mrglvq.validation.out_of_fold import OutOfFold
from mrglvq.validation.size import Validation

#: A fuzziness is well measured on this many held-out objects.
_ENOUGH = 500


def training_set(
    settings: Settings, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
) -> TrainingSet:
    """Check the settings and the data."""
    check_settings(settings)
    if settings.metric == "precomputed":
        data = from_matrix(X, y, settings.similarity)
    else:
        metric = Metric.of(settings.metric, settings.metric_params)
        data = from_objects(X, y, replace(metric, declared_symmetric=settings.symmetric))
    data = data.weighted(X, sample_weight, settings.class_weight).grouped(X, groups)
    roles = roles_of(settings.pinned, settings.banned, data.ids, data.labels, data.weight)
    return data._replace(roles=roles).with_fitted_metric()


class Fit:
    """One run of training. `model` carries it out."""

    def __init__(self, settings: Settings, data: TrainingSet, progress: Progress) -> None:
        self._settings, self._data, self._progress = settings, data, progress
        self._generator = checks.as_generator(settings.random_state)
        self._record: dict[str, Any] = {}

    def model(self) -> Model:
        """Return the fitted model."""
        settings, data = self._settings, self._data
        recipe = recipe_for(settings, data)
        if data.input.metric is None:
            posed = Posed.of_matrix(data)
            recipe = self._with_size(recipe, posed.problem)
        else:
            posed, recipe = self._sample(data.input.metric, recipe)
        fuzziness = None if isinstance(settings.fuzziness, str) else float(settings.fuzziness)
        start = Calibration(fuzziness, bool(settings.squared))
        # Objects flatter a rule that was weighed on them, or on others of their group.
        is_flattered = recipe.search == "relational" or data.groups is not None
        finish = self._from_folds if is_flattered else self._from_training
        with free_core():
            model = finish(posed, recipe, start)
        record = replace(model.record, **self._record)
        return replace(model, record=record).rejecting(settings.reject)

    def _from_training(self, posed: Posed, recipe: Recipe, start: Calibration) -> Model:
        """Calibrate each model on its own training objects."""
        result, recipe = choose(posed.problem, recipe, self._generator, self._progress.moved)
        model = posed.model(result, start)
        if not holds_out(self._settings):
            return model
        validation = self._validation(posed.problem)
        held = validation.run(recipe, lambda fold: posed.calibration(fold, start))
        return self._with_held_out(model, posed, held, validation.units)

    def _from_folds(self, posed: Posed, recipe: Recipe, start: Calibration) -> Model:
        """Calibrate on held-out objects, from as few folds as hold enough of them."""
        problem, merged = posed.problem, prepared(posed.problem, recipe).weight
        recipe, unfitted = recipe.sized(problem.row_class, merged), replace(start, fuzziness=2.0)
        results: list[Result] = []

        def radii_only(result: Result) -> Calibration:
            results.append(result)
            return posed.calibration(result, unfitted)

        if problem.groups is None and not can_hold_out(problem):
            return self._from_training(posed, recipe, start)
        validation = self._validation(problem)
        counts = np.cumsum([np.count_nonzero(merged[rows]) for rows in validation.folds])
        enough = validation.folds[: np.searchsorted(counts, _ENOUGH) + 1]
        folds = validation.folds if holds_out(self._settings) else enough
        held = validation._replace(folds=folds).run(recipe, radii_only)
        if recipe.search == "relational" and len(enough) == 1 and not recipe.least_size:
            # With this many objects, the prototypes of one fold are as good as any.
            recipe = recipe._replace(start=results[0].prototypes, beta=results[0].beta)
        model = posed.model(
            choose(problem, recipe, self._generator, self._progress.moved)[0], unfitted
        )
        weights = merged, self._data.class_weight
        model = on_held_out(model, held, problem.row_class, *weights, start.fuzziness)
        return self._with_held_out(model, posed, held, validation.units)

    def _validation(self, problem: Problem) -> Validation:
        classes, seed = self._data.labels.classes, int(self._generator.integers(2**63))
        return Validation.of(
            problem, classes, int(self._settings.n_folds), seed, self._progress.moved
        )

    def _with_size(self, recipe: Recipe, problem: Problem) -> Recipe:
        if self._settings.n_prototypes != "auto":
            return recipe
        curve = self._record["size_curve"] = self._validation(problem).size_curve(recipe)
        return recipe._replace(size=curve.choice)

    def _sample(self, metric: Metric, recipe: Recipe) -> tuple[Posed, Recipe]:
        """Compute the matrix, or as much of it as the budget allows."""
        settings, data = self._settings, self._data
        codes, weight = data.labels.codes, data.weight
        sized = recipe.sized(codes, weight)
        budgets = settings.max_evaluations, settings.max_memory
        wanted = int(np.sum(sized.size))
        least = (
            wanted
            if np.any(recipe.size)
            else min(wanted, max(len(data.labels.classes), recipe.least_size))
        )
        shape = affordable_shape(len(codes), wanted, *budgets, least)
        if shape.columns < len(codes):  # A default size leaves the pool a choice.
            sized = sized._replace(
                size=sized.size if least == wanted else max(min(wanted, shape.columns // 2), least)
            )
        source = Computed(Pairs(metric, data.values, data.values), settings.n_jobs)
        sample = Sample(
            source, codes, weight, shape, self._progress.expect(shape.rows * shape.columns)
        )
        recipe = recipe._replace(start=sample.begin(sized, self._generator, data.roles))
        check_direction(sample.problem, data, "X")
        groups = None if data.groups is None else data.groups[sample.positions]
        recipe = self._with_size(recipe, replace(sample.problem, groups=groups))
        if shape.columns < len(codes):
            recipe = sample.grow(
                recipe if np.any(recipe.size) else recipe._replace(size=sized.size),
                self._generator,
                self._progress.moved,
            )
        self._record["n_evaluations"] = source.evaluations
        return Posed(
            data, replace(sample.problem, groups=groups), sample.positions, sample.typical
        ), recipe

    def _with_held_out(self, model: Model, posed: Posed, held: OutOfFold, units: Array) -> Model:
        problem, data = posed.problem, self._data
        weight, typical = data.sample_weight[posed.positions], posed.typical[held.rows]
        verdicts = held.verdicts(data.labels.classes, problem.row_class, weight, units).take(
            typical
        )
        folds = self._record["folds"] = np.full(len(problem.rows), -1)
        folds[held.rows[typical]] = held.fold[typical]
        return replace(model, held_out=verdicts)


def train(settings: Settings, data: TrainingSet) -> Model:
    """Fit a model."""
    with Progress(settings.verbose) as progress:
        return Fit(settings, data, progress).model()
