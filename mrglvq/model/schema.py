"""Model format 2: every key of the file, and what it may hold.

These names are the format. They do not follow the attributes of any class, and a change to them
needs a new version and a migration. `Value` is a user's value, as ``values.encode`` writes it.
"""

import sys
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

FORMAT, VERSION = "mrglvq-model", 2
#: The estimators, and the modules that hold them.
KINDS = {
    "MRGLVQClassifier": "mrglvq",
    "RelationalClassifier": "mrglvq",
    **dict.fromkeys(("GLVQ", "GMLVQ", "LGMLVQ", "CELVQ", "LVQ1", "FuzzyCMeans"), "mrglvq.vector"),
}

type Value = Any
Number = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
Positive = Annotated[float, Meta(gt=0, le=sys.float_info.max)]
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0, lt=2**62)]


class Part(Struct, forbid_unknown_fields=True):
    """An object of the file. It has every one of its keys, and no other."""


class Estimator(Part):
    """The estimator's class and arguments. Those that the file cannot hold are left out."""

    kind: str
    parameters: dict[str, Value]


class Prototypes(Part):
    """The sorted labels, and an entry per prototype. `objects` may be beyond storing."""

    classes: Value
    class_of: list[Count]
    indices: list[Count] | None
    ids: Value
    objects: Value


class NearestRule(Part, tag="nearest", tag_field="kind"):
    """The nearest prototype wins."""


class RelationalRule(Part, tag="relational", tag_field="kind"):
    """With ``t = (d - low) / unit`` from 0 to `cap`, the terms are ``log(t + 0.2)`` and `t`.

    `means` are by term and prototype, `weights` by term, prototype and class.
    """

    low: Number
    unit: Positive
    cap: Positive
    means: list[list[Number]]
    weights: list[list[list[Number]]]
    constants: list[Number]


class Metric(Part):
    """A `name` of null is the user's function, and `options` of null are beyond storing."""

    name: str | None
    options: Value
    unit: Positive
    probes: list[Number] | None


class Input(Part):
    """What the model takes."""

    n_objects: Count | None
    similarity_maximum: Number | None
    metric: Metric | None
    n_features: Count | None
    feature_names: Value
    form: dict[str, str] = {}


class Calibration(Part):
    """What turns class distances into security and typicality."""

    fuzziness: Annotated[float, Meta(gt=1, le=sys.float_info.max)] | None
    squared: bool
    origin: Number | None
    ceiling: Number | None
    priors: list[Positive] | None
    radii: list[Number] | None


class HeldOut(Part):
    """An entry per held-out object. A typicality of null is unknown."""

    predicted: list[Count]
    nearest: list[Count]
    security: list[Annotated[float, Meta(ge=0, le=1.000001)]]
    typicality: list[Share | None]
    correct: list[bool]
    weight: list[Positive] | None
    lead: list[Number] | None
    group: list[Count] | None
    truth: list[Count] | None
    true_chance: list[Annotated[float, Meta(ge=0, le=1.000001)]] | None


class Rejection(Part):
    """The model's own rule, and its thresholds: one, or a dict by label."""

    rule: Value
    security: Value
    lead: Value
    typicality: Share
    reached: bool


class SizeCurve(Part):
    """Cross-validated accuracy by size."""

    sizes: list[Count]
    accuracy: list[Number]
    standard_error: list[Number]


class Training(Part):
    """What training saw. A null among the numbers is NaN."""

    history: list[Number | None]
    cell_sizes: list[Count] | None
    cell_purities: list[Share | None] | None
    size_curve: SizeCurve | None
    folds: list[Annotated[int, Meta(ge=-1, lt=2**62)]] | None
    n_evaluations: Count
    n_iterations: Count
    converged: bool
    assignments: list[Count] | None


class Document(Part):
    """The whole file. A Java-style model has no `estimator`."""

    format: Literal["mrglvq-model"]
    version: Literal[2]
    written_by: str
    estimator: Estimator | None
    prototypes: Prototypes
    rule: NearestRule | RelationalRule
    input: Input
    calibration: Calibration
    held_out: HeldOut | None
    rejection: Rejection
    training: Training
