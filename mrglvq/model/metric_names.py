"""The named metric of a saved model, as this release knows it."""

from mrglvq.dissimilarity import named

#: scipy has dropped the first name. The second has always had the same formula.
_SUCCESSORS = {"sokalmichener": "rogerstanimoto"}
#: Release 0.2.0 took these from libraries that lost digits, so its probes of them prove nothing.
_INEXACT = {("0.2.0", "jensenshannon"), ("0.2.0", "nan_euclidean")}


def successor(name: str) -> str:
    """Return the name that has replaced `name`, or else `name` itself."""
    return _SUCCESSORS.get(name.lower(), name)


def in_table(name: str) -> str:
    """Return the entry of the table that a stored `name` stands for."""
    return name if name in named.METRICS else named.canonical_name(successor(name))


def has_exact_probes(name: str | None, written_by: str) -> bool:
    """Say whether the metric should still give the dissimilarities that the file records."""
    return (written_by, name) not in _INEXACT
