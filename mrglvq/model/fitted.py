"""The one fitted model behind every front."""

from collections.abc import Callable
from copy import copy, replace
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from mrglvq.checks import Array
from mrglvq.dissimilarity.source import Dissimilarities
from mrglvq.model import reading
from mrglvq.model.parts import Input, Prototypes, Record
from mrglvq.model.reading import Caller
from mrglvq.model.rules import NearestRule, RelationalRule, Rule
from mrglvq.security.calibration import Calibration, is_negative
from mrglvq.security.decision import Decision
from mrglvq.security.rejection import THRESHOLD, Reject, RejectLike, Thresholds, as_rule
from mrglvq.security.sets import least_chances
from mrglvq.security.verdicts import Verdicts, assess


def _frozen(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Prototypes, a rule, a calibration, and what the model takes. It cannot be changed.

    `read` checks new input, and the other methods answer from what it returns.

    Attributes
    ----------
    held_out : Verdicts or None
        On objects that did not choose the prototypes. Thresholds come from them.
    reject, thresholds : Reject or None, and Thresholds
        The model's own rule for abstaining, and the thresholds that follow from it.
    """

    prototypes: Prototypes
    rule: Rule = field(default_factory=NearestRule)
    input: Input = field(default_factory=Input)
    calibration: Calibration = field(default_factory=Calibration)
    held_out: Verdicts | None = None
    reject: Reject | None = None
    thresholds: Thresholds = field(default_factory=lambda: Thresholds(THRESHOLD))
    record: Record = field(default_factory=Record)

    def __replace__(self, **parts: Any) -> Self:
        """Serve `copy.replace` without the constructor, which the Java-style model changes."""
        model = copy(self)
        vars(model).update(parts)
        return model

    def precomputed(self) -> Model:
        """Return the same model for a matrix of dissimilarities, in place of objects."""
        if self.prototypes.indices is None:
            raise ValueError("The prototypes are free vectors, so the model takes no matrix.")
        return replace(
            self,
            input=Input(self.n_objects, self.similarity_maximum),
            prototypes=replace(self.prototypes, objects=None),
        )

    def rejecting(self, reject: RejectLike) -> Model:
        """Return the model with `reject` as its own rule."""
        rule = None if reject is None else as_rule(reject)
        return replace(
            self, reject=rule, thresholds=self.thresholds_for(THRESHOLD if rule is None else rule)
        )

    def thresholds_for(self, reject: RejectLike) -> Thresholds:
        """Return the thresholds of `reject`, or with None, those of the model's own rule."""
        if reject is None:
            return self.thresholds
        return as_rule(reject).thresholds(self.held_out, self.prototypes.classes)

    def read(self, X: Any, caller: Caller | None = None) -> Dissimilarities:
        """Check a matrix or objects, and return their dissimilarities to the prototypes."""
        return reading.read(X, self.input, self.prototypes, caller or Caller())

    def decide(self, distances: Array) -> Decision:
        """Apply the rule to a block with a column per prototype."""
        return self.rule.decide(distances, self.prototypes.codes)

    def answer(self, source: Dissimilarities, question: Callable[[Decision], Array]) -> Array:
        """Put a `question`, such as ``calibration.security``, to the decision on every object."""
        return source.apply(lambda block: question(self.decide(block)))

    def labels(self, source: Dissimilarities) -> Array:
        """Return each object's predicted label."""
        return self.answer(source, lambda decision: self.prototypes.classes[decision.code])

    def verdicts(self, source: Dissimilarities) -> Verdicts:
        """Return each object's label, nearest prototype, security and typicality."""
        classes = self.prototypes.classes
        return Verdicts.of(source.map(lambda d: assess(self.decide(d), self.calibration, classes)))

    def sets(self, source: Dissimilarities, error: float, per_class: bool = False) -> Array:
        """Return, with a column per class, the labels that cannot be ruled out."""
        least = least_chances(self.held_out, self.prototypes.classes, error, per_class)
        return self.answer(source, lambda decision: self.calibration.chances(decision) >= least)

    def explain(self, source: Dissimilarities, reject: RejectLike = None) -> dict[str, Array]:
        """Return the columns of a table of why each object gets its label."""
        is_ruled = reject is not None or self.reject is not None
        names = list(self.decide(np.empty((0, self.n_prototypes))).explanation())

        def describe(block: Array) -> tuple[Array, ...]:
            decision = self.decide(block)
            return *decision.explanation().values(), *self._assess(decision, is_ruled)

        columns = source.map(describe)
        verdicts = Verdicts.of(columns[len(names) :])
        table = {name: getattr(verdicts, name) for name in ("label", "security", "typicality")}
        for name, column in zip(names, columns, strict=False):
            if name == "rival_label":
                table[name] = self.prototypes.classes[column]
            else:
                table |= self._named(name, column) if column.dtype.kind == "i" else {name: column}
        if is_ruled:
            reasons = self.thresholds_for(reject).reasons(verdicts)
            table |= {"rejected": reasons != "", "reason": reasons}
        return table

    def _assess(self, decision: Decision, insist: bool) -> tuple[Array, ...]:
        """Like `assess`, with NaN for a row that is negative to a model that knows no origin."""
        classes = self.prototypes.classes
        if insist or self.calibration.origin is not None:
            return assess(decision, self.calibration, classes)
        fields = assess(decision, replace(self.calibration, origin=0.0), classes)
        for figures in fields[2:4]:
            figures[is_negative(decision.distances)] = np.nan
        return fields

    def _named(self, name: str, slots: Array) -> dict[str, Array]:
        """Return the columns that identify the prototypes in these `slots`."""
        indices, ids = self.prototypes.indices, self.prototypes.ids
        columns = {name: slots if indices is None else indices[slots]}
        return columns if ids is None else columns | {f"{name}_id": ids[slots]}

    def summary(self) -> dict[str, Array]:
        """Return the columns of a table of the prototypes."""
        sizes, purities = self.record.cell_sizes, self.record.cell_purities
        table = self._named("prototype", np.arange(self.n_prototypes)) | {
            "label": self.prototype_labels,
            "cell_size": np.zeros(self.n_prototypes, int) if sizes is None else sizes,
            "purity": np.full(self.n_prototypes, np.nan) if purities is None else purities,
        }
        if isinstance(self.rule, RelationalRule):
            lists = (self.prototypes.classes[codes].tolist() for codes in self.rule.speaks_for())
            table["speaks_for"] = np.fromiter(lists, object)
        return table

    @property
    def n_prototypes(self) -> int:
        """The number of prototypes."""
        return len(self.prototypes.codes)

    @property
    def prototype_indices(self) -> Array:
        """The prototypes' positions among the training objects. Free vectors have none."""
        indices = self.prototypes.indices
        return _frozen(np.empty(0, np.intp) if indices is None else indices)

    @property
    def prototype_labels(self) -> Array:
        """Their labels."""
        return _frozen(self.prototypes.classes[self.prototypes.codes])

    @property
    def prototype_ids(self) -> Array | None:
        """Their ids, if the training objects had any."""
        return None if self.prototypes.ids is None else _frozen(self.prototypes.ids)

    @property
    def likelihoods(self) -> Array:
        """The objective at the start of the last stage of training, and after each move."""
        return _frozen(self.record.history)

    @property
    def n_objects(self) -> int | None:
        """The number of training objects."""
        return self.input.n_objects

    @property
    def similarity_maximum(self) -> float | None:
        """What the model subtracts similarities from, if it takes them."""
        return self.input.similarity_maximum

    @property
    def fuzziness(self) -> float | None:
        """The fuzziness that was fitted or set."""
        return self.calibration.fuzziness

    @property
    def radii(self) -> Array | None:
        """The typical dissimilarity in each prototype's cell."""
        return None if self.calibration.radii is None else _frozen(self.calibration.radii)

    def __repr__(self) -> str:
        parts = [
            f"prototype_indices={_brief(self.prototype_indices)}",
            f"prototype_labels={_brief(self.prototype_labels)}",
            f"n_objects={self.n_objects}",
        ]
        if self.similarity_maximum is not None:
            parts.append(f"similarity_maximum={self.similarity_maximum:g}")
        if len(history := self.likelihoods):
            parts += [f"n_epochs={len(history) - 1}", f"likelihood={history[-1]:.6f}"]
        return f"{type(self).__name__}({', '.join(parts)})"


def _brief(values: Array) -> str:
    shown = repr(values[:12].tolist())
    return shown if len(values) <= 12 else f"{shown[:-1]}, ... {len(values)} in all]"
