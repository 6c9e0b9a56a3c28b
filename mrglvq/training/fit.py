"""The steps of a fit: pose the problem, settle the size, search, calibrate and hold out."""

from dataclasses import replace
from typing import Any

import numpy as np

from mrglvq import checks
from mrglvq.dissimilarity.metric import Metric, Pairs
from mrglvq.dissimilarity.source import Computed
from mrglvq.model.fitted import Model
from mrglvq.runtime.progress import Progress
from mrglvq.search.choice import choose
from mrglvq.search.problem import Problem
from mrglvq.search.recipe import Recipe
from mrglvq.search.sampling import Sample, affordable_shape
from mrglvq.security.calibration import Calibration
from mrglvq.training.data import TrainingSet, from_matrix, from_objects
from mrglvq.training.posed import Posed, check_direction
from mrglvq.training.settings import Settings, check_settings, holds_out, recipe_for
from mrglvq.validation.size import Validation


def training_set(settings: Settings, X: Any, y: Any, sample_weight: Any = None) -> TrainingSet:
    """Check the settings and the data."""
    check_settings(settings)
    if settings.metric == "precomputed":
        data = from_matrix(X, y, settings.similarity)
    else:
        data = from_objects(X, y, Metric.of(settings.metric, settings.metric_params))
    return data.weighted(X, sample_weight, settings.class_weight).with_fitted_metric()


class Fit:
    """One run of training. `model` carries it out."""

    def __init__(self, settings: Settings, data: TrainingSet, progress: Progress) -> None:
        self._settings, self._data, self._progress = settings, data, progress
        self._generator = checks.as_generator(settings.random_state)
        self._record: dict[str, Any] = {}

    def model(self) -> Model:
        """Return the fitted model."""
        settings, data = self._settings, self._data
        recipe = recipe_for(settings, data.labels, data.weight)
        if data.input.metric is None:
            posed = Posed.of_matrix(data)
            recipe = self._with_size(recipe, posed.problem)
        else:
            posed, recipe = self._sample(data.input.metric, recipe)
        result, recipe = choose(posed.problem, recipe, self._generator, self._progress.moved)
        fuzziness = None if isinstance(settings.fuzziness, str) else float(settings.fuzziness)
        start = Calibration(fuzziness, bool(settings.squared))
        model = posed.model(result, start)
        if holds_out(settings):
            model = self._with_held_out(model, posed, recipe, start)
        return model.changed(record=replace(model.record, **self._record)).rejecting(
            settings.reject
        )

    def _validation(self, problem: Problem) -> Validation:
        n_folds = int(self._settings.n_folds)
        return Validation.of(problem, n_folds, self._generator, self._progress.moved)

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
        shape = affordable_shape(len(codes), int(np.sum(sized.size)), *budgets)
        source = Computed(Pairs(metric, data.values, data.values), settings.n_jobs)
        sample = Sample(
            source, codes, weight, shape, self._progress.expect(shape.rows * shape.columns)
        )
        recipe = recipe._replace(start=sample.begin(sized, self._generator))
        check_direction(sample.problem, data, "X")
        recipe = self._with_size(recipe, sample.problem)
        if shape.columns < len(codes):
            recipe = sample.grow(recipe.sized(codes, weight), self._generator, self._progress.moved)
        self._record["n_evaluations"] = source.evaluations
        return Posed(data, sample.problem, sample.positions, sample.typical), recipe

    def _with_held_out(
        self, model: Model, posed: Posed, recipe: Recipe, start: Calibration
    ) -> Model:
        problem, data = posed.problem, self._data
        held = self._validation(problem).run(
            recipe, lambda result: posed.calibration(result, start)
        )
        weight, typical = data.sample_weight[posed.positions], posed.typical[held.rows]
        verdicts = held.verdicts(data.labels.classes, problem.row_class, weight).take(typical)
        folds = self._record["folds"] = np.full(len(problem.rows), -1)
        folds[held.rows[typical]] = held.fold[typical]
        return model.changed(held_out=verdicts)


def train(settings: Settings, data: TrainingSet) -> Model:
    """Fit a model."""
    with Progress(settings.verbose) as progress:
        return Fit(settings, data, progress).model()
