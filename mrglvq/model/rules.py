"""The rules that turn dissimilarities to the prototypes into a decision."""

from dataclasses import dataclass

from mrglvq.checks import Array
from mrglvq.security.decision import Decision


@dataclass(frozen=True)
class NearestRule:
    """A class is as far away as its nearest prototype."""

    def decide(self, distances: Array, prototype_codes: Array) -> Decision:
        """Apply the rule to a block with a column per prototype."""
        return Decision(distances, prototype_codes)


Rule = NearestRule
