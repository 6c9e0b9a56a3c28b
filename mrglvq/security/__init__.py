"""How far to trust a prediction, from distances to prototypes and their labels alone.

Nothing here knows how the prototypes were found, so it serves any nearest-prototype model.
"""

from mrglvq.security.membership import (
    cell_radii,
    fit_fuzziness,
    judge,
    label_security,
    memberships,
    prototype_memberships,
    typicality,
)
from mrglvq.security.rejection import Reject, Thresholds, UnreachableTargetWarning
from mrglvq.security.report import Report, report
from mrglvq.security.verdicts import Verdicts

__all__ = [
    "Reject",
    "Report",
    "Thresholds",
    "UnreachableTargetWarning",
    "Verdicts",
    "cell_radii",
    "fit_fuzziness",
    "judge",
    "label_security",
    "memberships",
    "prototype_memberships",
    "report",
    "typicality",
]
