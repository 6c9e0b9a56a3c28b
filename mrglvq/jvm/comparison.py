"""The cross-check: what the jar and this package make of the same problem.

The jar looks up column ``k`` where the column of prototype ``k`` is meant. With the data
reordered so that the prototypes are objects ``0..K-1`` the two coincide, and its first move is
right. So every move of ours can be checked against the unmodified jar, one run per move.
"""

import enum
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mrglvq.checks import Array
from mrglvq.jvm import backend, client
from mrglvq.jvm.backend import likelihood, same
from mrglvq.model.rules import NearestRule
from mrglvq.search.em import em_moves
from mrglvq.search.objective import LIKELIHOOD
from mrglvq.search.problem import Problem
from mrglvq.search.state import State


class Agreement(enum.StrEnum):
    """The outcome of a check, from best to worst."""

    AGREES = "agrees"
    TIE = "differs by a tie"
    KNOWN_FAULT = "differs by the jar's known fault"
    DISAGREES = "disagrees"


def _worst(verdicts: list[Agreement]) -> Agreement:
    return max(verdicts, key=list(Agreement).index)


class Check(NamedTuple):
    """One verdict, and the figures behind it."""

    verdict: Agreement
    detail: str


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of `mrglvq.crosscheck`. Print it.

    Attributes
    ----------
    checks : dict of Check
        Under "predictions", "confidences", "first likelihood", "replay" and "free run".
    prototypes, jar_prototypes : list of int
        The results of the free runs. The jar's is None if it had to be stopped.
    likelihood, jar_likelihood : float
        Their true likelihoods.
    """

    checks: dict[str, Check]
    prototypes: list[int]
    likelihood: float
    jar_prototypes: list[int] | None
    jar_likelihood: float | None

    @property
    def verdict(self) -> Agreement:
        """The worst verdict of all checks."""
        return _worst([check.verdict for check in self.checks.values()])

    def __repr__(self) -> str:
        lines = [
            f"{name:<18}{check.verdict}: {check.detail}" for name, check in self.checks.items()
        ]
        lines += [
            f"{'our prototypes':<18}{self.prototypes}",
            f"{'the jar':<18}{self.jar_prototypes}",
        ]
        return "\n".join([*lines, f"{'overall':<18}{self.verdict}"])


def em_path(problem: Problem, start: Array) -> list[Array]:
    """Run our EM search, and return the prototypes at the start and after each move."""
    state = State(problem, start, LIKELIHOOD)
    return [start, *(state.prototypes.copy() for _ in em_moves(state))]


def _first_move(problem: Problem, prototypes: Array, slot: int) -> float:
    state = State(problem, prototypes, LIKELIHOOD)
    next(em_moves(state, slot), None)
    return state.objective


def _breaks_the_jar(problem: Problem) -> bool:
    """Say whether its margin, which has no absolute values and divides 0 by 0, can go wrong."""
    zero, own = problem.matrix == 0, problem.row_class[:, None] == problem.row_class
    shared = (zero & own).any(axis=1) & (zero & ~own).any(axis=1)
    return bool(shared.any() or problem.matrix.min() < 0)


def _replay_step(
    problem: Problem, before: Array, slot: int, after: Array, timeout: float | None
) -> tuple[Agreement, float]:
    """Check one move, or with `after` equal to `before`, that there is none.

    Return the jar's likelihood for `before` as well.
    """
    order = np.append(np.roll(before, -slot), np.setdiff1d(problem.rows, before))
    reordered = Problem.of(problem.matrix[np.ix_(order, order)], problem.row_class[order])
    first = np.arange(len(before))
    try:
        reported = client.call(
            "train", reordered.matrix, reordered.row_class, first, timeout=timeout
        )[1]
    except TimeoutError:
        return Agreement.KNOWN_FAULT, np.nan
    theirs, ours = reported[:2][-1], likelihood(problem, after)
    if same(theirs, ours):
        verdict = Agreement.AGREES
    elif not same(ours, _first_move(problem, before, slot)):
        verdict = Agreement.DISAGREES  # No tie or fault of the jar's excuses another move.
    elif same(theirs, _first_move(reordered, first, 0)):
        verdict = Agreement.TIE  # Only the order of the objects and slots made the difference.
    elif _breaks_the_jar(problem) or (len(reported) > 1 and same(*reported[:2])):
        verdict = Agreement.KNOWN_FAULT  # The latter is a move on rounding noise.
    else:
        verdict = Agreement.DISAGREES
    return verdict, reported[0]


def _replay(problem: Problem, path: list[Array], timeout: float | None) -> dict[str, Check]:
    steps, slot = [], 0
    for before, after in zip(path, [*path[1:], path[-1]], strict=True):
        steps.append(_replay_step(problem, before, slot, after, timeout))
        slot = (int((before != after).argmax()) + 1) % len(before)
    verdicts, theirs, ours = [step[0] for step in steps], steps[0][1], likelihood(problem, path[0])
    excused = np.isnan(theirs) or problem.matrix.min() < 0
    first = Agreement.KNOWN_FAULT if excused else Agreement.DISAGREES
    tally = ", ".join(f"{verdict} {n}" for verdict, n in Counter(verdicts).items())
    return {
        "first likelihood": Check(
            Agreement.AGREES if same(ours, theirs) else first,
            f"ours {ours:.6f}, the jar's {theirs:.6f}",
        ),
        "replay": Check(_worst(verdicts), f"each move and the stop, {len(path)} in all ({tally})"),
    }


def _predictions(problem: Problem, prototypes: Array, timeout: float | None) -> dict[str, Check]:
    distances, codes = problem.matrix[:, prototypes], problem.row_class[prototypes]
    ours, n = NearestRule().decide(distances, codes), len(distances)
    labels = client.call("predict", problem.matrix, "classify", codes, prototypes, timeout=timeout)
    if len(prototypes) == n:  # The jar takes these columns for the prototypes'.
        labels = backend.predict("classify", distances, codes, timeout)[0]
    equal = labels == ours.code
    theirs = backend.predict("confidence", distances, codes, timeout)[1]
    close = np.isclose(theirs, ours.confidence, rtol=0, atol=1e-12)
    excused = (close | np.isnan(theirs) | (distances.min(axis=1) < 0)).all()
    otherwise = Agreement.KNOWN_FAULT if excused else Agreement.DISAGREES
    return {
        "predictions": Check(
            Agreement.AGREES if equal.all() else Agreement.DISAGREES, f"{equal.sum()} of {n} equal"
        ),
        "confidences": Check(
            Agreement.AGREES if close.all() else otherwise, f"{close.sum()} of {n} equal"
        ),
    }


def compare(problem: Problem, start: Array, timeout: float | None) -> Comparison:
    """Run all checks on what our search does from `start`."""
    path = em_path(problem, start)
    ours = likelihood(problem, path[-1])
    checks = _predictions(problem, path[-1], timeout) | _replay(problem, path, timeout)
    try:
        theirs, reported, _ = client.call(
            "train", problem.matrix, problem.row_class, start, timeout=timeout
        )
    except TimeoutError:
        checks["free run"] = Check(Agreement.KNOWN_FAULT, "the jar had to be stopped")
        return Comparison(checks, path[-1].tolist(), ours, None, None)
    true, replay = likelihood(problem, theirs), checks["replay"].verdict
    if same(true, ours) and same(true, reported[-1]):
        verdict = Agreement.AGREES if (theirs == path[-1]).all() else Agreement.TIE
    elif len(start) > 2:  # Only then can it confuse a slot with an object.
        verdict = _worst([replay, Agreement.KNOWN_FAULT])
    else:
        verdict = Agreement.DISAGREES if replay == Agreement.AGREES else replay
    detail = (
        f"true likelihood ours {ours:.6f}, the jar's {true:.6f} (it reports {reported[-1]:.6f})"
    )
    checks["free run"] = Check(verdict, detail)
    return Comparison(checks, path[-1].tolist(), ours, theirs.tolist(), true)
