import brute_force
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import EM_CASES, KINDS, blobs, on_a_line, problem, start
from sklearn.metrics import pairwise_distances

from mrglvq import MedianRelationalGLVQ
from mrglvq.dissimilarity import matrix
from mrglvq.search import columns

train = MedianRelationalGLVQ.train
LINE = -2, -0.5, -1.5, 1, 1.25, 1.5, 2, 1000, 10000, 100000


@pytest.fixture(params=["by columns", "by table"], scope="module")
def either_kernel(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "by table":
            patch.setattr(columns, "in_column_order", lambda *_: None)
        yield


@pytest.mark.usefixtures("either_kernel")
class TestBothKernels:
    @pytest.mark.parametrize("case", EM_CASES, ids=lambda case: case["name"])
    def test_recorded_runs(self, case):
        model = train(case["D"], case["Y"], case["W_init"])
        assert model.prototype_indices.tolist() == case["expected"]["prototypes"]
        assert model.likelihoods == pytest.approx(case["expected"]["likelihoods"], rel=1e-12)

    @pytest.mark.parametrize("kind", KINDS)
    @pytest.mark.parametrize("seed", range(12))
    def test_agrees_with_brute_force(self, kind, seed):
        D, y = problem(15 + 5 * seed, 2 + seed % 3, seed, kind)
        self.check(D, y, start(y, 1 + seed % 4, seed))

    def test_large_enough_for_threads_and_tiles(self):
        D, y = problem(1100, 2, 1, "asymmetric")
        self.check(D, y, start(y, 2))

    def test_entries_that_single_precision_cannot_hold(self):
        D, y = problem(40, 3, 2)
        self.check(D * 10.0 ** np.linspace(-120, 120, 40)[:, None], y, start(y, 2))

    @staticmethod
    def check(D, y, W):
        prototypes, likelihoods = brute_force.em_search(D, y, W)
        model = train(D, y, W)
        assert model.prototype_indices.tolist() == prototypes
        assert model.likelihoods == pytest.approx(likelihoods, rel=1e-12)


@given(st.data(), st.integers(4, 9))
def test_any_small_integer_matrix_agrees_with_brute_force(data, m):
    entries = data.draw(st.lists(st.integers(-1, 4), min_size=m * m, max_size=m * m))
    D, y = np.reshape(entries, (m, m)), np.arange(m) % 2
    np.fill_diagonal(D, data.draw(st.integers(-2, -1)))
    TestBothKernels.check(D, y, [0, 1, 2][: data.draw(st.integers(2, 3))])


@pytest.mark.parametrize("seed", range(5))
def test_line_with_outliers(seed):
    model = train(on_a_line(*LINE), np.sign(LINE), random_state=seed)
    assert model.prototype_indices.tolist() == [2, 5]


def test_line_from_a_given_start():
    assert train(on_a_line(*LINE), np.sign(LINE), [7, 0]).prototype_indices.tolist() == [5, 2]


class TestFaultsOfTheOriginal:
    def test_slot_is_not_confused_with_object(self):
        model = train(on_a_line(1, 0, 11, 10, 8), [2, 2, 0, 1, 0], [2, 3, 1])
        assert model.prototype_indices.tolist() == [2, 3, 0]
        assert model.likelihoods[-1] == pytest.approx(7.735711, abs=1e-6)

    def test_rounding_noise_is_no_gain(self):
        D, y = on_a_line(2.2, 0.2, 2.2000000000000006, 0.9), np.array([0, 1, 0, 0])
        model = train(D, y, [0, 1])
        assert model.prototype_indices.tolist() == brute_force.em_search(D, y, [0, 1])[0]
        assert 2 not in model.prototype_indices

    @pytest.mark.parametrize("seed", range(10))
    def test_nearly_duplicate_rows_end(self, seed):
        X, y = blobs(20, 2, seed)
        model = train(pairwise_distances(np.tile(X, (3, 1))), np.tile(y, 3), 2, random_state=seed)
        assert (np.diff(model.likelihoods) > 0).all()

    def test_classes_that_share_an_object_train(self):
        D, y = on_a_line(0, 0, -4, -5, 4, 5), np.array([0, 1, 0, 0, 1, 1])
        model = train(D, y, [0, 1])
        assert model.likelihoods[0] == pytest.approx(6 * np.log(4))
        assert model.prototype_indices.tolist() == brute_force.em_search(D, y, [0, 1])[0] != [0, 1]

    def test_negative_entries_keep_the_margin_in_range(self):
        D, y = on_a_line(0, 0.5, 1.5, 2) - 1, [0, 0, 1, 1]
        # With prototypes 0 and 3, each object has a negative own and a positive other distance.
        assert train(D, y, [0, 3]).likelihoods.tolist() == pytest.approx([4 * np.log(5)])

    def test_extra_columns_are_refused(self):
        model = train(on_a_line(0, 1, 5, 6), [0, 0, 1, 1])
        with pytest.raises(ValueError, match="has 5 columns"):
            MedianRelationalGLVQ.classify(np.ones((1, 5)), model)

    def test_every_object_a_prototype(self):
        D = on_a_line(0, 1, 5)
        assert MedianRelationalGLVQ.classify(D, train(D, [7, 8, 9], [2, 0, 1])).tolist() == [
            7,
            8,
            9,
        ]


def test_all_zero_matrix():
    model = train(np.zeros((50, 50)), np.arange(50) % 2, 3, random_state=0)
    assert len(set(model.prototype_indices)) == 6
    assert model.likelihoods.tolist() == pytest.approx([50 * np.log(4)])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("factor", [1e-300, 1e-40, 0.3, 7, 1e40, 1e300])
def test_rescaling_changes_nothing(kind, factor):
    D, y = problem(kind=kind)
    plain, scaled = (train(M, y, 3, random_state=0) for M in (D, D * factor))
    assert scaled.prototype_indices.tolist() == plain.prototype_indices.tolist()
    assert scaled.likelihoods == pytest.approx(plain.likelihoods)


LAYOUTS = {
    "float32": lambda D: D.astype(np.float32),
    "float16": lambda D: D.astype(np.float16),
    "int64": lambda D: D.astype(np.int64),
    "uint8": lambda D: D.astype(np.uint8),
    "big-endian": lambda D: D.astype(">f8"),
    "fortran": np.asfortranarray,
    "strided": lambda D: np.repeat(D, 2, axis=1)[:, ::2],
    "reversed": lambda D: D[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": matrix.read_only,
    "list": lambda D: D.tolist(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_type_and_layout_do_not_matter(layout):
    D, y = problem(kind="asymmetric")
    D = np.round(10 * D)
    given_matrix = LAYOUTS[layout](D.copy())
    assert train(given_matrix, y, 2, random_state=0) == train(D, y, 2, random_state=0)
    assert np.array_equal(given_matrix, D)


@pytest.mark.parametrize("odd_entry", [None, (0, 599), (599, 598), (300, 130)])
def test_symmetry_is_judged_on_every_entry(odd_entry):
    D = problem(600)[0]
    if odd_entry:
        D[odd_entry] += 1
    assert matrix.is_symmetric(D) == (odd_entry is None)
