"""What training raises: a sum over objects of a score that falls with the margin ``mu``.

``beta = 0`` stands for the likelihood ``log(4 - mu)``; any other `beta` for the sigmoid
``1 / (1 + exp(beta * mu))``, a smooth count of correct labels.
"""

import math
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from mrglvq.runtime.jit import inline
from mrglvq.security.decision import SMALLEST

LIKELIHOOD = 0.0
#: A gain below this, per unit of weight, is rounding noise.
NOISE = 1e-13
#: A generous bound on the error of a rough gain in likelihood, per unit of weight.
ROUGH_ERROR = 1e-6


@inline
def margin(own: Any, other: Any, smallest: Any = SMALLEST) -> Any:
    """Return ``mu = (own - other) / (|own| + |other|)``, or 0 where both are 0."""
    return (own - other) / (abs(own) + abs(other) + smallest)


@inline
def score(mu: float, beta: float) -> float:
    """Return one object's term of the objective."""
    if beta == LIKELIHOOD:
        return math.log(4 - mu)
    return 0.5 - 0.5 * math.tanh(0.5 * beta * mu)


@inline
def em_gain(old_mu: float, new_mu: float) -> float:
    """Return one object's term of the EM bound on the gain in likelihood."""
    old, step = (1 - old_mu) / 2, (old_mu - new_mu) / 2
    gamma = (1 + old) / (3 + 2 * old)
    return gamma * math.log1p(step / (1 + old)) + (1 - gamma) * math.log1p(step / (2 + old))


# The rough scores are for ranking swaps in single precision. They vectorise, where `log`
# and `tanh` do not, and leave out constant terms, which cancel in a gain.

_LOG = tuple(
    Chebyshev.interpolate(lambda mu: np.log(4 - mu), 6).convert(kind=Polynomial).coef.astype("f4")
)
_f4 = np.float32


@inline
def rough_likelihood(mu: Any) -> Any:
    """Return the likelihood term to within 4e-7."""
    c = _LOG
    return mu * (c[1] + mu * (c[2] + mu * (c[3] + mu * (c[4] + mu * (c[5] + mu * c[6])))))


@inline
def rough_sigmoid(mu: Any, beta: Any) -> Any:
    """Return the sigmoid term to within 5e-5, from the continued fraction of tanh."""
    x = max(min(_f4(0.5) * beta * mu, _f4(4.97)), _f4(-4.97))
    xx = x * x
    top = _f4(135135) + xx * (_f4(17325) + xx * (_f4(378) + xx))
    return x * top / (_f4(-270270) - xx * (_f4(124740) + xx * (_f4(6300) + xx * _f4(56))))
