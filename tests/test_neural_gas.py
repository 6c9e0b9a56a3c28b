import numpy as np
import pytest
from samples import KINDS, blobs, on_a_line, problem
from scipy.spatial.distance import cdist

from mrglvq import relational_neural_gas


def test_on_vectors_it_ends_at_the_means_of_its_clusters():
    X, y = blobs(200, 4, spread=10)
    gas = relational_neural_gas(cdist(X, X), 4, random_state=0)
    centres = gas.coefficients @ X
    assert len(set(zip(gas.assignments, y, strict=True))) == 4
    assert centres == pytest.approx(
        np.array([X[gas.assignments == k].mean(0) for k in range(4)]), abs=1e-3
    )
    assert gas.quantization_error == pytest.approx(
        cdist(X, centres, "sqeuclidean").min(1).sum(), rel=1e-3
    )
    assert gas.exemplars.tolist() == cdist(centres, X).argmin(1).tolist()


def test_one_prototype_is_the_object_nearest_the_mean():
    assert relational_neural_gas(on_a_line(0, 1, 2, 6, 16), 1).exemplars.tolist() == [3]


@pytest.mark.parametrize("D", [*(problem(12, kind=kind)[0] for kind in KINDS), np.zeros((12, 12))])
@pytest.mark.parametrize("K", [5, 12])
def test_exemplars_are_distinct(D, K):
    gas = relational_neural_gas(D, K, random_state=0)
    assert len(set(gas.exemplars)) == K
    assert gas.coefficients.sum(axis=1) == pytest.approx(np.ones(K))


def test_more_prototypes_than_objects():
    with pytest.raises(ValueError, match="K is 3, but there are only 2"):
        relational_neural_gas(on_a_line(0, 1), 3)
