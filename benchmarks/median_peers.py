"""The two other implementations of median GLVQ. Each returns its seconds and prototypes."""

import numpy as np
from common import Peer, once

from mrglvq.jvm import client
from mrglvq.search.neural_gas import initial_prototypes
from mrglvq.search.problem import Problem

_proto_dist_ml = Peer("pdml")


def jar(D, y, K):
    """Train the jar. Its neural gas refuses an asymmetric matrix, so there it starts from ours."""
    size, extra = K, 0
    if (D != D.T).any() or D.diagonal().any():
        shares = np.full(y.max() + 1, K)
        extra, size = once(initial_prototypes, Problem.of(D, y), shares, np.random.default_rng())
    prototypes, _, took = client.call("train", D, y, size, timeout=300)
    return took + extra, prototypes


def pdml(D, y, K):
    """Train proto-dist-ml on the symmetrised matrix, as it refuses any other."""
    return _proto_dist_ml("median_glvq", (D + D.T) / 2, y, K)
