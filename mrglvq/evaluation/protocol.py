"""Running every method on the same folds."""

from collections.abc import Callable
from copy import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import metrics

from mrglvq import checks, security
from mrglvq.checks import Array
from mrglvq.estimators.base import PrototypeClassifier
from mrglvq.estimators.selecting import SelectingClassifier
from mrglvq.evaluation import baselines
from mrglvq.evaluation.contenders import Study, contenders
from mrglvq.evaluation.result import Evaluation
from mrglvq.evaluation.scores import Scores, score
from mrglvq.evaluation.splits import Split, splits
from mrglvq.model.fitted import Model
from mrglvq.runtime.threads import free_core
from mrglvq.security import Report, Thresholds, Verdicts
from mrglvq.security.calibration import Calibration
from mrglvq.security.decision import Decision
from mrglvq.training.fit import training_set
from mrglvq.validation.out_of_fold import OutOfFold

#: Takes training and test rows. Returns its decision, and its model or its dissimilarities' number.
type _Method = Callable[[Array, Array], tuple[Any, Any]]


def evaluate(
    clf: PrototypeClassifier,
    X: Any,
    y: Any,
    groups: Any = None,
    cv: Any = 5,
    repeats: int = 1,
    *,
    labelled: Any = None,
) -> Evaluation:
    """Cross-validate a classifier beside our other method, 1-NN, an SVM and the majority class.

    Copies of an object share a fold. Whatever the classifier tunes, thresholds included, it tunes
    again inside each fold.

    Parameters
    ----------
    clf : classifier
        Any of this package's, fitted or not. It is left unchanged, and its `random_state` also
        fixes the folds.
    X : array-like of shape (m, m), or m objects
        As for ``clf.fit``. A metric is computed once, unless the matrix exceeds the budget.
    y : array-like of shape (m,)
        The labels.
    groups : array-like of shape (m,), optional
        The subject of each object. A group is held out whole, and intervals are by group.
    cv : int, splitter or list of splits
        The number of stratified folds, or as in scikit-learn.
    repeats : int
        How often a number of folds is dealt anew.
    labelled : array-like of bool, of shape (m,), optional
        The objects to use. The others keep their positions, and their labels are ignored.

    Returns
    -------
    Evaluation
        Print it.
    """
    ours = contenders(clf)
    settings = next(one for one in ours.values() if isinstance(one, SelectingClassifier))
    study = Study.of(settings, training_set(settings, X, y, labelled, groups))
    folds = splits(
        study.deck, cv, repeats, checks.as_generator(ours[next(iter(ours))].random_state)
    )
    methods: dict[str, _Method] = {name: partial(study.run, one) for name, one in ours.items()}
    others, notes = _baselines(study)
    with free_core():
        runs = {name: _Run(study, folds, method) for name, method in (methods | others).items()}
    return _result(study, folds, runs, notes)


def _baselines(study: Study) -> tuple[dict[str, _Method], list[str]]:
    labels, methods, notes = study.data.labels, {}, []
    if study.as_matrix is None:
        notes.append("1-NN and the SVM are left out: they need the whole matrix.")
    else:
        on_matrix = baselines.OnMatrix(study.as_matrix.values, study.deck)
        methods["1-NN"] = on_matrix.neighbour
        if (
            len(labels.codes) <= baselines.SVM_OBJECTS
            and len(labels.classes) <= baselines.SVM_CLASSES
        ):
            methods["SVM"] = on_matrix.svm
        else:
            notes.append(
                f"The SVM is left out: tuning it is slow beyond {baselines.SVM_OBJECTS:,} objects "
                f"or {baselines.SVM_CLASSES} classes."
            )
    return {**methods, "majority": partial(baselines.majority, labels.codes)}, notes


class _Run:
    """One method on all folds."""

    def __init__(self, study: Study, folds: list[Split], method: _Method) -> None:
        self.models: list[Model] = []
        trains, costs = (fold.train for fold in folds), []

        def learner(test: Array) -> tuple[Decision, Calibration]:
            first, second = method(next(trains), test)
            if isinstance(first, Decision):
                costs.append(second)
                return first, Calibration()
            self.models.append(first)
            costs.append(first.n_prototypes)
            return second, first.calibration

        self.held = OutOfFold([fold.test for fold in folds], learner)
        self.chances = self.held.gather(lambda decision, known: known.chances(decision))
        self.truth, self.units = (
            a[self.held.rows] for a in (study.data.labels.codes, study.deck.units())
        )
        self.scores: Scores = score(
            self.truth, self.held.code, self.chances, self.units, float(np.mean(costs))
        )


def _report(run: _Run, verdicts: Verdicts, classes: Array) -> tuple[Report, Array]:
    """Return the report on each fold's own thresholds, and which predictions they reject."""
    rejected, rules = np.empty(len(run.truth), bool), [model.thresholds for model in run.models]
    for fold, thresholds in enumerate(rules):
        rejected[run.held.fold == fold] = thresholds.rejects(verdicts.take(run.held.fold == fold))
    levels: Any = [rule.security for rule in rules]
    if isinstance(levels[0], dict):
        middle: Any = {c: float(np.median([level[c] for level in levels])) for c in levels[0]}
    else:
        middle = float(np.median(levels))
    far = float(np.median([rule.typicality for rule in rules]))
    shown = Thresholds(middle, far, any(rule.reached for rule in rules))
    by_class = replace(verdicts, winner=run.held.code)
    return security.report(by_class, classes, shown, rejected=rejected), rejected


def _result(
    study: Study, folds: list[Split], runs: dict[str, _Run], notes: list[str]
) -> Evaluation:
    data, run = study.data, next(iter(runs.values()))
    (classes, codes), held = data.labels, run.held
    verdicts = held.verdicts(classes, codes, data.sample_weight, study.deck.units())
    report, rejected = _report(run, verdicts, classes)
    every = {"y_true": run.truth, "y_pred": held.code, "labels": np.arange(len(classes))}
    precision = metrics.precision_score(**every, average=None, zero_division=np.nan)
    recall = metrics.recall_score(**every, average=None, zero_division=np.nan)
    repeat, fold = np.array([split[:2] for split in folds])[held.fold].T
    predictions = {"id": held.rows if data.ids is None else data.ids[held.rows], "repeat": repeat}
    predictions |= {"fold": fold, "true_label": classes[run.truth], "label": verdicts.label}
    return Evaluation(
        n_folds=int(fold.max() + 1),
        repeats=int(repeat.max() + 1),
        n_groups=None if data.groups is None else len(set(run.units.tolist())),
        n_prototypes=round(run.scores.dissimilarities),
        accuracy=run.scores.accuracy.value,
        balanced_accuracy=run.scores.balanced_accuracy.value,
        roc_auc=run.scores.roc_auc.value,
        nearest_neighbour_accuracy=runs["1-NN"].scores.accuracy.value if "1-NN" in runs else None,
        majority_accuracy=runs["majority"].scores.accuracy.value,
        methods={name: one.scores for name, one in runs.items()},
        classes=classes,
        recall=recall,
        precision=precision,
        confusion_matrix=metrics.confusion_matrix(**every),
        report=report,
        notes=notes,
        predictions=predictions | {"security": verdicts.security, "rejected": rejected},
        chances=run.chances,
    )
