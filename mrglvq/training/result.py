"""What a search returns, and the model that is made from it."""

from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.model import MedianRelationalGLVQModel
from mrglvq.security.calibration import Calibration, calibrate
from mrglvq.training.problem import Problem
from mrglvq.training.state import State


class Result(NamedTuple):
    """The chosen columns, and the objective at the start and after each move under `beta`."""

    prototypes: Array
    history: list[float]
    beta: float

    def objective(self, problem: Problem, beta: float) -> float:
        """Return the objective of these prototypes under `beta`."""
        return State(problem, self.prototypes, beta).objective

    def calibration(self, problem: Problem) -> Calibration:
        """Fit the fuzziness and the radii on the objects of `problem`."""
        fuzziness, radii = calibrate(
            lambda rows: problem.columns(self.prototypes, rows),
            problem.column_class[self.prototypes], problem.row_class, problem.weight,
        )  # fmt: skip
        return Calibration(fuzziness, None if radii is None else radii / problem.extent.scale)

    def model(
        self,
        problem: Problem,
        classes: Array,
        ids: Array | None = None,
        objects: tuple[Array, int] | None = None,
    ) -> MedianRelationalGLVQModel:
        """Build the model. For a sample, `objects` gives its rows' positions and the total."""
        positions, n_objects = objects or (problem.rows, len(problem.rows))
        indices = positions[problem.column_row[self.prototypes]]
        return MedianRelationalGLVQModel(
            indices,
            classes[problem.column_class[self.prototypes]],
            np.array(self.history),
            n_objects,
            None if ids is None else ids[indices],
            *self.calibration(problem),
        )
