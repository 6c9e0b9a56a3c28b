"""A search problem together with the data behind it, and the model of its result."""

from copy import replace
from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.dissimilarity import direction
from mrglvq.dissimilarity.objects import take
from mrglvq.model.fitted import Model
from mrglvq.model.java_model import with_java_getters
from mrglvq.model.parts import Prototypes
from mrglvq.runtime.threads import row_blocks
from mrglvq.search.problem import Problem
from mrglvq.search.recipe import Result
from mrglvq.security.calibration import Calibration
from mrglvq.security.decision import Decision
from mrglvq.security.fitting import Examples
from mrglvq.training import calibrating
from mrglvq.training.data import TrainingSet


def check_direction(problem: Problem, data: TrainingSet, name: str) -> None:
    """Refuse entries that grow with closeness, unless the user has said which way they run."""
    if data.is_converted:
        return
    classes = np.where(problem.weight > 0, problem.row_class, -1)
    if direction.diagonal_stands_out(problem.matrix, problem.column_row):
        sign = "it is larger from an object to itself than to others"
    elif direction.labels_follow_largest(problem.matrix, classes, problem.column_row):
        sign = "objects share their label with their largest entries, not with their smallest"
    else:
        return
    if data.input.metric is not None:
        raise ValueError(
            f"The metric looks like a similarity: {sign}. Return a dissimilarity, such as 1 minus "
            "the similarity."
        )
    raise ValueError(
        f"{name} looks like a similarity matrix: {sign}. Convert it with "
        "mrglvq.to_dissimilarity(S)."
    )


def _outcome(result: Result, problem: Problem, rows: Array) -> Decision:
    """Return the decision on many rows, with only its winners and classes kept."""
    parts = (
        result.rule.decide(problem.entries(rows[part], result.prototypes), result.codes)
        for part in row_blocks(len(rows), len(result.prototypes), 1 << 18)
    )
    outcome = Decision(np.empty((len(rows), 0)), result.codes)
    outcome.winner, outcome.code = np.hstack([(part.winner, part.code) for part in parts])
    return outcome


class Posed(NamedTuple):
    """A problem whose rows are the objects at `positions`. The `typical` ones stand for all."""

    data: TrainingSet
    problem: Problem
    positions: Array
    typical: Array

    @classmethod
    def of_matrix(cls, data: TrainingSet, name: str = "X") -> Posed:
        """Pose the problem on a matrix, in place."""
        problem = Problem.of(data.values, data.labels.codes, data.weight, name=name)
        check_direction(problem, data, name)
        return cls(
            data,
            replace(problem, groups=data.groups, roles=data.roles),
            problem.rows,
            problem.weight > 0,
        )

    def calibration(self, result: Result, start: Calibration) -> Calibration:
        """Calibrate a result on the objects that chose it."""
        problem, prototypes, scale = result.problem, result.prototypes, self.problem.extent.scale
        lowest = self.problem.self_distance[prototypes].min() / scale

        def decide(rows: Array) -> Decision:
            return result.rule.decide(problem.columns(prototypes, rows) / scale, result.codes)

        start = replace(start, origin=float(lowest))
        weights = problem.weight, self.data.class_weight
        return calibrating.calibrate(start, decide, problem.row_class, *weights, len(prototypes))

    def model(self, result: Result, start: Calibration) -> Model:
        """Build the calibrated model of a result."""
        data, problem, chosen = self.data, self.problem, result.prototypes
        indices, rows = self.positions[problem.column_row[chosen]], np.flatnonzero(self.typical)
        decision = _outcome(result, problem, rows)
        calibrating.check_skill(
            Examples(decision, problem.row_class[rows], data.weight[self.positions[rows]])
        )
        ids = None if data.ids is None else data.ids[indices]
        prototypes, takes = Prototypes(data.labels.classes, result.codes, indices, ids), data.input
        if takes.metric is not None:
            probes = problem.matrix[problem.column_row[chosen], np.roll(chosen, -1)]
            takes = replace(takes, probes=probes)
            prototypes = replace(prototypes, objects=take(data.values, indices))
        record = calibrating.cells(decision, problem.row_class[rows], result.history)
        calibration = self.calibration(result, start)
        return with_java_getters(Model(prototypes, result.rule, takes, calibration, record=record))
