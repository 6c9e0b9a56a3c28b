"""Predictions together with how far each can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import ArrayLike

from mrglvq import checks, decision
from mrglvq.checks import Array
from mrglvq.dissimilarity.blocks import Blocks
from mrglvq.security import membership


@dataclass(frozen=True, eq=False)
class Verdicts:
    """One entry per object in every field.

    Attributes
    ----------
    label, winner : ndarray of shape (n,)
        The predicted label, and the position of the prototype that gave it.
    security, typicality : ndarray of shape (n,)
        Typicality is NaN where no radii were given.
    correct : ndarray of shape (n,) or None
        Whether the label is right, if the true ones were given.
    """

    label: Array
    winner: Array
    security: Array
    typicality: Array
    correct: Array | None = None

    def against(self, y: ArrayLike) -> "Verdicts":
        """Return these verdicts, marked against the true labels `y`."""
        return replace(self, correct=self.label == checks.as_truth(y, self.label))

    @classmethod
    def pooled(cls, parts: Sequence["Verdicts"], rows: Sequence[Array]) -> "Verdicts":
        """Join the marked verdicts of several folds, in the order of their `rows`."""
        order = np.argsort(np.concatenate(rows))
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*(np.concatenate(column)[order] for column in columns))


def judge(
    distances: ArrayLike | Blocks,
    prototype_labels: ArrayLike,
    fuzziness: float = membership.FUZZINESS,
    *,
    squared: bool = False,
    radii: ArrayLike | None = None,
    y: ArrayLike | None = None,
) -> Verdicts:
    """Predict labels with their security and typicality, in one pass over `distances`.

    The parameters are those of `memberships`, the `radii` of `typicality`, and the true
    labels `y`. Typicality is taken at fuzziness 2, where it does not saturate.

    Examples
    --------
    >>> verdicts = judge([[1, 2], [3, 1]], ["a", "b"], y=["a", "a"])
    >>> verdicts.label.tolist(), verdicts.security.round(2), verdicts.correct
    (['a', 'b'], array([0.8, 0.9]), array([ True, False]))
    """
    blocks, codes = membership.as_blocks(distances, prototype_labels)
    power = membership.exponent(fuzziness, squared)

    def assess(block: Array) -> Array:
        out = np.full((len(block), 3), np.nan)
        out[:, 0] = decision.winners(block)
        out[:, 1] = membership.block_memberships(block, codes, power).max(axis=1)
        if radii is not None:
            out[:, 2] = membership.typicality(block, radii, squared=squared)
        return out

    winner, security, typicality = blocks.map(assess).T
    winner = winner.astype(np.intp)
    verdicts = Verdicts(checks.as_labels(prototype_labels)[winner], winner, security, typicality)
    return verdicts if y is None else verdicts.against(y)
