"""How far to trust a prediction, from distances to prototypes and their labels alone.

Nothing here knows how the prototypes were found, so it serves any nearest-prototype model.
"""

from mrglvq.security.calibration import cell_radii, fit_fuzziness
from mrglvq.security.membership import (
    label_security,
    memberships,
    prototype_memberships,
    typicality,
)
from mrglvq.security.rejection import Reject, Thresholds, UnreachableTargetWarning
from mrglvq.security.report import Report, report
from mrglvq.security.verdicts import Verdicts, judge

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
