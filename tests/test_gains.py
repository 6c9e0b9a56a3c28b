import brute_force
import numpy as np
import pytest
from samples import KINDS, problem, start

from mrglvq.search import objective
from mrglvq.search.columns import ColumnGains
from mrglvq.search.problem import Problem
from mrglvq.search.state import State
from mrglvq.search.swap import swap_moves
from mrglvq.search.table import GainTable


def true_gains(D, y, W, beta, weight):
    """Yield every swap that leaves each class a prototype, with its gain."""
    now = brute_force.objective(D, y, W, beta, weight)
    for slot in range(len(W)):
        for candidate in np.setdiff1d(np.arange(len(y)), W):
            if set(y[new := brute_force.swapped(W, slot, candidate)]) == set(y):
                yield slot, candidate, brute_force.objective(D, y, new, beta, weight) - now


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("beta", "error"), [(0.0, 1e-5), (20.0, 2e-3)])
def test_table_and_exact_gains_match_brute_force_after_swaps(kind, beta, error):
    D, y = problem(60, 3, 1, kind)
    rng = np.random.default_rng(0)
    posed = Problem.of(D, y.astype(np.int32), rng.integers(0, 4, 60).astype(float))
    state = State(posed, np.array(start(y, 5)), beta)
    table = GainTable(state)
    for slot in 3, 7, 3:
        table.sums()
        candidate = rng.choice(np.flatnonzero(state.free))
        state.swap(slot, candidate, posed.columns(np.array([candidate]))[:, 0])
    for slot, candidate, gain in true_gains(D, y, state.prototypes.tolist(), beta, posed.weight):
        one = np.array([candidate])
        assert table.gains(slot, one)[0] == pytest.approx(gain, abs=error)
        assert state.gains(slot, one, posed.columns(one))[0] == pytest.approx(gain, abs=1e-11)


@pytest.mark.parametrize("kind", KINDS)
def test_rough_gains_stay_well_within_the_slack_that_the_em_search_allows(kind):
    D, y = problem(1500, 2, 0, kind)
    posed = Problem.of(D, y.astype(np.int32))
    state = State(posed, np.array(start(y, 15)), objective.LIKELIHOOD)
    table, rng = GainTable(state), np.random.default_rng(0)
    for slot in rng.integers(30, size=60):
        table.sums()
        candidates = rng.choice(np.flatnonzero(state.free & (y == state.slot_class[slot])), 20)
        exact = state.gains(slot, candidates, posed.columns(candidates))
        assert abs(table.gains(slot, candidates) - exact).max() < objective.ROUGH_ERROR * 1500 / 3
        passed, cell, rough = ColumnGains.if_cheap(state).next_cell(slot, 30)
        exact = state.gains((slot + passed) % 30, cell, posed.columns(cell))
        assert abs(rough - exact).max() < objective.ROUGH_ERROR * 1500 / 3
        state.swap(slot, candidates[0], posed.columns(candidates[:1])[:, 0])


def test_rough_scores_keep_their_stated_error():
    mu = np.linspace(-1, 1, 2001)
    assert abs(objective.rough_likelihood(mu) - np.log(1 - mu / 4)).max() < 4e-7
    rough = np.array([objective.rough_sigmoid(value, 30) for value in mu])
    assert abs(rough + 0.5 - 1 / (1 + np.exp(30 * mu))).max() < 5e-5


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("beta", [0.0, 20.0])
@pytest.mark.parametrize("change_class", [False, True])
def test_swap_search_ends_in_a_local_optimum(kind, beta, change_class):
    D, y = problem(50, 3, 2, kind)
    state = State(Problem.of(D, y.astype(np.int32)), np.array(start(y, 2)), beta)
    history = [state.objective, *(state.objective for _ in swap_moves(state, change_class, 1e-4))]
    W = state.prototypes.tolist()
    assert (np.diff(history) > 0).all()
    assert history[-1] == pytest.approx(brute_force.objective(D, y, W, beta))
    assert np.bincount(y[W]).min() >= (1 if change_class else 2)
    for slot, candidate, gain in true_gains(D, y, W, beta, 1):
        assert gain < 3e-3 or not (change_class or y[candidate] == y[W[slot]])
